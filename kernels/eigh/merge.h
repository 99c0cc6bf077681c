// The start of divide and conquer: the tridiagonal matrix is scaled, and cut into leaves that are solved directly.

// Scales the tridiagonal matrix to a largest entry near 1, and notes the factor that undoes that.
TLA_INLINE void TLA(normalize_tridiagonal)(tla_team team, TLA(division) d) {
    const tla_matrix t = TLA(work_rows)(d, TLA_ROW_DIAGONAL, 2, tla_round_up(d.n, TLA_DOT_LANES));
    tla_bits largest = TLA_V(splat_bits)(0);
    for (int col = tla_rank(team) * TLA_WIDTH; col < t.cols; col += tla_size(team) * TLA_WIDTH)
        for (int row = 0; row < t.rows; row++)
            largest = TLA_V(larger)(largest, TLA_V(magnitude)(tla_load(tla_at(t, row, col))));
    const TLA_P(scaling) scaling = TLA_P(scaling_for)(TLA_P(team_largest)(team, largest));
    if (tla_rank(team) == 0) TLA(reals_in)(d, TLA_ROW_SCALES)[TLA_TRIDIAGONAL_UP] = scaling.up;
    TLA(rescale)(team, t, scaling.down);
}

// Solves the leaves from `first` on by Jacobi's method, one in each lane. A cut takes its coupling's magnitude off the
// diagonal on both sides. A short leaf is padded with zeros, which no rotation touches.
TLA_FUNCTION void TLA(solve_leaves)(TLA(division) d, int first, int leaves) {
    const int size = TLA_DIVIDE_LEAF;
    TLA_SPACE tla_real *diagonal = TLA(reals_in)(d, TLA_ROW_DIAGONAL);
    const TLA_SPACE tla_real *off_diagonal = TLA(reals_in)(d, TLA_ROW_OFF_DIAGONAL);
    const int lanes = tla_min(TLA_WIDTH, leaves - first);
    tla_vector a[TLA_DIVIDE_LEAF * TLA_DIVIDE_LEAF] = {0}, w[TLA_DIVIDE_LEAF], v[TLA_DIVIDE_LEAF * TLA_DIVIDE_LEAF];
    for (int lane = 0; lane < lanes; lane++) {
        const int from = TLA(cut)(d, first + lane, leaves), last = TLA(cut)(d, first + lane + 1, leaves) - from - 1;
        const tla_mask here = tla_lanes() == lane;
        for (int i = 0; i <= last; i++) {
            const tla_real above = i == 0 && from > 0 ? off_diagonal[from - 1] : 0, below = off_diagonal[from + i];
            const tla_real torn = diagonal[from + i] - tla_abs(above) - (i == last ? tla_abs(below) : 0);
            a[i * size + i] = tla_select(here, tla_splat(torn), a[i * size + i]);
            if (i < last) a[i * size + i + 1] = tla_select(here, tla_splat(below), a[i * size + i + 1]);
        }
    }
    const tla_mask rotating = TLA_V(jacobi_lanes)(size, a, w, v);
    for (int lane = 0; lane < lanes; lane++) {
        const int from = TLA(cut)(d, first + lane, leaves), to = TLA(cut)(d, first + lane + 1, leaves);
        const tla_matrix q = TLA(vectors_of)(d, 0, from, to);
        for (int i = 0; i < q.rows; i++) {
            diagonal[from + i] = TLA_V(lane)(w[i], lane);
            TLA(integers_in)(d, TLA_ROW_UNCONVERGED)[from + i] = TLA_V(int_lane)(rotating, lane);
            for (int j = 0; j < q.cols; j++)
                *tla_at(q, i, j) = TLA_V(lane)(v[i * size + (d.v.data ? j : j * (q.rows - 1))], lane);
        }
    }
}

TLA_INLINE void TLA(solve_all_leaves)(tla_team team, TLA(division) d) {
    const int leaves = TLA(blocks_after)(d, 0);
    TLA(normalize_tridiagonal)(team, d);
    for (int first = tla_rank(team) * TLA_WIDTH; first < leaves; first += tla_size(team) * TLA_WIDTH)
        TLA(solve_leaves)(d, first, leaves);
    tla_sync();
}

// One merge of divide and conquer: the eigenpairs of two adjacent tridiagonal blocks become those of the whole,
//
//   diag(Q1, Q2)' (diag(values) + |coupling| zz') diag(Q1, Q2),
//
// where the rows of Q1 and Q2 are the blocks' eigenvectors. Its stages are:
//
//   1. Deflate, which leaves a secular equation.
//   2. Find its roots, the new eigenvalues.
//   3. Refit z to them.
//   4. Form the middle matrix's eigenvectors U, and multiply them into Q1 and Q2.
//
// Stages 2 to 4 do any share of the merge's rows. All sync equally often whatever the data, so subteams can run them.
// Each profile has:
//
//   subteams_for(team, merges, rows)      how many merges of at most so many rows to make at once: a power of two
//   combine(team, c, u, old, picks)     C = U times the picked rows of `old`, for one half of a merge's columns

TLA_FUNCTION void TLA(deflate_merge)(tla_team team, TLA(division) d, int level, int index) {
    const TLA(merge) m = TLA(merge_of)(d, level, index);
    TLA(begin_merge)(team, &m, d.v.data != 0);
    if (tla_rank(team) == 0) *m.counts = TLA(deflate)(&m, 0);
    tla_sync();
    TLA(rotate_absorbed)(team, &m, m.counts->rotations);
    TLA(group_pairs)(team, &m, m.counts->kept);
}

TLA_INLINE TLA(merge) TLA(deflated_merge)(TLA(division) d, int level, int index) {
    TLA(merge) m = TLA(merge_of)(d, level, index);
    m.secular.count = m.counts->kept;
    return m;
}

// Those of the rows that belong to the secular equation, and the rest.
TLA_INLINE tla_range TLA(kept_rows)(const TLA(merge) *m, tla_range rows) {
    const tla_range kept = {tla_min(rows.from, m->secular.count), tla_min(rows.to, m->secular.count)};
    return kept;
}
TLA_INLINE tla_range TLA(deflated_rows)(const TLA(merge) *m, tla_range rows) {
    const tla_range deflated = {tla_max(rows.from, m->secular.count), tla_min(rows.to, m->from.rows)};
    return deflated;
}

TLA_FUNCTION void TLA(solve_merge)(tla_team team, TLA(division) d, int level, int index, tla_range rows) {
    const TLA(merge) m = TLA(deflated_merge)(d, level, index);
    TLA(solve_secular)(team, &m.secular, TLA(kept_rows)(&m, rows));
}

TLA_FUNCTION void TLA(refit_merge)(tla_team team, TLA(division) d, int level, int index, tla_range rows) {
    const TLA(merge) m = TLA(deflated_merge)(d, level, index);
    TLA(refit_weights)(team, &m.secular, TLA(kept_rows)(&m, rows), m.grouped_values, m.grouped_z);
}

// The deflated pairs follow the new ones as they are. No sync.
TLA_INLINE void TLA(pass_deflated)(tla_team team, const TLA(merge) *m, tla_range rows) {
    const int cols = m->from.cols;
    for (int row = rows.from + tla_rank(team); row < rows.to; row += tla_size(team))
        m->values[row] = m->grouped_values[row];
    const tla_spread s = tla_spread_over(team, cols, TLA_WIDTH);
    for (int row = rows.from + s.row; row < rows.to; row += s.row_step)
        for (int col = s.col; col < cols; col += s.col_step) {
            const tla_vector x = tla_load_lanes(tla_at(m->from, m->order[row], col), 0, cols - col);
            tla_store_lanes(tla_at(m->to, row, col), 0, cols - col, x);
        }
}

// Each half of the columns takes only the old eigenvectors that reach it.
TLA_INLINE void TLA(combine_halves)(tla_team team, const TLA(merge) *m, tla_range kept) {
    const tla_matrix u = TLA(rows_of)(m->u, kept.from, kept.to), to = TLA(rows_of)(m->to, kept.from, kept.to);
    TLA_ROLLED
    for (int right = 0; right < 2; right++) {
        const tla_range cols = {right ? m->left_cols : 0, right ? to.cols : m->left_cols};
        const tla_range terms = {right ? m->counts->kept - m->counts->right : 0,
                                 right ? m->counts->kept : m->counts->left};
        TLA(combine)(team, TLA(columns_of)(to, cols.from, cols.to), TLA(columns_of)(u, terms.from, terms.to),
                     TLA(columns_of)(m->from, cols.from, cols.to), m->order + terms.from);
    }
}

TLA_FUNCTION void TLA(finish_merge)(tla_team team, TLA(division) d, int level, int index, tla_range rows) {
    const TLA(merge) m = TLA(deflated_merge)(d, level, index);
    const tla_range kept = TLA(kept_rows)(&m, rows);
    TLA(pass_deflated)(team, &m, TLA(deflated_rows)(&m, rows));
    for (int i = kept.from + tla_rank(team); i < kept.to; i += tla_size(team))
        m.values[i] = m.secular.origins[i] + m.secular.offsets[i];
    TLA(secular_vectors)(team, &m.secular, kept, m.grouped_values, m.grouped_z, m.u);
    TLA(combine_halves)(team, &m, kept);
}

// All merges of a level.
TLA_INLINE void TLA(merge_level)(tla_team team, TLA(division) d, int level) {
    const int merges = TLA(blocks_after)(d, level + 1);
    const tla_range rows = {0, tla_ceil_div(d.n, merges)};
    const tla_subteam subteam = tla_subteam_of(team, TLA(subteams_for)(team, merges, rows.to));
    for (int first = 0; first < merges; first += subteam.count) {
        TLA(deflate_merge)(subteam.own, d, level, first + subteam.index);
        TLA(solve_merge)(subteam.own, d, level, first + subteam.index, rows);
        TLA(refit_merge)(subteam.own, d, level, first + subteam.index, rows);
        TLA(finish_merge)(subteam.own, d, level, first + subteam.index, rows);
    }
}
