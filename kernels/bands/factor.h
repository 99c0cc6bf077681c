// Column j of a band's LU or Cholesky factor. Each is the dense algorithm, confined to the window that the column
// reaches: the pivot divides the column, whose outer product then leaves the rest.

// The swaps push U beyond A's bands, but only as far as the column `reach`, which this moves on. As in LAPACK, they
// leave L's earlier columns alone.
TLA_INLINE void TLA_CELL(lu_column)(tla_team team, const TLA_CELL(band_system) *s, int j, int *reach) {
    const int last = tla_min(j + s->below, s->n - 1);
    const TLA_CELL(cells) window = TLA_CELL(cells_from)(s->a, j, j), l = TLA_CELL(cells_from)(window, 1, 0);
    tla_bits largest = TLA_V(pivot_key)(*window.data);
    tla_mask pivot = tla_splat_int(j);
    for (int i = j + 1; i <= last; i++) {
        const tla_bits key = TLA_V(pivot_key)(*TLA_CELL(cell)(s->a, i, j));
        pivot = tla_select_int(key > largest, tla_splat_int(i), pivot);
        largest = TLA_V(larger)(key, largest);
    }
    tla_sync();

    const int lowest = TLA_WIDTH == 1 ? TLA_V(int_lane)(pivot, 0) : TLA_V(any)(pivot != j) ? last : j;
    *reach = tla_max(*reach, tla_min(lowest + s->above, s->n - 1));
    if (tla_rank(team) == 0) *TLA_CELL(own_pivot)(s, j) = pivot;
    TLA_CELL(swap_cells)(team, TLA_CELL(cells_from)(s->a, 0, j), *reach - j + 1, j, pivot, last);
    tla_sync();

    const TLA_V(divisor) divisor = TLA_V(divisor_of)(*window.data);
    for (int i = tla_rank(team); i < last - j; i += tla_size(team))
        l.data[i * l.down] = TLA_V(divide_by)(l.data[i * l.down], divisor);
    tla_sync();

    TLA_CELL(subtract_outer_cells)
    (team, TLA_CELL(cells_from)(window, 1, 1), last - j, *reach - j, l, TLA_CELL(cells_from)(window, 0, 1), 0);
    tla_sync();
}

TLA_INLINE void TLA_CELL(cholesky_column)(tla_team team, const TLA_CELL(band_system) *s, int j) {
    const int rows = tla_last_row(TLA_CELL(band_of)(s), j) - j;
    const TLA_CELL(cells) window = TLA_CELL(cells_from)(s->a, j, j), l = TLA_CELL(cells_from)(window, 1, 0);
    const tla_vector root = TLA_V(root_of_pivot)(*window.data);
    for (int i = tla_rank(team); i < rows; i += tla_size(team))
        l.data[i * l.down] = TLA_V(divide_by_real)(l.data[i * l.down], tla_re(root));
    tla_sync();

    if (tla_rank(team) == 0) *window.data = root;
    TLA_CELL(subtract_outer_cells)
    (team, TLA_CELL(cells_from)(window, 1, 1), rows, rows, l, TLA_CELL(transposed_cells)(l), TLA_LOWER);
    tla_sync();
}
