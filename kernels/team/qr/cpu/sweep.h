// The CPU's sweep down a panel. It puts each change off until the next sums are due, and then makes both in one pass:
// a row changes while the sums, in the lanes of a few vectors, wait for the row before.

#define TLA_SWEEP_ROOM 0  // reals of local memory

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

// Old NVIDIA drivers reject {0} for a struct that starts with an array.
TLA_INLINE TLA(panel_row) TLA(zero_row)(void) {
    TLA(panel_row) x;
    TLA_UNROLL
    for (int g = 0; g < TLA_ROW_VECTORS; g++) x.part[g] = tla_splat(0);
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
    if (a.stride >= TLA_WIDTH) {
        tla_store_lanes(tla_at(a, row, col), 0, a.cols - col, x);
    } else {
        TLA_UNROLL
        for (int i = 0; i < TLA_WIDTH; i++)
            if (col + i < a.cols) *tla_at(a, row, col + i) = TLA_V(lane)(x, i);
    }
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

typedef struct {
    tla_matrix a;
    int first;               // the row of the matrix where the panel starts
    TLA(row_change) change;  // still to be made below its diagonal
    TLA(panel_row) sums;
} TLA(panel_sweep);

TLA_INLINE TLA(panel_sweep) TLA(start_sweep)(tla_team *team, tla_matrix a, int first) {
    const TLA(panel_sweep) s = {a, first, {0, 0, 1, TLA(zero_row)()}, TLA(zero_row)()};
    return (void)team, s;
}

// Changes the rows below the diagonal, down to `end`.
TLA_INLINE void TLA(change_rows)(tla_matrix a, const TLA(row_change) *change, int end) {
    for (int row = change->column + 1; row < end; row++) {
        const tla_real v = tla_mul(*tla_at(a, row, change->column), change->ratio);
        TLA(change_row)(a, row, change, v, v);
    }
}

TLA_INLINE TLA(column_summary) TLA(sum_column)(tla_team team, TLA(panel_sweep) *s, int j) {
    const tla_matrix a = s->a;
    const TLA(row_change) *change = &s->change;
    const tla_vector weight = tla_splat(TLA(row_entry)(change->weights, j));
    const tla_mask scaled = tla_splat_int(j) == change->column;
    TLA(panel_row) totals = TLA(zero_row)();
    TLA(change_rows)(a, change, j + 1);
    for (int row = j + 1; row < a.rows;) {
        TLA(panel_row) sums = TLA(zero_row)();
        for (const int end = TLA(tile_end)(s->first, row, a.rows); row < end; row++) {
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
    s->sums = totals;
    return (void)team, TLA_MAKE(TLA(column_summary)){*tla_at(a, j, j), TLA(row_entry)(totals, j)};
}

TLA_INLINE void TLA(scale_column)(tla_team team, TLA(panel_sweep) *s, int j, tla_real factor) {
    s->change = TLA_MAKE(TLA(row_change)){j, 0, factor, TLA(zero_row)()};
    (void)team;
}

TLA_INLINE void TLA(reflect_panel)(tla_team team, TLA(panel_sweep) *s, int j, TLA_P(reflector) h) {
    TLA(panel_row) weights = TLA(load_row)(tla_at(s->a, j, 0), s->a.cols);
    TLA_UNROLL
    for (int g = 0; g < TLA_ROW_VECTORS; g++)
        weights.part[g] = tla_vmul(tla_splat(h.tau), tla_vfma(tla_splat(h.ratio), s->sums.part[g], weights.part[g]));
    s->change = TLA_MAKE(TLA(row_change)){j, s->a.cols, h.ratio, weights};
    TLA(change_row)(s->a, j, &s->change, 1, h.beta);
    (void)team;
}

TLA_INLINE void TLA(finish_sweep)(tla_team team, const TLA(panel_sweep) *s) {
    TLA(change_rows)(s->a, &s->change, s->a.rows);
    (void)team;
}
