// The steps of factor.h for a matrix in bundles. R's rows move to `top` as they are finished. Meanwhile the bundles
// hold V with its ones and zeros written out.

// Column j's products with itself and the later ones, `count` in all and a constant, over one bundle. With `weights`,
// the same pass first makes v of the column before, and reflects the others.
TLA_INLINE void TLA(sweep_bundle)(tla_vector *x, tla_long pitch, const int count, tla_entry ratio,
                                  const tla_vector *weights, tla_vector *negated) {
    tla_vector sums[TLA_QR_PANEL] = {0};
    for (int row = 0; row < TLA_SUM_TILE; row++, x++) {
        tla_vector v = tla_splat(0), own = v;
        if (weights) v = x[-pitch] = tla_vmul(x[-pitch], tla_splat(ratio));
        TLA_UNROLL
        for (int i = 0; i < TLA_QR_PANEL; i++) {
            if (i >= count) continue;
            tla_vector entry = x[i * pitch];
            if (weights) entry = x[i * pitch] = tla_vfnma(v, weights[i], entry);
            if (i == 0) own = entry;
            sums[i] = TLA_V(inner_fnma)(own, entry, sums[i]);
        }
    }
    TLA_UNROLL
    for (int i = 0; i < TLA_QR_PANEL; i++)
        if (i < count) negated[i] = sums[i];
}

// The same over all of them. `sums` has room for two rows of a panel.
TLA_FUNCTION void TLA(sweep_bundles)(tla_team team, const TLA(bundles) *b, int j, int count, tla_entry ratio,
                                     const tla_vector *weights, TLA_LOCAL tla_entry *sums) {
    tla_vector negated[TLA_QR_PANEL];
    for (int i = 0; i < 2 * TLA_PANEL; i += TLA_WIDTH) TLA_L(store)(sums + i, tla_splat(0));
    for (int bundle = (b->skipped + j) / TLA_BUNDLE_ROWS; bundle < b->count; bundle++) {
        tla_read_ahead(team.engine);
        TLA_UNROLL
        for (int known = 1; known <= TLA_QR_PANEL; known++)
            if (known == count)
                TLA(sweep_bundle)(TLA(bundle_at)(b, bundle, j), b->pitch, known, ratio, weights, negated);
        tla_read_ahead(team.engine);
        TLA(add_tiles)(b, bundle, negated, count,
                       TLA_MAKE(TLA(row_sums)){sums, sums + TLA_PANEL, j - j % TLA_QR_PANEL});
    }
}

// Makes v of what is left of a column.
TLA_INLINE void TLA(finish_reflector)(const TLA(bundles) *b, int j, tla_entry ratio) {
    tla_vector *x = TLA(bundle_at)(b, 0, j);
    for (int i = 0; i < b->count * TLA_SUM_TILE; i++) x[i] = tla_vmul(x[i], tla_splat(ratio));
}

// Step 2. Each reflection is put off until the next sums are due, but for the row that then leaves.
TLA_FUNCTION void TLA(factor_bundled_panel)(tla_team team, const TLA(bundles) *b, tla_range panel, TLA_L(matrix) top,
                                            TLA_SPACE tla_entry *tau) {
    TLA_LOCAL tla_entry *sums = TLA_P(take)(&team, 2 * TLA_PANEL);
    tla_vector weights[TLA_QR_PANEL];
    tla_entry ratio = 0;
    for (int j = panel.from; j < panel.to; j++) {
        const int count = panel.to - j;
        const bool pending = j > panel.from;
        TLA_LOCAL tla_entry *head = TLA_L(at)(top, j, j);
        TLA(retire_row)(b, j, TLA_MAKE(tla_range){j - pending, panel.to}, top);
        if (pending) head[-1] = tla_mul(head[-1], ratio);
        for (int i = 0; i < count && pending; i++) head[i] = tla_fma(-head[-1], TLA_V(lane)(weights[i], 0), head[i]);
        TLA(sweep_bundles)(team, b, j, count, ratio, pending ? weights : 0, sums);

        TLA_P(scaling) scaling = {1, 1};
        bool matters = true;
        if (TLA_P(needs_scaling)(*head, TLA_P(real_part)(*sums))) {
            const TLA_RP(bits) largest =
                TLA_P(as_bits)(TLA(largest_in_vectors)(TLA(bundle_at)(b, 0, j), b->count * TLA_SUM_TILE));
            scaling = TLA_P(column_scaling)(*head, largest, b->rows - b->skipped - j);
            matters = largest != 0;
            TLA(scale_bundled)(b, j, scaling.down);
            TLA(sweep_bundles)(team, b, j, count, ratio, 0, sums);
        }
        const TLA_P(reflector) h = TLA_P(reflector_for)(*head, matters, scaling, TLA_P(real_part)(*sums));
        tau[j] = h.tau;
        ratio = h.ratio;
        *head = TLA_P(from_real)(h.beta);
        for (int i = 1; i < count; i++) {
            const tla_entry weight = TLA_P(column_weight)(h.tau, h.ratio, head[i], sums[i]);
            weights[i - 1] = tla_splat(weight);
            head[i] = TLA_P(add_scaled)(-1, weight, head[i]);
        }
    }
    TLA(finish_reflector)(b, panel.to - 1, ratio);
    for (int j = panel.from; j < panel.to; j++) {
        for (int row = 0; row <= j; row++) TLA(put_bundled)(b, row, j, TLA_P(from_real)(row == j ? 1 : 0));
        if (j > panel.from) TLA(put_bundled)(b, j, j - 1, *TLA_L(at)(top, j, j - 1));
    }
}

// A panel of a larger matrix goes through local memory, if it repays the moves and fits.
TLA_INLINE bool TLA(factor_as_bundles)(tla_team team, tla_matrix panel, int first, TLA_SPACE tla_entry *tau) {
    enum { tla_fewest = 4, tla_spare = 256 };
    TLA(bundles) b = TLA(bundles_for)(first, panel.rows);
    if (panel.rows < tla_fewest * TLA_BUNDLE_ROWS ||
        b.pitch > (TLA_P(capacity)(team) - tla_spare) / TLA_WIDTH / panel.cols)
        return false;
    b.data = (tla_vector *)(size_t)TLA_P(take)(&team, panel.cols * b.pitch * TLA_WIDTH);
    const TLA_L(matrix) top = TLA_L(view)(TLA_P(take)(&team, panel.cols * panel.cols), panel.cols, panel.cols);
    TLA(load_bundles)(&b, panel, false, 0, 0);
    TLA(factor_bundled_panel)(team, &b, TLA_MAKE(tla_range){0, panel.cols}, top, tau);
    TLA(return_rows)(&b, top, TLA_UPPER);
    TLA(store_bundles)(&b, panel, false, 0);
    return true;
}
