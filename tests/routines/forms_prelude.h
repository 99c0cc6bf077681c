// What the tests' kernels start with. BITS is 32 or 64, and COMPLEX may be the suffix of that complex type.
#ifndef BITS
#define BITS 64
#endif

// The check changes what a driver's compiler sees, so in double the routines stay as users ship them.
#if BITS == 32 || !(defined(__OPENCL_C_VERSION__) || defined(__CUDACC__))
#define TLA_CHECK_SHAPES
#endif
#include <teamla/kernel.h>

#if BITS == 32
typedef float real;
#define REAL(name) tla_##name##_f32
#else
typedef double real;
#define REAL(name) tla_##name##_f64
#endif

#ifdef COMPLEX
#define IS_REAL 0
#define PASTED(name, suffix) name##suffix
#define SUFFIXED(name, suffix) PASTED(name, suffix)
#define PRECISE(name) SUFFIXED(tla_##name##_, COMPLEX)
typedef SUFFIXED(tla_, COMPLEX) entry;
#else
#define IS_REAL 1
#define PRECISE REAL
typedef real entry;
#endif

#define HELPER static inline __attribute__((always_inline))
#define MAKE TLA_MAKE  // a value of a struct type, which CUDA spells differently
