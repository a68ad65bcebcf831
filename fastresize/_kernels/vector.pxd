# The contract of the headers in vector/. A `vec` is VECTOR_BYTES of raw bits; each name says how it reads them.

cdef extern from "vector/vector.h" nogil:
    ctypedef struct vec:
        pass

    const char* VECTOR_NAME
    enum:
        VECTOR_BYTES
        LANE_WINDOW  # bytes that v_pick_lanes reaches, and may read; twice that when wide
        BYTE_WINDOW  # the same for v_pick_bytes and v_pick_words
        PICK_COST  # the cost of a pick, relative to a native permute

    # No alignment is needed. A part is the first 1 to VECTOR_BYTES bytes, and no other byte is touched.
    vec v_load(const char* p)
    vec v_load_half(const char* p)
    vec v_load_quarter(const char* p)
    vec v_load_part(const char* p, Py_ssize_t bytes)
    void v_store(char* p, vec v)
    void v_store_half(char* p, vec v)
    void v_store_quarter(char* p, vec v)
    void v_store_part(char* p, vec v, Py_ssize_t bytes)
    void v_prefetch(const char* p)

    vec v_hold(vec v)  # v, kept in a register: compilers would repeat a load that spans two cache lines

    vec v_splat_i32(int x)
    vec v_splat_f32(float x)
    vec v_splat_f64(double x)

    vec v_and(vec a, vec b)
    vec v_xor(vec a, vec b)
    vec v_add_i32(vec a, vec b)
    vec v_shift_left(vec a, int bits)
    vec v_shift_right(vec a, int bits)  # keeps the sign
    vec v_dot(vec a, vec b)  # the two int16 products of each 32-bit lane, summed
    vec v_add_dot(vec total, vec a, vec b)

    vec v_mul_f32(vec a, vec b)
    vec v_mul_f64(vec a, vec b)
    vec v_sub_f32(vec a, vec b)
    vec v_sub_f64(vec a, vec b)
    vec v_madd_f32(vec total, vec x, vec w)
    vec v_madd_f64(vec total, vec x, vec w)
    vec v_madd_nonzero_f32(vec total, vec x, vec w)  # keeps `total` where w is -0.0, whatever x holds
    vec v_madd_nonzero_f64(vec total, vec x, vec w)
    vec v_min_f32(vec a, vec b)
    vec v_replace_nan(vec v, vec replacement)

    # Widening reads the leading lanes. Narrowing saturates int32, or rounds float32 to nearest even.
    vec v_i32_to_f32(vec v)
    vec v_f32_to_i32(vec v)
    vec v_widen_u8(vec v)
    vec v_widen_i8(vec v)
    vec v_widen_u16(vec v)
    vec v_widen_i16(vec v)
    vec v_widen_f16(vec v)
    vec v_narrow_u8(vec a, vec b, vec c, vec d)
    vec v_narrow_i8(vec a, vec b, vec c, vec d)
    vec v_narrow_u16(vec a, vec b)
    vec v_narrow_i16(vec a, vec b)
    vec v_narrow_f16(vec a, vec b)

    # Each lane of `index` selects from the window at p.
    vec v_pick_lanes(const char* p, vec index, bint wide)  # 32-bit lanes
    vec v_pick_bytes(const char* p, vec index, bint wide)
    vec v_pick_words(const char* p, vec index, bint wide)  # the even bytes, zero-extended to 16 bits

    # Bytes a[i] and b[i] as the two words of a 32-bit lane, for a quarter of all i. Which quarter is the
    # header's choice: v_order_quarters puts the lanes of four such vectors in the order of i.
    vec v_pair_bytes(vec a, vec b, int quarter)
    void v_order_quarters(vec* v)

    void v_transpose_32(vec* square)
    void v_transpose_64(vec* square)
