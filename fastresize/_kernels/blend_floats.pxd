# Blends in float32 or float64. Taps are added in order, as in every kernel, so the choice of kernel changes no bit.

from fastresize._kernels.blend cimport Blend
from fastresize._kernels.kinds cimport BOOL, F32, F64, I16, I32, U16, Kind, fits_f32


cdef inline bint blends_floats(Kind source, Kind work, Kind target) noexcept nogil:
    """Whether the kernel exists. It stores integers unchecked, so they must be finite and within int32."""
    if work == F32:
        return source != BOOL and fits_f32(source) and fits_f32(target) and (source == F32 or target == F32)
    return target == F64 and source in (F64, F32, U16, I16, I32)


cdef void blend_floats(const Blend* blend) noexcept nogil
