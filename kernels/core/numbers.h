// Magnitudes and powers of two, read from a number's bits so that every device agrees.

#if TLA_WIDTH > 1 && TLA_GCC_X86 == 64 && TLA_BITS == 32
TLA_INLINE tla_bits TLA_V(larger)(tla_bits a, tla_bits b) { return __builtin_ia32_pmaxsd512_mask(a, b, a, 0xffff); }
TLA_INLINE tla_bits TLA_V(smaller)(tla_bits a, tla_bits b) { return __builtin_ia32_pminsd512_mask(a, b, a, 0xffff); }
#elif TLA_WIDTH > 1 && TLA_GCC_X86 == 64
typedef long long TLA_V(quads) __attribute__((vector_size(64)));
TLA_INLINE tla_bits TLA_V(larger)(tla_bits a, tla_bits b) {
    return (tla_bits)__builtin_ia32_pmaxsq512_mask((TLA_V(quads))a, (TLA_V(quads))b, (TLA_V(quads))a, 0xff);
}
TLA_INLINE tla_bits TLA_V(smaller)(tla_bits a, tla_bits b) {
    return (tla_bits)__builtin_ia32_pminsq512_mask((TLA_V(quads))a, (TLA_V(quads))b, (TLA_V(quads))a, 0xff);
}
#else
TLA_INLINE tla_bits TLA_V(larger)(tla_bits a, tla_bits b) { return TLA_V(select_bits)(a > b, a, b); }
TLA_INLINE tla_bits TLA_V(smaller)(tla_bits a, tla_bits b) { return TLA_V(select_bits)(a < b, a, b); }
#endif

// The largest of x's lanes, in every lane.
TLA_INLINE tla_bits TLA_V(largest_lane)(tla_bits x) {
#if TLA_WIDTH > 1 && __clang_major__ >= 14
    return TLA_V(splat_bits)(__builtin_reduce_max(x));
#elif TLA_WIDTH > 1 && TLA_GCC_X86
    TLA_UNROLL
    for (int pass = 1; pass < TLA_WIDTH; pass *= 2) x = TLA_V(larger)(x, __builtin_shuffle(x, tla_lanes() ^ pass));
    return x;
#else
    TLA_UNROLL
    for (int pass = 1; pass < TLA_WIDTH; pass *= 2) {
        const tla_vector v = TLA_V(as_vector)(x);
        x = TLA_V(larger)(TLA_V(as_bits)(TLA_V(evens)(v, v)), TLA_V(as_bits)(TLA_V(odds)(v, v)));
    }
    return x;
#endif
}

TLA_INLINE bool TLA_V(any)(tla_mask where) {
#if TLA_WIDTH > 1 && TLA_GCC_X86 == 64
    typedef int words __attribute__((vector_size(64)));
    return __builtin_ia32_ptestmd512((words)where, (words)where, 0xffff) != 0;
#elif TLA_WIDTH > 1 && TLA_GCC_X86 == 32
    return TLA_X86(movmsk, 256)((tla_vector)where) != 0;
#else
    return TLA_V(int_lane)((tla_mask)TLA_V(largest_lane)(where & 1), 0) != 0;
#endif
}

TLA_INLINE tla_vector TLA_V(infinity)(void) { return tla_splat((tla_real)INFINITY); }
TLA_INLINE tla_vector TLA_V(nan)(void) { return tla_splat((tla_real)NAN); }

TLA_INLINE tla_mask TLA_V(is_finite)(tla_vector x) {
    tla_mask finite = tla_vabs(x) < TLA_V(infinity)();
#if TLA_BITS == 64 && TLA_WIDTH == 2 && !TLA_OPENCL && defined(__SSE2__)
    __asm__("" : "+x"(finite));  // GCC 12 crashes where it can follow a comparison of SSE2's through a branch
#endif
    return finite;
}

// What LU, QR and the triangular solves accept on a diagonal, and what Cholesky does.
TLA_INLINE tla_mask TLA_V(is_divisor)(tla_vector x) { return (x != tla_splat(0)) & TLA_V(is_finite)(x); }
TLA_INLINE tla_mask TLA_V(is_positive)(tla_vector x) { return (x > tla_splat(0)) & TLA_V(is_finite)(x); }

// |x| as an integer that orders as |x| does. All NaNs are equal, and larger than infinity.
TLA_INLINE tla_bits TLA_V(magnitude)(tla_vector x) {
    return TLA_V(smaller)(TLA_V(as_bits)(tla_vabs(x)), TLA_V(as_bits)(TLA_V(infinity)()) + 1);
}

TLA_INLINE tla_bits TLA_V(exponent)(tla_vector x) {
    return (TLA_V(as_bits)(tla_vabs(x)) >> TLA_FRACTION_BITS) - TLA_BIAS;
}

// For exponents of normal numbers.
TLA_INLINE tla_vector TLA_V(power_of_two)(tla_bits exponent) {
    return TLA_V(as_vector)((exponent + TLA_BIAS) << TLA_FRACTION_BITS);
}

TLA_INLINE tla_vector TLA_V(least_normal)(void) { return TLA_V(power_of_two)(TLA_V(splat_bits)(1 - TLA_BIAS)); }

TLA_INLINE tla_bits TLA_V(clamp)(tla_bits x, int bound) {
    return TLA_V(larger)(TLA_V(smaller)(x, TLA_V(splat_bits)(bound)), TLA_V(splat_bits)(-bound));
}

// Powers of two: `down` brings numbers up to a given magnitude near 1, and `up` takes them back.
typedef struct {
    tla_vector down, up;
} TLA_V(scaling);

TLA_INLINE TLA_V(scaling) TLA_V(scaling_for)(tla_bits magnitude) {
    const tla_bits exponent = TLA_V(clamp)((magnitude >> TLA_FRACTION_BITS) - TLA_BIAS, TLA_BIAS - 1);
    const TLA_V(scaling) scaling = {TLA_V(power_of_two)(-exponent), TLA_V(power_of_two)(exponent)};
    return scaling;
}

// An entry of A/2 + A'/2. It neither overflows nor changes a symmetric matrix.
TLA_INLINE tla_vector TLA_V(symmetric_part)(tla_vector below, tla_vector above) {
    const tla_vector weight = tla_splat(TLA_LITERAL(0.5));
    return tla_select(below == above, below, tla_vfma(weight, below, tla_vmul(weight, above)));
}

// The exponent of a subnormal number too. Zero's is far below any other.
TLA_INLINE tla_bits TLA_V(true_exponent)(tla_vector x) {
    const tla_bits lifted = TLA_V(exponent)(tla_vmul(x, tla_splat(1 / TLA_EPSILON))) - TLA_FRACTION_BITS;
    const tla_bits exponent = TLA_V(select_bits)(TLA_V(exponent)(x) == -TLA_BIAS, lifted, TLA_V(exponent)(x));
    return TLA_V(select_bits)(x == tla_splat(0), TLA_V(splat_bits)(-8 * TLA_BIAS), exponent);
}

// x times any power of two.
TLA_INLINE tla_vector TLA_V(shifted)(tla_vector x, tla_bits exponent) {
    const tla_bits last = TLA_V(clamp)(exponent, TLA_BIAS - 1), second = TLA_V(clamp)(exponent - last, TLA_BIAS - 1);
    const tla_vector first = TLA_V(power_of_two)(TLA_V(clamp)(exponent - last - second, TLA_BIAS - 1));
    return tla_vmul(tla_vmul(tla_vmul(x, first), TLA_V(power_of_two)(second)), TLA_V(power_of_two)(last));
}

// The larger of `largest` and |x|, or a NaN if either is one.
TLA_INLINE tla_vector TLA_V(outweigh)(tla_vector largest, tla_vector x) {
    return TLA_V(as_vector)(TLA_V(larger)(TLA_V(as_bits)(largest), TLA_V(as_bits)(tla_vabs(x))));
}
