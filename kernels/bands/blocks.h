// Wide bands go by blocks of columns. With its padding, all that a block reaches is a dense matrix, its *window*, and
// the dense routines factor that.

// Factors the first `cols` columns of the window at row `first`. `piv` is theirs, and `reach` counts as
// in lu_column. Returns the new one.
TLA_FUNCTION int TLA(band_lu_block)(tla_team team, tla_matrix window, int first, int cols, int above, int reach,
                                    TLA_SPACE int *piv) {
    const TLA(lu) panel = {TLA(columns_of)(window, 0, cols), piv, 0};
    TLA(lu_columns)(team, panel, 0, cols);
    tla_sync();
    int end = reach + 1 - first;
    for (int j = 0; j < cols; j++) end = tla_max(end, tla_min(piv[j] + above + 1, window.cols));
    TLA(swap_rows)(team, TLA(columns_of)(window, cols, end), piv, 0, cols, false);
    TLA(lu_update)(team, window, 0, cols, cols, end);

    // The dense routine has swapped L's earlier columns too.
    for (int j = cols - 1; j > 0; j--)
        for (int col = tla_rank(team); col < j && piv[j] != j; col += tla_size(team)) {
            const tla_entry kept = *tla_at(window, j, col);
            *tla_at(window, j, col) = *tla_at(window, piv[j], col);
            *tla_at(window, piv[j], col) = kept;
        }
    tla_sync();
    for (int j = tla_rank(team); j < cols; j += tla_size(team)) piv[j] += first;
    tla_sync();
    return first + end - 1;
}

TLA_INLINE void TLA(factor_block)(tla_team team, const TLA(band_system) *s, int first, const bool definite,
                                  int *reach) {
    const int cols = tla_min(s->block, s->n - first), left = s->n - first;
    const tla_matrix window = TLA(strided_view)(TLA(cell)(s->a, first, first), tla_min(cols + s->below, left),
                                                tla_min(cols + s->upper, left), s->pitch - 1);
    if (TLA_BAND_METHOD(BAND_BY_CHOLESKY_BLOCKS) && definite)
        TLA(band_cholesky_block)(team, s->a.data, s->pitch - 1, TLA(band_of)(s),
                                 TLA_MAKE(tla_range){first, first + cols});
    if (TLA_BAND_METHOD(BAND_BY_LU_BLOCKS) && !definite)
        *reach = TLA(band_lu_block)(team, window, first, cols, s->above, *reach, TLA(own_pivot)(s, first));
}
