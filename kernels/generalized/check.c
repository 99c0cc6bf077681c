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
    const wide v_t = adjoint(v);
    return norm(minus(times(v_t, times(m, v)), expected)) / (m.rows * norm(m) * norm(times(v_t, v)));
}

static long double generalized_residual(const answer *r) {
    const wide w = r->out[0], v = r->out[2];
    if (!is_ascending(w)) return INFINITY;
    return worse(congruence_residual(symmetric_part(input(r, "a")), v, diagonal_of(w)),
                 congruence_residual(symmetric_part(input(r, "b")), v, identity_like(v)));
}

// clang-format off
#define PENCIL {"a", "general", FACTORISED}, {"b", "definite", DOMINANT | FACTORISED}, {"w"}, {"info"}

static check_routine routines[] = {
    {"generalized_jacobi", "tla_eigh_generalized", generalized_jacobi, generalized_residual,
     {PENCIL, {"v", .role = SENSITIVE | FORM_REQUIRED}},
     "TEAM(eigh_generalized)(team, a, b, w, v, work, info)", .work = "tla_eigh_generalized_work_size(n)",
     .most_n = 40, .notes = TLA_EIGH_CLOSE},
    {"generalized_tridiagonal", "tla_eigh_generalized", generalized_tridiagonal, generalized_residual,
     {PENCIL, {"v", .role = SENSITIVE}},
     "TEAM(eigh_generalized_tridiagonal)(team, a, b, w, v, work, info)",
     .work = "tla_eigh_generalized_tridiagonal_work_size(n)", .most_n = 80, .notes = TLA_EIGH_CLOSE},
    {0}};
// clang-format on

const check_suite generalized_checks[] = {{routines}, {0}};
