# Blends in float32 or float64. Taps are added in order, as in every kernel, so the choice of kernel changes no bit.

from fastresize._kernels.blend cimport Blend
from fastresize._kernels.kinds cimport BF16, F16, F32, F64, I16, I32, U8, U16, Kind


cdef inline bint blends_floats(Kind source, Kind work, Kind target) noexcept nogil:
    """Whether the kernel exists. It stores unchecked: integers must be finite and within int32, and a NaN
    for bfloat16 must have come from bfloat16."""
    if work == F32:
        return F32 in (source, target) and (target if source == F32 else source) in (F32, U8, U16, I16, F16, BF16)
    return target == F64 and source in (F64, F32, U16, I16, I32)


cdef inline bint stacks(Kind source, Kind work, Kind target) noexcept nogil:
    """Whether short runs are blended for STACKED_ROWS rows at once."""
    return source == work == target and work in (F32, F64)


cdef void blend_floats(const Blend* blend) noexcept nogil
