# Steps that work element by element on dense rows.

from fastresize._engine.step cimport Owner

cdef const Owner* convert_owner() noexcept nogil  # between two kinds that the kernel `converts`
cdef const Owner* offset_owner() noexcept nogil  # between I8 and U8, moving the whole range
cdef const Owner* normalize_owner() noexcept nogil  # (value - mean) * scale, in F32 or F64
