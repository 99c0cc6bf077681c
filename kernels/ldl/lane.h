// The rules that every form of PAP' = LDL' keeps: Bunch and Kaufman's choice of pivots, and the blocks of D.
//
// Column j's *rival* is the row r below the diagonal that has its largest magnitude. The pivot is the first that holds:
//
//   1. a_jj, unless it is too small for its column.
//   2. a_jj all the same, if column r has entries so much larger that nothing grows.
//   3. a_rr, unless it is too small for its column too.
//   4. The *pair* of rows j and r, a 2 x 2 block with one eigenvalue of each sign.

// With this share, (1 + sqrt 17) / 8, a pair lets the entries grow as much as two single pivots do.
TLA_INLINE tla_reals TLA_V(pivot_share)(tla_reals largest) {
    return tla_rvmul(tla_rsplat(TLA_LITERAL(0.6403882032022076)), largest);
}

// A NaN is never too small, and never makes another so.
TLA_INLINE tla_mask TLA_V(is_too_small)(tla_vector diagonal, tla_reals largest) {
    return TLA_V(size)(diagonal) < TLA_V(pivot_share)(largest);
}

// Rule 2. The comparison is strict, so that a bound that underflows lets no zero through.
TLA_INLINE tla_mask TLA_V(is_harmless)(tla_vector diagonal, tla_reals largest, tla_reals rivals_largest) {
    return TLA_V(size)(diagonal) > tla_rvmul(TLA_V(pivot_share)(largest), largest / rivals_largest);
}

// A pair divided by its entry off the diagonal, which is never zero, and the reciprocal of that one's determinant.
typedef struct {
    tla_vector top, bottom, scale;
} TLA_V(pair_of_d);

TLA_INLINE TLA_V(pair_of_d) TLA_V(divided_pair)(tla_vector top, tla_vector off, tla_vector bottom) {
    TLA_V(pair_of_d) pair = {tla_vdivide(top, off), tla_vdivide(bottom, off), TLA_V(one)()};
    pair.scale = tla_vdivide(pair.scale, tla_vfma(pair.top, pair.bottom, -TLA_V(one)()));
    return pair;
}

// In some lanes, solves with a pair for (x, y), which have been divided as it has.
TLA_INLINE void TLA_V(solve_pair)(tla_mask where, TLA_V(pair_of_d) pair, tla_vector *x, tla_vector *y) {
    const tla_vector upper = *x, lower = *y;
    *x = tla_select(where, tla_vmul(tla_vfma(pair.bottom, upper, -lower), pair.scale), upper);
    *y = tla_select(where, tla_vmul(tla_vfma(pair.top, lower, -upper), pair.scale), lower);
}

// A row of D.
typedef struct {
    tla_vector before, diagonal, after;
} TLA_V(row_of_d);

TLA_INLINE tla_mask TLA_V(begins_pair)(TLA_V(row_of_d) d) { return TLA_V(is_nonzero)(d.after); }
TLA_INLINE tla_mask TLA_V(ends_pair)(TLA_V(row_of_d) d) { return TLA_V(is_nonzero)(d.before); }

// What divides a row before solve_pair.
TLA_INLINE tla_vector TLA_V(divisor_of)(TLA_V(row_of_d) d) {
    const tla_vector single = TLA_V(unless_zero)(d.diagonal);
    return tla_select(TLA_V(begins_pair)(d), d.after, tla_select(TLA_V(ends_pair)(d), d.before, single));
}

TLA_INLINE tla_mask TLA_V(is_finite_row)(TLA_V(row_of_d) d) {
    return TLA_V(is_finite)(d.diagonal) & TLA_V(is_finite)(d.after);
}

TLA_INLINE tla_mask TLA_V(is_regular_row)(TLA_V(row_of_d) d) {
    return TLA_V(is_finite_row)(d) & (TLA_V(ends_pair)(d) | TLA_V(is_nonzero)(d.diagonal) | TLA_V(begins_pair)(d));
}

// No factorisation puts a row in two pairs.
TLA_INLINE tla_mask TLA_V(is_malformed_row)(TLA_V(row_of_d) d) { return TLA_V(ends_pair)(d) & TLA_V(begins_pair)(d); }

#include "lane_factor.h"

// One-thread X = P' L^-T D^-1 L^-1 PB, and its gradient. team.h has the same for a team.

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
        const tla_vector divisor = TLA_V(divisor_of)(d);
        TLA_UNROLL_SMALL
        for (int col = 0; col < k; col++) x[j * k + col] = tla_vdivide(x[j * k + col], divisor);
        if (j == 0) continue;
        const TLA_V(pair_of_d) pair = TLA_V(divided_pair)(f[(j - 1) * (n + 1)], divisor, d.diagonal);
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
            }
            da[i * n + j] = tla_select(failed, da[i * n + j], sum);
        }
    }
}
