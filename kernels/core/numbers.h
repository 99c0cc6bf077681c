// Magnitudes and powers of two, read from a number's bits so that every device agrees.

TLA_INLINE tla_reals TLA_V(infinity)(void) { return tla_rsplat((tla_real)INFINITY); }
TLA_INLINE tla_vector TLA_V(nan)(void) { return TLA_V(from_real)(tla_rsplat((tla_real)NAN)); }
TLA_INLINE tla_vector TLA_V(one)(void) { return TLA_V(from_real)(tla_rsplat(1)); }

TLA_INLINE tla_mask TLA_V(is_finite)(tla_vector x) {
    tla_mask finite = tla_rvabs(tla_re(x)) < TLA_V(infinity)();
    if (!TLA_IS_REAL) finite &= tla_rvabs(tla_im(x)) < TLA_V(infinity)();
    return TLA_V(plain_mask)(finite);
}

// What LU, QR and the triangular solves accept on a diagonal, and what Cholesky does.
TLA_INLINE tla_mask TLA_V(is_divisor)(tla_vector x) { return TLA_V(is_nonzero)(x) & TLA_V(is_finite)(x); }
TLA_INLINE tla_mask TLA_V(is_positive)(tla_reals x) { return (x > tla_rsplat(0)) & TLA_RV(is_finite)(x); }

// An entry's size as an integer that orders as sizes do. All NaNs are equal, and larger than infinity.
TLA_INLINE tla_bits TLA_V(magnitude)(tla_vector x) {
    return TLA_V(smaller)(TLA_V(as_bits)(TLA_V(size)(x)), TLA_V(as_bits)(TLA_V(infinity)()) + 1);
}

#if TLA_IS_REAL
// The same for choosing a pivot. It only orders: a complex one is no size.
TLA_ALWAYS_INLINE tla_bits TLA_V(pivot_key)(tla_vector x) { return TLA_V(magnitude)(x); }
#endif

TLA_INLINE tla_bits TLA_V(exponent)(tla_reals x) {
    return (TLA_V(as_bits)(tla_rvabs(x)) >> TLA_FRACTION_BITS) - TLA_BIAS;
}

// For exponents of normal numbers.
TLA_INLINE tla_reals TLA_V(power_of_two)(tla_bits exponent) {
    return TLA_V(from_bits)((exponent + TLA_BIAS) << TLA_FRACTION_BITS);
}

TLA_INLINE tla_reals TLA_V(least_normal)(void) { return TLA_V(power_of_two)(TLA_V(splat_bits)(1 - TLA_BIAS)); }

// Adding a small integer to the bits of this constant adds it to the value, and the reverse.
TLA_INLINE tla_reals TLA_V(carrier)(void) { return tla_rsplat((tla_real)((tla_long)3 << (TLA_FRACTION_BITS - 1))); }

TLA_INLINE tla_reals TLA_V(whole_real)(tla_bits small) {
    return TLA_V(from_bits)(TLA_V(as_bits)(TLA_V(carrier)()) + small) - TLA_V(carrier)();
}

TLA_INLINE tla_bits TLA_V(clamp)(tla_bits x, int bound) {
    return TLA_V(larger)(TLA_V(smaller)(x, TLA_V(splat_bits)(bound)), TLA_V(splat_bits)(-bound));
}

// Powers of two: `down` brings numbers up to a given magnitude near 1, and `up` takes them back.
typedef struct {
    tla_reals down, up;
} TLA_V(scaling);

TLA_INLINE TLA_V(scaling) TLA_V(scaling_for)(tla_bits magnitude) {
    const tla_bits exponent = TLA_V(clamp)((magnitude >> TLA_FRACTION_BITS) - TLA_BIAS, TLA_BIAS - 1);
    const TLA_V(scaling) scaling = {TLA_V(power_of_two)(-exponent), TLA_V(power_of_two)(exponent)};
    return scaling;
}

// c + ab, or if `commuted`, a constant, c + ba.
TLA_ALWAYS_INLINE tla_vector TLA_V(ordered_fma)(tla_vector a, tla_vector b, tla_vector c, const bool commuted) {
    return commuted ? tla_vfma(b, a, c) : tla_vfma(a, b, c);
}
TLA_ALWAYS_INLINE tla_vector TLA_V(ordered_fnma)(tla_vector a, tla_vector b, tla_vector c, const bool commuted) {
    return commuted ? tla_vfnma(b, a, c) : tla_vfnma(a, b, c);
}

// An entry of A/2 + A'/2, from it and its mirror image. It neither overflows nor changes a symmetric matrix.
TLA_INLINE tla_vector TLA_V(symmetric_part)(tla_vector below, tla_vector above) {
#if TLA_IS_REAL
    const tla_reals weight = tla_rsplat(TLA_LITERAL(0.5));
    return tla_select(TLA_V(equal)(below, above), below, TLA_V(add_scaled)(weight, below, tla_vscaled(weight, above)));
#else  // part by part, so that a diagonal's real part does not depend on its imaginary one
    return TLA_V(from_parts)(TLA_RV(symmetric_part)(tla_re(below), tla_re(above)),
                             TLA_RV(symmetric_part)(tla_im(below), -tla_im(above)));
#endif
}

// The exponent of a subnormal number too. Zero's is far below any other.
TLA_INLINE tla_bits TLA_V(true_exponent)(tla_reals x) {
    const tla_bits lifted = TLA_V(exponent)(tla_rvmul(x, tla_rsplat(1 / TLA_EPSILON))) - TLA_FRACTION_BITS;
    const tla_bits exponent = TLA_V(select_bits)(TLA_V(exponent)(x) == -TLA_BIAS, lifted, TLA_V(exponent)(x));
    return TLA_V(select_bits)(x == tla_rsplat(0), TLA_V(splat_bits)(-8 * TLA_BIAS), exponent);
}

// x times any power of two.
TLA_INLINE tla_vector TLA_V(shifted)(tla_vector x, tla_bits exponent) {
    const tla_bits last = TLA_V(clamp)(exponent, TLA_BIAS - 1), second = TLA_V(clamp)(exponent - last, TLA_BIAS - 1);
    const tla_reals first = TLA_V(power_of_two)(TLA_V(clamp)(exponent - last - second, TLA_BIAS - 1));
    return tla_vscaled(TLA_V(power_of_two)(last), tla_vscaled(TLA_V(power_of_two)(second), tla_vscaled(first, x)));
}

// The larger of `largest` and x's size, or a NaN if either is one.
TLA_INLINE tla_reals TLA_V(outweigh)(tla_reals largest, tla_vector x) {
    return TLA_V(from_bits)(TLA_V(larger)(TLA_V(as_bits)(largest), TLA_V(as_bits)(TLA_V(size)(x))));
}
