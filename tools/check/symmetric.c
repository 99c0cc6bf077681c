// LDL', the update of a Cholesky factor and the generalised eigenproblem under check.
#include "routine.h"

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

// V is columns of L, so that it scales as L does, and can be taken out again however ill-conditioned that is.
#define SOME_OF_L "cholesky:f->l*"

static long double update_residual(wide smaller, wide v, wide larger) {
    return factor_residual(times(larger, transpose(larger)),
                           plus(times(smaller, transpose(smaller)), times(v, transpose(v)))) /
           sqrtl(v.cols);
}

static tla_status cholesky_update(tla_context *ctx, const tla_array *const *x) {
    return tla_cholesky_update(ctx, CHOLESKY_OF(x), x[2], TLA_ADD);
}

static long double cholesky_update_residual(const answer *r) {
    return update_residual(input(r, "cholesky:f->l"), input(r, SOME_OF_L), r->out[0]);
}

static tla_status cholesky_downdate(tla_context *ctx, const tla_array *const *x) {
    return tla_cholesky_update(ctx, CHOLESKY_OF(x), x[2], TLA_SUBTRACT);
}

static long double cholesky_downdate_residual(const answer *r) {
    return update_residual(r->out[0], input(r, SOME_OF_L), input(r, "cholesky_update:f->l"));
}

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
#define LDL_IN {"f->a", "nn", IN | DOMINANT | PAIRED, "ldl:f->a"}, {"f->piv", "n1", IN | PIVOTS, "ldl:f->piv"}, \
               {"f->info", "11", IN | INFO, "ldl:f->info"}
#define LDL_FORM "MAKE(FORM(ldl)){f_a, f_piv, f_info}"

const check_routine ldl_routines[] = {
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

#define UPDATES(l, info) {"f->l", "nn", IN | OUT | DOMINANT, l}, {"f->info", "11", IN | OUT | INFO, info}, \
                         {"v", "nk", IN | FORM_OVERWRITES, SOME_OF_L}
#define UPDATE_FORMS(mode) "TEAM(cholesky_update)(team, " CHOLESKY_FORM ", v, " mode ", work)", \
                           "LANE(cholesky_update)(n, k, f_l, f_info, v, " mode ")", "tla_cholesky_update_work_size(n)"

const check_routine update_routines[] = {
    {"cholesky_update", "tla_cholesky_update", cholesky_update, cholesky_update_residual,
     {UPDATES("cholesky:f->l", "cholesky:f->info")}, UPDATE_FORMS("TLA_ADD")},
    {"cholesky_downdate", "tla_cholesky_update", cholesky_downdate, cholesky_downdate_residual,
     {UPDATES("cholesky_update:f->l", "cholesky_update:f->info")}, UPDATE_FORMS("TLA_SUBTRACT")},
    {0}};

#define PENCIL {"a", "nn", IN | FACTORISED, "general"}, {"b", "nn", IN | DOMINANT | FACTORISED, "definite"}, \
               {"w", "n1", OUT}, INFO_OUT

const check_routine generalized_routines[] = {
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
