// The gradient of a solve with PAP' = LDL'.

// The gradient's two steps. First W = A \ dX, and dB += W.
TLA_INLINE void TLA(ldl_pull_back)(tla_team team, TLA(ldl) f, tla_matrix dx, tla_matrix w, tla_matrix db) {
    TLA(ldl_substitute)(team, f, false, dx, w);
    TLA_WHEN (db.data != 0) TLA(accumulate)(team, w, db);
}

// The next step for one right-hand side, which does not repay the engine's packing. No sync.
TLA_INLINE void TLA(subtract_outers_of_columns)(tla_team team, tla_matrix w, tla_matrix x, tla_matrix da,
                                                tla_range cols) {
    const tla_spread s = tla_spread_over(team, cols.to - cols.from, TLA_WIDTH);
    for (int row = cols.from + s.row; row < da.rows; row += s.row_step) {
        const tla_vector own_w = tla_splat(*tla_at(w, row, 0)), own_x = tla_splat(*tla_at(x, row, 0));
        for (int col = cols.from + s.col; col < tla_min(row + 1, cols.to); col += s.col_step) {
            // Past the diagonal, a vector stores what it loaded.
            const int count = cols.to - col;
            const tla_vector old = tla_load_lanes(tla_at(da, row, col), 0, count);
            const tla_vector other_x = tla_vconj(TLA(gather)(tla_at(x, col, 0), x.stride, count));
            const tla_vector other_w = tla_vconj(TLA(gather)(tla_at(w, col, 0), w.stride, count));
            const tla_vector once = tla_vfnma(own_w, other_x, old), twice = tla_vfnma(own_x, other_w, once);
            const tla_mask index = tla_lanes() + col;
            tla_store_lanes(
                tla_at(da, row, col), 0, count,
                tla_select(index < row, twice, tla_select(index == row, TLA_V(with_real_part_of)(old, once), old)));
        }
    }
}

// The same step for a complex diagonal, whose imaginary parts the engine would not spare. No sync.
TLA_INLINE void TLA(subtract_from_diagonal)(tla_team team, tla_matrix w, tla_matrix x, tla_matrix da, tla_range cols) {
    for (int i = cols.from + tla_rank(team); i < cols.to; i += tla_size(team)) {
        tla_entry sum = *tla_at(da, i, i);
        for (int k = 0; k < x.cols; k++) sum = TLA_P(fnma)(*tla_at(w, i, k), tla_conj(*tla_at(x, i, k)), sum);
        *tla_at(da, i, i) = TLA_P(with_real_part_of)(*tla_at(da, i, i), sum);
    }
}

// Then some columns of dA's lower triangle lose WX'. An entry below the diagonal stands for its mirror image too, and
// so also loses XW'.
TLA_FUNCTION void TLA(subtract_outers)(tla_team team, tla_matrix w, tla_matrix x, tla_matrix da, tla_range cols) {
    if (da.data && x.cols == 1) TLA(subtract_outers_of_columns)(team, w, x, da, cols);
    TLA_WHEN (da.data && x.cols > 1 && cols.from < cols.to) {
        // A real WX' starts on the diagonal, and all else one row below it. PoCL compiles one call much faster than
        // two.
        TLA_ROLLED
        for (int pass = 0; pass < tla_min(2, da.rows - cols.from); pass++) {
            const int below = TLA_IS_REAL ? pass : 1;
            const int top = cols.from + below, end = tla_min(cols.to, da.cols - below);
            TLA(deep_product)(team, tla_block(da, top, cols.from, da.rows - top, end - cols.from),
                              tla_plain(TLA(rows_of)(pass ? x : w, top, da.rows)),
                              tla_formed(TLA(rows_of)(pass ? w : x, cols.from, end), TLA_ADJOINT),
                              TLA_SUBTRACT | TLA_LOWER);
        }
        if (!TLA_IS_REAL) TLA(subtract_from_diagonal)(team, w, x, da, cols);
    }
    tla_sync();
}

TLA_FUNCTION void TLA(ldl_solve_backward)(tla_team team, TLA(ldl) f, tla_matrix x, tla_matrix dx, tla_matrix da,
                                          tla_matrix db, TLA_SPACE tla_entry *work) {
    if (TLA(ldl_failed)(team, f, false)) return;
    const tla_matrix w = TLA(view)(work, x.rows, x.cols);
    TLA(ldl_pull_back)(team, f, dx, w, db);
    TLA(subtract_outers)(team, w, x, da, TLA_MAKE(tla_range){0, x.rows});
}

// `work` holds tla_solve_backward_work_size(n, k) elements.
TLA_INLINE void TLA(team_ldl_solve_backward)(tla_team team, TLA(ldl) f, tla_matrix x, tla_matrix dx, tla_matrix da,
                                             tla_matrix db, TLA_SPACE tla_entry *work) {
    TLA_SHAPES(TLA_IS(f.a, n, n) && TLA_IS(x, n, k) && TLA_IS(dx, n, k) && TLA_MAY_BE(da, n, n) &&
               TLA_MAY_BE(db, n, k));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &x, &dx, &da, &db, &work}}))
        TLA(ldl_solve_backward)(team, f, x, dx, da, db, work);
    tla_barrier();
}
