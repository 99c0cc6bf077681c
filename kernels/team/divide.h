// Symmetric eigenproblems at LAPACK's cost: reduce to tridiagonal form, solve that by divide and conquer from the
// leaves up, and transform back. Without eigenvectors only their first and last components are kept, which is all
// that the merges need, so the eigenvalues get the same bits.

typedef struct {
    int n;
    TLA(reduction) reduction;
    TLA(merge) merge;
    tla_matrix vectors, spare;  // each level of merges goes from one to the other
    bool whole;                 // or just two columns of the eigenvectors
} TLA(division);

// Takes rows from the top of the work array.
TLA_INLINE tla_matrix TLA(carve)(tla_matrix *work, int rows) {
    const tla_matrix taken = TLA(rows_of)(*work, 0, rows);
    work->data = tla_at(*work, rows, 0);
    return taken;
}

// Rows start on cache lines. Beyond 3n they number at most 58, within what TLA_EIGH_TRIDIAGONAL_WORK_SIZE allows.
TLA_INLINE TLA(division) TLA(lay_out)(int n, tla_matrix v, TLA_SPACE tla_real *memory) {
    const int padded = tla_round_up(n, TLA_DOT_LANES), line = 64 / sizeof(tla_real);
    const int slack = line - (int)((size_t)memory % 64 / sizeof(tla_real));
    tla_matrix work = TLA(strided_view)(memory + slack, 0, padded, TLA_EIGH_PITCH(n));
    TLA(division) d;
    d.n = n;
    d.whole = v.data != 0;
    TLA(reduction) *r = &d.reduction;
    r->a = TLA(carve)(&work, padded);
    r->pairs = TLA(carve)(&work, 2 * TLA_TRIDIAGONAL_PANEL);
    r->diagonal = TLA(carve)(&work, 1).data;
    r->off_diagonal = TLA(carve)(&work, 1).data;
    r->tau = TLA(carve)(&work, 1).data;
    r->old_diagonal = TLA(carve)(&work, 1).data;
    r->dots = TLA(carve)(&work, 1).data;
    r->overlaps = TLA(carve)(&work, 2).data;

    TLA(merge) *m = &d.merge;
    m->order = (TLA_SPACE int *)TLA(carve)(&work, 1).data;
    m->absorbed = (TLA_SPACE int *)TLA(carve)(&work, 1).data;
    m->absorbers = (TLA_SPACE int *)TLA(carve)(&work, 1).data;
    m->u = TLA(columns_of)(TLA(carve)(&work, n), 0, n);
    d.vectors = d.whole ? TLA(columns_of)(TLA(carve)(&work, n), 0, n) : TLA(view)(work.data, n, 2);
    d.spare = d.whole ? v : TLA(view)(r->a.data, n, 2);

    work = r->pairs;  // which the reduction has finished with by then
    m->z = TLA(carve)(&work, 1).data;
    m->supports = TLA(carve)(&work, 1).data;
    m->cosines = TLA(carve)(&work, 1).data;
    m->sines = TLA(carve)(&work, 1).data;
    m->grouped_values = TLA(carve)(&work, 1).data;
    m->grouped_z = TLA(carve)(&work, 1).data;
    m->secular.poles = TLA(carve)(&work, 1).data;
    m->secular.weights = TLA(carve)(&work, 1).data;
    m->secular.origins = TLA(carve)(&work, 1).data;
    m->secular.offsets = TLA(carve)(&work, 1).data;
    return d;
}

// Scales the loaded upper triangle, and gives it the form that the reduction needs.
TLA_INLINE void TLA(begin_reduction)(tla_team team, const TLA(reduction) *r, int n, tla_real down) {
    const int padded = r->a.rows;
    TLA(rescale)(team, tla_block(r->a, 0, 0, n, n), TLA_UPPER, down);
    TLA(fill)(team, TLA(rows_of)(r->a, n, padded), 0, 0);
    TLA(fill)(team, TLA(columns_of)(r->a, n, padded), 0, 0);
    for (int i = tla_rank(team); i < padded; i += tla_size(team)) {
        r->diagonal[i] = *tla_at(r->a, i, i);
        r->off_diagonal[i] = 0;
        for (int col = i - i % TLA_DOT_LANES; col <= i; col++) *tla_at(r->a, i, col) = 0;
    }
    tla_sync();
}

// Scales the tridiagonal matrix to a largest entry near 1, and returns the factor that undoes that.
TLA_INLINE tla_real TLA(normalize_tridiagonal)(tla_team team, const TLA(reduction) *r) {
    const tla_matrix t = TLA(strided_view)(r->diagonal, 2, r->a.cols, r->off_diagonal - r->diagonal);
    tla_bits largest = TLA_V(splat_bits)(0);
    for (int col = tla_rank(team) * TLA_WIDTH; col < t.cols; col += tla_size(team) * TLA_WIDTH)
        for (int row = 0; row < t.rows; row++)
            largest = TLA_V(larger)(largest, TLA_V(magnitude)(tla_load(tla_at(t, row, col))));
    const TLA_P(scaling) scaling = TLA_P(scaling_for)(TLA_P(team_largest)(team, largest));
    TLA(rescale)(team, t, 0, scaling.down);
    return scaling.up;
}

// Where block i starts when the rows are cut into `blocks` as evenly as can be.
TLA_INLINE int TLA(cut)(const TLA(division) *d, int i, int blocks) { return i * d->n / blocks; }

TLA_INLINE tla_matrix TLA(vectors_of)(const TLA(division) *d, tla_matrix all, int from, int to) {
    return d->whole ? tla_block(all, from, from, to - from, to - from) : TLA(rows_of)(all, from, to);
}

// Solves the leaves from `first` on by Jacobi's method, one in each lane. A cut takes its coupling's magnitude off the
// diagonal on both sides. A short leaf is padded with zeros, which no rotation touches. Returns whether all converged.
TLA_FUNCTION bool TLA(solve_leaves)(const TLA(division) *d, int first, int leaves) {
    const int size = TLA_DIVIDE_LEAF;
    TLA_SPACE tla_real *diagonal = d->reduction.diagonal, *off_diagonal = d->reduction.off_diagonal;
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
        const tla_matrix q = TLA(vectors_of)(d, d->vectors, from, to);
        for (int i = 0; i < q.rows; i++) {
            diagonal[from + i] = TLA_V(lane)(w[i], lane);
            for (int j = 0; j < q.cols; j++)
                *tla_at(q, i, j) = TLA_V(lane)(v[i * size + (d->whole ? j : j * (q.rows - 1))], lane);
        }
    }
    return !TLA_V(any)(rotating);
}

// Leaves the eigenvalues on the diagonal and the eigenvectors in d->vectors. Returns whether all converged.
TLA_INLINE bool TLA(conquer)(tla_team team, TLA(division) *d) {
    int blocks = 1;
    while (blocks * TLA_DIVIDE_LEAF < d->n) blocks *= 2;
    bool converged = true;
    for (int first = tla_rank(team) * TLA_WIDTH; first < blocks; first += tla_size(team) * TLA_WIDTH)
        converged &= TLA(solve_leaves)(d, first, blocks);
    tla_sync();
    TLA(merge) *m = &d->merge;
    for (; blocks > 1; blocks /= 2) {
        for (int i = 0; i < blocks; i += 2) {
            const int from = TLA(cut)(d, i, blocks), to = TLA(cut)(d, i + 2, blocks);
            const int middle = TLA(cut)(d, i + 1, blocks);
            m->from = TLA(vectors_of)(d, d->vectors, from, to);
            m->to = TLA(vectors_of)(d, d->spare, from, to);
            m->upper_rows = middle - from;
            m->left_cols = d->whole ? middle - from : 1;
            m->coupling = d->reduction.off_diagonal[middle - 1];
            m->values = d->reduction.diagonal + from;
            converged &= TLA(merge_blocks)(team, m);
        }
        const tla_matrix merged = d->spare;
        d->spare = d->vectors;
        d->vectors = merged;
    }
    return !TLA_P(team_any)(team, !converged);
}

// v = Q times the tridiagonal matrix's eigenvectors, as columns in the given order.
TLA_INLINE void TLA(transform_back)(tla_team team, const TLA(division) *d, const TLA_SPACE int *order, tla_matrix v) {
    const int n = d->n;
    const tla_matrix x = d->merge.u;
    const tla_operand sorted = TLA(picked)(tla_plain(d->vectors), order, n);
    const tla_spread s = tla_spread_over(team, n, TLA_WIDTH);
    for (int col = s.row * TLA_WIDTH; col < n; col += s.row_step * TLA_WIDTH)
        for (int row = s.col; row < n; row += s.col_step) {
            tla_vector columns[TLA_WIDTH];
            TLA(fetch_square)(&sorted, col, row, columns);
            TLA(store_columns)(x, row, col, columns);
        }
    tla_sync();
    for (int block = tla_ceil_div(n - 2, TLA_QR_BLOCK) - 1; block >= 0; block--) {
        const int j = block * TLA_QR_BLOCK, count = tla_min(TLA_QR_BLOCK, n - 2 - j);
        const tla_matrix reflectors = tla_block(d->reduction.a, j, j + 1, count, n - j - 1);
        TLA(apply_reflectors)(team, reflectors, true, d->reduction.tau + j, false, TLA(rows_of)(x, j + 1, n));
    }
    TLA(orient)(team, x, v);
}

TLA_FUNCTION void TLA(eigh_divide)(tla_team team, tla_matrix a, tla_matrix w, tla_matrix v, TLA_SPACE tla_real *work,
                                   TLA_SPACE int *info) {
    const int n = a.rows;
    TLA(division) d = TLA(lay_out)(n, v, work);
    const TLA(reduction) *r = &d.reduction;
    const TLA_P(bits) largest = TLA(load_symmetric)(team, a, TLA_UPPER, r->a);
    if (!TLA_P(is_finite)(TLA_P(as_vector)(largest))) {
        TLA(reject_spectrum)(team, w, v, info);
        return;
    }
    const TLA_P(scaling) scaling = TLA_P(scaling_for)(largest);
    TLA(begin_reduction)(team, r, n, scaling.down);
    TLA(tridiagonalize)(team, r, n);
    const tla_real up = TLA(normalize_tridiagonal)(team, r);
    const bool converged = TLA(conquer)(team, &d);

    TLA_SPACE int *order = d.merge.order;
    TLA_SPACE tla_real *sorted = d.merge.z;
    TLA(sort_indices)(team, r->diagonal, n, order);
    for (int i = tla_rank(team); i < n; i += tla_size(team)) sorted[i] = tla_mul(r->diagonal[order[i]], up);
    tla_sync();
    TLA(report_spectrum)(team, sorted, scaling.up, 1, converged ? 0 : TLA_P(infinity)(), w, info);
    if (d.whole) TLA(transform_back)(team, &d, order, v);
}
