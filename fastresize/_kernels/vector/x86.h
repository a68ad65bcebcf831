/* Primitives that differ between SSE2, AVX2 and AVX-512 only in the intrinsic's prefix. */
#define AS_F32(v) WITH_BITS(cast, _ps)(v)
#define AS_F64(v) WITH_BITS(cast, _pd)(v)
#define FROM_F32(v) WITH_BITS(castps_, )(v)
#define FROM_F64(v) WITH_BITS(castpd_, )(v)

PRIMITIVE vec v_load(const char *p) { return WITH_BITS(loadu_, )((const vec *)p); }
PRIMITIVE void v_store(char *p, vec v) { WITH_BITS(storeu_, )((vec *)p, v); }
PRIMITIVE void v_prefetch(const char *p) { _mm_prefetch(p, _MM_HINT_T1); }

PRIMITIVE vec v_splat_i32(int32_t x) { return OP(set1_epi32)(x); }
PRIMITIVE vec v_splat_f32(float x) { return FROM_F32(OP(set1_ps)(x)); }
PRIMITIVE vec v_splat_f64(double x) { return FROM_F64(OP(set1_pd)(x)); }

PRIMITIVE vec v_and(vec a, vec b) { return WITH_BITS(and_, )(a, b); }
PRIMITIVE vec v_xor(vec a, vec b) { return WITH_BITS(xor_, )(a, b); }
PRIMITIVE vec v_add_i32(vec a, vec b) { return OP(add_epi32)(a, b); }
PRIMITIVE vec v_shift_left(vec a, int bits) { return OP(slli_epi32)(a, bits); }
PRIMITIVE vec v_shift_right(vec a, int bits) { return OP(srai_epi32)(a, bits); }

PRIMITIVE vec v_mul_f32(vec a, vec b) { return FROM_F32(OP(mul_ps)(AS_F32(a), AS_F32(b))); }
PRIMITIVE vec v_mul_f64(vec a, vec b) { return FROM_F64(OP(mul_pd)(AS_F64(a), AS_F64(b))); }
PRIMITIVE vec v_sub_f32(vec a, vec b) { return FROM_F32(OP(sub_ps)(AS_F32(a), AS_F32(b))); }
PRIMITIVE vec v_sub_f64(vec a, vec b) { return FROM_F64(OP(sub_pd)(AS_F64(a), AS_F64(b))); }
PRIMITIVE vec v_min_f32(vec a, vec b) { return FROM_F32(OP(min_ps)(AS_F32(a), AS_F32(b))); }

PRIMITIVE vec v_i32_to_f32(vec v) { return FROM_F32(OP(cvtepi32_ps)(v)); }
PRIMITIVE vec v_f32_to_i32(vec v) { return OP(cvtps_epi32)(AS_F32(v)); }

PRIMITIVE vec v_pair_bytes(vec a, vec b, int quarter) {
    vec zero = OP(set1_epi32)(0);
    vec pairs = quarter < 2 ? OP(unpacklo_epi8)(a, b) : OP(unpackhi_epi8)(a, b);
    return quarter & 1 ? OP(unpackhi_epi8)(pairs, zero) : OP(unpacklo_epi8)(pairs, zero);
}

/* Transposes four vectors, `stride` apart, within each 16-byte group. */
PRIMITIVE void transpose_groups_32(vec *v, int stride) {
    vec a = OP(unpacklo_epi32)(v[0], v[stride]), b = OP(unpacklo_epi32)(v[2 * stride], v[3 * stride]);
    vec c = OP(unpackhi_epi32)(v[0], v[stride]), d = OP(unpackhi_epi32)(v[2 * stride], v[3 * stride]);
    v[0] = OP(unpacklo_epi64)(a, b);
    v[stride] = OP(unpackhi_epi64)(a, b);
    v[2 * stride] = OP(unpacklo_epi64)(c, d);
    v[3 * stride] = OP(unpackhi_epi64)(c, d);
}

PRIMITIVE void transpose_groups_64(vec *v) {
    vec low = OP(unpacklo_epi64)(v[0], v[1]);
    v[1] = OP(unpackhi_epi64)(v[0], v[1]);
    v[0] = low;
}

#if VECTOR_BYTES > 16
PRIMITIVE vec v_madd_f32(vec sum, vec x, vec w) { return FROM_F32(OP(fmadd_ps)(AS_F32(x), AS_F32(w), AS_F32(sum))); }
PRIMITIVE vec v_madd_f64(vec sum, vec x, vec w) { return FROM_F64(OP(fmadd_pd)(AS_F64(x), AS_F64(w), AS_F64(sum))); }

PRIMITIVE vec v_widen_u8(vec v) { return OP(cvtepu8_epi32)(LOW_128(v)); }
PRIMITIVE vec v_widen_i8(vec v) { return OP(cvtepi8_epi32)(LOW_128(v)); }
PRIMITIVE vec v_widen_u16(vec v) { return OP(cvtepu16_epi32)(LOW_HALF(v)); }
PRIMITIVE vec v_widen_i16(vec v) { return OP(cvtepi16_epi32)(LOW_HALF(v)); }
PRIMITIVE vec v_widen_f16(vec v) { return FROM_F32(OP(cvtph_ps)(LOW_HALF(v))); }

PRIMITIVE vec v_narrow_u16(vec a, vec b) { return order_halves(OP(packus_epi32)(a, b)); }
#endif
PRIMITIVE vec v_narrow_i16(vec a, vec b) { return order_halves(OP(packs_epi32)(a, b)); }
PRIMITIVE vec v_narrow_u8(vec a, vec b, vec c, vec d) {
    return order_quarters(OP(packus_epi16)(OP(packs_epi32)(a, b), OP(packs_epi32)(c, d)));
}
PRIMITIVE vec v_narrow_i8(vec a, vec b, vec c, vec d) {
    return order_quarters(OP(packs_epi16)(OP(packs_epi32)(a, b), OP(packs_epi32)(c, d)));
}
