/* Primitives done one lane at a time, for 16-byte vectors with no permute or float16 instruction. */
#define WIDE_SUMS 0
#define PICKS_LANES 1

typedef union {
    vec v;
    uint8_t u8[16];
    int8_t i8[16];
    uint16_t u16[8];
    int16_t i16[8];
    uint32_t u32[4];
    int32_t i32[4];
    int64_t i64[2];
    float f32[4];
    double f64[2];
} lanes;

#define L(x) ((lanes){.v = (x)})
#define EACH(type, value)                                          \
    lanes result;                                                  \
    for (int i = 0; i < (int)(16 / sizeof result.type[0]); i++) result.type[i] = (value); \
    return result.v

PRIMITIVE uint32_t read_u32(const char *p) {
    uint32_t x;
    memcpy(&x, p, 4);
    return x;
}

typedef struct { const char *p; } span;

PRIMITIVE span v_span(const char *p, const int32_t *offsets, int wide) { return (span){p + offsets[0]}; }
PRIMITIVE vec v_shuffle(vec v, vec index) { EACH(u8, L(v).u8[L(index).u8[i] & 15]); }
PRIMITIVE vec v_pick_bytes(span s, vec index, int wide) { EACH(u8, s.p[L(index).u8[i] & 127] & ~(L(index).i8[i] >> 7)); }
PRIMITIVE vec v_pick_lanes(span s, vec index, int wide) {
    EACH(u32, read_u32(s.p + (L(index).u32[i] & 124)) & ~(L(index).i32[i] >> 31));
}

static inline uint32_t half_to_bits(uint16_t half) {
    uint32_t sign = (uint32_t)(half & 0x8000) << 16, rest = half & 0x7FFF;
    if (rest >= 0x7C00) return sign | 0x7F800000 | rest << 13;
    if (rest >= 0x0400) return sign | ((rest << 13) + (112u << 23));
    float subnormal = (float)rest / 16777216.0f;
    return sign | read_u32((char *)&subnormal);
}
static inline uint16_t bits_to_half(uint32_t bits) {
    uint32_t sign = bits >> 16 & 0x8000, rest = bits & 0x7FFFFFFF;
    if (rest > 0x7F800000) return sign | 0x7E00;
    if (rest >= 143u << 23) return sign | 0x7C00;
    if (rest >= 113u << 23) return sign | (rest - (112u << 23) + 0xFFF + (rest >> 13 & 1)) >> 13;
    /* The last place of 0.5f is that of a subnormal half, so the addition does the rounding. */
    float aligned;
    memcpy(&aligned, &rest, 4);
    aligned += 0.5f;
    return sign | (read_u32((char *)&aligned) & 0x7FF);
}
PRIMITIVE vec v_widen_f16(vec v) { EACH(u32, half_to_bits(L(v).u16[i])); }
PRIMITIVE vec v_narrow_f16(vec a, vec b) { EACH(u16, bits_to_half(L(i < 4 ? a : b).u32[i & 3])); }
