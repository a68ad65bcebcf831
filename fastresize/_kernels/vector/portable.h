/* Plain C for little-endian processors with no header of their own. */
#include <math.h>

typedef struct { uint64_t bits[2]; } vec;
#define VECTOR_NAME "portable"
#define VECTOR_BYTES 16
#define GROUPS 1

#include "lanewise.h"

PRIMITIVE vec v_load(const char *p) { EACH(u32, read_u32(p + 4 * i)); }
PRIMITIVE void v_store(char *p, vec v) { memcpy(p, &v, 16); }
PRIMITIVE void v_stream(char *p, vec v) { v_store(p, v); }
PRIMITIVE void v_end_streams(void) {}
PRIMITIVE void v_prefetch(const char *p) {}
PRIMITIVE vec v_hold(vec v) { return v; }

PRIMITIVE vec v_splat_i32(int32_t x) { EACH(i32, x); }
PRIMITIVE vec v_splat_f32(float x) { EACH(f32, x); }
PRIMITIVE vec v_splat_f64(double x) { EACH(f64, x); }

#include "narrow.h"

/* Not forced inline: the kernels would take many minutes to compile. */
#define BINARY(name, type, value) static inline vec name(vec a, vec b) { EACH(type, value); }

BINARY(v_and, u32, L(a).u32[i] & L(b).u32[i])
BINARY(v_or, u32, L(a).u32[i] | L(b).u32[i])
BINARY(v_unless, u32, ~L(a).u32[i] & L(b).u32[i])
BINARY(v_xor, u32, L(a).u32[i] ^ L(b).u32[i])
BINARY(v_min_u8, u8, L(L(a).u8[i] < L(b).u8[i] ? a : b).u8[i])
BINARY(v_add_i16, u16, L(a).u16[i] + L(b).u16[i])
BINARY(v_sub_i16, u16, L(a).u16[i] - L(b).u16[i])
BINARY(v_equal_i16, i16, -(L(a).u16[i] == L(b).u16[i]))
BINARY(v_mul_i16, u16, (uint32_t)L(a).u16[i] * L(b).u16[i])
BINARY(v_mul_high_u16, u16, (uint32_t)L(a).u16[i] * L(b).u16[i] >> 16)
BINARY(v_mul_round_i16, i16, (L(a).i16[i] * L(b).i16[i] + 0x4000) >> 15)
BINARY(v_add_i32, u32, L(a).u32[i] + L(b).u32[i])
BINARY(v_dot, u32, (uint32_t)(L(a).i16[2 * i] * L(b).i16[2 * i]) + (uint32_t)(L(a).i16[2 * i + 1] * L(b).i16[2 * i + 1]))
BINARY(v_dot_bytes, i16, L(a).u8[2 * i] * L(b).i8[2 * i] + L(a).u8[2 * i + 1] * L(b).i8[2 * i + 1])
PRIMITIVE vec v_shift_left(vec a, int bits) { EACH(u32, L(a).u32[i] << bits); }
PRIMITIVE vec v_shift_right(vec a, int bits) { EACH(i32, L(a).i32[i] >> bits); }
PRIMITIVE vec v_add_dot(vec sum, vec a, vec b) { return v_add_i32(sum, v_dot(a, b)); }

#define FLOAT_PRIMITIVES(t, mask)                                     \
    BINARY(v_mul_##t, t, L(a).t[i] * L(b).t[i])                       \
    BINARY(v_div_##t, t, L(a).t[i] / L(b).t[i])                       \
    BINARY(v_add_##t, t, L(a).t[i] + L(b).t[i])                       \
    BINARY(v_sub_##t, t, L(a).t[i] - L(b).t[i])                       \
    BINARY(v_min_##t, t, L(L(a).t[i] < L(b).t[i] ? a : b).t[i])       \
    BINARY(v_max_##t, t, L(L(a).t[i] > L(b).t[i] ? a : b).t[i])       \
    BINARY(v_equal_##t, mask, -(L(a).t[i] == L(b).t[i]))              \
    PRIMITIVE vec v_madd_##t(vec sum, vec x, vec w) { EACH(t, L(sum).t[i] + L(x).t[i] * L(w).t[i]); }
FLOAT_PRIMITIVES(f32, i32)
FLOAT_PRIMITIVES(f64, i64)

static inline int32_t round_to_i32(double x) { return x > -2147483648.5 && x < 2147483647.5 ? (int32_t)rint(x) : INT32_MIN; }
PRIMITIVE vec v_i32_to_f32(vec v) { EACH(f32, (float)L(v).i32[i]); }
PRIMITIVE vec v_f32_to_i32(vec v) { EACH(i32, round_to_i32(L(v).f32[i])); }
PRIMITIVE vec v_i32_to_f64(vec v) { EACH(f64, L(v).i32[i]); }
PRIMITIVE vec v_f64_to_i32(vec v) { EACH(i32, round_to_i32(L(v).f64[i & 1])); }
PRIMITIVE vec v_f32_to_f64(vec v) { EACH(f64, L(v).f32[i]); }
PRIMITIVE vec v_f64_to_f32(vec v) { EACH(f32, (float)L(v).f64[i & 1]); }

PRIMITIVE vec v_widen_u8(vec v) { EACH(i32, L(v).u8[i]); }
PRIMITIVE vec v_widen_i8(vec v) { EACH(i32, L(v).i8[i]); }
PRIMITIVE vec v_widen_u16(vec v) { EACH(i32, L(v).u16[i]); }
PRIMITIVE vec v_widen_i16(vec v) { EACH(i32, L(v).i16[i]); }

PRIMITIVE int32_t clamp(int32_t x, int32_t low, int32_t high) { return x < low ? low : x > high ? high : x; }
BINARY(v_pack_u16, u16, clamp(L(i < 4 ? a : b).i32[i & 3], 0, UINT16_MAX))
BINARY(v_pack_i16, i16, clamp(L(i < 4 ? a : b).i32[i & 3], INT16_MIN, INT16_MAX))
BINARY(v_pack_u8, u8, clamp(L(i < 8 ? a : b).i16[i & 7], 0, UINT8_MAX))
BINARY(v_pack_i8, i8, clamp(L(i < 8 ? a : b).i16[i & 7], INT8_MIN, INT8_MAX))

static inline vec zip(vec a, vec b, int size, int from) {
    EACH(u8, L(i / size & 1 ? b : a).u8[from + i / (2 * size) * size + i % size]);
}
PRIMITIVE vec v_zip_low(vec a, vec b, int size) { return zip(a, b, size, 0); }
PRIMITIVE vec v_zip_high(vec a, vec b, int size) { return zip(a, b, size, 8); }
