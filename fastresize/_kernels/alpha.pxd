# Weighting the colours of dense pixels by their last channel, and undoing it. That channel itself is only copied.

from fastresize._kernels.kinds cimport Kind
from fastresize._kernels.rows cimport Rows

cdef enum:
    MOST_CHANNELS = 32

# With U8 on both sides the arithmetic is Pillow's: a product is rounded to a byte, and a quotient is cut to one.
# Otherwise both are F32 or both F64, except that U8 may be multiplied into F32, and finite F32 divided into U8.
cdef struct Pixels:
    Rows rows
    Py_ssize_t count  # in a row
    int channels  # from 2 to MOST_CHANNELS
    Kind source
    Kind target

cdef void multiply_by_alpha(const Pixels* arguments) noexcept nogil  # zero alpha gives 0, even for NaN
cdef void divide_by_alpha(const Pixels* arguments) noexcept nogil  # no alpha, or less, gives 0; but U8 stays as it is
