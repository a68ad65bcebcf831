# Memory that is shared, where a result would depend on the order of the writes.

cimport numpy as cnp

cdef struct Extent:  # the addresses from an array's lowest byte to just past its highest; equal if it is empty
    size_t low
    size_t high

cdef Extent extent_of(cnp.ndarray array) noexcept

# Raises ValueError if two items of `out` share memory.
cdef int check_no_overlap(cnp.ndarray out) except -1


cdef inline bint meet(Extent a, Extent b) noexcept:
    return max(a.low, b.low) < min(a.high, b.high)
