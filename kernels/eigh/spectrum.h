// What both eigensolvers share: the matrix on its way in, and the order, signs and info of what comes out.

// The memory of m, as scratch for as many reals.
TLA_INLINE tla_real_matrix TLA(reals_over)(tla_matrix m) {
    return TLA_R(strided_view)((TLA_SPACE tla_real *)m.data, m.rows, m.cols, m.stride * TLA_PARTS);
}

TLA_INLINE void TLA(make_identity)(tla_team team, tla_matrix m) {
    TLA(fill)(team, m, 0, 0);
    TLA(diag_add)(team, m, 1, TLA(none)());
}

// Writes some rows of a's Hermitian part to `to`, or with TLA_UPPER at least what they have of that triangle. With
// TLA_CONJUGATED they are that part's columns. Returns the largest magnitudes that this work-item met. No sync.
TLA_FUNCTION tla_bits TLA(load_symmetric)(tla_team team, tla_matrix a, int form, tla_range rows, tla_matrix to) {
    const int n = a.rows;
    const tla_operand source = tla_plain(a);
    const tla_spread s = tla_spread_over(team, n, TLA_WIDTH);
    tla_bits largest = TLA_V(splat_bits)(0);
    for (int row = rows.from + s.row * TLA_WIDTH; row < rows.to; row += s.row_step * TLA_WIDTH)
        for (int col = tla_range_of(form, row, n).from + s.col; col < n; col += s.col_step) {
            tla_vector mirror[TLA_WIDTH];
            TLA(fetch_columns)(&source, col, row, mirror);
            for (int i = 0; i < tla_min(TLA_WIDTH, rows.to - row); i++) {
                const tla_mask below = tla_lanes() + col < row + i;
                const tla_vector own = tla_load_lanes(tla_at(a, row + i, col), 0, n - col);
                const tla_vector lower =
                    TLA_V(symmetric_part)(tla_select(below, own, mirror[i]), tla_select(below, mirror[i], own));
                tla_vector x = TLA_V(conj_if)((form & TLA_CONJUGATED) != 0, tla_select(below, lower, tla_vconj(lower)));
                if (!TLA_IS_REAL) x = tla_select(tla_lanes() + col == row + i, TLA_V(real_if)(true, own), x);
                tla_store_lanes(tla_at(to, row + i, col), 0, n - col, x);
                largest = TLA_V(larger)(largest, TLA_V(magnitude)(x));
            }
        }
    return largest;
}

// A product leaves rounding errors in the imaginary part of a Hermitian diagonal.
TLA_INLINE void TLA(make_diagonal_real)(tla_team team, tla_matrix m) {
    if (!TLA_IS_REAL) {
        for (int i = tla_rank(team); i < m.cols; i += tla_size(team))
            *tla_at(m, i, i) = TLA_P(real_if)(true, *tla_at(m, i, i));
        tla_sync();
    }
}

TLA_FUNCTION void TLA(rescale)(tla_team team, tla_matrix m, tla_real factor) {
    const tla_spread s = tla_spread_over(team, m.cols, TLA_WIDTH);
    for (int row = s.row; row < m.rows; row += s.row_step)
        for (int col = s.col; col < m.cols; col += s.col_step) {
            const tla_vector x = tla_load_lanes(tla_at(m, row, col), 0, m.cols - col);
            tla_store_lanes(tla_at(m, row, col), 0, m.cols - col, tla_vscaled(tla_rsplat(factor), x));
        }
    tla_sync();
}

// If the matrix's largest magnitude is not finite, writes the results that say so. Subteams may differ in that.
TLA_INLINE void TLA(reject_unless_finite)(tla_team team, tla_real largest, tla_real_matrix w, tla_matrix v,
                                          TLA_SPACE int *info) {
    if (!TLA_RP(is_finite)(largest)) {
        if (tla_rank(team) == 0) *info = TLA_EIGH_NOT_CONVERGED;
        for (int j = tla_rank(team); j < w.rows; j += tla_size(team)) {
            *TLA_R(at)(w, j, 0) = TLA_RP(nan)();
            TLA_ROLLED
            for (int i = 0; i < v.rows; i++) *tla_at(v, i, j) = TLA_P(nan)();
        }
    }
    tla_sync();
}

// Loads TLA_IN_FLIGHT rows of TLA_CHAINS vectors, of which the first is at (row, col). Beyond m they are zeros.
TLA_INLINE void TLA(load_components)(tla_matrix m, int row, int col, tla_vector *patch) {
    TLA_UNROLL
    for (int i = 0; i < TLA_IN_FLIGHT * TLA_CHAINS; i++) {
        const int down = i / TLA_CHAINS, at = col + i % TLA_CHAINS * TLA_WIDTH;
        patch[i] = tla_load_lanes(tla_at(m, row + down, at), 0, row + down < m.rows ? m.cols - at : 0);
    }
}

// Copies eigenvectors in columns, each turned so that its leading component is real and positive.
TLA_FUNCTION void TLA(orient)(tla_team team, tla_matrix from, tla_matrix to) {
    const int cols = from.cols, group = TLA_CHAINS * TLA_WIDTH;
    for (int first = tla_rank(team) * group; first < cols; first += tla_size(team) * group) {
        tla_vector leading[TLA_CHAINS] = {0}, x[TLA_IN_FLIGHT * TLA_CHAINS];
        for (int top = 0; top < from.rows; top += TLA_IN_FLIGHT) {
            TLA(load_components)(from, top, first, x);
            TLA_UNROLL
            for (int i = 0; i < TLA_IN_FLIGHT * TLA_CHAINS; i++)
                leading[i % TLA_CHAINS] = TLA_V(leading)(leading[i % TLA_CHAINS], x[i]);
        }
        TLA_V(orientation) orientations[TLA_CHAINS];
        TLA_UNROLL
        for (int i = 0; i < TLA_CHAINS; i++) orientations[i] = TLA_V(orientation_of)(leading[i]);
        for (int top = 0; top < from.rows; top += TLA_IN_FLIGHT) {
            TLA(load_components)(from, top, first, x);
            TLA_UNROLL
            for (int i = 0; i < TLA_IN_FLIGHT * TLA_CHAINS; i++) {
                const int row = top + i / TLA_CHAINS, col = first + i % TLA_CHAINS * TLA_WIDTH;
                const tla_vector oriented = TLA_V(oriented)(orientations[i % TLA_CHAINS], x[i]);
                if (row < from.rows) tla_store_lanes(tla_at(to, row, col), 0, cols - col, oriented);
            }
        }
    }
    tla_sync();
}

#if TLA_IS_REAL  // the rest sees only eigenvalues and other reals

// x as an integer that orders as x does.
TLA_INLINE tla_bits TLA(sort_key)(tla_reals x) {
    const tla_bits magnitude = TLA_V(as_bits)(tla_rvabs(x));
    return TLA_V(select_bits)(TLA_V(as_bits)(x) < 0, -magnitude, magnitude);
}

// The places that a stable sort gives the entries of a column from `first` on, one a lane. Keys are integers, so the
// places are a permutation whatever the entries hold.
TLA_FUNCTION tla_mask TLA(sorted_places)(tla_matrix values, int first) {
    const tla_vector own = TLA(gather)(tla_at(values, first, 0), values.stride, values.rows - first);
    const tla_bits key = TLA(sort_key)(own);
    const tla_mask index = tla_lanes() + first;
    tla_mask places = tla_splat_int(0);
    TLA_OVERLAPPED
    for (int j = 0; j < values.rows; j++) {
        const tla_bits rival = TLA(sort_key)(tla_splat(*tla_at(values, j, 0)));
        places = tla_select_int((rival < key) | ((rival == key) & (index > j)), places + 1, places);
    }
    return places;
}

// order[i] becomes the index of the ith smallest key.
TLA_FUNCTION void TLA(sort_indices)(tla_team team, const TLA_SPACE tla_real *keys, int count, TLA_SPACE int *order) {
    for (int first = tla_rank(team) * TLA_WIDTH; first < count; first += tla_size(team) * TLA_WIDTH) {
        const tla_mask places = TLA(sorted_places)(TLA(view)(keys, count, 1), first);
        for (int i = first; i < tla_min(first + TLA_WIDTH, count); i++) order[TLA_V(int_lane)(places, i - first)] = i;
    }
    tla_sync();
}

// Writes w = up * sorted, and the info. `unit` brings the sorted eigenvalues near 1, and `left_over` is the sum of
// the squares off the diagonal in that scale. If this is a call, Intel's runtime garbles `info` under AVX-512.
TLA_INLINE void TLA(report_spectrum)(tla_team team, const TLA_SPACE tla_real *sorted, tla_real up, tla_real unit,
                                     tla_real left_over, tla_matrix w, TLA_SPACE int *info) {
    TLA_P(survey) survey = TLA_P(new_survey)(unit);
    for (int i = tla_rank(team); i < w.rows; i += tla_size(team)) *tla_at(w, i, 0) = tla_mul(sorted[i], up);
    for (int i = 0; i < w.rows; i++) TLA_P(survey_next)(&survey, sorted[i]);
    TLA(report)(team, info, TLA_P(eigh_info)(survey, w.rows, left_over));
}

#endif
