// A CPU factors column-major operands without transposing them whole. The factor is always worked out in the stored
// lower triangle. A column-major one is then moved to its mirror image, in the pass that would have zeroed that.

#if !TLA_COOPERATIVE

// Loads some rows of l's triangle if A is column-major, and returns whether it is.
TLA_INLINE bool load_by_columns(const tla_task *task, bool symmetrize, tla_matrix l, tla_range rows) {
    if (!tla_is_column_major(task, CHOLESKY_A)) return false;
    TLA(load_triangle)(tla_as_stored(task, CHOLESKY_A), true, symmetrize, l, rows);
    return true;
}

TLA_INLINE void mirror_entry(tla_matrix l, int row, int col) {
    *tla_at(l, col, row) = *tla_at(l, row, col);
    *tla_at(l, row, col) = 0;
}

TLA_INLINE void mirror_square(tla_matrix l, int row, int col) {
    tla_vector square[TLA_WIDTH];
    TLA(load_transposed)(tla_at(l, row, col), l.stride, square);
    TLA_UNROLL
    for (int i = 0; i < TLA_WIDTH; i++) {
        tla_store(tla_at(l, row + i, col), tla_splat(0));
        if (col == row) square[i] = tla_select(tla_lanes() >= i, square[i], tla_splat(0));
    }
    tla_store_square(l, col, row, square);
}

// Does cholesky_clear's work on some stored rows, from a multiple of TLA_WIDTH, if the factor is column-major. Returns
// whether it is.
TLA_FUNCTION bool deliver_by_columns(tla_team team, const tla_task *task, tla_matrix l, int info, tla_range rows) {
    if (!tla_is_column_major(task, CHOLESKY_FACTOR)) return false;
    const int failed = info ? info - 1 : l.rows, whole = rows.to - (rows.to - rows.from) % TLA_WIDTH;
    for (int row = tla_max(failed, rows.from); row < rows.to; row++)
        TLA(fill)(team, tla_block(l, row, failed, 1, row + 1 - failed), 0, 0);
    for (int top = rows.from; top < whole; top += TLA_TRANSPOSED_BLOCK)
        for (int left = 0; left < tla_min(top + TLA_TRANSPOSED_BLOCK, whole); left += TLA_LINE)
            for (int row = tla_max(top, left); row < tla_min(top + TLA_TRANSPOSED_BLOCK, whole); row += TLA_WIDTH)
                for (int col = left; col < left + TLA_LINE && col <= row; col += TLA_WIDTH) mirror_square(l, row, col);
    for (int row = whole; row < rows.to; row++)
        for (int col = 0; col < row; col++) mirror_entry(l, row, col);
    return true;
}

#else  // a GPU factors only row-major operands

TLA_INLINE bool load_by_columns(const tla_task *task, bool symmetrize, tla_matrix l, tla_range rows) {
    return (void)task, (void)symmetrize, (void)l, (void)rows, false;
}

TLA_INLINE bool deliver_by_columns(tla_team team, const tla_task *task, tla_matrix l, int info, tla_range rows) {
    return (void)team, (void)task, (void)l, (void)info, (void)rows, false;
}

#endif
