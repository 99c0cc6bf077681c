// The GPU's leaf. A work-item's registers hold TLA_LU_LEAF entries: of one row if the team has a work-item for each, or
// else of two or four narrower ones. A leaf that is taller still is a panel.

TLA_INLINE int TLA(largest_crew)(tla_team team) {
    return tla_min(team.size, TLA_P(room)(team) / TLA_STRIP_ROOM(1, TLA_LEAF_STRIP)) / TLA_WARP * TLA_WARP;
}

TLA_INLINE int TLA(lu_leaf_width)(tla_team team, int rows, int done) {
    int width = TLA_LU_LEAF;
    while (width > TLA_PANEL && (rows > TLA_LU_LEAF / width * TLA(largest_crew)(team) || done % width != 0)) width /= 2;
    return width;
}

// With `count` rows for each work-item, a constant. One row is stored in its place, but local memory is too small to
// reorder more: those are stored where they came from, and then swapped.
TLA_INLINE void TLA(lu_in_registers)(tla_team team, tla_matrix a, const int count, int first, TLA_SPACE int *piv) {
    const int width = TLA_LU_LEAF / count;
    const tla_crew crew = tla_first_crew(team, tla_round_up(tla_ceil_div(a.rows, count), TLA_WARP));
    TLA_LOCAL tla_real *memory = TLA_P(take)(&team, TLA_STRIP_ROOM(crew.size, TLA_LEAF_STRIP));
    tla_real entries[TLA_LU_LEAF];
    TLA_P(lu_row) own[TLA_LU_LEAF / TLA_PANEL];
    TLA_UNROLL
    for (int i = 0; i < count; i++) {
        const tla_matrix rows = TLA(rows_of)(a, i * crew.size, tla_min((i + 1) * crew.size, a.rows));
        TLA(load_rows)(crew, rows, 0, width, TLA_LEAF_STRIP, memory, entries + i * width);
    }
    TLA_P(lu_rows)(crew, a.rows, a.cols, width, count, memory, entries, own);
    TLA_UNROLL
    for (int i = 0; i < count; i++) {
        const tla_matrix rows = TLA(rows_of)(a, i * crew.size, tla_min((i + 1) * crew.size, a.rows));
        if (own[i].place < a.cols) piv[first + own[i].place] = first + own[i].pivot;
        TLA(store_rows)(crew, entries + i * width, count == 1 ? own[0].place : crew.rank, width, TLA_LEAF_STRIP, memory,
                        rows, 0);
    }
    if (count > 1) TLA(swap_rows)(team, TLA(rows_of)(a, -first, a.rows), piv, first, first + a.cols, false);
}

TLA_FUNCTION void TLA(lu_one_row_each)(tla_team team, tla_matrix a, int first, TLA_SPACE int *piv) {
    TLA(lu_in_registers)(team, a, 1, first, piv);
}

TLA_FUNCTION void TLA(lu_two_rows_each)(tla_team team, tla_matrix a, int first, TLA_SPACE int *piv) {
    TLA(lu_in_registers)(team, a, 2, first, piv);
}

TLA_FUNCTION void TLA(lu_four_rows_each)(tla_team team, tla_matrix a, int first, TLA_SPACE int *piv) {
    TLA(lu_in_registers)(team, a, 4, first, piv);
}

TLA_FUNCTION void TLA(lu_in_panel)(tla_team team, tla_matrix a, int first, TLA_SPACE int *piv) {
    const TLA(panel) p = TLA(hold_panel)(&team, a);
    TLA_P(candidate) own = TLA(first_candidate)(team, &p);
    TLA_ROLLED
    for (int j = 0; j < a.cols; j++) {
        const int pivot = TLA(panel_step)(team, &p, j, &own);
        if (team.rank == 0) piv[first + j] = first + pivot;
    }
    TLA(release_panel)(team, &p);
}

TLA_INLINE void TLA(lu_leaf)(tla_team team, tla_matrix a, int first, TLA_SPACE int *piv) {
    const int crew = TLA(largest_crew)(team);
    if (a.rows <= crew)
        TLA(lu_one_row_each)(team, a, first, piv);
    else if (a.rows <= 2 * crew)
        TLA(lu_two_rows_each)(team, a, first, piv);
    else if (a.rows <= 4 * crew)
        TLA(lu_four_rows_each)(team, a, first, piv);
    else
        TLA(lu_in_panel)(team, a, first, piv);
}
