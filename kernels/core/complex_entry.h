// The operations of entry.h on complex entries. Their order is part of every result's bits.

TLA_INLINE tla_entry TLA_V(lane)(tla_vector z, int lane) {
    return TLA_P(from_parts)(TLA_RV(lane)(tla_re(z), lane), TLA_RV(lane)(tla_im(z), lane));
}

TLA_INLINE tla_vector tla_select(tla_mask where, tla_vector yes, tla_vector no) {
    return TLA_V(from_parts)(tla_rselect(where, tla_re(yes), tla_re(no)), tla_rselect(where, tla_im(yes), tla_im(no)));
}

TLA_ALWAYS_INLINE tla_vector tla_vadd(tla_vector a, tla_vector b) {
    return TLA_V(from_parts)(tla_re(a) + tla_re(b), tla_im(a) + tla_im(b));
}
TLA_ALWAYS_INLINE tla_vector tla_vsub(tla_vector a, tla_vector b) {
    return TLA_V(from_parts)(tla_re(a) - tla_re(b), tla_im(a) - tla_im(b));
}
TLA_ALWAYS_INLINE tla_vector tla_vneg(tla_vector z) { return TLA_V(from_parts)(-tla_re(z), -tla_im(z)); }
TLA_ALWAYS_INLINE tla_vector tla_vconj(tla_vector z) { return TLA_V(from_parts)(tla_re(z), -tla_im(z)); }

// A product takes a's real part first, and then its imaginary part. So ab and ba may round differently.
TLA_INLINE tla_vector tla_vmul(tla_vector a, tla_vector b) {
    return TLA_V(from_parts)(tla_rvfnma(tla_im(a), tla_im(b), tla_rvmul(tla_re(a), tla_re(b))),
                             tla_rvfma(tla_im(a), tla_re(b), tla_rvmul(tla_re(a), tla_im(b))));
}

TLA_INLINE tla_vector tla_vfma(tla_vector a, tla_vector b, tla_vector c) {
    const tla_reals re = tla_rvfma(tla_re(a), tla_re(b), tla_re(c)), im = tla_rvfma(tla_re(a), tla_im(b), tla_im(c));
    return TLA_V(from_parts)(tla_rvfnma(tla_im(a), tla_im(b), re), tla_rvfma(tla_im(a), tla_re(b), im));
}

TLA_INLINE tla_vector tla_vfnma(tla_vector a, tla_vector b, tla_vector c) {
    const tla_reals re = tla_rvfnma(tla_re(a), tla_re(b), tla_re(c)), im = tla_rvfnma(tla_re(a), tla_im(b), tla_im(c));
    return TLA_V(from_parts)(tla_rvfma(tla_im(a), tla_im(b), re), tla_rvfnma(tla_im(a), tla_re(b), im));
}

TLA_INLINE tla_vector TLA_V(inner_fma)(tla_vector a, tla_vector b, tla_vector c) {
    const tla_reals re = tla_rvfma(tla_re(a), tla_re(b), tla_re(c)), im = tla_rvfma(tla_re(a), tla_im(b), tla_im(c));
    return TLA_V(from_parts)(tla_rvfma(tla_im(a), tla_im(b), re), tla_rvfnma(tla_im(a), tla_re(b), im));
}

TLA_INLINE tla_vector TLA_V(inner_fnma)(tla_vector a, tla_vector b, tla_vector c) {
    const tla_reals re = tla_rvfnma(tla_re(a), tla_re(b), tla_re(c)), im = tla_rvfnma(tla_re(a), tla_im(b), tla_im(c));
    return TLA_V(from_parts)(tla_rvfnma(tla_im(a), tla_im(b), re), tla_rvfma(tla_im(a), tla_re(b), im));
}

TLA_ALWAYS_INLINE tla_mask TLA_V(equal)(tla_vector a, tla_vector b) {
    return TLA_RV(equal)(tla_re(a), tla_re(b)) & TLA_RV(equal)(tla_im(a), tla_im(b));
}
TLA_ALWAYS_INLINE tla_mask TLA_V(is_zero)(tla_vector z) { return TLA_V(equal)(z, tla_splat(0)); }
TLA_ALWAYS_INLINE tla_mask TLA_V(is_nonzero)(tla_vector z) {
    return TLA_RV(is_nonzero)(tla_re(z)) | TLA_RV(is_nonzero)(tla_im(z));
}

TLA_ALWAYS_INLINE tla_vector TLA_V(from_real)(tla_reals x) { return TLA_V(from_parts)(x, tla_rsplat(0)); }
TLA_INLINE tla_vector tla_vscaled(tla_reals factor, tla_vector z) {
    return TLA_V(from_parts)(tla_rvmul(factor, tla_re(z)), tla_rvmul(factor, tla_im(z)));
}
TLA_INLINE tla_vector TLA_V(add_scaled)(tla_reals factor, tla_vector z, tla_vector sum) {
    return TLA_V(from_parts)(tla_rvfma(factor, tla_re(z), tla_re(sum)), tla_rvfma(factor, tla_im(z), tla_im(sum)));
}
TLA_ALWAYS_INLINE tla_vector TLA_V(divide_by_real)(tla_vector z, tla_reals divisor) {
    return TLA_V(from_parts)(tla_re(z) / divisor, tla_im(z) / divisor);
}

TLA_INLINE tla_reals TLA_V(add_squared)(tla_vector z, tla_reals sum) {
    return tla_rvfma(tla_im(z), tla_im(z), tla_rvfma(tla_re(z), tla_re(z), sum));
}

// |re| + |im|. Where only that sum overflows, it is the largest finite number.
TLA_INLINE tla_reals TLA_V(size)(tla_vector z) {
    const tla_reals re = tla_rvabs(tla_re(z)), im = tla_rvabs(tla_im(z)), sum = re + im, most = tla_rsplat(TLA_LARGEST);
    return tla_rselect((sum > most) & (re <= most) & (im <= most), most, tla_rvabs(sum));  // a NaN has any sign
}

// Half of |re| + |im| cannot overflow, but may vanish.
TLA_INLINE tla_bits TLA_V(pivot_key)(tla_vector z) {
    const tla_reals re = tla_rvabs(tla_re(z)), im = tla_rvabs(tla_im(z)), half_one = tla_rsplat(TLA_LITERAL(0.5));
    const tla_reals halved = tla_rvfma(half_one, re, tla_rvmul(half_one, im));
    return TLA_RV(magnitude)(tla_rselect(halved == tla_rsplat(0), re + im, halved));
}

// Brings the larger part near 1, so that squares neither overflow nor vanish.
TLA_INLINE TLA_RV(scaling) TLA_V(own_scaling)(tla_vector z) {
    return TLA_RV(scaling_for)(TLA_RV(as_bits)(TLA_RV(outweigh)(tla_rvabs(tla_re(z)), tla_im(z))));
}

TLA_INLINE tla_reals tla_vabs(tla_vector z) {
    const TLA_RV(scaling) scaling = TLA_V(own_scaling)(z);
    return tla_rvmul(scaling.up, tla_vsqrt(TLA_V(add_squared)(tla_vscaled(scaling.down, z), tla_rsplat(0))));
}

TLA_ALWAYS_INLINE tla_reals TLA_V(signed_abs)(tla_vector z) { return tla_vabs(z); }

TLA_INLINE tla_vector TLA_V(sign)(tla_vector z) {
    const tla_vector scaled = tla_vscaled(TLA_V(own_scaling)(z).down, z);
    return tla_select(TLA_V(is_zero)(z), TLA_V(from_real)(tla_rsplat(1)),
                      TLA_V(divide_by_real)(scaled, tla_vsqrt(TLA_V(add_squared)(scaled, tla_rsplat(0)))));
}

// In two steps, since the least power of two that it may take is no normal number.
TLA_INLINE tla_vector TLA_V(fraction)(tla_vector normal) {
    const tla_bits exponent = TLA_RV(exponent)(TLA_V(size)(normal)), first = exponent >> 1;
    return tla_vscaled(TLA_RV(power_of_two)(first - exponent), tla_vscaled(TLA_RV(power_of_two)(-first), normal));
}

// Smith's division: z / d = zu / du, where u is d's conjugate over its larger part. So a real d divides as it would
// among the reals. u also has a power of two that brings du below 1, so that zu overflows only with the quotient.
typedef struct {
    tla_vector u;
    tla_reals du;
} TLA_V(divisor);

TLA_INLINE TLA_V(divisor) TLA_V(divisor_of)(tla_vector d) {
    const tla_mask is_steep = tla_rvabs(tla_im(d)) > tla_rvabs(tla_re(d));
    const tla_reals larger = tla_rselect(is_steep, tla_im(d), tla_re(d)),
                    smaller = tla_rselect(is_steep, tla_re(d), tla_im(d));
    const tla_reals ratio = smaller / larger;
    const tla_reals down = TLA_RV(power_of_two)(-TLA_RV(clamp)(TLA_RV(exponent)(larger) + 2, TLA_BIAS - 1));
    const tla_reals lesser = tla_rvmul(down, ratio);
    const TLA_V(divisor) divisor = {
        TLA_V(from_parts)(tla_rselect(is_steep, lesser, down), -tla_rselect(is_steep, down, lesser)),
        tla_rvfma(smaller, lesser, tla_rvmul(down, larger))};
    return divisor;
}

TLA_INLINE tla_vector TLA_V(divide_by)(tla_vector z, TLA_V(divisor) divisor) {
    return TLA_V(divide_by_real)(tla_vmul(z, divisor.u), divisor.du);
}

TLA_INLINE tla_vector tla_vdivide(tla_vector z, tla_vector divisor) {
    return TLA_V(divide_by)(z, TLA_V(divisor_of)(divisor));
}
