// Divide and conquer for a tridiagonal matrix. That is scaled, and cut into leaves that are solved directly. Then
// neighbouring blocks are merged, level by level. Eigenvectors are rows, in no order.

// The tridiagonal matrix's eigenvectors after so many levels of merges, which go back and forth between two places.
// If v is not wanted, only their first and last components are kept, and the reflectors' place is free.
TLA_INLINE tla_matrix TLA(vectors_after)(TLA(workspace) ws, int levels) {
    if (ws.v.data) return levels % 2 ? ws.v : TLA(square)(ws, 1);
    return TLA(view)(levels % 2 ? TLA(reals_in)(ws, TLA_ROW_MATRIX) : TLA(square)(ws, 1).data, ws.n, 2);
}

// Those of the block that has these rows.
TLA_INLINE tla_matrix TLA(vectors_of)(TLA(workspace) ws, int levels, int from, int to) {
    const tla_matrix all = TLA(vectors_after)(ws, levels);
    return ws.v.data ? tla_block(all, from, from, to - from, to - from) : TLA(rows_of)(all, from, to);
}

TLA_INLINE int TLA(blocks_after)(TLA(workspace) ws, int levels) { return 1 << (tla_merge_levels(ws.n) - levels); }

// Where block i starts when the rows are cut into `blocks` as evenly as can be.
TLA_INLINE int TLA(cut)(TLA(workspace) ws, int i, int blocks) { return i * ws.n / blocks; }

// Scales the tridiagonal matrix to a largest entry near 1, and notes the factor that undoes that.
TLA_INLINE void TLA(normalize_tridiagonal)(tla_team team, TLA(workspace) ws) {
    const tla_matrix t = TLA(work_rows)(ws, TLA_ROW_DIAGONAL, 2, tla_round_up(ws.n, TLA_DOT_LANES));
    tla_bits largest = TLA_V(splat_bits)(0);
    for (int col = tla_rank(team) * TLA_WIDTH; col < t.cols; col += tla_size(team) * TLA_WIDTH)
        for (int row = 0; row < t.rows; row++)
            largest = TLA_V(larger)(largest, TLA_V(magnitude)(tla_load(tla_at(t, row, col))));
    const TLA_P(scaling) scaling = TLA_P(scaling_for)(TLA_P(team_largest)(team, largest));
    if (tla_rank(team) == 0) TLA(reals_in)(ws, TLA_ROW_SCALES)[TLA_TRIDIAGONAL_UP] = scaling.up;
    TLA(rescale)(team, t, scaling.down);
}

// Solves the leaves from `first` on by Jacobi's method, one in each lane. A cut takes its coupling's magnitude off the
// diagonal on both sides. A short leaf is padded with zeros, which no rotation touches.
TLA_FUNCTION void TLA(solve_leaves)(TLA(workspace) ws, int first, int leaves) {
    const int size = TLA_DIVIDE_LEAF;
    TLA_SPACE tla_real *diagonal = TLA(reals_in)(ws, TLA_ROW_DIAGONAL);
    const TLA_SPACE tla_real *off_diagonal = TLA(reals_in)(ws, TLA_ROW_OFF_DIAGONAL);
    const int lanes = tla_min(TLA_WIDTH, leaves - first);
    tla_vector a[TLA_DIVIDE_LEAF * TLA_DIVIDE_LEAF] = {0}, w[TLA_DIVIDE_LEAF], v[TLA_DIVIDE_LEAF * TLA_DIVIDE_LEAF];
    for (int lane = 0; lane < lanes; lane++) {
        const int from = TLA(cut)(ws, first + lane, leaves), last = TLA(cut)(ws, first + lane + 1, leaves) - from - 1;
        const tla_mask here = tla_lanes() == lane;
        for (int i = 0; i <= last; i++) {
            const tla_real above = i == 0 && from > 0 ? off_diagonal[from - 1] : 0, below = off_diagonal[from + i];
            const tla_real torn = diagonal[from + i] - tla_abs(above) - (i == last ? tla_abs(below) : 0);
            a[i * size + i] = tla_select(here, tla_splat(torn), a[i * size + i]);
            if (i < last) a[i * size + i + 1] = tla_select(here, tla_splat(below), a[i * size + i + 1]);
        }
    }
    const tla_mask rotating = TLA_V(jacobi_lanes)(size, a, w, v, true);
    for (int lane = 0; lane < lanes; lane++) {
        const int from = TLA(cut)(ws, first + lane, leaves), to = TLA(cut)(ws, first + lane + 1, leaves);
        const tla_matrix q = TLA(vectors_of)(ws, 0, from, to);
        for (int i = 0; i < q.rows; i++) {
            diagonal[from + i] = TLA_V(lane)(w[i], lane);
            TLA(integers_in)(ws, TLA_ROW_UNCONVERGED)[from + i] = TLA_V(int_lane)(rotating, lane);
            const int step = ws.v.data ? 1 : q.rows - 1;  // to the next component that is kept
            for (int j = 0; j < q.cols; j++) *tla_at(q, i, j) = TLA_V(lane)(v[i * size + j * step], lane);
        }
    }
}

TLA_INLINE void TLA(solve_all_leaves)(tla_team team, TLA(workspace) ws) {
    const int leaves = TLA(blocks_after)(ws, 0);
    TLA(normalize_tridiagonal)(team, ws);
    for (int first = tla_rank(team) * TLA_WIDTH; first < leaves; first += tla_size(team) * TLA_WIDTH)
        TLA(solve_leaves)(ws, first, leaves);
    tla_sync();
}

// One merge: the eigenpairs of two adjacent blocks become those of the whole,
//
//   diag(Q1, Q2)' (diag(values) + |coupling| zz') diag(Q1, Q2),
//
// where the rows of Q1 and Q2 are the blocks' eigenvectors. Its stages are:
//
//   1. Deflate: set aside the pairs that need no change. The rest make a secular equation.
//   2. Find its roots, the new eigenvalues.
//   3. Refit z to them.
//   4. Form the middle matrix's eigenvectors U, and multiply them into Q1 and Q2.
//
// Stages 2 to 4 do any share of the merge's rows. All sync equally often whatever the data, so subteams can run them.
// Each profile has
//
//   subteams_for(team, merges, rows)  how many merges of at most so many rows to make at once: a power of two
//   combine(team, c, u, old, picks)   C = U times the picked rows of `old`, for one half of a merge's columns

// Where an eigenvector is not zero. Sorted by this, the rows that each half of the columns needs are adjacent.
#define TLA_FIRST_HALF 0
#define TLA_BOTH_HALVES 1
#define TLA_SECOND_HALF 2
#define TLA_DEFLATED 3

#define TLA_DEFLATION (4 * TLA_EPSILON)  // what counts as zero in a tridiagonal matrix that is scaled near 1

typedef struct {
    int kept, rotations;
    int left, right;  // of the kept rows, how many reach each half of the columns
} TLA(deflation);

typedef struct {
    tla_matrix from, to;  // all columns of the eigenvectors, or just the first and the last
    int upper_rows, left_cols;
    tla_real coupling;
    TLA_SPACE tla_real *values;
    tla_matrix u;  // scratch, like everything below
    TLA(secular) secular;
    TLA_SPACE tla_real *z, *supports, *cosines, *sines, *grouped_values, *grouped_z;
    TLA_SPACE int *order, *absorbed, *absorbers;
    TLA_SPACE TLA(deflation) *counts;
} TLA(merge);

// The merge that makes block i of the next level, with its own part of each array. The secular equation's size is
// still to be found.
TLA_INLINE TLA(merge) TLA(merge_of)(TLA(workspace) ws, int level, int i) {
    const int blocks = TLA(blocks_after)(ws, level);
    const int from = TLA(cut)(ws, 2 * i, blocks), middle = TLA(cut)(ws, 2 * i + 1, blocks);
    const int to = TLA(cut)(ws, 2 * i + 2, blocks);
    TLA(merge) m;
    m.from = TLA(vectors_of)(ws, level, from, to);
    m.to = TLA(vectors_of)(ws, level + 1, from, to);
    m.upper_rows = middle - from;
    m.left_cols = ws.v.data ? middle - from : 1;
    m.coupling = TLA(reals_in)(ws, TLA_ROW_OFF_DIAGONAL)[middle - 1];
    m.values = TLA(reals_in)(ws, TLA_ROW_DIAGONAL) + from;
    m.u = TLA(rows_of)(TLA(square)(ws, 0), from, to);
    m.secular.count = 0;
    m.secular.reach = tla_mul(3, tla_abs(m.coupling));  // z'z is 2
    m.secular.poles = TLA(reals_in)(ws, TLA_ROW_POLES) + from;
    m.secular.weights = TLA(reals_in)(ws, TLA_ROW_WEIGHTS) + from;
    m.secular.origins = TLA(reals_in)(ws, TLA_ROW_ORIGINS) + from;
    m.secular.offsets = TLA(reals_in)(ws, TLA_ROW_OFFSETS) + from;
    m.secular.unconverged = TLA(integers_in)(ws, TLA_ROW_UNCONVERGED) + from;
    m.z = TLA(reals_in)(ws, TLA_ROW_Z) + from;
    m.supports = TLA(reals_in)(ws, TLA_ROW_SUPPORTS) + from;
    m.cosines = TLA(reals_in)(ws, TLA_ROW_COSINES) + from;
    m.sines = TLA(reals_in)(ws, TLA_ROW_SINES) + from;
    m.grouped_values = TLA(reals_in)(ws, TLA_ROW_GROUPED_VALUES) + from;
    m.grouped_z = TLA(reals_in)(ws, TLA_ROW_GROUPED_Z) + from;
    m.order = TLA(integers_in)(ws, TLA_ROW_ORDER) + from;
    m.absorbed = TLA(integers_in)(ws, TLA_ROW_ABSORBED) + from;
    m.absorbers = TLA(integers_in)(ws, TLA_ROW_ABSORBERS) + from;
    m.counts = (TLA_SPACE TLA(deflation) *)TLA(integers_in)(ws, TLA_ROW_COUNTS) + i;
    return m;
}

// Each block's vectors are zero in the other's columns.
TLA_INLINE void TLA(clear_corners)(tla_team team, tla_matrix q, int upper, int left) {
    TLA(fill)(team, tla_block(q, 0, left, upper, q.cols - left), 0, 0);
    TLA(fill)(team, tla_block(q, upper, 0, q.rows - upper, left), 0, 0);
}

// z is the last component of the upper block's eigenvectors and the first of the lower's.
TLA_INLINE void TLA(begin_merge)(tla_team team, const TLA(merge) *m, bool whole) {
    const tla_matrix q = m->from;
    const int upper = m->upper_rows, left = m->left_cols;
    const int last_of_upper = whole ? left - 1 : 1, first_of_lower = whole ? left : 0;
    for (int i = tla_rank(team); i < q.rows; i += tla_size(team)) {
        const tla_real x = *tla_at(q, i, i < upper ? last_of_upper : first_of_lower);
        m->z[i] = i >= upper && m->coupling < 0 ? -x : x;
        m->supports[i] = i < upper ? TLA_FIRST_HALF : TLA_SECOND_HALF;
    }
    TLA(sort_indices)(team, m->values, q.rows, m->order);
    TLA(clear_corners)(team, q, upper, left);
}

// Plans the rotation that moves all of z[i] into z[j], if what that puts off the diagonal is negligible.
TLA_INLINE bool TLA(absorb)(const TLA(merge) *m, int i, int j, int rotation) {
    const tla_real x = m->z[i], y = m->z[j], low = m->values[i], high = m->values[j], gap = high - low;
    const tla_real squares = tla_fma(x, x, tla_mul(y, y));
    if (tla_abs(tla_mul(gap, tla_mul(x, y))) > tla_mul(TLA_DEFLATION, squares)) return false;
    const tla_real norm = tla_sqrt(squares), sine = x / norm, cosine = y / norm;
    // Each value moves by the smaller share of the gap, so that rounding cannot disturb their order.
    const bool crossing = tla_abs(sine) > tla_abs(cosine);
    const tla_real share = crossing ? tla_mul(cosine, cosine) : tla_mul(sine, sine);
    m->values[crossing ? j : i] = tla_fma(share, gap, low);
    m->values[crossing ? i : j] = tla_fma(-share, gap, high);
    m->z[j] = norm;
    if (m->supports[i] != m->supports[j]) m->supports[j] = TLA_BOTH_HALVES;
    m->supports[i] = TLA_DEFLATED;
    m->absorbed[rotation] = i;
    m->absorbers[rotation] = j;
    m->cosines[rotation] = cosine;
    m->sines[rotation] = sine;
    return true;
}

// Sets aside the pairs that the merge leaves alone: those with a negligible z, and one of any two with nearly equal
// values. The rest make the secular equation. Each choice depends on the last, so one work-item makes this pass. The
// first few that it keeps are `spared` any rotation.
TLA_INLINE TLA(deflation) TLA(deflate)(const TLA(merge) *m, int spared) {
    const tla_real strength = tla_abs(m->coupling);
    int kept = 0, rotations = 0;
    for (int place = 0; place < m->from.rows; place++) {
        const int j = m->order[place];
        if (tla_mul(strength, tla_abs(m->z[j])) <= TLA_DEFLATION) {
            m->supports[j] = TLA_DEFLATED;
            continue;
        }
        if (kept > spared && TLA(absorb)(m, m->order[kept - 1], j, rotations))
            rotations++;
        else
            kept++;
        m->order[kept - 1] = j;
    }
    int left = 0, right = 0;
    TLA_OVERLAPPED
    for (int i = 0; i < kept; i++) {
        left += m->supports[m->order[i]] <= TLA_BOTH_HALVES;
        right += m->supports[m->order[i]] >= TLA_BOTH_HALVES;
    }
    const TLA(deflation) counts = {kept, rotations, left, right};
    return counts;
}

// Each work-item keeps to its columns, so the rotations need no sync between them.
TLA_INLINE void TLA(rotate_absorbed)(tla_team team, const TLA(merge) *m, int rotations) {
    const int cols = m->from.cols;
    for (int r = 0; r < rotations; r++) {
        const tla_vector cosine = tla_splat(m->cosines[r]), sine = tla_splat(m->sines[r]);
        TLA_SPACE tla_real *first = tla_at(m->from, m->absorbed[r], 0), *second = tla_at(m->from, m->absorbers[r], 0);
        for (int col = tla_rank(team) * TLA_WIDTH; col < cols; col += tla_size(team) * TLA_WIDTH) {
            const tla_vector x = tla_load_lanes(first + col, 0, cols - col);
            const tla_vector y = tla_load_lanes(second + col, 0, cols - col);
            tla_store_lanes(first + col, 0, cols - col, tla_vfma(cosine, x, -tla_vmul(sine, y)));
            tla_store_lanes(second + col, 0, cols - col, tla_vfma(cosine, y, tla_vmul(sine, x)));
        }
    }
}

// Sets up the secular equation, then groups the pairs by support: `order` lists them, the deflated ones last.
TLA_INLINE void TLA(group_pairs)(tla_team team, const TLA(merge) *m, int kept) {
    for (int i = tla_rank(team); i < kept; i += tla_size(team)) {
        const tla_real z = m->z[m->order[i]];
        m->secular.poles[i] = m->values[m->order[i]];
        m->secular.weights[i] = tla_mul(tla_abs(m->coupling), tla_mul(z, z));
    }
    tla_sync();
    TLA(sort_indices)(team, m->supports, m->from.rows, m->order);
    for (int i = tla_rank(team); i < m->from.rows; i += tla_size(team)) {
        m->grouped_values[i] = m->values[m->order[i]];
        m->grouped_z[i] = m->z[m->order[i]];
    }
    tla_sync();
}

// The four stages.

TLA_FUNCTION void TLA(deflate_merge)(tla_team team, TLA(workspace) ws, int level, int index) {
    const TLA(merge) m = TLA(merge_of)(ws, level, index);
    TLA(begin_merge)(team, &m, ws.v.data != 0);
    if (tla_rank(team) == 0) *m.counts = TLA(deflate)(&m, 0);
    tla_sync();
    TLA(rotate_absorbed)(team, &m, m.counts->rotations);
    TLA(group_pairs)(team, &m, m.counts->kept);
}

TLA_INLINE TLA(merge) TLA(deflated_merge)(TLA(workspace) ws, int level, int index) {
    TLA(merge) m = TLA(merge_of)(ws, level, index);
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

TLA_FUNCTION void TLA(solve_merge)(tla_team team, TLA(workspace) ws, int level, int index, tla_range rows) {
    const TLA(merge) m = TLA(deflated_merge)(ws, level, index);
    TLA(solve_secular)(team, &m.secular, TLA(kept_rows)(&m, rows));
}

TLA_FUNCTION void TLA(refit_merge)(tla_team team, TLA(workspace) ws, int level, int index, tla_range rows) {
    const TLA(merge) m = TLA(deflated_merge)(ws, level, index);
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
    for (int side = 0; side < 2; side++) {
        const bool right = side == 1;
        const tla_range cols = {right ? m->left_cols : 0, right ? to.cols : m->left_cols};
        const tla_range terms = {right ? m->counts->kept - m->counts->right : 0,
                                 right ? m->counts->kept : m->counts->left};
        TLA(combine)(team, TLA(columns_of)(to, cols.from, cols.to), TLA(columns_of)(u, terms.from, terms.to),
                     TLA(columns_of)(m->from, cols.from, cols.to), m->order + terms.from);
    }
}

TLA_FUNCTION void TLA(finish_merge)(tla_team team, TLA(workspace) ws, int level, int index, tla_range rows) {
    const TLA(merge) m = TLA(deflated_merge)(ws, level, index);
    const tla_range kept = TLA(kept_rows)(&m, rows);
    TLA(pass_deflated)(team, &m, TLA(deflated_rows)(&m, rows));
    for (int i = kept.from + tla_rank(team); i < kept.to; i += tla_size(team))
        m.values[i] = m.secular.origins[i] + m.secular.offsets[i];
    TLA(secular_vectors)(team, &m.secular, kept, m.grouped_values, m.grouped_z, m.u);
    TLA(combine_halves)(team, &m, kept);
}

// All merges of a level.
TLA_INLINE void TLA(merge_level)(tla_team team, TLA(workspace) ws, int level) {
    const int merges = TLA(blocks_after)(ws, level + 1);
    const tla_range rows = {0, tla_ceil_div(ws.n, merges)};
    const tla_subteam subteam = tla_subteam_of(team, TLA(subteams_for)(team, merges, rows.to));
    for (int first = 0; first < merges; first += subteam.count) {
        TLA(deflate_merge)(subteam.own, ws, level, first + subteam.index);
        TLA(solve_merge)(subteam.own, ws, level, first + subteam.index, rows);
        TLA(refit_merge)(subteam.own, ws, level, first + subteam.index, rows);
        TLA(finish_merge)(subteam.own, ws, level, first + subteam.index, rows);
    }
}
