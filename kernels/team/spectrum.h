// What both eigensolvers share: the matrix on its way in, and the order, signs and info of what comes out.

// Writes a's symmetric part to `to`, or with TLA_UPPER at least that triangle, and returns its largest magnitude.
TLA_FUNCTION TLA_P(bits) TLA(load_symmetric)(tla_team team, tla_matrix a, int form, tla_matrix to) {
    const int n = a.rows;
    const tla_operand source = tla_plain(a);
    const tla_spread s = tla_spread_over(team, n, TLA_WIDTH);
    tla_bits largest = TLA_V(splat_bits)(0);
    for (int row = s.row * TLA_WIDTH; row < n; row += s.row_step * TLA_WIDTH)
        for (int col = tla_range_of(form, row, n).from + s.col; col < n; col += s.col_step) {
            tla_vector mirror[TLA_WIDTH];
            TLA(fetch_columns)(&source, col, row, mirror);
            for (int i = 0; i < tla_min(TLA_WIDTH, n - row); i++) {
                const tla_mask below = tla_lanes() + col < row + i;
                const tla_vector own = tla_load_lanes(tla_at(a, row + i, col), 0, n - col);
                const tla_vector x =
                    TLA_V(symmetric_part)(tla_select(below, own, mirror[i]), tla_select(below, mirror[i], own));
                tla_store_lanes(tla_at(to, row + i, col), 0, n - col, x);
                largest = TLA_V(larger)(largest, TLA_V(magnitude)(x));
            }
        }
    return TLA_P(team_largest)(team, largest);
}

// Multiplies a form's triangle, or all entries, by a factor.
TLA_FUNCTION void TLA(rescale)(tla_team team, tla_matrix m, int form, tla_real factor) {
    const tla_spread s = tla_spread_over(team, m.cols, TLA_WIDTH);
    for (int row = s.row; row < m.rows; row += s.row_step) {
        const tla_range range = tla_range_of(form, row, m.cols);
        for (int col = range.from + s.col; col < range.to; col += s.col_step) {
            const tla_vector x = tla_load_lanes(tla_at(m, row, col), 0, range.to - col);
            tla_store_lanes(tla_at(m, row, col), 0, range.to - col, tla_vmul(x, tla_splat(factor)));
        }
    }
    tla_sync();
}

// The results for a matrix that is not finite.
TLA_FUNCTION void TLA(reject_spectrum)(tla_team team, tla_matrix w, tla_matrix v, TLA_SPACE int *info) {
    TLA(fill)(team, w, 0, TLA_P(nan)());
    if (v.data) TLA(fill)(team, v, 0, TLA_P(nan)());
    TLA(report)(team, info, TLA_EIGH_NOT_CONVERGED);
}

// The places that a stable sort gives the entries of a column from `first` on, one a lane. Keys are integers, so the
// places are a permutation whatever the entries hold.
TLA_FUNCTION tla_mask TLA(sorted_places)(tla_matrix values, int first) {
    const tla_vector own = TLA(gather)(tla_at(values, first, 0), values.stride, values.rows - first);
    const tla_bits key = TLA_V(signed_magnitude)(own);
    const tla_mask index = tla_lanes() + first;
    tla_mask places = tla_splat_int(0);
    for (int j = 0; j < values.rows; j++) {
        const tla_bits rival = TLA_V(signed_magnitude)(tla_splat(*tla_at(values, j, 0)));
        places = tla_select_int((rival < key) | ((rival == key) & (index > j)), places + 1, places);
    }
    return places;
}

// Copies eigenvectors in columns, each signed so that its largest component, the first of equals, is positive.
TLA_FUNCTION void TLA(orient)(tla_team team, tla_matrix from, tla_matrix to) {
    const int n = from.rows, group = TLA_CHAINS * TLA_WIDTH;
    const tla_vector zero = tla_splat(0);
    for (int first = tla_rank(team) * group; first < n; first += tla_size(team) * group) {
        tla_vector leading[TLA_CHAINS] = {0};
        for (int row = 0; row < n; row++) {
            TLA_UNROLL
            for (int g = 0; g < TLA_CHAINS; g++) {
                const int col = first + g * TLA_WIDTH;
                leading[g] = TLA_V(leading)(leading[g], tla_load_lanes(tla_at(from, row, col), 0, n - col));
            }
        }
        for (int row = 0; row < n; row++) {
            TLA_UNROLL
            for (int g = 0; g < TLA_CHAINS; g++) {
                const int col = first + g * TLA_WIDTH;
                const tla_vector x = tla_load_lanes(tla_at(from, row, col), 0, n - col);
                tla_store_lanes(tla_at(to, row, col), 0, n - col, tla_select(leading[g] < zero, zero - x, x));
            }
        }
    }
    tla_sync();
}

// Writes w = up * sorted, and the info. `unit` brings the sorted eigenvalues near 1, and `left_over` is the sum of
// the squares off the diagonal in that scale.
TLA_FUNCTION void TLA(report_spectrum)(tla_team team, const TLA_SPACE tla_real *sorted, tla_real up, tla_real unit,
                                       tla_real left_over, tla_matrix w, TLA_SPACE int *info) {
    TLA_P(survey) survey = TLA_P(new_survey)(unit);
    for (int i = tla_rank(team); i < w.rows; i += tla_size(team)) *tla_at(w, i, 0) = tla_mul(sorted[i], up);
    for (int i = 0; i < w.rows; i++) TLA_P(survey_next)(&survey, sorted[i]);
    TLA(report)(team, info, TLA_P(eigh_info)(survey, w.rows, left_over));
}
