from libc.stdint cimport INT64_MAX, int64_t
from libc.string cimport memcpy

from fastresize._kernels.kinds cimport BF16, BOOL, F16, I8, I16, I32, U16, U32, size_of
from fastresize._kernels.lanes cimport lanes_of, load, multiply, read, store, subtract, tame, write
from fastresize._kernels.rows cimport source_row, target_row
from fastresize._kernels.vector cimport VECTOR_BYTES, v_load, v_order_packed, v_pack_u8, v_splat_i32, v_xor, vec
from fastresize._kernels.words cimport round_words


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
    else:
        for i in range(vectors):
            v[i] = tame(work, target, load(work, source, p + i * lanes_of(work) * size_of(source), count))
        store(work, target, q, v, vectors, count)


cdef inline void convert_rows(Convert job, Kind source, Kind work, Kind target) noexcept nogil:
    cdef int vectors = 1 if work == F64 else size_of(work)
    cdef Py_ssize_t row, at, lanes = lanes_of(work)
    cdef const char* p
    cdef char* q
    for row in range(job.rows.count):
        p, q, at = source_row(&job.rows, row), target_row(&job.rows, row), 0
        if job.run < lanes:
            convert_chunk(source, work, target, p, q, 1, job.run)
            continue
        while at + vectors * lanes <= job.run:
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


cdef inline void normalize_rows(Normalize job, Kind work) noexcept nogil:
    cdef Py_ssize_t row, at, phase, size = job.run * size_of(work), period = job.period * size_of(work)
    cdef Py_ssize_t advance = VECTOR_BYTES % period
    cdef const char* source
    cdef char* target
    cdef vec v
    for row in range(job.rows.count):
        source, target, at, phase = source_row(&job.rows, row), target_row(&job.rows, row), 0, 0
        while at < size:
            v = subtract(work, read(source + at, size - at, VECTOR_BYTES), v_load(job.means + phase))
            v = multiply(work, v, v_load(job.scales + phase))
            write(target + at, &v, 1, size - at, VECTOR_BYTES)
            at += VECTOR_BYTES
            phase += advance
            phase -= period if phase >= period else 0


cdef void normalize(const Normalize* arguments) noexcept nogil:
    if arguments.work == F32:
        normalize_rows(arguments[0], F32)
    else:
        normalize_rows(arguments[0], F64)
