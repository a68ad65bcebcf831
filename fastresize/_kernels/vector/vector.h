/* Selects the vector primitives that the compiler flags allow. ../vector.pxd states their contract. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef _MSC_VER
#define ALWAYS_INLINE __forceinline
#else
#define ALWAYS_INLINE inline __attribute__((always_inline))
#endif
#define PRIMITIVE static ALWAYS_INLINE

/* The kernels are specialised by calling `cdef inline` functions with constant arguments. */
#undef CYTHON_INLINE
#define CYTHON_INLINE ALWAYS_INLINE

#ifdef FASTRESIZE_EMULATED
#include "emulated.h"
#endif

#if defined(FASTRESIZE_PORTABLE)
#include "portable.h"
#elif defined(FASTRESIZE_AVX512)
#include "avx512.h"
#elif defined(FASTRESIZE_AVX2)
#include "avx2.h"
#elif defined(__x86_64__) || defined(_M_X64)
#include "sse2.h"
#elif defined(__aarch64__)
#include "neon.h"
#else
#include "portable.h"
#endif

#if GROUPS == 1
PRIMITIVE span v_shared_span(const char *p) {
    int32_t none = 0;
    return v_span(p, &none, 0);
}
PRIMITIVE void v_store_groups(char *p, ptrdiff_t apart, vec v, int bytes) { v_store_low(p, v, bytes); }
#endif
