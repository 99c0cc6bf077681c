// What the tests' kernels start with. BITS is 32 or 64.
#include <teamla/kernel.h>

#ifndef BITS
#define BITS 64
#endif

#if BITS == 32
typedef float real;
#define PRECISE(name) tla_##name##_f32
#else
typedef double real;
#define PRECISE(name) tla_##name##_f64
#endif

#define HELPER static inline __attribute__((always_inline))
#define MAKE TLA_MAKE  // a value of a struct type, which CUDA spells differently
