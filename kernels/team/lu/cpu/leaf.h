// The CPU's leaf is a panel.

TLA_INLINE int TLA(lu_leaf_width)(tla_team team, int rows, int done) {
    (void)team, (void)rows, (void)done;
    return TLA_PANEL;
}

TLA_FUNCTION void TLA(lu_leaf)(tla_team team, tla_matrix a, int first, TLA_SPACE int *piv) {
    const TLA(panel) p = TLA(hold_panel)(&team, a);
    TLA_P(candidate) own = TLA(first_candidate)(team, &p);
    for (int j = 0; j < a.cols; j++) {
        tla_read_ahead(team);
        piv[first + j] = first + TLA(panel_step)(team, &p, j, &own);
    }
    TLA(release_panel)(team, &p);
}
