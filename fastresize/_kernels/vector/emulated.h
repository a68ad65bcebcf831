/* The AVX-512 intrinsics that avx512.h and x86.h use, on AVX2, so that the checked build can test those kernels
   on any machine. For GCC only. An intrinsic that is missing here fails that build. */
#define _IMMINTRIN_H_INCLUDED /* leaves the real ones undeclared, and their names free */
#include <smmintrin.h>

#include <avxintrin.h>

#include <avx2intrin.h>
#include <f16cintrin.h>
#include <fmaintrin.h>

typedef long long __m512i __attribute__((vector_size(64)));
typedef __m512i __m512, __m512d; /* raw bits */
typedef uint8_t __mmask8;
typedef uint16_t __mmask16;
typedef uint32_t __mmask32;
typedef uint64_t __mmask64;
typedef union {
    __m512i whole;
    __m256i i256[2];
    __m256 ps256[2];
    __m256d pd256[2];
    __m128i i128[4];
    __m128 ps128[4];
    uint8_t epi8[64];
    uint16_t epi16[32];
    uint32_t epi32[16];
    uint64_t epi64[8];
    float ps[16];
    double pd[8];
} lanes512;

/* Calls compile several times faster than inlined loops. Only those that touch memory need a sanitizer. */
#define ACCESS static __attribute__((noinline, unused))
#define PURE ACCESS __attribute__((const, optimize("O2"), no_sanitize("address", "undefined")))
#define AS(v, field) (((lanes512){v}).field)
#define COUNT(field) (int)(sizeof(lanes512) / sizeof(((lanes512 *)0)->field[0]))
#define RETURN_EACH(field, value) { lanes512 r; for (int i = 0; i < COUNT(field); i++) r.field[i] = value; return r.whole; }
#define RETURN_MASK(field, test) { uint64_t k = 0; for (int i = 0; i < COUNT(field); i++) k |= (uint64_t)(test) << i; return k; }

#define _mm512_castsi512_ps(v) (v)
#define _mm512_castsi512_pd(v) (v)
#define _mm512_castps_si512(v) (v)
#define _mm512_castpd_si512(v) (v)
#define _mm512_castsi512_si128(v) _mm512_extracti32x4_epi32(v, 0)
#define _mm512_setr_epi64(...) ((__m512i){__VA_ARGS__})
#define _mm512_setr_epi32(...) ((__m512i)(int __attribute__((vector_size(64)))){__VA_ARGS__})

/* What widening casts add is undefined, so here it is NaN. */
PURE __m512i _mm512_castsi128_si512(__m128i a) RETURN_EACH(i128, i ? _mm_set1_epi32(-1) : a)
PURE __m512i _mm512_castsi256_si512(__m256i a) RETURN_EACH(i256, i ? _mm256_set1_epi32(-1) : a)
PURE __m256i _mm512_castsi512_si256(__m512i a) { return AS(a, i256)[0]; }
PURE __m128i _mm512_extracti32x4_epi32(__m512i a, int at) { return AS(a, i128)[at]; }
PURE __m512i _mm512_inserti32x4(__m512i a, __m128i b, int at) RETURN_EACH(i128, i == at ? b : AS(a, i128)[i])
PURE __m512i _mm512_inserti64x4(__m512i a, __m256i b, int at) RETURN_EACH(i256, i == at ? b : AS(a, i256)[i])
PURE __m512i _mm512_set1_epi32(int a) RETURN_EACH(epi32, a)
PURE __m512 _mm512_set1_ps(float a) RETURN_EACH(ps, a)
PURE __m512d _mm512_set1_pd(double a) RETURN_EACH(pd, a)

ACCESS __m512i _mm512_loadu_si512(const void *p) { __m512i v; memcpy(&v, p, 64); return v; }
ACCESS void _mm512_storeu_si512(void *p, __m512i v) { memcpy(p, &v, 64); }
ACCESS __m512i _mm512_maskz_loadu_epi8(__mmask64 k, const void *p) RETURN_EACH(epi8, k >> i & 1 ? ((uint8_t *)p)[i] : 0)
ACCESS void _mm512_stream_si512(void *p, __m512i v) {
    if ((uintptr_t)p % 64) __builtin_trap();
    memcpy(p, &v, 64);
}
ACCESS void _mm512_mask_storeu_epi8(void *p, __mmask64 k, __m512i a) {
    lanes512 from = {a};
    for (int i = 0; i < 64; i++)
        if (k >> i & 1) ((uint8_t *)p)[i] = from.epi8[i];
}

/* These work within 16-byte units, so each half is AVX2's. */
#define NAMED_HALVES(name, avx2, half) \
    PURE __m512i _mm512_##name(__m512i a, __m512i b) RETURN_EACH(half, _mm256_##avx2(AS(a, half)[i], AS(b, half)[i]))
#define INTEGERS(name) NAMED_HALVES(name, name, i256)
#define BITS(name) NAMED_HALVES(name##_si512, name##_si256, i256)
#define FLOATS(name) NAMED_HALVES(name##_ps, name##_ps, ps256) NAMED_HALVES(name##_pd, name##_pd, pd256)
#define UNPACK(lane) INTEGERS(unpacklo_##lane) INTEGERS(unpackhi_##lane)
#define SHIFT(name) PURE __m512i _mm512_##name(__m512i a, int bits) RETURN_EACH(i256, _mm256_##name(AS(a, i256)[i], bits))
#define FMADD(lane, half)                                              \
    PURE __m512i _mm512_fmadd_##lane(__m512i a, __m512i b, __m512i c) \
        RETURN_EACH(half, _mm256_fmadd_##lane(AS(a, half)[i], AS(b, half)[i], AS(c, half)[i]))
BITS(and) BITS(or) BITS(xor) BITS(andnot)
FLOATS(mul) FLOATS(div) FLOATS(add) FLOATS(sub) FLOATS(min) FLOATS(max) FMADD(ps, ps256) FMADD(pd, pd256)
UNPACK(epi8) UNPACK(epi16) UNPACK(epi32) UNPACK(epi64) SHIFT(slli_epi32) SHIFT(srai_epi32)
INTEGERS(min_epu8) INTEGERS(add_epi16) INTEGERS(sub_epi16) INTEGERS(add_epi32)
INTEGERS(madd_epi16) INTEGERS(maddubs_epi16) INTEGERS(mulhrs_epi16) INTEGERS(mullo_epi16) INTEGERS(mulhi_epu16)
INTEGERS(packs_epi16) INTEGERS(packus_epi16) INTEGERS(packs_epi32) INTEGERS(packus_epi32)
PURE __m512i _mm512_dpwssd_epi32(__m512i sum, __m512i a, __m512i b) { return _mm512_add_epi32(sum, _mm512_madd_epi16(a, b)); }

#define WIDEN(name, half) PURE __m512i _mm512_##name(__m256i a) RETURN_EACH(half, _mm256_##name(((lanes512){.i256 = {a}}).i128[i]))
#define WIDEN_BYTES(name) PURE __m512i _mm512_##name(__m128i a) RETURN_EACH(i256, _mm256_##name(i ? _mm_srli_si128(a, 8) : a))
WIDEN(cvtepu16_epi32, i256) WIDEN(cvtepi16_epi32, i256) WIDEN(cvtph_ps, ps256) WIDEN(cvtepi32_pd, pd256)
WIDEN_BYTES(cvtepu8_epi32) WIDEN_BYTES(cvtepi8_epi32)
PURE __m512d _mm512_cvtps_pd(__m256 a) RETURN_EACH(pd, a[i])
PURE __m512 _mm512_cvtepi32_ps(__m512i a) RETURN_EACH(ps256, _mm256_cvtepi32_ps(AS(a, i256)[i]))
PURE __m512i _mm512_cvtps_epi32(__m512 a) RETURN_EACH(i256, _mm256_cvtps_epi32(AS(a, ps256)[i]))
PURE __m256i _mm512_cvtpd_epi32(__m512d a) {
    return _mm256_setr_m128i(_mm256_cvtpd_epi32(AS(a, pd256)[0]), _mm256_cvtpd_epi32(AS(a, pd256)[1]));
}
PURE __m256 _mm512_cvtpd_ps(__m512d a) {
    return _mm256_setr_m128(_mm256_cvtpd_ps(AS(a, pd256)[0]), _mm256_cvtpd_ps(AS(a, pd256)[1]));
}
PURE __m256i _mm512_cvtps_ph(__m512 a, int rounding) {
    if (rounding != _MM_FROUND_TO_NEAREST_INT) __builtin_trap();
    return _mm256_setr_m128i(_mm256_cvtps_ph(AS(a, ps256)[0], 0), _mm256_cvtps_ph(AS(a, ps256)[1], 0));
}

#define COMPARE(lane, mask)                                               \
    PURE mask _mm512_cmp_##lane##_mask(__m512i a, __m512i b, int test) { \
        if (test != _CMP_EQ_OQ) __builtin_trap();                         \
        RETURN_MASK(lane, AS(a, lane)[i] == AS(b, lane)[i])               \
    }
COMPARE(ps, __mmask16) COMPARE(pd, __mmask8)
PURE __mmask32 _mm512_cmpeq_epi16_mask(__m512i a, __m512i b) RETURN_MASK(epi16, AS(a, epi16)[i] == AS(b, epi16)[i])

/* An index uses as many low bits as it takes to count the lanes, and with two tables one more to choose `b`. */
#define LANEWISE(lane, mask)                                                                                   \
    PURE __m512i _mm512_movm_##lane(mask k) RETURN_EACH(lane, -(k >> i & 1ULL))                                \
    PURE mask _mm512_testn_##lane##_mask(__m512i a, __m512i b) {                                               \
        lanes512 both = {a & b};                                                                               \
        RETURN_MASK(lane, both.lane[i] == 0)                                                                   \
    }                                                                                                          \
    PURE __m512i _mm512_maskz_permutex2var_##lane(mask k, __m512i a, __m512i index, __m512i b) {               \
        lanes512 tables[2] = {{a}, {b}}, at = {index};                                                         \
        RETURN_EACH(lane, k >> i & 1 ? tables[at.lane[i] / COUNT(lane) % 2].lane[at.lane[i] % COUNT(lane)] : 0) \
    }                                                                                                          \
    PURE __m512i _mm512_permutex2var_##lane(__m512i a, __m512i index, __m512i b) {                             \
        return _mm512_maskz_permutex2var_##lane(-1, a, index, b);                                              \
    }                                                                                                          \
    PURE __m512i _mm512_maskz_permutexvar_##lane(mask k, __m512i index, __m512i a) {                           \
        return _mm512_maskz_permutex2var_##lane(k, a, index, a);                                               \
    }                                                                                                          \
    PURE __m512i _mm512_permutexvar_##lane(__m512i index, __m512i a) { return _mm512_permutex2var_##lane(a, index, a); }
LANEWISE(epi8, __mmask64) LANEWISE(epi16, __mmask32) LANEWISE(epi32, __mmask16) LANEWISE(epi64, __mmask8)
