// The gradient of F = f(A), by Daleckii and Krein's formula: dA += V (D o V'SV) V', where S is dF's Hermitian part, and
// D has the divided differences of f between the eigenvalues. It divides by no gap that could vanish.
//
// It starts as F does. Then come three steps, which several teams can share.

// These rows of T = SV.
TLA_FUNCTION void TLA(project_gradient)(tla_team team, TLA(eigenpairs) p, tla_matrix df, tla_range own) {
    const tla_matrix s = TLA(work_square)(p, 0), t = TLA(work_square)(p, 1);
    TLA(load_symmetric)(team, df, 0, own, s);
    tla_sync();
    TLA(product)(team, TLA(rows_of)(t, own.from, own.to), tla_plain(TLA(rows_of)(s, own.from, own.to)), tla_plain(p.v),
                 TLA_SET);
}

// These rows of C = D o V'T, and of U = CV'.
TLA_FUNCTION void TLA(weigh_gradient)(tla_team team, TLA(eigenpairs) p, TLA_RV(function) function, tla_range own) {
    const tla_matrix c = TLA(rows_of)(TLA(work_square)(p, 0), own.from, own.to), t = TLA(work_square)(p, 1);
    TLA(product)(team, c, tla_formed(TLA(columns_of)(p.v, own.from, own.to), TLA_ADJOINT), tla_plain(t), TLA_SET);
    const tla_spread s = tla_spread_over(team, c.cols, TLA_WIDTH);
    for (int row = s.row; row < c.rows; row += s.row_step)
        for (int col = s.col; col < c.cols; col += s.col_step) {
            const int i = own.from + row, count = c.cols - col;
            const tla_reals weights = TLA_RV(divided_difference)(function, tla_rsplat(p.w[i]), tla_rsplat(p.values[i]),
                                                                 TLA_R(load_lanes)(p.w + col, 0, count),
                                                                 TLA_R(load_lanes)(p.values + col, 0, count));
            TLA_SPACE tla_entry *entries = tla_at(c, row, col);
            tla_store_lanes(entries, 0, count, tla_vscaled(weights, tla_load_lanes(entries, 0, count)));
        }
    tla_sync();
    TLA(product)(team, TLA(rows_of)(TLA(work_square)(p, 2), own.from, own.to), tla_plain(c),
                 tla_formed(p.v, TLA_ADJOINT), TLA_SET);
}

// dA += VU, from these columns of its lower triangle.
TLA_FUNCTION void TLA(add_gradient)(tla_team team, TLA(eigenpairs) p, tla_matrix da, tla_range own) {
    const tla_matrix lower = TLA(trapezoid)(TLA(work_square)(p, 1), own), u = TLA(work_square)(p, 2);
    TLA(product)(team, lower, tla_plain(TLA(rows_of)(p.v, own.from, p.v.rows)),
                 tla_plain(TLA(columns_of)(u, own.from, own.to)), TLA_SET | TLA_LOWER);
    TLA(make_diagonal_real)(team, lower);
    TLA(add_symmetric)(team, lower, 1, da, own);
    tla_sync();
}

TLA_FUNCTION void TLA(function_backward)(tla_team team, tla_matrix a, TLA_RV(function) function, tla_matrix df,
                                         tla_matrix da, TLA(eigenpairs) p) {
    const tla_range all = TLA(all_rows)(a);
    TLA(find_eigenpairs)(team, a, p);
    TLA(evaluate)(team, p, function, true);
    TLA(project_gradient)(team, p, df, all);
    TLA(weigh_gradient)(team, p, function, all);
    TLA(add_gradient)(team, p, da, all);
}

// The public form. da may be df, and `work` is as large as the function's.
TLA_INLINE void TLA(team_symmetric_function_backward)(tla_team team, tla_matrix a, int function, tla_real power,
                                                      tla_matrix df, tla_matrix da, TLA_SPACE tla_entry *work) {
    TLA_SHAPES(TLA_IS(a, n, n) && TLA_IS(df, n, n) && TLA_MAY_BE(da, n, n));
    const TLA_RV(function) chosen = {function, power};
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&a, &df, &da, &work}}) && da.data)
        TLA(function_backward)(team, a, chosen, df, da, TLA(eigenpairs_in)(a.rows, work));
    tla_barrier();
}
