// The gradient of the X that minimises |AX - B|, from the factor of A with its columns balanced.
//
//   1. Y = R'^-1 dX, and Z = R^-1 Y, which is (A'A)^-1 dX.
//   2. W = QY, which is AZ; and dB += W.
//   3. dA += (B - AX) Z' - WX', as one product of [AX - B, W] and [Z, X].
//
// A'A has twice the exponent of A. So Z is kept times the size of A, and the residual is divided by that.

typedef struct {
    tla_matrix a, b, x, dx, da, db;
} TLA(fit);

// to = factor * from.
TLA_INLINE void TLA(scaled_copy)(tla_team team, tla_matrix from, tla_real factor, tla_matrix to) {
    TLA(combine_entries)(team, factor, from, 1, 0, to);
}

// `work` holds 2 (m + n) k elements. After a failure nothing is added, but a column that depends on others only to
// within rounding adds NaN: the solve may not have said so.
TLA_FUNCTION void TLA(fit_backward)(tla_team team, TLA(qr) f, const TLA(fit) *g, TLA_SPACE tla_entry *work) {
    const int m = f.a.rows, n = f.a.cols, k = g->x.cols, info = *f.info;
    for (int j = 0; j < n && info != 0; j++)
        if (!TLA_P(is_divisor)(*tla_at(f.a, j, j))) return;
    const TLA_SPACE tla_real *sizes = TLA(column_sizes)(f);
    const tla_real largest = TLA_R(largest_in_column)(TLA_R(view)(sizes, n, 1), 0);
    const TLA_P(scaling) size = TLA_P(scaling_for)(TLA_RP(magnitude)(largest));
    const tla_matrix left = TLA(carve)(&work, m, 2 * k), right = TLA(view)(work, n, 2 * k);
    const tla_matrix w = TLA(columns_of)(left, k, 2 * k), y = TLA(rows_of)(w, 0, n), z = TLA(columns_of)(right, 0, k);

    // With D for the balancing, Y = R'^-1 D dX and Z = D R^-1 Y. PoCL compiles one call in a loop faster than two.
    TLA(fill)(team, TLA(rows_of)(w, n, m), 0, 0);
    TLA(scaled_copy)(team, g->dx, info ? TLA_RP(nan)() : 1, y);
    TLA(rescale_rows)(team, y, sizes);
    TLA_ROLLED
    for (int pass = 0; pass < 2; pass++) {
        TLA_WHEN (pass == 1) TLA(scaled_copy)(team, y, size.up, z);
        const tla_matrix unknown = pass == 0 ? y : z;
        TLA(substitute)(team, TLA(rows_of)(f.a, 0, n), pass == 0 ? TLA_UPPER | TLA_ADJOINT : TLA_UPPER, unknown);
    }
    TLA(rescale_rows)(team, z, sizes);
    TLA(times_q)(team, f, false, false, w);
    TLA(accumulate)(team, w, g->db);

    TLA_WHEN (g->da.data != 0) {
        const tla_matrix residual = TLA(columns_of)(left, 0, k);
        TLA(copy)(team, g->b, residual);
        TLA(product)(team, residual, tla_plain(g->a), tla_plain(g->x), TLA_SUBTRACT);
        TLA(scaled_copy)(team, residual, -size.down, residual);
        TLA(copy)(team, g->x, TLA(columns_of)(right, k, 2 * k));
        TLA(deep_product)(team, g->da, tla_plain(left), tla_formed(right, TLA_ADJOINT), TLA_SUBTRACT);
    }
}

// The same from A, which it factors again. `work` holds tla_lstsq_backward_work_size(m, n, k) elements.
TLA_FUNCTION void TLA(lstsq_backward)(tla_team team, const TLA(fit) *g, TLA_SPACE tla_entry *work) {
    if (g->x.cols == 0) return;
    const int m = g->a.rows, n = g->a.cols;
    const tla_matrix factor = TLA(carve)(&work, m, n), rest = TLA(carve)(&work, 1, 2 * n + 1);
    // While A is factored, the factor's work runs on into the gradient's.
    const TLA(qr) f = {factor, rest.data, rest.data + n + 1, (TLA_SPACE int *)tla_at(rest, 0, n)};
    TLA(qr_factor)(team, f, g->a, true);
    TLA(fit_backward)(team, f, g, work);
}

// The public form.
TLA_INLINE void TLA(team_lstsq_backward)(tla_team team, tla_matrix a, tla_matrix b, tla_matrix x, tla_matrix dx,
                                         tla_matrix da, tla_matrix db, TLA_SPACE tla_entry *work) {
    TLA_SHAPES(TLA_IS_TALL(a, m, n) && TLA_IS(b, m, k) && TLA_IS(x, n, k) && TLA_IS(dx, n, k) && TLA_MAY_BE(da, m, n) &&
               TLA_MAY_BE(db, m, k));
    TLA(fit) g = {a, b, x, dx, da, db};
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&g, &work}})) TLA(lstsq_backward)(team, &g, work);
    tla_barrier();
}
