// Reverse-mode gradients. Each adds into its outputs, skips one that has no data, and adds nothing after a failure.
//
// For a solve X = A \ B, let W = A' \ dX. Then dB += W and dA -= WX'.
//
// A solve's matrix and its gradient may both be stored as their transposes. Their form, from tla_mirrored, then has
// TLA_TRANSPOSED.
//
// The steps take a range of rows or columns, so that several teams can share one.

TLA_INLINE tla_range TLA(all_rows)(tla_matrix m) {
    const tla_range rows = {0, m.rows};
    return rows;
}

// C -= wx' for two columns, within the triangle `form`. It is bound by memory, and the engine would only add its
// packing. No sync.
TLA_FUNCTION void TLA(subtract_rank_one)(tla_team team, tla_matrix w, tla_matrix x, int form, tla_matrix c) {
    const tla_spread s = tla_spread_over(team, c.cols, TLA_WIDTH);
    const bool mirrored = (form & TLA_COMMUTED) != 0;
    for (int row = s.row; row < c.rows; row += s.row_step) {
        const tla_range own = tla_range_of(form, row, c.cols);
        const tla_entry factor = *tla_at(w, row, 0);
        TLA_SPACE tla_entry *entries = tla_at(c, row, 0);
        int col = own.from + s.col;
        for (; col + TLA_WIDTH <= own.to; col += s.col_step)
            tla_store(entries + col, TLA_V(less_outer_term)(tla_load(entries + col), tla_splat(factor),
                                                            tla_load(x.data + col), mirrored));
        for (; col < own.to; col++) entries[col] = TLA_P(less_outer_term)(entries[col], factor, x.data[col], mirrored);
    }
}

// C -= WX' within the triangle `form`, if any: in the columns `own`, or for an upper triangle in those rows.
TLA_FUNCTION void TLA(subtract_outer)(tla_team team, tla_matrix w, tla_matrix x, int form, tla_matrix c,
                                      tla_range own) {
    if (!c.data || own.from >= own.to) return;
    const bool mirrored = (form & TLA_TRANSPOSED) != 0;
    if (mirrored) {  // W and X change places, but X keeps the conjugate and W's entries stay the first factors
        const tla_matrix kept = w;
        w = x;
        x = kept;
        form ^= TLA_TRANSPOSED;
    }
    const int how = form | (mirrored ? TLA_COMMUTED : 0), moved = mirrored ? TLA_CONJUGATED : 0;
    const tla_range onwards = {own.from, c.rows};
    const tla_range rows = form == TLA_UPPER ? own : form == TLA_LOWER ? onwards : TLA(all_rows)(c);
    const tla_range cols = form == TLA_UPPER ? onwards : own;
    const bool is_rank_one = x.cols == 1 && x.stride == 1;
    c = TLA(columns_of)(TLA(rows_of)(c, rows.from, rows.to), cols.from, cols.to);
    w = TLA(rows_of)(w, rows.from, rows.to);
    x = TLA(rows_of)(x, cols.from, cols.to);
    if (is_rank_one) TLA(subtract_rank_one)(team, w, x, how, c);
    TLA_WHEN (!is_rank_one)
        TLA(deep_product)(team, c, tla_formed(w, moved), tla_formed(x, TLA_ADJOINT ^ moved), TLA_SUBTRACT | how);
    tla_sync();
}

// W = T' \ W in place, and dB += W. T is `t` in this form.
TLA_FUNCTION void TLA(pull_back)(tla_team team, tla_matrix t, int form, tla_matrix w, tla_matrix db) {
    TLA(substitute)(team, t, form ^ TLA_ADJOINT, w);
    TLA_WHEN (db.data != 0) TLA(accumulate)(team, w, db);
}

TLA_FUNCTION void TLA(triangle_backward)(tla_team team, tla_matrix t, int form, tla_matrix z, tla_matrix dz,
                                         tla_matrix dt, tla_matrix dy, TLA_SPACE tla_entry *work) {
    if (TLA(first_bad_diagonal)(team, t, false)) return;
    const tla_matrix w = TLA(view)(work, z.rows, z.cols);
    TLA(copy)(team, dz, w);
    TLA(pull_back)(team, t, form, w, dy);
    TLA(subtract_outer)(team, w, z, form, dt, TLA(all_rows)(t));
}

// The public forms. `work` holds tla_solve_backward_work_size(n, k) elements.

TLA_INLINE void TLA(team_lower_solve_backward)(tla_team team, tla_matrix l, tla_matrix z, tla_matrix dz, tla_matrix dl,
                                               tla_matrix dy, TLA_SPACE tla_entry *work) {
    TLA_SHAPES(TLA_IS(l, n, n) && TLA_IS(z, n, k) && TLA_IS(dz, n, k) && TLA_MAY_BE(dl, n, n) && TLA_MAY_BE(dy, n, k));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&l, &z, &dz, &dl, &dy, &work}}))
        TLA(triangle_backward)(team, l, TLA_LOWER, z, dz, dl, dy, work);
    tla_barrier();
}

TLA_INLINE void TLA(team_upper_solve_backward)(tla_team team, tla_matrix u, tla_matrix z, tla_matrix dz, tla_matrix du,
                                               tla_matrix dy, TLA_SPACE tla_entry *work) {
    TLA_SHAPES(TLA_IS(u, n, n) && TLA_IS(z, n, k) && TLA_IS(dz, n, k) && TLA_MAY_BE(du, n, n) && TLA_MAY_BE(dy, n, k));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&u, &z, &dz, &du, &dy, &work}}))
        TLA(triangle_backward)(team, u, TLA_UPPER, z, dz, du, dy, work);
    tla_barrier();
}
