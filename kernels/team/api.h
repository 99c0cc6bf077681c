// The public team routines; docs/kernel-api.md describes them. TLA(team_lu) is tla_team_lu_f32, tla_team_lu_f64 and,
// for operands in local memory, tla_team_lu_local_f32 and tla_team_lu_local_f64.
//
// All work-items call a routine with the same arguments. It waits for what they wrote before, and they all see its
// results on return.

// LU

TLA_INLINE void TLA(team_lu)(tla_team team, TLA(lu) f, tla_matrix a) {
    if (tla_enter(team, (tla_arguments){{&f, &a}})) TLA(lu_factor)(team, f, a);
    tla_barrier();
}

TLA_INLINE void TLA(team_lu_solve)(tla_team team, TLA(lu) f, tla_matrix b, tla_matrix x) {
    if (tla_enter(team, (tla_arguments){{&f, &b, &x}})) TLA(lu_solve)(team, f, false, b, x);
    tla_barrier();
}

TLA_INLINE void TLA(team_lu_solve_t)(tla_team team, TLA(lu) f, tla_matrix b, tla_matrix x) {
    if (tla_enter(team, (tla_arguments){{&f, &b, &x}})) TLA(lu_solve)(team, f, true, b, x);
    tla_barrier();
}

// `inverse` must not overlap the factor.
TLA_INLINE void TLA(team_lu_inverse)(tla_team team, TLA(lu) f, tla_matrix inverse) {
    if (tla_enter(team, (tla_arguments){{&f, &inverse}})) TLA(lu_inverse)(team, f, inverse, 0);
    tla_barrier();
}

TLA_INLINE void TLA(team_lu_det)(tla_team team, TLA(lu) f, TLA_SPACE tla_real *det) {
    if (tla_enter(team, (tla_arguments){{&f, &det}})) TLA(lu_determinant)(team, f, det, 0, 0);
    tla_barrier();
}

TLA_INLINE void TLA(team_lu_logdet)(tla_team team, TLA(lu) f, TLA_SPACE tla_real *sign, TLA_SPACE tla_real *logdet) {
    if (tla_enter(team, (tla_arguments){{&f, &sign, &logdet}})) TLA(lu_determinant)(team, f, 0, sign, logdet);
    tla_barrier();
}

// Cholesky and triangles

TLA_INLINE void TLA(team_cholesky)(tla_team team, TLA(cholesky) f, tla_matrix a) {
    if (tla_enter(team, (tla_arguments){{&f, &a}})) TLA(cholesky_factor)(team, f, a, true);
    tla_barrier();
}

TLA_INLINE void TLA(team_cholesky_lower)(tla_team team, TLA(cholesky) f, tla_matrix a) {
    if (tla_enter(team, (tla_arguments){{&f, &a}})) TLA(cholesky_factor)(team, f, a, false);
    tla_barrier();
}

TLA_INLINE void TLA(team_cholesky_from)(tla_team team, TLA(cholesky) f, tla_matrix l) {
    if (tla_enter(team, (tla_arguments){{&f, &l}})) TLA(cholesky_adopt)(team, f, l);
    tla_barrier();
}

TLA_INLINE void TLA(solve_on_factor)(tla_team team, TLA(cholesky) f, int first, int second, tla_matrix b,
                                     tla_matrix x) {
    if (tla_enter(team, (tla_arguments){{&f, &b, &x}}))
        TLA(solve_triangles)(team, f.l, first, second, *f.info != 0, b, x);
    tla_barrier();
}

TLA_INLINE void TLA(team_cho_solve)(tla_team team, TLA(cholesky) f, tla_matrix b, tla_matrix x) {
    TLA(solve_on_factor)(team, f, TLA_LOWER, TLA_LOWER | TLA_TRANSPOSED, b, x);
}

TLA_INLINE void TLA(team_tri_lower)(tla_team team, TLA(cholesky) f, tla_matrix b, tla_matrix x) {
    TLA(solve_on_factor)(team, f, TLA_LOWER, 0, b, x);
}

TLA_INLINE void TLA(team_tri_upper_t)(tla_team team, TLA(cholesky) f, tla_matrix b, tla_matrix x) {
    TLA(solve_on_factor)(team, f, TLA_LOWER | TLA_TRANSPOSED, 0, b, x);
}

TLA_INLINE void TLA(team_cho_logdet)(tla_team team, TLA(cholesky) f, TLA_SPACE tla_real *logdet) {
    if (tla_enter(team, (tla_arguments){{&f, &logdet}})) TLA(cho_logdet)(team, f, logdet);
    tla_barrier();
}

TLA_INLINE void TLA(team_lower_solve)(tla_team team, tla_matrix l, tla_matrix y, tla_matrix z, TLA_SPACE int *info) {
    if (tla_enter(team, (tla_arguments){{&l, &y, &z, &info}}))
        TLA(report)(team, info, TLA(checked_solve)(team, l, TLA_LOWER, y, z));
    tla_barrier();
}

TLA_INLINE void TLA(team_upper_solve)(tla_team team, tla_matrix u, tla_matrix y, tla_matrix z, TLA_SPACE int *info) {
    if (tla_enter(team, (tla_arguments){{&u, &y, &z, &info}}))
        TLA(report)(team, info, TLA(checked_solve)(team, u, TLA_UPPER, y, z));
    tla_barrier();
}

// Gradients. Pass tla_none_f64() for one that is not wanted. `work` holds tla_solve_backward_work_size(n, k) or
// tla_cholesky_backward_work_size(n) elements.

TLA_INLINE void TLA(team_lower_solve_backward)(tla_team team, tla_matrix l, tla_matrix z, tla_matrix dz, tla_matrix dl,
                                               tla_matrix dy, TLA_SPACE tla_real *work) {
    if (tla_enter(team, (tla_arguments){{&l, &z, &dz, &dl, &dy, &work}}))
        TLA(triangle_backward)(team, l, TLA_LOWER, z, dz, dl, dy, work);
    tla_barrier();
}

TLA_INLINE void TLA(team_upper_solve_backward)(tla_team team, tla_matrix u, tla_matrix z, tla_matrix dz, tla_matrix du,
                                               tla_matrix dy, TLA_SPACE tla_real *work) {
    if (tla_enter(team, (tla_arguments){{&u, &z, &dz, &du, &dy, &work}}))
        TLA(triangle_backward)(team, u, TLA_UPPER, z, dz, du, dy, work);
    tla_barrier();
}

TLA_INLINE void TLA(team_lu_solve_backward)(tla_team team, TLA(lu) f, tla_matrix x, tla_matrix dx, tla_matrix da,
                                            tla_matrix db, TLA_SPACE tla_real *work) {
    if (tla_enter(team, (tla_arguments){{&f, &x, &dx, &da, &db, &work}}))
        TLA(lu_solve_backward)(team, f, x, dx, da, db, work);
    tla_barrier();
}

TLA_INLINE void TLA(team_cho_solve_backward)(tla_team team, TLA(cholesky) f, tla_matrix x, tla_matrix dx, tla_matrix dl,
                                             tla_matrix db, TLA_SPACE tla_real *work) {
    if (tla_enter(team, (tla_arguments){{&f, &x, &dx, &dl, &db, &work}}))
        TLA(cho_solve_backward)(team, f, x, dx, dl, db, work);
    tla_barrier();
}

TLA_INLINE void TLA(team_cho_logdet_backward)(tla_team team, TLA(cholesky) f, tla_real dlogdet, tla_matrix dl) {
    if (tla_enter(team, (tla_arguments){{&f, &dl}})) TLA(cho_logdet_backward)(team, f, dlogdet, dl);
    tla_barrier();
}

TLA_INLINE void TLA(team_cholesky_backward)(tla_team team, TLA(cholesky) f, tla_matrix dl, tla_matrix da,
                                            TLA_SPACE tla_real *work) {
    if (tla_enter(team, (tla_arguments){{&f, &dl, &da, &work}})) TLA(cholesky_backward)(team, f, true, dl, da, work);
    tla_barrier();
}

TLA_INLINE void TLA(team_cholesky_lower_backward)(tla_team team, TLA(cholesky) f, tla_matrix dl, tla_matrix da,
                                                  TLA_SPACE tla_real *work) {
    if (tla_enter(team, (tla_arguments){{&f, &dl, &da, &work}})) TLA(cholesky_backward)(team, f, false, dl, da, work);
    tla_barrier();
}

// QR. The factor's work holds tla_qr_work_size(m, max(n, k)) elements.

TLA_INLINE void TLA(team_qr)(tla_team team, TLA(qr) f, tla_matrix a) {
    if (tla_enter(team, (tla_arguments){{&f, &a}})) TLA(qr_factor)(team, f, a);
    tla_barrier();
}

// Leaves Q'B in b. x may be b's first n rows.
TLA_INLINE void TLA(team_qr_solve)(tla_team team, TLA(qr) f, tla_matrix b, tla_matrix x) {
    if (tla_enter(team, (tla_arguments){{&f, &b, &x}})) TLA(qr_solve)(team, f, b, x);
    tla_barrier();
}

TLA_INLINE void TLA(team_qr_gram_solve)(tla_team team, TLA(qr) f, tla_matrix b, tla_matrix x) {
    if (tla_enter(team, (tla_arguments){{&f, &b, &x}})) TLA(qr_gram_solve)(team, f, b, x);
    tla_barrier();
}

// Eigenproblems. w is n x 1, and v may be a.

// `work` holds tla_eigh_work_size(n) elements.
TLA_INLINE void TLA(team_eigh)(tla_team team, tla_matrix a, tla_matrix w, tla_matrix v, TLA_SPACE tla_real *work,
                               TLA_SPACE int *info) {
    if (tla_enter(team, (tla_arguments){{&a, &w, &v, &work, &info}})) TLA(eigh_jacobi)(team, a, w, v, work, info);
    tla_barrier();
}

// `work` holds tla_eigh_tridiagonal_work_size(n) elements, and v may be tla_none_f64().
TLA_INLINE void TLA(team_eigh_tridiagonal)(tla_team team, tla_matrix a, tla_matrix w, tla_matrix v,
                                           TLA_SPACE tla_real *work, TLA_SPACE int *info) {
    if (tla_enter(team, (tla_arguments){{&a, &w, &v, &work, &info}})) TLA(eigh_divide)(team, a, w, v, work, info);
    tla_barrier();
}

// Products and copies. A product's output must not overlap its inputs.

TLA_INLINE void TLA(team_block_sum)(tla_team team, tla_matrix u, tla_matrix v, tla_matrix g,
                                    TLA(block_sum_options) options) {
    if (tla_enter(team, (tla_arguments){{&u, &v, &g, &options}})) TLA(block_sum)(team, u, v, g, options);
    tla_barrier();
}

// `how` is a tla_mode, plus TLA_TRANSPOSE_A and TLA_TRANSPOSE_B as wanted.
TLA_INLINE void TLA(team_matmul)(tla_team team, tla_matrix a, tla_matrix b, tla_matrix c, int how) {
    const int a_form = how & TLA_TRANSPOSE_A ? TLA_TRANSPOSED : 0, b_form = how & TLA_TRANSPOSE_B ? TLA_TRANSPOSED : 0;
    if (tla_enter(team, (tla_arguments){{&a, &b, &c}}))
        TLA(product)(team, c, tla_formed(a, a_form), tla_formed(b, b_form), how & TLA_MODE_BITS);
    tla_barrier();
}

// d is n x 1, or tla_none_f64() for ones.
TLA_INLINE void TLA(team_diag_add)(tla_team team, tla_matrix a, tla_real scale, tla_matrix d) {
    if (tla_enter(team, (tla_arguments){{&a, &d}})) TLA(diag_add)(team, a, scale, d);
    tla_barrier();
}

TLA_INLINE void TLA(team_copy)(tla_team team, tla_matrix from, tla_matrix to) {
    if (tla_enter(team, (tla_arguments){{&from, &to}})) TLA(bring)(team, from, to);
    tla_barrier();
}

#if TLA_IN_GLOBAL

TLA_INLINE void TLA(team_copy_to_local)(tla_team team, tla_matrix from, TLA_L(matrix) to) {
    if (tla_enter(team, (tla_arguments){{&to}})) TLA_TO_LOCAL(copy)(team, from, to);
    tla_barrier();
}

TLA_INLINE void TLA(team_copy_from_local)(tla_team team, TLA_L(matrix) from, tla_matrix to) {
    if (tla_enter(team, (tla_arguments){{&from}})) TLA_FROM_LOCAL(copy)(team, from, to);
    tla_barrier();
}

TLA_INLINE void TLA(team_block_sum_to_local)(tla_team team, tla_matrix u, tla_matrix v, TLA_L(matrix) g,
                                             TLA(block_sum_options) options) {
    const int mode = options.accumulate ? TLA_ADD : TLA_SET;
    if (tla_enter(team, (tla_arguments){{&g}}))
        TLA_TO_LOCAL(product)(team, g, TLA(sum_left)(u, options), TLA(sum_right)(v, options), mode);
    tla_barrier();
}

#endif
