// A = LL'.

typedef struct {
    tla_matrix l;  // n x n, zero above the diagonal
    TLA_SPACE int *info;
} TLA(cholesky);

// Rows [from, to) of l become those of the lower triangle of a, or of its symmetric part. `from` starts a vector.
TLA_FUNCTION void TLA(cholesky_load)(tla_team team, tla_matrix a, bool symmetrize, tla_matrix l, int from, int to) {
    if (!symmetrize && a.data == l.data) return;
    const tla_operand source = tla_plain(a);
    const tla_spread s = tla_spread_over(team, to, TLA_WIDTH);
    for (int row = from + s.row * TLA_WIDTH; row < to; row += s.row_step * TLA_WIDTH)
        for (int col = s.col; col <= row && col < to; col += s.col_step) {
            tla_vector mirror[TLA_WIDTH] = {0};
            if (symmetrize) TLA(fetch_columns)(&source, col, row, mirror);
            TLA_UNROLL
            for (int i = 0; i < TLA_WIDTH; i++) {
                if (row + i >= to) continue;
                const int lanes = row + i + 1 - col;
                const tla_vector x = tla_load_lanes(tla_at(a, row + i, col), 0, lanes);
                tla_store_lanes(tla_at(l, row + i, col), 0, lanes,
                                symmetrize ? TLA_V(symmetric_part)(x, mirror[i]) : x);
            }
        }
    tla_sync();
}

// Factors a diagonal block of at most TLA_PANEL columns, and returns how many of them succeeded.
TLA_FUNCTION int TLA(cholesky_diagonal)(tla_team team, tla_matrix a) {
    TLA_LOCAL tla_real *columns = TLA_P(take)(&team, TLA_PANEL * TLA_PANEL), *finished = TLA_P(take)(&team, TLA_PANEL);
    const tla_operand transposed = tla_formed(a, TLA_LOWER | TLA_TRANSPOSED);
    TLA(stage)(team, columns, TLA_PANEL, &transposed, 1);
    tla_sync();
    const int n = a.rows;
    const tla_spread s = tla_spread_over(team, n, TLA_WIDTH);
    for (int j = 0; j < n; j++) {
        const tla_real pivot = columns[j * TLA_PANEL + j];
        if (!TLA_P(is_positive)(pivot)) return j;
        const tla_vector root = tla_splat(tla_sqrt(pivot));
        for (int row = tla_rank(team) * TLA_WIDTH; row < n; row += tla_size(team) * TLA_WIDTH) {
            const tla_vector l = TLA_L(load)(columns + (j * TLA_PANEL + row)) / root;
            TLA_L(store)(finished + row, tla_select(tla_lanes() + row == j, root, l));
        }
        tla_sync();
        for (int col = j + 1 + s.row; col < n; col += s.row_step)
            for (int row = s.col; row < n; row += s.col_step) {
                TLA_LOCAL tla_real *x = columns + (col * TLA_PANEL + row);
                TLA_L(store)(x, tla_vfma(-TLA_L(load)(finished + row), tla_splat(finished[col]), TLA_L(load)(x)));
            }
        for (int row = j + tla_rank(team); row < n; row += tla_size(team)) *tla_at(a, row, j) = finished[row];
        tla_sync();
    }
    return n;
}

// Applies the factored columns [first, last) to the columns [from, to).
TLA_INLINE void TLA(cholesky_update)(tla_team team, tla_matrix l, int first, int last, int from, int to) {
    if (from >= to) return;
    const tla_matrix factored = tla_block(l, from, first, l.rows - from, last - first);
    TLA(product)
    (team, tla_block(l, from, from, l.rows - from, to - from), tla_plain(factored),
     tla_formed(TLA(rows_of)(factored, 0, to - from), TLA_TRANSPOSED), TLA_SUBTRACT | TLA_LOWER);
}

// Factors the columns [first, last), which all earlier ones have updated, and returns the info.
TLA_FUNCTION int TLA(cholesky_columns)(tla_team team, tla_matrix l, int first, int last) {
    for (int j = first; j < last; j += TLA_PANEL) {
        const int done = tla_min(j + TLA_PANEL, last), span = tla_min(tla_span(done - first), TLA_BLOCK);
        const int good = TLA(cholesky_diagonal)(team, tla_block(l, j, j, done - j, done - j));
        tla_sync();
        TLA(solve_leaf)
        (team, tla_formed(tla_block(l, j, j, good, good), TLA_LOWER), tla_block(l, done, j, l.rows - done, good), true);
        if (j + good < done) return j + good + 1;
        TLA(cholesky_update)(team, l, done - span, done, done, span == TLA_BLOCK ? last : tla_min(done + span, last));
    }
    return 0;
}

// Zeroes what is no part of the factor in rows [from, to): the upper triangle, and all columns from a failed one on.
TLA_FUNCTION void TLA(cholesky_clear)(tla_team team, tla_matrix l, int info, int from, int to) {
    const int n = l.rows, failed = info ? info - 1 : n, below = tla_clamp(failed, from, to);
    TLA(fill)(team, tla_block(l, from, from, to - from, n - from), TLA_UPPER | TLA_UNIT, 0);
    TLA(fill)(team, tla_block(l, below, failed, to - below, n - failed), 0, 0);
}

TLA_FUNCTION void TLA(cholesky_factor)(tla_team team, TLA(cholesky) f, tla_matrix a, bool symmetrize) {
    TLA(cholesky_load)(team, a, symmetrize, f.l, 0, a.rows);
    const int info = TLA(cholesky_columns)(team, f.l, 0, a.rows);
    TLA(cholesky_clear)(team, f.l, info, 0, a.rows);
    TLA(report)(team, f.info, info);
}

TLA_FUNCTION void TLA(cholesky_adopt)(tla_team team, TLA(cholesky) f, tla_matrix l) {
    TLA(cholesky_load)(team, l, false, f.l, 0, l.rows);
    const int info = TLA(first_bad_diagonal)(team, f.l, true);
    TLA(cholesky_clear)(team, f.l, info, 0, l.rows);
    TLA(report)(team, f.info, info);
}

TLA_FUNCTION void TLA(cho_logdet)(tla_team team, TLA(cholesky) f, TLA_SPACE tla_real *logdet) {
    if (tla_rank(team) == 0) *logdet = TLA_P(log_of_square)(TLA(diagonal_product)(f.l), *f.info != 0);
    tla_sync();
}
