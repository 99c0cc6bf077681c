// A product of many entries that cannot overflow on the way, and its logarithm.

typedef struct {
    tla_vector fraction;  // of a size in [1, 2)
    tla_bits exponent;
} TLA_V(long_product);

TLA_INLINE TLA_V(long_product) TLA_V(empty_product)(void) {
    const TLA_V(long_product) one = {TLA_V(one)(), TLA_V(splat_bits)(0)};
    return one;
}

// x is finite and not zero.
TLA_INLINE TLA_V(long_product) TLA_V(times)(TLA_V(long_product) p, tla_vector x) {
    const tla_bits lift = TLA_V(select_bits)(TLA_V(exponent)(TLA_V(size)(x)) == -TLA_BIAS,
                                             TLA_V(splat_bits)(TLA_FRACTION_BITS), TLA_V(splat_bits)(0));
    const tla_vector normal = tla_vscaled(TLA_V(power_of_two)(lift), x);
    const tla_vector product = tla_vmul(p.fraction, TLA_V(fraction)(normal));
    p.fraction = TLA_V(fraction)(product);
    p.exponent += TLA_V(exponent)(TLA_V(size)(normal)) - lift + TLA_V(exponent)(TLA_V(size)(product));
    return p;
}

// The first of the two steps is exact, so a subnormal result is rounded once.
TLA_INLINE tla_vector TLA_V(value_of)(TLA_V(long_product) p) {
    const tla_bits exponent = TLA_V(clamp)(p.exponent, 2 * TLA_BIAS - 4), first = exponent >> 1;
    return tla_vscaled(TLA_V(power_of_two)(exponent - first), tla_vscaled(TLA_V(power_of_two)(first), p.fraction));
}

// log 2 in two parts. The first is so short that its product with an exponent is exact.
#define TLA_LN2_HIGH TLA_LITERAL(0.693359375)
#define TLA_LN2_LOW TLA_LITERAL(-2.121944400546905827679e-4)

// log |p|, from log f = 2 atanh((f - 1) / (f + 1)) with f between sqrt(1/2) and sqrt(2).
TLA_INLINE tla_reals TLA_V(log_of)(TLA_V(long_product) p) {
    const tla_reals one = tla_rsplat(1), f = tla_vabs(p.fraction);
    const tla_mask halve = f > tla_rsplat(TLA_LITERAL(1.4142135623730951));
    const tla_reals centre = tla_rselect(halve, tla_rsplat(2), one);
    const tla_reals s = (f - centre) / (f + centre), square = tla_rvmul(s, s);
    tla_reals series = tla_rsplat(0);
    TLA_UNROLL
    for (int odd = 23; odd > 0; odd -= 2) series = tla_rvfma(series, square, tla_rsplat((tla_real)2 / (tla_real)odd));

    const tla_reals exponent = TLA_V(whole_real)(p.exponent) + (centre - one);
    return tla_rvfma(exponent, tla_rsplat(TLA_LN2_HIGH),
                     tla_rvfma(exponent, tla_rsplat(TLA_LN2_LOW), tla_rvmul(s, series)));
}

// What the determinant routines return, given the signed product of a factor's diagonal.
typedef struct {
    tla_vector value, sign;
    tla_reals log;
} TLA_V(determinant);

TLA_INLINE TLA_V(determinant) TLA_V(determinant_of)(TLA_V(long_product) p, tla_mask failed) {
    const tla_vector zero = tla_splat(0), sign = TLA_V(sign)(p.fraction);
    const TLA_V(determinant) d = {tla_select(failed, zero, TLA_V(value_of)(p)), tla_select(failed, zero, sign),
                                  tla_rselect(failed, -TLA_V(infinity)(), TLA_V(log_of)(p))};
    return d;
}

// log det LL', given the product of L's diagonal.
TLA_INLINE tla_reals TLA_V(log_of_square)(TLA_V(long_product) p, tla_mask failed) {
    return tla_rselect(failed, TLA_RV(nan)(), tla_rvmul(tla_rsplat(2), TLA_V(log_of)(p)));
}
