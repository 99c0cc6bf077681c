// Reverse-mode gradients. Each adds into its outputs, skips one that has no data, and adds nothing after a failure.

// The end of every solve's gradient. With w the transposed solve of dx: db += w, and da -= wx' within `form`.
TLA_FUNCTION void TLA(spread_gradient)(tla_team team, tla_matrix w, tla_matrix x, int form, tla_matrix da,
                                       tla_matrix db) {
    if (db.data) TLA(accumulate)(team, w, db);
    if (da.data) TLA(product)(team, da, tla_plain(w), tla_formed(x, TLA_TRANSPOSED), TLA_SUBTRACT | form);
}

TLA_FUNCTION void TLA(triangle_backward)(tla_team team, tla_matrix t, int form, tla_matrix z, tla_matrix dz,
                                         tla_matrix dt, tla_matrix dy, TLA_SPACE tla_real *work) {
    if (TLA(first_bad_diagonal)(team, t, false)) return;
    const tla_matrix w = TLA(view)(work, z.rows, z.cols);
    TLA(copy)(team, dz, w);
    TLA(substitute)(team, t, form | TLA_TRANSPOSED, w);
    TLA(spread_gradient)(team, w, z, form, dt, dy);
}

TLA_FUNCTION void TLA(lu_solve_backward)(tla_team team, TLA(lu) f, tla_matrix x, tla_matrix dx, tla_matrix da,
                                         tla_matrix db, TLA_SPACE tla_real *work) {
    if (TLA(lu_failed)(team, f)) return;
    const tla_matrix w = TLA(view)(work, x.rows, x.cols);
    TLA(lu_solve)(team, f, true, dx, w);
    TLA(spread_gradient)(team, w, x, 0, da, db);
}

// The solve was y = L \ b and x = L' \ y. So with u = L \ dx and w = L' \ u: db += w and dL -= tril(xu' + wy').
TLA_FUNCTION void TLA(cho_solve_backward)(tla_team team, TLA(cholesky) f, tla_matrix x, tla_matrix dx, tla_matrix dl,
                                          tla_matrix db, TLA_SPACE tla_real *work) {
    if (*f.info) return;
    const tla_matrix w = TLA(view)(work, x.rows, x.cols), y = tla_block(w, x.rows, 0, x.rows, x.cols);
    TLA(copy)(team, dx, w);
    if (dl.data) TLA(product)(team, y, tla_formed(f.l, TLA_LOWER | TLA_TRANSPOSED), tla_plain(x), TLA_SET);
    for (int pass = 0; pass < 2; pass++) {
        TLA(substitute)(team, f.l, pass ? TLA_LOWER | TLA_TRANSPOSED : TLA_LOWER, w);
        TLA(spread_gradient)(team, pass ? w : x, pass ? y : w, TLA_LOWER, dl, pass ? db : TLA(none)());
    }
}

TLA_FUNCTION void TLA(cho_logdet_backward)(tla_team team, TLA(cholesky) f, tla_real dlogdet, tla_matrix dl) {
    for (int i = tla_rank(team); i < f.l.rows && dl.data && !*f.info; i += tla_size(team))
        *tla_at(dl, i, i) = tla_fma(2, dlogdet / *tla_at(f.l, i, i), *tla_at(dl, i, i));
    tla_sync();
}

// With M the symmetric matrix whose lower triangle is that of L' tril(dL), the gradient of a symmetric input is S / 2,
// where S = L^-T M L^-1. When only the lower triangle was read, it also gets the upper one's share.
TLA_FUNCTION void TLA(cholesky_backward)(tla_team team, TLA(cholesky) f, bool symmetrized, tla_matrix dl, tla_matrix da,
                                         TLA_SPACE tla_real *work) {
    if (*f.info || !da.data) return;
    const int n = f.l.rows;
    const tla_matrix m = TLA(view)(work, n, n);
    const tla_spread s = tla_spread_over(team, n, 1);
    TLA(product)(team, m, tla_formed(f.l, TLA_LOWER | TLA_TRANSPOSED), tla_formed(dl, TLA_LOWER), TLA_SET | TLA_LOWER);
    for (int pass = 0; pass < 2; pass++) {
        // The first pass mirrors the triangle; the second transposes.
        for (int row = s.row; row < n; row += s.row_step)
            for (int col = s.col; col < row; col += s.col_step) {
                const tla_real below = *tla_at(m, row, col);
                if (pass) *tla_at(m, row, col) = *tla_at(m, col, row);
                *tla_at(m, col, row) = below;
            }
        tla_sync();
        TLA(substitute)(team, f.l, TLA_LOWER | TLA_TRANSPOSED, m);
    }
    for (int row = s.row; row < n; row += s.row_step)
        for (int col = s.col; col < (symmetrized ? n : row + 1); col += s.col_step) {
            const tla_real share = symmetrized || col == row ? TLA_LITERAL(0.5) : 1;
            const tla_real entry = *tla_at(m, tla_max(row, col), tla_min(row, col));
            *tla_at(da, row, col) = tla_fma(share, entry, *tla_at(da, row, col));
        }
    tla_sync();
}
