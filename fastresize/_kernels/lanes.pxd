# Arithmetic in either floating-point working type, and the loads and stores between that and each kind.
# Callers pass constants for `work` and the kinds, and the branches fold away.

from libc.stdint cimport int32_t
from libc.string cimport memcpy

from fastresize._kernels.kinds cimport BF16, BOOL, F16, F32, F64, I8, I16, I32, U8, U16, Kind, is_float, size_of
from fastresize._kernels.vector cimport (
    VECTOR_BYTES, v_add_f32, v_add_f64, v_add_i32, v_and, v_copy_part, v_div_f32, v_div_f64, v_equal_f32, v_equal_f64,
    v_f32_to_f64, v_f32_to_i32, v_i32_to_f32, v_i32_to_f64, v_load, v_load_low, v_load_part, v_madd_f32, v_madd_f64,
    v_max_f32, v_max_f64, v_min_u8, v_mul_f32, v_mul_f64, v_narrow_f16, v_or, v_order_packed, v_order_packed_twice,
    v_pack_i8, v_pack_i16, v_pack_u8, v_pack_u16, v_shift_left, v_shift_right, v_splat_f32, v_splat_f64, v_splat_i32,
    v_store, v_store_low, v_store_part, v_stream, v_sub_f32, v_sub_f64, v_unless, v_widen_f16, v_widen_i8, v_widen_i16,
    v_widen_u8, v_widen_u16, vec,
)

cdef inline int lanes_of(Kind kind) noexcept nogil:
    return VECTOR_BYTES // size_of(kind)


cdef inline vec splat(Kind work, double x) noexcept nogil:
    return v_splat_f32(<float>x) if work == F32 else v_splat_f64(x)


cdef inline vec neutral(Kind work) noexcept nogil:
    """-0.0 is the zero that changes no sum, so starting from it gives the bits of starting from the first product."""
    return splat(work, -0.0)


cdef inline vec splat_term(Kind work, const char* terms, Py_ssize_t k) noexcept nogil:
    cdef int32_t bits
    if work == F64:
        return v_splat_f64((<const double*>terms)[k])
    memcpy(&bits, terms + 4 * k, 4)  # pairs of int16 may start halfway through a term
    return v_splat_i32(bits)


cdef inline vec multiply(Kind work, vec a, vec b) noexcept nogil:
    return v_mul_f32(a, b) if work == F32 else v_mul_f64(a, b)


cdef inline vec divide(Kind work, vec a, vec b) noexcept nogil:
    return v_div_f32(a, b) if work == F32 else v_div_f64(a, b)


cdef inline vec add(Kind work, vec a, vec b) noexcept nogil:
    return v_add_f32(a, b) if work == F32 else v_add_f64(a, b)


cdef inline vec maximum(Kind work, vec a, vec b) noexcept nogil:
    return v_max_f32(a, b) if work == F32 else v_max_f64(a, b)


cdef inline vec subtract(Kind work, vec a, vec b) noexcept nogil:
    return v_sub_f32(a, b) if work == F32 else v_sub_f64(a, b)


cdef inline vec multiply_add(Kind work, vec total, vec x, vec w) noexcept nogil:
    return v_madd_f32(total, x, w) if work == F32 else v_madd_f64(total, x, w)


cdef inline vec equal(Kind work, vec a, vec b) noexcept nogil:
    return v_equal_f32(a, b) if work == F32 else v_equal_f64(a, b)


cdef inline vec is_valid(Kind work, Kind kind, vec v, double nodata) noexcept nogil:
    """All ones where a lane, loaded from `kind`, is not `nodata`. If that is NaN, it stands for every NaN."""
    cdef vec known = v_or(equal(work, v, v), v_splat_i32(-(nodata == nodata))) if is_float(kind) else v_splat_i32(-1)
    return v_unless(equal(work, v, splat(work, nodata)), known)


cdef inline vec read(const char* p, Py_ssize_t size, int whole) noexcept nogil:
    """`size` bytes, which is quick if that is the constant `whole`."""
    return v_load_low(p, whole) if size >= whole else v_load_part(p, size)


cdef inline void write(char* p, const vec* v, int vectors, Py_ssize_t size, int whole) noexcept nogil:
    """The first `whole` bytes of each vector, one after another, but no more than `size` bytes in all."""
    cdef int i
    for i in range(vectors):
        if size >= (i + 1) * whole:
            v_store_low(p + i * whole, v[i], whole)
        elif size > i * whole:
            v_store_part(p + i * whole, v[i], size - i * whole)


cdef inline void write_or_stream(
    bint streams, char* p, const vec* v, int vectors, Py_ssize_t size, int whole
) noexcept nogil:
    """To stream, `p` must be aligned and every vector stored. Parts of vectors are never streamed."""
    cdef int i
    if whole == VECTOR_BYTES and streams:
        for i in range(vectors):
            v_stream(p + i * VECTOR_BYTES, v[i])
    else:
        write(p, v, vectors, size, whole)


cdef inline void copy_run(char* target, const char* source, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t at = 0
    if size < VECTOR_BYTES:
        v_copy_part(target, source, size)
        return
    while at < size - VECTOR_BYTES:
        v_store(target + at, v_load(source + at))
        at += VECTOR_BYTES
    v_store(target + size - VECTOR_BYTES, v_load(source + size - VECTOR_BYTES))


cdef inline vec to_i32(Kind kind, vec raw) noexcept nogil:
    if kind == U8 or kind == BOOL:
        return v_widen_u8(v_min_u8(raw, v_splat_i32(0x01010101)) if kind == BOOL else raw)
    if kind == I8:
        return v_widen_i8(raw)
    return v_widen_u16(raw) if kind == U16 else v_widen_i16(raw) if kind == I16 else raw


cdef inline vec to_f32(Kind kind, vec raw) noexcept nogil:
    if not is_float(kind):
        return v_i32_to_f32(to_i32(kind, raw))
    return v_widen_f16(raw) if kind == F16 else v_shift_left(v_widen_u16(raw), 16) if kind == BF16 else raw


cdef inline vec load(Kind work, Kind kind, const char* p, Py_ssize_t count) noexcept nogil:
    """Up to a vector of elements, in the working type. Not for U32 or the 64-bit integers."""
    cdef vec raw = read(p, count * size_of(kind), lanes_of(work) * size_of(kind))
    if work == F32 or kind == F64:
        return to_f32(kind, raw)
    return v_f32_to_f64(to_f32(kind, raw)) if is_float(kind) else v_i32_to_f64(to_i32(kind, raw))


cdef inline vec round_to_bf16(vec v) noexcept nogil:
    """A NaN must have no payload in its low half, which could carry into its sign."""
    cdef vec odd = v_and(v_shift_right(v, 16), v_splat_i32(1))
    return v_shift_right(v_add_i32(v_add_i32(v, v_splat_i32(0x7FFF)), odd), 16)


cdef inline vec from_i32(Kind kind, vec a, vec b, vec c, vec d) noexcept nogil:
    """As many of a, b, c and d as fill one vector of `kind`, saturated."""
    if size_of(kind) == 1:
        a, b = v_pack_i16(a, b), v_pack_i16(c, d)
        return v_order_packed_twice(v_pack_u8(a, b) if kind == U8 else v_pack_i8(a, b))
    return a if kind == I32 else v_order_packed(v_pack_u16(a, b) if kind == U16 else v_pack_i16(a, b))


cdef inline vec from_f32(Kind kind, vec a, vec b, vec c, vec d) noexcept nogil:
    if not is_float(kind):
        return from_i32(kind, v_f32_to_i32(a), v_f32_to_i32(b), v_f32_to_i32(c), v_f32_to_i32(d))
    if kind == BF16:
        return from_i32(I16, round_to_bf16(a), round_to_bf16(b), c, d)
    return v_narrow_f16(a, b) if kind == F16 else a


cdef inline void store_or_stream(
    bint streams, Kind work, Kind kind, char* p, const vec* v, int vectors, Py_ssize_t count
) noexcept nogil:
    """Store the first `count` lanes of 1, 2, 4 or 8 vectors, or of 3 if `kind` is `work`, as it must be for F64."""
    cdef vec narrow[8]
    cdef int i, packed = min(vectors, 4 // size_of(kind)) if work == F32 else 1
    cdef const vec* each
    for i in range(vectors // packed):
        each = v + i * packed
        narrow[i] = from_f32(kind, each[0], each[1 % packed], each[2 % packed], each[3 % packed])
    write_or_stream(
        streams, p, narrow, vectors // packed, count * size_of(kind), packed * lanes_of(work) * size_of(kind)
    )


cdef inline void store(Kind work, Kind kind, char* p, const vec* v, int vectors, Py_ssize_t count) noexcept nogil:
    store_or_stream(False, work, kind, p, v, vectors, count)
