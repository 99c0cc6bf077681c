// LU of a panel of at most TLA_PANEL columns. Step j raises the pivot's row, divides column j by the pivot, and
// subtracts that column's multiples from the later ones. The same pass down the rows searches the next pivot.

// As many rows as fit are held in local memory, transposed so that a column is contiguous. The rest stay in place.
typedef struct {
    tla_matrix a;
    TLA_LOCAL tla_entry *columns, *pivot_row;
    int held;
    tla_long pitch;
} TLA(panel);

TLA_INLINE TLA(panel) TLA(hold_panel)(tla_team *team, tla_matrix a) {
    TLA(panel) p = {a, 0, TLA_P(take)(team, TLA_PANEL), 0, 0};
    const int most = (TLA_P(capacity)(*team) - TLA_REDUCE_SCRATCH) / TLA_PANEL / TLA_WIDTH - 4;
    p.held = tla_min(a.rows, most * TLA_WIDTH);
    const int pitch = (tla_ceil_div(p.held, TLA_WIDTH) | 1) * TLA_WIDTH;  // odd, against cache and bank conflicts
    p.pitch = pitch;
    p.columns = TLA_P(take)(team, TLA_PANEL * pitch);
    const tla_operand transposed = tla_formed(TLA(rows_of)(a, 0, p.held), TLA_TRANSPOSED);
    TLA(stage)(*team, p.columns, pitch, &transposed);
    tla_sync();
    return p;
}

TLA_INLINE void TLA(release_panel)(tla_team team, const TLA(panel) *p) {
    tla_sync();
    TLA(unstage)(team, p->columns, p->pitch, TLA(rows_of)(p->a, 0, p->held), 0);
}

// The rows that load_shuffled puts in the lanes, from `first` on.
TLA_INLINE tla_mask TLA(shuffled_rows)(int first) {
#if TLA_IS_REAL || TLA_WIDTH == 1
    return tla_lanes() + first;
#else
    const tla_bits of_parts = tla_lanes() >> 1;
    const tla_reals dealt = TLA_RV(deal)(TLA_RV(from_bits)(of_parts), TLA_RV(from_bits)(of_parts + TLA_WIDTH / 2), 0);
    return TLA_RV(as_bits)(dealt) + first;
#endif
}

// This work-item's best pivot for the first column.
TLA_INLINE TLA_P(candidate) TLA(first_candidate)(tla_team team, const TLA(panel) *p) {
    TLA_P(search) search = TLA_P(new_search)();
    for (int row = tla_rank(team) * TLA_WIDTH; row < p->held; row += tla_size(team) * TLA_WIDTH) {
        const tla_mask index = TLA(shuffled_rows)(row);
        TLA_P(consider)(&search, index < p->held, TLA_L(load_shuffled)(p->columns + row), index);
    }
    TLA_P(candidate) best = TLA_P(best_lane)(search);
    for (int row = p->held + tla_rank(team); row < p->a.rows; row += tla_size(team))
        best = TLA_P(better)(best, TLA_MAKE(TLA_P(candidate)){TLA_P(pivot_key)(*tla_at(p->a, row, 0)), row});
    return best;
}

// Swaps row j, which is always held, with the pivot's, and keeps a copy of the pivot's row.
TLA_INLINE void TLA(raise_pivot)(tla_team team, const TLA(panel) *p, int j, int pivot) {
    for (int col = tla_rank(team); col < p->a.cols; col += tla_size(team)) {
        TLA_LOCAL tla_entry *column = p->columns + col * p->pitch;
        const tla_entry raised = pivot < p->held ? column[pivot] : *tla_at(p->a, pivot, col);
        if (pivot < p->held)
            column[pivot] = column[j];
        else
            *tla_at(p->a, pivot, col) = column[j];
        column[j] = p->pivot_row[col] = raised;
    }
    tla_sync();
}

// The next two eliminate column j below its diagonal, in the rows that are held and in the rest. Each returns this
// work-item's best pivot for column j + 1.

TLA_INLINE TLA_P(candidate)
    TLA(eliminate_held)(tla_team team, const TLA(panel) *p, int j, tla_entry divisor, const tla_vector *pivot_row) {
    const TLA_V(divisor) by = TLA_V(divisor_of)(tla_splat(divisor));
    TLA_P(search) search = TLA_P(new_search)();
    for (int row = ((j + 1) / TLA_WIDTH + tla_rank(team)) * TLA_WIDTH; row < p->held;
         row += tla_size(team) * TLA_WIDTH) {
        const tla_mask index = TLA(shuffled_rows)(row), below = (index > j) & (index < p->held);
        TLA_LOCAL tla_entry *entries = p->columns + row;
        const tla_vector old = TLA_L(load_shuffled)(entries + j * p->pitch), l = TLA_V(divide_by)(old, by);
        TLA_L(store_shuffled)(entries + j * p->pitch, tla_select(below, l, old));
        TLA_UNROLL
        for (int col = 1; col < TLA_PANEL; col++) {
            if (col <= j || col >= p->a.cols) continue;
            const tla_vector x = TLA_L(load_shuffled)(entries + col * p->pitch);
            const tla_vector updated = tla_select(below, tla_vfnma(l, pivot_row[col], x), x);
            TLA_L(store_shuffled)(entries + col * p->pitch, updated);
            if (col == j + 1) TLA_P(consider)(&search, below, updated, index);
        }
    }
    return TLA_P(best_lane)(search);
}

TLA_INLINE TLA_P(candidate) TLA(eliminate_rest)(tla_team team, const TLA(panel) *p, int j, tla_entry divisor,
                                                const tla_vector *pivot_row, TLA_P(candidate) best) {
    for (int row = p->held + tla_rank(team); row < p->a.rows; row += tla_size(team)) {
        TLA_SPACE tla_entry *entries = tla_at(p->a, row, 0);
        tla_entry x[TLA_PANEL];  // loaded first, so that they wait for memory together
        TLA_UNROLL
        for (int col = 1; col < TLA_PANEL; col++) x[col] = col > j && col < p->a.cols ? entries[col] : 0;
        const tla_entry l = tla_divide(entries[j], divisor);
        entries[j] = l;
        TLA_UNROLL
        for (int col = 1; col < TLA_PANEL; col++) {
            if (col <= j || col >= p->a.cols) continue;
            const tla_entry updated = tla_fma(-l, TLA_V(lane)(pivot_row[col], 0), x[col]);
            entries[col] = updated;
            if (col == j + 1) best = TLA_P(better)(best, TLA_MAKE(TLA_P(candidate)){TLA_P(pivot_key)(updated), row});
        }
    }
    return best;
}

// Step j, given each work-item's best pivot, which it replaces by that for the next column. Returns the pivot's row.
TLA_INLINE int TLA(panel_step)(tla_team team, const TLA(panel) *p, int j, TLA_P(candidate) *own) {
    const int pivot = TLA_P(team_best)(team, *own).index;
    TLA(raise_pivot)(team, p, j, pivot);
    const tla_entry divisor = TLA_P(unless_zero)(p->pivot_row[j]);
    tla_vector pivot_row[TLA_PANEL];
    TLA_UNROLL
    for (int col = 0; col < TLA_PANEL; col++)
        pivot_row[col] = tla_splat(col > j && col < p->a.cols ? p->pivot_row[col] : 0);
    *own = TLA(eliminate_rest)(team, p, j, divisor, pivot_row, TLA(eliminate_held)(team, p, j, divisor, pivot_row));
    return pivot;
}
