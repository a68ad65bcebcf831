/* NEON: every AArch64 processor. */
#include <arm_neon.h>

typedef uint8x16_t vec;
#define VECTOR_NAME "neon"
#define VECTOR_BYTES 16
#define LANE_WINDOW 32
#define BYTE_WINDOW 16
#define PICK_COST 1

#define AS(type, v) vreinterpretq_##type##_u8(v)
#define FROM(type, v) vreinterpretq_u8_##type(v)

PRIMITIVE vec v_load(const char *p) { return vld1q_u8((const uint8_t *)p); }
PRIMITIVE void v_store(char *p, vec v) { vst1q_u8((uint8_t *)p, v); }
PRIMITIVE void v_prefetch(const char *p) { __builtin_prefetch(p, 0, 2); }

PRIMITIVE vec v_splat_i32(int32_t x) { return FROM(s32, vdupq_n_s32(x)); }
PRIMITIVE vec v_splat_f32(float x) { return FROM(f32, vdupq_n_f32(x)); }
PRIMITIVE vec v_splat_f64(double x) { return FROM(f64, vdupq_n_f64(x)); }

#include "parts.h"

PRIMITIVE vec v_and(vec a, vec b) { return vandq_u8(a, b); }
PRIMITIVE vec v_xor(vec a, vec b) { return veorq_u8(a, b); }
PRIMITIVE vec v_add_i32(vec a, vec b) { return FROM(u32, vaddq_u32(AS(u32, a), AS(u32, b))); }
PRIMITIVE vec v_shift_left(vec a, int bits) { return FROM(u32, vshlq_u32(AS(u32, a), vdupq_n_s32(bits))); }
PRIMITIVE vec v_shift_right(vec a, int bits) { return FROM(s32, vshlq_s32(AS(s32, a), vdupq_n_s32(-bits))); }
PRIMITIVE vec v_dot(vec a, vec b) {
    int32x4_t low = vmull_s16(vget_low_s16(AS(s16, a)), vget_low_s16(AS(s16, b)));
    return FROM(s32, vpaddq_s32(low, vmull_high_s16(AS(s16, a), AS(s16, b))));
}
PRIMITIVE vec v_add_dot(vec sum, vec a, vec b) { return v_add_i32(sum, v_dot(a, b)); }

#define FLOAT_PRIMITIVES(t, mask)                                                                          \
    PRIMITIVE vec v_mul_##t(vec a, vec b) { return FROM(t, vmulq_##t(AS(t, a), AS(t, b))); }               \
    PRIMITIVE vec v_sub_##t(vec a, vec b) { return FROM(t, vsubq_##t(AS(t, a), AS(t, b))); }               \
    PRIMITIVE vec v_madd_##t(vec sum, vec x, vec w) { return FROM(t, vfmaq_##t(AS(t, sum), AS(t, x), AS(t, w))); } \
    PRIMITIVE vec v_madd_nonzero_##t(vec sum, vec x, vec w) {                                              \
        return v_madd_##t(sum, vbicq_u8(x, FROM(mask, vceqzq_##t(AS(t, w)))), w);                          \
    }
FLOAT_PRIMITIVES(f32, u32)
FLOAT_PRIMITIVES(f64, u64)

PRIMITIVE vec v_min_f32(vec a, vec b) { return FROM(f32, vminq_f32(AS(f32, a), AS(f32, b))); }
PRIMITIVE vec v_replace_nan(vec v, vec replacement) {
    return vbslq_u8(FROM(u32, vceqq_f32(AS(f32, v), AS(f32, v))), v, replacement);
}
PRIMITIVE vec v_i32_to_f32(vec v) { return FROM(f32, vcvtq_f32_s32(AS(s32, v))); }
PRIMITIVE vec v_f32_to_i32(vec v) { return FROM(s32, vcvtnq_s32_f32(AS(f32, v))); }

PRIMITIVE vec v_widen_u16(vec v) { return FROM(u32, vmovl_u16(vget_low_u16(AS(u16, v)))); }
PRIMITIVE vec v_widen_i16(vec v) { return FROM(s32, vmovl_s16(vget_low_s16(AS(s16, v)))); }
PRIMITIVE vec v_widen_u8(vec v) { return v_widen_u16(FROM(u16, vmovl_u8(vget_low_u8(v)))); }
PRIMITIVE vec v_widen_i8(vec v) { return v_widen_i16(FROM(s16, vmovl_s8(vget_low_s8(AS(s8, v))))); }
PRIMITIVE vec v_widen_f16(vec v) { return FROM(f32, vcvt_f32_f16(vget_low_f16(AS(f16, v)))); }

PRIMITIVE vec v_narrow_u16(vec a, vec b) { return FROM(u16, vqmovun_high_s32(vqmovun_s32(AS(s32, a)), AS(s32, b))); }
PRIMITIVE vec v_narrow_i16(vec a, vec b) { return FROM(s16, vqmovn_high_s32(vqmovn_s32(AS(s32, a)), AS(s32, b))); }
PRIMITIVE vec v_narrow_f16(vec a, vec b) { return FROM(f16, vcvt_high_f16_f32(vcvt_f16_f32(AS(f32, a)), AS(f32, b))); }
PRIMITIVE vec v_narrow_u8(vec a, vec b, vec c, vec d) {
    return vqmovun_high_s16(vqmovun_s16(AS(s16, v_narrow_i16(a, b))), AS(s16, v_narrow_i16(c, d)));
}
PRIMITIVE vec v_narrow_i8(vec a, vec b, vec c, vec d) {
    return FROM(s8, vqmovn_high_s16(vqmovn_s16(AS(s16, v_narrow_i16(a, b))), AS(s16, v_narrow_i16(c, d))));
}

/* A table lookup yields zero where the index is out of range. */
PRIMITIVE vec v_pick_bytes(const char *p, vec index, int wide) {
    return wide ? vqtbl2q_u8(vld1q_u8_x2((const uint8_t *)p), index) : vqtbl1q_u8(v_load(p), index);
}
PRIMITIVE vec v_pick_words(const char *p, vec index, int wide) {
    return v_pick_bytes(p, vorrq_u8(index, FROM(u16, vdupq_n_u16(0xFF00))), wide);
}
PRIMITIVE vec v_pick_lanes(const char *p, vec index, int wide) {
    vec bytes = FROM(u32, vmlaq_n_u32(vdupq_n_u32(0x03020100), AS(u32, index), 0x04040404));
    return wide ? vqtbl4q_u8(vld1q_u8_x4((const uint8_t *)p), bytes) : v_pick_bytes(p, bytes, 1);
}

PRIMITIVE vec v_pair_bytes(vec a, vec b, int quarter) {
    vec pairs = quarter < 2 ? vzip1q_u8(a, b) : vzip2q_u8(a, b);
    return FROM(u16, quarter & 1 ? vmovl_high_u8(pairs) : vmovl_u8(vget_low_u8(pairs)));
}
PRIMITIVE void v_order_quarters(vec *v) {}

PRIMITIVE void swap_corners(vec *a, vec *b) {
    vec low = FROM(u64, vtrn1q_u64(AS(u64, *a), AS(u64, *b)));
    *b = FROM(u64, vtrn2q_u64(AS(u64, *a), AS(u64, *b)));
    *a = low;
}
PRIMITIVE void v_transpose_64(vec *v) { swap_corners(v, v + 1); }
PRIMITIVE void v_transpose_32(vec *v) {
    for (int i = 0; i < 4; i += 2) {
        uint32x4x2_t pair = vtrnq_u32(AS(u32, v[i]), AS(u32, v[i + 1]));
        v[i] = FROM(u32, pair.val[0]);
        v[i + 1] = FROM(u32, pair.val[1]);
    }
    swap_corners(v, v + 2);
    swap_corners(v + 1, v + 3);
}
