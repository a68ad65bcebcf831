/* NEON: every AArch64 processor. */
#include <arm_neon.h>

typedef uint8x16_t vec;
#define VECTOR_NAME "neon"
#define VECTOR_BYTES 16
#define GROUPS 1
#define WIDE_SUMS 1
#define PICKS_LANES 0

#define AS(type, v) vreinterpretq_##type##_u8(v)
#define FROM(type, v) vreinterpretq_u8_##type(v)
#define BINARY(name, operation, type, result) \
    PRIMITIVE vec name(vec a, vec b) { return FROM(result, operation##_##type(AS(type, a), AS(type, b))); }

PRIMITIVE vec v_load(const char *p) { return vld1q_u8((const uint8_t *)p); }
PRIMITIVE void v_store(char *p, vec v) { vst1q_u8((uint8_t *)p, v); }
PRIMITIVE void v_stream(char *p, vec v) { v_store(p, v); }
PRIMITIVE void v_end_streams(void) {}
PRIMITIVE void v_prefetch(const char *p) { __builtin_prefetch(p, 0, 2); }
PRIMITIVE vec v_hold(vec v) { return v; }

PRIMITIVE vec v_splat_i32(int32_t x) { return FROM(s32, vdupq_n_s32(x)); }
PRIMITIVE vec v_splat_f32(float x) { return FROM(f32, vdupq_n_f32(x)); }
PRIMITIVE vec v_splat_f64(double x) { return FROM(f64, vdupq_n_f64(x)); }

#include "narrow.h"

PRIMITIVE vec v_and(vec a, vec b) { return vandq_u8(a, b); }
PRIMITIVE vec v_or(vec a, vec b) { return vorrq_u8(a, b); }
PRIMITIVE vec v_unless(vec mask, vec v) { return vbicq_u8(v, mask); }
PRIMITIVE vec v_xor(vec a, vec b) { return veorq_u8(a, b); }
PRIMITIVE vec v_min_u8(vec a, vec b) { return vminq_u8(a, b); }
BINARY(v_add_i16, vaddq, u16, u16)
BINARY(v_sub_i16, vsubq, u16, u16)
BINARY(v_equal_i16, vceqq, u16, u16)
BINARY(v_mul_i16, vmulq, u16, u16)
PRIMITIVE vec v_mul_high_u16(vec a, vec b) {
    uint32x4_t low = vmull_u16(vget_low_u16(AS(u16, a)), vget_low_u16(AS(u16, b)));
    return FROM(u16, vshrn_high_n_u32(vshrn_n_u32(low, 16), vmull_high_u16(AS(u16, a), AS(u16, b)), 16));
}
BINARY(v_mul_round_i16, vqrdmulhq, s16, s16)
BINARY(v_add_i32, vaddq, u32, u32)
PRIMITIVE vec v_shift_left(vec a, int bits) { return FROM(u32, vshlq_u32(AS(u32, a), vdupq_n_s32(bits))); }
PRIMITIVE vec v_shift_right(vec a, int bits) { return FROM(s32, vshlq_s32(AS(s32, a), vdupq_n_s32(-bits))); }
PRIMITIVE vec v_dot(vec a, vec b) {
    int32x4_t low = vmull_s16(vget_low_s16(AS(s16, a)), vget_low_s16(AS(s16, b)));
    return FROM(s32, vpaddq_s32(low, vmull_high_s16(AS(s16, a), AS(s16, b))));
}
PRIMITIVE vec v_add_dot(vec sum, vec a, vec b) { return v_add_i32(sum, v_dot(a, b)); }
PRIMITIVE vec v_dot_bytes(vec samples, vec weights) {
    uint16x8_t x = AS(u16, samples);
    uint16x8_t even = vreinterpretq_u16_s16(vshrq_n_s16(vshlq_n_s16(AS(s16, weights), 8), 8));
    uint16x8_t odd = vreinterpretq_u16_s16(vshrq_n_s16(AS(s16, weights), 8));
    return FROM(u16, vmlaq_u16(vmulq_u16(vandq_u16(x, vdupq_n_u16(255)), even), vshrq_n_u16(x, 8), odd));
}

#define FLOAT_PRIMITIVES(t, mask)          \
    BINARY(v_mul_##t, vmulq, t, t)         \
    BINARY(v_div_##t, vdivq, t, t)         \
    BINARY(v_add_##t, vaddq, t, t)         \
    BINARY(v_sub_##t, vsubq, t, t)         \
    BINARY(v_min_##t, vminq, t, t)         \
    BINARY(v_max_##t, vmaxq, t, t)         \
    BINARY(v_equal_##t, vceqq, t, mask)    \
    PRIMITIVE vec v_madd_##t(vec sum, vec x, vec w) { return FROM(t, vfmaq_##t(AS(t, sum), AS(t, x), AS(t, w))); }
FLOAT_PRIMITIVES(f32, u32)
FLOAT_PRIMITIVES(f64, u64)

PRIMITIVE vec v_i32_to_f32(vec v) { return FROM(f32, vcvtq_f32_s32(AS(s32, v))); }
PRIMITIVE vec v_f32_to_i32(vec v) { return FROM(s32, vcvtnq_s32_f32(AS(f32, v))); }
PRIMITIVE vec v_i32_to_f64(vec v) { return FROM(f64, vcvtq_f64_s64(vmovl_s32(vget_low_s32(AS(s32, v))))); }
PRIMITIVE vec v_f64_to_i32(vec v) { return FROM(s32, vcombine_s32(vmovn_s64(vcvtnq_s64_f64(AS(f64, v))), vdup_n_s32(0))); }
PRIMITIVE vec v_f32_to_f64(vec v) { return FROM(f64, vcvt_f64_f32(vget_low_f32(AS(f32, v)))); }
PRIMITIVE vec v_f64_to_f32(vec v) { return FROM(f32, vcombine_f32(vcvt_f32_f64(AS(f64, v)), vdup_n_f32(0))); }

PRIMITIVE vec v_widen_u16(vec v) { return FROM(u32, vmovl_u16(vget_low_u16(AS(u16, v)))); }
PRIMITIVE vec v_widen_i16(vec v) { return FROM(s32, vmovl_s16(vget_low_s16(AS(s16, v)))); }
PRIMITIVE vec v_widen_u8(vec v) { return v_widen_u16(FROM(u16, vmovl_u8(vget_low_u8(v)))); }
PRIMITIVE vec v_widen_i8(vec v) { return v_widen_i16(FROM(s16, vmovl_s8(vget_low_s8(AS(s8, v))))); }
PRIMITIVE vec v_widen_f16(vec v) { return FROM(f32, vcvt_f32_f16(vget_low_f16(AS(f16, v)))); }
PRIMITIVE vec v_narrow_f16(vec a, vec b) { return FROM(f16, vcvt_high_f16_f32(vcvt_f16_f32(AS(f32, a)), AS(f32, b))); }

PRIMITIVE vec v_pack_u16(vec a, vec b) { return FROM(u16, vqmovun_high_s32(vqmovun_s32(AS(s32, a)), AS(s32, b))); }
PRIMITIVE vec v_pack_i16(vec a, vec b) { return FROM(s16, vqmovn_high_s32(vqmovn_s32(AS(s32, a)), AS(s32, b))); }
PRIMITIVE vec v_pack_u8(vec a, vec b) { return vqmovun_high_s16(vqmovun_s16(AS(s16, a)), AS(s16, b)); }
PRIMITIVE vec v_pack_i8(vec a, vec b) { return FROM(s8, vqmovn_high_s16(vqmovn_s16(AS(s16, a)), AS(s16, b))); }

#define ZIP(name, zip)                                                                 \
    PRIMITIVE vec name(vec a, vec b, int size) {                                       \
        if (size == 1) return zip##_u8(a, b);                                          \
        if (size == 2) return FROM(u16, zip##_u16(AS(u16, a), AS(u16, b)));            \
        if (size == 4) return FROM(u32, zip##_u32(AS(u32, a), AS(u32, b)));            \
        return FROM(u64, zip##_u64(AS(u64, a), AS(u64, b)));                           \
    }
ZIP(v_zip_low, vzip1q)
ZIP(v_zip_high, vzip2q)

/* A table lookup yields zero where the index is out of range. */
typedef uint8x16x2_t span;

PRIMITIVE span v_span(const char *p, const int32_t *offsets, int wide) {
    span s;
    s.val[0] = s.val[1] = v_load(p + offsets[0]);
    if (wide) s.val[1] = v_load(p + offsets[0] + 16);
    return s;
}
PRIMITIVE vec v_shuffle(vec v, vec index) { return vqtbl1q_u8(v, index); }
PRIMITIVE vec v_pick_bytes(span s, vec index, int wide) { return wide ? vqtbl2q_u8(s, index) : v_shuffle(s.val[0], index); }
#define v_pick_lanes v_pick_bytes
