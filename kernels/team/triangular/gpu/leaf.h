// The GPU's leaves, which are solved in registers.

// For several right-hand sides, the triangle is posted, and each work-item solves for its own.
TLA_FUNCTION void TLA(solve_columns)(tla_team team, tla_operand t, tla_matrix x) {
    enum { tla_width = TLA_SOLVE_LEAF };
    TLA_LOCAL tla_real *posted = TLA_P(take)(&team, tla_width * TLA_POSTED_PITCH(tla_width));
    for (int col = team.rank; col < tla_width; col += team.size) TLA(post_column)(&t, col, tla_width, posted);
    tla_sync();
    for (int col = team.rank; col < x.cols; col += team.size) {
        tla_real b[tla_width];
        TLA(load_strided)(tla_at(x, 0, col), x.stride, x.rows, tla_width, b);
        TLA_P(substitute_alone)(posted, x.rows, tla_width, (t.form & TLA_UNIT) != 0, b);
        const volatile int same_col = col;  // or the compiler keeps every entry's address in registers meanwhile
        TLA(store_strided)(b, x.rows, tla_width, tla_at(x, 0, same_col), x.stride);
    }
}

// For one, each work-item has a row of the triangle.
TLA_FUNCTION void TLA(solve_column)(tla_team team, tla_operand t, tla_matrix x) {
    enum { tla_width = TLA_SOLVE_LEAF };
    const int own = team.rank, unit = t.form & TLA_UNIT;
    const bool member = own < x.rows;
    tla_real row[tla_width];
    TLA(load_strided)(t.data + own * TLA(row_step)(&t), TLA(term_step)(&t), member ? own + !unit : 0, tla_width, row);
    const tla_real given = member ? *tla_at(x, own, 0) : 0;
    const tla_real solved = TLA_P(substitute_rows)(tla_first_crew(team, tla_width), row, own, x.rows, tla_width,
                                                   TLA_LOWER | unit, given, TLA_P(take)(&team, tla_width));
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
