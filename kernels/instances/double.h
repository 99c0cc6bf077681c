// The facts of double, for its real instance and its complex one.

#define TLA_BITS 64
#define TLA_RP(name) tla_##name##_f64
#define TLA_RWIDE(name) tla_##name##_wide_f64
#if TLA_ONE_SPACE
#define TLA_RL TLA_RP
#else
#define TLA_RL(name) tla_##name##_local_f64
#endif
#define TLA_LITERAL(x) x
#define TLA_X86(before, after) __builtin_ia32_##before##pd##after
#define TLA_LIBM(name) __builtin_##name
#define TLA_REAL double
#define TLA_INTEGER long
#define TLA_EPSILON DBL_EPSILON
#define TLA_FRACTION_BITS 52
#define TLA_BIAS 1023
#define TLA_LARGEST DBL_MAX
