/* AVX2 with FMA and F16C: Haswell, Zen and later. */
#include <immintrin.h>

typedef __m256i vec;
#define VECTOR_NAME "avx2"
#define VECTOR_BYTES 32
#define LANE_WINDOW 32
#define BYTE_WINDOW 16
#define PICK_COST 1

#define OP(name) _mm256_##name
#define WITH_BITS(before, after) _mm256_##before##si256##after
#define LOW_128(v) _mm256_castsi256_si128(v)
#define LOW_HALF(v) LOW_128(v)

PRIMITIVE vec order_halves(vec v) { return _mm256_permute4x64_epi64(v, 0xD8); }
PRIMITIVE vec order_quarters(vec v) { return _mm256_permutevar8x32_epi32(v, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)); }

#include "x86.h"
#include "parts.h"

PRIMITIVE vec v_load_half(const char *p) { return _mm256_castsi128_si256(_mm_loadu_si128((const __m128i *)p)); }
PRIMITIVE vec v_load_quarter(const char *p) { return _mm256_castsi128_si256(_mm_loadl_epi64((const __m128i *)p)); }
PRIMITIVE void v_store_half(char *p, vec v) { _mm_storeu_si128((__m128i *)p, LOW_128(v)); }
PRIMITIVE void v_store_quarter(char *p, vec v) { _mm_storel_epi64((__m128i *)p, LOW_128(v)); }

PRIMITIVE vec v_madd_nonzero_f32(vec sum, vec x, vec w) {
    return v_madd_f32(sum, v_and(x, FROM_F32(_mm256_cmp_ps(AS_F32(w), _mm256_setzero_ps(), _CMP_NEQ_UQ))), w);
}
PRIMITIVE vec v_madd_nonzero_f64(vec sum, vec x, vec w) {
    return v_madd_f64(sum, v_and(x, FROM_F64(_mm256_cmp_pd(AS_F64(w), _mm256_setzero_pd(), _CMP_NEQ_UQ))), w);
}
PRIMITIVE vec v_replace_nan(vec v, vec replacement) {
    return FROM_F32(_mm256_blendv_ps(AS_F32(v), AS_F32(replacement), _mm256_cmp_ps(AS_F32(v), AS_F32(v), _CMP_UNORD_Q)));
}
PRIMITIVE vec v_dot(vec a, vec b) { return _mm256_madd_epi16(a, b); }
PRIMITIVE vec v_add_dot(vec sum, vec a, vec b) { return v_add_i32(sum, v_dot(a, b)); }

PRIMITIVE vec v_narrow_f16(vec a, vec b) {
    return _mm256_setr_m128i(
        _mm256_cvtps_ph(AS_F32(a), _MM_FROUND_TO_NEAREST_INT), _mm256_cvtps_ph(AS_F32(b), _MM_FROUND_TO_NEAREST_INT));
}

PRIMITIVE vec v_pick_lanes(const char *p, vec index, int wide) {
    vec low = _mm256_permutevar8x32_epi32(v_load(p), index);
    if (!wide) return low;
    vec high = _mm256_permutevar8x32_epi32(v_load(p + 32), index);
    return FROM_F32(_mm256_blendv_ps(AS_F32(low), AS_F32(high), AS_F32(v_shift_left(index, 28))));
}

/* vpshufb yields zero where the index has its top bit set. */
PRIMITIVE vec pick_16(const char *p, vec index) {
    return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)p)), index);
}
PRIMITIVE vec v_pick_bytes(const char *p, vec index, int wide) {
    if (!wide) return pick_16(p, index);
    return _mm256_or_si256(
        pick_16(p, _mm256_adds_epu8(index, _mm256_set1_epi8(0x70))), pick_16(p + 16, _mm256_sub_epi8(index, _mm256_set1_epi8(16))));
}
PRIMITIVE vec v_pick_words(const char *p, vec index, int wide) {
    return v_pick_bytes(p, _mm256_or_si256(index, _mm256_set1_epi16(-256)), wide);
}

PRIMITIVE void swap_groups(vec *a, vec *b) {
    vec low = _mm256_permute2x128_si256(*a, *b, 0x20);
    *b = _mm256_permute2x128_si256(*a, *b, 0x31);
    *a = low;
}
PRIMITIVE void v_order_quarters(vec *v) {
    vec second = v[2];
    v[2] = v[1];
    v[1] = second;
    swap_groups(v, v + 2);
    swap_groups(v + 1, v + 3);
}
PRIMITIVE void v_transpose_32(vec *v) {
    for (int i = 0; i < 2; i++) transpose_groups_32(v + 4 * i, 1);
    for (int i = 0; i < 4; i++) swap_groups(v + i, v + i + 4);
}
PRIMITIVE void v_transpose_64(vec *v) {
    for (int i = 0; i < 2; i++) transpose_groups_64(v + 2 * i);
    for (int i = 0; i < 2; i++) swap_groups(v + i, v + i + 2);
}
