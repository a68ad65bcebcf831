# The fraction that a floating-point scale, roi or box stands for.

from libc.stdint cimport int64_t

# A function over Integer runs in int64 first. If anything overflows, the same source runs in Python's integers.
ctypedef fused Integer:
    int64_t
    object

cdef struct ShortRatio:
    int64_t above
    int64_t under

# The numerator and the least positive denominator of a fraction that rounds to `value`, which must be finite.
cpdef tuple simplest_ratio(double value, bint is_float32)

# The same with no Python object, or False if int64 cannot work it out.
cdef bint find_short_ratio(double value, bint is_float32, ShortRatio* ratio) except -1
