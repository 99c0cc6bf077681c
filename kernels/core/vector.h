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

typedef union {
    tla_vector vector;
    tla_bits bits;
    tla_mask mask;
    tla_real reals[TLA_WIDTH];
    TLA_P(bits) integers[TLA_WIDTH];
} TLA_V(pun);

TLA_INLINE tla_bits TLA_V(as_bits)(tla_vector x) {
    const TLA_V(pun) same = {x};
    return same.bits;
}

TLA_INLINE tla_vector TLA_V(as_vector)(tla_bits x) {
    TLA_V(pun) same;
    same.bits = x;
    return same.vector;
}

TLA_INLINE tla_bits TLA_V(splat_bits)(TLA_P(bits) x) { return TLA_V(as_bits)(tla_splat(0)) + x; }
TLA_INLINE tla_mask tla_splat_int(int x) { return (tla_lanes() & 0) + x; }

TLA_INLINE tla_real TLA_V(lane)(tla_vector x, int lane) {
    const TLA_V(pun) lanes = {x};
    return lanes.reals[lane];
}

TLA_INLINE int TLA_V(int_lane)(tla_mask x, int lane) {
    TLA_V(pun) lanes;
    lanes.bits = x;
    return (int)lanes.integers[lane];
}

// For a lane that is no constant, this is a plain load.
TLA_INLINE int TLA_V(int_lane_at)(const tla_mask *x, int lane) {
#if TLA_WIDTH == 1
    return x[lane];
#else
    return (int)((const TLA_P(bits) *)x)[lane];
#endif
}

TLA_INLINE void TLA_V(set_int_lane_at)(tla_mask *x, int lane, int value) {
#if TLA_WIDTH == 1
    x[lane] = value;
#else
    ((TLA_P(bits) *)x)[lane] = value;
#endif
}

TLA_INLINE tla_bits TLA_V(select_bits)(tla_mask where, tla_bits yes, tla_bits no) {
#if TLA_OPENCL || TLA_WIDTH == 1
    return where ? yes : no;
#else
    return (where & yes) + (~where & no);  // of a sum GCC makes a blend, but of an `or` two more instructions
#endif
}

TLA_INLINE tla_mask tla_select_int(tla_mask where, tla_mask yes, tla_mask no) {
    return (tla_mask)TLA_V(select_bits)(where, yes, no);
}

TLA_INLINE tla_vector tla_select(tla_mask where, tla_vector yes, tla_vector no) {
#if TLA_OPENCL || TLA_WIDTH == 1
    return where ? yes : no;
#else
    return TLA_V(as_vector)(TLA_V(select_bits)(where, TLA_V(as_bits)(yes), TLA_V(as_bits)(no)));
#endif
}

// Every product of reals goes through here or through fma, so no compiler can contract one.
TLA_INLINE tla_vector tla_vmul(tla_vector a, tla_vector b) {
    TLA_NO_CONTRACTION
    return TLA_MUL(a, b);
}

TLA_INLINE tla_vector tla_vfma(tla_vector a, tla_vector b, tla_vector c) {
#if TLA_OPENCL || TLA_WIDTH == 1
    return TLA_FMA(a, b, c);
#elif TLA_NATIVE_FMA && TLA_VECTOR_BYTES == 32
    return TLA_X86(vfmadd, 256)(a, b, c);
#elif TLA_NATIVE_FMA
    return TLA_X86(vfmadd, 512_mask)(a, b, c, TLA_V(all_lanes), TLA_V(current_rounding));
#else
    for (int i = 0; i < TLA_WIDTH; i++) c[i] = tla_fma(a[i], b[i], c[i]);
    return c;
#endif
}

// c - ab. GCC would spend an instruction on a negation that several of these share.
TLA_INLINE tla_vector tla_vfnma(tla_vector a, tla_vector b, tla_vector c) {
#if TLA_WIDTH > 1 && TLA_GCC_X86 == 64
    return TLA_X86(vfnmadd, 512_mask)(a, b, c, TLA_V(all_lanes), TLA_V(current_rounding));
#elif TLA_WIDTH > 1 && TLA_GCC_X86 == 32
    return TLA_X86(vfnmadd, 256)(a, b, c);
#else
    return tla_vfma(-a, b, c);
#endif
}

TLA_INLINE tla_vector tla_vsqrt(tla_vector x) {
#if TLA_OPENCL || TLA_WIDTH == 1
    return TLA_SQRT(x);
#elif TLA_GCC_X86 == 64
    return TLA_X86(sqrt, 512_mask)(x, x, -1, TLA_V(current_rounding));
#elif TLA_GCC_X86 == 32
    return TLA_X86(sqrt, 256)(x);
#else
    for (int i = 0; i < TLA_WIDTH; i++) x[i] = tla_sqrt(x[i]);
    return x;
#endif
}

TLA_INLINE tla_vector tla_vabs(tla_vector x) {
    return TLA_V(as_vector)(TLA_V(as_bits)(x) & ~TLA_V(as_bits)(-tla_splat(0)));
}
