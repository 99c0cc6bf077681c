// One-thread LL' + VV' and LL' - VV'. Each column of V is rotated into L, where rotation j zeroes its entry j against
// L's diagonal. So k columns at once give the bits of k calls, and the rotations may come in any order that keeps both
// j and V's columns ascending.
//
// Adding takes Givens' rotations. Subtracting takes hyperbolic ones in their mixed form, which is the stable one: it
// rotates back from the new entry of L.

typedef struct {
    tla_vector cosine, sine, secant;  // the last only to subtract
} TLA_V(update_rotation);

// Replaces the diagonal entry. Where LL' - VV' is not definite, that is then not positive.
TLA_INLINE TLA_V(update_rotation) TLA_V(rotation_onto)(tla_vector *diagonal, tla_vector v, bool subtract) {
    const TLA_V(scaling) scaling = TLA_V(scaling_for)(TLA_V(as_bits)(TLA_V(outweigh)(tla_vabs(*diagonal), v)));
    const tla_vector x = tla_vmul(*diagonal, scaling.down), y = tla_vmul(v, scaling.down);
    const tla_vector root =
        tla_vsqrt(subtract ? tla_vmul(tla_vfma(*diagonal, scaling.down, -y), tla_vfma(*diagonal, scaling.down, y))
                           : tla_vfma(x, x, tla_vmul(y, y)));
    *diagonal = tla_vmul(root, scaling.up);
    if (subtract) return TLA_MAKE(TLA_V(update_rotation)){root / x, y / x, x / root};
    return TLA_MAKE(TLA_V(update_rotation)){x / root, y / root, tla_splat(0)};
}

TLA_INLINE void TLA_V(rotate_into)(TLA_V(update_rotation) r, bool subtract, tla_vector *l, tla_vector *v) {
    const tla_vector old = *l;
    *l = subtract ? tla_vmul(tla_vfnma(r.sine, *v, old), r.secant) : tla_vfma(r.sine, *v, tla_vmul(r.cosine, old));
    *v = tla_vfnma(r.sine, subtract ? *l : old, tla_vmul(r.cosine, *v));
}

// A rotation waits for a root and a division of the one before, so those that don't depend on each other go together.
TLA_INLINE void TLA_V(rotate_in_waves)(int n, int k, tla_vector *l, tla_vector *v, const bool subtract) {
    TLA_UNROLL_SMALL
    for (int wave = 0; wave < n + k - 1; wave++) {
        TLA_UNROLL_SMALL
        for (int j = 0; j < n; j++) {
            const int col = wave - j;
            if (col < 0 || col >= k) continue;
            const TLA_V(update_rotation) r = TLA_V(rotation_onto)(l + (j * n + j), v[j * k + col], subtract);
            TLA_UNROLL_SMALL
            for (int i = j + 1; i < n; i++) TLA_V(rotate_into)(r, subtract, l + (i * n + j), v + (i * k + col));
        }
    }
}

// v is n x k, and is overwritten. `mode` is TLA_ADD or TLA_SUBTRACT. A factor that has failed stays so.
TLA_INLINE void TLA_V(lane_cholesky_update)(int n, int k, tla_vector *l, tla_mask *info, tla_vector *v, int mode) {
    if (mode == TLA_SUBTRACT)
        TLA_V(rotate_in_waves)(n, k, l, v, true);
    else
        TLA_V(rotate_in_waves)(n, k, l, v, false);
    TLA_UNROLL_SMALL
    for (int j = 0; j < n; j++) {
        const tla_mask had_failed = (*info != 0) & ((*info <= j + 1) | (tla_splat_int(j + 1) == n));
        l[j * n + j] = tla_select(had_failed, tla_splat(0), l[j * n + j]);
    }
    *info = TLA_V(check_lanes)(n, l);
}
