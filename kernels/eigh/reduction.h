// Householder reduction of a Hermitian matrix to real tridiagonal form, Q'AQ = T, a panel of reflectors at a time. A
// reflector I - tau vv' changes A by -(vw' + wv'), where w = p - (tau/2) (p'v) v and p = tau Av. For each row:
//
//   1. Bring the row up to date with the panel's earlier pairs (v, w), and make v of it.
//   2. Multiply v by A as the panel found it.
//   3. Correct that for the earlier pairs, and make w of it.
//
// After a panel, one product applies all its pairs to the rest of A.
//
// The matrix is the strict upper triangle of A's transpose, so that a row holds a column. It has zeros below it and
// around it up to a multiple of TLA_DOT_LANES rows and columns; its diagonal is kept apart. Vectors are padded alike,
// so the loops here have no edges. Row j ends as reflector j.

// A panel's kth v is row TLA_TRIDIAGONAL_PANEL - 1 - k of `pairs`, and its w the mirror image of that row. So the rows
// in use are adjacent, and in reverse order they are their partners.
typedef struct {
    int n;
    bool graded;
    tla_matrix a, pairs;
    TLA_SPACE tla_real *diagonal, *off_diagonal;
    TLA_SPACE tla_real *old_diagonal;  // as the panel found it, like the triangle
    TLA_SPACE tla_entry *tau;
    TLA_SPACE tla_entry *dots, *overlaps;  // scratch: a row, and one entry for each row of `pairs`
} TLA(reduction);

// What the steps of row j work on.
typedef struct {
    int j, first;  // the vectors are zero before column `first`, which starts a block of TLA_DOT_LANES
    tla_matrix earlier;
    TLA_SPACE tla_entry *v, *w;
} TLA(reduction_row);

TLA_INLINE TLA(reduction_row) TLA(row_of)(const TLA(reduction) *r, int j) {
    const int k = j % TLA_TRIDIAGONAL_PANEL;
    const tla_matrix earlier = TLA(rows_of)(r->pairs, TLA_TRIDIAGONAL_PANEL - k, TLA_TRIDIAGONAL_PANEL + k);
    const TLA(reduction_row) row = {j, (j + 1) / TLA_DOT_LANES * TLA_DOT_LANES, earlier, tla_at(earlier, -1, 0),
                                    tla_at(earlier, earlier.rows, 0)};
    return row;
}

// Scales some rows of the loaded upper triangle and of its padding, and gives them the form described above.
TLA_INLINE void TLA(begin_reduction)(tla_team team, const TLA(reduction) *r, tla_range rows, tla_real down) {
    for (int i = rows.from + tla_rank(team); i < rows.to; i += tla_size(team)) {
        r->diagonal[i] = i < r->n ? tla_rmul(TLA_P(real_part)(*tla_at(r->a, i, i)), down) : 0;
        r->off_diagonal[i] = 0;
    }
    tla_sync();
    const tla_spread s = tla_spread_over(team, r->a.cols, TLA_WIDTH);
    for (int row = rows.from + s.row; row < rows.to; row += s.row_step)
        for (int col = row - row % TLA_DOT_LANES + s.col; col < r->a.cols; col += s.col_step) {
            const tla_vector x = tla_load_lanes(tla_at(r->a, row, col), row + 1 - col, r->n - col);
            tla_store(tla_at(r->a, row, col), tla_vscaled(tla_rsplat(down), x));
        }
    tla_sync();
}

// Step 1. It also clears w.
TLA_INLINE void TLA(make_reflector)(tla_team team, const TLA(reduction) *r, TLA(reduction_row) row) {
    const int j = row.j, start = row.first + tla_rank(team) * TLA_WIDTH, step = tla_size(team) * TLA_WIDTH;
    const tla_matrix earlier = row.earlier;
    const tla_vector zero = tla_splat(0);
    TLA_SPACE tla_entry *entries = tla_at(r->a, j, 0);
    TLA(subtract_rows)(team, entries, earlier, row.first, tla_at(earlier, earlier.rows - 1, j), -earlier.stride);
    TLA_ROLLED
    for (int col = start; col < r->a.cols; col += step)
        tla_store(row.v + col, tla_select(tla_lanes() + col > j + 1, tla_load(entries + col), zero));
    tla_sync();

    const TLA_P(reflector) h = TLA(reflector_beside)(team, entries[j + 1], row.v, row.first, r->a.cols, r->graded);
    TLA_ROLLED
    for (int col = start; col < r->a.cols; col += step) {
        const tla_vector x = tla_vmul(tla_load(row.v + col), tla_splat(h.ratio));
        if (earlier.rows == 0) TLA_R(store)(r->old_diagonal + col, TLA_R(load)(r->diagonal + col));
        tla_store(entries + col, x);
        tla_store(row.v + col, tla_select(tla_lanes() + col == j + 1, TLA_V(one)(), x));
        tla_store(row.w + col, zero);
    }
    if (tla_rank(team) == 0) {
        r->off_diagonal[j] = h.beta;
        r->tau[j] = h.tau;
    }
    tla_sync();
}

// Step 2 leaves the product with A's lower triangle in w, and the conjugate of that with its upper one in `dots`.
TLA_INLINE void TLA(multiply_reflector)(tla_team team, const TLA(reduction) *r, TLA(reduction_row) row) {
    TLA(symmetric_product)(team, r->dots, row.w, r->a, row.j + 1, row.v);
}

// The same for some rows and columns of the triangle, in whole blocks of TLA_DOT_LANES.
TLA_INLINE void TLA(multiply_reflector_at)(tla_team team, const TLA(reduction) *r, TLA(reduction_row) row,
                                           tla_range rows, tla_range cols) {
    TLA(add_triangle_rows)(team, row.w, r->a, row.first, cols, row.v);
    TLA(row_dots)(team, r->dots + rows.from, TLA(rows_of)(r->a, rows.from, rows.to), rows.from, true, row.v);
}

// Step 3. It also keeps the diagonal up to date.
TLA_INLINE void TLA(make_partner)(tla_team team, const TLA(reduction) *r, TLA(reduction_row) row) {
    const int start = row.first + tla_rank(team) * TLA_WIDTH, step = tla_size(team) * TLA_WIDTH, end = r->a.cols;
    const tla_entry tau = r->tau[row.j];
    TLA_SPACE tla_entry *v = row.v, *w = row.w;
    TLA(row_dots)(team, r->overlaps, row.earlier, row.first, false, v);
    TLA(subtract_rows)(team, w, row.earlier, row.first, r->overlaps + row.earlier.rows - 1, -1);
    TLA_ROLLED
    for (int col = start; col < end; col += step) {
        const tla_vector upper = TLA_V(add_scaled)(TLA_R(load)(r->old_diagonal + col), tla_load(v + col),
                                                   tla_vconj(tla_load(r->dots + col)));
        const tla_vector p = tla_vmul(tla_splat(tau), tla_vadd(tla_load(w + col), upper));
        tla_store(w + col, tla_select(tla_lanes() + col > row.j, p, tla_splat(0)));
    }
    tla_sync();

    const tla_entry along_v = tla_mul(tla_scaled(-TLA_LITERAL(0.5), tau), TLA(dot)(team, w, v, row.first, end));
    TLA_ROLLED
    for (int col = start; col < end; col += step) {
        const tla_vector x = tla_load(v + col), y = tla_vfma(tla_splat(along_v), x, tla_load(w + col));
        const tla_vector diagonal = TLA_V(from_real)(TLA_R(load)(r->diagonal + col));
        TLA_R(store)(r->diagonal + col, TLA_V(real_part)(tla_vfma(tla_vconj(tla_vsub(tla_vneg(x), x)), y, diagonal)));
        tla_store(w + col, y);
    }
    tla_sync();
}

// The rows that a panel reduces. The matrix's last needs no reflector.
TLA_INLINE tla_range TLA(panel_rows)(const TLA(reduction) *r, int panel) {
    const tla_range rows = {panel * TLA_TRIDIAGONAL_PANEL, tla_min((panel + 1) * TLA_TRIDIAGONAL_PANEL, r->n - 1)};
    return rows;
}

TLA_INLINE int TLA(rows_after)(const TLA(reduction) *r, int panel) {
    return tla_max(r->n - (panel + 1) * TLA_TRIDIAGONAL_PANEL, 0);
}

// The three steps for each row of a panel.
TLA_INLINE void TLA(reduce_panel)(tla_team team, const TLA(reduction) *r, int panel) {
    const tla_range rows = TLA(panel_rows)(r, panel);
    for (int j = rows.from; j < rows.to; j++) {
        const TLA(reduction_row) row = TLA(row_of)(r, j);
        TLA(make_reflector)(team, r, row);
        TLA(multiply_reflector)(team, r, row);
        TLA(make_partner)(team, r, row);
    }
}

// Applies a panel's pairs to some of the rows after it, which count from the first of those.
TLA_INLINE void TLA(update_rest)(tla_team team, const TLA(reduction) *r, int panel, tla_range some) {
    const int from = r->n - TLA(rows_after)(r, panel) + some.from, rows = some.to - some.from;
    const tla_matrix pairs = TLA(columns_of)(r->pairs, from, r->n);
    const tla_matrix partners = TLA(upside_down)(pairs);
    TLA(product)(team, tla_block(r->a, from, from, rows, pairs.cols),
                 tla_formed(TLA(columns_of)(pairs, 0, rows), TLA_ADJOINT), tla_plain(partners),
                 TLA_SUBTRACT | TLA_UPPER | TLA_UNIT);
}
