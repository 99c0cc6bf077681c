// Finds the first column that depends on earlier ones, with the probes of lane_dependence.h. Local memory holds a
// strip of columns at a time. For each block of TLA_SOLVE_ROWS rows of R:
//
//   1. One work-item solves for the block's entries of y, unless they belong to an earlier strip.
//   2. The strip's later columns take in the block's rows.

// The members of each column's probed_column. When a column is solved, its y takes the place of its sums.
typedef struct {
    TLA_LOCAL tla_real *down, *squares;
    TLA_LOCAL tla_entry *greedy, *random;
} TLA(probed_strip);

// Step 1, for the block of a square that starts at column `first` of R.
TLA_INLINE int TLA(solve_probed_block)(TLA(probed_strip) s, int m, tla_matrix square, int first, int top) {
    TLA_P(probes) y[TLA_SOLVE_ROWS];
    int found = 0;
    TLA_UNROLL
    for (int j = 0; j < TLA_SOLVE_ROWS; j++) {
        const int col = top + j;
        if (col >= square.cols) break;
        TLA_P(probed_column) c = {s.down[col], s.squares[col], {s.greedy[col], s.random[col]}};
        TLA_UNROLL
        for (int i = 0; i < TLA_SOLVE_ROWS; i++)
            if (i < j) TLA_P(probe_entry)(&c, *tla_at(square, top + i, col), y[i]);
        const TLA_P(probed_diagonal) d = TLA_P(probe_diagonal)(c, *tla_at(square, col, col), first + col);
        y[j] = TLA_P(solve_probes)(d, c.sums);
        if (!found && !TLA_P(is_independent)(m, d, y[j])) found = first + col + 1;
        s.greedy[col] = y[j].greedy;
        s.random[col] = y[j].random;
    }
    return found;
}

// Step 2, for the columns from `from` on. A vector may start before those, and leaves the others as they are.
TLA_INLINE void TLA(probe_block)(tla_team team, TLA(probed_strip) s, tla_matrix block, int from,
                                 const TLA_P(probes) *y) {
    for (int col = (from / TLA_WIDTH + tla_rank(team)) * TLA_WIDTH; col < block.cols;
         col += tla_size(team) * TLA_WIDTH) {
        TLA_V(probed_column) c = {TLA_RL(load)(s.down + col),
                                  TLA_RL(load)(s.squares + col),
                                  {TLA_L(load)(s.greedy + col), TLA_L(load)(s.random + col)}};
        TLA_UNROLL
        for (int i = 0; i < TLA_SOLVE_ROWS; i++)
            TLA_V(probe_entry)(&c, tla_load_lanes(tla_at(block, i, col), from - col, block.cols - col),
                               TLA_MAKE(TLA_V(probes)){tla_splat(y[i].greedy), tla_splat(y[i].random)});
        TLA_RL(store)(s.squares + col, c.squares);
        TLA_L(store)(s.greedy + col, c.sums.greedy);
        TLA_L(store)(s.random + col, c.sums.random);
    }
}

// The first column of a factor, from 1, that is not independent; or 0. For more than one strip, `work` holds y, which
// is 2n entries. If it is null, a cancellation among the columns of an earlier strip goes unseen.
TLA_FUNCTION int TLA(first_dependent)(tla_team team, tla_matrix a, TLA_SPACE tla_entry *work) {
    const int pitch = tla_round_up(tla_min(a.cols, TLA_PROBED_STRIP), TLA_PANEL);
    TLA_LOCAL tla_real *reals = TLA_RP(take)(&team, 2 * pitch);
    TLA_LOCAL tla_entry *sums = TLA_P(take)(&team, 2 * pitch);
    TLA_LOCAL int *found = (TLA_LOCAL int *)TLA_P(take)(&team, 1);
    const TLA(probed_strip) s = {reals, reals + pitch, sums, sums + pitch};
    if (tla_rank(team) == 0) *found = 0;
    for (int first = 0; first < a.cols; first += TLA_PROBED_STRIP) {
        const tla_matrix strip = TLA(columns_of)(a, first, tla_min(first + TLA_PROBED_STRIP, a.cols));
        const tla_matrix square = TLA(rows_of)(strip, first, first + strip.cols);
        for (int col = tla_rank(team); col < pitch; col += tla_size(team)) {
            s.down[col] = col < strip.cols ? TLA_P(start_probing)(*tla_at(square, col, col)).down : 0;
            s.squares[col] = 0;
            s.greedy[col] = s.random[col] = 0;
        }
        for (int row = 0; row < first + strip.cols; row += TLA_SOLVE_ROWS) {
            const int top = row - first;  // in the square, and negative above it
            tla_sync();
            if (top >= 0 && tla_rank(team) == 0 && !*found)
                *found = TLA(solve_probed_block)(s, a.rows, square, first, top);
            tla_sync();
            if (top + TLA_SOLVE_ROWS >= strip.cols) continue;
            TLA_P(probes) y[TLA_SOLVE_ROWS];
            TLA_UNROLL
            for (int i = 0; i < TLA_SOLVE_ROWS; i++) {
                y[i].greedy = top >= 0 ? s.greedy[top + i] : work ? work[row + i] : 0;
                y[i].random = top >= 0 ? s.random[top + i] : work ? work[a.cols + row + i] : 0;
            }
            TLA(probe_block)(team, s, TLA(rows_of)(strip, row, row + TLA_SOLVE_ROWS), tla_max(top + TLA_SOLVE_ROWS, 0),
                             y);
        }
        const int kept = work && first + strip.cols < a.cols ? strip.cols : 0;
        for (int col = tla_rank(team); col < kept; col += tla_size(team)) {
            work[first + col] = s.greedy[col];
            work[a.cols + first + col] = s.random[col];
        }
        tla_sync();
    }
    tla_sync();
    const int column = *found;
    tla_sync();
    return column;
}
