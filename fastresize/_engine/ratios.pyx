# cython: overflowcheck=True
# No quotient here is negative, so C's division serves.

from libc.math cimport fabs, frexp, ldexp


cdef tuple simplest_between(Integer low, Integer high, Integer quarters, int sign):
    """Follow the continued fraction that both ends of an open interval share, to where they part."""
    cdef Integer whole, low_under = quarters, high_under = quarters
    cdef Integer above = 1, under = 0, last_above = 0, last_under = 1
    while True:
        whole = low // low_under
        if (whole + 1) * high_under < high:
            return sign * ((whole + 1) * above + last_above), (whole + 1) * under + last_under
        above, under, last_above, last_under = whole * above + last_above, whole * under + last_under, above, under
        low, low_under, high, high_under = high_under, high - whole * high_under, low_under, low - whole * low_under


cpdef tuple simplest_ratio(double value, bint is_float32):
    cdef int exponent, digits = 24 if is_float32 else 53, sign = -1 if value < 0 else 1
    if fabs(value) >= 2.0 ** 53:
        return int(<object>value), 1
    if value == <int64_t>value:
        return <int64_t>value, 1
    frexp(value, &exponent)
    cdef int shift = digits - max(exponent, -125 if is_float32 else -1021)
    # In quarters of the last place, since the gap below a power of two is half as wide.
    cdef int64_t middle = 4 * <int64_t>ldexp(fabs(value), shift)
    cdef int64_t low = middle - (1 if middle == <int64_t>2 << digits else 2)
    try:
        return simplest_between[int64_t](low, middle + 2, <int64_t>4 << shift, sign)
    except OverflowError:
        return simplest_between[object](low, middle + 2, 4 << <object>shift, sign)
