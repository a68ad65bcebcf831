# How one output's weights are stored: as *terms* of 32 bits, or 64 for float64.
#
# The integer forms but PRODUCTS hold the same weights in different ways and give the same exact sum, so tables
# may choose among them freely. They take taps in pairs, and an odd count is padded with weight zero.

cdef enum Form:
    FLOATS  # a term for each tap
    FLOATS_WITH_ZEROS  # some terms are -0.0, and their taps must be skipped, since 0 * NaN is NaN
    ANCHORED  # floats, applied to differences from the first tap, which keeps 64-bit constants exact
    COARSE_BYTES  # two int8 for each pair of taps, twice over, in units of 2**FINE_BITS
    FINE_BYTES  # as those, each followed by a term with the remainders
    WORDS  # two int16 for each pair of taps
    SPLIT_WORDS  # as those, in units of 2**SPLIT_BITS, each followed by a term with the remainders
    PRODUCTS  # for each tap, minus its weight with 15 fraction bits, twice over; each product is rounded

cdef enum:
    BYTE_TAPS = 4  # the most for which the sum of the remainders always fits int16
    MOST_BYTE_TAPS = 8  # and for which it usually does, so that a blend can choose output by output
    BYTE_WEIGHT_BITS = 13
    FINE_BITS = 7
    SPLIT_BITS = 12


cdef inline bint takes_pairs(Form form) noexcept nogil:
    return form in (COARSE_BYTES, FINE_BYTES, WORDS, SPLIT_WORDS)


cdef inline int terms_in_pair(Form form) noexcept nogil:
    return 2 if form in (FINE_BYTES, SPLIT_WORDS) else 1


cdef inline Py_ssize_t count_terms(Form form, Py_ssize_t taps) noexcept nogil:
    return ((taps + 1) >> 1) * terms_in_pair(form) if takes_pairs(form) else taps
