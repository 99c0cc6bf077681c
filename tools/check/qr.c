// QR and least squares under check.
#include "routine.h"

static tla_status qr(tla_context *ctx, const tla_array *const *x) { return tla_qr(ctx, QR_OF(x), x[3]); }

// X = QX or Q'X, one reflector at a time.
static wide reflected(wide factor, wide tau, bool transposed, wide x) {
    const wide columns = transpose(x), reflectors = transpose(factor);
    for (int done = 0; done < tau.rows; done++) {
        const int j = transposed ? done : tau.rows - 1 - done;
        long double *v = at(reflectors, j, 0);
        v[j] = 1;
        for (int col = 0; col < x.cols; col++) {
            long double *c = at(columns, col, 0), dot = 0;
            for (int i = j; i < x.rows; i++) dot += v[i] * c[i];
            for (int i = j; i < x.rows; i++) c[i] -= *at(tau, j, 0) * dot * v[i];
        }
    }
    return transpose(columns);
}

// The reflectors must turn A into R, and each must be orthogonal.
static long double reflectors_residual(const answer *r, wide a) {
    long double distortion = 0;
    for (int j = 0; j < r->out[1].rows; j++) {
        const long double tau = *at(r->out[1], j, 0);
        long double squares = 1;
        for (int i = j + 1; i < a.rows; i++) squares += *at(r->out[0], i, j) * *at(r->out[0], i, j);
        distortion = worse(distortion, fabsl(tau * (tau * squares - 2)));
    }
    return worse(distortion / a.rows, factor_residual(reflected(r->out[0], r->out[1], true, a), upper(r->out[0])));
}

static long double qr_residual(const answer *r) { return reflectors_residual(r, input(r, "tall")); }
static long double qr_wide_residual(const answer *r) { return reflectors_residual(r, input(r, "tall'")); }

static tla_status qr_pivoted(tla_context *ctx, const tla_array *const *x) {
    return tla_qr_pivoted(ctx, QR_OF(x), x[3], x[4]);
}

// R's diagonal must not grow by more than its norms' errors, which may reach half the digits.
static long double qr_pivoted_residual(const answer *r) {
    const wide a = input(r, "tall"), permutation = zeros(r->pool, a.cols, a.cols), factor = r->out[0];
    for (int j = 0; j < a.cols; j++) {
        const int from = (int)*at(r->out[3], j, 0);
        if (from < 0 || from >= a.cols ||
            (j > 0 && fabsl(*at(factor, j, j)) > 1.01L * fabsl(*at(factor, j - 1, j - 1))))
            return INFINITY;
        *at(permutation, from, j) = 1;
    }
    return norm(transpose(permutation)) > 1 ? INFINITY : reflectors_residual(r, times(a, permutation));
}

static long double q_residual(const answer *r, bool transposed, wide b) {
    return factor_residual(reflected(input(r, "qr:f->a"), input(r, "qr:f->tau"), transposed, b), r->out[0]);
}

static tla_status qr_apply(tla_context *ctx, const tla_array *const *x) {
    return tla_qr_apply(ctx, QR_OF(x), x[3], x[4], 0);
}
static tla_status qr_apply_t(tla_context *ctx, const tla_array *const *x) {
    return tla_qr_apply(ctx, QR_OF(x), x[3], x[4], 1);
}
static tla_status qr_q(tla_context *ctx, const tla_array *const *x) { return tla_qr_q(ctx, QR_OF(x), x[3]); }

static long double qr_apply_residual(const answer *r) { return q_residual(r, false, input(r, "tall_b")); }
static long double qr_apply_t_residual(const answer *r) { return q_residual(r, true, input(r, "tall_b")); }

static long double qr_q_residual(const answer *r) {
    const wide identity = scaled(0, input(r, "tall"));
    for (int j = 0; j < identity.cols; j++) *at(identity, j, j) = 1;
    return q_residual(r, false, identity);
}

static tla_status qr_solve(tla_context *ctx, const tla_array *const *x) {
    return tla_qr_solve(ctx, QR_OF(x), x[3], x[4]);
}

static tla_status lstsq(tla_context *ctx, const tla_array *const *x) { return tla_lstsq(ctx, x[0], x[1], x[2], x[3]); }

// What is left of B must be orthogonal to A's columns.
static long double least_squares_residual(const answer *r) {
    const wide a = input(r, "tall"), b = input(r, "tall_b"), x = r->out[0];
    return norm(times(transpose(a), minus(b, times(a, x)))) / (norm(transpose(a)) * (norm(a) * norm(x) + norm(b)));
}

static tla_status qr_gram_solve(tla_context *ctx, const tla_array *const *x) {
    return tla_qr_gram_solve(ctx, QR_OF(x), x[3], x[4]);
}

static long double qr_gram_solve_residual(const answer *r) {
    const wide a = input(r, "tall");
    return solve_residual(times(transpose(a), a), r->out[0], input(r, "b"));
}

// clang-format off
#define QR_OUT(shape) {"f->a", shape, OUT, .replaces = "a"}, {"f->tau", "n1", OUT | FORM_POINTER}, \
                      {"f->info", "11", OUT | INFO}
#define QR_WORK "tla_qr_work_size(m, n > k ? n : k)"

const check_routine qr_routines[] = {
    {"qr", "tla_qr", qr, qr_residual,
     {QR_OUT("mn"), {"a", "mn", IN | FACTORISED, "tall"}},
     "TEAM(qr)(team, " QR_FORM ", a)",
     "LANE(qr)(m, n, a, f_a, f_tau, f_info)", QR_WORK, .rescales = true},
    {"qr_solve", "tla_qr_solve", qr_solve, least_squares_residual,
     {QR_IN, {"b", "mk", IN | FORM_OVERWRITES, "tall_b"}, {"x", "nk", OUT, .replaces = "b"}},
     "TEAM(qr_solve)(team, " QR_FORM ", b, x)",
     "LANE(qr_solve)(m, n, k, f_a, f_tau, *f_info, b, x)", QR_WORK, .tall = true, .rescales = true},
    {"qr_gram_solve", "tla_qr_gram_solve", qr_gram_solve, qr_gram_solve_residual,
     {QR_IN, SOLVES("b", "x")},
     "TEAM(qr_gram_solve)(team, " QR_FORM ", b, x)", .tall = true},
    {"lstsq", "tla_lstsq", lstsq, least_squares_residual,
     {{"a", "mn", IN | FACTORISED, "tall"}, {"b", "mk", IN, "tall_b"}, {"x", "nk", OUT, .replaces = "b"}, INFO_OUT},
     .tall = true, .rescales = true},
    {0}};

#define TIMES_Q QR_IN, {"b", "mk", IN, "tall_b"}, {"x", "mk", OUT, .replaces = "b"}

const check_routine pivoted_routines[] = {
    {"qr_wide", "tla_qr", qr, qr_wide_residual,
     {QR_OUT("nm"), {"a", "nm", IN | FACTORISED, "tall'"}},
     "TEAM(qr)(team, " QR_FORM ", a)", .work = "tla_qr_work_size(n, m)", .rescales = true},
    {"qr_pivoted", "tla_qr_pivoted", qr_pivoted, qr_pivoted_residual,
     {QR_OUT("mn"), {"order", "n1", OUT | PIVOTS}, {"a", "mn", IN | FACTORISED, "tall"}},
     "TEAM(qr_pivoted)(team, " QR_FORM ", order, a)", .work = "tla_qr_pivoted_work_size(n)", .rescales = true},
    {"qr_apply", "tla_qr_apply", qr_apply, qr_apply_residual,
     {TIMES_Q},
     "TEAM(qr_apply)(team, " QR_FORM ", b, x, 0)",
     "LANE(qr_apply)(m, n, k, f_a, f_tau, *f_info, b, x, 0)", .rescales = true},
    {"qr_apply_t", "tla_qr_apply", qr_apply_t, qr_apply_t_residual,
     {TIMES_Q}, .rescales = true},
    {"qr_q", "tla_qr_q", qr_q, qr_q_residual,
     {QR_IN, {"q", "mn", OUT | ANY_COLS}},
     "TEAM(qr_q)(team, " QR_FORM ", q)", .rescales = true},
    {0}};
// clang-format on
