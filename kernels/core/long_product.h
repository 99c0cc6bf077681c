// A product of many numbers that cannot overflow on the way, and its logarithm.

typedef struct {
    tla_vector fraction;  // of magnitude in [1, 2)
    tla_bits exponent;
} TLA_V(long_product);

TLA_INLINE TLA_V(long_product) TLA_V(empty_product)(void) {
    const TLA_V(long_product) one = {tla_splat(1), TLA_V(splat_bits)(0)};
    return one;
}

TLA_INLINE tla_vector TLA_V(fraction)(tla_vector normal) {
    const tla_bits sign_and_fraction = TLA_V(as_bits)(normal) & ~TLA_V(as_bits)(TLA_V(infinity)());
    return TLA_V(as_vector)(sign_and_fraction | TLA_V(as_bits)(tla_splat(1)));
}

// x is finite and not zero.
TLA_INLINE TLA_V(long_product) TLA_V(times)(TLA_V(long_product) p, tla_vector x) {
    const tla_bits lift =
        TLA_V(select_bits)(TLA_V(exponent)(x) == -TLA_BIAS, TLA_V(splat_bits)(TLA_FRACTION_BITS), TLA_V(splat_bits)(0));
    const tla_vector normal = tla_vmul(x, TLA_V(power_of_two)(lift));
    const tla_vector product = tla_vmul(p.fraction, TLA_V(fraction)(normal));
    p.fraction = TLA_V(fraction)(product);
    p.exponent += TLA_V(exponent)(normal) - lift + TLA_V(exponent)(product);
    return p;
}

// The first of the two steps is exact, so a subnormal result is rounded once.
TLA_INLINE tla_vector TLA_V(value_of)(TLA_V(long_product) p) {
    const tla_bits exponent = TLA_V(clamp)(p.exponent, 2 * TLA_BIAS - 4), first = exponent >> 1;
    return tla_vmul(tla_vmul(p.fraction, TLA_V(power_of_two)(first)), TLA_V(power_of_two)(exponent - first));
}

// log |p|, from log f = 2 atanh((f - 1) / (f + 1)) with f between sqrt(1/2) and sqrt(2).
TLA_INLINE tla_vector TLA_V(log_of)(TLA_V(long_product) p) {
    const tla_vector one = tla_splat(1), f = tla_vabs(p.fraction);
    const tla_mask halve = f > tla_splat(TLA_LITERAL(1.4142135623730951));
    const tla_vector centre = tla_select(halve, tla_splat(2), one);
    const tla_vector s = (f - centre) / (f + centre), square = tla_vmul(s, s);
    tla_vector series = tla_splat(0);
    TLA_UNROLL
    for (int odd = 23; odd > 0; odd -= 2) series = tla_vfma(series, square, tla_splat((tla_real)2 / (tla_real)odd));

    // Adding a small integer to the bits of this constant adds it to the value.
    const tla_vector carrier = tla_splat((tla_real)((tla_long)3 << (TLA_FRACTION_BITS - 1)));
    const tla_vector exponent = TLA_V(as_vector)(TLA_V(as_bits)(carrier) + p.exponent) - carrier + (centre - one);
    const tla_vector log2_high = tla_splat(TLA_LITERAL(0.693359375));
    const tla_vector log2_low = tla_splat(TLA_LITERAL(-2.121944400546905827679e-4));
    return tla_vfma(exponent, log2_high, tla_vfma(exponent, log2_low, tla_vmul(s, series)));
}

// What the determinant routines return, given the signed product of a factor's diagonal.
typedef struct {
    tla_vector value, sign, log;
} TLA_V(determinant);

TLA_INLINE TLA_V(determinant) TLA_V(determinant_of)(TLA_V(long_product) p, tla_mask failed) {
    const tla_vector zero = tla_splat(0), sign = tla_select(p.fraction < zero, tla_splat(-1), tla_splat(1));
    const TLA_V(determinant) d = {tla_select(failed, zero, TLA_V(value_of)(p)), tla_select(failed, zero, sign),
                                  tla_select(failed, -TLA_V(infinity)(), TLA_V(log_of)(p))};
    return d;
}

// log det LL', given the product of L's diagonal.
TLA_INLINE tla_vector TLA_V(log_of_square)(TLA_V(long_product) p, tla_mask failed) {
    return tla_select(failed, TLA_V(nan)(), tla_vmul(tla_splat(2), TLA_V(log_of)(p)));
}
