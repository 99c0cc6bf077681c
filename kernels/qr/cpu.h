// The CPU's passes down the rows of a QR, with the contracts of factor.h.

// Raises each column's `largest` to the size of its entries. A few rows go at a time, so that memory is read nearly in
// order.
TLA_FUNCTION void TLA(raise_largest)(tla_matrix a, TLA_LOCAL tla_real *largest) {
    const int whole = a.cols - a.cols % TLA_WIDTH;
    for (int top = 0; top < a.rows; top += TLA_SOLVE_ROWS) {
        const int end = tla_min(top + TLA_SOLVE_ROWS, a.rows);
        for (int col = 0; col < whole; col += TLA_WIDTH) {
            tla_reals most = TLA_RL(load)(largest + col);
            for (int row = top; row < end; row++) most = TLA_V(outweigh)(most, tla_load(tla_at(a, row, col)));
            TLA_RL(store)(largest + col, most);
        }
        for (int col = whole; col < a.cols; col++) {
            tla_real most = largest[col];
            for (int row = top; row < end; row++) most = TLA_P(outweigh)(most, *tla_at(a, row, col));
            largest[col] = most;
        }
    }
}

// Short rows that lie side by side are taken TLA_WIDTH at a time, as one row that fills its vectors.
TLA_FUNCTION void TLA(find_largest)(tla_team team, tla_matrix a, TLA_LOCAL tla_real *largest) {
    const bool joins = a.stride == a.cols && a.cols < 2 * TLA_WIDTH && a.rows >= 4 * TLA_WIDTH;
    const tla_matrix joined = TLA(view)(a.data, joins ? a.rows / TLA_WIDTH : 0, joins ? a.cols * TLA_WIDTH : 0);
    TLA_LOCAL tla_real *of_joined = TLA_RP(take)(&team, joined.cols);
    for (int col = 0; col < a.cols; col++) largest[col] = 0;
    if (joins) {
        for (int col = 0; col < joined.cols; col++) of_joined[col] = 0;
        TLA(raise_largest)(joined, of_joined);
        TLA_RL(raise_largest)(TLA_RL(view)(of_joined, TLA_WIDTH, a.cols), largest);
    }
    TLA(raise_largest)(TLA(rows_of)(a, joined.rows * TLA_WIDTH, a.rows), largest);
}

TLA_INLINE void TLA(bring_measured)(tla_team team, tla_matrix from, tla_matrix a, TLA_LOCAL tla_real *largest) {
    TLA(bring)(team, from, a);
    TLA(find_largest)(team, a, largest);
}

// The CPU's sweep down a panel. It puts each reflection off until the next sums are due, and then makes both in one
// pass: a row changes while the sums, in the lanes of a few vectors, wait for the row before.

#define TLA_SWEEP_SCRATCH 0  // entries of local memory

typedef struct __attribute__((aligned(TLA_VECTOR_BYTES))) {
    tla_entry at[TLA_ROW_VECTORS * TLA_WIDTH];
} TLA(panel_row);

// Its vector g. A CPU has one address space.
TLA_INLINE TLA_SPACE tla_entry *TLA(part_of)(TLA(panel_row) *row, int g) {
    return (TLA_SPACE tla_entry *)(size_t)(row->at + g * TLA_WIDTH);
}

typedef struct {
    tla_matrix a;
    int first;    // the row of the matrix where the panel starts
    int pending;  // the column whose reflection is still to be made below its diagonal, or -1
    tla_entry ratio;
    TLA(panel_row) weights, sums;
} TLA(panel_sweep);

// A dense panel is as well off in the cache as it would be in local memory.
TLA_INLINE bool TLA(gains_by_holding)(tla_matrix a) { return a.stride != a.cols; }

TLA_INLINE TLA(panel_sweep) TLA(start_sweep)(const tla_team *team, tla_matrix a, int first) {
    return (void)team, TLA_MAKE(TLA(panel_sweep)){a, first, -1, TLA_P(one)(), {{0}}, {{0}}};
}

// A vector may be wider than a panel. Its lanes are shuffled.
TLA_INLINE tla_vector TLA(load_of_panel)(const TLA_SPACE tla_entry *entries) {
    return TLA_WIDTH > TLA_QR_PANEL ? TLA(load_some_shuffled)(entries, TLA_QR_PANEL) : TLA(load_shuffled)(entries);
}

TLA_INLINE void TLA(store_of_panel)(TLA_SPACE tla_entry *entries, tla_vector x) {
    if (TLA_WIDTH > TLA_QR_PANEL)
        TLA(store_some_shuffled)(entries, TLA_QR_PANEL, x);
    else
        TLA(store_shuffled)(entries, x);
}

// Which of its entries each lane of such a vector has.
TLA_INLINE tla_mask TLA(shuffled_lanes)(void) {
    if (TLA_IS_REAL) return tla_lanes();
    const tla_reals first = TLA_V(from_bits)(tla_lanes() >> 1),
                    second = TLA_V(from_bits)((tla_lanes() + TLA_WIDTH) >> 1);
    return TLA_V(as_bits)(TLA_RV(deal)(first, second, 0));
}

// In a row, the pending column's entry becomes v = ratio * entry, and the later ones lose v * weights.
TLA_INLINE void TLA(reflect_row)(const TLA(panel_sweep) *s, TLA_SPACE tla_entry *entries) {
    const tla_entry v = entries[s->pending] = tla_mul(entries[s->pending], s->ratio);
    for (int col = s->pending + 1; col < s->a.cols; col++) entries[col] = tla_fma(-v, s->weights.at[col], entries[col]);
}

// Sums column j's products over some rows of a full panel, and `reflects` them first if the column before is pending.
// The vectors before `from`, a constant, are finished.
TLA_INLINE void TLA(sweep_vectors)(TLA(panel_sweep) *s, int j, tla_range rows, const int from, const bool reflects) {
    const tla_mask col = TLA(shuffled_lanes)() + from * TLA_WIDTH, is_later = col >= j, is_pending = col == j - 1;
    const tla_vector ratio = tla_splat(s->ratio), own_weight = tla_splat(s->weights.at[j]);
    tla_vector sums[TLA_ROW_VECTORS], weights[TLA_ROW_VECTORS];
    TLA_UNROLL
    for (int g = 0; g < TLA_ROW_VECTORS; g++) {
        sums[g] = tla_splat(0);
        weights[g] = TLA(load_shuffled)(TLA(part_of)(&s->weights, g));
    }
    const tla_long stride = s->a.stride;
    TLA_SPACE tla_entry *entries = tla_at(s->a, rows.from, 0);
    for (int row = rows.from; row < rows.to; row++, entries += stride) {
        // Entry j is worked out again in all lanes, which is quicker than moving it there.
        const tla_vector v = reflects ? tla_vmul(tla_splat(entries[j - 1]), ratio) : tla_splat(0);
        const tla_vector entry = reflects ? tla_vfnma(v, own_weight, tla_splat(entries[j])) : tla_splat(entries[j]);
        TLA_UNROLL
        for (int g = 0; g < TLA_ROW_VECTORS; g++) {
            if (g < from) continue;
            const tla_vector old = TLA(load_of_panel)(entries + g * TLA_WIDTH),
                             x = reflects ? tla_vfnma(v, weights[g], old) : old;
            if (reflects)
                TLA(store_of_panel)(entries + g * TLA_WIDTH,
                                    g > from ? x : tla_select(is_later, x, tla_select(is_pending, v, old)));
            sums[g] = TLA_V(inner_fma)(entry, x, sums[g]);
        }
    }
    TLA_UNROLL
    for (int g = 0; g < TLA_ROW_VECTORS; g++) {
        TLA_SPACE tla_entry *running = TLA(part_of)(&s->sums, g);
        TLA(store_shuffled)(running, tla_vadd(TLA(load_shuffled)(running), sums[g]));
    }
}

// The same in scalars, for a narrower panel.
TLA_INLINE void TLA(sweep_scalars)(TLA(panel_sweep) *s, int j, tla_range rows) {
    const int count = s->a.cols - j;
    const bool reflects = s->pending >= 0;
    const tla_entry ratio = s->ratio;
    const tla_long stride = s->a.stride;
    tla_entry sums[TLA_QR_PANEL] = {0};
    TLA_SPACE tla_entry *entries = tla_at(s->a, rows.from, j);
    for (int row = rows.from; row < rows.to; row++, entries += stride) {
        tla_entry v = 0, entry = 0;
        if (reflects) v = entries[-1] = tla_mul(entries[-1], ratio);
        TLA_UNROLL
        for (int i = 0; i < TLA_QR_PANEL; i++) {
            if (i >= count) break;
            tla_entry x = entries[i];
            if (reflects) x = entries[i] = tla_fma(-v, s->weights.at[j + i], x);
            if (i == 0) entry = x;
            sums[i] = tla_fma(tla_conj(entry), x, sums[i]);
        }
    }
    TLA_UNROLL
    for (int i = 0; i < TLA_QR_PANEL; i++)
        if (i < count) s->sums.at[j + i] += sums[i];
}

TLA_INLINE void TLA(sweep_tile)(TLA(panel_sweep) *s, int j, tla_range rows) {
    if (s->a.cols < TLA_QR_PANEL)
        TLA(sweep_scalars)(s, j, rows);
    else if (s->pending < 0)
        TLA(sweep_vectors)(s, j, rows, 0, false);
    else {
        TLA_UNROLL
        for (int g = 0; g < TLA_ROW_VECTORS; g++)
            if (g == s->pending / TLA_WIDTH) TLA(sweep_vectors)(s, j, rows, g, true);
    }
}

TLA_INLINE TLA(column_summary) TLA(sum_column)(tla_team team, TLA(panel_sweep) *s, int j) {
    if (s->pending >= 0) TLA(reflect_row)(s, tla_at(s->a, j, 0));
    TLA(panel_row) totals = {{0}};
    s->sums = totals;
    for (tla_range rows = {j + 1, 0}; rows.from < s->a.rows; rows.from = rows.to) {
        if (TLA_P(ends_span)(s->first, rows.from))
            for (int col = j; col < s->a.cols; col++) s->sums.at[col] = TLA_P(carry)(s->sums.at[col], totals.at + col);
        rows.to = TLA(tile_end)(s->first, rows.from, s->a.rows);
        TLA(sweep_tile)(s, j, rows);
    }
    if (TLA_P(has_span)(s->first, s->a.rows))
        for (int col = j; col < s->a.cols; col++) s->sums.at[col] += totals.at[col];
    s->pending = -1;
    return (void)team, TLA_MAKE(TLA(column_summary)){*tla_at(s->a, j, j), TLA_P(real_part)(s->sums.at[j])};
}

TLA_INLINE void TLA(scale_column)(tla_team team, const TLA(panel_sweep) *s, int j, tla_real factor) {
    for (int row = j + 1; row < s->a.rows; row++) *tla_at(s->a, row, j) = tla_scaled(factor, *tla_at(s->a, row, j));
    (void)team;
}

TLA_INLINE void TLA(reflect_panel)(tla_team team, TLA(panel_sweep) *s, int j, TLA_P(reflector) h) {
    TLA_SPACE tla_entry *head = tla_at(s->a, j, 0);
    head[j] = TLA_P(from_real)(h.beta);
    for (int col = j + 1; col < s->a.cols; col++) {
        s->weights.at[col] = TLA_P(column_weight)(h.tau, h.ratio, head[col], s->sums.at[col]);
        head[col] = TLA_P(add_scaled)(-1, s->weights.at[col], head[col]);
    }
    s->pending = j;
    s->ratio = h.ratio;
    (void)team;
}

// The last reflection has no later column.
TLA_INLINE void TLA(finish_sweep)(tla_team team, const TLA(panel_sweep) *s) {
    const tla_matrix a = s->a;
    const tla_entry ratio = s->ratio;
    for (int row = a.cols; row < a.rows; row++)
        *tla_at(a, row, a.cols - 1) = tla_mul(*tla_at(a, row, a.cols - 1), ratio);
    (void)team;
}
