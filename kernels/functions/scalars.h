// The functions of an eigenvalue, and their divided differences. They rest on fma alone, so that every device agrees.

typedef struct {
    TLA_P(bits) function;  // a tla_matrix_function. As an int, it would leave padding that driver 535 mishandles
    tla_real power;
} TLA_V(function);

TLA_INLINE tla_reals TLA_V(within)(tla_reals x, int bound) {
    const tla_reals most = tla_rsplat((tla_real)bound), below = tla_rselect(x < most, x, most);
    return tla_rselect(below > -most, below, -most);
}

// The integer nearest to a small xy.
TLA_INLINE tla_bits TLA_V(nearest_to_product)(tla_reals x, tla_real y) {
    return TLA_V(as_bits)(tla_rvfma(x, tla_rsplat(y), TLA_V(carrier)())) - TLA_V(as_bits)(TLA_V(carrier)());
}

// (e^x - 1) / x for |x| <= 1/2, by Taylor's series. Its even and odd terms are two chains, which overlap in time.
TLA_INLINE tla_reals TLA_V(exp_slope)(tla_reals x) {
    const tla_reals square = tla_rvmul(x, x);
    tla_reals even = tla_rsplat(0), odd = even;
    tla_long factorial = TLA_BITS == 64 ? 87178291200 : 40320;
    TLA_UNROLL
    for (int done = 0; done < (TLA_BITS == 64 ? 7 : 4); done++) {
        const int k = (TLA_BITS == 64 ? 14 : 8) - 2 * done;
        odd = tla_rvfma(odd, square, tla_rsplat(1 / (tla_real)factorial));
        factorial /= k;
        even = tla_rvfma(even, square, tla_rsplat(1 / (tla_real)factorial));
        factorial /= k - 1;
    }
    return tla_rvfma(odd, x, even);
}

// e^x 2^twos.
TLA_INLINE tla_reals TLA_V(shifted_exp)(tla_reals x, tla_bits twos) {
    x = TLA_V(within)(x, 8 * TLA_BIAS);
    const tla_bits more = TLA_V(nearest_to_product)(x, TLA_LITERAL(1.4426950408889634));
    const tla_reals k = TLA_V(whole_real)(more);
    const tla_reals rest = tla_rvfnma(k, tla_rsplat(TLA_LN2_LOW), tla_rvfnma(k, tla_rsplat(TLA_LN2_HIGH), x));
    const TLA_V(long_product) value = {tla_rvfma(rest, TLA_V(exp_slope)(rest), tla_rsplat(1)), twos + more};
    return TLA_V(value_of)(value);
}

TLA_INLINE TLA_V(long_product) TLA_V(split)(tla_reals x) { return TLA_V(times)(TLA_V(empty_product)(), x); }

TLA_INLINE tla_reals TLA_V(logarithm)(tla_reals x) {
    return tla_rselect(TLA_V(is_positive)(x), TLA_V(log_of)(TLA_V(split)(x)), TLA_V(nan)());
}

// From 1 / eps on, every real is an integer. Below that, adding it rounds to one.
TLA_INLINE bool TLA_V(is_integer)(tla_real x) {
    const tla_real size = tla_rabs(x), large = 1 / TLA_EPSILON;
    return size >= large || (size + large) - large == size;
}

// x^(p - less), where `less` is 0 or 1. With |x| = m 2^e, the integer part of pe stays out of the exponential, so the
// error does not grow with e.
TLA_INLINE tla_reals TLA_V(raised)(tla_reals x, tla_real p, int less) {
    TLA_V(long_product) m = TLA_V(split)(x);
    const tla_bits e = m.exponent;
    m.exponent = TLA_V(splat_bits)(0);
    const tla_reals log_m = TLA_V(log_of)(m), power = tla_rsplat(p), real_e = TLA_V(whole_real)(e);
    const tla_bits twos = TLA_V(nearest_to_product)(TLA_V(within)(tla_rvmul(power, real_e), 4 * TLA_BIAS), 1);
    const tla_reals left = tla_rvfma(power, real_e, -TLA_V(whole_real)(twos));
    const tla_reals rest = tla_rvfma(left, tla_rsplat(TLA_LITERAL(0.6931471805599453)), less ? -log_m : tla_rsplat(0));
    const tla_reals size = TLA_V(shifted_exp)(tla_rvfma(power, log_m, rest), less ? twos - e : twos);

    const bool is_even = TLA_V(is_integer)(tla_rmul(p, TLA_LITERAL(0.5))) != (less != 0);
    const tla_reals of_negative = !TLA_V(is_integer)(p) ? TLA_V(nan)() : is_even ? size : -size;
    const tla_real of_zero = p > (tla_real)less ? 0 : p == (tla_real)less ? 1 : TLA_P(infinity)();
    return tla_rselect(x == tla_rsplat(0), tla_rsplat(of_zero), tla_rselect(x < tla_rsplat(0), of_negative, size));
}

// Where the domain ends at zero, an eigenvalue that is below it by no more than rounding becomes zero. `ends` is the
// larger size of the first and the last of all n.
TLA_INLINE tla_reals TLA_V(into_domain)(TLA_V(function) f, tla_reals w, int n, tla_reals ends) {
    if (f.function == TLA_EXP || (f.function == TLA_POWER && TLA_V(is_integer)(f.power))) return w;
    const tla_reals rounding = tla_rvmul(tla_rsplat(tla_rmul((tla_real)tla_max(n, 8), TLA_EPSILON)), ends);
    return tla_rselect((w <= tla_rsplat(0)) & (w >= -rounding), tla_rsplat(0), w);
}

// f(w), or NaN where either is not finite. For a gradient, a power is lowered by one, since w^p may be out of range
// where its slope is not.
TLA_LANE_FUNCTION tla_reals TLA_V(value_at)(TLA_V(function) f, tla_reals w, bool for_gradient) {
    tla_reals value = TLA_V(nan)();
    if (f.function == TLA_SQRT) value = tla_vsqrt(w);
    if (f.function == TLA_RSQRT) value = tla_rsplat(1) / tla_vsqrt(w);
    if (f.function == TLA_LOG) value = TLA_V(logarithm)(w);
    if (f.function == TLA_EXP) value = TLA_V(shifted_exp)(w, TLA_V(splat_bits)(0));
    if (f.function == TLA_POWER && TLA_P(is_finite)(f.power))
        value = TLA_V(raised)(w, f.power, for_gradient && f.power != 0);
    return tla_rselect(TLA_V(is_finite)(w) & TLA_V(is_finite)(value), value, TLA_V(nan)());
}

// (f(a) - f(b)) / (a - b), or f'(a) where they are equal, from their value_at for a gradient. No form of it subtracts
// two values that are close.
TLA_LANE_FUNCTION tla_reals TLA_V(divided_difference)(TLA_V(function) f, tla_reals a, tla_reals of_a, tla_reals b,
                                                      tla_reals of_b) {
    const tla_reals one = tla_rsplat(1), small = tla_rsplat(TLA_LITERAL(0.5));
    const tla_reals size_a = tla_rvabs(a), size_b = tla_rvabs(b);
    const tla_mask swaps =
        (size_a < size_b) | ((size_a == size_b) & (a < b));  // so that the order given changes no bit
    TLA_V(swap_where)(swaps, &a, &b);
    TLA_V(swap_where)(swaps, &of_a, &of_b);
    if (f.function == TLA_SQRT) return one / (of_a + of_b);
    if (f.function == TLA_RSQRT) return -tla_rvmul(tla_rvmul(of_a, of_b), tla_rvmul(of_a, of_b / (of_a + of_b)));
    const tla_reals plain = (of_a - of_b) / (a - b);
    if (f.function == TLA_EXP)
        return tla_rselect(tla_rvabs(b - a) < small, tla_rvmul(of_a, TLA_V(exp_slope)(b - a)), plain);

    // The rounding of the ratio is harmless, since its logarithm and its distance from 1 both have it.
    const tla_reals ratio = tla_rselect(a == b, one, b / a), log_ratio = TLA_V(logarithm)(ratio);
    const tla_reals log_slope = tla_rselect(ratio == one, one, log_ratio / (ratio - one));
    const tla_mask underflows = tla_rvabs(ratio) < TLA_V(least_normal)();
    if (f.function == TLA_LOG) return tla_rselect(underflows, plain, log_slope / a);
    if (f.power == 0) return of_a - of_b;
    const tla_reals power = tla_rsplat(f.power), exponent = tla_rvmul(power, log_ratio);
    const tla_reals close = tla_rvmul(tla_rvmul(power, of_a), tla_rvmul(TLA_V(exp_slope)(exponent), log_slope));
    const tla_reals distant =
        tla_rselect(underflows, of_a - tla_rvmul(of_b, b) / a, tla_rvfnma(of_b, ratio, of_a) / (one - ratio));
    return tla_rselect(tla_rvabs(exponent) < small, close, distant);
}
