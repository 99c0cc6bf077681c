// The GPU's leaves, which are solved in registers.

#if TLA_IN_LOCAL

// Substitution in registers: x_j = b_j / t_jj, and then b_i -= t_ij x_j for every i that is still to come.

// Tx = b for a subgroup whose work-items hold a row of T and an entry of b each: those of index `place`. It returns
// that entry of x. `form` is T's, a constant; with TLA_TRANSPOSED a row is a stored column. T has n of `width` columns,
// a constant. `solved` holds `width` entries; it must be free on entry, and is free on return.
TLA_INLINE tla_entry TLA_P(substitute_rows)(tla_subgroup subgroup, const tla_entry *row, int place, int n,
                                            const int width, const int form, tla_entry b, TLA_LOCAL tla_entry *solved) {
    const bool backwards = tla_is_upper(form);
    TLA_UNROLL
    for (int step = 0; step < width; step++) {
        const int j = backwards ? width - 1 - step : step;
        if (j >= n) continue;
        const tla_entry entry = row[j];  // under the `if`, the compiler would index by `place`, and keep T in memory
        if (place == j) solved[j] = form & TLA_UNIT ? b : TLA_P(over_diagonal)(form, b, entry);
        tla_subgroup_sync(subgroup);
        b = tla_fma(-TLA_P(read_as)(form, entry), solved[j], b);  // where it is already solved, b is not needed again
    }
    const tla_entry x = place < n ? solved[place] : 0;
    tla_subgroup_sync(subgroup);
    return x;
}

// A posted triangle is a lower one in local memory, by columns that are this far apart. The pitch keeps pairs aligned,
// and spreads a row over the banks.
#define TLA_POSTED_PITCH(width) ((width) + 2)

// Tx = b for one work-item, which holds all of b and replaces it by x. T is posted and has n of `width` columns, a
// constant multiple of TLA_SOLVE_ROWS; the last block's entries beyond them must hold something. It is posted as `form`
// reads it, so already conjugated.
TLA_INLINE void TLA_P(substitute_alone)(const TLA_LOCAL tla_entry *t, int n, const int width, int form, tla_entry *b) {
    TLA_UNROLL
    for (int first = 0; first < width; first += TLA_SOLVE_ROWS) {
        if (first >= n) continue;
        TLA_UNROLL
        for (int j = 0; j < width; j++) {
            if (j >= first + TLA_SOLVE_ROWS) continue;
            const TLA_LOCAL tla_entry *column = t + j * TLA_POSTED_PITCH(width);
            if (j >= first && j < n && !(form & TLA_UNIT))
                b[j] = TLA_P(over_diagonal)(form & TLA_REAL_DIAGONAL, b[j], column[j]);
            TLA_P(subtract_posted_as)(b, b[j], column, tla_max(first, j + 1), first + TLA_SOLVE_ROWS,
                                      form ^ TLA_COMMUTED);
        }
    }
}

#endif

// Posts a square block of a triangle. Each work-item takes a stored column, `col`, so that the loads coalesce. It
// writes that column's `width` entries, a constant, with zeros beyond the block and its triangle.
TLA_INLINE void TLA(post_column)(const tla_operand *t, int col, const int width, TLA_LOCAL tla_entry *posted) {
    const int unit = (t->form & TLA_UNIT) != 0, rows = col < t->cols ? t->rows : 0;
    const int from = t->form & TLA_LOWER ? col + unit : 0,
              to = t->form & TLA_UPPER ? tla_min(rows, col + 1 - unit) : rows;
    const TLA_SPACE tla_entry *entry = t->data + col * t->direction;
    tla_entry column[TLA_SOLVE_LEAF];
    TLA_UNROLL
    for (int i = 0; i < width; i++, entry += t->stride)
        column[i] = TLA_P(read_as)(t->form, i >= from && i < to ? *entry : 0);
    if (t->form & TLA_TRANSPOSED) {
        TLA_LOCAL tla_entry *row = posted + col;
        TLA_UNROLL
        for (int i = 0; i < width; i++) row[i * TLA_POSTED_PITCH(width)] = column[i];
    } else {
        TLA_P(post_row)(posted + col * TLA_POSTED_PITCH(width), column, 0, width);
    }
}

// Moves the first `count` of `width` entries, `step` apart, between memory and one work-item's registers.
TLA_INLINE void TLA(load_strided)(const TLA_SPACE tla_entry *entry, tla_long step, int count, const int width,
                                  tla_entry *to) {
    TLA_UNROLL
    for (int i = 0; i < width; i++, entry += step) to[i] = i < count ? *entry : 0;
}

TLA_INLINE void TLA(store_strided)(const tla_entry *from, int count, const int width, TLA_SPACE tla_entry *entry,
                                   tla_long step) {
    TLA_UNROLL
    for (int i = 0; i < width; i++, entry += step)
        if (i < count) *entry = from[i];
}

// For several right-hand sides, the triangle is posted, and each work-item solves for its own.
TLA_FUNCTION void TLA(solve_columns)(tla_team team, tla_operand t, tla_matrix x) {
    enum { tla_width = TLA_SOLVE_LEAF };
    TLA_LOCAL tla_entry *posted = TLA_P(take)(&team, tla_width * TLA_POSTED_PITCH(tla_width));
    for (int col = team.rank; col < tla_width; col += team.size) TLA(post_column)(&t, col, tla_width, posted);
    tla_sync();
    for (int col = team.rank; col < x.cols; col += team.size) {
        tla_entry b[tla_width];
        TLA(load_strided)(tla_at(x, 0, col), x.stride, x.rows, tla_width, b);
        TLA_P(substitute_alone)(posted, x.rows, tla_width, t.form & TLA_UNIT, b);
        const volatile int same_col = col;  // or the compiler keeps every entry's address in registers meanwhile
        TLA(store_strided)(b, x.rows, tla_width, tla_at(x, 0, same_col), x.stride);
    }
}

// For one, each work-item has a row of the triangle.
TLA_FUNCTION void TLA(solve_column)(tla_team team, tla_operand t, tla_matrix x) {
    enum { tla_width = TLA_SOLVE_LEAF };
    const int own = team.rank, unit = t.form & TLA_UNIT;
    const bool member = own < x.rows;
    const int stored = unit ? own : own + 1;  // of the row's entries
    tla_entry row[tla_width];
    TLA(load_strided)(t.data + own * TLA(row_step)(&t), TLA(term_step)(&t), member ? stored : 0, tla_width, row);
    const int form = TLA_LOWER | unit | (t.form & TLA_CONJUGATED);
    const tla_entry given = member ? *tla_at(x, own, 0) : 0;
    const tla_entry solved = TLA_P(substitute_rows)(tla_first_subgroup(team, tla_width), row, own, x.rows, tla_width,
                                                    form, given, TLA_P(take)(&team, tla_width));
    if (member) *tla_at(x, own, 0) = solved;
}

// The most rows of a leaf that has a work-item for each.
TLA_INLINE int TLA(rows_for_team)(tla_team team) { return 1 << tla_log2(tla_min(team.size, TLA_SOLVE_LEAF)); }

TLA_INLINE int TLA(solve_leaf_rows)(tla_team team, tla_matrix x) {
    return x.cols == 1 ? TLA(rows_for_team)(team) : TLA_SOLVE_LEAF;
}

// A leaf's unknowns go into all rows below it, which occupies the team.
TLA_INLINE tla_range TLA(reach_in_column)(tla_range leaf, int n, int form) {
    return (void)form, TLA_MAKE(tla_range){leaf.from, n};
}
