from libc.math cimport copysign, fabs
from libc.stdint cimport INT16_MAX, UINT8_MAX, int64_t, uint32_t
from libc.string cimport memset

from fastresize._engine.recipe cimport ANCHORING, APPORTIONED_TAPS, LIBRARY_FLOATS, LIBRARY_SUM, ROUNDED_PRODUCTS
from fastresize._kernels.kinds cimport F32, I32
from fastresize._kernels.weights cimport (
    ANCHORED, COARSE_BYTES, FINE_BITS, FINE_BYTES, FLOATS, FLOATS_WITH_ZEROS, PRODUCTS, SPLIT_BITS, SPLIT_WORDS, WORDS,
    BYTE_TAPS, BYTE_WEIGHT_BITS, MOST_BYTE_TAPS, takes_pairs, terms_in_pair,
)

cdef double TRACE = 2.0**-60  # stands for a weight below the grid: it passes NaN and infinity on, and moves no sum


cdef inline int64_t nearest(double x) noexcept nogil:
    return <int64_t>(x + copysign(0.5, x))


cdef inline void apportion(const double* shares, int count, double scale, int total, int* wholes) noexcept nogil:
    """Round the shares, times `scale`, to whole numbers that add up to `total`, moving those that mind least."""
    cdef int k, sign
    cdef double furthest
    if count == 2:  # the same, with no branch to mispredict
        wholes[0] = <int>nearest(shares[0] * scale)
        wholes[1] = total - wholes[0]
        return
    for k in range(count):
        wholes[k] = <int>nearest(shares[k] * scale)
        total -= wholes[k]
    while total:
        furthest, sign = -1, 1 if total > 0 else -1
        for k in range(count):
            furthest = max(furthest, sign * (shares[k] * scale - wholes[k]))
        for k in range(count):
            if total and sign * (shares[k] * scale - wholes[k]) == furthest:
                wholes[k] += sign
                total -= sign


cdef inline void round_running(double* weights, Py_ssize_t count, double one, bint to_grid) noexcept nogil:
    """Rounding the running sum keeps the total, and keeps every partial sum on the grid."""
    cdef double running = 0, unit = 1 / one
    cdef int64_t reached, given = 0
    cdef Py_ssize_t k
    for k in range(count):
        running += weights[k]
        reached = nearest(running * one) if k < count - 1 else <int64_t>one
        if not to_grid:
            weights[k] = reached - given
        elif (reached - given) * weights[k] > 0:
            weights[k] = (reached - given) * unit
        elif weights[k] != 0:
            weights[k] = copysign(TRACE, weights[k])
        given = reached


cdef inline double grid_of(const Pass* arithmetic, const double* weights, Py_ssize_t count) noexcept nogil:
    """The finest grid on which the working type holds every partial sum of the weights."""
    cdef double one = 2.0**24 if arithmetic.work == F32 else 2.0**53, gain = arithmetic.sampling.gain
    cdef Py_ssize_t k
    if gain > 2:
        gain = 0
        for k in range(count):
            gain += fabs(weights[k])
    while gain > 1 and one > 1:
        gain, one = gain / 2, one / 2
    return one


cdef inline void round_output(const Pass* arithmetic, double* weights, Py_ssize_t count) noexcept nogil:
    cdef int wholes[APPORTIONED_TAPS]
    cdef int one = 1 << arithmetic.bits
    cdef Py_ssize_t k
    if arithmetic.arithmetic == LIBRARY_FLOATS:
        for k in range(count):
            weights[k] *= 1 + 2.0**-44
    elif arithmetic.work != I32:
        round_running(weights, count, grid_of(arithmetic, weights, count), True)
    elif arithmetic.arithmetic == LIBRARY_SUM:
        for k in range(count):
            weights[k] = nearest(weights[k] * one)
    elif count > APPORTIONED_TAPS:
        round_running(weights, count, one, False)
    else:
        apportion(weights, <int>count, one, one, wholes)
        for k in range(count):
            weights[k] = wholes[k]


cdef void round_pairs(double* weights, Py_ssize_t outputs, double one, bint to_grid) noexcept nogil:
    """As round_output, in vectors: a linear resize of a new shape spends more on its tables than on its pixels."""
    cdef double unit = 1 / one, given, rest, first, second
    cdef Py_ssize_t i
    for i in range(outputs):
        first, second = weights[2 * i], weights[2 * i + 1]
        given = <int>(first * one + copysign(0.5, first))
        rest = one - given
        if to_grid:
            given = given * unit if given * first > 0 else copysign(TRACE, first)
            rest = rest * unit if rest * second > 0 else copysign(TRACE if second != 0 else 0, second)
        weights[2 * i], weights[2 * i + 1] = given, rest


cdef void round_weights(const Pass* arithmetic, const Taps* taps) noexcept nogil:
    cdef Pass own = arithmetic[0]  # a copy that no store can alias
    cdef bint in_pairs = taps.columns == 2 and own.sampling.gain <= 2
    cdef Py_ssize_t i
    if own.off_grid:
        return
    if in_pairs and own.work == F32:
        round_pairs(taps.weights, taps.outputs, grid_of(&own, NULL, 0), True)
    elif in_pairs and own.work == I32 and own.arithmetic != LIBRARY_SUM:
        round_pairs(taps.weights, taps.outputs, 1 << own.bits, False)
    else:
        for i in range(taps.outputs):
            round_output(&own, taps.weights + i * taps.columns, taps.count[i])


cdef inline int split_bytes(const double* weights, int count, int* coarse, int* fine) noexcept nogil:
    """The coarse weights add up to one, so the remainders add up to zero. Returns the sum of those of one sign."""
    cdef int k, positive = 0
    apportion(weights, count, 1.0 / (1 << FINE_BITS), 1 << (BYTE_WEIGHT_BITS - FINE_BITS), coarse)
    for k in range(count):
        fine[k] = <int>weights[k] - coarse[k] * (1 << FINE_BITS)
        positive += max(fine[k], 0)
    return positive


cdef inline bint fits_bytes(const double* weights, int count) noexcept nogil:
    cdef int coarse[MOST_BYTE_TAPS]
    cdef int fine[MOST_BYTE_TAPS]
    return count <= BYTE_TAPS or split_bytes(weights, count, coarse, fine) * UINT8_MAX <= INT16_MAX


cdef inline Form form_of(
    const Pass* arithmetic, const double* weights, Py_ssize_t count, bint byte_weights
) noexcept nogil:
    cdef double low = 0, high = 0
    cdef Py_ssize_t k
    cdef int fine = 0
    if arithmetic.arithmetic == ANCHORING:
        return ANCHORED
    if arithmetic.work != I32:
        for k in range(count):
            if weights[k] == 0:
                return FLOATS_WITH_ZEROS
        return FLOATS
    if byte_weights and fits_bytes(weights, <int>count):
        for k in range(count):
            fine |= <int>weights[k] & ((1 << FINE_BITS) - 1)
        return FINE_BYTES if fine else COARSE_BYTES
    for k in range(count):
        low, high = min(low, weights[k]), max(high, weights[k])
    if arithmetic.arithmetic == ROUNDED_PRODUCTS and 2 * high <= 1 << 15 and -2 * low < 1 << 15:
        return PRODUCTS
    return WORDS if max(high, -low) <= INT16_MAX else SPLIT_WORDS


cdef Form find_forms(const Pass* arithmetic, const Taps* taps, bint byte_weights, unsigned char* forms) noexcept nogil:
    cdef Pass own = arithmetic[0]  # a copy that no store can alias
    cdef Form form, common = FLOATS
    cdef Py_ssize_t i
    if taps.columns == 2 and own.work != I32 and own.arithmetic != ANCHORING:  # both ends have weight
        if forms != NULL:
            memset(forms, FLOATS, taps.outputs)
        return FLOATS
    for i in range(taps.outputs):
        if taps.columns == 2:  # unrolled
            form = form_of(&own, taps.weights + 2 * i, 2, byte_weights)
        else:
            form = form_of(&own, taps.weights + i * taps.columns, taps.count[i], byte_weights)
        common = max(common, form)
        if forms != NULL:
            forms[i] = form
    return common


cdef inline uint32_t two_words(int a, int b) noexcept nogil:
    return (<uint32_t>a & 0xFFFF) | <uint32_t>b << 16


cdef inline uint32_t two_bytes(int a, int b) noexcept nogil:
    return ((<uint32_t>a & 0xFF) | (<uint32_t>b & 0xFF) << 8) * 0x10001


cdef inline void write_bytes(const double* weights, int count, int padded, Form form, uint32_t* terms) noexcept nogil:
    cdef int coarse[MOST_BYTE_TAPS]
    cdef int fine[MOST_BYTE_TAPS]
    cdef int k
    split_bytes(weights, count, coarse, fine)
    for k in range(count, (padded + 1) & -2):
        coarse[k] = fine[k] = 0
    for k in range((padded + 1) >> 1):
        terms[k * terms_in_pair(form)] = two_bytes(coarse[2 * k], coarse[2 * k + 1])
        if form == FINE_BYTES:
            terms[2 * k + 1] = two_bytes(fine[2 * k], fine[2 * k + 1])


cdef inline void write_words(
    const double* weights, Py_ssize_t count, Py_ssize_t padded, Form form, uint32_t* terms
) noexcept nogil:
    cdef Py_ssize_t k
    cdef int a, b, rest = (1 << SPLIT_BITS) - 1
    for k in range((padded + 1) >> 1):
        a, b = <int>weights[2 * k] if 2 * k < count else 0, <int>weights[2 * k + 1] if 2 * k + 1 < count else 0
        if form == WORDS:
            terms[k] = two_words(a, b)
        else:
            terms[2 * k], terms[2 * k + 1] = two_words(a >> SPLIT_BITS, b >> SPLIT_BITS), two_words(a & rest, b & rest)


cdef inline void write_output(
    const double* weights, Py_ssize_t count, Py_ssize_t padded, Form form, Kind work, double scale, char* terms
) noexcept nogil:
    cdef Py_ssize_t k
    cdef double weight
    if form == COARSE_BYTES or form == FINE_BYTES:
        write_bytes(weights, <int>count, <int>padded, form, <uint32_t*>terms)
        return
    if takes_pairs(form):
        write_words(weights, count, padded, form, <uint32_t*>terms)
        return
    for k in range(padded):
        weight = weights[k] * scale if k < count and weights[k] != 0 else -0.0
        if form == PRODUCTS:
            (<uint32_t*>terms)[k] = two_words(-2 * <int>weight, -2 * <int>weight)
        else:
            write_float(terms + k * (4 if work == F32 else 8), weight, work)


cdef inline void write_pairs(
    const double* weights, Py_ssize_t outputs, Form form, Kind work, double scale, char* terms, Py_ssize_t pitch
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(outputs):
        write_output(weights + 2 * i, 2, 2, form, work, scale, terms + i * pitch)


cdef void write_terms(
    const Taps* taps, Py_ssize_t start, Py_ssize_t stop, Form form, Kind work, double scale, Py_ssize_t padded,
    char* terms, Py_ssize_t pitch,
) noexcept nogil:
    cdef Taps own = taps[0]  # a copy that no store can alias
    cdef const double* weights = own.weights + start * own.columns
    cdef bint in_pairs = own.columns == 2 and own.most == 2 and padded <= 2
    cdef Py_ssize_t i, count
    terms += start * pitch
    if in_pairs and form == FLOATS and work == F32 and pitch == 8:  # constants make each of these a short loop
        write_pairs(weights, stop - start, FLOATS, F32, scale, terms, 8)
    elif in_pairs and form == FINE_BYTES:
        write_pairs(weights, stop - start, FINE_BYTES, I32, 1, terms, pitch)
    elif in_pairs and form == WORDS:
        write_pairs(weights, stop - start, WORDS, I32, 1, terms, pitch)
    elif in_pairs and form == PRODUCTS:
        write_pairs(weights, stop - start, PRODUCTS, I32, 1, terms, pitch)
    else:
        for i in range(stop - start):
            count = own.count[start + i]
            write_output(weights + i * own.columns, count, padded or count, form, work, scale, terms + i * pitch)
