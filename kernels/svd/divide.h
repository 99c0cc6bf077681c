// The SVD of a square matrix at LAPACK's cost: T = QBP' with B bidiagonal, B = X diag(s) Y', U = QX and V = PY.
//
//   1. Copy T with one scale for all columns, and reduce it to B.
//   2. Give B a last column of zeros. Cut it into leaves of one or two columns, and solve those.
//   3. Merge neighbouring blocks, level by level, until one is left.
//   4. Sort the singular values, and apply Q and P to their vectors.
//
// For a graded matrix, the QR iteration stands in for steps 2 and 3.
//
// The work array starts as the eigensolver's for n + 1 columns, whose levels count from leaves of twice the size. Two
// squares for the left vectors follow, then these rows, and then T.
#ifndef TEAMLA_TEAM_SVD_DIVIDE_H
#define TEAMLA_TEAM_SVD_DIVIDE_H
enum { TLA_LEAF_LEVEL = -1 };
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

TLA_INLINE int TLA(first_own_row)(TLA(division) d) {
    return TLA_ROW_MATRIX + tla_round_up(d.n, TLA_DOT_LANES) + 4 * d.n;
}

TLA_INLINE TLA(halving) TLA(halving_of)(const TLA(square_svd) *p) {
    TLA(halving) h;
    h.right = h.left = TLA(division_of)(p->t.cols + 1, TLA(none)(), p->work);
    const TLA(division) d = h.right;
    if (p->v.rows > 0) h.right.v = TLA(work_rows)(d, TLA_ROW_MATRIX, d.n, d.n);
    if (p->u.rows > 0) h.left.v = TLA(square)(d, 2);
    h.left.work = TLA(reals_in)(d, 2 * d.n);
    h.joints = TLA(reals_in)(d, TLA_ROW_OLD_DIAGONAL);
    h.shrinks = TLA(reals_in)(d, TLA_ROW_DOTS);
    h.counts = (TLA_SPACE TLA(deflation) *)TLA(integers_in)(d, TLA(first_own_row)(d) + TLA_OWN_COUNTS);
    return h;
}

TLA_INLINE TLA(bidiagonal) TLA(bidiagonal_of)(TLA(division) d, bool graded) {
    const int own = TLA(first_own_row)(d), pairs = 2 * TLA_BIDIAGONAL_PANEL,
              padded = tla_round_up(d.n - 1, TLA_DOT_LANES);
    TLA(bidiagonal) b;
    b.n = d.n - 1;
    b.graded = graded;
    b.a = TLA(work_rows)(d, own + TLA_OWN_MATRIX, b.n, padded);
    b.left = TLA(work_rows)(d, TLA_ROW_PAIRS, pairs, padded);
    b.right = TLA(work_rows)(d, TLA_ROW_PAIRS + pairs, pairs, padded);
    b.diagonal = TLA(reals_in)(d, TLA_ROW_DIAGONAL);
    b.off_diagonal = TLA(reals_in)(d, TLA_ROW_OFF_DIAGONAL);
    b.left_tau = TLA(reals_in)(d, TLA_ROW_TAU);
    b.right_tau = TLA(reals_in)(d, own + TLA_OWN_RIGHT_TAU);
    b.column = TLA(reals_in)(d, own + TLA_OWN_COLUMN);
    b.below = TLA(reals_in)(d, own + TLA_OWN_BELOW);
    b.sums = TLA(reals_in)(d, own + TLA_OWN_SUMS);
    b.row = TLA(reals_in)(d, TLA_ROW_DOTS);
    b.overlaps = TLA(reals_in)(d, TLA_ROW_OVERLAPS);
    return b;
}

TLA_INLINE TLA(arrangement) TLA(both_orders)(TLA(division) d) {
    return TLA(arrangement_of)(d, TLA(first_own_row)(d) + TLA_OWN_ARRANGEMENT);
}

// Where a graded matrix waits to be sorted, and its vectors for A's order. It has no rows for any other.
TLA_INLINE tla_matrix TLA(sorting_room)(TLA(division) d, bool graded) {
    return TLA(only_if)(graded, tla_block(TLA(square)(d, 0), 0, 0, d.n - 1, d.n - 1));
}

// Step 1. Returns the scale.
TLA_INLINE tla_real TLA(reduce_to_bidiagonal)(tla_team team, const TLA(square_svd) *p, TLA(division) d) {
    const TLA(bidiagonal) b = TLA(bidiagonal_of)(d, p->graded);
    const TLA(arrangement) orders = TLA(both_orders)(d);
    const tla_matrix unsorted = TLA(sorting_room)(d, p->graded);
    tla_real unit = 0;
    for (int j = 0; j < b.n; j++) unit = TLA_P(outweigh)(unit, p->scales[j]);
    if (p->graded) unit = TLA(reduction_scaling)(unit, true).up;
    tla_sync();
    for (int j = tla_rank(team); j < b.n; j += tla_size(team))
        p->scales[j] = TLA_P(ratio_of_scales)(p->scales[j], unit);
    TLA(spell_out)(team, p->t, b.a);
    TLA(scale_columns)(team, TLA(columns_of)(b.a, 0, b.n), p->scales);
    TLA(copy)(team, b.a, unsorted);
    TLA(arrange)(team, &orders, unsorted, false, b.a);
    TLA(fill)(team, TLA(work_rows)(d, 0, TLA_ROW_OLD_DIAGONAL, tla_round_up(d.n, TLA_DOT_LANES)), 0, 0);
    TLA(bidiagonalize)(team, &b);
    return unit;
}

// A leaf's vectors are a plane rotation, or its corner.
TLA_INLINE void TLA(write_leaf)(tla_matrix q, tla_real cosine, tla_real sine) {
    for (int i = 0; i < q.rows; i++)
        for (int j = 0; j < q.cols; j++) *tla_at(q, i, j) = i == j || q.rows == 1 ? cosine : i < j ? sine : -sine;
}

TLA_INLINE void TLA(solve_singular_leaves)(tla_team team, const TLA(halving) *h) {
    const int leaves = TLA(blocks_after)(h->right, TLA_LEAF_LEVEL);
    TLA_SPACE tla_real *values = TLA(reals_in)(h->right, TLA_ROW_DIAGONAL);
    TLA(normalize_tridiagonal)(team, h->right);
    for (int leaf = tla_rank(team); leaf < leaves; leaf += tla_size(team)) {
        const int from = TLA(cut)(h->right, leaf, leaves), to = TLA(cut)(h->right, leaf + 1, leaves);
        const tla_real x = values[from], y = TLA(reals_in)(h->right, TLA_ROW_OFF_DIAGONAL)[from];
        const tla_real length = tla_sqrt(tla_fma(x, x, tla_mul(y, y)));
        const bool turns = to - from == 2 && length > tla_mul(TLA_EPSILON, TLA_EPSILON);
        h->joints[to - 1] = values[to - 1];
        values[to - 1] = 0;
        values[from] = turns ? length : 0;
        TLA(write_leaf)(TLA(vectors_of)(h->right, TLA_LEAF_LEVEL, from, to), turns ? x / length : 1,
                        turns ? y / length : 0);
        if (h->left.v.data) TLA(write_leaf)(TLA(vectors_of)(h->left, TLA_LEAF_LEVEL, from, to), 1, 0);
        for (int i = from; i < to; i++) TLA(integers_in)(h->right, TLA_ROW_UNCONVERGED)[i] = 0;
    }
    tla_sync();
}

// Steps 2 and 3.
TLA_INLINE void TLA(divide_bidiagonal)(tla_team team, const TLA(halving) *h) {
    const TLA(division) d = h->right;
    TLA(solve_singular_leaves)(team, h);
    for (int level = TLA_LEAF_LEVEL; level < tla_merge_levels(d.n); level++) {
        const int merges = TLA(blocks_after)(d, level + 1);
        const tla_subteam subteam = tla_subteam_of(team, TLA(subteams_for)(team, merges, tla_ceil_div(d.n, merges)));
        for (int first = 0; first < merges; first += subteam.count)
            TLA(merge_singular)(subteam.own, h, level, first + subteam.index);
    }
}

// In their place for a graded matrix. The rows of `right` and `left` become the singular vectors of the n x n matrix,
// if they have any.
TLA_FUNCTION void TLA(iterate_bidiagonal)(tla_team team, TLA(division) d, int n, tla_matrix right, tla_matrix left) {
    TLA(begin_iteration)(team, d, n);
    TLA(make_identity)(team, right);
    TLA(make_identity)(team, left);
    for (bool swept = true; swept;) {
        if (tla_rank(team) == 0) TLA(bidiagonal_round)(d);
        tla_sync();
        TLA(replay)(team, d, TLA_RIGHT_VECTORS, right);
        swept = TLA(replay)(team, d, TLA_LEFT_VECTORS, left);
    }
    TLA_SPACE tla_real *values = TLA(reals_in)(d, TLA_ROW_DIAGONAL);
    for (int i = tla_rank(team); i < n; i += tla_size(team)) {
        for (int j = 0; j < left.cols && values[i] < 0; j++) *tla_at(left, i, j) = -*tla_at(left, i, j);
        values[i] = tla_abs(values[i]);
    }
    tla_sync();
}

// B's vectors on one side, as rows, if they are wanted.
TLA_INLINE tla_matrix TLA(vectors_of_b)(TLA(division) side) {
    return tla_block(TLA(iterated_vectors)(side), 0, 0, side.v.data ? side.n - 1 : 0, side.v.data ? side.n - 1 : 0);
}

// Step 4, for one side. The reflectors go block by block, from the last to the first.
TLA_INLINE void TLA(deliver_side)(tla_team team, const TLA(halving) *h, bool graded, bool left, tla_matrix vectors) {
    const TLA(bidiagonal) b = TLA(bidiagonal_of)(h->right, graded);
    const TLA(arrangement) orders = TLA(both_orders)(h->right);
    const tla_matrix to = graded && vectors.rows > 0 ? TLA(sorting_room)(h->right, true) : vectors;
    const tla_operand sorted = TLA(picked)(tla_formed(TLA(vectors_of_b)(left ? h->left : h->right), TLA_TRANSPOSED),
                                           TLA(integers_in)(h->right, TLA_ROW_ORDER), b.n);
    TLA(spell_out)(team, sorted, to);
    const int skipped = left ? 0 : 1, count = to.rows - 1 - skipped, blocks = tla_ceil_div(count, TLA_QR_BLOCK);
    for (int done = 0; done < blocks; done++) {
        const int j = (blocks - 1 - done) * TLA_QR_BLOCK, some = tla_min(TLA_QR_BLOCK, count - j),
                  length = b.n - j - skipped;
        const tla_matrix reflectors = tla_block(b.a, j, j + skipped, left ? length : some, left ? some : length);
        TLA(apply_reflectors)(team, reflectors, !left, (left ? b.left_tau : b.right_tau) + j, false,
                              TLA(rows_of)(to, j + skipped, b.n));
    }
    TLA(undo_arrangement)(team, to, left ? orders.rows : orders.cols, TLA(only_if)(graded, vectors));
}

// Returns whether it converged.
TLA_FUNCTION bool TLA(bidiagonal_svd)(tla_team team, TLA(square_svd) p) {
    const int n = p.t.cols;
    const TLA(halving) h = TLA(halving_of)(&p);
    const TLA(division) d = h.right;
    const tla_real unit = TLA(reduce_to_bidiagonal)(team, &p, d);
    bool is_due = true;
    for (; is_due && p.graded; is_due = false)
        TLA(iterate_bidiagonal)(team, d, n, TLA(vectors_of_b)(h.right), TLA(vectors_of_b)(h.left));
    for (; is_due; is_due = false) TLA(divide_bidiagonal)(team, &h);

    const TLA_SPACE tla_real *values = TLA(reals_in)(d, TLA_ROW_DIAGONAL);
    TLA_SPACE tla_real *keys = TLA(reals_in)(d, TLA_ROW_Z);
    TLA_SPACE int *order = TLA(integers_in)(d, TLA_ROW_ORDER);
    for (int i = tla_rank(team); i < n; i += tla_size(team)) keys[i] = -values[i];
    tla_sync();
    TLA(sort_indices)(team, keys, n, order);
    bool unconverged = false;
    for (int i = tla_rank(team); i < n; i += tla_size(team)) {
        p.s[i] = tla_mul(tla_mul(values[order[i]], TLA(reals_in)(d, TLA_ROW_SCALES)[TLA_TRIDIAGONAL_UP]), unit);
        unconverged |= TLA(integers_in)(d, TLA_ROW_UNCONVERGED)[i] != 0;
    }
    TLA_ROLLED
    for (int left = 0; left < 2; left++) TLA(deliver_side)(team, &h, p.graded, left, left ? p.u : p.v);
    return !TLA_P(team_any)(team, unconverged);
}
