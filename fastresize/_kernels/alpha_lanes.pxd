# Vectors of float32 that hold whole pixels of two or four channels, with alpha last. There is no module.

from libc.stdint cimport int16_t, int32_t

from fastresize._kernels.kinds cimport F32, U8
from fastresize._kernels.lanes cimport load
from fastresize._kernels.vector cimport (
    GROUPS, VECTOR_BYTES, span, v_and, v_i32_to_f32, v_load, v_mul_f32, v_mul_i16, v_or, v_pick_bytes, v_shared_span,
    v_splat_f32, v_splat_i32, v_unless, v_zip_high, v_zip_low, vec,
)

cdef struct Masks:
    int channels
    vec colours  # all ones
    vec opaque  # in the other lanes: the alpha that changes nothing
    vec elements  # picks a span's bytes as words, in the order that zipping undoes
    vec alphas  # picks the alpha of each of those colours,
    vec ones  # and these words stand in the others


cdef inline Masks masks_for(int channels, float opaque) noexcept nogil:
    cdef int32_t colours[16]
    cdef int16_t words[3][32]
    cdef Masks masks
    cdef int i, element
    cdef bint is_alpha
    for i in range(VECTOR_BYTES // 4):
        colours[i] = -((i + 1) % channels != 0)
    for i in range(VECTOR_BYTES // 2):
        element, is_alpha = (i & 3) + (i >> 3) * 4 + (i & 4) * VECTOR_BYTES // 16, (i + 1) % channels == 0
        words[0][i], words[1][i] = element - 256, -1 if is_alpha else (element | channels - 1) - 256
        words[2][i] = is_alpha
    masks.channels, masks.colours = channels, v_load(<char*>colours)
    masks.opaque = v_unless(masks.colours, v_splat_f32(opaque))
    masks.elements, masks.alphas, masks.ones = v_load(<char*>words[0]), v_load(<char*>words[1]), v_load(<char*>words[2])
    return masks


cdef inline vec zip_alphas(Masks masks, vec v) noexcept nogil:
    cdef vec high = v_zip_high(v, v, 4)
    cdef vec alphas = v_zip_high(high if masks.channels == 4 else v_zip_low(v, v, 4), high, 8)
    return v_or(v_and(alphas, masks.colours), masks.opaque)


cdef inline void load_products(Masks masks, const char* p, vec* v, int vectors, Py_ssize_t count) noexcept nogil:
    """Bytes, each colour times its alpha: one vector of `count`, or whole ones, which may go by way of words."""
    cdef span pixels
    cdef vec words, later
    cdef int i, in_span = 4 // GROUPS
    cdef bint in_words = VECTOR_BYTES > 16 and vectors >= in_span
    for i in range(0, vectors * in_words, 2):
        if i % in_span == 0:
            pixels = v_shared_span(p + i * VECTOR_BYTES // 4)
        later = v_splat_i32(i % in_span * VECTOR_BYTES // 4 * 0x10001)
        words = v_or(v_pick_bytes(pixels, v_or(masks.alphas, later), False), masks.ones)
        words = v_mul_i16(v_pick_bytes(pixels, v_or(masks.elements, later), False), words)
        v[i] = v_i32_to_f32(v_zip_low(words, v_splat_i32(0), 2))
        v[i + 1] = v_i32_to_f32(v_zip_high(words, v_splat_i32(0), 2))
    for i in range(0 if in_words else vectors):
        v[i] = load(F32, U8, p + i * VECTOR_BYTES // 4, count)
        v[i] = v_mul_f32(v[i], zip_alphas(masks, v[i]))
