// The SVD of a bidiagonal matrix, on top of the tridiagonal solvers in ../eigh: by Gu and Eisenstat's divide and
// conquer, or for a graded matrix by the QR iteration.
//
// A block has one row less than it has columns, and is made square with a row of zeros. So its last singular value is
// 0, with the block's null vector on the right and a unit vector on the left. In the basis of two blocks' singular
// vectors, the row that joins them is z', and takes the place of the upper one's zeros. The merged block is then
// M = diag(values) + ez', where e picks that row, and M'M = diag(values)^2 + zz' gives the secular equation.

#define TLA_SQUARES_LIFT 32  // of values and z before they are squared; it keeps the secular terms in float's range

// The left vectors have a workspace of their own, which serves only for their places.
typedef struct {
    TLA(workspace) right, left;
    TLA_SPACE tla_real *joints;  // the diagonal entries of the rows that join blocks
    TLA_SPACE tla_real *shrinks;
    TLA_SPACE TLA(deflation) *counts;  // two for each merge; the second has only the joint's rotations
} TLA(halving);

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
        const bool rotates = to - from == 2 && length > tla_mul(TLA_EPSILON, TLA_EPSILON);
        h->joints[to - 1] = values[to - 1];
        values[to - 1] = 0;
        values[from] = rotates ? length : 0;
        TLA(write_leaf)(TLA(vectors_of)(h->right, TLA_LEAF_LEVEL, from, to), rotates ? x / length : 1,
                        rotates ? y / length : 0);
        if (h->left.v.data) TLA(write_leaf)(TLA(vectors_of)(h->left, TLA_LEAF_LEVEL, from, to), 1, 0);
        for (int i = from; i < to; i++) TLA(integers_in)(h->right, TLA_ROW_UNCONVERGED)[i] = 0;
    }
    tla_sync();
}

// The merge as its right vectors see it, or its left ones.
TLA_INLINE TLA(merge) TLA(svd_merge_of)(const TLA(halving) *h, int level, int index, bool left) {
    TLA(merge) m = TLA(merge_of)(h->right, level, index);
    m.coupling = 1;
    m.counts = h->counts + 2 * index;
    if (left) {
        const int first = TLA(cut)(h->left, 2 * index, TLA(blocks_after)(h->left, level)), end = first + m.from.rows;
        m.from = TLA(vectors_of)(h->left, level, first, end);
        m.to = TLA(vectors_of)(h->left, level + 1, first, end);
        m.left_cols = m.upper_rows;
    }
    return m;
}

// The same without its first rotations.
TLA_INLINE TLA(merge) TLA(after_rotations)(TLA(merge) m, int rotations) {
    m.absorbed += rotations;
    m.absorbers += rotations;
    m.cosines += rotations;
    m.sines += rotations;
    return m;
}

// For one work-item. The joint's pole is 0, and absorbs all that are negligible, by rotations from the right alone. It
// must stay in the equation, so a negligible z of its own is raised; the smallest root is in proportion, and this
// returns the factor that undoes that.
TLA_INLINE tla_real TLA(deflate_singular)(const TLA(merge) *m, tla_real alpha, tla_real beta) {
    const int joint = m->upper_rows - 1;
    int rotations = 0;
    for (int j = 0; j < m->from.rows; j++) m->z[j] = tla_mul(m->z[j], j <= joint ? alpha : beta);
    for (int j = 0; j < m->from.rows; j++) {
        if (j == joint || m->values[j] > TLA_DEFLATION || tla_abs(m->z[j]) <= TLA_DEFLATION) continue;
        m->values[j] = 0;
        TLA(absorb)(m, j, joint, rotations++);
        m->z[j] = 0;
    }
    const tla_real z = m->z[joint], least = 2 * TLA_DEFLATION;
    if (tla_abs(z) < least) m->z[joint] = z < 0 ? -least : least;
    const TLA(merge) rest = TLA(after_rotations)(*m, rotations);
    m->counts[0] = TLA(deflate)(&rest, 1);
    m->counts[1].rotations = rotations;
    return z / m->z[joint];
}

// Squares the equation's poles. Those of the grouped pairs take the place of z.
TLA_INLINE void TLA(square_poles)(tla_team team, const TLA(merge) *m) {
    for (int i = tla_rank(team); i < m->secular.count; i += tla_size(team)) {
        const tla_real pole = tla_mul(m->secular.poles[i], TLA_SQUARES_LIFT);
        const tla_real grouped = tla_mul(m->grouped_values[i], TLA_SQUARES_LIFT);
        m->secular.poles[i] = tla_mul(pole, pole);
        m->secular.weights[i] = tla_mul(m->secular.weights[i], TLA_SQUARES_LIFT * TLA_SQUARES_LIFT);
        m->z[i] = tla_mul(grouped, grouped);
    }
    tla_sync();
}

// Replaces each right vector v of M by the left one, Mv over its singular value. By the secular equation, z'v is minus
// the factor that normalised v.
TLA_INLINE void TLA(make_left_vectors)(tla_team team, const TLA(merge) *m) {
    const int count = m->secular.count;
    const tla_spread s = tla_spread_over(team, count, TLA_WIDTH);
    for (int i = s.row; i < count; i += s.row_step) {
        const tla_real root = tla_sqrt(m->secular.origins[i] + m->secular.offsets[i]);
        const tla_vector at_joint = tla_splat(-m->secular.weights[i] / root);
        const tla_vector scale = tla_splat(TLA_SQUARES_LIFT / root);
        for (int j = s.col; j < count; j += s.col_step) {
            const tla_vector value = tla_load_lanes(m->grouped_values + j, 0, count - j);
            const tla_vector v = tla_load(tla_at(m->u, i, j));
            tla_store(tla_at(m->u, i, j),
                      tla_select(value == tla_splat(0), at_joint, tla_vmul(tla_vmul(value, v), scale)));
        }
    }
    tla_sync();
}

// A merge has three kinds of step. Each syncs equally often whatever the data, so subteams can run it.

// Finds the values, and M's right vectors.
TLA_INLINE void TLA(solve_singular)(tla_team team, const TLA(halving) *h, int level, int index) {
    const int joint = TLA(cut)(h->right, 2 * index + 1, TLA(blocks_after)(h->right, level)) - 1;
    const tla_real alpha = h->joints[joint], beta = TLA(reals_in)(h->right, TLA_ROW_OFF_DIAGONAL)[joint];
    TLA(merge) m = TLA(svd_merge_of)(h, level, index, false);
    TLA(begin_merge)(team, &m, h->right.v.data != 0);
    if (tla_rank(team) == 0) h->shrinks[index] = TLA(deflate_singular)(&m, alpha, beta);
    tla_sync();
    const int one_sided = m.counts[1].rotations;
    const tla_range kept = {0, m.counts->kept};
    const tla_real squares = tla_fma(alpha, alpha, tla_fma(beta, beta, TLA_DEFLATION));
    m.secular.count = kept.to;
    m.secular.reach = tla_mul(squares, 2 * TLA_SQUARES_LIFT * TLA_SQUARES_LIFT);
    TLA(rotate_absorbed)(team, &m, one_sided + m.counts->rotations);
    TLA(group_pairs)(team, &m, kept.to);
    TLA(square_poles)(team, &m);

    TLA(solve_secular)(team, &m.secular, kept);
    TLA(refit_weights)(team, &m.secular, kept, m.z, m.grouped_z);
    TLA(secular_vectors)(team, &m.secular, kept, m.z, m.grouped_z, m.u);
    for (int i = tla_rank(team); i < kept.to; i += tla_size(team)) {
        const tla_real value =
            tla_mul(tla_sqrt(m.secular.origins[i] + m.secular.offsets[i]), TLA_LITERAL(1.0) / TLA_SQUARES_LIFT);
        m.values[i] = i == 0 ? tla_mul(value, tla_abs(h->shrinks[index])) : value;
    }
}

TLA_INLINE TLA(merge) TLA(solved_side)(const TLA(halving) *h, int level, int index, bool left) {
    const TLA(merge) m = TLA(svd_merge_of)(h, level, index, left);
    TLA(merge) side = TLA(after_rotations)(m, m.counts[1].rotations);
    side.secular.count = m.counts->kept;
    return side;
}

// Makes M's left vectors, once the right ones have been used.
TLA_INLINE void TLA(turn_left)(tla_team team, const TLA(halving) *h, int level, int index) {
    const TLA(merge) side = TLA(solved_side)(h, level, index, true);
    TLA(clear_corners)(team, side.from, side.upper_rows, side.left_cols);
    TLA(rotate_absorbed)(team, &side, side.counts->rotations);
    TLA(make_left_vectors)(team, &side);
}

// Makes some rows of one side's new vectors.
TLA_INLINE void TLA(combine_side)(tla_team team, const TLA(halving) *h, int level, int index, bool left,
                                  tla_range rows) {
    const TLA(merge) side = TLA(solved_side)(h, level, index, left);
    TLA(pass_deflated)(team, &side, TLA(deflated_rows)(&side, rows));
    TLA(combine_halves)(team, &side, TLA(kept_rows)(&side, rows));
}

TLA_FUNCTION void TLA(merge_singular)(tla_team team, const TLA(halving) *h, int level, int index) {
    const tla_range all = {0, TLA(svd_merge_of)(h, level, index, false).from.rows};
    const int sides = h->left.v.data ? 2 : 1;
    TLA(solve_singular)(team, h, level, index);
    TLA_ROLLED
    for (int done = 0; done < sides; done++) {
        TLA_WHEN (done == 1) TLA(turn_left)(team, h, level, index);
        TLA(combine_side)(team, h, level, index, done == 1, all);
    }
}

TLA_INLINE void TLA(divide_bidiagonal)(tla_team team, const TLA(halving) *h) {
    const TLA(workspace) ws = h->right;
    TLA(solve_singular_leaves)(team, h);
    for (int level = TLA_LEAF_LEVEL; level < tla_merge_levels(ws.n); level++) {
        const int merges = TLA(blocks_after)(ws, level + 1);
        const tla_subteam subteam = tla_subteam_of(team, TLA(subteams_for)(team, merges, tla_ceil_div(ws.n, merges)));
        for (int first = 0; first < merges; first += subteam.count)
            TLA(merge_singular)(subteam.own, h, level, first + subteam.index);
    }
}

// B's vectors on one side, as rows, if they are wanted.
TLA_INLINE tla_matrix TLA(vectors_of_b)(TLA(workspace) side) {
    return side.v.data ? tla_block(TLA(iterated_vectors)(side), 0, 0, side.n - 1, side.n - 1) : TLA(none)();
}

// In place of the merges for a graded matrix: at most so many rounds, or with 0 all that are left. `done` came before.
TLA_FUNCTION void TLA(iterate_bidiagonal)(tla_team team, const TLA(halving) *h, int done, int rounds) {
    const TLA(workspace) ws = h->right;
    const tla_matrix right = TLA(vectors_of_b)(ws), left = TLA(vectors_of_b)(h->left);
    TLA_WHEN (done == 0) {
        TLA(begin_iteration)(team, ws, ws.n - 1);
        TLA(make_identity)(team, right);
        TLA(make_identity)(team, left);
    }
    bool swept = true;
    for (int round = 0; swept && (rounds == 0 || round < rounds); round++) {
        if (tla_rank(team) == 0) TLA(bidiagonal_round)(ws);
        tla_sync();
        TLA(replay)(team, ws, TLA_RIGHT_VECTORS, right);
        swept = TLA(replay)(team, ws, TLA_LEFT_VECTORS, left);
    }
    TLA_SPACE tla_real *values = TLA(reals_in)(ws, TLA_ROW_DIAGONAL);
    for (int i = tla_rank(team); i < ws.n - 1 && rounds == 0; i += tla_size(team)) {
        if (values[i] < 0)
            for (int j = 0; j < left.cols; j++) *tla_at(left, i, j) = -*tla_at(left, i, j);
        values[i] = tla_abs(values[i]);
    }
    tla_sync();
}
