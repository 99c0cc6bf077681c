// The first stage of a merge: from two blocks' eigenpairs to a secular equation, without the pairs that need no change.
// In the basis of their eigenvectors, the two blocks together are a diagonal matrix plus |coupling| zz'. Eigenvectors
// are rows, in no order.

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
            const tla_vector x = tla_load_lanes(first + col, 0, cols - col),
                             y = tla_load_lanes(second + col, 0, cols - col);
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
