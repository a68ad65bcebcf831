# A raw pick for nearest that grows: row after row, which is twice as quick when stores are all the work, and a
# repeated row is picked once. It needs rows.samples.

from fastresize._kernels.pick cimport Pick

# Stores may run on into the next row. Returns how many rows it wrote; `pick` must do the rest.
cdef Py_ssize_t pick_repeating(const Pick* job) noexcept nogil
