/* Plain C for little-endian processors with no header of their own. */
#include <math.h>

typedef struct { uint64_t bits[2]; } vec;
#define VECTOR_NAME "portable"
#define VECTOR_BYTES 16

#include "lanewise.h"

PRIMITIVE vec v_load(const char *p) { EACH(u32, read_u32(p + 4 * i)); }
PRIMITIVE void v_store(char *p, vec v) { memcpy(p, &v, 16); }
PRIMITIVE void v_prefetch(const char *p) {}

PRIMITIVE vec v_splat_i32(int32_t x) { EACH(i32, x); }
PRIMITIVE vec v_splat_f32(float x) { EACH(f32, x); }
PRIMITIVE vec v_splat_f64(double x) { EACH(f64, x); }

#include "parts.h"

PRIMITIVE vec v_and(vec a, vec b) { EACH(u32, L(a).u32[i] & L(b).u32[i]); }
PRIMITIVE vec v_xor(vec a, vec b) { EACH(u32, L(a).u32[i] ^ L(b).u32[i]); }
PRIMITIVE vec v_add_i32(vec a, vec b) { EACH(u32, L(a).u32[i] + L(b).u32[i]); }
PRIMITIVE vec v_shift_left(vec a, int bits) { EACH(u32, L(a).u32[i] << bits); }
PRIMITIVE vec v_shift_right(vec a, int bits) { EACH(i32, L(a).i32[i] >> bits); }
PRIMITIVE vec v_dot(vec a, vec b) {
    EACH(i32, L(a).i16[2 * i] * L(b).i16[2 * i] + L(a).i16[2 * i + 1] * L(b).i16[2 * i + 1]);
}
PRIMITIVE vec v_add_dot(vec sum, vec a, vec b) { return v_add_i32(sum, v_dot(a, b)); }

#define FLOAT_PRIMITIVES(t)                                                                        \
    PRIMITIVE vec v_mul_##t(vec a, vec b) { EACH(t, L(a).t[i] * L(b).t[i]); }                      \
    PRIMITIVE vec v_sub_##t(vec a, vec b) { EACH(t, L(a).t[i] - L(b).t[i]); }                      \
    PRIMITIVE vec v_madd_##t(vec sum, vec x, vec w) { EACH(t, L(sum).t[i] + L(x).t[i] * L(w).t[i]); } \
    PRIMITIVE vec v_madd_nonzero_##t(vec sum, vec x, vec w) {                                      \
        EACH(t, L(w).t[i] == 0 ? L(sum).t[i] : L(sum).t[i] + L(x).t[i] * L(w).t[i]);               \
    }
FLOAT_PRIMITIVES(f32)
FLOAT_PRIMITIVES(f64)

PRIMITIVE vec v_min_f32(vec a, vec b) { EACH(f32, L(a).f32[i] < L(b).f32[i] ? L(a).f32[i] : L(b).f32[i]); }
PRIMITIVE vec v_replace_nan(vec v, vec replacement) { EACH(u32, L(isnan(L(v).f32[i]) ? replacement : v).u32[i]); }
PRIMITIVE vec v_i32_to_f32(vec v) { EACH(f32, (float)L(v).i32[i]); }
PRIMITIVE vec v_f32_to_i32(vec v) { EACH(i32, L(v).f32[i] > -2147483648.0f ? (int32_t)rintf(L(v).f32[i]) : INT32_MIN); }

PRIMITIVE vec v_widen_u8(vec v) { EACH(i32, L(v).u8[i]); }
PRIMITIVE vec v_widen_i8(vec v) { EACH(i32, L(v).i8[i]); }
PRIMITIVE vec v_widen_u16(vec v) { EACH(i32, L(v).u16[i]); }
PRIMITIVE vec v_widen_i16(vec v) { EACH(i32, L(v).i16[i]); }

PRIMITIVE int32_t clamp(int32_t x, int32_t low, int32_t high) { return x < low ? low : x > high ? high : x; }
PRIMITIVE vec v_narrow_u16(vec a, vec b) { EACH(u16, clamp(L(i < 4 ? a : b).i32[i & 3], 0, UINT16_MAX)); }
PRIMITIVE vec v_narrow_i16(vec a, vec b) { EACH(i16, clamp(L(i < 4 ? a : b).i32[i & 3], INT16_MIN, INT16_MAX)); }
PRIMITIVE vec v_narrow_u8(vec a, vec b, vec c, vec d) {
    vec low = v_narrow_i16(a, b), high = v_narrow_i16(c, d);
    EACH(u8, clamp(L(i < 8 ? low : high).i16[i & 7], 0, UINT8_MAX));
}
PRIMITIVE vec v_narrow_i8(vec a, vec b, vec c, vec d) {
    vec low = v_narrow_i16(a, b), high = v_narrow_i16(c, d);
    EACH(i8, clamp(L(i < 8 ? low : high).i16[i & 7], INT8_MIN, INT8_MAX));
}

PRIMITIVE vec v_pair_bytes(vec a, vec b, int quarter) { EACH(u16, L(i & 1 ? b : a).u8[4 * quarter + i / 2]); }
PRIMITIVE void v_order_quarters(vec *v) {}

PRIMITIVE vec column_32(const vec *rows, int column) { EACH(u32, L(rows[i]).u32[column]); }
PRIMITIVE void v_transpose_32(vec *v) {
    vec rows[4] = {v[0], v[1], v[2], v[3]};
    for (int i = 0; i < 4; i++) v[i] = column_32(rows, i);
}
PRIMITIVE void v_transpose_64(vec *v) {
    uint64_t corner = v[0].bits[1];
    v[0].bits[1] = v[1].bits[0];
    v[1].bits[0] = corner;
}
