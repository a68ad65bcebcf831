/* AVX-512 with BW, VBMI and VNNI: Ice Lake, Zen 4 and later. */
#include <immintrin.h>

typedef __m512i vec;
#define VECTOR_NAME "avx512"
#define VECTOR_BYTES 64
#define LANE_WINDOW 64
#define BYTE_WINDOW 64
#define PICK_COST 1

#define OP(name) _mm512_##name
#define WITH_BITS(before, after) _mm512_##before##si512##after
#define LOW_128(v) _mm512_castsi512_si128(v)
#define LOW_HALF(v) _mm512_castsi512_si256(v)

PRIMITIVE vec order_halves(vec v) { return _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), v); }
PRIMITIVE vec order_quarters(vec v) {
    return _mm512_permutexvar_epi32(_mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15), v);
}

#include "x86.h"

PRIMITIVE __mmask64 first_bytes(ptrdiff_t bytes) { return ~(uint64_t)0 >> (64 - bytes); }
PRIMITIVE vec v_load_part(const char *p, ptrdiff_t bytes) { return _mm512_maskz_loadu_epi8(first_bytes(bytes), p); }
PRIMITIVE void v_store_part(char *p, vec v, ptrdiff_t bytes) { _mm512_mask_storeu_epi8(p, first_bytes(bytes), v); }
PRIMITIVE vec v_load_half(const char *p) { return _mm512_castsi256_si512(_mm256_loadu_si256((const __m256i *)p)); }
PRIMITIVE vec v_load_quarter(const char *p) { return _mm512_castsi128_si512(_mm_loadu_si128((const __m128i *)p)); }
PRIMITIVE void v_store_half(char *p, vec v) { _mm256_storeu_si256((__m256i *)p, LOW_HALF(v)); }
PRIMITIVE void v_store_quarter(char *p, vec v) { _mm_storeu_si128((__m128i *)p, LOW_128(v)); }

PRIMITIVE vec v_madd_nonzero_f32(vec sum, vec x, vec w) {
    __mmask16 used = _mm512_test_epi32_mask(w, _mm512_set1_epi32(INT32_MAX));
    return FROM_F32(_mm512_mask3_fmadd_ps(AS_F32(x), AS_F32(w), AS_F32(sum), used));
}
PRIMITIVE vec v_madd_nonzero_f64(vec sum, vec x, vec w) {
    __mmask8 used = _mm512_test_epi64_mask(w, _mm512_set1_epi64(INT64_MAX));
    return FROM_F64(_mm512_mask3_fmadd_pd(AS_F64(x), AS_F64(w), AS_F64(sum), used));
}
PRIMITIVE vec v_replace_nan(vec v, vec replacement) {
    return _mm512_mask_mov_epi32(v, _mm512_cmp_ps_mask(AS_F32(v), AS_F32(v), _CMP_UNORD_Q), replacement);
}
PRIMITIVE vec v_dot(vec a, vec b) { return _mm512_madd_epi16(a, b); }
PRIMITIVE vec v_add_dot(vec sum, vec a, vec b) {
#if defined(__GNUC__) && !defined(__clang__) /* GCC copies the intrinsic's sum twice on each turn of a loop */
    __asm__("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
    return sum;
#else
    return _mm512_dpwssd_epi32(sum, a, b);
#endif
}

PRIMITIVE vec v_narrow_f16(vec a, vec b) {
    vec low = _mm512_castsi256_si512(_mm512_cvtps_ph(AS_F32(a), _MM_FROUND_TO_NEAREST_INT));
    return _mm512_inserti64x4(low, _mm512_cvtps_ph(AS_F32(b), _MM_FROUND_TO_NEAREST_INT), 1);
}

PRIMITIVE vec v_pick_lanes(const char *p, vec index, int wide) {
    return wide ? _mm512_permutex2var_epi32(v_load(p), index, v_load(p + 64)) : _mm512_permutexvar_epi32(index, v_load(p));
}
PRIMITIVE vec v_pick_bytes(const char *p, vec index, int wide) {
    return wide ? _mm512_permutex2var_epi8(v_load(p), index, v_load(p + 64)) : _mm512_permutexvar_epi8(index, v_load(p));
}
PRIMITIVE vec v_pick_words(const char *p, vec index, int wide) {
    const __mmask64 even = 0x5555555555555555;
    return wide ? _mm512_maskz_permutex2var_epi8(even, v_load(p), index, v_load(p + 64))
                : _mm512_maskz_permutexvar_epi8(even, index, v_load(p));
}

/* Transposes the 16-byte groups of four vectors, `stride` apart. */
PRIMITIVE void swap_groups(vec *v, int stride) {
    vec a = _mm512_shuffle_i32x4(v[0], v[stride], 0x44), b = _mm512_shuffle_i32x4(v[2 * stride], v[3 * stride], 0x44);
    vec c = _mm512_shuffle_i32x4(v[0], v[stride], 0xEE), d = _mm512_shuffle_i32x4(v[2 * stride], v[3 * stride], 0xEE);
    v[0] = _mm512_shuffle_i32x4(a, b, 0x88);
    v[stride] = _mm512_shuffle_i32x4(a, b, 0xDD);
    v[2 * stride] = _mm512_shuffle_i32x4(c, d, 0x88);
    v[3 * stride] = _mm512_shuffle_i32x4(c, d, 0xDD);
}
PRIMITIVE void v_order_quarters(vec *v) { swap_groups(v, 1); }
PRIMITIVE void v_transpose_32(vec *v) {
    for (int i = 0; i < 4; i++) transpose_groups_32(v + 4 * i, 1);
    for (int i = 0; i < 4; i++) swap_groups(v + i, 4);
}
PRIMITIVE void v_transpose_64(vec *v) {
    for (int i = 0; i < 4; i++) transpose_groups_64(v + 2 * i);
    for (int i = 0; i < 2; i++) swap_groups(v + i, 2);
}
