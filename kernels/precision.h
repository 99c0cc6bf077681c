// Instantiates everything for one precision, TLA_BITS.

#if TLA_BITS == 32
#define TLA_P(name) tla_##name##_f32
#define TLA_WIDE(name) tla_##name##_wide_f32
#define TLA_L(name) tla_##name##_local_f32
#define TLA_LITERAL(x) x##f
#define TLA_X86(before, after) __builtin_ia32_##before##ps##after
#define TLA_LIBM(name) __builtin_##name##f
#define TLA_REAL float
#define TLA_INTEGER int
#define TLA_EPSILON FLT_EPSILON
#define TLA_FRACTION_BITS 23
#define TLA_BIAS 127
#else
#define TLA_P(name) tla_##name##_f64
#define TLA_WIDE(name) tla_##name##_wide_f64
#define TLA_L(name) tla_##name##_local_f64
#define TLA_LITERAL(x) x
#define TLA_X86(before, after) __builtin_ia32_##before##pd##after
#define TLA_LIBM(name) __builtin_##name
#define TLA_REAL double
#define TLA_INTEGER long
#define TLA_EPSILON DBL_EPSILON
#define TLA_FRACTION_BITS 52
#define TLA_BIAS 1023
#endif

// Scalars, as vectors of one lane. These are the public one-thread forms.
#define TLA_WIDTH 1
#define TLA_V TLA_P
#include "width.h"
#undef TLA_WIDTH

#if TLA_VECTOR_BYTES * 8 / TLA_BITS == 16
#define TLA_WIDTH 16
#elif TLA_VECTOR_BYTES * 8 / TLA_BITS == 8
#define TLA_WIDTH 8
#elif TLA_VECTOR_BYTES * 8 / TLA_BITS == 4
#define TLA_WIDTH 4
#elif TLA_VECTOR_BYTES * 8 / TLA_BITS == 2
#define TLA_WIDTH 2
#else
#define TLA_WIDTH 1
#endif

#if TLA_WIDTH > 1
#undef TLA_V
#define TLA_V TLA_WIDE
#include "width.h"
#endif

#include "core/reduce.h"

// Local memory comes first, because routines on global operands stage their work there.
#define TLA_SPACE TLA_LOCAL
#define TLA_IN_GLOBAL 0
#define TLA TLA_L
#include "space.h"

#define TLA_SPACE TLA_GLOBAL
#define TLA_IN_GLOBAL 1
#define TLA TLA_P
#include "space.h"

// The library's own kernels are built here, where the names above still stand.
#ifdef TLA_BATCH
#define TLA_SPACE TLA_GLOBAL
#define TLA TLA_P
#include "batch/all.h"
#undef TLA_SPACE
#undef TLA
#endif

#undef TLA_P
#undef TLA_WIDE
#undef TLA_L
#undef TLA_V
#undef TLA_LITERAL
#undef TLA_X86
#undef TLA_LIBM
#undef TLA_REAL
#undef TLA_INTEGER
#undef TLA_EPSILON
#undef TLA_FRACTION_BITS
#undef TLA_BIAS
#undef TLA_WIDTH
