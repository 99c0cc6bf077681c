// One-thread LL' + VV' and LL' - VV'. Each column of V is rotated into L, where rotation j zeroes its entry j against
// L's diagonal. So k columns at once give the bits of k calls, and the rotations may come in any order that keeps both
// j and V's columns ascending.
//
// Adding takes Givens' rotations. Subtracting takes hyperbolic ones in their mixed form, which is the stable one: it
// rotates back from the new entry of L. Both take a diagonal of either sign, and adding takes a zero there.
//
// An update that may fail first keeps a copy of L: the diagonal apart, and the rest in place of the zeros above it.

typedef struct {
    tla_reals cosine;
    tla_vector sine;
    tla_reals secant;  // only to subtract
} TLA_V(update_rotation);

// Replaces the diagonal entry. Where LL' - VV' is not definite, that is then not positive.
TLA_INLINE TLA_V(update_rotation) TLA_V(rotation_onto)(tla_vector *diagonal, tla_vector v, bool subtract) {
    const tla_reals old = TLA_V(real_part)(*diagonal), zero = tla_rsplat(0);
    const TLA_V(scaling) scaling = TLA_V(scaling_for)(TLA_V(as_bits)(TLA_V(outweigh)(tla_rvabs(old), v)));
    const tla_vector y = tla_vscaled(scaling.down, v);
    const tla_reals x = tla_rvmul(old, scaling.down), abs_y = TLA_V(signed_abs)(y);
    const tla_reals root =
        tla_vsqrt(subtract ? tla_rvmul(tla_rvfma(old, scaling.down, -abs_y), tla_rvfma(old, scaling.down, abs_y))
                           : tla_rvfma(x, x, tla_rvmul(abs_y, abs_y)));
    *diagonal = TLA_V(from_real)(tla_rvmul(root, scaling.up));
    if (subtract) return TLA_MAKE(TLA_V(update_rotation)){root / x, TLA_V(divide_by_real)(y, x), x / root};
    const tla_mask idle = root == zero;
    const TLA_V(update_rotation) r = {tla_rselect(idle, tla_rsplat(1), x / root),
                                      tla_select(idle, tla_splat(0), TLA_V(divide_by_real)(y, root)), zero};
    return r;
}

TLA_INLINE void TLA_V(rotate_into)(TLA_V(update_rotation) r, bool subtract, tla_vector *l, tla_vector *v) {
    const tla_vector old = *l;
    *l = subtract ? tla_vscaled(r.secant, tla_vfnma(tla_vconj(r.sine), *v, old))
                  : tla_vfma(tla_vconj(r.sine), *v, tla_vscaled(r.cosine, old));
    *v = tla_vfnma(r.sine, subtract ? *l : old, tla_vscaled(r.cosine, *v));
}

// The share of a square that rounding alone can leave of it, when all is subtracted.
#define TLA_DOWNDATE_NOISE (64 * TLA_EPSILON)

// The product of one column's squared cosines is what it has `left` of the leading determinant. Errors grow by its
// reciprocal, so once it is down to rounding the pivot is that too, and becomes NaN. Returns what is left now.
TLA_INLINE tla_reals TLA_V(deplete)(tla_reals left, tla_reals cosine, tla_vector *diagonal) {
    left = tla_rvmul(left, tla_rvmul(cosine, cosine));
    *diagonal = tla_select(left > tla_rsplat(TLA_DOWNDATE_NOISE), *diagonal, TLA_V(nan)());
    return left;
}

// Whether a downdate's `diagonal` is more than the rounding of its `given` value, and of V's `largest` entry in that
// row.
TLA_INLINE tla_mask TLA_V(is_left_standing)(tla_vector diagonal, tla_vector given, tla_reals largest) {
    const tla_reals pivot = tla_rvabs(TLA_V(real_part)(diagonal)), old = TLA_V(real_part)(given), one = tla_rsplat(1);
    const tla_reals share = pivot / old, left = tla_rvmul(share, share);
    const tla_reals taken = tla_vsqrt(tla_rvabs(tla_rvfnma(share, share, one)));
    const tla_reals noise = tla_rvmul(tla_rsplat(TLA_DOWNDATE_NOISE), taken);
    return TLA_V(is_positive)(pivot) & (left > tla_rvmul(noise, TLA_RV(outweigh)(one, largest / old)));
}

// Adding can only overflow, or meet a NaN.
TLA_INLINE tla_mask TLA_V(may_fail_to_add)(tla_reals largest) {
    return (largest < TLA_V(power_of_two)(TLA_V(splat_bits)(TLA_BIAS - TLA_FRACTION_BITS))) == 0;
}

// A rotation waits for a root and a division of the one before, so those that don't depend on each other go together.
// What a column has left takes the place of the entry that it has just lost.
TLA_INLINE void TLA_V(rotate_in_waves)(int n, int k, tla_vector *l, tla_vector *v, const bool subtract) {
    TLA_UNROLL_SMALL
    for (int wave = 0; wave < n + k - 1; wave++) {
        TLA_UNROLL_SMALL
        for (int j = 0; j < n; j++) {
            const int col = wave - j;
            if (col < 0 || col >= k) continue;
            const TLA_V(update_rotation) r = TLA_V(rotation_onto)(l + (j * n + j), v[j * k + col], subtract);
            if (subtract) {
                const tla_reals left = j > 0 ? TLA_V(real_part)(v[(j - 1) * k + col]) : tla_rsplat(1);
                v[j * k + col] = TLA_V(from_real)(TLA_V(deplete)(left, r.cosine, l + (j * n + j)));
            }
            TLA_UNROLL_SMALL
            for (int i = j + 1; i < n; i++) TLA_V(rotate_into)(r, subtract, l + (i * n + j), v + (i * k + col));
        }
    }
}

TLA_INLINE void TLA_V(keep_above)(int n, tla_vector *l, tla_mask where) {
    TLA_UNROLL_SMALL
    for (int i = 1; i < n; i++) {
        TLA_UNROLL_SMALL
        for (int j = 0; j < i; j++) l[j * n + i] = tla_select(where, l[i * n + j], l[j * n + i]);
    }
}

// Drops the copy where there is one, and first brings it back where the update has failed.
TLA_INLINE void TLA_V(drop_kept)(int n, tla_vector *l, const tla_vector *diagonal, tla_mask kept, tla_mask failed) {
    const tla_mask back = kept & failed;
    TLA_UNROLL_SMALL
    for (int i = 0; i < n; i++) {
        l[i * n + i] = tla_select(back, diagonal[i], l[i * n + i]);
        TLA_UNROLL_SMALL
        for (int j = 0; j < i; j++) {
            l[i * n + j] = tla_select(back, l[j * n + i], l[i * n + j]);
            l[j * n + i] = tla_select(kept, tla_splat(0), l[j * n + i]);
        }
    }
}

// v is n x k, and is overwritten. `mode` is TLA_ADD or TLA_SUBTRACT. A factor that has failed stays as it is.
TLA_INLINE void TLA_V(lane_cholesky_update)(int n, int k, tla_vector *l, tla_mask *info, tla_vector *v, int mode) {
    const bool subtract = mode == TLA_SUBTRACT;
    const tla_mask had_failed = TLA_V(is_whole_triangle)(n, *info) == 0;
    tla_vector old[TLA_LANE_MAX_N];
    tla_reals largest[TLA_LANE_MAX_N];
    tla_mask kept = had_failed | (tla_splat_int(subtract) != 0), failure = tla_splat_int(0);
    TLA_UNROLL_SMALL
    for (int j = 0; j < n; j++) {
        old[j] = l[j * n + j];
        largest[j] = TLA_V(largest_of_run)(TLA_MAKE(TLA_V(run)){v + j * k, 1}, k);
        kept |= TLA_V(may_fail_to_add)(largest[j]);
    }
    if (TLA_V(any)(kept)) TLA_V(keep_above)(n, l, kept);
    if (subtract) {
        TLA_V(rotate_in_waves)(n, k, l, v, true);
        TLA_UNROLL_SMALL
        for (int j = 0; j < n; j++)
            failure = TLA_V(first_failure)(failure, TLA_V(is_left_standing)(l[j * n + j], old[j], largest[j]), j);
    } else {
        TLA_V(rotate_in_waves)(n, k, l, v, false);
    }
    const tla_mask found = tla_select_int(failure != 0, failure, TLA_V(triangle_info_lanes)(n, l));
    *info = tla_select_int(had_failed, *info, found);
    if (TLA_V(any)(kept)) TLA_V(drop_kept)(n, l, old, kept, TLA_V(is_whole_triangle)(n, *info) == 0);
}
