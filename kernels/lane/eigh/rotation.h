// Jacobi's rotation, which makes a symmetric 2 x 2 block diagonal.

// A rotation by its sine and the tangent of half its angle, which keeps small angles accurate.
typedef struct {
    tla_vector sine, half_tangent;
} TLA_V(rotation);

TLA_INLINE void TLA_V(turn)(TLA_V(rotation) r, tla_vector *x, tla_vector *y) {
    const tla_vector p = *x, q = *y;
    *x = tla_vfnma(r.sine, tla_vfma(r.half_tangent, p, q), p);
    *y = tla_vfma(r.sine, tla_vfnma(r.half_tangent, q, p), q);
}

// The same, but a sine of zero changes nothing, not even the sign of a zero.
TLA_INLINE void TLA_V(rotate)(TLA_V(rotation) r, tla_vector *x, tla_vector *y) {
    const tla_mask skip = r.sine == tla_splat(0);
    tla_vector p = *x, q = *y;
    TLA_V(turn)(r, &p, &q);
    *x = tla_select(skip, *x, p);
    *y = tla_select(skip, *y, q);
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
    const TLA_V(jacobi_block) block = {tla_select(rotated, tla_vfnma(tangent, pq, pp), pp),
                                       tla_select(rotated, zero, pq),
                                       tla_select(rotated, tla_vfma(tangent, pq, qq), qq),
                                       {tla_select(rotated, tangent / secant, zero), tangent / (one + secant)},
                                       rotated};
    return block;
}
