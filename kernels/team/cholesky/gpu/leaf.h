// The GPU's leaf has a row in each work-item's registers. The first rows are factored together, which leaves their
// triangle posted, and each later one is solved against that by its own work-item.

// Every column needs a work-item for its diagonal.
TLA_INLINE int TLA(cholesky_leaf_width)(tla_team team) { return TLA(rows_for_team)(team); }

TLA_FUNCTION int TLA(cholesky_leaf)(tla_team team, tla_matrix l) {
    enum { tla_width = TLA_SOLVE_LEAF, tla_strip = TLA_LEAF_STRIP, tla_pitch = TLA_POSTED_PITCH(tla_width) };
    TLA_LOCAL tla_real *posted = TLA_P(take)(&team, tla_width * tla_pitch), *strips = TLA_P(take)(&team, 0);
    const int most = tla_min(team.size, TLA_P(room)(team) / TLA_STRIP_ROOM(1, tla_strip));
    const tla_crew crew = tla_first_crew(team, most < tla_strip ? most : most / tla_strip * tla_strip);
    // Columns that the leaf lacks are computed all the same, from these zeros, and dropped.
    const int padding = l.cols < tla_width ? tla_width * tla_pitch + TLA_STRIP_ROOM(tla_strip, tla_strip) : 0;
    for (int i = team.rank; i < padding; i += team.size) posted[i] = 0;
    tla_sync();
    for (int top = 0; top < l.rows; top += crew.size) {
        const tla_matrix run = TLA(rows_of)(l, top, tla_min(top + crew.size, l.rows));
        const int form = top == 0 ? TLA_LOWER : 0;
        tla_real row[tla_width];
        TLA(load_rows)(crew, run, form, tla_width, tla_strip, strips, row);
        if (top == 0)
            TLA_P(cholesky_rows)(crew, run.rows, l.cols, tla_width, tla_width, posted, row);
        else if (crew.rank < run.rows)
            TLA_P(substitute_alone)(posted, l.cols, tla_width, false, row);
        TLA(store_rows)(crew, row, crew.rank, tla_width, tla_strip, strips, run, form);
    }
    int info = 0;
    TLA_UNROLL
    for (int j = tla_width - 1; j >= 0; j--)
        if (j < l.cols && !TLA_P(is_positive)(posted[j * tla_pitch + j])) info = j + 1;
    tla_sync();
    return info;
}
