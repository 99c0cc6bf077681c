// Householder QR of at most TLA_QR_PANEL columns. One sweep down the rows applies a reflector and gathers the sums
// that define the next: a column's products with itself and with the later ones, in the lanes of a few vectors.

#define TLA_ROW_VECTORS ((TLA_QR_PANEL + TLA_WIDTH - 1) / TLA_WIDTH)

typedef struct {
    tla_matrix a;
    int first;                     // the row of the matrix where the panel starts
    TLA_SPACE tla_real *partials;  // a.cols for each tile
} TLA(qr_panel);

typedef struct {
    tla_vector part[TLA_ROW_VECTORS];
} TLA(panel_row);

// In a row, entry `column` becomes v = ratio * entry, and the later ones before `end` lose v * weights.
typedef struct {
    int column, end;
    tla_real ratio;
    TLA(panel_row) weights;
} TLA(row_change);

TLA_INLINE TLA(panel_row) TLA(load_row)(const TLA_SPACE tla_real *entries, int cols) {
    TLA(panel_row) x;
    TLA_UNROLL
    for (int col = 0; col < TLA_QR_PANEL; col += TLA_WIDTH)
        x.part[col / TLA_WIDTH] = tla_load_lanes(entries + col, 0, cols - col);
    return x;
}

// Unlike an index, this lets the row stay in registers.
TLA_INLINE tla_real TLA(row_entry)(TLA(panel_row) x, int col) {
    tla_vector part = x.part[0];
    TLA_UNROLL
    for (int g = 1; g < TLA_ROW_VECTORS; g++) part = g == col / TLA_WIDTH ? x.part[g] : part;
    return TLA_V(lane)(part, col % TLA_WIDTH);
}

// Short rows are stored entry by entry: a masked store that reaches over the next row holds up that row's load.
TLA_INLINE void TLA(store_part)(tla_matrix a, int row, int col, tla_vector x) {
    if (TLA_WIDTH == 1 || a.stride >= TLA_WIDTH) {
        tla_store_lanes(tla_at(a, row, col), 0, a.cols - col, x);
        return;
    }
    TLA_UNROLL
    for (int i = 0; i < TLA_WIDTH; i++)
        if (col + i < a.cols) *tla_at(a, row, col + i) = TLA_V(lane)(x, i);
}

// Changes a row and returns it. Its entry `column` becomes `own`, which is v but for the diagonal.
TLA_INLINE TLA(panel_row)
    TLA(change_row)(tla_matrix a, int row, const TLA(row_change) *change, tla_real v, tla_real own) {
    TLA(panel_row) x = TLA(load_row)(tla_at(a, row, 0), a.cols);
    TLA_UNROLL
    for (int g = 0; g < TLA_ROW_VECTORS; g++) {
        const tla_mask col = tla_lanes() + g * TLA_WIDTH;
        const tla_vector reflected = tla_vfma(-tla_splat(v), change->weights.part[g], x.part[g]);
        x.part[g] = tla_select((col > change->column) & (col < change->end), reflected, x.part[g]);
        x.part[g] = tla_select(col == change->column, tla_splat(own), x.part[g]);
        TLA(store_part)(a, row, g * TLA_WIDTH, x.part[g]);
    }
    return x;
}

// Changes the rows below the diagonal, down to `end`.
TLA_INLINE void TLA(change_rows)(tla_team team, tla_matrix a, const TLA(row_change) *change, int end) {
    for (int row = change->column + 1 + tla_rank(team); row < end; row += tla_size(team)) {
        const tla_real v = tla_mul(*tla_at(a, row, change->column), change->ratio);
        TLA(change_row)(a, row, change, v, v);
    }
    tla_sync();
}

// Makes a change, and then sums the products of column j with the others, below its diagonal. Each tile's sum for
// each column has a work-item.
TLA_INLINE TLA(panel_row)
    TLA(sweep_together)(tla_team team, const TLA(qr_panel) *p, const TLA(row_change) *change, int j) {
    const tla_matrix a = p->a;
    const int skipped = p->first % TLA_SUM_TILE, tiles = tla_ceil_div(skipped + a.rows, TLA_SUM_TILE);
    const tla_matrix partials = TLA(view)(p->partials, tiles, a.cols);
    const tla_spread s = tla_spread_over(team, a.cols, 1);
    TLA(change_rows)(team, a, change, a.rows);
    for (int tile = s.row; tile < tiles; tile += s.row_step) {
        const int top = tile * TLA_SUM_TILE - skipped, end = tla_min(top + TLA_SUM_TILE, a.rows);
        for (int col = s.col; col < a.cols; col += s.col_step) {
            tla_real sum = 0;
            for (int row = tla_max(top, j + 1); row < end; row++)
                sum = tla_fma(*tla_at(a, row, j), *tla_at(a, row, col), sum);
            *tla_at(partials, tile, col) = sum;
        }
    }
    tla_sync();
    for (int col = tla_rank(team); col < a.cols; col += tla_size(team)) {
        tla_real total = 0;
        for (int tile = 0; tile < tiles; tile++) total += *tla_at(partials, tile, col);
        partials.data[col] = total;
    }
    tla_sync();
    return TLA(load_row)(partials.data, a.cols);
}

// The same for one work-item, which changes each row while the sums wait for the row before.
TLA_INLINE TLA(panel_row)
    TLA(sweep_alone)(tla_team team, const TLA(qr_panel) *p, const TLA(row_change) *change, int j) {
    const tla_matrix a = p->a;
    const tla_vector weight = tla_splat(TLA(row_entry)(change->weights, j));
    const tla_mask scaled = tla_splat_int(j) == change->column;
    TLA(panel_row) totals = {0};
    TLA(change_rows)(team, a, change, j + 1);
    for (int row = j + 1; row < a.rows;) {
        TLA(panel_row) sums = {0};
        for (const int end = TLA(tile_end)(p->first, row, a.rows); row < end; row++) {
            // Entry j is worked out again in all lanes, which is quicker than moving it there.
            const tla_real v = tla_mul(*tla_at(a, row, change->column), change->ratio);
            const tla_vector reflected = tla_vfma(-tla_splat(v), weight, tla_splat(*tla_at(a, row, j)));
            const tla_vector entry = tla_select(scaled, tla_splat(v), reflected);
            const TLA(panel_row) x = TLA(change_row)(a, row, change, v, v);
            TLA_UNROLL
            for (int g = 0; g < TLA_ROW_VECTORS; g++) sums.part[g] = tla_vfma(entry, x.part[g], sums.part[g]);
        }
        TLA_UNROLL
        for (int g = 0; g < TLA_ROW_VECTORS; g++) totals.part[g] += sums.part[g];
    }
    return totals;
}

TLA_INLINE bool TLA(needs_scaling)(tla_real head, TLA(panel_row) sums, int j, int cols) {
    tla_mask unsafe = tla_splat_int(0);
    TLA_UNROLL
    for (int g = 0; g < TLA_ROW_VECTORS; g++) {
        const tla_mask col = tla_lanes() + g * TLA_WIDTH;
        unsafe |= (col >= j) & (col < cols) & TLA_V(is_unsafe)(tla_splat(head), sums.part[g]);
    }
    return TLA_V(any)(unsafe);
}

TLA_INLINE TLA_P(bits) TLA(largest_below)(tla_team team, tla_matrix a, int j) {
    TLA_P(candidate) largest = {0, 0};
    for (int row = j + 1 + tla_rank(team); row < a.rows; row += tla_size(team))
        largest.key = TLA_P(larger)(largest.key, TLA_P(magnitude)(*tla_at(a, row, j)));
    return TLA_P(team_best)(team, largest).key;
}

// A column is first summed as it stands. Only if a term may have left the range is it scaled, and summed again.
TLA_FUNCTION void TLA(factor_panel)(tla_team team, TLA(qr_panel) p, TLA_SPACE tla_real *tau) {
    TLA(row_change) change = {.ratio = 1};
    for (int j = 0; j < p.a.cols; j++) {
        TLA_P(scaling) scaling = {1, 1};
        TLA_P(bits) largest = -1;  // not looked for
        TLA(panel_row) sums;
        tla_real head = 0;
        for (;;) {
            sums = TLA_COOPERATIVE ? TLA(sweep_together)(team, &p, &change, j) : TLA(sweep_alone)(team, &p, &change, j);
            head = *tla_at(p.a, j, j);
            if (largest >= 0 || !TLA(needs_scaling)(head, sums, j, p.a.cols)) break;
            largest = TLA(largest_below)(team, p.a, j);
            scaling = TLA_P(column_scaling)(head, largest, p.a.rows - j);
            change = (TLA(row_change)){.column = j, .ratio = scaling.down};
        }
        const TLA_P(reflector) h = TLA_P(reflector_for)(head, largest, scaling, TLA(row_entry)(sums, j));
        change = (TLA(row_change)){j, p.a.cols, h.ratio, TLA(load_row)(tla_at(p.a, j, 0), p.a.cols)};
        TLA_UNROLL
        for (int g = 0; g < TLA_ROW_VECTORS; g++)
            change.weights.part[g] =
                tla_vmul(tla_splat(h.tau), tla_vfma(tla_splat(h.ratio), sums.part[g], change.weights.part[g]));
        tla_sync();
        if (tla_rank(team) == 0) {
            TLA(change_row)(p.a, j, &change, 1, h.beta);
            tau[j] = h.tau;
        }
    }
    TLA(change_rows)(team, p.a, &change, p.a.rows);
}
