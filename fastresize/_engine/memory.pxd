# Memory for plans and tables, and the statuses that stand in for exceptions below `job`.

cdef extern from *:
    """
    #ifndef FASTRESIZE_CHECKED
    #define FASTRESIZE_CHECKED 0
    #endif
    """
    # In the checked build every table and scratch region is an allocation of its own, so a sanitizer sees its ends.
    const bint CHECKED "FASTRESIZE_CHECKED"

cdef enum:  # -2 is sampling.FILTER_TOO_LONG
    NO_MEMORY = -1
    STOPPED = -3  # by the Watch
    DOES_NOT_FIT = -4  # a step found its data outside its layout, which is a fault of the engine

cdef enum:
    LINE_BYTES = 64  # a cache line, and the widest vector

# Owns many allocations, which are freed together. All zeros is an empty arena.
cdef struct Arena:
    void* chunks  # each starts with a pointer to the one before
    char* next
    char* end
    Py_ssize_t size  # of all its chunks

cdef void* take(Arena* arena, Py_ssize_t size) noexcept nogil  # aligned to LINE_BYTES, or NULL
cdef void release(Arena* arena) noexcept nogil
cdef void recycle(Arena* arena) noexcept nogil  # as `release`, but as much can be taken again without new pages


cdef inline Py_ssize_t round_up(Py_ssize_t n, Py_ssize_t multiple) noexcept nogil:
    return (n + multiple - 1) // multiple * multiple


cdef inline char* align(void* p) noexcept nogil:
    return <char*>p + (-<size_t>p & (LINE_BYTES - 1))


cdef inline Py_ssize_t times(Py_ssize_t a, Py_ssize_t b) noexcept nogil:
    """A product of sizes that stops at 2**52, which no allocation reaches, so that sums of them cannot wrap."""
    return a * b if <double>a * b < 2.0**52 else <Py_ssize_t>1 << 52
