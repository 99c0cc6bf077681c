// The one blocked substitution behind LU, Cholesky, QR and every solve.

// Solves TX = B in place for a lower triangle of at most TLA_PANEL rows, each work-item with whole columns of X in
// registers. With `sideways`, a constant, x holds X'.
TLA_INLINE void TLA(solve_leaf)(tla_team team, tla_operand t, tla_matrix x, const bool sideways) {
    TLA_LOCAL tla_real *triangle = TLA_P(take)(&team, TLA_PANEL * TLA_PANEL);
    TLA(stage)(team, triangle, TLA_PANEL, &t, 1);
    tla_sync();
    const tla_operand source = tla_plain(x);
    const int n = t.rows, k = sideways ? x.rows : x.cols;
    for (int col = tla_rank(team) * TLA_WIDTH; col < k; col += tla_size(team) * TLA_WIDTH) {
        tla_vector rows[TLA_PANEL];
        TLA_UNROLL
        for (int i = 0; i < TLA_PANEL; i++) {
            if (!sideways) rows[i] = i < n ? tla_load_lanes(tla_at(x, i, col), 0, k - col) : tla_splat(0);
            if (sideways && i % TLA_WIDTH == 0) TLA(fetch_columns)(&source, col, i, rows + i);
        }
        TLA_UNROLL
        for (int i = 0; i < TLA_PANEL; i++) {
            if (i >= n) continue;
            TLA_UNROLL
            for (int j = 0; j < TLA_PANEL; j++)
                if (j < i) rows[i] = tla_vfma(-tla_splat(triangle[i * TLA_PANEL + j]), rows[j], rows[i]);
            if (!(t.form & TLA_UNIT)) rows[i] /= tla_splat(triangle[i * TLA_PANEL + i]);
        }
        TLA_UNROLL
        for (int i = 0; i < TLA_PANEL; i++) {
            if (!sideways && i < n) tla_store_lanes(tla_at(x, i, col), 0, k - col, rows[i]);
            if (sideways && i % TLA_WIDTH == 0) TLA(store_columns)(x, col, i, rows + i);
        }
    }
    tla_sync();
}

// Solves TX = B in place, where T is a triangle of `triangle` in the given form; the rest of it is never read.
TLA_FUNCTION void TLA(substitute)(tla_team team, tla_matrix triangle, int form, tla_matrix x) {
    const int n = x.rows;
    tla_operand t = tla_formed(triangle, form);
    if (n > 0 && !(form & TLA_UPPER) != !(form & TLA_TRANSPOSED)) {
        // Back substitution is forward substitution with the unknowns numbered from the end.
        t = TLA(reversed)(t);
        x = TLA(strided_view)(tla_at(x, n - 1, 0), n, x.cols, -x.stride);
    }
    for (int first = 0; first < n; first += TLA_PANEL) {
        const int done = tla_min(first + TLA_PANEL, n), span = tla_span(done), last = tla_min(done + span, n);
        TLA(solve_leaf)
        (team, tla_part(t, first, first, done - first, done - first), TLA(rows_of)(x, first, done), false);
        if (done < n)
            TLA(product)
            (team, TLA(rows_of)(x, done, last), tla_part(t, done, done - span, last - done, span),
             tla_plain(TLA(rows_of)(x, done - span, done)), TLA_SUBTRACT);
    }
}

// Solves with the triangle in the form `first` and then, unless that is 0, in the form `second`.
TLA_INLINE void TLA(substitute_twice)(tla_team team, tla_matrix t, int first, int second, tla_matrix x) {
    // A loop has one call site, which PoCL compiles much faster than two.
    for (int pass = 0; pass < (second ? 2 : 1); pass++) TLA(substitute)(team, t, pass ? second : first, x);
}

// The same from b into x, or zeros if the triangle's factorisation failed.
TLA_FUNCTION void TLA(solve_triangles)(tla_team team, tla_matrix t, int first, int second, bool failed, tla_matrix b,
                                       tla_matrix x) {
    if (failed) {
        TLA(fill)(team, x, 0, 0);
    } else {
        TLA(bring)(team, b, x);
        TLA(substitute_twice)(team, t, first, second, x);
    }
}

// lower_solve and upper_solve: no factorisation has looked at this triangle yet. Returns the info.
TLA_FUNCTION int TLA(checked_solve)(tla_team team, tla_matrix t, int form, tla_matrix y, tla_matrix z) {
    const int bad = TLA(first_bad_diagonal)(team, t, false);
    TLA(solve_triangles)(team, t, form, 0, bad != 0, y, z);
    return bad;
}
