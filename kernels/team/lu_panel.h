// LU of at most TLA_PANEL columns, with the pivot search for each fused into the elimination of the one before.

// As many rows as fit are held in local memory, transposed so that a column is contiguous. The rest stay in place.
typedef struct {
    tla_matrix a;
    TLA_LOCAL tla_real *columns, *pivot_row;
    int held;
    tla_long pitch;
} TLA(panel);

TLA_INLINE TLA(panel) TLA(hold_panel)(tla_team *team, tla_matrix a) {
    TLA(panel) p = {a, 0, TLA_P(take)(team, TLA_PANEL), 0, 0};
    const int most = (TLA_P(room)(*team) - TLA_REDUCE_ROOM) / TLA_PANEL / TLA_WIDTH - 4;
    p.held = tla_min(a.rows, most * TLA_WIDTH);
    const int pitch = (tla_ceil_div(p.held, TLA_WIDTH) | 1) * TLA_WIDTH;  // odd, against cache and bank conflicts
    p.pitch = pitch;
    p.columns = TLA_P(take)(team, TLA_PANEL * pitch);
    const tla_operand transposed = tla_formed(TLA(rows_of)(a, 0, p.held), TLA_TRANSPOSED);
    TLA(stage)(*team, p.columns, pitch, &transposed, 1);
    tla_sync();
    return p;
}

// Swaps row j, which is always held, with the pivot's, and keeps a copy of the pivot's row.
TLA_INLINE void TLA(raise_pivot)(tla_team team, const TLA(panel) *p, int j, int pivot) {
    for (int col = tla_rank(team); col < p->a.cols; col += tla_size(team)) {
        TLA_LOCAL tla_real *column = p->columns + col * p->pitch;
        const tla_real raised = pivot < p->held ? column[pivot] : *tla_at(p->a, pivot, col);
        if (pivot < p->held)
            column[pivot] = column[j];
        else
            *tla_at(p->a, pivot, col) = column[j];
        column[j] = p->pivot_row[col] = raised;
    }
    tla_sync();
}

// Eliminates column j below its diagonal, and returns this work-item's best pivot for column j + 1. With j = -1 it
// only searches.
TLA_INLINE TLA_P(candidate) TLA(eliminate)(tla_team team, const TLA(panel) *p, int j) {
    const int cols = p->a.cols, next = tla_min(j + 1, cols - 1);
    const tla_real divisor = j >= 0 && p->pivot_row[j] != 0 ? p->pivot_row[j] : 1;
    TLA_P(search) search = TLA_P(new_search)();
    tla_vector pivot_row[TLA_PANEL];
    TLA_UNROLL
    for (int col = 0; col < TLA_PANEL; col++)
        pivot_row[col] = tla_splat(col > j && j >= 0 && col < cols ? p->pivot_row[col] : 0);
    for (int row = ((j + 1) / TLA_WIDTH + tla_rank(team)) * TLA_WIDTH; row < p->held;
         row += tla_size(team) * TLA_WIDTH) {
        const tla_mask index = tla_lanes() + row, live = (index > j) & (index < p->held);
        TLA_LOCAL tla_real *entries = p->columns + row;
        tla_vector candidates = TLA_L(load)(entries + next * p->pitch);
        if (j >= 0) {
            const tla_vector old = TLA_L(load)(entries + j * p->pitch), l = old / tla_splat(divisor);
            TLA_L(store)(entries + j * p->pitch, tla_select(live, l, old));
            TLA_UNROLL
            for (int col = 1; col < TLA_PANEL; col++) {
                if (col <= j || col >= cols) continue;
                const tla_vector x = TLA_L(load)(entries + col * p->pitch);
                const tla_vector updated = tla_select(live, tla_vfma(-l, pivot_row[col], x), x);
                TLA_L(store)(entries + col * p->pitch, updated);
                if (col == j + 1) candidates = updated;
            }
        }
        TLA_P(consider)(&search, live, candidates, index);
    }
    TLA_P(candidate) best = TLA_P(best_lane)(search);
    for (int row = p->held + tla_rank(team); row < p->a.rows; row += tla_size(team)) {
        TLA_SPACE tla_real *entries = tla_at(p->a, row, 0);
        tla_real x[TLA_PANEL], candidate = entries[next];
        TLA_UNROLL
        for (int col = 1; col < TLA_PANEL; col++) x[col] = j >= 0 && col > j && col < cols ? entries[col] : 0;
        const tla_real l = j >= 0 ? entries[j] /= divisor : 0;
        TLA_UNROLL
        for (int col = 1; col < TLA_PANEL; col++) {
            if (j < 0 || col <= j || col >= cols) continue;
            entries[col] = x[col] = tla_fma(-l, TLA_V(lane)(pivot_row[col], 0), x[col]);
            if (col == j + 1) candidate = x[col];
        }
        best = TLA_P(better)(best, (TLA_P(candidate)){TLA_P(magnitude)(candidate), row});
    }
    return best;
}

// Factors `a`, whose first row is row `first` of the matrix, and writes the pivots from piv[first] on.
TLA_FUNCTION void TLA(lu_panel)(tla_team team, tla_matrix a, int first, TLA_SPACE int *piv) {
    const TLA(panel) p = TLA(hold_panel)(&team, a);
    TLA_P(candidate) own = TLA(eliminate)(team, &p, -1);
    TLA_UNROLL_ALONE
    for (int j = 0; j < TLA_PANEL; j++) {
        if (j >= a.cols) continue;
        const int pivot = TLA_P(team_best)(team, own).index;
        if (tla_rank(team) == 0) piv[first + j] = first + pivot;
        TLA(raise_pivot)(team, &p, j, pivot);
        tla_read_ahead(team.ahead);
        own = TLA(eliminate)(team, &p, j);
    }
    tla_sync();
    TLA(unstage)(team, p.columns, p.pitch, TLA(rows_of)(a, 0, p.held), 0);
}
