// AV = BV diag(w) with V'BV = I, as an ordinary eigenproblem:
//
//   1. Factor B = LL'.
//   2. Form C = L^-1 A L'^-1, as L^-1 (L^-1 A)'.
//   3. Solve CZ = Z diag(w).
//   4. V = L'^-1 Z, and orient its columns.
//
// A failed factor has a zero on its diagonal. Then C is not finite, and step 3 fills the results with NaN.

typedef struct {
    tla_matrix l, c;
    TLA_SPACE tla_entry *work;  // for step 3, and before that for L^-1 A
} TLA(pencil);

TLA_INLINE TLA(pencil) TLA(pencil_in)(int n, TLA_SPACE tla_entry *work) {
    const tla_matrix l = TLA(carve)(&work, n, n), c = TLA(carve)(&work, n, n);
    const TLA(pencil) p = {l, c, work};
    return p;
}

TLA_INLINE tla_matrix TLA(half_reduced)(TLA(pencil) p) { return TLA(view)(p.work, p.l.rows, p.l.rows); }

// Step 2 in some columns, from the left and then from the right. It starts from A's Hermitian part in half_reduced.
TLA_INLINE void TLA(reduce_side)(tla_team team, TLA(pencil) p, bool right, tla_range cols) {
    const tla_matrix once = TLA(half_reduced)(p), own = TLA(columns_of)(right ? p.c : once, cols.from, cols.to);
    TLA_WHEN (right) TLA(spell_out)(team, tla_formed(TLA(rows_of)(once, cols.from, cols.to), TLA_ADJOINT), own);
    TLA(substitute)(team, p.l, TLA_LOWER, own);
}

// Steps 1 and 2. Returns whether B is definite.
TLA_FUNCTION bool TLA(reduce_pencil)(tla_team team, TLA(pencil) p, tla_matrix a, tla_matrix b) {
    const tla_range all = {0, a.rows};
    const int failed = TLA(cholesky_triangle)(team, p.l, b, true);
    TLA_WHEN (failed) TLA(fill)(team, p.l, 0, 0);
    TLA(load_symmetric)(team, a, 0, all, TLA(half_reduced)(p));
    tla_sync();
    TLA_ROLLED
    for (int side = 0; side < 2; side++) TLA(reduce_side)(team, p, side == 1, all);
    return !failed;
}

// Step 4, for any of V's columns.
TLA_FUNCTION void TLA(restore_pencil)(tla_team team, tla_matrix l, bool definite, tla_matrix v, TLA_SPACE int *info) {
    if (!definite && tla_rank(team) == 0) *info = TLA_EIGH_NOT_DEFINITE;
    TLA(substitute)(team, l, TLA_LOWER | TLA_ADJOINT, v);
    TLA(orient)(team, v, v);
}

TLA_INLINE void TLA(generalized_jacobi)(tla_team team, TLA(pencil) p, tla_matrix a, tla_matrix b, tla_real_matrix w,
                                        tla_matrix v, TLA_SPACE int *info) {
    const bool definite = TLA(reduce_pencil)(team, p, a, b);
    TLA(eigh_jacobi)(tla_one_subteam(team), p.c, w, v, TLA(half_reduced)(p), info);
    TLA(restore_pencil)(team, p.l, definite, v, info);
}

TLA_INLINE void TLA(generalized_divide)(tla_team team, TLA(pencil) p, tla_matrix a, tla_matrix b, tla_real_matrix w,
                                        tla_matrix v, TLA_SPACE int *info) {
    const bool definite = TLA(reduce_pencil)(team, p, a, b);
    TLA(eigh_divide)(team, p.c, w, v, p.work, info);
    TLA(restore_pencil)(team, p.l, definite, v, info);
}

// The public forms. w is n x 1, and v may be a.

// `work` holds tla_eigh_generalized_work_size(n) elements.
TLA_INLINE void TLA(team_eigh_generalized)(tla_team team, tla_matrix a, tla_matrix b, tla_real_matrix w, tla_matrix v,
                                           TLA_SPACE tla_entry *work, TLA_SPACE int *info) {
    TLA_SHAPES(TLA_IS(a, n, n) && TLA_IS(b, n, n) && TLA_IS(w, n, 1) && TLA_IS(v, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&a, &b, &w, &v, &work, &info}}))
        TLA(generalized_jacobi)(team, TLA(pencil_in)(a.rows, work), a, b, w, v, info);
    tla_barrier();
}

// `work` holds tla_eigh_generalized_tridiagonal_work_size(n) elements, and v may be tla_none_f64().
TLA_INLINE void TLA(team_eigh_generalized_tridiagonal)(tla_team team, tla_matrix a, tla_matrix b, tla_real_matrix w,
                                                       tla_matrix v, TLA_SPACE tla_entry *work, TLA_SPACE int *info) {
    TLA_SHAPES(TLA_IS(a, n, n) && TLA_IS(b, n, n) && TLA_IS(w, n, 1) && TLA_MAY_BE(v, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&a, &b, &w, &v, &work, &info}}))
        TLA(generalized_divide)(team, TLA(pencil_in)(a.rows, work), a, b, w, v, info);
    tla_barrier();
}
