// The gradients under check, each against the equation that defines it. Those hold for any forward result, so the
// problem's b stands in for one.
#include "routine.h"

static wide whole(wide a) { return a; }

// For a solve with A: A'db = dx, and dA is the part of -db x' that the solve reads.
static long double solve_gradient_residual(const answer *r, const char *matrix, wide (*part)(wide)) {
    const wide da = r->out[0], db = r->out[1], x_t = transpose(input(r, "b"));
    return worse(solve_residual(transpose(part(input(r, matrix))), db, input(r, "dx")),
                 norm(plus(da, part(times(db, x_t)))) / (db.cols * norm(db) * norm(x_t)));
}

static tla_status lower_backward(tla_context *ctx, const tla_array *const *x) {
    return tla_lower_solve_backward(ctx, x[0], x[1], x[2], x[3], x[4]);
}

static long double lower_residual(const answer *r) { return solve_gradient_residual(r, ANY_LOWER, lower); }

static tla_status upper_backward(tla_context *ctx, const tla_array *const *x) {
    return tla_upper_solve_backward(ctx, x[0], x[1], x[2], x[3], x[4]);
}

static long double upper_residual(const answer *r) { return solve_gradient_residual(r, ANY_UPPER, upper); }

static tla_status lu_backward(tla_context *ctx, const tla_array *const *x) {
    return tla_lu_solve_backward(ctx, LU_OF(x), x[3], x[4], x[5], x[6]);
}

static long double lu_residual(const answer *r) { return solve_gradient_residual(r, "general", whole); }

static tla_status lu_logdet_backward(tla_context *ctx, const tla_array *const *x) {
    return tla_lu_logdet_backward(ctx, LU_OF(x), x[3], x[4]);
}

static long double lu_logdet_residual(const answer *r) {
    const wide a = input(r, "general");
    return solve_residual(a, transpose(r->out[0]), scaled(*input(r, "scalar").entries, identity_like(a)));
}

static tla_status lstsq_backward(tla_context *ctx, const tla_array *const *x) {
    return tla_lstsq_backward(ctx, x[0], x[1], x[2], x[3], x[4], x[5]);
}

// A'dB = dX, and dA + dB X' = (B - AX)Z' for the Z with AZ = dB.
static long double lstsq_residual(const answer *r) {
    const wide a = input(r, "tall"), a_t = transpose(a), b = input(r, "tall_b"), x = input(r, "lstsq:x");
    const wide db = r->out[1], db_t = transpose(db), of_residual = plus(r->out[0], times(db, transpose(x)));
    const wide error = minus(times(of_residual, a_t), times(minus(b, times(a, x)), db_t));
    const long double size = norm(of_residual) * norm(a_t) + (norm(b) + norm(a) * norm(x)) * norm(db_t);
    return worse(solve_residual(a_t, db, input(r, "dx")), norm(error) / size) / a.rows;
}

static tla_status cho_solve_backward(tla_context *ctx, const tla_array *const *x) {
    return tla_cho_solve_backward(ctx, CHOLESKY_OF(x), x[2], x[3], x[4], x[5]);
}

// LL'db = dx, and dL = -tril((db x' + x db')L).
static long double cho_solve_residual(const answer *r) {
    const wide l = input(r, "cholesky:f->l"), db = r->out[1], outer = times(db, transpose(input(r, "b")));
    const wide error = plus(r->out[0], lower(times(plus(outer, transpose(outer)), l)));
    return worse(solve_residual(times(l, transpose(l)), db, input(r, "dx")),
                 norm(error) / (l.rows * norm(outer) * norm(l)));
}

static tla_status cho_logdet_backward(tla_context *ctx, const tla_array *const *x) {
    return tla_cho_logdet_backward(ctx, CHOLESKY_OF(x), x[2], x[3]);
}

static long double cho_logdet_residual(const answer *r) {
    const wide l = input(r, "cholesky:f->l"), exact = identity_like(l), dlogdet = input(r, "scalar");
    for (int i = 0; i < l.rows; i++) *at(exact, i, i) = 2 * *dlogdet.entries / *at(l, i, i);
    return largest(minus(r->out[0], exact)) / largest(exact);
}

static tla_status cholesky_backward(tla_context *ctx, const tla_array *const *x) {
    return tla_cholesky_backward(ctx, CHOLESKY_OF(x), x[2], x[3]);
}

static tla_status cholesky_lower_backward(tla_context *ctx, const tla_array *const *x) {
    return tla_cholesky_lower_backward(ctx, CHOLESKY_OF(x), x[2], x[3]);
}

// The gradient G of a symmetric input makes 2 L'GL the symmetric matrix whose lower triangle is that of L'dL.
static long double symmetric_gradient_residual(const answer *r, wide g) {
    const wide l = input(r, "cholesky:f->l"), l_t = transpose(l), dl = lower(input(r, "general"));
    const wide error = minus(scaled(2, times(l_t, times(g, l))), mirrored_lower(times(l_t, dl)));
    return norm(error) / (l.rows * norm(l_t) * (norm(g) * norm(l) + norm(dl)));
}

static long double cholesky_residual(const answer *r) { return symmetric_gradient_residual(r, r->out[0]); }

static long double cholesky_lower_residual(const answer *r) {
    const wide da = r->out[0];
    return norm(minus(da, lower(da))) / norm(da) + symmetric_gradient_residual(r, symmetric_part(da));
}

// clang-format off
#define GRADIENT (IN | OUT | OPTIONAL)
#define OF_SOLVE(x, dx, da, db) {x, "nk", IN, "b"}, {dx, "nk", IN, "dx"}, {da, "nn", GRADIENT}, \
                                {db, "nk", GRADIENT | FORM_APART, .replaces = (dx)}
#define OF_FACTOR CHOLESKY_IN, {"dl", "nn", IN, "general"}, {"da", "nn", GRADIENT | FORM_APART, .replaces = "dl"}
#define SOLVE_WORK "tla_solve_backward_work_size(n, k)"
#define FACTOR_WORK "tla_cholesky_backward_work_size(n)"

const check_routine gradient_routines[] = {
    {"lower_solve_backward", "tla_lower_solve_backward", lower_backward, lower_residual,
     {{"l", "nn", IN | DOMINANT, ANY_LOWER}, OF_SOLVE("z", "dz", "dl", "dy")},
     "TEAM(lower_solve_backward)(team, l, z, dz, dl, dy, work)", .work = SOLVE_WORK},
    {"upper_solve_backward", "tla_upper_solve_backward", upper_backward, upper_residual,
     {{"u", "nn", IN | DOMINANT, ANY_UPPER}, OF_SOLVE("z", "dz", "du", "dy")},
     "TEAM(upper_solve_backward)(team, u, z, dz, du, dy, work)", .work = SOLVE_WORK},
    {"lu_solve_backward", "tla_lu_solve_backward", lu_backward, lu_residual,
     {LU_IN, OF_SOLVE("x", "dx", "da", "db")},
     "TEAM(lu_solve_backward)(team, " LU_FORM ", x, dx, da, db, work)", .work = SOLVE_WORK},
    {"lu_logdet_backward", "tla_lu_logdet_backward", lu_logdet_backward, lu_logdet_residual,
     {LU_IN, {"dlog", "11", IN, "scalar"}, {"da", "nn", GRADIENT}},
     "TEAM(lu_logdet_backward)(team, " LU_FORM ", *dlog, da, work)", .work = "tla_lu_logdet_backward_work_size(n)"},
    {"lstsq_backward", "tla_lstsq_backward", lstsq_backward, lstsq_residual,
     {{"a", "mn", IN, "tall"}, {"b", "mk", IN, "tall_b"}, {"x", "nk", IN, "lstsq:x"}, {"dx", "nk", IN, "dx"},
      {"da", "mn", GRADIENT}, {"db", "mk", GRADIENT}},
     "TEAM(lstsq_backward)(team, a, b, x, dx, da, db, work)", .work = "tla_lstsq_backward_work_size(m, n, k)",
     .most_n = 141, .tall = true},
    {"cho_solve_backward", "tla_cho_solve_backward", cho_solve_backward, cho_solve_residual,
     {CHOLESKY_IN, OF_SOLVE("x", "dx", "dl", "db")},
     "TEAM(cho_solve_backward)(team, " CHOLESKY_FORM ", x, dx, dl, db, work)", .work = SOLVE_WORK},
    {"cho_logdet_backward", "tla_cho_logdet_backward", cho_logdet_backward, cho_logdet_residual,
     {CHOLESKY_IN, {"dlogdet", "11", IN, "scalar"}, {"dl", "nn", GRADIENT}},
     "TEAM(cho_logdet_backward)(team, " CHOLESKY_FORM ", *dlogdet, dl)"},
    {"cholesky_backward", "tla_cholesky_backward", cholesky_backward, cholesky_residual,
     {OF_FACTOR},
     "TEAM(cholesky_backward)(team, " CHOLESKY_FORM ", dl, da, work)", .work = FACTOR_WORK},
    {"cholesky_lower_backward", "tla_cholesky_lower_backward", cholesky_lower_backward, cholesky_lower_residual,
     {OF_FACTOR},
     "TEAM(cholesky_lower_backward)(team, " CHOLESKY_FORM ", dl, da, work)", .work = FACTOR_WORK},
    {0}};
// clang-format on
