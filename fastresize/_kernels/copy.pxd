# Copies that need no table: contiguous runs, and single elements of rows that are too scattered for a pick.

from fastresize._kernels.rows cimport Rows

cdef struct Strides:  # in bytes, within a row
    Py_ssize_t pixel
    Py_ssize_t channel

cdef struct Elements:
    Rows rows
    Py_ssize_t pixels
    Py_ssize_t channels
    const Py_ssize_t* samples  # which source pixel each target pixel takes; NULL for all, in order
    Strides source
    Strides target
    int size
    bint swaps  # the bytes of each element

cdef void copy_runs(const Rows* rows, Py_ssize_t size) noexcept nogil
cdef void stream_runs(const Rows* rows, Py_ssize_t size) noexcept nogil  # that are whole cache lines in the target
cdef void end_streams() noexcept nogil  # of any kernel on this thread
cdef void copy_elements(const Elements* arguments) noexcept nogil


cdef inline bint copies_units(Strides source, Strides target, Py_ssize_t channels, int size) noexcept nogil:
    """Whether copy_elements shuffles 16 bytes of a pixel at once."""
    return target.channel == size and source.channel in (size, -size) and channels * size >= 16
