# cython: overflowcheck=True
# No quotient here is negative, so C's division serves.

from libc.math cimport fabs, frexp, ldexp

cdef double WHOLE_DOUBLES = 2.0 ** 53  # from here on there are no fractions


cdef tuple simplest_near(double value, bint is_float32, Integer one, ShortRatio* short_ratio):
    """Follow the continued fraction that both ends of the value's rounding interval share, to where they part.

    In int64 the result goes to `short_ratio`."""
    cdef int exponent, digits = 24 if is_float32 else 53, sign = -1 if value < 0 else 1
    frexp(value, &exponent)
    cdef Integer shift = digits - max(exponent, -125 if is_float32 else -1021)
    # In quarters of the last place, since the gap below a power of two is half as wide.
    cdef int64_t middle = 4 * <int64_t>ldexp(fabs(value), shift)
    cdef Integer low = middle - (1 if middle == <int64_t>2 << digits else 2), high = middle + 2
    cdef Integer low_under = 4 * one << shift, high_under = low_under
    cdef Integer whole = low // low_under, above = 1, under = 0, last_above = 0, last_under = 1
    while (whole + 1) * high_under >= high:
        above, under, last_above, last_under = whole * above + last_above, whole * under + last_under, above, under
        low, low_under, high, high_under = high_under, high - whole * high_under, low_under, low - whole * low_under
        whole = low // low_under
    above, under = sign * ((whole + 1) * above + last_above), (whole + 1) * under + last_under
    if Integer is object:
        return above, under
    else:
        short_ratio[0] = ShortRatio(above, under)


cdef bint find_short_ratio(double value, bint is_float32, ShortRatio* ratio) except -1:
    if fabs(value) >= WHOLE_DOUBLES:
        return False
    ratio[0] = ShortRatio(<int64_t>value, 1)
    if ratio.above != value:
        try:
            simplest_near[int64_t](value, is_float32, 1, ratio)
        except OverflowError:
            return False
    return True


cpdef tuple simplest_ratio(double value, bint is_float32):
    cdef ShortRatio ratio
    if find_short_ratio(value, is_float32, &ratio):
        return ratio.above, ratio.under
    if fabs(value) >= WHOLE_DOUBLES:
        return int(<object>value), 1
    return simplest_near[object](value, is_float32, 1, NULL)
