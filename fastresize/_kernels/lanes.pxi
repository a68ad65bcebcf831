# Arithmetic in either working type, and the loads and stores between it and each dtype.
# Callers pass constants for `work` and the kinds where speed matters, and the branches fold away.

cdef union Lanes:
    float f32[16]
    double f64[8]
    uint32_t u32[16]
    int32_t i32[16]
    uint64_t u64[8]
    int64_t i64[8]


cdef inline int lanes_of(Kind work) noexcept nogil:
    return VECTOR_BYTES // size_of(work)


cdef inline bint is_zero(Kind work, const char* weights, Py_ssize_t k) noexcept nogil:
    """Tables store a zero weight as -0.0. Testing its bits leaves the vector units free."""
    return (<const int32_t*>weights)[k] == INT32_MIN if work == F32 else (<const int64_t*>weights)[k] == INT64_MIN


cdef inline vec splat(Kind work, const char* weights, Py_ssize_t k) noexcept nogil:
    return v_splat_f32((<const float*>weights)[k]) if work == F32 else v_splat_f64((<const double*>weights)[k])


cdef inline vec multiply(Kind work, vec a, vec b) noexcept nogil:
    return v_mul_f32(a, b) if work == F32 else v_mul_f64(a, b)


cdef inline vec subtract(Kind work, vec a, vec b) noexcept nogil:
    return v_sub_f32(a, b) if work == F32 else v_sub_f64(a, b)


cdef inline vec multiply_add(Kind work, vec total, vec x, vec w) noexcept nogil:
    return v_madd_f32(total, x, w) if work == F32 else v_madd_f64(total, x, w)


cdef inline vec add_tap(Kind work, vec total, vec x, vec w, bint first) noexcept nogil:
    """A tap after the first may be padding, which adds nothing even if x is NaN."""
    if first:
        return multiply(work, x, w)
    return v_madd_nonzero_f32(total, x, w) if work == F32 else v_madd_nonzero_f64(total, x, w)


cdef inline vec read(const char* p, Py_ssize_t size) noexcept nogil:
    if size == VECTOR_BYTES:
        return v_load(p)
    if size == VECTOR_BYTES // 2:
        return v_load_half(p)
    return v_load_quarter(p) if size == VECTOR_BYTES // 4 else v_load_part(p, size)


cdef inline void write(char* p, vec v, Py_ssize_t size) noexcept nogil:
    if size == VECTOR_BYTES:
        v_store(p, v)
    elif size == VECTOR_BYTES // 2:
        v_store_half(p, v)
    elif size == VECTOR_BYTES // 4:
        v_store_quarter(p, v)
    else:
        v_store_part(p, v, size)


cdef inline vec to_f32(Kind kind, vec raw) noexcept nogil:
    if kind == U8:
        return v_i32_to_f32(v_widen_u8(raw))
    if kind == I8:
        return v_i32_to_f32(v_widen_i8(raw))
    if kind == U16:
        return v_i32_to_f32(v_widen_u16(raw))
    if kind == I16:
        return v_i32_to_f32(v_widen_i16(raw))
    if kind == F16:
        return v_widen_f16(raw)
    return v_shift_left(v_widen_u16(raw), 16) if kind == BF16 else raw


cdef inline vec to_f64(Kind kind, vec raw) noexcept nogil:
    cdef Lanes given, result
    cdef int i
    if kind == F64:
        return raw
    v_store(<char*>&given, to_f32(kind, raw))
    for i in range(VECTOR_BYTES // 8):
        if kind <= F32:
            result.f64[i] = given.f32[i]
        elif kind == U32:
            result.f64[i] = given.u32[i]
        elif kind == I32:
            result.f64[i] = given.i32[i]
        elif kind == U64:
            result.f64[i] = given.u64[i]
        else:
            result.f64[i] = given.i64[i]
    return v_load(<char*>&result)


cdef inline vec cap_for(Kind work, Kind kind, vec v) noexcept nogil:
    """Keep huge values from wrapping to INT32_MIN before they are saturated."""
    return v_min_f32(v_splat_f32(65535), v) if work == F32 and kind <= I16 else v


cdef inline vec round_to_bf16(vec v) noexcept nogil:
    v = v_replace_nan(v, v_splat_i32(0x7FC00000))
    cdef vec odd = v_and(v_shift_right(v, 16), v_splat_i32(1))
    return v_shift_right(v_add_i32(v_add_i32(v, v_splat_i32(0x7FFF)), odd), 16)


cdef inline vec from_f32(Kind kind, vec a, vec b, vec c, vec d) noexcept nogil:
    """As many of a, b, c and d as fill one vector of `kind`."""
    if kind == U8:
        return v_narrow_u8(v_f32_to_i32(a), v_f32_to_i32(b), v_f32_to_i32(c), v_f32_to_i32(d))
    if kind == I8:
        return v_narrow_i8(v_f32_to_i32(a), v_f32_to_i32(b), v_f32_to_i32(c), v_f32_to_i32(d))
    if kind == U16:
        return v_narrow_u16(v_f32_to_i32(a), v_f32_to_i32(b))
    if kind == I16:
        return v_narrow_i16(v_f32_to_i32(a), v_f32_to_i32(b))
    if kind == F16:
        return v_narrow_f16(a, b)
    return v_narrow_i16(round_to_bf16(a), round_to_bf16(b)) if kind == BF16 else a


cdef inline double round_within(double x, double low, double high) noexcept nogil:
    x = x if x > low else low
    return rint(x if x < high else high)


cdef inline vec from_f64(Kind kind, vec v) noexcept nogil:
    cdef Lanes given, result
    cdef int i
    cdef double x
    if kind == F64:
        return v
    v_store(<char*>&given, v)
    v_store(<char*>&result, v_splat_i32(0))
    for i in range(VECTOR_BYTES // 8):
        x = given.f64[i]
        if kind <= F32:
            result.f32[i] = <float>x
        elif kind == U32:
            result.u32[i] = <uint32_t>round_within(x, 0, UINT32_MAX)
        elif kind == I32:
            result.i32[i] = <int32_t>round_within(x, INT32_MIN, INT32_MAX)
        elif kind == U64:
            result.u64[i] = UINT64_MAX if x >= 2.0**64 else <uint64_t>round_within(x, 0, 2.0**64)
        else:
            result.i64[i] = INT64_MAX if x >= 2.0**63 else <int64_t>round_within(x, -(2.0**63), 2.0**63)
    v = cap_for(F32, kind, v_load(<char*>&result))
    return from_f32(kind, v, v, v, v)


cdef inline vec load(Kind work, Kind kind, const char* p, Py_ssize_t count) noexcept nogil:
    cdef vec raw = read(p, count * size_of(kind))
    return to_f32(kind, raw) if work == F32 else to_f64(kind, raw)


cdef inline void store_vectors(
    Kind work, Kind kind, char* p, const vec* v, int vectors, Py_ssize_t count
) noexcept nogil:
    """Store 1, 2, 4 or 8 vectors of `count` lanes, or 3 of the working type."""
    cdef int i = 0, packed = min(vectors, 4 // size_of(kind)) if work == F32 else 1
    cdef vec narrow
    while i < vectors:
        if work == F32:
            narrow = from_f32(kind, v[i], v[i + 1 % packed], v[i + 2 % packed], v[i + 3 % packed])
        else:
            narrow = from_f64(kind, v[i])
        write(p + i * count * size_of(kind), narrow, packed * count * size_of(kind))
        i += packed
