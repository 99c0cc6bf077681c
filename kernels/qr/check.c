// QR and least squares under check.
#include "../../tools/check/registration.h"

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

static tla_status lstsq_backward(tla_context *ctx, const tla_array *const *x) {
    return tla_lstsq_backward(ctx, x[0], x[1], x[2], x[3], x[4], x[5]);
}

// A'dB = dX, and dA + dB X' = (B - AX)Z' for the Z with AZ = dB.
static long double lstsq_backward_residual(const answer *r) {
    const wide a = input(r, "tall"), a_t = transpose(a), b = input(r, "tall_b"), x = input(r, "lstsq:x");
    const wide db = r->out[1], db_t = transpose(db), of_residual = plus(r->out[0], times(db, transpose(x)));
    const wide error = minus(times(of_residual, a_t), times(minus(b, times(a, x)), db_t));
    const long double size = norm(of_residual) * norm(a_t) + (norm(b) + norm(a) * norm(x)) * norm(db_t);
    return worse(solve_residual(a_t, db, input(r, "dx")), norm(error) / size) / a.rows;
}

// clang-format off
#define QR_OUT(shape) {"f->a", shape, OUT, .replaces = "a"}, {"f->tau", "n1", OUT | FORM_POINTER}, \
                      {"f->info", "11", OUT | INFO}
#define QR_WORK "tla_qr_work_size(m, n > k ? n : k)"

static const check_routine routines[] = {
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

static const check_routine any_shape[] = {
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

static const check_routine gradients[] = {
    {"lstsq_backward", "tla_lstsq_backward", lstsq_backward, lstsq_backward_residual,
     {{"a", "mn", IN, "tall"}, {"b", "mk", IN, "tall_b"}, {"x", "nk", IN, "lstsq:x"}, {"dx", "nk", IN, "dx"},
      {"da", "mn", GRADIENT}, {"db", "mk", GRADIENT}},
     "TEAM(lstsq_backward)(team, a, b, x, dx, da, db, work)", .work = "tla_lstsq_backward_work_size(m, n, k)",
     .most_n = 141, .tall = true},
    {0}};

// Both sides of TLA_QR_SMALL and of TLA_QR_BLOCK columns; wide blocks that become narrow; a panel too tall to hold.
static const pinned_size sizes[] = {
    {{64, 1024, 1, 1}, "sound"}, {{64, 1025, 3, 1}, "sound"}, {{32, 2100, 1, 1}, "sound"}, {{33, 2100, 2, 1}, "sound"},
    {{131, 701, 37, 1}, "sound"}, {{131, 701, 1, 1}, "sparse"}, {{11, 17001, 2, 1}, "sound"}, {{0}}};
// Whole blocks of reflectors in Q, and several panels of pivoted QR.
static const pinned_size any_shape_sizes[] = {{{67, 1001, 3, 1}, "sound"}, {{0}}};
static const pinned_size gradient_sizes[] = {{{139, 139, 19, 1}, "sound"}, {{0}}};
// clang-format on

const check_suite qr_checks[] = {{routines, sizes}, {any_shape, any_shape_sizes}, {gradients, gradient_sizes}, {0}};
