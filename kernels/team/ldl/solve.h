// What is built on PAP' = LDL': X = P' L^-T D^-1 L^-1 PB, and its gradient.
// With `mirrored`, f.a holds the factor's transpose.

// A factor with a pivot outside the matrix, or with pairs that overlap, counts as failed.
TLA_FUNCTION bool TLA(ldl_failed)(tla_team team, TLA(ldl) f, bool mirrored) {
    int failed = *f.info != 0;
    for (int j = tla_rank(team); j < f.a.rows; j += tla_size(team))
        failed |= (f.piv[j] < 0) | (f.piv[j] >= f.a.rows) | TLA_P(is_malformed_row)(TLA(row_of_d_in)(f.a, mirrored, j));
    return TLA_P(team_any)(team, failed);
}

// Solves DX = B in place. The first row of a pair does the work of both.
TLA_FUNCTION void TLA(solve_blocks)(tla_team team, tla_matrix a, bool mirrored, tla_matrix x) {
    const tla_spread s = tla_spread_over(team, x.cols, 1);
    for (int j = s.row; j < x.rows; j += s.row_step) {
        const TLA_P(row_of_d) d = TLA(row_of_d_in)(a, mirrored, j);
        const tla_real divisor = TLA_P(divisor_of)(d);
        TLA_SPACE tla_real *row = tla_at(x, j, 0);
        if (d.after != 0) {
            const TLA_P(pair_of_d) pair = TLA_P(divided_pair)(d.diagonal, divisor, *tla_at(a, j + 1, j + 1));
            for (int col = s.col; col < x.cols; col += s.col_step) {
                tla_real upper = row[col] / divisor, lower = row[x.stride + col] / divisor;
                TLA_P(solve_pair)(true, pair, &upper, &lower);
                row[col] = upper;
                row[x.stride + col] = lower;
            }
        } else if (d.before == 0) {
            for (int col = s.col; col < x.cols; col += s.col_step) row[col] /= divisor;
        }
    }
    tla_sync();
}

// For a factor that has not failed. The loop has one call site, which PoCL compiles much faster than two.
TLA_FUNCTION void TLA(ldl_substitute)(tla_team team, TLA(ldl) f, bool mirrored, tla_matrix b, tla_matrix x) {
    const int l = tla_mirrored(TLA_LOWER | TLA_UNIT, mirrored);
    TLA(bring)(team, b, x);
    TLA(swap_rows)(team, x, f.piv, 0, x.rows, false);
    TLA_ROLLED
    for (int back = 0; back < 2; back++) {
        TLA(solve_blocks)(team, f.a, mirrored, TLA(only_if)(back, x));
        TLA(substitute)(team, f.a, back ? l ^ TLA_TRANSPOSED : l, x);
    }
    TLA(swap_rows)(team, x, f.piv, 0, x.rows, true);
}

TLA_FUNCTION void TLA(ldl_solve)(tla_team team, TLA(ldl) f, bool mirrored, tla_matrix b, tla_matrix x) {
    const bool failed = TLA(ldl_failed)(team, f, mirrored);
    TLA(ldl_substitute)(team, f, mirrored, b, TLA(only_if)(!failed, x));
    TLA(fill)(team, TLA(only_if)(failed, x), 0, 0);
}

// The gradient's two steps. First W = A \ dX, and dB += W.
TLA_INLINE void TLA(ldl_pull_back)(tla_team team, TLA(ldl) f, tla_matrix dx, tla_matrix w, tla_matrix db) {
    TLA(ldl_substitute)(team, f, false, dx, w);
    TLA(accumulate)(team, w, TLA(only_if)(db.data != 0, db));
}

// The next step for one right-hand side, which does not repay the engine's packing.
TLA_INLINE void TLA(subtract_outers_of_columns)(tla_team team, tla_matrix w, tla_matrix x, tla_matrix da,
                                                tla_range cols) {
    const tla_spread s = tla_spread_over(team, cols.to - cols.from, TLA_WIDTH);
    for (int row = cols.from + s.row; row < da.rows; row += s.row_step) {
        const tla_vector own_w = tla_splat(*tla_at(w, row, 0)), own_x = tla_splat(*tla_at(x, row, 0));
        for (int col = cols.from + s.col; col < tla_min(row + 1, cols.to); col += s.col_step) {
            // Past the diagonal, a vector stores what it loaded.
            const int count = cols.to - col;
            const tla_vector old = tla_load_lanes(tla_at(da, row, col), 0, count);
            const tla_vector once = tla_vfnma(own_w, TLA(gather)(tla_at(x, col, 0), x.stride, count), old);
            const tla_vector twice = tla_vfnma(own_x, TLA(gather)(tla_at(w, col, 0), w.stride, count), once);
            const tla_mask index = tla_lanes() + col;
            tla_store_lanes(tla_at(da, row, col), 0, count,
                            tla_select(index < row, twice, tla_select(index == row, once, old)));
        }
    }
    tla_sync();
}

// Then some columns of dA's lower triangle lose WX'. An entry below the diagonal stands for its mirror image too, and
// so also loses XW'.
TLA_FUNCTION void TLA(subtract_outers)(tla_team team, tla_matrix w, tla_matrix x, tla_matrix da, tla_range cols) {
    TLA(subtract_outers_of_columns)(team, w, x, TLA(only_if)(x.cols == 1, da), cols);
    const bool wanted = da.data && x.cols > 1 && cols.from < cols.to;
    TLA_ROLLED
    for (int below = 0; below < 2 && wanted && cols.from + below < da.rows; below++) {
        const int top = cols.from + below, end = tla_min(cols.to, da.cols - below);
        TLA(deep_product)(team, tla_block(da, top, cols.from, da.rows - top, end - cols.from),
                          tla_plain(TLA(rows_of)(below ? x : w, top, da.rows)),
                          tla_formed(TLA(rows_of)(below ? w : x, cols.from, end), TLA_TRANSPOSED),
                          TLA_SUBTRACT | TLA_LOWER);
    }
}

TLA_FUNCTION void TLA(ldl_solve_backward)(tla_team team, TLA(ldl) f, tla_matrix x, tla_matrix dx, tla_matrix da,
                                          tla_matrix db, TLA_SPACE tla_real *work) {
    if (TLA(ldl_failed)(team, f, false)) return;
    const tla_matrix w = TLA(view)(work, x.rows, x.cols);
    TLA(ldl_pull_back)(team, f, dx, w, db);
    TLA(subtract_outers)(team, w, x, da, TLA_MAKE(tla_range){0, x.rows});
}
