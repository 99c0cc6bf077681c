// Reverse-mode gradients. Each adds into its outputs, skips one that has no data, and adds nothing after a failure.
//
// For a solve X = A \ B, let W = A' \ dX. Then dB += W and dA -= WX'.
// For a factor L of A, let M be the symmetric matrix whose lower triangle is that of L' tril(dL). Then
// dA += L^-T M L^-1 / 2.
//
// The steps take a range of rows or columns, so that several teams can share one.

TLA_INLINE tla_range TLA(all_rows)(tla_matrix m) {
    const tla_range rows = {0, m.rows};
    return rows;
}

// C -= WX' within the triangle `form`, if any: in the columns `own`, or for an upper triangle in those rows.
TLA_FUNCTION void TLA(subtract_outer)(tla_team team, tla_matrix w, tla_matrix x, int form, tla_matrix c,
                                      tla_range own) {
    if (!c.data || own.from >= own.to) return;
    const tla_range onwards = {own.from, c.rows};
    const tla_range rows = form == TLA_UPPER ? own : form == TLA_LOWER ? onwards : TLA(all_rows)(c);
    const tla_range cols = form == TLA_UPPER ? onwards : own;
    TLA(product)(team, TLA(columns_of)(TLA(rows_of)(c, rows.from, rows.to), cols.from, cols.to),
                 tla_plain(TLA(rows_of)(w, rows.from, rows.to)),
                 tla_formed(TLA(rows_of)(x, cols.from, cols.to), TLA_TRANSPOSED), TLA_SUBTRACT | form);
}

// W = T' \ W in place, and dB += W. T is `t` in this form.
TLA_FUNCTION void TLA(pull_back)(tla_team team, tla_matrix t, int form, tla_matrix w, tla_matrix db) {
    TLA(substitute)(team, t, form ^ TLA_TRANSPOSED, w);
    if (db.data) TLA(accumulate)(team, w, db);
}

TLA_FUNCTION void TLA(triangle_backward)(tla_team team, tla_matrix t, int form, tla_matrix z, tla_matrix dz,
                                         tla_matrix dt, tla_matrix dy, TLA_SPACE tla_real *work) {
    if (TLA(first_bad_diagonal)(team, t, false)) return;
    const tla_matrix w = TLA(view)(work, z.rows, z.cols);
    TLA(copy)(team, dz, w);
    TLA(pull_back)(team, t, form, w, dy);
    TLA(subtract_outer)(team, w, z, form, dt, TLA(all_rows)(t));
}

// W = A' \ dX, and dB += W.
TLA_FUNCTION void TLA(lu_pull_back)(tla_team team, TLA(lu) f, tla_matrix dx, tla_matrix w, tla_matrix db) {
    TLA(lu_solve)(team, f, true, dx, w);
    if (db.data) TLA(accumulate)(team, w, db);
}

TLA_FUNCTION void TLA(lu_solve_backward)(tla_team team, TLA(lu) f, tla_matrix x, tla_matrix dx, tla_matrix da,
                                         tla_matrix db, TLA_SPACE tla_real *work) {
    if (TLA(lu_failed)(team, f)) return;
    const tla_matrix w = TLA(view)(work, x.rows, x.cols);
    TLA(lu_pull_back)(team, f, dx, w, db);
    TLA(subtract_outer)(team, w, x, 0, da, TLA(all_rows)(f.a));
}

// Cholesky's solve was Y = L \ B and then X = L' \ Y. This recovers Y, if it is wanted, and puts dX in W.
TLA_FUNCTION void TLA(start_two_solves)(tla_team team, tla_matrix l, tla_matrix x, tla_matrix dx, bool wants_y,
                                        tla_matrix y, tla_matrix w) {
    if (wants_y) TLA(product)(team, y, tla_formed(l, TLA_LOWER | TLA_TRANSPOSED), tla_plain(x), TLA_SET);
    TLA(copy)(team, dx, w);
}

TLA_FUNCTION void TLA(cho_solve_backward)(tla_team team, TLA(cholesky) f, tla_matrix x, tla_matrix dx, tla_matrix dl,
                                          tla_matrix db, TLA_SPACE tla_real *work) {
    if (*f.info) return;
    const tla_matrix w = TLA(view)(work, x.rows, x.cols), y = tla_block(w, x.rows, 0, x.rows, x.cols);
    TLA(start_two_solves)(team, f.l, x, dx, dl.data != 0, y, w);
    // The later solve is undone first, and its WX' is the gradient of L'. Written out, this takes PoCL many times as
    // long to compile. The forms stand apart, since NVIDIA's compiler misaligns its stores around a struct's padding.
    const int forms[] = {TLA_LOWER | TLA_TRANSPOSED, TLA_LOWER};
    const struct { tla_matrix db, left, right; } solves[] = {{TLA(none)(), x, w}, {db, w, y}};
    for (int i = 0; i < 2; i++) {
        TLA(pull_back)(team, f.l, forms[i], w, solves[i].db);
        TLA(subtract_outer)(team, solves[i].left, solves[i].right, TLA_LOWER, dl, TLA(all_rows)(f.l));
    }
}

TLA_FUNCTION void TLA(cho_logdet_backward)(tla_team team, TLA(cholesky) f, tla_real dlogdet, tla_matrix dl) {
    for (int i = tla_rank(team); i < f.l.rows && dl.data && !*f.info; i += tla_size(team))
        *tla_at(dl, i, i) = tla_fma(2, dlogdet / *tla_at(f.l, i, i), *tla_at(dl, i, i));
    tla_sync();
}

// These columns of M's lower triangle become those of L' tril(dL).
TLA_FUNCTION void TLA(start_factor_gradient)(tla_team team, tla_matrix l, tla_matrix dl, tla_matrix m, tla_range cols) {
    const int n = l.rows, first = cols.from, breadth = cols.to - first;
    TLA(product)(team, tla_block(m, first, first, n - first, breadth),
                 tla_part(tla_formed(l, TLA_LOWER | TLA_TRANSPOSED), first, 0, n - first, n),
                 tla_part(tla_formed(dl, TLA_LOWER), 0, first, n, breadth), TLA_SET | TLA_LOWER);
}

// Each entry left of the diagonal in these rows is copied to its mirror image, or with `swap` changes places with it.
TLA_FUNCTION void TLA(mirror)(tla_team team, tla_matrix m, bool swap, tla_range rows) {
    const tla_spread s = tla_spread_over(team, m.cols, 1);
    for (int row = rows.from + s.row; row < rows.to; row += s.row_step)
        for (int col = s.col; col < row; col += s.col_step) {
            const tla_real below = *tla_at(m, row, col);
            if (swap) *tla_at(m, row, col) = *tla_at(m, col, row);
            *tla_at(m, col, row) = below;
        }
    tla_sync();
}

// These rows of dA += S / 2, from S's lower triangle. If only A's lower triangle was read, it gets the upper one's
// share.
TLA_FUNCTION void TLA(add_half)(tla_team team, tla_matrix sum, bool symmetrized, tla_matrix da, tla_range rows) {
    const tla_spread s = tla_spread_over(team, da.cols, 1);
    for (int row = rows.from + s.row; row < rows.to; row += s.row_step)
        for (int col = s.col; col < (symmetrized ? da.cols : row + 1); col += s.col_step) {
            const tla_real share = symmetrized || col == row ? TLA_LITERAL(0.5) : 1;
            const tla_real entry = *tla_at(sum, tla_max(row, col), tla_min(row, col));
            *tla_at(da, row, col) = tla_fma(share, entry, *tla_at(da, row, col));
        }
    tla_sync();
}

TLA_FUNCTION void TLA(cholesky_backward)(tla_team team, TLA(cholesky) f, bool symmetrized, tla_matrix dl, tla_matrix da,
                                         TLA_SPACE tla_real *work) {
    if (*f.info || !da.data) return;
    const tla_matrix m = TLA(view)(work, f.l.rows, f.l.rows);
    const tla_range all = TLA(all_rows)(m);
    TLA(start_factor_gradient)(team, f.l, dl, m, all);
    TLA(mirror)(team, m, false, all);                           // M
    TLA(substitute)(team, f.l, TLA_LOWER | TLA_TRANSPOSED, m);  // L^-T M
    TLA(mirror)(team, m, true, all);                            // M L^-1
    TLA(substitute)(team, f.l, TLA_LOWER | TLA_TRANSPOSED, m);  // L^-T M L^-1
    TLA(add_half)(team, m, symmetrized, da, all);
}
