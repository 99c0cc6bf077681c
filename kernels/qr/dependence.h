// Finds the first column that depends on earlier ones, with the probes of lane_dependence.h. Local memory holds a
// strip of columns at a time. For each block of TLA_SOLVE_ROWS rows of R:
//
//   1. One work-item solves for the block's entries of y, unless they belong to an earlier strip.
//   2. The strip's later columns take in the block's rows.

#define TLA_LEAST_STRIP_BYTES 2048  // enough for 32 columns of any type

// The members of each column's probed_column. When a column is solved, its y takes the place of its sums.
typedef struct {
    TLA_LOCAL tla_real *down, *squares;
    TLA_LOCAL tla_entry *greedy, *random;
} TLA(probed_strip);

// Step 1, for the block of a square that starts at column `first` of R. A lone probe stands in for the other too.
TLA_INLINE int TLA(solve_probed_block)(TLA(probed_strip) s, int probes, int m, tla_matrix square, int first, int top) {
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
        if (probes == TLA_GREEDY_PROBE) y[j].random = y[j].greedy;
        if (probes == TLA_RANDOM_PROBE) y[j].greedy = y[j].random;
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

// The first column of a factor, from 1, that is not independent; or 0. For more than one strip, `kept` holds y, with n
// rows and a column for each probe. Strips are narrower where local memory is short, which changes no bit.
TLA_FUNCTION int TLA(first_dependent_by)(tla_team team, int probes, tla_matrix a, tla_matrix kept) {
    const int room = (team.scratch_bytes - 64) / (int)(2 * sizeof(tla_real) + 2 * sizeof(tla_entry));
    const int width = tla_min(TLA_PROBED_STRIP, room / 16 * 16), last = kept.cols - 1;
    const int pitch = tla_round_up(tla_min(a.cols, width), TLA_PANEL);
    TLA_LOCAL tla_real *reals = TLA_RP(take)(&team, 2 * pitch);
    TLA_LOCAL tla_entry *sums = TLA_P(take)(&team, 2 * pitch);
    TLA_LOCAL int *found = (TLA_LOCAL int *)TLA_P(take)(&team, 1);
    const TLA(probed_strip) s = {reals, reals + pitch, sums, sums + pitch};
    if (tla_rank(team) == 0) *found = 0;
    for (int first = 0; first < a.cols; first += width) {
        const tla_matrix strip = TLA(columns_of)(a, first, tla_min(first + width, a.cols));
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
                *found = TLA(solve_probed_block)(s, probes, a.rows, square, first, top);
            tla_sync();
            if (top + TLA_SOLVE_ROWS >= strip.cols) continue;
            TLA_P(probes) y[TLA_SOLVE_ROWS];
            TLA_UNROLL
            for (int i = 0; i < TLA_SOLVE_ROWS; i++) {
                y[i].greedy = top >= 0 ? s.greedy[top + i] : *tla_at(kept, row + i, 0);
                y[i].random = top >= 0 ? s.random[top + i] : *tla_at(kept, row + i, last);
            }
            TLA(probe_block)(team, s, TLA(rows_of)(strip, row, row + TLA_SOLVE_ROWS), tla_max(top + TLA_SOLVE_ROWS, 0),
                             y);
        }
        const int needed = first + strip.cols < a.cols ? strip.cols : 0;
        for (int col = tla_rank(team); col < needed; col += tla_size(team)) {
            *tla_at(kept, first + col, 0) = s.greedy[col];
            *tla_at(kept, first + col, last) = s.random[col];
        }
        tla_sync();
    }
    tla_sync();
    const int column = *found;
    tla_sync();
    return column;
}

// For more than one strip, `work` holds 2n entries.
TLA_INLINE int TLA(first_dependent)(tla_team team, tla_matrix a, TLA_SPACE tla_entry *work) {
    return TLA(first_dependent_by)(team, TLA_BOTH_PROBES, a, TLA(view)(work, a.cols, 2));
}

// The same verdict with no work: the probes take turns in a borrowed column. If that is `in_use`, its entries wait in
// local memory. Where they would leave no room for a strip, independence cannot be shown.
TLA_INLINE bool TLA(may_be_dependent)(tla_team team, tla_matrix a, tla_matrix column, bool in_use) {
    const bool in_turns = a.cols > TLA_PROBED_STRIP;
    const int waiting = in_turns && in_use ? a.cols : 0;
    bool dependent = waiting * (int)sizeof(tla_entry) > team.scratch_bytes - TLA_LEAST_STRIP_BYTES;
    TLA_WHEN (!dependent) {
        TLA_LOCAL tla_entry *entries = TLA_P(take)(&team, waiting);
        for (int i = tla_rank(team); i < waiting; i += tla_size(team)) entries[i] = *tla_at(column, i, 0);
        TLA_ROLLED
        for (int turn = 0; turn <= in_turns; turn++)
            dependent |= TLA(first_dependent_by)(team, in_turns ? turn : TLA_BOTH_PROBES, a, column) != 0;
        for (int i = tla_rank(team); i < waiting; i += tla_size(team)) *tla_at(column, i, 0) = entries[i];
        tla_sync();
    }
    return dependent;
}
