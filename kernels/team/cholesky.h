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

#if !TLA_IN_GLOBAL

// Factors an upper triangle of at most TLA_BAND columns as U'U, in one work-item's registers. A pivot that is not
// positive and finite leaves a diagonal entry that is not either.
TLA_INLINE void TLA(cholesky_corner)(tla_matrix a) {
    tla_real u[TLA_BAND][TLA_BAND] = {{0}};
    TLA_UNROLL
    for (int i = 0; i < TLA_BAND; i++) {
        TLA_UNROLL
        for (int j = 0; j < TLA_BAND; j++) {
            if (j < i || j >= a.cols) continue;
            tla_real sum = *tla_at(a, i, j);
            TLA_UNROLL
            for (int k = 0; k < TLA_BAND; k++)
                if (k < i) sum = tla_fma(-u[k][i], u[k][j], sum);
            *tla_at(a, i, j) = u[i][j] = j == i ? tla_sqrt(sum) : sum / u[i][i];
        }
    }
}

// Factors u's upper triangle as U'U. In that form the vectors lie along rows, and nothing needs transposing.
TLA_FUNCTION void TLA(cholesky_rows)(tla_team team, tla_matrix u) {
    const tla_operand t = tla_formed(u, TLA_UPPER | TLA_TRANSPOSED);
    for (int first = 0; first < u.rows; first += TLA_BAND) {
        const int rows = tla_min(TLA_BAND, u.rows - first);
        const tla_matrix corner = TLA(columns_of)(u, first, first + rows),
                         rest = TLA(columns_of)(u, first + rows, u.cols);
        TLA(band) band = TLA(band_of)(&t, first, rows);
        band.partial = true;
        TLA(solve_band)(team, &band, &corner);
        tla_sync();
        tla_read_ahead(team.ahead);
        if (tla_rank(team) == 0) TLA(cholesky_corner)(TLA(rows_of)(corner, first, first + rows));
        tla_sync();
        band.partial = false;
        TLA(solve_band)(team, &band, &rest);
        tla_sync();
    }
}

#endif

// Factors a leaf of columns, from its diagonal down, and returns its info. The triangle stays in local memory,
// transposed, and the rows below it pass by in runs.
TLA_FUNCTION int TLA(cholesky_leaf)(tla_team team, tla_matrix l) {
    const int n = l.cols, side = tla_round_up(n, TLA_WIDTH);
    const int most =
        TLA_COOPERATIVE ? (TLA_P(room)(team) - TLA_REDUCE_ROOM) / n - side - 2 : 2 * TLA_BAND_VECTORS * TLA_WIDTH;
    const int run = tla_min(most, tla_round_up(l.rows - n, TLA_WIDTH));
    const int pitch = ((side + run) / TLA_WIDTH | 1) * TLA_WIDTH;  // odd, against cache and bank conflicts
    const TLA_L(matrix) u = TLA_L(strided_view)(TLA_P(take)(&team, n * pitch), n, n, pitch);
    for (int row = 0, rows = n; row < l.rows; row += rows) {
        if (row > 0) rows = tla_min(run, l.rows - row);
        const int form = row > 0 ? 0 : TLA_LOWER;
        const TLA_L(matrix) held = TLA_L(block)(u, 0, row > 0 ? side : 0, n, rows);
        const tla_operand source = tla_formed(TLA(rows_of)(l, row, row + rows), form | TLA_TRANSPOSED);
        TLA(stage)(team, held.data, pitch, &source, 1);
        tla_sync();
        if (row > 0)
            TLA_L(solve_leaf)(team, TLA_L(formed)(u, TLA_UPPER | TLA_TRANSPOSED), held);
        else
            TLA_L(cholesky_rows)(team, u);
        tla_sync();
        TLA(unstage)(team, held.data, pitch, TLA(rows_of)(l, row, row + rows), form);
    }
    return TLA_L(first_bad_diagonal)(team, u, true);
}

// Applies the factored columns [first, last) to the columns [from, to).
TLA_INLINE void TLA(cholesky_update)(tla_team team, tla_matrix l, int first, int last, int from, int to) {
    if (from >= to) return;
    const tla_matrix factored = tla_block(l, from, first, l.rows - from, last - first);
    TLA(product)(team, tla_block(l, from, from, l.rows - from, to - from), tla_plain(factored),
                 tla_formed(TLA(rows_of)(factored, 0, to - from), TLA_TRANSPOSED), TLA_SUBTRACT | TLA_LOWER);
}

// Factors the columns [first, last), which all earlier ones have updated, and returns the info.
TLA_FUNCTION int TLA(cholesky_columns)(tla_team team, tla_matrix l, int first, int last) {
    for (int j = first; j < last; j += TLA_CHOLESKY_LEAF) {
        const int done = tla_min(j + TLA_CHOLESKY_LEAF, last), span = tla_min(tla_span(done - first), TLA_BLOCK);
        const int info = TLA(cholesky_leaf)(team, tla_block(l, j, j, l.rows - j, done - j));
        if (info) return j + info;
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
