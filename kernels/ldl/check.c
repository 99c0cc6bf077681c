// LDL' and what is built on it, under check.
#include "../../tools/check/registration.h"

#define LDL_OF(x) ((x)[0] && (x)[1] && (x)[2] ? &(tla_ldl_factor){*(x)[0], *(x)[1], *(x)[2]} : NULL)

static wide indefinite(const answer *r) { return mirrored_lower(input(r, "indefinite")); }

static tla_status ldl(tla_context *ctx, const tla_array *const *x) { return tla_ldl(ctx, LDL_OF(x), x[3]); }

static long double ldl_residual(const answer *r) {
    const wide u = upper(r->out[0]), d = mirrored_lower(transpose(u));
    const wide identity = identity_like(d), l = plus(minus(r->out[0], u), identity), p = scaled(1, identity);
    for (int i = 0; i < p.rows; i++) {
        const int pivot = (int)*at(r->out[1], i, 0);
        if (pivot < i || pivot >= p.rows) return INFINITY;
        for (int j = 0; j < p.cols; j++) {
            const long double entry = *at(p, i, j);
            *at(p, i, j) = *at(p, pivot, j);
            *at(p, pivot, j) = entry;
        }
    }
    return factor_residual(times(times(p, indefinite(r)), transpose(p)), times(times(l, d), transpose(l)));
}

static tla_status ldl_solve(tla_context *ctx, const tla_array *const *x) {
    return tla_ldl_solve(ctx, LDL_OF(x), x[3], x[4]);
}

static tla_status solve_symmetric(tla_context *ctx, const tla_array *const *x) {
    return tla_solve_symmetric(ctx, x[0], x[1], x[2], x[3]);
}

static long double ldl_solve_residual(const answer *r) {
    return solve_residual(indefinite(r), r->out[0], input(r, "b"));
}

static tla_status ldl_inertia(tla_context *ctx, const tla_array *const *x) {
    return tla_ldl_inertia(ctx, LDL_OF(x), x[3]);
}

// By the sign changes of D's leading minors. The first row of a pair may have a zero one, which counts as positive.
// A faint pivot may count as zero in place of its sign.
static long double ldl_inertia_residual(const answer *r) {
    const wide f = input(r, "ldl:f->a");
    long double ratio = 1, signs[2] = {0}, faint = 0;
    for (int j = 0; j < f.rows; j++) {
        const long double off = j > 0 ? *at(f, j - 1, j) : 0;
        ratio = *at(f, j, j) - (off == 0 ? 0 : ratio == 0 ? INFINITY : off * off / ratio);
        signs[ratio < 0]++;
        faint += r->p->ill_conditioned && fabsl(*at(f, j, j)) < norm(indefinite(r)) / 1024;
    }
    const long double positive = *at(r->out[0], 0, 0), negative = *at(r->out[0], 1, 0), zero = *at(r->out[0], 2, 0);
    return positive > signs[0] || negative > signs[1] || zero > faint || positive + negative + zero != f.rows;
}

static tla_status ldl_solve_backward(tla_context *ctx, const tla_array *const *x) {
    return tla_ldl_solve_backward(ctx, LDL_OF(x), x[3], x[4], x[5], x[6]);
}

// A db = dx, and dA is the lower triangle that has the symmetric part of -db x'. The problem's b stands in for x.
static long double ldl_backward_residual(const answer *r) {
    const wide da = r->out[0], db = r->out[1], x_t = transpose(input(r, "b"));
    const long double error = norm(symmetric_part(plus(da, times(db, x_t)))) + norm(minus(da, lower(da)));
    return worse(solve_residual(indefinite(r), db, input(r, "dx")), error / (db.cols * norm(db) * norm(x_t)));
}

// clang-format off
#define LDL_IN {"f->a", "nn", IN | DOMINANT | PAIRED, "ldl:f->a"}, {"f->piv", "n1", IN | PIVOTS, "ldl:f->piv"}, \
               {"f->info", "11", IN | INFO, "ldl:f->info"}
#define LDL_FORM "MAKE(FORM(ldl)){f_a, f_piv, f_info}"

static const check_routine routines[] = {
    {"ldl", "tla_ldl", ldl, ldl_residual,
     {{"f->a", "nn", OUT, .replaces = "a"}, {"f->piv", "n1", OUT | PIVOTS}, {"f->info", "11", OUT | INFO},
      {"a", "nn", IN, "indefinite"}},
     "TEAM(ldl)(team, " LDL_FORM ", a, work)", .work = "tla_ldl_work_size(n)"},
    {"ldl_solve", "tla_ldl_solve", ldl_solve, ldl_solve_residual,
     {LDL_IN, SOLVES("b", "x")},
     "TEAM(ldl_solve)(team, " LDL_FORM ", b, x)"},
    {"ldl_inertia", "tla_ldl_inertia", ldl_inertia, ldl_inertia_residual,
     {LDL_IN, {"counts", "31", OUT | COUNTS}},
     "TEAM(ldl_inertia)(team, " LDL_FORM ", counts)"},
    {"solve_symmetric", "tla_solve_symmetric", solve_symmetric, ldl_solve_residual,
     {{"a", "nn", IN, "indefinite"}, SOLVES("b", "x"), INFO_OUT}},
    {"ldl_solve_backward", "tla_ldl_solve_backward", ldl_solve_backward, ldl_backward_residual,
     {LDL_IN, {"x", "nk", IN, "b"}, {"dx", "nk", IN, "dx"}, {"da", "nn", IN | OUT | OPTIONAL},
      {"db", "nk", IN | OUT | OPTIONAL | FORM_APART, .replaces = "dx"}},
     "TEAM(ldl_solve_backward)(team, " LDL_FORM ", x, dx, da, db, work)", .work = "tla_solve_backward_work_size(n, k)"},
    {0}};

// Several panels, with pairs across their edges.
static const pinned_size sizes[] = {{{139, 139, 19, 1}}, {{0}}};
// clang-format on

const check_suite ldl_checks[] = {{routines, sizes}, {0}};
