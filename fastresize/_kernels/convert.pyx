from libc.math cimport rint
from libc.stdint cimport (
    INT32_MAX, INT32_MIN, INT64_MAX, INT64_MIN, UINT32_MAX, UINT64_MAX, int64_t, uint32_t, uint64_t,
)
from libc.string cimport memcpy

from fastresize._kernels.kinds cimport BF16, BOOL, F16, I8, I16, I32, U16, U32, is_float, size_of
from fastresize._kernels.lanes cimport equal, from_f32, from_i32, lanes_of, load, multiply, read, store, subtract, write
from fastresize._kernels.rows cimport AHEAD_BYTES, source_row, target_row
from fastresize._kernels.vector cimport (
    VECTOR_BYTES, v_and, v_f64_to_f32, v_f64_to_i32, v_i32_to_f64, v_load, v_max_f32, v_max_f64, v_min_f32, v_min_f64,
    v_order_packed, v_pack_u8, v_prefetch, v_splat_f32, v_splat_f64, v_splat_i32, v_store, v_sub_f64, v_xor, vec,
)
from fastresize._kernels.words cimport round_words

cdef union Scalars:  # for the integers that most instruction sets cannot convert
    double f64[8]
    uint32_t u32[16]
    uint64_t u64[8]
    int64_t i64[8]


cdef inline vec load_any(Kind work, Kind kind, const char* p, Py_ssize_t count) noexcept nogil:
    cdef Scalars given, result
    cdef int i
    if kind not in (U32, U64, I64):
        return load(work, kind, p, count)
    cdef vec raw = read(p, count * size_of(kind), lanes_of(work) * size_of(kind))
    if kind == U32:
        return v_sub_f64(v_i32_to_f64(v_xor(raw, v_splat_i32(INT32_MIN))), v_splat_f64(INT32_MIN))
    v_store(<char*>&given, raw)
    for i in range(VECTOR_BYTES // 8):
        result.f64[i] = <double>given.u64[i] if kind == U64 else <double>given.i64[i]
    return v_load(<char*>&result)


cdef inline vec tame(Kind work, Kind kind, vec v) noexcept nogil:
    """Ready any float for a kind. For integers NaN becomes zero, and a huge value does not wrap before it saturates."""
    cdef vec nan = v_splat_i32(0x7FC00000)
    if kind == BF16 and work == F32:
        return v_xor(v_and(v_xor(v, nan), equal(F32, v, v)), nan)
    if is_float(kind):
        return v
    v = v_and(v, equal(work, v, v))
    if work == F32:
        return v_min_f32(v, v_splat_f32(65535))
    if kind == I32 or size_of(kind) < 4:
        return v_max_f64(v_min_f64(v, v_splat_f64(INT32_MAX)), v_splat_f64(INT32_MIN))
    return v


cdef inline vec from_f64(Kind kind, vec v) noexcept nogil:
    cdef Scalars given, result
    cdef int i
    cdef double x
    if kind == F64:
        return v
    if is_float(kind):
        v = tame(F32, kind, v_f64_to_f32(v))
        return from_f32(kind, v, v, v, v)
    if kind == I32 or size_of(kind) < 4:
        v = v_f64_to_i32(v)
        return from_i32(kind, v, v, v, v)
    v_store(<char*>&given, v)
    v_store(<char*>&result, v)
    for i in range(VECTOR_BYTES // 8):
        x = rint(given.f64[i])
        if kind == U32:
            result.u32[i] = <uint32_t>min(max(x, 0.0), <double>UINT32_MAX)
        elif kind == U64:
            result.u64[i] = UINT64_MAX if x >= 2.0**64 else <uint64_t>max(x, 0.0)
        else:
            result.i64[i] = INT64_MAX if x >= 2.0**63 else INT64_MIN if x < -(2.0**63) else <int64_t>x
    return v_load(<char*>&result)


cdef inline void convert_chunk(
    Kind source, Kind work, Kind target, const char* p, char* q, int vectors, Py_ssize_t count
) noexcept nogil:
    """`count` elements, which fill the vectors unless there is only one."""
    cdef vec v[4]
    cdef int i
    if work == U8:
        v[0] = v_xor(read(p, count, VECTOR_BYTES), v_splat_i32(-0x7F7F7F80))
        write(q, v, 1, count, VECTOR_BYTES)
    elif work == WORD:
        for i in range(vectors):
            v[i] = round_words(read(p + i * VECTOR_BYTES, 2 * count, VECTOR_BYTES), False)
        v[0] = v_order_packed(v_pack_u8(v[0], v[vectors - 1]))
        write(q, v, 1, count, vectors * VECTOR_BYTES // 2)
    elif work == F64:
        v[0] = from_f64(target, tame(F64, target, load_any(F64, source, p, count)))
        write(q, v, 1, count * size_of(target), lanes_of(F64) * size_of(target))
    else:
        for i in range(vectors):
            v[i] = tame(work, target, load(work, source, p + i * lanes_of(work) * size_of(source), count))
        store(work, target, q, v, vectors, count)


cdef inline void convert_rows(Convert job, Kind source, Kind work, Kind target) noexcept nogil:
    cdef int vectors = 1 if work == F64 else size_of(work)
    cdef Py_ssize_t row, at, lanes = lanes_of(work)
    # Not on the way out of a buffer, nor along a narrow strip, where the lines ahead belong to other strips.
    cdef bint prefetches = (source != work or work == U8) and job.run * size_of(source) > AHEAD_BYTES
    cdef const char* p
    cdef char* q
    for row in range(job.rows.count):
        p, q, at = source_row(&job.rows, row), target_row(&job.rows, row), 0
        if job.run < lanes:
            convert_chunk(source, work, target, p, q, 1, job.run)
            continue
        while at + vectors * lanes <= job.run:
            if prefetches:
                v_prefetch(p + at * size_of(source) + AHEAD_BYTES)
            convert_chunk(
                source, work, target, p + at * size_of(source), q + at * size_of(target), vectors, vectors * lanes
            )
            at += vectors * lanes
        while at < job.run:
            at = min(at, job.run - lanes)  # the last vector overlaps the one before
            convert_chunk(source, work, target, p + at * size_of(source), q + at * size_of(target), 1, lanes)
            at += lanes


cdef inline bint try_kind(const Convert* job, Kind work, Kind kind) noexcept nogil:
    if job.source == kind:
        convert_rows(job[0], kind, work, work)
    elif job.target == kind and kind != BOOL:
        convert_rows(job[0], work, work, kind)
    return job.source == kind or job.target == kind


cdef inline bint try_narrow_kinds(const Convert* job, Kind work) noexcept nogil:
    return (
        try_kind(job, work, U8) or try_kind(job, work, I8) or try_kind(job, work, U16) or try_kind(job, work, I16)
        or try_kind(job, work, F16) or try_kind(job, work, BF16) or try_kind(job, work, BOOL)
    )


cdef inline bint try_wide_kinds(const Convert* job) noexcept nogil:
    return (
        try_kind(job, F64, F32) or try_kind(job, F64, I32) or try_kind(job, F64, U32) or try_kind(job, F64, I64)
        or try_kind(job, F64, U64)
    )


cdef void change_sign(Convert job) noexcept nogil:
    """Between int64 and uint64, where float64 would lose the low bits."""
    cdef Py_ssize_t row, at
    cdef int64_t value
    for row in range(job.rows.count):
        for at in range(job.run):
            memcpy(&value, source_row(&job.rows, row) + 8 * at, 8)
            value = value if value >= 0 else 0 if job.source == I64 else INT64_MAX
            memcpy(target_row(&job.rows, row) + 8 * at, &value, 8)


cdef void convert(const Convert* arguments) noexcept nogil:
    if arguments.offset:
        convert_rows(arguments[0], U8, U8, U8)
    elif arguments.source == WORD:
        convert_rows(arguments[0], WORD, WORD, U8)
    elif F64 in (arguments.source, arguments.target):
        if not try_narrow_kinds(arguments, F64):
            try_wide_kinds(arguments)
    elif not try_narrow_kinds(arguments, F32):
        change_sign(arguments[0])


cdef inline vec clip(Kind work, vec v, vec low, vec high) noexcept nogil:
    """NaN stays."""
    cdef vec bounded = v_min_f32(v_max_f32(v, low), high) if work == F32 else v_min_f64(v_max_f64(v, low), high)
    return v_xor(v_and(v_xor(bounded, v), equal(work, v, v)), v)


cdef inline void normalize_vector(
    const Normalize* job, Kind work, bint clips, bint rescales, const char* p, char* q, Py_ssize_t size,
    Py_ssize_t phase,
) noexcept nogil:
    cdef const char* means = job.patterns + phase
    cdef vec v = read(p, size, VECTOR_BYTES)
    if clips:
        v = clip(work, v, v_load(means + 2 * job.pitch), v_load(means + 3 * job.pitch))
    if rescales:
        v = multiply(work, subtract(work, v, v_load(means)), v_load(means + job.pitch))
    write(q, &v, 1, size, VECTOR_BYTES)


cdef inline void normalize_rows(Normalize job, Kind work, bint clips, bint rescales) noexcept nogil:
    cdef Py_ssize_t row, at, phase, size = job.run * size_of(work), period = job.period * size_of(work)
    cdef Py_ssize_t advance = VECTOR_BYTES % period
    cdef Py_ssize_t[3] phases = [0, advance, 2 * VECTOR_BYTES % period]
    cdef Py_ssize_t in_threes = 0 if 3 * VECTOR_BYTES % period else size - size % (3 * VECTOR_BYTES)
    cdef const char* source
    cdef char* target
    cdef int i
    for row in range(job.rows.count):
        source, target, at, phase = source_row(&job.rows, row), target_row(&job.rows, row), 0, 0
        while at < in_threes:  # as for up to four channels, without the chain from one phase to the next
            for i in range(3):
                normalize_vector(&job, work, clips, rescales, source + at, target + at, VECTOR_BYTES, phases[i])
                at += VECTOR_BYTES
        while at < size:
            normalize_vector(&job, work, clips, rescales, source + at, target + at, size - at, phase)
            at += VECTOR_BYTES
            phase += advance
            phase -= period if phase >= period else 0


cdef inline void normalize_in(const Normalize* job, Kind work) noexcept nogil:
    if job.clips and job.rescales:
        normalize_rows(job[0], work, True, True)
    elif job.clips:
        normalize_rows(job[0], work, True, False)
    else:
        normalize_rows(job[0], work, False, True)


cdef void normalize(const Normalize* arguments) noexcept nogil:
    if arguments.work == F32:
        normalize_in(arguments, F32)
    else:
        normalize_in(arguments, F64)
