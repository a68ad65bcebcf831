# Blends in integers.
#
#     U8 to WORD     the exact sum, rounded half up at `shift`
#     U8 to U8       the same, and clipped: a library's own arithmetic
#     U8 to F32      the exact sum over 2**shift
#     WORD to WORD   the exact sum, rounded half up at `shift`; or the sum of rounded PRODUCTS
#     WORD to U8     that word, rounded to a level with ties to even, and clipped

from fastresize._kernels.blend cimport Blend

cdef void blend_integers(const Blend* blend) noexcept nogil
