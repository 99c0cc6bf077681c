// Norms, condition estimates and refined solves under check.
#include "../../tools/check/registration.h"

static tla_status norm_one(tla_context *ctx, const tla_array *const *x) {
    return tla_norm(ctx, x[0], x[1], TLA_NORM_ONE);
}
static tla_status norm_inf(tla_context *ctx, const tla_array *const *x) {
    return tla_norm(ctx, x[0], x[1], TLA_NORM_INF);
}
static tla_status norm_max(tla_context *ctx, const tla_array *const *x) {
    return tla_norm(ctx, x[0], x[1], TLA_NORM_MAX);
}
static tla_status norm_frobenius(tla_context *ctx, const tla_array *const *x) {
    return tla_norm(ctx, x[0], x[1], TLA_NORM_FROBENIUS);
}

static long double norm_residual(const answer *r, long double exact) {
    return relative(fabsl(*r->out[0].entries - exact), exact * sqrtl(input(r, "a").rows));
}

static long double norm_one_residual(const answer *r) { return norm_residual(r, one_norm(input(r, "a"))); }
static long double norm_inf_residual(const answer *r) { return norm_residual(r, one_norm(adjoint(input(r, "a")))); }
static long double norm_max_residual(const answer *r) { return norm_residual(r, largest(input(r, "a"))); }
static long double norm_frobenius_residual(const answer *r) { return norm_residual(r, frobenius_norm(input(r, "a"))); }

static tla_status lu_rcond(tla_context *ctx, const tla_array *const *x) {
    return tla_lu_rcond(ctx, LU_OF(x), x[3], x[4]);
}
static tla_status cho_rcond(tla_context *ctx, const tla_array *const *x) {
    return tla_cho_rcond(ctx, CHOLESKY_OF(x), x[2], x[3]);
}
static tla_status qr_rcond(tla_context *ctx, const tla_array *const *x) { return tla_qr_rcond(ctx, QR_OF(x), x[3]); }

// Of the upper triangle of u's first rows.
static wide inverse_of_upper(wide u) {
    const wide x_t = identity_like(u);
    for (int col = 0; col < u.cols; col++)
        for (int i = col; i >= 0; i--) {
            const wide_complex known = sum_of_products(u.pool, at(u, i, i + 1), at(x_t, col, i + 1), col - i);
            set_entry(x_t, col, i, (entry_at(x_t, col, i) - known) / entry_at(u, i, i));
        }
    return transpose(x_t);
}

// An estimate is never much below the truth, and here not ten times above it.
static long double estimate_residual(const answer *r, long double norm_of_a, wide inverse) {
    const long double ratio = *r->out[0].entries * norm_of_a * one_norm(inverse);
    return ratio > 0.5L && ratio < 10 ? 0 : INFINITY;
}

static long double lu_rcond_residual(const answer *r) {
    const wide f = input(r, "f->a"), l = unit_lower(f);
    return estimate_residual(r, *input(r, "norm").entries,
                             times(inverse_of_upper(f), adjoint(inverse_of_upper(adjoint(l)))));
}

static long double cho_rcond_residual(const answer *r) {
    const wide x = inverse_of_upper(adjoint(input(r, "f->l")));
    return estimate_residual(r, *input(r, "norm").entries, times(x, adjoint(x)));
}

static long double qr_rcond_residual(const answer *r) {
    const wide f = input(r, "f->a");
    return estimate_residual(r, one_norm(upper(f)), inverse_of_upper(f));
}

static tla_status solve_refined(tla_context *ctx, const tla_array *const *x) {
    return tla_solve_refined(ctx, x[0], x[1], x[2], x[3], x[4], x[5]);
}

static long double solve_refined_residual(const answer *r) {
    return worse(solve_residual(input(r, "a"), r->out[0], input(r, "b")), largest(r->out[2]));
}

// A backward error is rounding noise, which a device without the same bits need not repeat.
static long double solve_refined_bound(const answer *r) { return 50 * r->out[0].rows * (1 + largest(r->out[0])); }

// clang-format off
#define NORM_OF(source) {{"a", source}, {"norm"}}
#define NORM_TRAITS .any_size = true, .rescales = true
#define GIVEN_NORM(source) {"norm", source, DOMINANT}
#define RCOND_WORK .work = "tla_rcond_work_size(n)"

static check_routine routines[] = {
    {"norm_one", "tla_norm", norm_one, norm_one_residual, NORM_OF("general"), NORM_TRAITS},
    {"norm_inf", "tla_norm", norm_inf, norm_inf_residual, NORM_OF("definite"), NORM_TRAITS},
    {"norm_max", "tla_norm", norm_max, norm_max_residual, NORM_OF("tall"), NORM_TRAITS},
    {"norm_frobenius", "tla_norm", norm_frobenius, norm_frobenius_residual, NORM_OF("tall"),
     "TEAM(norm)(team, a, norm, TLA_NORM_FROBENIUS)", NORM_TRAITS},
    {"lu_rcond", "tla_lu_rcond", lu_rcond, lu_rcond_residual, {LU_IN, GIVEN_NORM("norm_one:norm"), {"rcond"}},
     "TEAM(lu_rcond)(team, " LU_FORM ", norm, rcond, work)", RCOND_WORK},
    {"cho_rcond", "tla_cho_rcond", cho_rcond, cho_rcond_residual, {CHOLESKY_IN, GIVEN_NORM("norm_inf:norm"), {"rcond"}},
     "TEAM(cho_rcond)(team, " CHOLESKY_FORM ", norm, rcond, work)", RCOND_WORK},
    {"qr_rcond", "tla_qr_rcond", qr_rcond, qr_rcond_residual, {QR_IN, {"rcond"}},
     "TEAM(qr_rcond)(team, " QR_FORM ", rcond, work)", RCOND_WORK},
    {"solve_refined", "tla_solve_refined", solve_refined, solve_refined_residual,
     {{"a", "general", FACTORISED}, SOLVES("b", "x"), {"rcond"}, {"error", .role = NOISE}, {"info"}},
     .bound = solve_refined_bound, .most_n = 71, .rescales = true},
    {0}};

// A norm's tree of tiles, and more columns than it holds at once.
static const pinned_size sizes[] = {{{3, 4201, 1, 1}, "sound"}, {{267, 267, 3, 1}, "sound"}, {{0}}};
// clang-format on

const check_suite condition_checks[] = {{routines, sizes}, {0}};
