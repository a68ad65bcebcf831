/* Primitives that differ between SSE2, AVX2 and AVX-512 only in the intrinsic's prefix. */
#define AS_F32(v) WITH_BITS(cast, _ps)(v)
#define AS_F64(v) WITH_BITS(cast, _pd)(v)
#define FROM_F32(v) WITH_BITS(castps_, )(v)
#define FROM_F64(v) WITH_BITS(castpd_, )(v)

PRIMITIVE vec v_load(const char *p) { return WITH_BITS(loadu_, )((const vec *)p); }
PRIMITIVE void v_store(char *p, vec v) { WITH_BITS(storeu_, )((vec *)p, v); }
PRIMITIVE void v_stream(char *p, vec v) { WITH_BITS(stream_, )((vec *)p, v); }
PRIMITIVE void v_end_streams(void) { _mm_sfence(); }
PRIMITIVE void v_prefetch(const char *p) { _mm_prefetch(p, _MM_HINT_T1); }

PRIMITIVE __m128i load_unit(const char *p, int bytes) {
    int32_t lane = 0;
    if (bytes == 16) return _mm_loadu_si128((const __m128i *)p);
    if (bytes == 8) return _mm_loadl_epi64((const __m128i *)p);
    memcpy(&lane, p, bytes);
    return _mm_cvtsi32_si128(lane);
}
PRIMITIVE void store_unit(char *p, __m128i unit, int bytes) {
    int32_t lane = _mm_cvtsi128_si32(unit);
    if (bytes == 16) _mm_storeu_si128((__m128i *)p, unit);
    else if (bytes == 8) _mm_storel_epi64((__m128i *)p, unit);
    else memcpy(p, &lane, bytes);
}

PRIMITIVE vec v_hold(vec v) {
#if defined(__GNUC__) && !defined(FASTRESIZE_EMULATED)
    __asm__("" : "+v"(v));
#endif
    return v;
}

PRIMITIVE vec v_splat_i32(int32_t x) { return OP(set1_epi32)(x); }
PRIMITIVE vec v_splat_f32(float x) { return FROM_F32(OP(set1_ps)(x)); }
PRIMITIVE vec v_splat_f64(double x) { return FROM_F64(OP(set1_pd)(x)); }

PRIMITIVE vec v_and(vec a, vec b) { return WITH_BITS(and_, )(a, b); }
PRIMITIVE vec v_or(vec a, vec b) { return WITH_BITS(or_, )(a, b); }
PRIMITIVE vec v_unless(vec mask, vec v) { return WITH_BITS(andnot_, )(mask, v); }
PRIMITIVE vec v_xor(vec a, vec b) { return WITH_BITS(xor_, )(a, b); }
PRIMITIVE vec v_min_u8(vec a, vec b) { return OP(min_epu8)(a, b); }
PRIMITIVE vec v_add_i16(vec a, vec b) { return OP(add_epi16)(a, b); }
PRIMITIVE vec v_sub_i16(vec a, vec b) { return OP(sub_epi16)(a, b); }
PRIMITIVE vec v_mul_i16(vec a, vec b) { return OP(mullo_epi16)(a, b); }
PRIMITIVE vec v_mul_high_u16(vec a, vec b) { return OP(mulhi_epu16)(a, b); }
PRIMITIVE vec v_add_i32(vec a, vec b) { return OP(add_epi32)(a, b); }
PRIMITIVE vec v_shift_left(vec a, int bits) { return OP(slli_epi32)(a, bits); }
PRIMITIVE vec v_shift_right(vec a, int bits) { return OP(srai_epi32)(a, bits); }
PRIMITIVE vec v_dot(vec a, vec b) { return OP(madd_epi16)(a, b); }

#define FLOAT_PRIMITIVE(name)                                                                             \
    PRIMITIVE vec v_##name##_f32(vec a, vec b) { return FROM_F32(OP(name##_ps)(AS_F32(a), AS_F32(b))); } \
    PRIMITIVE vec v_##name##_f64(vec a, vec b) { return FROM_F64(OP(name##_pd)(AS_F64(a), AS_F64(b))); }
FLOAT_PRIMITIVE(mul)
FLOAT_PRIMITIVE(div)
FLOAT_PRIMITIVE(add)
FLOAT_PRIMITIVE(sub)
FLOAT_PRIMITIVE(min)
FLOAT_PRIMITIVE(max)

PRIMITIVE vec v_i32_to_f32(vec v) { return FROM_F32(OP(cvtepi32_ps)(v)); }
PRIMITIVE vec v_f32_to_i32(vec v) { return OP(cvtps_epi32)(AS_F32(v)); }
PRIMITIVE vec v_i32_to_f64(vec v) { return FROM_F64(OP(cvtepi32_pd)(LOW_HALF(v))); }
PRIMITIVE vec v_f64_to_i32(vec v) { return FROM_HALF(OP(cvtpd_epi32)(AS_F64(v))); }
PRIMITIVE vec v_f32_to_f64(vec v) { return FROM_F64(OP(cvtps_pd)(HALF_BITS(cast, _ps)(LOW_HALF(v)))); }
PRIMITIVE vec v_f64_to_f32(vec v) { return FROM_HALF(HALF_BITS(castps_, )(OP(cvtpd_ps)(AS_F64(v)))); }

#define ZIP(name, side)                                                                         \
    PRIMITIVE vec name(vec a, vec b, int size) {                                                \
        if (size <= 2) return size == 1 ? OP(side##_epi8)(a, b) : OP(side##_epi16)(a, b);       \
        return size == 4 ? OP(side##_epi32)(a, b) : OP(side##_epi64)(a, b);                     \
    }
ZIP(v_zip_low, unpacklo)
ZIP(v_zip_high, unpackhi)

PRIMITIVE vec v_pack_u8(vec a, vec b) { return OP(packus_epi16)(a, b); }
PRIMITIVE vec v_pack_i8(vec a, vec b) { return OP(packs_epi16)(a, b); }
PRIMITIVE vec v_pack_i16(vec a, vec b) { return OP(packs_epi32)(a, b); }

#if VECTOR_BYTES > 16
PRIMITIVE vec v_pack_u16(vec a, vec b) { return OP(packus_epi32)(a, b); }
PRIMITIVE vec v_dot_bytes(vec samples, vec weights) { return OP(maddubs_epi16)(samples, weights); }
PRIMITIVE vec v_mul_round_i16(vec a, vec b) { return OP(mulhrs_epi16)(a, b); }
PRIMITIVE vec v_madd_f32(vec sum, vec x, vec w) { return FROM_F32(OP(fmadd_ps)(AS_F32(x), AS_F32(w), AS_F32(sum))); }
PRIMITIVE vec v_madd_f64(vec sum, vec x, vec w) { return FROM_F64(OP(fmadd_pd)(AS_F64(x), AS_F64(w), AS_F64(sum))); }

PRIMITIVE vec v_widen_u8(vec v) { return OP(cvtepu8_epi32)(LOW_128(v)); }
PRIMITIVE vec v_widen_i8(vec v) { return OP(cvtepi8_epi32)(LOW_128(v)); }
PRIMITIVE vec v_widen_u16(vec v) { return OP(cvtepu16_epi32)(LOW_HALF(v)); }
PRIMITIVE vec v_widen_i16(vec v) { return OP(cvtepi16_epi32)(LOW_HALF(v)); }
PRIMITIVE vec v_widen_f16(vec v) { return FROM_F32(OP(cvtph_ps)(LOW_HALF(v))); }
#endif
