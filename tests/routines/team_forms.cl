// The workloads through the kernel API's team forms, one team a slab. With IN_LOCAL the slab is
// copied to local memory and back, guard words and all. This is both OpenCL C and, through plain_c.c, C.
#ifndef PRECISE  // an OpenCL build gets the headers as text before this file
#include "forms_prelude.h"
#include "operands.h"
#endif

#if IN_LOCAL
#define SPACE __local
#define FORM(name) PRECISE(name##_local)
#else
#define SPACE __global
#define FORM PRECISE
#endif
#define TEAM(name, ...) FORM(team_##name)(s->team, __VA_ARGS__)

typedef FORM(matrix) matrix;
typedef FORM(lu) lu_factor;
typedef FORM(cholesky) cholesky_factor;
typedef FORM(qr) qr_factor;

typedef struct {
    tla_team team;
    const __global slab_layout *layout;
    SPACE real *reals;
    SPACE int *integers;
} slab;

HELPER SPACE real *reals(const slab *s, enum operand i) { return s->reals + s->layout->place[i].offset; }
HELPER SPACE int *integers(const slab *s, enum operand i) { return s->integers + s->layout->place[i].offset; }
HELPER matrix view(const slab *s, enum operand i) {
    return FORM(strided_view)(reals(s, i), s->layout->place[i].rows, s->layout->place[i].cols,
                              s->layout->place[i].stride);
}
HELPER matrix top_rows(const slab *s, enum operand i) {
    const matrix whole = view(s, i);
    return FORM(block)(whole, 0, 0, view(s, GENERAL).rows, whole.cols);
}

HELPER void lu(const slab *s) {
    const lu_factor f = {view(s, FACTOR), integers(s, PIVOTS), integers(s, INFO)};
    TEAM(lu, f, view(s, GENERAL));
    TEAM(lu_solve, f, view(s, SQUARE_B), view(s, COLUMNS));
    TEAM(lu_solve_t, f, view(s, SQUARE_B), view(s, COLUMNS_2));
    TEAM(lu_inverse, f, view(s, INVERSE));
    TEAM(lu_det, f, reals(s, DETERMINANT));
    TEAM(lu_logdet, f, reals(s, SIGN), reals(s, LOGARITHM));
}

HELPER void cholesky(const slab *s) {
    const cholesky_factor f = {view(s, FACTOR), integers(s, INFO)}, lower = {view(s, FACTOR_2), integers(s, INFO_2)};
    const cholesky_factor given = {view(s, FACTOR_3), integers(s, INFO_3)};
    TEAM(cholesky, f, view(s, DEFINITE));
    TEAM(cholesky_lower, lower, lower.l);
    TEAM(cholesky_from, given, view(s, DEFINITE));
    TEAM(cho_solve, f, view(s, SQUARE_B), view(s, COLUMNS));
    TEAM(tri_lower, f, view(s, SQUARE_B), view(s, COLUMNS_2));
    TEAM(tri_upper_t, f, view(s, SQUARE_B), view(s, COLUMNS_3));
    TEAM(cho_logdet, f, reals(s, LOGARITHM));
}

HELPER void triangles(const slab *s) {
    TEAM(lower_solve, view(s, DEFINITE), view(s, SQUARE_B), view(s, COLUMNS), integers(s, INFO));
    TEAM(upper_solve, view(s, DEFINITE), view(s, COLUMNS_2), view(s, COLUMNS_2), integers(s, INFO_2));
}

HELPER void jacobi(const slab *s) {
    TEAM(eigh, view(s, GENERAL), view(s, EIGENVALUES), view(s, EIGENVECTORS), reals(s, WORK), integers(s, INFO));
}

HELPER void tridiagonal(const slab *s) {
    const matrix a = view(s, GENERAL);
    TEAM(eigh_tridiagonal, a, view(s, EIGENVALUES), view(s, EIGENVECTORS), reals(s, WORK), integers(s, INFO));
    TEAM(eigh_tridiagonal, a, view(s, EIGENVALUES_2), FORM(none)(), reals(s, WORK), integers(s, INFO_2));
}

HELPER void sums(const slab *s) {
    const FORM(block_sum_options) plain = {0, 0, 0, 0};
    const FORM(block_sum_options) options = {reals(s, WEIGHTS), integers(s, PICKS), s->layout->place[PICKS].rows, 1};
    const FORM(block_sum_options) weighted = {reals(s, WEIGHTS), 0, 0, 1};
    TEAM(block_sum, view(s, TALL), view(s, TALL_B), view(s, COLUMNS_2), weighted);
    TEAM(block_sum, view(s, TALL), view(s, TALL), view(s, SQUARE), plain);
    TEAM(block_sum, view(s, TALL), view(s, TALL_B), view(s, COLUMNS), options);
}

HELPER void qr(const slab *s) {
    const qr_factor f = {view(s, FACTOR), reals(s, TAU), reals(s, WORK), integers(s, INFO)};
    TEAM(qr, f, view(s, TALL));
    TEAM(copy, view(s, TALL_B), view(s, TALL_WORK));
    TEAM(qr_solve, f, view(s, TALL_WORK), view(s, COLUMNS));
    TEAM(qr_gram_solve, f, view(s, SQUARE_B), view(s, COLUMNS_2));
}

HELPER void products(const slab *s) {
    TEAM(matmul, view(s, GENERAL), view(s, SQUARE_B), view(s, COLUMNS), TLA_SET);
    TEAM(matmul, view(s, TALL), view(s, TALL_B), view(s, COLUMNS_2), TLA_SUBTRACT | TLA_TRANSPOSE_A);
    TEAM(matmul, view(s, DEFINITE), view(s, GENERAL), view(s, SQUARE), TLA_ADD | TLA_TRANSPOSE_B);
    TEAM(diag_add, view(s, SQUARE_2), 0.375f, top_rows(s, WEIGHTS));
    TEAM(diag_add, view(s, SQUARE_2), -3, FORM(none)());
}

HELPER void solve_gradients(const slab *s) {
    const matrix t = view(s, DEFINITE), x = top_rows(s, TALL_B), dx = view(s, SQUARE_B);
    const lu_factor f = {view(s, FACTOR), integers(s, PIVOTS), integers(s, INFO)};
    TEAM(lu, f, view(s, GENERAL));
    TEAM(lower_solve_backward, t, x, dx, view(s, GRADIENT), view(s, COLUMNS), reals(s, WORK));
    TEAM(upper_solve_backward, t, x, dx, view(s, GRADIENT_2), FORM(none)(), reals(s, WORK));
    TEAM(lu_solve_backward, f, x, dx, view(s, GRADIENT_3), view(s, COLUMNS_2), reals(s, WORK));
}

HELPER void cholesky_gradients(const slab *s) {
    const cholesky_factor f = {view(s, FACTOR), integers(s, INFO)};
    TEAM(cholesky, f, view(s, DEFINITE));
    TEAM(cho_solve_backward, f, top_rows(s, TALL_B), view(s, SQUARE_B), view(s, GRADIENT), view(s, COLUMNS),
         reals(s, WORK));
    TEAM(cho_logdet_backward, f, *reals(s, WEIGHTS), view(s, GRADIENT));
    TEAM(cholesky_backward, f, view(s, GENERAL), view(s, SQUARE), reals(s, WORK_2));
    TEAM(cholesky_lower_backward, f, view(s, GENERAL), view(s, SQUARE_2), reals(s, WORK_2));
}

HELPER void run(const slab *s, int family) {
    switch (family) {
    case LU: lu(s); break;
    case CHOLESKY: cholesky(s); break;
    case TRIANGLES: triangles(s); break;
    case JACOBI: jacobi(s); break;
    case SUMS: sums(s); break;
    case QR: qr(s); break;
    case TRIDIAGONAL: tridiagonal(s); break;
    case PRODUCTS: products(s); break;
    case SOLVE_GRADIENTS: solve_gradients(s); break;
    default: cholesky_gradients(s);
    }
}

__kernel void KERNEL(int family, const __global slab_layout *layout, __global void *all_reals,
                     __global int *all_integers, __local void *local_reals, __local void *local_integers) {
    TLA_TEAM(team);
    __global real *own_reals = (__global real *)all_reals + get_group_id(0) * (size_t)layout->reals;
    __global int *own_integers = all_integers + get_group_id(0) * (size_t)layout->integers;
#if IN_LOCAL
    const slab s = {team, layout, (__local real *)local_reals, (__local int *)local_integers};
    const PRECISE(matrix) outside = PRECISE(view)(own_reals, 1, layout->reals);
    const matrix inside = FORM(view)(s.reals, 1, layout->reals);
    for (int i = team.rank; i < layout->integers; i += team.size) s.integers[i] = own_integers[i];
    PRECISE(team_copy_to_local)(team, outside, inside);
    run(&s, family);
    PRECISE(team_copy_from_local)(team, inside, outside);
    for (int i = team.rank; i < layout->integers; i += team.size) own_integers[i] = s.integers[i];
#else
    const slab s = {team, layout, own_reals, own_integers};
    (void)local_reals, (void)local_integers;
    run(&s, family);
#endif
}
