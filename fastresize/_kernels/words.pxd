# Integer arithmetic that blends and picks share: sums of pairs of taps, and their rounding to words and bytes.

from fastresize._kernels.kinds cimport WORD_BITS
from fastresize._kernels.vector cimport (
    v_add_dot, v_add_i16, v_add_i32, v_and, v_dot_bytes, v_equal_i16, v_mul_round_i16, v_pack_i16, v_shift_left,
    v_shift_right, v_splat_i32, v_sub_i16, vec,
)
from fastresize._kernels.weights cimport COARSE_BYTES, FINE_BITS, FINE_BYTES, SPLIT_BITS, SPLIT_WORDS, WORDS, Form

cdef struct Sum:
    vec main
    vec rest  # of the remainders, in the forms that have them


cdef inline vec splat_word(int word) noexcept nogil:
    return v_splat_i32(<int>((<unsigned int>word & 0xFFFF) * 0x10001))


cdef inline Sum start_sum(Form form, int shift) noexcept nogil:
    """Sums of words start at the half that rounds them when they are shifted."""
    cdef Sum total
    cdef vec half = v_splat_i32((1 << shift) >> 1)
    total.main = half if form == WORDS else v_splat_i32(0)
    total.rest = half if form == SPLIT_WORDS else v_splat_i32(0)
    return total


cdef inline Sum add_pair(Form form, Sum total, vec pair, vec main, vec rest) noexcept nogil:
    if form == COARSE_BYTES or form == FINE_BYTES:
        total.main = v_add_i16(total.main, v_dot_bytes(pair, main))
    else:
        total.main = v_add_dot(total.main, pair, main)
    if form == FINE_BYTES:
        total.rest = v_add_i16(total.rest, v_dot_bytes(pair, rest))
    elif form == SPLIT_WORDS:
        total.rest = v_add_dot(total.rest, pair, rest)
    return total


cdef inline vec finish_sum(Form form, Sum total) noexcept nogil:
    """Rounded words from the byte forms, and int32 that is still to be shifted from the others."""
    if form == FINE_BYTES:
        return v_add_i16(total.main, v_mul_round_i16(total.rest, splat_word(1 << (15 - FINE_BITS))))
    return v_add_i32(v_shift_left(total.main, SPLIT_BITS), total.rest) if form == SPLIT_WORDS else total.main


cdef inline vec shift_and_pack(vec a, vec b, int shift) noexcept nogil:
    return v_pack_i16(v_shift_right(a, shift), v_shift_right(b, shift))


cdef inline vec round_words(vec words, bint negated) noexcept nogil:
    """The nearest whole levels, ties to even: a tie above an even level is first moved down by a hair."""
    cdef int sign = -1 if negated else 1
    cdef vec last_bits = v_and(words, splat_word((2 << WORD_BITS) - 1))
    cdef vec tie = v_equal_i16(last_bits, splat_word(sign * (1 << WORD_BITS >> 1) & ((2 << WORD_BITS) - 1)))
    words = v_sub_i16(words, tie) if negated else v_add_i16(words, tie)
    return v_mul_round_i16(words, splat_word(sign * (1 << (15 - WORD_BITS))))
