// One merge of Gu and Eisenstat's divide and conquer for a bidiagonal matrix, on top of the eigensolver's.
//
// A block has one row less than it has columns, and is made square with a row of zeros. So its last singular value is
// 0, with the block's null vector on the right and a unit vector on the left. In the basis of two blocks' singular
// vectors, the row that joins them is z', and takes the place of the upper one's zeros. The merged block is then
// M = diag(values) + ez', where e picks that row, and M'M = diag(values)^2 + zz' gives the secular equation.

#define TLA_SQUARES_LIFT \
    32  // of values and z before they are squared, which keeps the secular terms within float's range

// The left vectors have a division of their own, which serves only for their places.
typedef struct {
    TLA(division) right, left;
    TLA_SPACE tla_real *joints;  // the diagonal entries of the rows that join blocks
    TLA_SPACE tla_real *shrinks;
    TLA_SPACE TLA(deflation) *counts;  // two for each merge
} TLA(halving);

// The merge as its right vectors see it, or its left ones.
TLA_INLINE TLA(merge) TLA(svd_merge_of)(const TLA(halving) *h, int level, int index, bool left) {
    TLA(merge) m = TLA(merge_of)(h->right, level, index);
    m.coupling = 1;
    m.counts = h->counts + 2 * index;
    if (left) {
        const TLA(merge) other = TLA(merge_of)(h->left, level, index);
        m.from = other.from;
        m.to = other.to;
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
        const tla_real pole = tla_mul(m->secular.poles[i], TLA_SQUARES_LIFT),
                       grouped = tla_mul(m->grouped_values[i], TLA_SQUARES_LIFT);
        m->secular.poles[i] = tla_mul(pole, pole);
        m->secular.weights[i] = tla_mul(m->secular.weights[i], TLA_SQUARES_LIFT * TLA_SQUARES_LIFT);
        m->z[i] = tla_mul(grouped, grouped);
    }
    tla_sync();
}

// Turns each right vector v of M into the left one, Mv over its singular value. By the secular equation, z'v is minus
// the factor that normalised v.
TLA_INLINE void TLA(turn_to_left)(tla_team team, const TLA(merge) *m) {
    const int count = m->secular.count;
    const tla_spread s = tla_spread_over(team, count, TLA_WIDTH);
    for (int i = s.row; i < count; i += s.row_step) {
        const tla_real root = tla_sqrt(m->secular.origins[i] + m->secular.offsets[i]);
        const tla_vector at_joint = tla_splat(-m->secular.weights[i] / root),
                         scale = tla_splat(TLA_SQUARES_LIFT / root);
        for (int j = s.col; j < count; j += s.col_step) {
            const tla_vector value = tla_load_lanes(m->grouped_values + j, 0, count - j),
                             v = tla_load(tla_at(m->u, i, j));
            tla_store(tla_at(m->u, i, j),
                      tla_select(value == tla_splat(0), at_joint, tla_vmul(tla_vmul(value, v), scale)));
        }
    }
    tla_sync();
}

// It syncs equally often whatever the data, so subteams can run it.
TLA_FUNCTION void TLA(merge_singular)(tla_team team, const TLA(halving) *h, int level, int index) {
    const int joint = TLA(cut)(h->right, 2 * index + 1, TLA(blocks_after)(h->right, level)) - 1;
    const tla_real alpha = h->joints[joint], beta = TLA(reals_in)(h->right, TLA_ROW_OFF_DIAGONAL)[joint];
    TLA(merge) m = TLA(svd_merge_of)(h, level, index, false);
    TLA(begin_merge)(team, &m, h->right.v.data != 0);
    if (tla_rank(team) == 0) h->shrinks[index] = TLA(deflate_singular)(&m, alpha, beta);
    tla_sync();
    const int one_sided = m.counts[1].rotations;
    const tla_range kept = {0, m.counts->kept}, deflated = {kept.to, m.from.rows};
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
    TLA_ROLLED
    for (int left = 0; left < (h->left.v.data ? 2 : 1); left++) {
        TLA(merge) side = TLA(after_rotations)(TLA(svd_merge_of)(h, level, index, left), one_sided);
        side.secular.count = left ? kept.to : 0;
        TLA(clear_corners)(team, TLA(only_if)(left, side.from), left ? side.upper_rows : 0, left ? side.left_cols : 0);
        TLA(rotate_absorbed)(team, &side, left ? m.counts->rotations : 0);
        TLA(turn_to_left)(team, &side);
        TLA(pass_deflated)(team, &side, deflated);
        TLA(combine_halves)(team, &side, kept);
    }
}
