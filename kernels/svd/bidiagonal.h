// The SVD of a square matrix at LAPACK's cost: T = QBP' with B bidiagonal, B = X diag(s) Y', U = QX and V = PY.
//
//   1. Copy T with one scale for all columns, and reduce it to B.
//   2. Give B a last column of zeros. Cut it into leaves of one or two columns, and solve those.
//   3. Merge neighbouring blocks, level by level, until one is left.
//   4. Sort the singular values, and apply Q and P to their vectors.
//
// For a graded matrix, the QR iteration stands in for steps 2 and 3.
//
// The workspace starts as the eigensolver's for n + 1 columns. Two squares for the left vectors follow, then these
// rows, and then T.
#ifndef TEAMLA_SVD_BIDIAGONAL_H
#define TEAMLA_SVD_BIDIAGONAL_H
enum {
    TLA_OWN_RIGHT_TAU,
    TLA_OWN_COLUMN,
    TLA_OWN_BELOW,
    TLA_OWN_SUMS,
    TLA_OWN_ARRANGEMENT,
    TLA_OWN_COUNTS,
    TLA_OWN_MATRIX = TLA_OWN_COUNTS + 4
};
#endif

TLA_INLINE int TLA(first_own_row)(TLA(workspace) ws) {
    return TLA_ROW_MATRIX + tla_round_up(ws.n, TLA_DOT_LANES) + 4 * ws.n;
}

TLA_INLINE TLA_R(halving) TLA(halving_of)(TLA(workspace) ws, bool with_left, bool with_right) {
    TLA(workspace) left = ws, right = ws;
    if (with_right) right.v = TLA(work_rows)(ws, TLA_ROW_MATRIX, ws.n, ws.n);
    if (with_left) left.v = TLA(square)(ws, 2);
    left.work = TLA(entries_in)(ws, 2 * ws.n);  // which makes the square after that its second
    TLA_R(halving) h;
    h.right = TLA(real_workspace)(right);
    h.left = TLA(real_workspace)(left);
    h.joints = TLA(reals_in)(ws, TLA_ROW_OLD_DIAGONAL);
    h.shrinks = TLA(reals_in)(ws, TLA_ROW_DOTS);
    h.counts = (TLA_SPACE TLA_R(deflation) *)TLA(integers_in)(ws, TLA(first_own_row)(ws) + TLA_OWN_COUNTS);
    return h;
}

TLA_INLINE TLA(bidiagonal) TLA(bidiagonal_of)(TLA(workspace) ws, bool graded) {
    const int own = TLA(first_own_row)(ws), pairs = 2 * TLA_BIDIAGONAL_PANEL;
    const int padded = tla_round_up(ws.n - 1, TLA_DOT_LANES);
    TLA(bidiagonal) b;
    b.n = ws.n - 1;
    b.graded = graded;
    b.a = TLA(work_rows)(ws, own + TLA_OWN_MATRIX, b.n, padded);
    b.left = TLA(work_rows)(ws, TLA_ROW_PAIRS, pairs, padded);
    b.right = TLA(work_rows)(ws, TLA_ROW_PAIRS + pairs, pairs, padded);
    b.diagonal = TLA(reals_in)(ws, TLA_ROW_DIAGONAL);
    b.off_diagonal = TLA(reals_in)(ws, TLA_ROW_OFF_DIAGONAL);
    b.left_tau = TLA(entries_in)(ws, TLA_ROW_TAU);
    b.right_tau = TLA(entries_in)(ws, own + TLA_OWN_RIGHT_TAU);
    b.column = TLA(entries_in)(ws, own + TLA_OWN_COLUMN);
    b.below = TLA(entries_in)(ws, own + TLA_OWN_BELOW);
    b.sums = TLA(entries_in)(ws, own + TLA_OWN_SUMS);
    b.row = TLA(entries_in)(ws, TLA_ROW_DOTS);
    b.overlaps = TLA(entries_in)(ws, TLA_ROW_OVERLAPS);
    return b;
}

TLA_INLINE TLA(arrangement) TLA(both_orders)(TLA(workspace) ws) {
    return TLA(arrangement_of)(ws, TLA(first_own_row)(ws) + TLA_OWN_ARRANGEMENT);
}

// Where a graded matrix waits to be sorted, and its vectors for A's order.
TLA_INLINE tla_matrix TLA(sorting_scratch)(TLA(workspace) ws) {
    return tla_block(TLA(square)(ws, 0), 0, 0, ws.n - 1, ws.n - 1);
}

// Step 1, as far as the reduction. Returns the scale.
TLA_INLINE tla_real TLA(load_bidiagonal)(tla_team team, const TLA(square_svd) *p, TLA(workspace) ws) {
    const TLA(bidiagonal) b = TLA(bidiagonal_of)(ws, p->graded);
    const TLA(arrangement) orders = TLA(both_orders)(ws);
    const tla_matrix unsorted = TLA(sorting_scratch)(ws);
    tla_real unit = 0;
    for (int j = 0; j < b.n; j++) unit = TLA_RP(outweigh)(unit, p->scales[j]);
    if (p->graded) unit = TLA(reduction_scaling)(unit, true).up;
    tla_sync();
    for (int j = tla_rank(team); j < b.n; j += tla_size(team))
        p->scales[j] = TLA_P(ratio_of_scales)(p->scales[j], unit);
    TLA(spell_out)(team, p->t, b.a);
    TLA(scale_columns)(team, TLA(columns_of)(b.a, 0, b.n), p->scales);
    TLA_WHEN (p->graded) {
        TLA(copy)(team, b.a, unsorted);
        TLA(arrange)(team, &orders, unsorted, false, b.a);
    }
    TLA(fill)(team, TLA(work_rows)(ws, 0, TLA_ROW_OLD_DIAGONAL, tla_round_up(ws.n, TLA_DOT_LANES)), 0, 0);
    return unit;
}

// Step 4 for the values. Returns whether they have converged.
TLA_INLINE bool TLA(sort_values)(tla_team team, const TLA(square_svd) *p, TLA(workspace) ws, tla_real unit) {
    const int n = p->t.cols;
    const TLA_SPACE tla_real *values = TLA(reals_in)(ws, TLA_ROW_DIAGONAL);
    TLA_SPACE tla_real *keys = TLA(reals_in)(ws, TLA_ROW_Z);
    TLA_SPACE int *order = TLA(integers_in)(ws, TLA_ROW_ORDER);
    for (int i = tla_rank(team); i < n; i += tla_size(team)) keys[i] = -values[i];
    tla_sync();
    TLA_R(sort_indices)(team, keys, n, order);
    bool unconverged = false;
    for (int i = tla_rank(team); i < n; i += tla_size(team)) {
        p->s[i] = tla_rmul(tla_rmul(values[order[i]], TLA(reals_in)(ws, TLA_ROW_SCALES)[TLA_TRIDIAGONAL_UP]), unit);
        unconverged |= TLA(integers_in)(ws, TLA_ROW_UNCONVERGED)[i] != 0;
    }
    return !TLA_P(team_any)(team, unconverged);
}

// And for some columns of one side's vectors, in some of tla_vector_steps. The first gathers B's vectors, and the last
// undoes a graded matrix's order. Between them the reflectors go block by block, from the last to the first. Those of
// the left side are in columns; those of the right are in rows, and start one entry later. A real side needs none for
// its last entry. A small complex matrix goes by panels, whose Gram matrices cost less.
TLA_INLINE void TLA(deliver_side)(tla_team team, const TLA(square_svd) *p, TLA(workspace) ws, bool left, tla_range cols,
                                  tla_range steps) {
    const TLA(bidiagonal) b = TLA(bidiagonal_of)(ws, p->graded);
    const TLA(arrangement) orders = TLA(both_orders)(ws);
    const TLA_R(halving) h = TLA(halving_of)(ws, p->u.rows > 0, p->v.rows > 0);
    const tla_matrix vectors =
        TLA(columns_of)(left ? TLA(view_from)(&p->u) : TLA(view_from)(&p->v), cols.from, cols.to);
    const tla_matrix to = p->graded ? TLA(columns_of)(TLA(sorting_scratch)(ws), cols.from, cols.to) : vectors;
    const int skipped = left ? 0 : 1, count = b.n - skipped - TLA_IS_REAL, last = tla_vector_steps(b.n) - 1;
    TLA_WHEN (steps.from == 0)
        TLA(gather_rows)(team, TLA_R(vectors_of_b)(left ? h.left : h.right),
                         TLA(integers_in)(ws, TLA_ROW_ORDER) + cols.from, to);
    const int width = TLA_IS_REAL || b.n > TLA_SMALL_REDUCTION ? TLA_QR_BLOCK : TLA_QR_PANEL;
    const int from = (last - tla_min(steps.to, last)) * TLA_QR_BLOCK;
    const int end = tla_min((last - tla_max(steps.from, 1)) * TLA_QR_BLOCK, tla_round_up(b.n, width));
    for (int j = end - width; j >= from; j -= width) {
        const int some = tla_clamp(count - j, 0, width), length = b.n - j - skipped;
        const tla_matrix reflectors = tla_block(b.a, j, j + skipped, left ? length : some, left ? some : length);
        TLA(apply_reflectors)(team, reflectors, !left, (left ? b.left_tau : b.right_tau) + j, false,
                              TLA(rows_of)(to, j + skipped, b.n));
    }
    TLA_WHEN (p->graded && steps.to > last) TLA(undo_arrangement)(team, to, left ? orders.rows : orders.cols, vectors);
}

// Returns whether it converged.
TLA_FUNCTION bool TLA(bidiagonal_svd)(tla_team team, TLA(square_svd) p) {
    const int n = p.t.cols;
    const TLA(workspace) ws = TLA(workspace_of)(n + 1, TLA(none)(), p.work);
    const TLA(bidiagonal) b = TLA(bidiagonal_of)(ws, p.graded);
    const TLA_R(halving) h = TLA(halving_of)(ws, p.u.rows > 0, p.v.rows > 0);
    const tla_real unit = TLA(load_bidiagonal)(team, &p, ws);
    TLA(make_bidiagonal)(team, &b);
    TLA_WHEN (p.graded) TLA_R(iterate_bidiagonal)(team, &h, 0, 0);
    TLA_WHEN (!p.graded) TLA_R(divide_bidiagonal)(team, &h);
    const bool converged = TLA(sort_values)(team, &p, ws, unit);
    TLA_ROLLED
    for (int side = TLA_RIGHT_VECTORS; side <= TLA_LEFT_VECTORS; side++) {
        const bool left = side == TLA_LEFT_VECTORS;
        TLA_WHEN ((left ? p.u.rows : p.v.rows) > 0)
            TLA(deliver_side)(team, &p, ws, left, TLA_MAKE(tla_range){0, n},
                              TLA_MAKE(tla_range){0, tla_vector_steps(n)});
    }
    return converged;
}
