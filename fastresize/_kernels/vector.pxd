# The contract of the headers in vector/. A `vec` is VECTOR_BYTES of raw bits; each name says how it reads them.
# A *unit* is 16 bytes of a vector. A *group* is the part that one pick fills from one span of memory.

from libc.stdint cimport int32_t

cdef extern from "vector/vector.h" nogil:
    ctypedef struct vec:
        pass
    ctypedef struct span:
        pass

    const char* VECTOR_NAME
    enum:
        VECTOR_BYTES
        GROUPS  # in a vector
        WIDE_SUMS  # whether wide spans are quick enough for a filter, and not only for a copy
        PICKS_LANES  # whether v_pick_lanes is another function than v_pick_bytes

    # No alignment is needed, and no other byte is touched. `low` takes a constant power of two; a part is slower.
    vec v_load(const char* p)
    vec v_load_low(const char* p, int bytes)
    vec v_load_part(const char* p, Py_ssize_t bytes)
    void v_store(char* p, vec v)
    void v_store_low(char* p, vec v, int bytes)
    void v_store_part(char* p, vec v, Py_ssize_t bytes)
    void v_copy_part(char* target, const char* source, Py_ssize_t bytes)
    vec v_load_units(char** rows, int apart, Py_ssize_t at)  # unit u is at rows[u * apart] + at
    void v_store_units(char** rows, int apart, Py_ssize_t at, vec v)
    void v_store_groups(char* p, Py_ssize_t apart, vec v, int bytes)  # group g's first bytes go to p + g * apart
    void v_prefetch(const char* p)

    # A store past the caches, to an aligned vector. It pays only on whole lines, which no other store touches.
    void v_stream(char* p, vec v)
    void v_end_streams()  # before another thread may read them

    vec v_hold(vec v)  # v, kept in a register: compilers would repeat a load, or reorder a sum and spill it

    vec v_splat_i32(int x)
    vec v_splat_f32(float x)
    vec v_splat_f64(double x)

    vec v_and(vec a, vec b)
    vec v_or(vec a, vec b)
    vec v_xor(vec a, vec b)
    vec v_unless(vec mask, vec v)  # v & ~mask
    vec v_min_u8(vec a, vec b)
    vec v_add_i16(vec a, vec b)
    vec v_sub_i16(vec a, vec b)
    vec v_equal_i16(vec a, vec b)  # all ones where equal, as for the floats
    vec v_mul_i16(vec a, vec b)  # the low half of each product
    vec v_mul_high_u16(vec a, vec b)
    vec v_mul_round_i16(vec a, vec b)  # (a * b + 2**14) >> 15
    vec v_add_i32(vec a, vec b)
    vec v_shift_left(vec a, int bits)
    vec v_shift_right(vec a, int bits)  # keeps the sign
    vec v_add_dot(vec total, vec a, vec b)  # the two int16 products of each 32-bit lane
    vec v_dot_bytes(vec samples, vec weights)  # uint8 by int8, in pairs; each sum must fit int16

    vec v_mul_f32(vec a, vec b)
    vec v_mul_f64(vec a, vec b)
    vec v_div_f32(vec a, vec b)
    vec v_div_f64(vec a, vec b)
    vec v_add_f32(vec a, vec b)
    vec v_add_f64(vec a, vec b)
    vec v_sub_f32(vec a, vec b)
    vec v_sub_f64(vec a, vec b)
    vec v_min_f32(vec a, vec b)  # min and max are not for NaN
    vec v_min_f64(vec a, vec b)
    vec v_max_f32(vec a, vec b)
    vec v_max_f64(vec a, vec b)
    vec v_equal_f32(vec a, vec b)
    vec v_equal_f64(vec a, vec b)
    vec v_madd_f32(vec total, vec x, vec w)
    vec v_madd_f64(vec total, vec x, vec w)

    # Widening reads the leading lanes, and narrowing fills them. Floats round to nearest even.
    vec v_i32_to_f32(vec v)
    vec v_f32_to_i32(vec v)
    vec v_i32_to_f64(vec v)
    vec v_f64_to_i32(vec v)
    vec v_f32_to_f64(vec v)
    vec v_f64_to_f32(vec v)
    vec v_widen_u8(vec v)
    vec v_widen_i8(vec v)
    vec v_widen_u16(vec v)
    vec v_widen_i16(vec v)
    vec v_widen_f16(vec v)
    vec v_narrow_f16(vec a, vec b)

    # These work within each unit. A pack saturates to half the width: a's lanes, then b's. A zip alternates the
    # `size`-byte lanes of the low or the high halves, and packing its two results undoes that order.
    vec v_pack_u8(vec a, vec b)
    vec v_pack_i8(vec a, vec b)
    vec v_pack_u16(vec a, vec b)
    vec v_pack_i16(vec a, vec b)
    vec v_zip_low(vec a, vec b, int size)
    vec v_zip_high(vec a, vec b, int size)

    # And these restore the order across units.
    vec v_order_packed(vec v)  # after a pack: all of a, then all of b
    vec v_order_packed_twice(vec v)  # after a pack of two packs
    void v_zip_units(vec* a, vec* b)  # a0 b0 a1 b1 and so on, over the two vectors

    # Group g picks from the bytes at p + offsets[g]: as many as `machine` says, or twice that when wide.
    # Each byte of `index` selects one of those, or zero if its top bit is set.
    span v_span(const char* p, const int32_t* offsets, bint wide)
    span v_shared_span(const char* p)  # for every group, and not wide
    vec v_pick_bytes(span s, vec index, bint wide)
    vec v_pick_lanes(span s, vec index, bint wide)  # the same, if the index moves whole, aligned 32-bit lanes
    vec v_shuffle(vec v, vec index)  # bytes, within each group
