// The gradient of least squares, in the steps of gradients.h.

// B -= AX.
TLA_INLINE void TLA_V(residual_of_fit_lanes)(int m, int n, int k, const tla_vector *a, const tla_vector *x,
                                             tla_vector *b) {
    TLA_UNROLL_SHAPED
    for (int col = 0; col < k; col++)
        TLA_V(subtract_dots)(b + col, k, m, TLA_MAKE(TLA_V(run)){a, 1}, n, TLA_MAKE(TLA_V(run)){x + col, k}, n, 0);
}

// Multiplies each row by the balancing of A's column.
TLA_INLINE void TLA_V(balance_rows_lanes)(int n, int k, const tla_reals *largest, tla_vector *x) {
    TLA_UNROLL_SHAPED
    for (int i = 0; i < n; i++) TLA_V(scale_entries)(x + i * k, 1, k, TLA_V(balancing)(largest[i]).down);
}

// Factors a in place, and overwrites dX in z with Z. w is m x k. The residual is divided by A's size. Returns the lanes
// that have failed.
TLA_INLINE tla_mask TLA_V(pull_back_fit_lanes)(int m, int n, int k, tla_vector *a, tla_vector *residual, tla_vector *z,
                                               tla_vector *w) {
    tla_vector tau[TLA_QR_BLOCK];
    tla_reals largest[TLA_QR_BLOCK];
    const bool balanced = TLA_V(balance_lanes)(m, n, a, largest);
    TLA_V(factor_lanes)(m, n, 0, a, tau, 0);
    const tla_reals of_a = TLA_RV(largest_of_run)(TLA_MAKE(TLA_RV(run)){largest, 1}, n);
    const TLA_V(scaling) size = TLA_V(scaling_for)(TLA_RV(magnitude)(of_a));
    if (balanced) TLA_V(balance_rows_lanes)(n, k, largest, z);
    const tla_mask dependent = TLA_V(first_dependent_lanes)(m, n, a) != 0;
    TLA_V(scale_entries)(z, 1, n * k, tla_rselect(dependent, TLA_RV(nan)(), tla_rsplat(1)));
    TLA_V(substitute_lanes)(n, k, a, TLA_UPPER | TLA_ADJOINT, z);
    TLA_UNROLL_SHAPED
    for (int i = 0; i < m * k; i++) w[i] = i < n * k ? z[i] : tla_splat(0);
    TLA_V(scale_entries)(z, 1, n * k, size.up);
    TLA_V(substitute_lanes)(n, k, a, TLA_UPPER, z);
    if (balanced) TLA_V(balance_rows_lanes)(n, k, largest, z);
    TLA_V(times_q_lanes)(m, n, a, tau, false, false, w, k, k);
    TLA_V(scale_entries)(residual, 1, m * k, size.down);
    return TLA_V(first_bad_divisor)(n, a) != 0;
}

// dA += residual Z' - WX'.
TLA_INLINE void TLA_V(add_fit_lanes)(int m, int n, int k, const tla_vector *residual, const tla_vector *z,
                                     const tla_vector *w, const tla_vector *x, tla_mask failed, tla_vector *da) {
    TLA_UNROLL_SHAPED
    for (int i = 0; i < m; i++) {
        TLA_UNROLL_SHAPED
        for (int j = 0; j < n; j++) {
            tla_vector sum = da[i * n + j];
            for (int col = 0; col < k; col++) sum = tla_vfma(residual[i * k + col], tla_vconj(z[j * k + col]), sum);
            for (int col = 0; col < k; col++) sum = tla_vfnma(w[i * k + col], tla_vconj(x[j * k + col]), sum);
            da[i * n + j] = tla_select(failed, da[i * n + j], sum);
        }
    }
}
