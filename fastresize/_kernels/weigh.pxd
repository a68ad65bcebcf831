# A blend that weights its samples as it loads them: bytes by their alpha, or any sample by its validity.
#
# That makes a load dear, so each sample is loaded once, and added to every output that has it as a tap.

from fastresize._kernels.blend cimport Blend
from fastresize._kernels.kinds cimport F32, F64, I16, U8, U16, Kind

cdef struct Weigh:
    Blend blend
    Py_ssize_t span  # no output starts so many samples before an earlier one
    int channels  # 2 or 4, of which the last is alpha; or 0 for holes
    double nodata
    Py_ssize_t plane_stride  # in the target, from a value to its validity


cdef inline bint weighs_holes(Kind source, Kind work) noexcept nogil:
    return source in (U8, U16, I16, F32) if work == F32 else source == F64


cdef void weigh(const Weigh* arguments) noexcept nogil
