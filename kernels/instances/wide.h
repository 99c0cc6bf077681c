// From here on, names are those of the device's vectors.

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

#undef TLA_V
#undef TLA_RV
#if TLA_WIDTH > 1
#define TLA_V TLA_WIDE
#define TLA_RV TLA_RWIDE
#else
#define TLA_V TLA_P
#define TLA_RV TLA_RP
#endif
