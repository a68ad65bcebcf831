/* AVX-512 with BW, DQ, VBMI and VNNI: Ice Lake, Zen 4 and later. */
#include <immintrin.h>

typedef __m512i vec;
#define VECTOR_NAME "avx512"
#define VECTOR_BYTES 64
#define GROUPS 1
#define WIDE_SUMS 1
#define PICKS_LANES 1

#define OP(name) _mm512_##name
#define WITH_BITS(before, after) _mm512_##before##si512##after
#define HALF_BITS(before, after) _mm256_##before##si256##after
#define LOW_128(v) _mm512_castsi512_si128(v)
#define LOW_HALF(v) _mm512_castsi512_si256(v)
#define FROM_HALF(half) _mm512_castsi256_si512(half)

#include "x86.h"

PRIMITIVE __mmask64 first_bytes(ptrdiff_t bytes) { return ~(uint64_t)0 >> (64 - bytes); }
PRIMITIVE vec v_load_part(const char *p, ptrdiff_t bytes) { return _mm512_maskz_loadu_epi8(first_bytes(bytes), p); }
PRIMITIVE void v_store_part(char *p, vec v, ptrdiff_t bytes) { _mm512_mask_storeu_epi8(p, first_bytes(bytes), v); }
PRIMITIVE void v_copy_part(char *to, const char *from, ptrdiff_t bytes) {
    v_store_part(to, v_load_part(from, bytes), bytes);
}
PRIMITIVE vec v_load_low(const char *p, int bytes) {
    if (bytes == 64) return v_load(p);
    return bytes == 32 ? FROM_HALF(_mm256_loadu_si256((const __m256i *)p)) : _mm512_castsi128_si512(load_unit(p, bytes));
}
PRIMITIVE void v_store_low(char *p, vec v, int bytes) {
    if (bytes == 64) v_store(p, v);
    else if (bytes == 32) _mm256_storeu_si256((__m256i *)p, LOW_HALF(v));
    else store_unit(p, LOW_128(v), bytes);
}
PRIMITIVE vec v_load_units(char **rows, int apart, ptrdiff_t at) {
    vec v = _mm512_inserti32x4(v_load_low(rows[0] + at, 16), load_unit(rows[apart] + at, 16), 1);
    v = _mm512_inserti32x4(v, load_unit(rows[2 * apart] + at, 16), 2);
    return _mm512_inserti32x4(v, load_unit(rows[3 * apart] + at, 16), 3);
}
PRIMITIVE void v_store_units(char **rows, int apart, ptrdiff_t at, vec v) {
    store_unit(rows[0] + at, LOW_128(v), 16);
    store_unit(rows[apart] + at, _mm512_extracti32x4_epi32(v, 1), 16);
    store_unit(rows[2 * apart] + at, _mm512_extracti32x4_epi32(v, 2), 16);
    store_unit(rows[3 * apart] + at, _mm512_extracti32x4_epi32(v, 3), 16);
}

PRIMITIVE vec v_equal_i16(vec a, vec b) { return _mm512_movm_epi16(_mm512_cmpeq_epi16_mask(a, b)); }
PRIMITIVE vec v_equal_f32(vec a, vec b) { return _mm512_movm_epi32(_mm512_cmp_ps_mask(AS_F32(a), AS_F32(b), _CMP_EQ_OQ)); }
PRIMITIVE vec v_equal_f64(vec a, vec b) { return _mm512_movm_epi64(_mm512_cmp_pd_mask(AS_F64(a), AS_F64(b), _CMP_EQ_OQ)); }
PRIMITIVE vec v_add_dot(vec sum, vec a, vec b) {
#if defined(__GNUC__) && !defined(__clang__) && !defined(FASTRESIZE_EMULATED)
    __asm__("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b)); /* GCC copies the intrinsic's sum twice on each turn */
    return sum;
#else
    return _mm512_dpwssd_epi32(sum, a, b);
#endif
}

PRIMITIVE vec v_narrow_f16(vec a, vec b) {
    vec low = FROM_HALF(_mm512_cvtps_ph(AS_F32(a), _MM_FROUND_TO_NEAREST_INT));
    return _mm512_inserti64x4(low, _mm512_cvtps_ph(AS_F32(b), _MM_FROUND_TO_NEAREST_INT), 1);
}

PRIMITIVE vec v_order_packed(vec v) { return _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), v); }
PRIMITIVE vec v_order_packed_twice(vec v) {
    return _mm512_permutexvar_epi32(_mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15), v);
}
PRIMITIVE void v_zip_units(vec *a, vec *b) {
    vec low = _mm512_permutex2var_epi64(*a, _mm512_setr_epi64(0, 1, 8, 9, 2, 3, 10, 11), *b);
    *b = _mm512_permutex2var_epi64(*a, _mm512_setr_epi64(4, 5, 12, 13, 6, 7, 14, 15), *b);
    *a = low;
}

typedef struct { vec low, high; } span;

PRIMITIVE span v_span(const char *p, const int32_t *offsets, int wide) {
    span s;
    s.low = s.high = v_hold(v_load(p + offsets[0]));
    if (wide) s.high = v_hold(v_load(p + offsets[0] + 64));
    return s;
}
PRIMITIVE vec v_shuffle(vec v, vec index) { return _mm512_permutexvar_epi8(index, v); }
PRIMITIVE vec v_pick_bytes(span s, vec index, int wide) {
    __mmask64 used = _mm512_testn_epi8_mask(index, v_splat_i32(-0x7F7F7F80));
    return wide ? _mm512_maskz_permutex2var_epi8(used, s.low, index, s.high) : _mm512_maskz_permutexvar_epi8(used, index, s.low);
}
PRIMITIVE vec v_pick_lanes(span s, vec index, int wide) {
    __mmask16 used = _mm512_testn_epi32_mask(index, v_splat_i32(0x80));
    vec lane = v_shift_right(index, 2);
    return wide ? _mm512_maskz_permutex2var_epi32(used, s.low, lane, s.high) : _mm512_maskz_permutexvar_epi32(used, lane, s.low);
}
