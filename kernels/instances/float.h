// The facts of float, for its real instance and its complex one.

#define TLA_BITS 32
#define TLA_RP(name) tla_##name##_f32
#define TLA_RWIDE(name) tla_##name##_wide_f32
#if TLA_ONE_SPACE
#define TLA_RL TLA_RP
#else
#define TLA_RL(name) tla_##name##_local_f32
#endif
#define TLA_LITERAL(x) x##f
#define TLA_X86(before, after) __builtin_ia32_##before##ps##after
#define TLA_LIBM(name) __builtin_##name##f
#define TLA_REAL float
#define TLA_INTEGER int
#define TLA_EPSILON FLT_EPSILON
#define TLA_FRACTION_BITS 23
#define TLA_BIAS 127
#define TLA_LARGEST FLT_MAX
