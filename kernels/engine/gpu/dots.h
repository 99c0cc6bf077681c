// The GPU's dot products: a work-item keeps one chain of a few rows, so that neighbours read neighbouring entries.
// The chains meet in local memory. The operands are seldom in the first-level cache, so loads go in batches.

#define TLA_DOT_BATCH (16 / TLA_PARTS)  // entries of a matrix that a work-item loads at once; it divides TLA_DOT_LANES
#define TLA_DOT_PITCH (TLA_DOT_LANES + 1)  // of a row's chains, against bank conflicts

// Whether a work-item for each of so many rows or columns would leave most of the team idle.
TLA_INLINE bool TLA(are_few)(tla_team team, int lines) { return 8 * lines <= tla_size(team); }

TLA_INLINE tla_entry TLA(fold_chains)(const TLA_LOCAL tla_entry *chains) {
    tla_entry sums[TLA_DOT_LANES];
    TLA_UNROLL
    for (int lane = 0; lane < TLA_DOT_LANES; lane++) sums[lane] = chains[lane];
    TLA(fold)(sums, TLA_DOT_LANES);
    return sums[0];
}

TLA_INLINE tla_entry TLA(dot)(tla_team team, const TLA_SPACE tla_entry *x, const TLA_SPACE tla_entry *y, int first,
                              int end) {
    TLA_LOCAL tla_entry *chains = TLA_P(take)(&team, TLA_DOT_LANES);
    TLA_ROLLED
    for (int lane = tla_rank(team); lane < TLA_DOT_LANES; lane += tla_size(team)) {
        tla_entry sum = 0;
        for (int col = first + lane; col < end; col += TLA_DOT_LANES) sum = tla_fma(tla_conj(x[col]), y[col], sum);
        chains[lane] = sum;
    }
    tla_sync();
    const tla_entry total = TLA(fold_chains)(chains);
    tla_sync();
    return total;
}

// A term that is not `there` is 0 times -0, which changes no real sum. No complex term is so neutral.
TLA_INLINE tla_entry TLA(fma_if)(bool there, tla_entry entry, tla_entry factor, tla_entry sum) {
    return TLA_IS_REAL || there ? tla_fma(entry, factor, sum) : sum;
}

// The chain that starts at column `start`, of m's first `rows` rows: 1 or TLA_DOT_BATCH. Unless it is `whole`, m may
// have fewer.
TLA_INLINE void TLA(run_chains)(TLA_LOCAL tla_entry *chains, tla_matrix m, const int rows, const bool whole, int start,
                                const TLA_SPACE tla_entry *x) {
    const int terms = TLA_DOT_BATCH / rows;
    const tla_long step = rows == 1 ? TLA_DOT_LANES : m.stride;
    tla_entry sums[TLA_DOT_BATCH] = {0};
    TLA_ROLLED
    for (int col = start; col < m.cols; col += terms * TLA_DOT_LANES) {
        const TLA_SPACE tla_entry *entry = m.data + col, *factor = x + col;
        tla_entry entries[TLA_DOT_BATCH], factors[TLA_DOT_BATCH];
        TLA_UNROLL
        for (int i = 0; i < TLA_DOT_BATCH; i++, entry += step) {
            const int ahead = i / rows * TLA_DOT_LANES;
            const bool inside = rows > 1 ? whole || i < m.rows : ahead < m.cols - col;
            entries[i] = inside ? *entry : 0;
            if (i % rows == 0) factors[i / rows] = ahead < m.cols - col ? factor[ahead] : -tla_splat(0);
        }
        TLA_UNROLL
        for (int i = 0; i < TLA_DOT_BATCH; i++)
            sums[i % rows] = TLA(fma_if)(i / rows * TLA_DOT_LANES < m.cols - col, entries[i],
                                         tla_conj(factors[i / rows]), sums[i % rows]);
    }
    TLA_UNROLL
    for (int i = 0; i < rows; i++) chains[i * TLA_DOT_PITCH] = sums[i];
}

TLA_INLINE void TLA(row_dots)(tla_team team, TLA_SPACE tla_entry *dots, tla_matrix m, int first, bool triangle,
                              const TLA_SPACE tla_entry *x) {
    const int held = TLA_P(capacity)(team) / (TLA_DOT_PITCH * TLA_DOT_BATCH) * TLA_DOT_BATCH;
    const bool singly = TLA_IN_GLOBAL && TLA(are_few)(team, m.rows);
    const int together = singly ? 1 : TLA_DOT_BATCH;
    TLA_LOCAL tla_entry *chains = TLA_P(take)(&team, 0);
    for (int top = 0; top < m.rows; top += held) {
        const int rows = tla_min(held, m.rows - top);
        TLA_ROLLED
        for (int task = tla_rank(team); task / TLA_DOT_LANES * together < rows; task += tla_size(team)) {
            const int i = task / TLA_DOT_LANES * together, lane = task % TLA_DOT_LANES, row = top + i;
            const int start = lane + (triangle ? first + row - row % TLA_DOT_LANES : first);
            const tla_matrix rest = TLA(rows_of)(m, row, m.rows);
            if (singly)
                TLA(run_chains)(chains + (i * TLA_DOT_PITCH + lane), rest, 1, true, start, x);
            else
                TLA(run_chains)(chains + (i * TLA_DOT_PITCH + lane), rest, TLA_DOT_BATCH, triangle, start, x);
        }
        tla_sync();
        TLA_ROLLED
        for (int i = tla_rank(team); i < rows; i += tla_size(team))
            dots[top + i] = TLA(fold_chains)(chains + i * TLA_DOT_PITCH);
        tla_sync();
    }
}

TLA_INLINE void TLA(subtract_rows)(tla_team team, TLA_SPACE tla_entry *y, tla_matrix m, int first,
                                   const TLA_SPACE tla_entry *x, tla_long step) {
    TLA_ROLLED
    for (int col = first + tla_rank(team); col < m.cols; col += tla_size(team)) {
        const TLA_SPACE tla_entry *entry = m.data + col, *factor = x;
        tla_entry sum = y[col];
        TLA_ROLLED
        for (int left = m.rows; left > 0; left -= TLA_IN_FLIGHT) {
            tla_entry entries[TLA_IN_FLIGHT], factors[TLA_IN_FLIGHT];
            TLA_UNROLL
            for (int i = 0; i < TLA_IN_FLIGHT; i++, entry += m.stride, factor += step) {
                entries[i] = i < left ? *entry : 0;
                factors[i] = i < left ? *factor : 0;
            }
            TLA_UNROLL
            for (int i = 0; i < TLA_IN_FLIGHT; i++) sum = TLA(fma_if)(i < left, entries[i], -tla_conj(factors[i]), sum);
        }
        y[col] = sum;
    }
}

// sum + x times a column of m, whose rows are a multiple of TLA_DOT_LANES.
TLA_INLINE tla_entry TLA(add_column)(tla_entry sum, tla_matrix m, int col, const TLA_SPACE tla_entry *x) {
    const TLA_SPACE tla_entry *entry = m.data + col;
    TLA_ROLLED
    for (int left = m.rows; left > 0; left -= TLA_DOT_BATCH, x += TLA_DOT_BATCH) {
        TLA_UNROLL
        for (int i = 0; i < TLA_DOT_BATCH; i++, entry += m.stride) sum = tla_fma(*entry, x[i], sum);
    }
    return sum;
}

// A work-item reads each column in place. No sync.
TLA_INLINE void TLA(add_columns)(tla_team team, TLA_SPACE tla_entry *y, tla_matrix m, int first, tla_range cols,
                                 const TLA_SPACE tla_entry *x) {
    TLA_ROLLED
    for (int col = cols.from + tla_rank(team); col < cols.to; col += tla_size(team))
        y[col] = TLA(add_column)(y[col], TLA(rows_of)(m, first, tla_round_up(col + 1, TLA_DOT_LANES)), col, x + first);
}

// y += xm for one block of columns. All of the team brings it to local memory for the few who sum it.
TLA_INLINE void TLA(add_staged_columns)(tla_team team, TLA_SPACE tla_entry *y, tla_matrix m,
                                        const TLA_SPACE tla_entry *x) {
    const int held = tla_ceil_div(TLA_IN_FLIGHT, TLA_PARTS) * TLA_DOT_LANES;
    TLA_LOCAL tla_entry *entries = TLA_P(take)(&team, held * TLA_DOT_LANES), *factors = TLA_P(take)(&team, held);
    for (int top = 0; top < m.rows; top += held) {
        const int rows = tla_min(held, m.rows - top);
        const tla_operand tile = tla_plain(TLA(rows_of)(m, top, top + rows));
        TLA(stage)(team, entries, TLA_DOT_LANES, &tile);
        for (int i = tla_rank(team); i < rows; i += tla_size(team)) factors[i] = x[top + i];
        tla_sync();
        for (int col = tla_rank(team); col < TLA_DOT_LANES; col += tla_size(team))
            y[col] = TLA_L(add_column)(y[col], TLA_L(view)(entries, rows, TLA_DOT_LANES), col, factors);
        tla_sync();
    }
}

TLA_INLINE void TLA(add_triangle_rows)(tla_team team, TLA_SPACE tla_entry *y, tla_matrix m, int first, tla_range cols,
                                       const TLA_SPACE tla_entry *x) {
    const int staged = TLA(are_few)(team, cols.to - cols.from) ? cols.to : cols.from;
    for (int col = cols.from; col < staged; col += TLA_DOT_LANES)
        TLA(add_staged_columns)(team, y + col, tla_block(m, first, col, col + TLA_DOT_LANES - first, TLA_DOT_LANES),
                                x + first);
    TLA(add_columns)(team, y, m, first, TLA_MAKE(tla_range){staged, cols.to}, x);
}

TLA_INLINE void TLA(symmetric_product)(tla_team team, TLA_SPACE tla_entry *dots, TLA_SPACE tla_entry *y, tla_matrix m,
                                       int top, const TLA_SPACE tla_entry *x) {
    const tla_range all = {top - top % TLA_DOT_LANES, m.cols};
    TLA(add_columns)(team, y, m, all.from, all, x);
    TLA(row_dots)(team, dots + all.from, TLA(rows_of)(m, all.from, m.rows), all.from, true, x);
}
