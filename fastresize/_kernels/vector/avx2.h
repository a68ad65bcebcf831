/* AVX2 with FMA and F16C: Haswell, Zen and later. Picks stay within 16-byte halves, which every family does fast. */
#include <immintrin.h>

typedef __m256i vec;
#define VECTOR_NAME "avx2"
#define VECTOR_BYTES 32
#define GROUPS 2
#define WIDE_SUMS 0

#define OP(name) _mm256_##name
#define WITH_BITS(before, after) _mm256_##before##si256##after
#define HALF_BITS(before, after) _mm_##before##si128##after
#define LOW_128(v) _mm256_castsi256_si128(v)
#define LOW_HALF(v) LOW_128(v)
#define FROM_HALF(half) _mm256_castsi128_si256(half)

#include "x86.h"
#include "parts.h"

PRIMITIVE vec v_load_low(const char *p, int bytes) { return bytes == 32 ? v_load(p) : FROM_HALF(load_unit(p, bytes)); }
PRIMITIVE void v_store_low(char *p, vec v, int bytes) {
    if (bytes == 32) v_store(p, v);
    else store_unit(p, LOW_128(v), bytes);
}
PRIMITIVE vec load_halves(const char *low, const char *high) {
    /* Any port can blend, and Zen inserts on only one. */
    return _mm256_blend_epi32(FROM_HALF(load_unit(low, 16)), v_hold(_mm256_broadcastsi128_si256(load_unit(high, 16))), 0xF0);
}
PRIMITIVE void v_store_groups(char *p, ptrdiff_t apart, vec v, int bytes) {
    store_unit(p, LOW_128(v), bytes);
    store_unit(p + apart, _mm256_extracti128_si256(v, 1), bytes);
}
PRIMITIVE vec v_load_units(char **rows, int apart, ptrdiff_t at) { return load_halves(rows[0] + at, rows[apart] + at); }
PRIMITIVE void v_store_units(char **rows, int apart, ptrdiff_t at, vec v) {
    store_unit(rows[0] + at, LOW_128(v), 16);
    store_unit(rows[apart] + at, _mm256_extracti128_si256(v, 1), 16);
}

PRIMITIVE vec v_equal_i16(vec a, vec b) { return _mm256_cmpeq_epi16(a, b); }
PRIMITIVE vec v_equal_f32(vec a, vec b) { return FROM_F32(_mm256_cmp_ps(AS_F32(a), AS_F32(b), _CMP_EQ_OQ)); }
PRIMITIVE vec v_equal_f64(vec a, vec b) { return FROM_F64(_mm256_cmp_pd(AS_F64(a), AS_F64(b), _CMP_EQ_OQ)); }
PRIMITIVE vec v_add_dot(vec sum, vec a, vec b) { return v_add_i32(sum, v_dot(a, b)); }

PRIMITIVE vec v_narrow_f16(vec a, vec b) {
    return _mm256_setr_m128i(
        _mm256_cvtps_ph(AS_F32(a), _MM_FROUND_TO_NEAREST_INT), _mm256_cvtps_ph(AS_F32(b), _MM_FROUND_TO_NEAREST_INT));
}

PRIMITIVE vec v_order_packed(vec v) { return _mm256_permute4x64_epi64(v, 0xD8); }
PRIMITIVE vec v_order_packed_twice(vec v) {
    return _mm256_permutevar8x32_epi32(v, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}
PRIMITIVE void v_zip_units(vec *a, vec *b) {
    vec middle = v_hold(_mm256_permute2x128_si256(*a, *b, 0x21));
    *a = _mm256_blend_epi32(*a, middle, 0xF0);
    *b = _mm256_blend_epi32(middle, *b, 0xF0);
}

typedef struct { vec low, high; } span;

PRIMITIVE span v_span(const char *p, const int32_t *offsets, int wide) {
    span s;
    s.low = s.high = load_halves(p + offsets[0], p + offsets[1]);
    if (wide) s.high = load_halves(p + offsets[0] + 16, p + offsets[1] + 16);
    return s;
}
PRIMITIVE span v_shared_span(const char *p) {
    span s;
    s.low = s.high = _mm256_broadcastsi128_si256(load_unit(p, 16));
    return s;
}
PRIMITIVE vec v_shuffle(vec v, vec index) { return _mm256_shuffle_epi8(v, index); }
PRIMITIVE vec v_pick_bytes(span s, vec index, int wide) {
    if (!wide) return v_shuffle(s.low, index);
    return v_or(
        v_shuffle(s.low, _mm256_adds_epu8(index, _mm256_set1_epi8(0x70))),
        v_shuffle(s.high, _mm256_subs_epi8(index, _mm256_set1_epi8(16))));
}
#define PICKS_LANES 0
#define v_pick_lanes v_pick_bytes
