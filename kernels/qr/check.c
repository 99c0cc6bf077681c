// QR and least squares under check.
#include "../../tools/check/registration.h"

static tla_status qr(tla_context *ctx, const tla_array *const *x) { return tla_qr(ctx, QR_OF(x), x[3]); }

// QX or Q'X, one reflector I - tau vv' at a time.
static wide reflected(wide factor, wide taus, bool transposed, wide x) {
    const wide columns = transpose(x), v = transpose(factor);
    for (int j = 0; j < taus.rows; j++) set_entry(v, j, j, 1);
    const wide v_t = conjugated(v);
    for (int done = 0; done < taus.rows; done++) {
        const int j = transposed ? done : taus.rows - 1 - done;
        const wide_complex tau = transposed ? (wide_complex)conjl(entry_at(taus, j, 0)) : entry_at(taus, j, 0);
        for (int col = 0; col < x.cols; col++) {
            wide_real *c = at(columns, col, j);
            add_multiple(x.pool, -tau * sum_of_products(x.pool, at(v_t, j, j), c, x.rows - j), at(v, j, j), c,
                         x.rows - j);
        }
    }
    return transpose(columns);
}

// The reflectors must take A to an R with a real diagonal, and each must be orthogonal.
static long double reflectors_residual(const answer *r, wide a) {
    const wide factor = r->out[0], taus = r->out[1];
    long double distortion = 0;
    for (int j = 0; j < taus.rows; j++) {
        if (entry_at(factor, j, j) != *at(factor, j, j)) return INFINITY;
        long double squares = 1;
        for (int i = j + 1; i < a.rows; i++) squares += squared_modulus(entry_at(factor, i, j));
        distortion = worse(distortion, fabsl(squared_modulus(entry_at(taus, j, 0)) * squares - 2 * *at(taus, j, 0)));
    }
    return worse(distortion / a.rows, factor_residual(upper(factor), reflected(factor, taus, true, probed(a))));
}

static long double qr_residual(const answer *r) { return reflectors_residual(r, input(r, "a")); }

static tla_status qr_pivoted(tla_context *ctx, const tla_array *const *x) {
    return tla_qr_pivoted(ctx, QR_OF(x), x[3], x[4]);
}

// R's diagonal must not grow by more than its norms' errors, which may reach half the digits.
static long double qr_pivoted_residual(const answer *r) {
    const wide a = input(r, "a"), factor = r->out[0], order = r->out[3];
    const wide permuted = zeros(r->pool, a.rows, a.cols), uses = zeros(r->pool, a.cols, 1);
    for (int j = 1; j < a.rows && j < a.cols; j++)
        if (fabsl(*at(factor, j, j)) > 1.01L * fabsl(*at(factor, j - 1, j - 1))) return INFINITY;
    for (int j = 0; j < a.cols; j++) {
        const int from = (int)*at(order, j, 0);
        if (from < 0 || from >= a.cols || ++*at(uses, from, 0) > 1) return INFINITY;
        for (int i = 0; i < a.rows; i++) set_entry(permuted, i, j, entry_at(a, i, from));
    }
    return reflectors_residual(r, permuted);
}

static long double q_residual(const answer *r, bool transposed, wide b) {
    return factor_residual(r->out[0], reflected(input(r, "f->a"), input(r, "f->tau"), transposed, probed(b)));
}

static tla_status qr_apply(tla_context *ctx, const tla_array *const *x) {
    return tla_qr_apply(ctx, QR_OF(x), x[3], x[4], 0);
}
static tla_status qr_apply_t(tla_context *ctx, const tla_array *const *x) {
    return tla_qr_apply(ctx, QR_OF(x), x[3], x[4], 1);
}
static tla_status qr_q(tla_context *ctx, const tla_array *const *x) { return tla_qr_q(ctx, QR_OF(x), x[3]); }

static long double qr_apply_residual(const answer *r) { return q_residual(r, false, input(r, "b")); }
static long double qr_apply_t_residual(const answer *r) { return q_residual(r, true, input(r, "b")); }

static long double qr_q_residual(const answer *r) {
    return q_residual(r, false, unit_lower(zeros(r->pool, r->out[0].rows, r->out[0].cols)));
}

static tla_status qr_solve(tla_context *ctx, const tla_array *const *x) {
    return tla_qr_solve(ctx, QR_OF(x), x[3], x[4]);
}

static long double qr_solve_residual(const answer *r) {
    return least_squares_residual(r->original, r->out[0], input(r, "b"));
}

static tla_status lstsq(tla_context *ctx, const tla_array *const *x) { return tla_lstsq(ctx, x[0], x[1], x[2], x[3]); }

static long double lstsq_residual(const answer *r) {
    return least_squares_residual(input(r, "a"), r->out[0], input(r, "b"));
}

static tla_status qr_gram_solve(tla_context *ctx, const tla_array *const *x) {
    return tla_qr_gram_solve(ctx, QR_OF(x), x[3], x[4]);
}

static long double qr_gram_solve_residual(const answer *r) {
    return solve_residual(times(adjoint(r->original), r->original), r->out[0], input(r, "b"));
}

static tla_status lstsq_backward(tla_context *ctx, const tla_array *const *x) {
    return tla_lstsq_backward(ctx, x[0], x[1], x[2], x[3], x[4], x[5]);
}

// A'dB = dX, and dA + dB X' = (B - AX)Z' for the Z with AZ = dB.
static long double lstsq_backward_residual(const answer *r) {
    const wide a = input(r, "a"), a_t = adjoint(a), b = input(r, "b"), x = input(r, "x");
    const wide db = r->out[1], db_t = adjoint(db), of_residual = plus(r->out[0], times(db, adjoint(x)));
    const wide error = minus(times(of_residual, a_t), times(minus(b, times(a, x)), db_t));
    const long double size = norm(of_residual) * norm(a_t) + (norm(b) + norm(a) * norm(x)) * norm(db_t);
    return worse(solve_residual(a_t, db, input(r, "dx")), norm(error) / size) / a.rows;
}

// clang-format off
#define QR_OUT {"f->a"}, {"f->tau"}, {"f->info"}
#define QR_WORK "tla_qr_work_size(m, n > k ? n : k)"

static check_routine routines[] = {
    {"qr", "tla_qr", qr, qr_residual, {QR_OUT, {"a", "tall", FACTORISED}},
     "TEAM(qr)(team, " QR_FORM ", a)",
     "LANE(qr)(m, n, a, f_a, f_tau, f_info)", QR_WORK, .rescales = true},
    {"qr_solve", "tla_qr_solve", qr_solve, qr_solve_residual, {QR_IN, {"b", "tall_b", FORM_OVERWRITES}, {"x"}},
     "TEAM(qr_solve)(team, " QR_FORM ", b, x)",
     "LANE(qr_solve)(m, n, k, f_a, f_tau, *f_info, b, x)", QR_WORK, .rescales = true},
    {"qr_gram_solve", "tla_qr_gram_solve", qr_gram_solve, qr_gram_solve_residual, {QR_IN, SOLVES("b", "x")},
     "TEAM(qr_gram_solve)(team, " QR_FORM ", b, x)"},
    {"lstsq", "tla_lstsq", lstsq, lstsq_residual, {{"a", "tall", FACTORISED}, {"b", "tall_b"}, {"x"}, {"info"}},
     .rescales = true},
    {0}};

#define TIMES_Q QR_IN, {"b", "tall_b"}, {"x"}

static check_routine any_shape[] = {
    {"qr_wide", "tla_qr", qr, qr_residual, {QR_OUT, {"a", "tall'", FACTORISED}},
     "TEAM(qr)(team, " QR_FORM ", a)", .work = "tla_qr_work_size(n, m)", .wide = true, .rescales = true},
    {"qr_pivoted", "tla_qr_pivoted", qr_pivoted, qr_pivoted_residual,
     {QR_OUT, {"order", .role = PIVOTS}, {"a", "tall", FACTORISED}},
     "TEAM(qr_pivoted)(team, " QR_FORM ", order, a)", .work = "tla_qr_pivoted_work_size(n)", .rescales = true},
    {"qr_apply", "tla_qr_apply", qr_apply, qr_apply_residual, {TIMES_Q},
     "TEAM(qr_apply)(team, " QR_FORM ", b, x, 0)",
     "LANE(qr_apply)(m, n, k, f_a, f_tau, *f_info, b, x, 0)", .rescales = true},
    {"qr_apply_t", "tla_qr_apply", qr_apply_t, qr_apply_t_residual, {TIMES_Q}, .rescales = true},
    {"qr_q", "tla_qr_q", qr_q, qr_q_residual, {QR_IN, {"q", .role = ANY_COLS}},
     "TEAM(qr_q)(team, " QR_FORM ", q)", .rescales = true},
    {0}};

static check_routine gradients[] = {
    {"lstsq_backward", "tla_lstsq_backward", lstsq_backward, lstsq_backward_residual,
     {{"a", "tall"}, {"b", "tall_b"}, {"x", "lstsq:x"}, {"dx", "dx"}, {"da"}, {"db"}},
     "TEAM(lstsq_backward)(team, a, b, x, dx, da, db, work)", .work = "tla_lstsq_backward_work_size(m, n, k)",
     .most_n = 141},
    {0}};

// Both sides of TLA_QR_SMALL and of TLA_QR_BLOCK columns; wide blocks that become narrow; a panel too tall to hold.
static const pinned_size sizes[] = {
    {{64, 1024, 1, 1}, "sound"}, {{64, 1025, 3, 1}, "sound"}, {{32, 2100, 1, 1}, "sound"}, {{33, 2100, 2, 1}, "sound"},
    {{131, 701, 37, 1}, "sound"}, {{131, 701, 1, 1}, "sparse"}, {{11, 17001, 2, 1}, "sound"},
    {{5, 1200, 2, 1}}, {{0}}};
// Whole blocks of reflectors in Q, and several panels of pivoted QR; and both in bundles.
static const pinned_size any_shape_sizes[] = {
    {{67, 1001, 3, 1}, "sound"}, {{5, 1200, 1, 1}}, {{34, 1000, 1, 1}, "graded"}, {{34, 1000, 1, 1}, "ill"}, {{0}}};
static const pinned_size gradient_sizes[] = {{{139, 139, 19, 1}, "sound"}, {{0}}};
// clang-format on

const check_suite qr_checks[] = {{routines, sizes}, {any_shape, any_shape_sizes}, {gradients, gradient_sizes}, {0}};
