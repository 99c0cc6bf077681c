// The CPU's sweep down a panel. It puts each reflection off until the next sums are due, and then makes both in one
// pass: a row changes while the sums, in the lanes of a few vectors, wait for the row before.

#define TLA_SWEEP_ROOM TLA_BUNDLE_ROOM  // reals of local memory

typedef union {
    tla_real at[TLA_ROW_VECTORS * TLA_WIDTH];
    tla_vector part[TLA_ROW_VECTORS];
} TLA(panel_row);

typedef struct {
    tla_matrix a;
    int first;          // the row of the matrix where the panel starts
    int pending;        // the column whose reflection is still to be made below its diagonal, or -1
    tla_range bundled;  // rows that are rearranged as bundles meanwhile
    tla_real ratio;
    TLA(panel_row) weights, sums;
} TLA(panel_sweep);

// A dense panel is as well off in the cache as it would be in local memory.
TLA_INLINE bool TLA(gains_by_holding)(tla_matrix a) { return a.stride != a.cols; }

TLA_INLINE TLA(panel_sweep) TLA(start_sweep)(tla_team *team, tla_matrix a, int first) {
    const TLA(panel_sweep) s = {a, first, -1,   TLA(bundles_in)(first, a.cols, a.stride == a.cols ? a.rows : 0),
                                1, {{0}}, {{0}}};
    TLA(rearrange_bundles)(*team, a, s.bundled, false);
    return s;
}

TLA_INLINE void TLA(undo_bundles)(tla_team team, TLA(panel_sweep) *s) {
    TLA(rearrange_bundles)(team, s->a, s->bundled, true);
    s->bundled.to = s->bundled.from;
}

// A vector may be wider than a panel.
TLA_INLINE tla_vector TLA(load_of_panel)(const TLA_SPACE tla_real *entries) {
    return TLA_WIDTH > TLA_QR_PANEL ? tla_load_lanes(entries, 0, TLA_QR_PANEL) : tla_load(entries);
}

// In a row, the pending column's entry becomes v = ratio * entry, and the later ones lose v * weights.
TLA_INLINE void TLA(reflect_row)(const TLA(panel_sweep) *s, TLA_SPACE tla_real *entries) {
    const tla_real v = entries[s->pending] = tla_mul(entries[s->pending], s->ratio);
    for (int col = s->pending + 1; col < s->a.cols; col++) entries[col] = tla_fma(-v, s->weights.at[col], entries[col]);
}

// Sums column j's products over some rows of a full panel, and `reflects` them first if the column before is pending.
// The vectors before `from`, a constant, are finished.
TLA_INLINE void TLA(sweep_vectors)(TLA(panel_sweep) *s, int j, tla_range rows, const int from, const bool reflects) {
    const tla_mask col = tla_lanes() + from * TLA_WIDTH, is_later = col >= j, is_pending = col == j - 1;
    const tla_vector ratio = tla_splat(s->ratio), own_weight = tla_splat(s->weights.at[j]);
    tla_vector sums[TLA_ROW_VECTORS], weights[TLA_ROW_VECTORS];
    TLA_UNROLL
    for (int g = 0; g < TLA_ROW_VECTORS; g++) {
        sums[g] = tla_splat(0);
        weights[g] = s->weights.part[g];
    }
    const tla_long stride = s->a.stride;
    TLA_SPACE tla_real *entries = tla_at(s->a, rows.from, 0);
    for (int row = rows.from; row < rows.to; row++, entries += stride) {
        // Entry j is worked out again in all lanes, which is quicker than moving it there.
        const tla_vector v = reflects ? tla_vmul(tla_splat(entries[j - 1]), ratio) : ratio;
        const tla_vector entry = reflects ? tla_vfnma(v, own_weight, tla_splat(entries[j])) : tla_splat(entries[j]);
        TLA_UNROLL
        for (int g = 0; g < TLA_ROW_VECTORS; g++) {
            if (g < from) continue;
            const tla_vector old = TLA(load_of_panel)(entries + g * TLA_WIDTH),
                             x = reflects ? tla_vfnma(v, weights[g], old) : old;
            if (reflects)
                tla_store_lanes(entries + g * TLA_WIDTH, 0, TLA_QR_PANEL,
                                g > from ? x : tla_select(is_later, x, tla_select(is_pending, v, old)));
            sums[g] = tla_vfma(entry, x, sums[g]);
        }
    }
    TLA_UNROLL
    for (int g = 0; g < TLA_ROW_VECTORS; g++) s->sums.part[g] += sums[g];
}

// The same in scalars, for a narrower panel.
TLA_INLINE void TLA(sweep_scalars)(TLA(panel_sweep) *s, int j, tla_range rows) {
    const int count = s->a.cols - j;
    const bool reflects = s->pending >= 0;
    const tla_real ratio = s->ratio;
    const tla_long stride = s->a.stride;
    tla_real sums[TLA_QR_PANEL] = {0};
    TLA_SPACE tla_real *entries = tla_at(s->a, rows.from, j);
    for (int row = rows.from; row < rows.to; row++, entries += stride) {
        tla_real v = 0, entry = 0;
        if (reflects) v = entries[-1] = tla_mul(entries[-1], ratio);
        TLA_UNROLL
        for (int i = 0; i < TLA_QR_PANEL; i++) {
            if (i >= count) break;
            tla_real x = entries[i];
            if (reflects) x = entries[i] = tla_fma(-v, s->weights.at[j + i], x);
            if (i == 0) entry = x;
            sums[i] = tla_fma(entry, x, sums[i]);
        }
    }
    TLA_UNROLL
    for (int i = 0; i < TLA_QR_PANEL; i++)
        if (i < count) s->sums.at[j + i] += sums[i];
}

// And for a bundle, where a vector stands for each of those scalars. The `count` of columns from j on is a constant.
TLA_INLINE void TLA(sweep_columns_of_bundle)(TLA(panel_sweep) *s, int j, int top, const int count) {
    const int stride = s->a.cols * TLA_WIDTH;
    const bool reflects = s->pending >= 0;
    const tla_vector ratio = tla_splat(s->ratio);
    const TLA(panel_row) weights = s->weights;
    tla_vector sums[TLA_QR_PANEL] = {0};
    TLA_SPACE tla_real *entries = tla_at(s->a, top, j * TLA_WIDTH);
    for (int row = 0; row < TLA_SUM_TILE; row++, entries += stride) {
        tla_vector v = ratio, entry = ratio;
        if (reflects) tla_store(entries - TLA_WIDTH, v = tla_vmul(tla_load(entries - TLA_WIDTH), ratio));
        TLA_UNROLL
        for (int i = 0; i < TLA_QR_PANEL; i++) {
            if (i >= count) continue;
            tla_vector x = tla_load(entries + i * TLA_WIDTH);
            if (reflects) tla_store(entries + i * TLA_WIDTH, x = tla_vfnma(v, tla_splat(weights.at[j + i]), x));
            if (i == 0) entry = x;
            sums[i] = tla_vfma(entry, x, sums[i]);
        }
    }
    TLA_UNROLL
    for (int i = 0; i < TLA_QR_PANEL; i++)
        if (i < count) s->sums.at[j + i] = TLA(add_tiles)(s->sums.at[j + i], sums[i]);
}

TLA_FUNCTION void TLA(sweep_bundle)(TLA(panel_sweep) *s, int j, int top) {
    TLA_UNROLL
    for (int count = 1; count <= TLA_QR_PANEL; count++)
        if (count == s->a.cols - j) TLA(sweep_columns_of_bundle)(s, j, top, count);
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
        const bool bundled = rows.from >= s->bundled.from && rows.from < s->bundled.to;
        rows.to = bundled ? rows.from + TLA_BUNDLE_ROWS : TLA(tile_end)(s->first, rows.from, s->a.rows);
        if (bundled)
            TLA(sweep_bundle)(s, j, rows.from);
        else
            TLA(sweep_tile)(s, j, rows);
    }
    if (TLA_P(has_span)(s->first, s->a.rows))
        for (int col = j; col < s->a.cols; col++) s->sums.at[col] += totals.at[col];
    s->pending = -1;
    if (TLA_P(needs_scaling)(*tla_at(s->a, j, j), s->sums.at[j])) TLA(undo_bundles)(team, s);  // that goes by rows
    return TLA_MAKE(TLA(column_summary)){*tla_at(s->a, j, j), s->sums.at[j]};
}

TLA_INLINE void TLA(scale_column)(tla_team team, const TLA(panel_sweep) *s, int j, tla_real factor) {
    for (int row = j + 1; row < s->a.rows; row++) *tla_at(s->a, row, j) = tla_mul(*tla_at(s->a, row, j), factor);
    (void)team;
}

TLA_INLINE void TLA(reflect_panel)(tla_team team, TLA(panel_sweep) *s, int j, TLA_P(reflector) h) {
    TLA_SPACE tla_real *head = tla_at(s->a, j, 0);
    head[j] = h.beta;
    for (int col = j + 1; col < s->a.cols; col++) {
        s->weights.at[col] = tla_mul(h.tau, tla_fma(h.ratio, s->sums.at[col], head[col]));
        head[col] = tla_fma(-1, s->weights.at[col], head[col]);
    }
    s->pending = j;
    s->ratio = h.ratio;
    (void)team;
}

// The last reflection has no later column.
TLA_INLINE void TLA(finish_sweep)(tla_team team, TLA(panel_sweep) *s) {
    const tla_matrix a = s->a;
    const tla_real ratio = s->ratio;
    for (int row = a.cols; row < a.rows;) {
        if (row >= s->bundled.from && row < s->bundled.to) {
            TLA_SPACE tla_real *entries = tla_at(a, row, (a.cols - 1) * TLA_WIDTH);
            tla_store(entries, tla_vmul(tla_load(entries), tla_splat(ratio)));
            row += TLA_WIDTH;
        } else {
            *tla_at(a, row, a.cols - 1) = tla_mul(*tla_at(a, row, a.cols - 1), ratio);
            row++;
        }
    }
    TLA(undo_bundles)(team, s);
}
