// The generalised eigenproblem under check.
#include "../../tools/check/registration.h"

static tla_status generalized_jacobi(tla_context *ctx, const tla_array *const *x) {
    return tla_eigh_generalized(ctx, x[0], x[1], x[2], x[4], x[3], TLA_EIGH_JACOBI);
}

static tla_status generalized_tridiagonal(tla_context *ctx, const tla_array *const *x) {
    return tla_eigh_generalized(ctx, x[0], x[1], x[2], x[4], x[3], TLA_EIGH_TRIDIAGONAL);
}

// Of V'MV = expected. V'V is as large as B's inverse, which the errors grow with.
static long double congruence_residual(wide m, wide v, wide expected) {
    const wide v_t = transpose(v);
    return norm(minus(times(v_t, times(m, v)), expected)) / (m.rows * norm(m) * norm(times(v_t, v)));
}

static long double generalized_residual(const answer *r) {
    const wide w = r->out[0], v = r->out[2];
    for (int i = 1; i < w.rows; i++)
        if (*at(w, i, 0) < *at(w, i - 1, 0)) return INFINITY;
    return worse(congruence_residual(symmetric_part(input(r, "general")), v, diagonal_of(w)),
                 congruence_residual(symmetric_part(input(r, "definite")), v, identity_like(v)));
}

// clang-format off
#define PENCIL {"a", "nn", IN | FACTORISED, "general"}, {"b", "nn", IN | DOMINANT | FACTORISED, "definite"}, \
               {"w", "n1", OUT}, INFO_OUT

static const check_routine routines[] = {
    {"generalized_jacobi", "tla_eigh_generalized", generalized_jacobi, generalized_residual,
     {PENCIL, {"v", "nn", OUT | OPTIONAL | SENSITIVE | FORM_REQUIRED, .replaces = "a"}},
     "TEAM(eigh_generalized)(team, a, b, w, v, work, info)", .work = "tla_eigh_generalized_work_size(n)",
     .most_n = 40, .notes = TLA_EIGH_CLOSE},
    {"generalized_tridiagonal", "tla_eigh_generalized", generalized_tridiagonal, generalized_residual,
     {PENCIL, {"v", "nn", OUT | OPTIONAL | SENSITIVE, .replaces = "a"}},
     "TEAM(eigh_generalized_tridiagonal)(team, a, b, w, v, work, info)",
     .work = "tla_eigh_generalized_tridiagonal_work_size(n)", .most_n = 80, .notes = TLA_EIGH_CLOSE},
    {0}};
// clang-format on

const check_suite generalized_checks[] = {{routines}, {0}};
