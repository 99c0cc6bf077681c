// QR and least squares under check.
#include "routine.h"

#define QR_OF(x) ((x)[0] && (x)[1] && (x)[2] ? &(tla_qr_factor){*(x)[0], *(x)[1], *(x)[2]} : NULL)

static tla_status qr(tla_context *ctx, const tla_array *const *x) { return tla_qr(ctx, QR_OF(x), x[3]); }

// The reflectors must turn A into R, and each must be orthogonal.
static long double qr_residual(const answer *r) {
    const wide columns = transpose(input(r, "tall")), reflectors = transpose(r->out[0]);
    const int n = columns.rows, rows = columns.cols;
    long double distortion = 0;
    for (int j = 0; j < n; j++) {
        const long double tau = *at(r->out[1], j, 0);
        long double *v = at(reflectors, j, 0), squares = 0;
        v[j] = 1;
        for (int i = j; i < rows; i++) squares += v[i] * v[i];
        distortion = worse(distortion, fabsl(tau * (tau * squares - 2)));
        for (int col = 0; col < n; col++) {
            long double *x = at(columns, col, 0), dot = 0;
            for (int i = j; i < rows; i++) dot += v[i] * x[i];
            for (int i = j; i < rows; i++) x[i] -= tau * dot * v[i];
        }
    }
    return worse(distortion / rows, factor_residual(transpose(columns), upper(r->out[0])));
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
#define QR_IN {"f->a", "mn", IN | DOMINANT, "qr:f->a"}, {"f->tau", "n1", IN | FORM_POINTER, "qr:f->tau"}, \
              {"f->info", "11", IN | INFO, "qr:f->info"}
#define QR_FORM "MAKE(FORM(qr)){f_a, f_tau, work, f_info}"
#define QR_WORK "tla_qr_work_size(m, n > k ? n : k)"

const check_routine qr_routines[] = {
    {"qr", "tla_qr", qr, qr_residual,
     {{"f->a", "mn", OUT, .replaces = "a"}, {"f->tau", "n1", OUT | FORM_POINTER}, {"f->info", "11", OUT | INFO},
      {"a", "mn", IN | FACTORISED, "tall"}},
     "TEAM(qr)(team, " QR_FORM ", a)", .work = QR_WORK, .tall = true, .rescales = true},
    {"qr_solve", "tla_qr_solve", qr_solve, least_squares_residual,
     {QR_IN, {"b", "mk", IN | FORM_OVERWRITES, "tall_b"}, {"x", "nk", OUT, .replaces = "b"}},
     "TEAM(qr_solve)(team, " QR_FORM ", b, x)", .work = QR_WORK, .tall = true, .rescales = true},
    {"qr_gram_solve", "tla_qr_gram_solve", qr_gram_solve, qr_gram_solve_residual,
     {QR_IN, SOLVES("b", "x")},
     "TEAM(qr_gram_solve)(team, " QR_FORM ", b, x)", .tall = true},
    {"lstsq", "tla_lstsq", lstsq, least_squares_residual,
     {{"a", "mn", IN | FACTORISED, "tall"}, {"b", "mk", IN, "tall_b"}, {"x", "nk", OUT, .replaces = "b"}, INFO_OUT},
     .tall = true, .rescales = true},
    {0}};
// clang-format on
