// A column-major L is stored as the upper triangle U, its plain transpose, so that conj(A) = U'U. A CPU factors
// that where it lies, by the steps of team.h with rows for columns. So nothing is transposed, unless A comes in the
// other order.

#if TLA_COOPERATIVE  // a GPU factors only row-major operands

TLA_INLINE bool is_upper(const tla_task *task) { return (void)task, false; }

TLA_INLINE bool load_reordered(const tla_task *task, bool upper, bool symmetrize, tla_matrix l, tla_range rows) {
    return (void)task, (void)upper, (void)symmetrize, (void)l, (void)rows, false;
}

TLA_INLINE void update_upper(tla_team team, tla_matrix u, int first, int last, int from, int to) {
    (void)team, (void)u, (void)first, (void)last, (void)from, (void)to;
}

TLA_INLINE int factor_upper(tla_team team, tla_matrix u, int first, int last) {
    return (void)team, (void)u, (void)first, (void)last, 0;
}

#else

TLA_INLINE bool is_upper(const tla_task *task) { return tla_is_column_major(task, CHOLESKY_FACTOR); }

// Loads some rows of L's triangle if that is `upper` or A is column-major, and returns whether it has.
TLA_INLINE bool load_reordered(const tla_task *task, bool upper, bool symmetrize, tla_matrix l, tla_range rows) {
    const bool by_columns = tla_is_column_major(task, CHOLESKY_A);
    if (upper || by_columns)
        TLA(load_triangle)(tla_as_stored(task, CHOLESKY_A), upper != by_columns, symmetrize, l,
                           upper ? TLA_UPPER : TLA_LOWER, rows);
    return upper || by_columns;
}

TLA_FUNCTION void update_upper(tla_team team, tla_matrix u, int first, int last, int from, int to) {
    if (first == last || from >= to) return;
    const tla_matrix factored = tla_block(u, first, from, last - first, u.cols - from);
    TLA(product)(team, tla_block(u, from, from, to - from, u.cols - from),
                 tla_formed(TLA(columns_of)(factored, 0, to - from), TLA_ADJOINT), tla_plain(factored),
                 TLA_SUBTRACT | TLA_UPPER | TLA_COMMUTED);
}

TLA_FUNCTION int factor_upper(tla_team team, tla_matrix u, int first, int last) {
    enum { WHOLE = 320, LEAF = 64 };  // while all of U stays in the cache, no product repays its packing
    const int height = u.cols <= WHOLE ? WHOLE : tla_min(LEAF, TLA_BLOCK);
    for (int j = first; j < last; j += height) {
        const int done = tla_min(j + height, last), span = tla_min(tla_span(done - first), TLA_BLOCK);
        TLA(cholesky_upper)(team, tla_block(u, j, j, done - j, u.cols - j));
        const int info = TLA(first_bad_diagonal)(team, tla_block(u, j, j, done - j, done - j), true);
        if (info) return j + info;
        update_upper(team, u, done - span, done, done, span == TLA_BLOCK ? last : tla_min(done + span, last));
    }
    return 0;
}

#endif

// As cholesky_clear, in either triangle.
TLA_INLINE void finish_rows(tla_team team, bool upper, tla_matrix l, int info, tla_range rows) {
    const int failed = tla_clamp(info ? info - 1 : l.rows, rows.from, rows.to);
    if (!upper) {
        TLA(cholesky_clear)(team, l, info, rows.from, rows.to);
        return;
    }
    TLA(fill)(team, tla_block(l, rows.from, 0, failed - rows.from, rows.from), 0, 0);
    TLA(fill)(team, tla_block(l, rows.from, rows.from, failed - rows.from, failed - rows.from), TLA_LOWER | TLA_UNIT,
              0);
    TLA(fill)(team, TLA(rows_of)(l, failed, rows.to), 0, 0);
}
