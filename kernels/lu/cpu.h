// The CPU's parts of LU, as team.h lists them.

// The leaf is a panel.

TLA_INLINE int TLA(lu_leaf_width)(tla_team team, int rows, int done) {
    (void)team, (void)rows, (void)done;
    return TLA_PANEL;
}

TLA_FUNCTION void TLA(lu_leaf)(tla_team team, tla_matrix a, int first, TLA_SPACE int *piv) {
    const TLA(panel) p = TLA(hold_panel)(&team, a);
    TLA_P(candidate) own = TLA(first_candidate)(team, &p);
    for (int j = 0; j < a.cols; j++) {
        tla_read_ahead(team.engine);
        piv[first + j] = first + TLA(panel_step)(team, &p, j, &own);
    }
    TLA(release_panel)(team, &p);
}

// The rows are swapped one after another, a vector at a time.

TLA_FUNCTION void TLA(swap_rows)(tla_team team, tla_matrix x, const TLA_SPACE int *piv, int from, int to, bool undo) {
    (void)team;
    if (x.cols == 0) return;
    const int rest = x.cols % TLA_WIDTH, whole = x.cols - rest;
    for (int i = from; i < to; i++) {
        const int j = undo ? from + to - 1 - i : i;
        TLA_SPACE tla_entry *p = tla_at(x, j, 0), *q = tla_at(x, piv[j], 0);
        for (int col = 0; col < whole && p != q; col += TLA_WIDTH) {
            const tla_vector kept = tla_load(p + col);
            tla_store(p + col, tla_load(q + col));
            tla_store(q + col, kept);
        }
        if (x.cols == 1) {
            const tla_entry kept = *p;
            *p = *q;
            *q = kept;
        } else if (rest) {
            const tla_vector kept = tla_load_lanes(p + whole, 0, rest);
            tla_store_lanes(p + whole, 0, rest, tla_load_lanes(q + whole, 0, rest));
            tla_store_lanes(q + whole, 0, rest, kept);
        }
    }
}

// The inverse is U^-1 L^-1 P, which saves a third of the work by leaving out the zeros above L^-1's diagonal.

TLA_FUNCTION void TLA(invert_by_triangles)(tla_team team, TLA(lu) f, tla_matrix x) {
    const int n = x.rows;
    for (int first = 0; first < n; first += TLA_BLOCK)
        TLA(substitute)(team, tla_block(f.a, first, first, n - first, n - first), TLA_LOWER | TLA_UNIT,
                        tla_block(x, first, first, n - first, tla_min(TLA_BLOCK, n - first)));
    TLA(substitute)(team, f.a, TLA_UPPER, x);
    for (int row = 0; row < n; row++) {
        TLA_SPACE tla_entry *entries = tla_at(x, row, 0);
        for (int j = n - 1; j >= 0; j--) {
            const tla_entry kept = entries[j];
            entries[j] = entries[f.piv[j]];
            entries[f.piv[j]] = kept;
        }
    }
}

// That changes no bit if L is finite. teamla's own sound factors are, but a caller may bring any.
TLA_INLINE bool TLA(invert_by_shortcut)(tla_team team, TLA(lu) f, tla_matrix x) {
    if (x.cols != x.rows || x.rows < 2 * TLA_BLOCK) return false;
    if (TLA(lu_failed)(team, f) || !TLA(is_all_finite)(team, tla_formed(f.a, TLA_LOWER | TLA_UNIT))) return false;
    TLA(invert_by_triangles)(team, f, x);
    return true;
}
