// LDL' and what is built on it, under check.
#include "../../tools/check/registration.h"

#define LDL_OF(x) ((x)[0] && (x)[1] && (x)[2] ? &(tla_ldl_factor){*(x)[0], *(x)[1], *(x)[2]} : NULL)

static tla_status ldl(tla_context *ctx, const tla_array *const *x) { return tla_ldl(ctx, LDL_OF(x), x[3]); }

static long double ldl_residual(const answer *r) {
    const wide f = r->out[0], l = unit_lower(f), d = mirrored_lower(adjoint(f)), pivots = r->out[1];
    const wide permuted = pivoted(pivots, adjoint(pivoted(pivots, mirrored_lower(input(r, "a")))));
    return factor_residual(permuted, times(l, times(d, probed(adjoint(l)))));
}

static tla_status ldl_solve(tla_context *ctx, const tla_array *const *x) {
    return tla_ldl_solve(ctx, LDL_OF(x), x[3], x[4]);
}

static long double ldl_solve_residual(const answer *r) {
    return solve_residual(mirrored_lower(r->original), r->out[0], input(r, "b"));
}

static tla_status solve_symmetric(tla_context *ctx, const tla_array *const *x) {
    return tla_solve_symmetric(ctx, x[0], x[1], x[2], x[3]);
}

static long double solve_symmetric_residual(const answer *r) {
    return solve_residual(mirrored_lower(input(r, "a")), r->out[0], input(r, "b"));
}

static tla_status ldl_inertia(tla_context *ctx, const tla_array *const *x) {
    return tla_ldl_inertia(ctx, LDL_OF(x), x[3]);
}

// By the sign changes of D's leading minors. The first row of a pair may have a zero one, which counts as positive.
// A faint pivot may count as zero in place of its sign.
static long double ldl_inertia_residual(const answer *r) {
    const wide f = input(r, "f->a");
    long double ratio = 1, signs[2] = {0}, faint = 0;
    for (int j = 0; j < f.rows; j++) {
        const long double off = j > 0 ? modulus(entry_at(f, j - 1, j)) : 0;
        ratio = *at(f, j, j) - (off == 0 ? 0 : ratio == 0 ? INFINITY : off * off / ratio);
        signs[ratio < 0]++;
        faint += r->p->ill_conditioned && fabsl(*at(f, j, j)) < norm(mirrored_lower(r->original)) / 1024;
    }
    const long double positive = *at(r->out[0], 0, 0), negative = *at(r->out[0], 1, 0), zero = *at(r->out[0], 2, 0);
    return positive > signs[0] || negative > signs[1] || zero > faint || positive + negative + zero != f.rows;
}

static tla_status ldl_solve_backward(tla_context *ctx, const tla_array *const *x) {
    return tla_ldl_solve_backward(ctx, LDL_OF(x), x[3], x[4], x[5], x[6]);
}

// A db = dx, and dA is the lower triangle that has the symmetric part of -db x'.
static long double ldl_backward_residual(const answer *r) {
    const wide da = r->out[0], db = r->out[1], x_t = adjoint(input(r, "x"));
    const long double error =
        norm(symmetric_part(plus(da, times(db, x_t)))) + norm(minus(da, lower_with_real_diagonal(da)));
    return worse(solve_residual(mirrored_lower(r->original), db, input(r, "dx")),
                 error / (db.cols * norm(db) * norm(x_t)));
}

// clang-format off
#define LDL_IN {"f->a", "ldl:f->a", DOMINANT | PAIRED}, {"f->piv", "ldl:f->piv", PIVOTS}, {"f->info", "ldl:f->info"}
#define LDL_FORM "MAKE(FORM(ldl)){f_a, f_piv, f_info}"

static check_routine routines[] = {
    {"ldl", "tla_ldl", ldl, ldl_residual, {{"f->a"}, {"f->piv", .role = PIVOTS}, {"f->info"}, {"a", "indefinite"}},
     "TEAM(ldl)(team, " LDL_FORM ", a, work)", .work = "tla_ldl_work_size(n)"},
    {"ldl_solve", "tla_ldl_solve", ldl_solve, ldl_solve_residual, {LDL_IN, SOLVES("b", "x")},
     "TEAM(ldl_solve)(team, " LDL_FORM ", b, x)"},
    {"ldl_inertia", "tla_ldl_inertia", ldl_inertia, ldl_inertia_residual, {LDL_IN, {"counts"}},
     "TEAM(ldl_inertia)(team, " LDL_FORM ", counts)"},
    {"solve_symmetric", "tla_solve_symmetric", solve_symmetric, solve_symmetric_residual,
     {{"a", "indefinite"}, SOLVES("b", "x"), {"info"}}},
    {"ldl_solve_backward", "tla_ldl_solve_backward", ldl_solve_backward, ldl_backward_residual,
     {LDL_IN, {"x", "b"}, {"dx", "dx"}, {"da"}, {"db", .role = FORM_APART}},
     "TEAM(ldl_solve_backward)(team, " LDL_FORM ", x, dx, da, db, work)", .work = "tla_solve_backward_work_size(n, k)"},
    {0}};

// Several panels, with pairs across their edges.
static const pinned_size sizes[] = {{{139, 139, 19, 1}}, {{0}}};
// clang-format on

const check_suite ldl_checks[] = {{routines, sizes}, {0}};
