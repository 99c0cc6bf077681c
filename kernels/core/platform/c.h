// C, under GCC or Clang: a team is the calling thread.

#include <assert.h>
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TLA_OPENCL 0
#define TLA_CPU_TARGET 1
#define TLA_HAS_F64 1

#define TLA_GLOBAL
#define TLA_LOCAL
#define TLA_SHARED

#define TLA_ALWAYS_INLINE static inline __attribute__((always_inline, unused))
#define TLA_ANYWHERE TLA_ALWAYS_INLINE
#define TLA_MEMBER
#ifdef TLA_INLINE_ALL
#define TLA_FUNCTION TLA_ALWAYS_INLINE
#else
#define TLA_FUNCTION static __attribute__((unused))
#endif

// Where speed is not the point, as in a build for debugging, inlining and unrolling would only take longer.
#if defined(TLA_COMPACT) || !defined(__OPTIMIZE__) || defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define TLA_INLINE static inline __attribute__((unused))
#define TLA_UNROLL
#elif defined(__clang__)
#define TLA_INLINE TLA_ALWAYS_INLINE
#define TLA_UNROLL _Pragma("unroll")
#else
#define TLA_INLINE TLA_ALWAYS_INLINE
#define TLA_UNROLL _Pragma("GCC unroll 16")
#endif

#ifdef __clang__
#define TLA_NO_CONTRACTION _Pragma("STDC FP_CONTRACT OFF")
#else
#define TLA_NO_CONTRACTION  // GCC has no such pragma, and needs none: no product here is ever an operand of + or -
#endif
#define TLA_MUL(a, b) ((a) * (b))
#define TLA_FMA TLA_LIBM(fma)
#define TLA_ROOT TLA_LIBM(sqrt)
#define TLA_LEADING_ZEROS(x) __builtin_clz((unsigned)(x))

#define TLA_MAKE(type) (type)
#define TLA_ROLLED
#define TLA_ASSERT assert
typedef int64_t tla_long;

TLA_INLINE int tla_own_rank(void) { return 0; }
TLA_INLINE int tla_group_size(void) { return 1; }
TLA_INLINE void tla_barrier(void) { __asm__ volatile("" : : : "memory"); }  // the scratch may change type here
