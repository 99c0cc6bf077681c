// Vectors of TLA_WIDTH reals, with the same operations in OpenCL C, in GNU C and for one lane.
// A tla_mask holds a small integer in each lane, or the result of a comparison: combine those with & and |.

#if TLA_WIDTH == 1

typedef TLA_REAL tla_vector;
#if TLA_BITS == 32
typedef int tla_bits;
#else
typedef tla_long tla_bits;
#endif
typedef int tla_mask;

TLA_INLINE tla_vector tla_splat(tla_real x) { return x; }
TLA_INLINE tla_mask tla_lanes(void) { return 0; }
TLA_INLINE tla_vector TLA_V(evens)(tla_vector a, tla_vector b) { return (void)b, a; }
TLA_INLINE tla_vector TLA_V(odds)(tla_vector a, tla_vector b) { return (void)a, b; }
TLA_INLINE tla_vector TLA_V(reverse)(tla_vector x) { return x; }

#elif TLA_OPENCL

typedef TLA_JOIN(TLA_REAL, TLA_WIDTH) tla_vector;
typedef TLA_JOIN(TLA_INTEGER, TLA_WIDTH) tla_bits;
typedef tla_bits tla_mask;

TLA_INLINE tla_vector tla_splat(tla_real x) { return (tla_vector)(x); }
TLA_INLINE tla_mask tla_lanes(void) {
    const TLA_JOIN(TLA_INTEGER, 16) all = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return *(const tla_mask *)&all;
}
#if TLA_VECTOR_BYTES == 64 && defined(__AVX512F__)  // left to itself, LLVM splits these into halves
TLA_INLINE tla_vector TLA_V(evens)(tla_vector a, tla_vector b) {
    return TLA_X86(vpermi2var, 512)(a, 2 * tla_lanes(), b);
}
TLA_INLINE tla_vector TLA_V(odds)(tla_vector a, tla_vector b) {
    return TLA_X86(vpermi2var, 512)(a, 2 * tla_lanes() + 1, b);
}
#else
TLA_INLINE tla_vector TLA_V(evens)(tla_vector a, tla_vector b) { return (tla_vector)(a.even, b.even); }
TLA_INLINE tla_vector TLA_V(odds)(tla_vector a, tla_vector b) { return (tla_vector)(a.odd, b.odd); }
#endif
TLA_INLINE tla_vector TLA_V(reverse)(tla_vector x) {
#if TLA_WIDTH == 16
    return x.sfedcba9876543210;
#elif TLA_WIDTH == 8
    return x.s76543210;
#elif TLA_WIDTH == 4
    return x.s3210;
#else
    return x.s10;
#endif
}

#else

typedef tla_real tla_vector __attribute__((vector_size(TLA_VECTOR_BYTES)));
typedef TLA_P(bits) tla_bits __attribute__((vector_size(TLA_VECTOR_BYTES)));
typedef tla_bits tla_mask;

// Arguments of AVX-512's arithmetic. GCC declares the mask of sixteen lanes as signed.
enum { TLA_V(all_lanes) = TLA_GCC_X86 && TLA_BITS == 32 ? -1 : (1 << TLA_WIDTH) - 1, TLA_V(current_rounding) = 4 };

TLA_INLINE tla_vector tla_splat(tla_real x) { return x - (tla_vector){0}; }
TLA_INLINE tla_mask tla_lanes(void) {
    tla_mask lanes = {0};
    TLA_UNROLL
    for (int i = 0; i < TLA_WIDTH; i++) lanes[i] = i;
    return lanes;
}
TLA_INLINE tla_vector TLA_V(shuffle)(tla_vector a, tla_vector b, tla_mask from) {
#ifdef __clang__
    tla_vector x = a;
    TLA_UNROLL
    for (int i = 0; i < TLA_WIDTH; i++) x[i] = from[i] < TLA_WIDTH ? a[from[i]] : b[from[i] - TLA_WIDTH];
    return x;
#else
    return __builtin_shuffle(a, b, from);
#endif
}
TLA_INLINE tla_vector TLA_V(evens)(tla_vector a, tla_vector b) { return TLA_V(shuffle)(a, b, 2 * tla_lanes()); }
TLA_INLINE tla_vector TLA_V(odds)(tla_vector a, tla_vector b) { return TLA_V(shuffle)(a, b, 2 * tla_lanes() + 1); }
TLA_INLINE tla_vector TLA_V(reverse)(tla_vector x) { return TLA_V(shuffle)(x, x, TLA_WIDTH - 1 - tla_lanes()); }

#endif
