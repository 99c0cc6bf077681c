// Once the rest of a matrix in a GPU's global memory fits in local memory, each panel is reduced there. A row is a long
// sequence of short loops, each of which would otherwise wait for the second-level cache.

#define TLA_PANEL_VECTORS (2 * TLA_TRIDIAGONAL_PANEL + 7)  // the pairs, five more rows, and two for the overlaps

TLA_INLINE bool TLA(panel_fits)(tla_team team, int side) {
    return side * (side + TLA_PANEL_VECTORS) + TLA_DOT_BATCH * TLA_DOT_PITCH <= TLA_P(room)(team);
}

// The reduction of an n x n matrix, padded to `side`.
TLA_INLINE TLA_L(reduction) TLA(take_reduction)(tla_team *team, int n, int side, bool graded) {
    TLA_L(reduction) r;
    r.n = n;
    r.graded = graded;
    r.a = TLA_L(view)(TLA_P(take)(team, side * side), side, side);
    r.pairs = TLA_L(view)(TLA_P(take)(team, 2 * TLA_TRIDIAGONAL_PANEL * side), 2 * TLA_TRIDIAGONAL_PANEL, side);
    r.diagonal = TLA_P(take)(team, side);
    r.off_diagonal = TLA_P(take)(team, side);
    r.tau = TLA_P(take)(team, side);
    r.old_diagonal = TLA_P(take)(team, side);
    r.dots = TLA_P(take)(team, side);
    r.overlaps = TLA_P(take)(team, 2 * side);
    return r;
}

// `held` becomes r from row and column `top` on.
TLA_INLINE void TLA(fetch_reduction)(tla_team team, const TLA(reduction) *r, int top, const TLA_L(reduction) *held) {
    const int side = held->a.rows;
    for (int i = 0; i < side; i += TLA_DOT_LANES) {
        const tla_operand rows = tla_plain(tla_block(r->a, top + i, top + i, TLA_DOT_LANES, side - i));
        TLA(stage)(team, TLA_L(at)(held->a, i, i), side, &rows, 1);
    }
    for (int i = tla_rank(team); i < side; i += tla_size(team)) held->diagonal[i] = r->diagonal[top + i];
    tla_sync();
}

// Writes back the first `rows` rows, which are reduced, and the pairs as far as the rest of the matrix needs them.
TLA_INLINE void TLA(return_panel)(tla_team team, const TLA_L(reduction) *held, int rows, const TLA(reduction) *r,
                                  int top) {
    const int side = held->a.rows, rest = tla_min(side, TLA_TRIDIAGONAL_PANEL);
    for (int i = tla_rank(team); i < side; i += tla_size(team)) r->diagonal[top + i] = held->diagonal[i];
    for (int i = tla_rank(team); i < rows; i += tla_size(team)) {
        r->off_diagonal[top + i] = held->off_diagonal[i];
        r->tau[top + i] = held->tau[i];
    }
    TLA_FROM_LOCAL(copy)(team, TLA_L(rows_of)(held->a, 0, rows), tla_block(r->a, top, top, rows, side));
    TLA_FROM_LOCAL(copy)(team, TLA_L(columns_of)(held->pairs, rest, side),
                         TLA(columns_of)(r->pairs, top + rest, top + side));
}

// The panel at `top`, unless `side` is 0.
TLA_FUNCTION void TLA(reduce_near)(tla_team team, const TLA(reduction) *r, int top, int side) {
    const TLA_L(reduction) held = TLA(take_reduction)(&team, side ? r->n - top : 1, side, r->graded);
    const tla_range rows = TLA_L(panel_rows)(&held, 0);
    TLA(fetch_reduction)(team, r, top, &held);
    TLA_L(reduce_rows)(team, &held, rows);
    TLA(return_panel)(team, &held, rows.to, r, top);
}

// Whichever way is not taken gets no rows, so that no barrier stands under an `if`.
TLA_INLINE void TLA(reduce_panel)(tla_team team, const TLA(reduction) *r, int panel) {
    const tla_range rows = TLA(panel_rows)(r, panel);
    const int side = r->a.rows - rows.from;
    const bool fits = TLA(panel_fits)(team, side);
    TLA(reduce_rows)(team, r, TLA_MAKE(tla_range){fits ? rows.to : rows.from, rows.to});
    TLA(reduce_near)(team, r, rows.from, fits ? side : 0);
}
