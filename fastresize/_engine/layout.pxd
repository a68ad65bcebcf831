# The exact bytes of one thread's scratch. Allocation and execution both follow this, and no estimate enters it.

from fastresize._engine.step cimport Schedule, Tiling

cdef struct Regions:  # of one step, which lie one after another, each from a new cache line
    Py_ssize_t buffer  # the rows that it reads; none for the first step
    Py_ssize_t slack  # straight after those
    Py_ssize_t temp

# Fill in each step's regions, and return the bytes of them all.
cdef Py_ssize_t lay_out_scratch(const Schedule* schedule, const Tiling* tiling, Regions* regions) noexcept nogil

# The largest box that the last step is asked for.
cdef void band_extents(const Schedule* schedule, const Tiling* tiling, Py_ssize_t* extents) noexcept nogil
