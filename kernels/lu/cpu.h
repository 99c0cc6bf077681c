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

// The rows are swapped one after another, a vector of their reals at a time.

TLA_FUNCTION void TLA(swap_rows)(tla_team team, tla_matrix x, const TLA_SPACE int *piv, int from, int to, bool undo) {
    (void)team;
    if (x.cols == 0) return;
    const int reals = x.cols * TLA_PARTS, rest = reals % TLA_WIDTH, whole = reals - rest;
    for (int i = from; i < to; i++) {
        const int j = undo ? from + to - 1 - i : i;
        TLA_SPACE tla_real *p = (TLA_SPACE tla_real *)tla_at(x, j, 0), *q = (TLA_SPACE tla_real *)tla_at(x, piv[j], 0);
        for (int col = 0; col < whole && p != q; col += TLA_WIDTH) {
            const tla_reals kept = TLA_R(load)(p + col);
            TLA_R(store)(p + col, TLA_R(load)(q + col));
            TLA_R(store)(q + col, kept);
        }
        if (x.cols == 1 && rest) {
            const tla_entry kept = *tla_at(x, j, 0);
            *tla_at(x, j, 0) = *tla_at(x, piv[j], 0);
            *tla_at(x, piv[j], 0) = kept;
        } else if (rest) {
            const tla_reals kept = TLA_R(load_lanes)(p + whole, 0, rest);
            TLA_R(store_lanes)(p + whole, 0, rest, TLA_R(load_lanes)(q + whole, 0, rest));
            TLA_R(store_lanes)(q + whole, 0, rest, kept);
        }
    }
}

// The inverse is U^-1 L^-1 P, which saves a third of the work by leaving out the zeros above L^-1's diagonal.

// Undoes the pivots' swaps in X's columns. Rows go together, so that none waits for the swap before.
TLA_INLINE void TLA(unswap_columns)(tla_matrix x, const TLA_SPACE int *piv) {
    for (int top = 0; top < x.rows; top += TLA_CHAINS)
        for (int j = x.cols - 1; j >= 0; j--) {
            TLA_SPACE tla_entry *own = tla_at(x, top, j), *other = tla_at(x, top, piv[j]);
            TLA_UNROLL
            for (int i = 0; i < TLA_CHAINS; i++) {
                if (top + i >= x.rows) break;
                const tla_entry kept = own[i * x.stride];
                own[i * x.stride] = other[i * x.stride];
                other[i * x.stride] = kept;
            }
        }
}

#define TLA_INVERTED_COLS (3 * TLA_TILE_COLS)  // whole tiles of a product and of a solve

// L^-1 goes in strips of columns, each from its diagonal down.
TLA_FUNCTION void TLA(invert_by_triangles)(tla_team team, TLA(lu) f, tla_matrix x) {
    const int n = x.rows, unit = TLA_INVERTED_COLS, strip = tla_clamp(n / (8 * unit), 1, 4) * unit;
    for (int first = 0; first < n; first += strip)
        TLA(substitute)(team, tla_block(f.a, first, first, n - first, n - first), TLA_LOWER | TLA_UNIT,
                        tla_block(x, first, first, n - first, tla_min(strip, n - first)));
    TLA(substitute)(team, f.a, TLA_UPPER, x);
    TLA(unswap_columns)(x, f.piv);
}

// That changes no bit if L is finite. teamla's own sound factors are, but a caller may bring any.
TLA_INLINE bool TLA(invert_by_shortcut)(tla_team team, TLA(lu) f, tla_matrix x) {
    if (x.cols != x.rows || x.rows < 3 * TLA_INVERTED_COLS) return false;
    if (TLA(lu_failed)(team, f) || !TLA(is_all_finite)(team, tla_formed(f.a, TLA_LOWER | TLA_UNIT))) return false;
    TLA(invert_by_triangles)(team, f, x);
    return true;
}
