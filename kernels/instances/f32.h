// From here to end.h, names are those of float, the device's vectors and global operands.

#define TLA_IS_REAL 1
#define TLA_BITS 32
#define TLA_P(name) tla_##name##_f32
#define TLA_WIDE(name) tla_##name##_wide_f32
#if TLA_ONE_SPACE
#define TLA_L TLA_P
#else
#define TLA_L(name) tla_##name##_local_f32
#endif
#define TLA_LITERAL(x) x##f
#define TLA_X86(before, after) __builtin_ia32_##before##ps##after
#define TLA_LIBM(name) __builtin_##name##f
#define TLA_REAL float
#define TLA_INTEGER int
#define TLA_EPSILON FLT_EPSILON
#define TLA_FRACTION_BITS 23
#define TLA_BIAS 127

#include "global.h"
#include "wide.h"
