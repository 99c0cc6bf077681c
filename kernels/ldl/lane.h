// The rules that every form of PAP' = LDL' keeps: Bunch and Kaufman's choice of pivots, and the blocks of D.
//
// Column j's *rival* is the row r below the diagonal that has its largest magnitude. The pivot is the first that holds:
//
//   1. a_jj, unless it is too small for its column.
//   2. a_jj all the same, if column r has entries so much larger that nothing grows.
//   3. a_rr, unless it is too small for its column too.
//   4. The *pair* of rows j and r, a 2 x 2 block with one eigenvalue of each sign.
//
// A complex A is Hermitian, so a diagonal is only its real part. Rounding, or the caller, leaves junk in the other.

// With this share, (1 + sqrt 17) / 8, a pair lets the entries grow as much as two single pivots do.
TLA_INLINE tla_reals TLA_V(pivot_share)(tla_reals largest) {
    return tla_rvmul(tla_rsplat(TLA_LITERAL(0.6403882032022076)), largest);
}

// A NaN is never too small, and never makes another so.
TLA_INLINE tla_mask TLA_V(is_too_small)(tla_reals diagonal, tla_reals largest) {
    return tla_rvabs(diagonal) < TLA_V(pivot_share)(largest);
}

// Rule 2. The comparison is strict, so that a bound that underflows lets no zero through.
TLA_INLINE tla_mask TLA_V(is_harmless)(tla_reals diagonal, tla_reals largest, tla_reals rivals_largest) {
    return tla_rvabs(diagonal) > tla_rvmul(TLA_V(pivot_share)(largest), largest / rivals_largest);
}

// A pair with each row divided by its entry off the diagonal, which is never zero, and the reciprocal of that one's
// determinant.
typedef struct {
    tla_vector top, bottom;
    tla_reals scale;
} TLA_V(pair_of_d);

// `off` is in the top row. A row of L is solved for from the right, so with the transposed pair.
TLA_INLINE TLA_V(pair_of_d) TLA_V(divided_pair)(tla_reals top, tla_vector off, tla_reals bottom) {
    TLA_V(pair_of_d) pair = {tla_vdivide(TLA_V(from_real)(top), off),
                             tla_vdivide(TLA_V(from_real)(bottom), tla_vconj(off)), tla_rsplat(1)};
    pair.scale /= TLA_V(real_part)(tla_vfma(pair.top, pair.bottom, tla_vneg(TLA_V(one)())));
    return pair;
}

// In some lanes, solves with a pair for (x, y), which have been divided as it has.
TLA_INLINE void TLA_V(solve_pair)(tla_mask where, TLA_V(pair_of_d) pair, tla_vector *x, tla_vector *y) {
    const tla_vector upper = *x, lower = *y;
    *x = tla_select(where, tla_vscaled(pair.scale, tla_vfma(pair.bottom, upper, tla_vneg(lower))), upper);
    *y = tla_select(where, tla_vscaled(pair.scale, tla_vfma(pair.top, lower, tla_vneg(upper))), lower);
}

// A row of D, as its upper triangle has it: `before` lies above the diagonal entry, and `after` to its right.
typedef struct {
    tla_vector before;
    tla_reals diagonal;
    tla_vector after;
} TLA_V(row_of_d);

TLA_INLINE tla_mask TLA_V(begins_pair)(TLA_V(row_of_d) d) { return TLA_V(is_nonzero)(d.after); }
TLA_INLINE tla_mask TLA_V(ends_pair)(TLA_V(row_of_d) d) { return TLA_V(is_nonzero)(d.before); }

// What divides a row before solve_pair.
TLA_INLINE tla_vector TLA_V(divisor_in_row)(TLA_V(row_of_d) d) {
    const tla_vector single = TLA_V(from_real)(TLA_RV(unless_zero)(d.diagonal));
    return tla_select(TLA_V(begins_pair)(d), d.after, tla_select(TLA_V(ends_pair)(d), tla_vconj(d.before), single));
}

TLA_INLINE tla_mask TLA_V(is_finite_row)(TLA_V(row_of_d) d) {
    return TLA_RV(is_finite)(d.diagonal) & TLA_V(is_finite)(d.after);
}

TLA_INLINE tla_mask TLA_V(is_regular_row)(TLA_V(row_of_d) d) {
    return TLA_V(is_finite_row)(d) & (TLA_V(ends_pair)(d) | TLA_RV(is_nonzero)(d.diagonal) | TLA_V(begins_pair)(d));
}

// No factorisation puts a row in two pairs.
TLA_INLINE tla_mask TLA_V(is_malformed_row)(TLA_V(row_of_d) d) { return TLA_V(ends_pair)(d) & TLA_V(begins_pair)(d); }

#include "lane_factor.h"

// One-thread X = P' L'^-1 D^-1 L^-1 PB, and its gradient. team.h has the same for a team.

// A factor with a pivot outside the matrix, or with pairs that overlap, counts as failed.
TLA_INLINE tla_mask TLA_V(ldl_failed_lanes)(int n, const tla_vector *f, const tla_mask *piv, tla_mask info) {
    tla_mask failed = TLA_V(failed_lanes)(n, piv, info);
    TLA_UNROLL_SMALL
    for (int j = 1; j + 1 < n; j++) failed |= TLA_V(is_malformed_row)(TLA_V(row_of_d_lanes)(n, f, j));
    return failed;
}

TLA_INLINE void TLA_V(solve_blocks_lanes)(int n, int k, const tla_vector *f, tla_vector *x) {
    TLA_UNROLL_SMALL
    for (int j = 0; j < n; j++) {
        const TLA_V(row_of_d) d = TLA_V(row_of_d_lanes)(n, f, j);
        const tla_vector entry = TLA_V(divisor_in_row)(d);
        const TLA_V(divisor) divisor = TLA_V(divisor_of)(entry);
        TLA_UNROLL_SMALL
        for (int col = 0; col < k; col++) x[j * k + col] = TLA_V(divide_by)(x[j * k + col], divisor);
        if (j == 0) continue;
        const TLA_V(pair_of_d) pair =
            TLA_V(divided_pair)(TLA_V(real_part)(f[(j - 1) * (n + 1)]), tla_vconj(entry), d.diagonal);
        TLA_UNROLL_SMALL
        for (int col = 0; col < k; col++)
            TLA_V(solve_pair)(TLA_V(ends_pair)(d), pair, x + ((j - 1) * k + col), x + (j * k + col));
    }
}

// Solves in place.
TLA_LANE_FUNCTION void TLA_V(ldl_solve_lanes)(int n, int k, const tla_vector *f, const tla_mask *piv, tla_mask failed,
                                              tla_vector *x) {
    TLA_V(permute_lanes)(n, k, piv, failed, false, x);
    TLA_V(substitute_lanes)(n, k, f, TLA_LOWER | TLA_UNIT, x);
    TLA_V(solve_blocks_lanes)(n, k, f, x);
    TLA_V(substitute_lanes)(n, k, f, TLA_LOWER | TLA_UNIT | TLA_ADJOINT, x);
    TLA_V(permute_lanes)(n, k, piv, failed, true, x);
    TLA_V(zero_where)(failed, n * k, x);
}

// A diagonal entry of dA, with a new real part. A's imaginary part is not read there, and so has no gradient.
TLA_INLINE tla_vector TLA_V(with_real_part_of)(tla_vector old, tla_vector sum) {
    return TLA_V(from_parts)(TLA_V(real_part)(sum), TLA_V(imaginary_part)(old));
}

// dA's lower triangle loses WX', and below the diagonal then XW'.
TLA_INLINE void TLA_V(subtract_outers_lanes)(int n, int k, const tla_vector *w, const tla_vector *x, tla_mask failed,
                                             tla_vector *da) {
    TLA_UNROLL_SMALL
    for (int i = 0; i < n; i++) {
        TLA_UNROLL_SMALL
        for (int j = 0; j <= i; j++) {
            tla_vector sum = da[i * n + j];
            TLA_UNROLL_SMALL
            for (int col = 0; col < k; col++) sum = tla_vfnma(w[i * k + col], tla_vconj(x[j * k + col]), sum);
            if (j < i) {
                TLA_UNROLL_SMALL
                for (int col = 0; col < k; col++) sum = tla_vfnma(x[i * k + col], tla_vconj(w[j * k + col]), sum);
            } else {
                sum = TLA_V(with_real_part_of)(da[i * n + j], sum);
            }
            da[i * n + j] = tla_select(failed, da[i * n + j], sum);
        }
    }
}
