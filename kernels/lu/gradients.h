// LU's gradients: a solve's, as ../triangular/gradients.h describes, and dA += dlog A^-T for the logarithm of |det A|.

// W = A' \ dX, and dB += W.
TLA_FUNCTION void TLA(lu_pull_back)(tla_team team, TLA(lu) f, bool mirrored, tla_matrix dx, tla_matrix w,
                                    tla_matrix db) {
    TLA(lu_solve_stored)(team, f, mirrored, TLA_ADJOINT, dx, w);
    TLA_WHEN (db.data != 0) TLA(accumulate)(team, w, db);
}

TLA_FUNCTION void TLA(lu_solve_backward)(tla_team team, TLA(lu) f, bool mirrored, tla_matrix x, tla_matrix dx,
                                         tla_matrix da, tla_matrix db, TLA_SPACE tla_entry *work) {
    if (TLA(lu_failed)(team, f)) return;
    const tla_matrix w = TLA(view)(work, x.rows, x.cols);
    TLA(lu_pull_back)(team, f, mirrored, dx, w, db);
    TLA(subtract_outer)(team, w, x, mirrored ? TLA_TRANSPOSED : 0, da, TLA(all_rows)(f.a));
}

// These rows of dA += dlog A^-T. `work` is n x n.
TLA_FUNCTION void TLA(lu_logdet_backward)(tla_team team, TLA(lu) f, tla_real dlog, tla_matrix da,
                                          TLA_SPACE tla_entry *work, tla_range own) {
    if (TLA(lu_failed)(team, f) || !da.data || own.from >= own.to) return;
    const tla_matrix inverse = TLA(columns_of)(TLA(view)(work, da.rows, da.rows), own.from, own.to);
    TLA(lu_inverse)(team, f, inverse, own.from);
    TLA(deposit)(team, tla_formed(inverse, TLA_ADJOINT), dlog, TLA(rows_of)(da, own.from, own.to), TLA_ADD);
    tla_sync();
}

// The public forms. `work` holds tla_solve_backward_work_size(n, k) or tla_lu_logdet_backward_work_size(n) elements.

TLA_INLINE void TLA(team_lu_solve_backward)(tla_team team, TLA(lu) f, tla_matrix x, tla_matrix dx, tla_matrix da,
                                            tla_matrix db, TLA_SPACE tla_entry *work) {
    TLA_SHAPES(TLA_IS(f.a, n, n) && TLA_IS(x, n, k) && TLA_IS(dx, n, k) && TLA_MAY_BE(da, n, n) &&
               TLA_MAY_BE(db, n, k));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &x, &dx, &da, &db, &work}}))
        TLA(lu_solve_backward)(team, f, false, x, dx, da, db, work);
    tla_barrier();
}

TLA_INLINE void TLA(team_lu_logdet_backward)(tla_team team, TLA(lu) f, tla_real dlog, tla_matrix da,
                                             TLA_SPACE tla_entry *work) {
    TLA_SHAPES(TLA_IS(f.a, n, n) && TLA_MAY_BE(da, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &da, &work}}))
        TLA(lu_logdet_backward)(team, f, dlog, da, work, TLA(all_rows)(f.a));
    tla_barrier();
}
