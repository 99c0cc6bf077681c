// Wide bands go by blocks of columns. With its padding, all that a block reaches is a dense matrix, its *window*, and
// the dense routines factor that. Lanes have no blocks.

#if TLA_WIDTH == 1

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

TLA_INLINE bool TLA(starts_block)(const TLA(band_system) *s, int j) { return s->block && (j & (s->block - 1)) == 0; }

// As substitute_row upwards, for `count` unknowns from j on. The engine takes them out of the rows that all reach.
TLA_INLINE void TLA(substitute_block)(tla_team team, const TLA(band_system) *s, TLA(cells) t, const int form, int j,
                                      int count, int width) {
    for (int done = 0; done < count; done++) TLA(substitute_row)(team, s, t, form, j - done, count - 1 - done, -1);
    const int rows = tla_min(width, j) + 1 - count;
    const tla_matrix solved = TLA(strided_view)(TLA(cell)(s->w, j, 0), count, s->k, -s->w.down);
    tla_operand terms =
        tla_formed(TLA(strided_view)(TLA(cell)(t, j - count, j), rows, count, -t.down), form & TLA_CONJUGATED);
    terms.direction = -1;
    TLA(product)(team, TLA(rows_of)(solved, count, count + rows), terms, tla_plain(solved), TLA_SUBTRACT);

    const int first = j - width - 1;  // the first row that unknown j does not reach
    const TLA(cells) rest = {TLA(cell)(s->w, first, 0), -s->w.down, 1};
    for (int done = 1; done < count && first >= 0; done++) {
        const TLA(cells) column = {TLA(cell)(t, first, j - done), -t.down, 0};
        TLA(subtract_outer_cells)(team, rest, tla_min(done, first + 1), s->k, column,
                                  TLA(cells_from)(s->w, j - done, 0), form & TLA_CONJUGATED);
    }
    tla_sync();
}

#endif

// The next two factor column j, unless its block has it already, and return the info.

TLA_INLINE tla_mask TLA_CELL(advance_lu)(tla_team team, const TLA_CELL(band_system) *s, int j, int *reach,
                                         tla_mask info) {
    TLA_WHEN (!s->block) TLA_CELL(lu_column)(team, s, j, reach);
#if TLA_WIDTH == 1 && TLA_BAND_HAS_LU
    TLA_WHEN (TLA(starts_block)(s, j)) {
        const int cols = tla_min(s->block, s->n - j);
        const tla_matrix window = TLA(strided_view)(TLA(cell)(s->a, j, j), tla_min(cols + s->below, s->n - j),
                                                    tla_min(cols + s->upper, s->n - j), s->a.down);
        *reach = TLA(band_lu_block)(team, window, j, cols, s->above, *reach, TLA(own_pivot)(s, j));
    }
#endif
    return TLA_V(first_failure)(info, TLA_V(is_divisor)(*TLA_CELL(cell)(s->a, j, j)), j);
}

TLA_INLINE tla_mask TLA_CELL(advance_cholesky)(tla_team team, const TLA_CELL(band_system) *s, int j, tla_mask info) {
    TLA_WHEN (!s->block) TLA_CELL(cholesky_column)(team, s, j);
#if TLA_WIDTH == 1 && TLA_BAND_HAS_CHOLESKY
    TLA_WHEN (TLA(starts_block)(s, j))
        TLA(band_cholesky_block)(team, s->a.data, s->pitch - 1, TLA(band_of)(s),
                                 TLA_MAKE(tla_range){j, tla_min(j + s->block, s->n)});
#endif
    return TLA_V(first_failure)(info, TLA_V(is_positive)(tla_re(*TLA_CELL(cell)(s->a, j, j))), j);
}

// Back substitution for the unknowns of a stretch.
TLA_INLINE void TLA_CELL(substitute_up)(tla_team team, const TLA_CELL(band_system) *s, TLA_CELL(cells) t,
                                        const int form, tla_range rows, int width) {
    int end = rows.to;
#if TLA_WIDTH == 1
    if (TLA_SOLVED_TOGETHER > 1 && s->block && width >= 3 * TLA_SOLVED_TOGETHER && t.across == 1 && s->w.across == 1)
        for (; end - TLA_SOLVED_TOGETHER >= rows.from; end -= TLA_SOLVED_TOGETHER)
            TLA(substitute_block)(team, s, t, form, end - 1, TLA_SOLVED_TOGETHER, width);
#endif
    for (int done = 1; done <= end - rows.from; done++)
        TLA_CELL(substitute_row)(team, s, t, form, end - done, width, -1);
}
