// Symmetric eigenproblems by Jacobi's method: V'AV = diag(w), where V is a product of plane rotations, each of which
// zeroes one entry off the diagonal.
//
//   1. Copy A's symmetric part to M and scale it, and start V' from the identity.
//   2. Sweep over all pairs, rotating M and the rows of V', until no entry off the diagonal matters.
//   3. Sort the diagonal into w, and the rows of V' into the columns of V.
//
// It syncs equally often for all matrices of a size, so subteams can run it.

// The largest magnitude in a symmetric matrix, for all of the team. It overwrites a column of scratch.
TLA_INLINE tla_real TLA(largest_entry)(tla_team team, tla_matrix m, tla_matrix scratch) {
    for (int col = tla_rank(team) * TLA_WIDTH; col < m.cols; col += tla_size(team) * TLA_WIDTH) {
        tla_bits largest = TLA_V(splat_bits)(0);
        for (int row = 0; row < m.rows; row++)
            largest = TLA_V(larger)(largest, TLA_V(magnitude)(tla_load_lanes(tla_at(m, row, col), 0, m.cols - col)));
        TLA(scatter)(tla_at(scratch, col, 0), scratch.stride, m.cols - col, TLA_V(from_bits)(largest));
    }
    tla_sync();
    TLA_RP(bits) largest = 0;
    for (int col = 0; col < m.cols; col++) largest = TLA_P(larger)(largest, TLA_P(magnitude)(*tla_at(scratch, col, 0)));
    return TLA_P(from_bits)(largest);
}

// Step 1, which overwrites w. Returns A's largest magnitude. If that is not finite, M is left with nothing to rotate.
TLA_INLINE tla_real TLA(begin_jacobi)(tla_team team, tla_matrix a, tla_matrix w, tla_matrix v, tla_matrix m) {
    TLA(load_symmetric)(team, a, 0, TLA_MAKE(tla_range){0, a.rows}, m);
    tla_sync();
    const tla_real largest = TLA(largest_entry)(team, m, w);
    TLA(rescale)(team, m, TLA_P(is_finite)(largest) ? TLA_P(jacobi_scaling)(TLA_P(as_bits)(largest)).down : 0);
    TLA(fill)(team, v, 0, 0);
    TLA(diag_add)(team, v, 1, TLA(none)());
    return largest;
}

// Step 2. A matrix that is done before the other subteams' goes through their sweeps unchanged.
TLA_INLINE void TLA(converge)(tla_subteam subteam, tla_matrix m, tla_matrix v) {
    for (int done = 0; done < TLA_JACOBI_SWEEPS && TLA(needs_sweep)(subteam, m); done++)
        TLA(whole_sweep)(subteam.own, m, v);
}

// The sum of the squares of unit * A off the diagonal. It overwrites the first row.
TLA_INLINE tla_real TLA(off_diagonal_squares)(tla_team team, tla_matrix a, tla_real unit) {
    for (int col = 1 + tla_rank(team); col < a.cols; col += tla_size(team)) {
        tla_real squares = 0;
        for (int row = 0; row < col; row++) squares = TLA_P(add_square)(squares, *tla_at(a, row, col), unit);
        *tla_at(a, 0, col) = squares;
    }
    tla_sync();
    tla_real squares = 0;
    for (int col = 1; col < a.cols; col++) squares = tla_fma(2, *tla_at(a, 0, col), squares);
    tla_sync();
    return squares;
}

// Moves each row of `rows` to the column of `columns` where its key belongs.
TLA_FUNCTION void TLA(sort_into_columns)(tla_team team, tla_matrix keys, tla_matrix rows, tla_matrix columns) {
    for (int first = tla_rank(team) * TLA_WIDTH; first < rows.rows; first += tla_size(team) * TLA_WIDTH) {
        const tla_mask places = TLA(sorted_places)(keys, first);
        for (int i = first; i < tla_min(first + TLA_WIDTH, rows.rows); i++) {
            const int place = TLA_V(int_lane)(places, i - first);
            for (int k = 0; k < rows.cols; k++) *tla_at(columns, k, place) = *tla_at(rows, i, k);
        }
    }
    tla_sync();
}

// Step 3.
TLA_INLINE void TLA(finish_jacobi)(tla_team team, tla_real largest, tla_matrix w, tla_matrix v, tla_matrix m,
                                   TLA_SPACE int *info) {
    const tla_real up = TLA_P(jacobi_scaling)(TLA_P(as_bits)(largest)).up;
    const tla_real unit = TLA_P(jacobi_unit)(TLA_P(as_bits)(largest));
    const tla_real left_over = TLA(off_diagonal_squares)(team, m, unit);
    TLA(copy)(team, TLA(strided_view)(m.data, m.rows, 1, m.stride + 1), w);
    TLA(sort_into_columns)(team, w, v, m);
    TLA(sort_into_columns)(team, w, w, v);  // into the first row
    TLA(report_spectrum)(team, v.data, up, unit, left_over, w, info);
    TLA(orient)(team, m, v);
    TLA(reject_unless_finite)(team, largest, w, v, info);
}

// m is n x n scratch. Only operands in local memory may have more than one subteam.
TLA_FUNCTION void TLA(eigh_jacobi)(tla_subteam subteam, tla_matrix a, tla_matrix w, tla_matrix v, tla_matrix m,
                                   TLA_SPACE int *info) {
    const tla_real largest = TLA(begin_jacobi)(subteam.own, a, w, v, m);
    TLA(converge)(subteam, m, v);
    TLA(finish_jacobi)(subteam.own, largest, w, v, m, info);
}
