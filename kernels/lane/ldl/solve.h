// One-thread X = P' L^-T D^-1 L^-1 PB, and its gradient. ../../team/ldl/solve.h has the same for a team.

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
        for (int col = 0; col < k; col++) x[j * k + col] /= divisor;
        if (j == 0) continue;
        const TLA_V(pair_of_d) pair = TLA_V(divided_pair)(f[(j - 1) * (n + 1)], divisor, d.diagonal);
        TLA_UNROLL_SMALL
        for (int col = 0; col < k; col++)
            TLA_V(solve_pair)(d.before != tla_splat(0), pair, x + ((j - 1) * k + col), x + (j * k + col));
    }
}

// Solves in place.
TLA_LANE_FUNCTION void TLA_V(ldl_solve_lanes)(int n, int k, const tla_vector *f, const tla_mask *piv, tla_mask failed,
                                              tla_vector *x) {
    TLA_V(permute_lanes)(n, k, piv, failed, false, x);
    TLA_V(substitute_lanes)(n, k, f, TLA_LOWER | TLA_UNIT, x);
    TLA_V(solve_blocks_lanes)(n, k, f, x);
    TLA_V(substitute_lanes)(n, k, f, TLA_LOWER | TLA_UNIT | TLA_TRANSPOSED, x);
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
            for (int col = 0; col < k; col++) sum = tla_vfnma(w[i * k + col], x[j * k + col], sum);
            const int mirrored = j < i ? k : 0;
            TLA_UNROLL_SMALL
            for (int col = 0; col < mirrored; col++) sum = tla_vfnma(x[i * k + col], w[j * k + col], sum);
            da[i * n + j] = tla_select(failed, da[i * n + j], sum);
        }
    }
}
