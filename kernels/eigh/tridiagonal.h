// Hermitian eigenproblems at LAPACK's cost: A = QTQ' with T real and tridiagonal, T = Z diag(w) Z', and V = QZ.
//
//   1. Copy A's Hermitian part, scale it, and reduce it to T. Q stays a list of reflectors.
//   2. Cut T into leaves, and solve those.
//   3. Merge neighbouring blocks, level by level, until one is left.
//   4. Sort the eigenvalues.
//   5. Apply Q to Z, and orient the columns.
//
// The merges need only the first and last components of Z. Without eigenvectors only those are kept, so the
// eigenvalues get the same bits. For a graded matrix, the QR iteration stands in for steps 2 and 3.

// Where the transpose of A's Hermitian part is loaded, as an upper triangle.
TLA_INLINE tla_matrix TLA(loaded)(TLA(workspace) ws) { return TLA(work_rows)(ws, TLA_ROW_MATRIX, ws.n, ws.n); }

// Notes A's largest magnitude, and sorts a graded A. If A is not finite, it writes the results, and nothing is left to
// do.
TLA_FUNCTION void TLA(accept)(tla_team team, TLA(workspace) ws, tla_matrix a, tla_real largest, tla_real_matrix w,
                              TLA_SPACE int *info) {
    const bool graded = TLA(has_small_row)(team, TLA(loaded)(ws), largest) && TLA_RP(is_finite)(largest);
    if (tla_rank(team) == 0) {
        TLA(reals_in)(ws, TLA_ROW_SCALES)[TLA_LARGEST_OF_A] = largest;
        TLA(reals_in)(ws, TLA_ROW_SCALES)[TLA_A_IS_GRADED] = graded;
    }
    const TLA(arrangement) p = TLA(arrangement_of)(ws, TLA_ROW_ORDER);
    TLA_WHEN (graded) {
        TLA(load_symmetric)(team, a, TLA_CONJUGATED, TLA_MAKE(tla_range){0, ws.n}, TLA(square)(ws, 0));
        tla_sync();
        TLA(arrange)(team, &p, TLA(square)(ws, 0), true, TLA(loaded)(ws));
    }
    TLA(reject_unless_finite)(team, largest, w, ws.v, info);
}

TLA_INLINE TLA_P(scaling) TLA(scaling_of_a)(TLA(workspace) ws) {
    return TLA(reduction_scaling)(TLA(reals_in)(ws, TLA_ROW_SCALES)[TLA_LARGEST_OF_A], TLA(is_graded)(ws));
}

TLA_INLINE bool TLA(is_accepted)(TLA(workspace) ws) {
    return TLA_RP(is_finite)(TLA(reals_in)(ws, TLA_ROW_SCALES)[TLA_LARGEST_OF_A]);
}

// Each profile has reduce_in_local_memory(team, r, panel), which reduces the panel there if that is quicker, and says
// whether it did.
TLA_FUNCTION void TLA(tridiagonalize)(tla_team team, TLA(workspace) ws) {
    const TLA(reduction) r = TLA(reduction_of)(ws);
    for (int panel = 0; panel < tla_tridiagonal_panels(ws.n); panel++) {
        const bool reduced = TLA(reduce_in_local_memory)(team, &r, panel);
        TLA_WHEN (!reduced) TLA(reduce_panel)(team, &r, panel);
        TLA(update_rest)(team, &r, panel, TLA_MAKE(tla_range){0, TLA(rows_after)(&r, panel)});
    }
}

// Step 2, or the start of the QR iteration.
TLA_INLINE void TLA(begin_spectrum)(tla_team team, TLA_R(workspace) ws, bool graded) {
    TLA_WHEN (graded) TLA_R(begin_tridiagonal)(team, ws);
    TLA_WHEN (!graded) TLA_R(solve_all_leaves)(team, ws);
}

// Step 4.
TLA_INLINE void TLA(sort_spectrum)(tla_team team, TLA(workspace) ws, tla_real_matrix w, TLA_SPACE int *info) {
    const TLA_SPACE tla_real *values = TLA(reals_in)(ws, TLA_ROW_DIAGONAL), *scales = TLA(reals_in)(ws, TLA_ROW_SCALES);
    TLA_SPACE tla_real *sorted = TLA(reals_in)(ws, TLA_ROW_Z);
    TLA_SPACE int *order = TLA(integers_in)(ws, TLA_ROW_ORDER);
    TLA_R(sort_indices)(team, values, ws.n, order);
    bool unconverged = false;
    for (int i = tla_rank(team); i < ws.n; i += tla_size(team)) {
        sorted[i] = tla_rmul(values[order[i]], scales[TLA_TRIDIAGONAL_UP]);
        unconverged |= TLA(integers_in)(ws, TLA_ROW_UNCONVERGED)[i] != 0;
    }
    tla_sync();
    const tla_real left_over = TLA_P(team_any)(team, unconverged) ? TLA_P(infinity)() : 0;
    const TLA_P(scaling) scaling = TLA(scaling_of_a)(ws);
    const tla_real unit = TLA_P(scaling_for)(TLA_P(as_bits)(tla_rmul(scales[TLA_LARGEST_OF_A], scaling.down))).down;
    TLA_R(report_spectrum)(team, sorted, scaling.up, unit, left_over, w, info);
}

// Step 5 works on any share of the columns, in the place that U had.
TLA_INLINE tla_matrix TLA(growing_vectors)(TLA(workspace) ws, tla_range cols) {
    return TLA(columns_of)(TLA(square)(ws, 0), cols.from, cols.to);
}

// Column j of `to` becomes row order[j] of z.
TLA_INLINE void TLA(gather_rows)(tla_team team, tla_real_matrix z, const TLA_SPACE int *order, tla_matrix to) {
    const TLA_R(operand) sorted = TLA_R(picked)(TLA_R(plain)(z), order, to.cols);
    const tla_spread s = tla_spread_over(team, to.rows, TLA_WIDTH);
    for (int col = s.row * TLA_WIDTH; col < to.cols; col += s.row_step * TLA_WIDTH)
        for (int row = s.col; row < to.rows; row += s.col_step) {
            tla_reals of_z[TLA_WIDTH];
            tla_vector columns[TLA_WIDTH];
            TLA_R(fetch_square)(&sorted, col, row, of_z);
            TLA_UNROLL
            for (int i = 0; i < TLA_WIDTH; i++) columns[i] = TLA_V(from_real)(of_z[i]);
            TLA(store_columns)(to, row, col, columns);
        }
    tla_sync();
}

// The vectors start as Z's, in the order of their eigenvalues.
TLA_INLINE void TLA(gather_vectors)(tla_team team, TLA(workspace) ws, tla_range cols) {
    const tla_real_matrix z = TLA_R(vectors_after)(TLA(real_workspace)(ws), tla_merge_levels(ws.n));
    TLA(gather_rows)(team, z, TLA(integers_in)(ws, TLA_ROW_ORDER) + cols.from, TLA(growing_vectors)(ws, cols));
}

// Applies the block of reflectors that comes after `done` others, from the last to the first.
TLA_INLINE void TLA(reflect_vectors)(tla_team team, TLA(workspace) ws, int done, tla_range cols) {
    const TLA(reduction) r = TLA(reduction_of)(ws);
    const int j = (tla_reflector_blocks(ws.n, TLA_IS_REAL) - 1 - done) * TLA_QR_BLOCK;
    const int count = tla_min(TLA_QR_BLOCK, tla_reflector_count(ws.n, TLA_IS_REAL) - j);
    const tla_matrix reflectors = tla_block(r.a, j, j + 1, count, ws.n - j - 1);
    const tla_matrix below = TLA(rows_of)(TLA(growing_vectors)(ws, cols), j + 1, ws.n);
    TLA(apply_reflectors)(team, reflectors, true, r.tau + j, false, below);
}

TLA_INLINE void TLA(deliver_vectors)(tla_team team, TLA(workspace) ws, tla_range cols) {
    const tla_matrix x = TLA(growing_vectors)(ws, cols), v = TLA(columns_of)(ws.v, cols.from, cols.to);
    const bool graded = TLA(is_graded)(ws);
    TLA_WHEN (graded) TLA(undo_arrangement)(team, x, TLA(integers_in)(ws, TLA_ROW_ARRANGEMENT), v);
    TLA(orient)(team, graded ? v : x, v);
}

TLA_FUNCTION void TLA(eigh_divide)(tla_team team, tla_matrix a, tla_real_matrix w, tla_matrix v,
                                   TLA_SPACE tla_entry *work, TLA_SPACE int *info) {
    const TLA(workspace) ws = TLA(workspace_of)(a.rows, v, work);
    const tla_range all = {0, ws.n};
    const TLA_RP(bits) largest =
        TLA_P(team_largest)(team, TLA(load_symmetric)(team, a, TLA_UPPER | TLA_CONJUGATED, all, TLA(loaded)(ws)));
    TLA(accept)(team, ws, a, TLA_P(from_bits)(largest), w, info);
    if (!TLA(is_accepted)(ws)) return;

    const TLA(reduction) r = TLA(reduction_of)(ws);
    TLA(begin_reduction)(team, &r, TLA_MAKE(tla_range){0, r.a.rows}, TLA(scaling_of_a)(ws).down);
    TLA(tridiagonalize)(team, ws);
    const TLA_R(workspace) real = TLA(real_workspace)(ws);
    TLA(begin_spectrum)(team, real, r.graded);
    TLA_WHEN (r.graded) TLA_R(iterate_tridiagonal)(team, real, tla_iteration_rounds(ws.n));
    TLA_WHEN (!r.graded)
        for (int level = 0; level < tla_merge_levels(ws.n); level++) TLA_R(merge_level)(team, real, level);
    TLA(sort_spectrum)(team, ws, w, info);
    if (!v.data) return;

    TLA(gather_vectors)(team, ws, all);
    TLA_ROLLED
    for (int done = 0; done < tla_reflector_blocks(ws.n, TLA_IS_REAL); done++)
        TLA(reflect_vectors)(team, ws, done, all);
    TLA(deliver_vectors)(team, ws, all);
}
