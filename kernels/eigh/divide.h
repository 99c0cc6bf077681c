// Symmetric eigenproblems at LAPACK's cost: A = QTQ' with T tridiagonal, T = Z diag(w) Z', and V = QZ.
//
//   1. Copy A's symmetric part, scale it, and reduce it to T. Q stays a list of reflectors.
//   2. Cut T into leaves, and solve those.
//   3. Merge neighbouring blocks, level by level, until one is left.
//   4. Sort the eigenvalues.
//   5. Apply Q to Z, and sign the columns.
//
// The merges need only the first and last components of Z. Without eigenvectors only those are kept, so the
// eigenvalues get the same bits. For a graded matrix, the QR iteration stands in for steps 2 and 3.

// Where A's symmetric part is loaded, as an upper triangle.
TLA_INLINE tla_matrix TLA(loaded)(TLA(division) d) { return TLA(work_rows)(d, TLA_ROW_MATRIX, d.n, d.n); }

// Notes A's largest magnitude, and sorts a graded A. If A is not finite, it writes the results, and nothing is left to
// do.
TLA_FUNCTION void TLA(accept)(tla_team team, TLA(division) d, tla_matrix a, tla_real largest, tla_matrix w,
                              TLA_SPACE int *info) {
    const bool graded = TLA(has_small_row)(team, TLA(loaded)(d), largest) && TLA_P(is_finite)(largest);
    if (tla_rank(team) == 0) {
        TLA(reals_in)(d, TLA_ROW_SCALES)[TLA_LARGEST_OF_A] = largest;
        TLA(reals_in)(d, TLA_ROW_SCALES)[TLA_A_IS_GRADED] = graded;
    }
    const tla_matrix whole = TLA(only_if)(graded, TLA(square)(d, 0));
    const TLA(arrangement) p = TLA(arrangement_of)(d, TLA_ROW_ORDER);
    TLA(load_symmetric)(team, a, 0, TLA_MAKE(tla_range){0, whole.rows}, whole);
    tla_sync();
    TLA(arrange)(team, &p, whole, true, TLA(loaded)(d));
    TLA(reject_unless_finite)(team, largest, w, d.v, info);
}

TLA_INLINE TLA_P(scaling) TLA(scaling_of_a)(TLA(division) d) {
    return TLA(reduction_scaling)(TLA(reals_in)(d, TLA_ROW_SCALES)[TLA_LARGEST_OF_A], TLA(is_graded)(d));
}

TLA_INLINE bool TLA(is_accepted)(TLA(division) d) {
    return TLA_P(is_finite)(TLA(reals_in)(d, TLA_ROW_SCALES)[TLA_LARGEST_OF_A]);
}

// Step 2. The loops stand for an `if`, after which PoCL would compile the rest of the kernel twice.
TLA_INLINE void TLA(begin_spectrum)(tla_team team, TLA(division) d) {
    bool is_due = true;
    for (; is_due && TLA(is_graded)(d); is_due = false) TLA(begin_tridiagonal)(team, d);
    for (; is_due; is_due = false) TLA(solve_all_leaves)(team, d);
}

// Step 4.
TLA_INLINE void TLA(sort_spectrum)(tla_team team, TLA(division) d, tla_matrix w, TLA_SPACE int *info) {
    const TLA_SPACE tla_real *values = TLA(reals_in)(d, TLA_ROW_DIAGONAL), *scales = TLA(reals_in)(d, TLA_ROW_SCALES);
    TLA_SPACE tla_real *sorted = TLA(reals_in)(d, TLA_ROW_Z);
    TLA_SPACE int *order = TLA(integers_in)(d, TLA_ROW_ORDER);
    TLA(sort_indices)(team, values, d.n, order);
    bool unconverged = false;
    for (int i = tla_rank(team); i < d.n; i += tla_size(team)) {
        sorted[i] = tla_mul(values[order[i]], scales[TLA_TRIDIAGONAL_UP]);
        unconverged |= TLA(integers_in)(d, TLA_ROW_UNCONVERGED)[i] != 0;
    }
    tla_sync();
    const tla_real left_over = TLA_P(team_any)(team, unconverged) ? TLA_P(infinity)() : 0;
    const TLA_P(scaling) scaling = TLA(scaling_of_a)(d);
    const tla_real unit = TLA_P(scaling_for)(TLA_P(as_bits)(tla_mul(scales[TLA_LARGEST_OF_A], scaling.down))).down;
    TLA(report_spectrum)(team, sorted, scaling.up, unit, left_over, w, info);
}

// Step 5 works on any share of the columns, in the place that U had.
TLA_INLINE tla_matrix TLA(growing_vectors)(TLA(division) d, tla_range cols) {
    return TLA(columns_of)(TLA(square)(d, 0), cols.from, cols.to);
}

// They start as Z's, in the order of their eigenvalues.
TLA_INLINE void TLA(gather_vectors)(tla_team team, TLA(division) d, tla_range cols) {
    const tla_matrix x = TLA(growing_vectors)(d, cols), z = TLA(vectors_after)(d, tla_merge_levels(d.n));
    const tla_operand sorted = TLA(picked)(tla_plain(z), TLA(integers_in)(d, TLA_ROW_ORDER) + cols.from, x.cols);
    const tla_spread s = tla_spread_over(team, d.n, TLA_WIDTH);
    for (int col = s.row * TLA_WIDTH; col < x.cols; col += s.row_step * TLA_WIDTH)
        for (int row = s.col; row < d.n; row += s.col_step) {
            tla_vector columns[TLA_WIDTH];
            TLA(fetch_square)(&sorted, col, row, columns);
            TLA(store_columns)(x, row, col, columns);
        }
    tla_sync();
}

// Applies the block of reflectors that comes after `done` others, from the last to the first.
TLA_INLINE void TLA(reflect_vectors)(tla_team team, TLA(division) d, int done, tla_range cols) {
    const TLA(reduction) r = TLA(reduction_of)(d);
    const int j = (tla_reflector_blocks(d.n) - 1 - done) * TLA_QR_BLOCK;
    const tla_matrix reflectors = tla_block(r.a, j, j + 1, tla_min(TLA_QR_BLOCK, d.n - 2 - j), d.n - j - 1);
    const tla_matrix below = TLA(rows_of)(TLA(growing_vectors)(d, cols), j + 1, d.n);
    TLA(apply_reflectors)(team, reflectors, true, r.tau + j, false, below);
}

TLA_INLINE void TLA(deliver_vectors)(tla_team team, TLA(division) d, tla_range cols) {
    const tla_matrix x = TLA(growing_vectors)(d, cols), v = TLA(columns_of)(d.v, cols.from, cols.to);
    const bool graded = TLA(is_graded)(d);
    TLA(undo_arrangement)(team, x, TLA(integers_in)(d, TLA_ROW_ARRANGEMENT), TLA(only_if)(graded, v));
    TLA(orient)(team, graded ? v : x, v);
}

// Only a full panel has anything left to update.
TLA_FUNCTION void TLA(tridiagonalize)(tla_team team, TLA(division) d) {
    const TLA(reduction) r = TLA(reduction_of)(d);
    for (int panel = 0; panel < tla_tridiagonal_panels(d.n); panel++) {
        TLA(reduce_panel)(team, &r, panel);
        TLA(update_rest)(team, &r, panel, TLA_MAKE(tla_range){0, TLA(rows_after)(&r, panel)});
    }
}

TLA_FUNCTION void TLA(eigh_divide)(tla_team team, tla_matrix a, tla_matrix w, tla_matrix v, TLA_SPACE tla_real *work,
                                   TLA_SPACE int *info) {
    const TLA(division) d = TLA(division_of)(a.rows, v, work);
    const tla_range all = {0, d.n};
    const TLA_RP(bits) largest =
        TLA_P(team_largest)(team, TLA(load_symmetric)(team, a, TLA_UPPER, all, TLA(loaded)(d)));
    TLA(accept)(team, d, a, TLA_P(from_bits)(largest), w, info);
    if (!TLA(is_accepted)(d)) return;

    const TLA(reduction) r = TLA(reduction_of)(d);
    TLA(begin_reduction)(team, &r, TLA_MAKE(tla_range){0, r.a.rows}, TLA(scaling_of_a)(d).down);
    TLA(tridiagonalize)(team, d);
    TLA(begin_spectrum)(team, d);
    for (int level = 0; level < (r.graded ? 0 : tla_merge_levels(d.n)); level++) TLA(merge_level)(team, d, level);
    TLA(iterate_tridiagonal)(team, d, r.graded ? tla_iteration_rounds(d.n) : 0);
    TLA(sort_spectrum)(team, d, w, info);
    if (!v.data) return;

    TLA(gather_vectors)(team, d, all);
    for (int done = 0; done < tla_reflector_blocks(d.n); done++) TLA(reflect_vectors)(team, d, done, all);
    TLA(deliver_vectors)(team, d, all);
}
