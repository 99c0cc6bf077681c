// The elementary orthogonal transformations: Householder's reflector and Jacobi's rotation.

// I - tau vv' maps (head, x) to (beta, 0), where v = (1, ratio * down * x) and `down` is the scaling's.
typedef struct {
    tla_vector beta, tau, ratio;
} TLA_V(reflector);

// `largest` is the magnitude of x's largest entry, and `squares` the sum of the squares of down * x.
TLA_INLINE TLA_V(reflector)
    TLA_V(reflector_for)(tla_vector head, tla_bits largest, TLA_V(scaling) scaling, tla_vector squares) {
    const tla_vector zero = tla_splat(0), one = tla_splat(1), scaled = tla_vmul(head, scaling.down);
    const tla_vector norm = tla_vsqrt(tla_vfma(scaled, scaled, squares));
    const tla_vector beta = tla_select(head < zero, norm, -norm), gap = tla_vfma(head, scaling.down, -beta);
    const tla_mask identity = largest == 0;
    const TLA_V(reflector) h = {tla_select(identity, head, tla_vmul(beta, scaling.up)),
                                tla_select(identity, zero, -gap / beta), tla_select(identity, zero, one / gap)};
    return h;
}

// Whether a sum of products with an unscaled x, or the square of the head, may have overflowed or lost accuracy.
TLA_INLINE tla_mask TLA_V(is_unsafe)(tla_vector head, tla_vector sum) {
    const tla_bits exponent = TLA_V(exponent)(sum);
    const tla_mask huge_head = TLA_V(exponent)(head) >= TLA_BIAS / 2;
    return huge_head | (exponent != TLA_V(clamp)(exponent, TLA_BIAS / 2));
}

// Brings the norm of (head, x) to about 1 or less, so that x's product with a column is no larger than that column.
TLA_INLINE TLA_V(scaling) TLA_V(column_scaling)(tla_vector head, tla_bits largest, int length) {
    const tla_vector bound = tla_vmul(TLA_V(as_vector)(largest), tla_splat(tla_sqrt((tla_real)length)));
    return TLA_V(scaling_for)(TLA_V(larger)(TLA_V(magnitude)(head), TLA_V(magnitude)(bound)));
}

// A rotation by its sine and the tangent of half its angle, which keeps small angles accurate.
typedef struct {
    tla_vector sine, half_tangent;
} TLA_V(rotation);

TLA_INLINE void TLA_V(rotate)(TLA_V(rotation) r, tla_vector *x, tla_vector *y) {
    const tla_vector p = *x, q = *y;
    const tla_mask skip = r.sine == tla_splat(0);
    *x = tla_select(skip, p, tla_vfma(-r.sine, tla_vfma(r.half_tangent, p, q), p));
    *y = tla_select(skip, q, tla_vfma(r.sine, tla_vfma(-r.half_tangent, q, p), q));
}

// A symmetric 2 x 2 block after Jacobi's rotation, or as it was where its off-diagonal entry is negligible.
typedef struct {
    tla_vector pp, pq, qq;
    TLA_V(rotation) rotation;
    tla_mask rotated;
} TLA_V(jacobi_block);

TLA_INLINE tla_mask TLA_V(needs_rotation)(tla_vector pp, tla_vector pq, tla_vector qq) {
    const tla_vector mean = tla_vmul(tla_vsqrt(tla_vabs(pp)), tla_vsqrt(tla_vabs(qq)));
    return tla_vabs(pq) > tla_vmul(tla_splat(TLA_EPSILON), mean);
}

TLA_INLINE TLA_V(jacobi_block) TLA_V(diagonalize)(tla_vector pp, tla_vector pq, tla_vector qq) {
    const tla_vector zero = tla_splat(0), one = tla_splat(1);
    const tla_mask rotated = TLA_V(needs_rotation)(pp, pq, qq);
    const tla_vector theta = (qq - pp) / (pq + pq), size = tla_vabs(theta);
    const tla_vector root = tla_select(size > tla_splat(1 / TLA_EPSILON), size, tla_vsqrt(tla_vfma(size, size, one)));
    const tla_vector tangent = tla_select(theta < zero, -one, one) / (size + root);
    const tla_vector secant = tla_vsqrt(tla_vfma(tangent, tangent, one));
    const TLA_V(jacobi_block) block = {tla_select(rotated, tla_vfma(-tangent, pq, pp), pp),
                                       tla_select(rotated, zero, pq),
                                       tla_select(rotated, tla_vfma(tangent, pq, qq), qq),
                                       {tla_select(rotated, tangent / secant, zero), tangent / (one + secant)},
                                       rotated};
    return block;
}
