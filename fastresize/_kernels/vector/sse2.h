/* SSE2: every x86-64 processor. */
#include <emmintrin.h>

typedef __m128i vec;
#define VECTOR_NAME "sse2"
#define VECTOR_BYTES 16

#define OP(name) _mm_##name
#define WITH_BITS(before, after) _mm_##before##si128##after

PRIMITIVE vec order_halves(vec v) { return v; }
PRIMITIVE vec order_quarters(vec v) { return v; }

#include "x86.h"
#include "parts.h"
#include "lanewise.h"

PRIMITIVE vec v_madd_f32(vec sum, vec x, vec w) { return FROM_F32(_mm_add_ps(AS_F32(sum), AS_F32(v_mul_f32(x, w)))); }
PRIMITIVE vec v_madd_f64(vec sum, vec x, vec w) { return FROM_F64(_mm_add_pd(AS_F64(sum), AS_F64(v_mul_f64(x, w)))); }
PRIMITIVE vec v_madd_nonzero_f32(vec sum, vec x, vec w) {
    return v_madd_f32(sum, v_and(x, FROM_F32(_mm_cmpneq_ps(AS_F32(w), _mm_setzero_ps()))), w);
}
PRIMITIVE vec v_madd_nonzero_f64(vec sum, vec x, vec w) {
    return v_madd_f64(sum, v_and(x, FROM_F64(_mm_cmpneq_pd(AS_F64(w), _mm_setzero_pd()))), w);
}
PRIMITIVE vec v_replace_nan(vec v, vec replacement) {
    vec nan = FROM_F32(_mm_cmpunord_ps(AS_F32(v), AS_F32(v)));
    return _mm_or_si128(v_and(nan, replacement), _mm_andnot_si128(nan, v));
}
PRIMITIVE vec v_dot(vec a, vec b) { return _mm_madd_epi16(a, b); }
PRIMITIVE vec v_add_dot(vec sum, vec a, vec b) { return v_add_i32(sum, v_dot(a, b)); }

PRIMITIVE vec v_widen_u16(vec v) { return _mm_unpacklo_epi16(v, _mm_setzero_si128()); }
PRIMITIVE vec v_widen_i16(vec v) { return _mm_srai_epi32(_mm_unpacklo_epi16(v, v), 16); }
PRIMITIVE vec v_widen_u8(vec v) { return v_widen_u16(_mm_unpacklo_epi8(v, _mm_setzero_si128())); }
PRIMITIVE vec v_widen_i8(vec v) { return _mm_srai_epi32(v_widen_i16(_mm_unpacklo_epi8(v, v)), 8); }

/* SSE2 saturates to signed words only, so the range is moved down and back. */
PRIMITIVE vec to_signed_range(vec v) { return v_add_i32(_mm_andnot_si128(v_shift_right(v, 31), v), v_splat_i32(-32768)); }
PRIMITIVE vec v_narrow_u16(vec a, vec b) {
    return v_xor(_mm_packs_epi32(to_signed_range(a), to_signed_range(b)), _mm_set1_epi16(-32768));
}

PRIMITIVE void v_order_quarters(vec *v) {}
PRIMITIVE void v_transpose_32(vec *v) { transpose_groups_32(v, 1); }
PRIMITIVE void v_transpose_64(vec *v) { transpose_groups_64(v); }
