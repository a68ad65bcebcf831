from fastresize._kernels.kinds cimport BF16, F16, F32, F64, I8, I16, I32, U8, U16, Kind, is_float, size_of
from fastresize._kernels.lines cimport blend_rows

ctypedef void (*Instance)(const Blend* blend) noexcept nogil


cdef inline void blend_narrow(const Blend* blend, Kind narrow) noexcept nogil:
    if blend.source == narrow:
        blend_rows(blend, narrow, F32, F32)
    else:
        blend_rows(blend, F32, F32, narrow)


# Several functions, because register allocation suffers in one huge one.
cdef void blend_bytes(const Blend* blend) noexcept nogil:
    if U8 in (blend.source, blend.target):
        blend_narrow(blend, U8)
    else:
        blend_narrow(blend, I8)


cdef void blend_shorts(const Blend* blend) noexcept nogil:
    if U16 in (blend.source, blend.target):
        blend_narrow(blend, U16)
    else:
        blend_narrow(blend, I16)


cdef void blend_halves(const Blend* blend) noexcept nogil:
    if F16 in (blend.source, blend.target):
        blend_narrow(blend, F16)
    else:
        blend_narrow(blend, BF16)


cdef void blend_singles(const Blend* blend) noexcept nogil:
    blend_rows(blend, F32, F32, F32)


cdef void blend_doubles(const Blend* blend) noexcept nogil:
    blend_rows(blend, F64, F64, F64)


cdef void blend_to_doubles(const Blend* blend) noexcept nogil:
    if blend.source == F32:
        blend_rows(blend, F32, F64, F64)
    elif blend.source == U16:
        blend_rows(blend, U16, F64, F64)
    elif blend.source == I16:
        blend_rows(blend, I16, F64, F64)
    else:
        blend_rows(blend, I32, F64, F64)


cdef void blend_floats(const Blend* blend) noexcept nogil:
    cdef Kind narrow = blend.target if blend.source == F32 else blend.source
    cdef Instance instance = blend_singles
    if blend.work == F64:
        instance = blend_doubles if blend.source == F64 else blend_to_doubles
    elif size_of(narrow) == 1:
        instance = blend_bytes
    elif size_of(narrow) == 2:
        instance = blend_halves if is_float(narrow) else blend_shorts
    instance(blend)
