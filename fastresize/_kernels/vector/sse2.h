/* SSE2: every x86-64 processor. */
#include <emmintrin.h>

typedef __m128i vec;
#define VECTOR_NAME "sse2"
#define VECTOR_BYTES 16
#define GROUPS 1

#define OP(name) _mm_##name
#define WITH_BITS(before, after) _mm_##before##si128##after
#define HALF_BITS WITH_BITS
#define LOW_HALF(v) (v)
#define FROM_HALF(half) (half)

#include "x86.h"
#include "narrow.h"
#include "lanewise.h"

PRIMITIVE vec v_madd_f32(vec sum, vec x, vec w) { return FROM_F32(_mm_add_ps(AS_F32(sum), AS_F32(v_mul_f32(x, w)))); }
PRIMITIVE vec v_madd_f64(vec sum, vec x, vec w) { return FROM_F64(_mm_add_pd(AS_F64(sum), AS_F64(v_mul_f64(x, w)))); }
PRIMITIVE vec v_equal_i16(vec a, vec b) { return _mm_cmpeq_epi16(a, b); }
PRIMITIVE vec v_equal_f32(vec a, vec b) { return FROM_F32(_mm_cmpeq_ps(AS_F32(a), AS_F32(b))); }
PRIMITIVE vec v_equal_f64(vec a, vec b) { return FROM_F64(_mm_cmpeq_pd(AS_F64(a), AS_F64(b))); }
PRIMITIVE vec v_add_dot(vec sum, vec a, vec b) { return v_add_i32(sum, v_dot(a, b)); }
PRIMITIVE vec v_dot_bytes(vec samples, vec weights) {
    vec even = _mm_mullo_epi16(v_and(samples, _mm_set1_epi16(255)), _mm_srai_epi16(_mm_slli_epi16(weights, 8), 8));
    return v_add_i16(even, _mm_mullo_epi16(_mm_srli_epi16(samples, 8), _mm_srai_epi16(weights, 8)));
}
PRIMITIVE vec v_mul_round_i16(vec a, vec b) {
    vec low = _mm_avg_epu16(_mm_srli_epi16(_mm_mullo_epi16(a, b), 14), _mm_setzero_si128());
    return v_add_i16(_mm_slli_epi16(_mm_mulhi_epi16(a, b), 1), low);
}

PRIMITIVE vec v_widen_u16(vec v) { return _mm_unpacklo_epi16(v, _mm_setzero_si128()); }
PRIMITIVE vec v_widen_i16(vec v) { return _mm_srai_epi32(_mm_unpacklo_epi16(v, v), 16); }
PRIMITIVE vec v_widen_u8(vec v) { return v_widen_u16(_mm_unpacklo_epi8(v, _mm_setzero_si128())); }
PRIMITIVE vec v_widen_i8(vec v) { return _mm_srai_epi32(v_widen_i16(_mm_unpacklo_epi8(v, v)), 8); }

/* SSE2 saturates to signed words only, so the range is moved down and back. */
PRIMITIVE vec to_signed_range(vec v) { return v_add_i32(_mm_andnot_si128(v_shift_right(v, 31), v), v_splat_i32(-32768)); }
PRIMITIVE vec v_pack_u16(vec a, vec b) {
    return v_xor(_mm_packs_epi32(to_signed_range(a), to_signed_range(b)), _mm_set1_epi16(-32768));
}
