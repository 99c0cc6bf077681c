// From here to end.h, names are those of double, the device's vectors and global operands.

#define TLA_IS_REAL 1
#define TLA_BITS 64
#define TLA_P(name) tla_##name##_f64
#define TLA_WIDE(name) tla_##name##_wide_f64
#if TLA_ONE_SPACE
#define TLA_L TLA_P
#else
#define TLA_L(name) tla_##name##_local_f64
#endif
#define TLA_LITERAL(x) x
#define TLA_X86(before, after) __builtin_ia32_##before##pd##after
#define TLA_LIBM(name) __builtin_##name
#define TLA_REAL double
#define TLA_INTEGER long
#define TLA_EPSILON DBL_EPSILON
#define TLA_FRACTION_BITS 52
#define TLA_BIAS 1023

#include "global.h"
#include "wide.h"
