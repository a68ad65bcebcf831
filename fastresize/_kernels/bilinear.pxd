# Two linear passes at once, for wide pixels: each output straight from its four taps.

from fastresize._kernels.blend cimport Output
from fastresize._kernels.kinds cimport Kind
from fastresize._kernels.rows cimport Rows

cdef struct Axis:  # as in a blend. No output has more than two taps, and none of those has weight zero.
    const Output* outputs
    Py_ssize_t count
    const char* weights
    Py_ssize_t weight_pitch
    Py_ssize_t source_step
    Py_ssize_t target_step

cdef struct Bilinear:
    Rows planes
    Axis down  # the outer of the two
    Axis across
    bint across_first  # the order of the passes, which shows in the bits
    Py_ssize_t pixel_bytes
    const char* source_end
    bint prefetches
    bint streams  # only if every pixel of the target is whole cache lines
    Kind kind  # F32 or F64

cdef void blend_bilinear(const Bilinear* arguments) noexcept nogil
