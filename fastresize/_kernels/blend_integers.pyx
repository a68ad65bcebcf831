from fastresize._kernels.kinds cimport F32, I32, U8, WORD
from fastresize._kernels.lines cimport blend_rows

ctypedef void (*Instance)(const Blend* blend) noexcept nogil


# Several functions, because register allocation suffers in one huge one.
cdef void bytes_to_words(const Blend* blend) noexcept nogil:
    blend_rows(blend, U8, I32, WORD)


cdef void bytes_to_bytes(const Blend* blend) noexcept nogil:
    blend_rows(blend, U8, I32, U8)


cdef void bytes_to_floats(const Blend* blend) noexcept nogil:
    blend_rows(blend, U8, I32, F32)


cdef void words_to_words(const Blend* blend) noexcept nogil:
    blend_rows(blend, WORD, I32, WORD)


cdef void words_to_bytes(const Blend* blend) noexcept nogil:
    blend_rows(blend, WORD, I32, U8)


cdef void blend_integers(const Blend* blend) noexcept nogil:
    cdef Instance instance = bytes_to_floats
    if blend.source == WORD:
        instance = words_to_words if blend.target == WORD else words_to_bytes
    elif blend.target != F32:
        instance = bytes_to_words if blend.target == WORD else bytes_to_bytes
    instance(blend)
