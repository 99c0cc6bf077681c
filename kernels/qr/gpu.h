// The GPU's passes down the rows of a QR, with the contracts of factor.h.

// Several work-items share the rows of a column if there are few columns.
TLA_FUNCTION void TLA(bring_measured)(tla_team team, tla_matrix from, tla_matrix a, TLA_LOCAL tla_real *largest) {
    const tla_spread s = tla_spread_over(team, a.cols, 1);
    const int shares = tla_min(s.row_step, TLA_FAN_IN), copied = from.data == a.data ? 0 : a.rows;
    TLA_LOCAL tla_real *found = TLA_RP(take)(&team, shares * a.cols);
    for (int col = s.col; col < a.cols && s.row < shares; col += s.col_step) {
        tla_real most = 0;
        for (int row = s.row; row < a.rows; row += TLA_IN_FLIGHT * shares) {
            tla_entry x[TLA_IN_FLIGHT];
            TLA_UNROLL
            for (int i = 0; i < TLA_IN_FLIGHT; i++)  // rows past the end repeat the last one
                x[i] = *tla_at(from, tla_min(row + i * shares, a.rows - 1), col);
            TLA_UNROLL
            for (int i = 0; i < TLA_IN_FLIGHT; i++) {
                most = TLA_P(outweigh)(most, x[i]);
                if (row + i * shares < copied) *tla_at(a, row + i * shares, col) = x[i];
            }
        }
        found[s.row * a.cols + col] = most;
    }
    tla_sync();
    for (int col = team.rank; col < a.cols; col += team.size) {
        tla_real most = 0;
        for (int share = 0; share < shares; share++) most = TLA_RP(outweigh)(most, found[share * a.cols + col]);
        largest[col] = most;
    }
    tla_sync();
}

TLA_INLINE void TLA(find_largest)(tla_team team, tla_matrix a, TLA_LOCAL tla_real *largest) {
    TLA(bring_measured)(team, a, a, largest);
}

// The GPU's sweep down a panel. A work-item keeps to one column: it sums one tile of it, and changes every few rows.
// A column keeps its x until the panel is finished, so that the others can read it while they change.

#define TLA_SWEEP_TILES 32       // that are summed at once
#define TLA_QR_RUN TLA_QR_PANEL  // rows of a column that a work-item loads together

// Adds the products of `count` entries of two columns, a constant, and moves on past them.
TLA_INLINE tla_entry TLA(add_products)(tla_entry sum, tla_matrix *rest, int i, int j, const int count) {
    TLA_UNROLL
    for (int row = 0; row < count; row++, rest->data += rest->stride)
        sum = tla_fma(tla_conj(rest->data[i]), rest->data[j], sum);
    rest->rows -= count;
    return sum;
}

// Column i's adjoint times column j, summed in order from +0. The rows go in runs, whose loads wait together.
TLA_INLINE tla_entry TLA(tile_sum)(tla_matrix tile, int i, int j) {
    tla_entry sum = 0;
    TLA_ROLLED
    while (tile.rows >= 16 / TLA_PARTS) sum = TLA(add_products)(sum, &tile, i, j, 16 / TLA_PARTS);
    if (TLA_IS_REAL && tile.rows >= 8) sum = TLA(add_products)(sum, &tile, i, j, 8);
    if (tile.rows >= 4) sum = TLA(add_products)(sum, &tile, i, j, 4);
    if (tile.rows >= 2) sum = TLA(add_products)(sum, &tile, i, j, 2);
    if (tile.rows >= 1) sum = TLA(add_products)(sum, &tile, i, j, 1);
    return sum;
}

typedef struct {
    tla_entry heads[TLA_QR_PANEL], sums[TLA_QR_PANEL], totals[TLA_QR_PANEL], ratios[TLA_QR_PANEL];
    tla_entry partials[TLA_SWEEP_TILES][TLA_QR_PANEL];
} TLA(sweep_board);

#define TLA_SWEEP_SCRATCH ((TLA_SWEEP_TILES + 4) * TLA_QR_PANEL)  // entries of local memory

typedef struct {
    tla_matrix a;
    int skipped;  // rows of the first tile that lie above the panel
    tla_spread own;
    TLA_LOCAL TLA(sweep_board) *board;
} TLA(panel_sweep);

TLA_INLINE bool TLA(factor_as_bundles)(tla_team team, tla_matrix a, int first, const TLA_SPACE tla_entry *tau) {
    return (void)team, (void)a, (void)first, (void)tau, false;
}

TLA_INLINE bool TLA(gains_by_holding)(tla_matrix a) { return (void)a, true; }

TLA_INLINE TLA(panel_sweep) TLA(start_sweep)(tla_team *team, tla_matrix a, int first) {
    const TLA(panel_sweep) s = {a, first % TLA_SUM_TILE, tla_spread_over(*team, TLA_QR_PANEL, 1),
                                (TLA_LOCAL TLA(sweep_board) *)TLA_P(take)(team, TLA_SWEEP_SCRATCH)};
    return s;
}

TLA_INLINE TLA(column_summary) TLA(sum_column)(tla_team team, const TLA(panel_sweep) *s, int j) {
    const tla_matrix a = s->a;
    TLA_LOCAL TLA(sweep_board) *board = s->board;
    const int tiles = tla_ceil_div(s->skipped + a.rows, TLA_SUM_TILE);
    int done = 0;
    do {
        const int count = tla_min(tiles - done, tla_min(s->own.row_step, TLA_SWEEP_TILES));
        if (s->own.row < count) {
            const int top = (done + s->own.row) * TLA_SUM_TILE - s->skipped, from = tla_max(top, j + 1);
            const int rows = tla_min(top + TLA_SUM_TILE, a.rows) - from;
            for (int col = j + s->own.col; col < a.cols; col += s->own.col_step)
                board->partials[s->own.row][col] = TLA(tile_sum)(tla_block(a, from, 0, rows, a.cols), j, col);
        }
        tla_sync();
        for (int col = j + team.rank; col < a.cols; col += team.size) {
            tla_entry sum = done ? board->sums[col] : 0, total = done ? board->totals[col] : 0;
            TLA_ROLLED
            for (int tile = 0; tile < count; tile++) {
                if (TLA_P(ends_span)(0, (done + tile) * TLA_SUM_TILE)) sum = TLA_P(carry)(sum, &total);
                sum += board->partials[tile][col];
            }
            board->heads[col] = *tla_at(a, j, col);
            board->sums[col] = done + count < tiles ? sum : total + sum;
            board->totals[col] = total;
        }
        tla_sync();
        done += count;
    } while (done < tiles);
    return TLA_MAKE(TLA(column_summary)){board->heads[j], TLA_P(real_part)(board->sums[j])};
}

TLA_INLINE void TLA(scale_column)(tla_team team, const TLA(panel_sweep) *s, int j, tla_real factor) {
    for (int row = j + 1 + team.rank; row < s->a.rows; row += team.size)
        *tla_at(s->a, row, j) = tla_scaled(factor, *tla_at(s->a, row, j));
    tla_sync();
}

// The rows first, first + step, ... of a column lose weight * v, where v is ratio * column j.
TLA_INLINE void TLA(reflect_rows)(tla_matrix a, int col, int first, int step, int j, tla_entry ratio,
                                  tla_entry weight) {
    enum { tla_together = 4 };
    const tla_long down = step * a.stride;
    const TLA_SPACE tla_entry *x = tla_at(a, first, j);
    TLA_SPACE tla_entry *entry = tla_at(a, first, col);
    int row = first;
    TLA_ROLLED
    for (; row + (tla_together - 1) * step < a.rows; row += tla_together * step) {
        tla_entry changed[tla_together];
        TLA_UNROLL
        for (int i = 0; i < tla_together; i++, x += down)
            changed[i] = tla_fma(-tla_mul(*x, ratio), weight, entry[i * down]);
        TLA_UNROLL
        for (int i = 0; i < tla_together; i++, entry += down) *entry = changed[i];
    }
    TLA_ROLLED
    for (; row < a.rows; row += step, x += down, entry += down) *entry = tla_fma(-tla_mul(*x, ratio), weight, *entry);
}

TLA_INLINE void TLA(reflect_panel)(tla_team team, const TLA(panel_sweep) *s, int j, TLA_P(reflector) h) {
    TLA_LOCAL TLA(sweep_board) *board = s->board;
    for (int col = j + 1 + s->own.col; col < s->a.cols; col += s->own.col_step) {
        const tla_entry head = board->heads[col], weight = TLA_P(column_weight)(h.tau, h.ratio, head, board->sums[col]);
        if (s->own.row == 0) *tla_at(s->a, j, col) = TLA_P(add_scaled)(-1, weight, head);
        TLA(reflect_rows)(s->a, col, j + 1 + s->own.row, s->own.row_step, j, h.ratio, weight);
    }
    if (team.rank == 0) {
        *tla_at(s->a, j, j) = TLA_P(from_real)(h.beta);
        board->ratios[j] = h.ratio;
    }
    tla_sync();
}

TLA_INLINE void TLA(finish_sweep)(tla_team team, const TLA(panel_sweep) *s) {
    for (int col = s->own.col; col < s->a.cols; col += s->own.col_step) {
        const tla_entry ratio = s->board->ratios[col];
        for (int row = col + 1 + s->own.row; row < s->a.rows; row += s->own.row_step)
            *tla_at(s->a, row, col) = tla_mul(*tla_at(s->a, row, col), ratio);
    }
    tla_sync();
    (void)team;
}
