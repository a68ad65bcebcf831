# The kernel module. baseline.pyx, avx2.pyx and avx512.pyx are this file under three sets of compiler flags.

from cpython.pycapsule cimport PyCapsule_New
from libc.math cimport rint
from libc.stdint cimport (
    INT32_MAX, INT32_MIN, INT64_MAX, INT64_MIN, UINT32_MAX, UINT64_MAX, int32_t, int64_t, uint32_t, uint64_t,
)

from fastresize._kernels.interface cimport *
from fastresize._kernels.vector cimport *

include "lanes.pxi"
include "ahead.pxi"
include "blend.pxi"
include "fixed.pxi"
include "pick.pxi"
include "plane.pxi"
include "pickers.pxi"
include "transposed.pxi"
include "gather.pxi"
include "normalize.pxi"

cdef Kernels table = Kernels(
    VECTOR_BYTES, LANE_WINDOW, BYTE_WINDOW, PICK_COST,
    blend, blend_bytes, pick, pick_bytes, plane, plane_bytes, transposed, gather, copy, normalize
)

kernels = PyCapsule_New(&table, "fastresize.kernels", NULL)
primitives = VECTOR_NAME.decode()
