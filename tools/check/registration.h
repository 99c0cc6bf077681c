// What each family's check.c includes: parameters that many routines have, and the means to write a residual.
// Here and there A' is the conjugate transpose.
#ifndef TEAMLA_TOOLS_REGISTRATION_H
#define TEAMLA_TOOLS_REGISTRATION_H

#include <math.h>

#include "registry.h"
#include "wide.h"

// clang-format off
#define SOLVES(b, x) {b, "b"}, {x}

// A factor comes first among the parameters. Each kind has its fields as inputs, and itself as the host API and a
// team form take it. Without one of its fields, a factor is left out.
#define LU_IN {"f->a", "lu:f->a", DOMINANT}, {"f->piv", "lu:f->piv", PIVOTS}, {"f->info", "lu:f->info"}
#define LU_OF(x) ((x)[0] && (x)[1] && (x)[2] ? &(tla_lu_factor){*(x)[0], *(x)[1], *(x)[2]} : NULL)
#define LU_FORM "MAKE(FORM(lu)){f_a, f_piv, f_info}"

#define CHOLESKY_IN {"f->l", "cholesky:f->l", DOMINANT}, {"f->info", "cholesky:f->info"}
#define CHOLESKY_OF(x) ((x)[0] && (x)[1] ? &(tla_cholesky_factor){*(x)[0], *(x)[1]} : NULL)
#define CHOLESKY_FORM "MAKE(FORM(cholesky)){f_l, f_info}"

#define QR_IN {"f->a", "qr:f->a", DOMINANT}, {"f->tau", "qr:f->tau"}, {"f->info", "qr:f->info"}
#define QR_OF(x) ((x)[0] && (x)[1] && (x)[2] ? &(tla_qr_factor){*(x)[0], *(x)[1], *(x)[2]} : NULL)
#define QR_FORM "MAKE(FORM(qr)){f_a, f_tau, work, f_info}"

#define OF_SOLVE(x, dx, da, db) {x, "b"}, {dx, "dx"}, {da}, {db, .role = FORM_APART}
#define SOLVE_WORK "tla_solve_backward_work_size(n, k)"
// clang-format on

// One matrix of a batch, and what a routine made of it.
typedef struct answer {
    const check_routine *routine;
    tla_type type;
    wide_pool *pool;
    wide in[MOST_PARAMETERS];   // as they were before the call
    wide out[MOST_PARAMETERS];  // the outputs alone, in order; where a routine adds into one, what it added
    wide original;              // the matrix whose factor the routine takes, or its bands
    teamla_sizes sizes;         // the library's, which only the bands' residuals need

    // In the check alone.
    const check_problem *p;
    int matrix;
} answer;

wide input(const answer *r, const char *name);          // of a parameter
wide from_source(const answer *r, const char *source);  // named as a parameter's is

// |b - Ax| / (|A| |x|), for the worst column.
static inline long double solve_residual(wide a, wide x, wide b) {
    const wide residual = minus(probed(b), times(a, probed(x)));
    if (PROBED) return relative(norm(residual), norm(a) * norm(x));
    long double worst = 0;
    for (int j = 0; j < x.cols; j++) worst = worse(worst, relative(column_norm(residual, j), column_norm(x, j)));
    return relative(worst, norm(a));
}

// What is left of B must be orthogonal to A's columns.
static inline long double least_squares_residual(wide a, wide x, wide b) {
    const wide a_t = adjoint(a), left = minus(probed(b), times(a, probed(x)));
    return norm(times(a_t, left)) / (norm(a_t) * (norm(a) * norm(x) + norm(b)));
}

// |A - rebuilt| / (rows |A|).
static inline long double factor_residual(wide a, wide rebuilt) {
    return relative(norm(minus(probed(a), probed(rebuilt))), a.rows * norm(a));
}

// |I - Q'Q| / (rows |I|).
static inline long double orthogonality(wide q) {
    return factor_residual(identity_like(q), times(adjoint(q), probed(q))) * q.cols / q.rows;
}

static inline bool is_ascending(wide column) {
    for (int i = 1; i < column.rows; i++)
        if (*at(column, i, 0) < *at(column, i - 1, 0)) return false;
    return true;
}

// Of a logarithm that should be that of |product|, a product of n numbers.
static inline long double logarithm_residual(long double logarithm, long double complex product, int n) {
    const long double exact = logl(cabsl(product));
    return fabsl(logarithm - exact) / (n + fabsl(exact));
}

static inline long double complex diagonal_product(wide a) {
    long double complex product = 1;
    for (int i = 0; i < a.rows; i++) product *= entry_at(a, i, i);
    return product;
}

// Gradients are held to the equations that define them. Those hold for any forward result, so the problem's b stands
// in for one.

// For a solve with A: A'db = dx, and dA is the part of -db x' that the solve reads.
static inline long double solve_gradient_residual(const answer *r, wide a, wide x, wide dx, wide (*part)(wide)) {
    const wide da = r->out[0], db = r->out[1], x_t = adjoint(x);
    return worse(solve_residual(adjoint(part(a)), db, dx),
                 norm(plus(da, part(times(db, x_t)))) / (db.cols * norm(db) * norm(x_t)));
}

// Whether two values are so close that their term may be undetermined. The last singular value is also compared with 0.
static inline bool is_crowded(const answer *r, wide s, bool singular) {
    const long double close = 256 * epsilon_of(r->type) * largest(s);
    bool crowded = singular && *at(s, s.rows - 1, 0) <= close;
    for (int i = 1; i < s.rows; i++) crowded |= fabsl(*at(s, i, 0) - *at(s, i - 1, 0)) <= close;
    return crowded;
}

// The matrix of 1 / 2(s_j + sign s_i), times the entries of X - X'. Only a sum divides the imaginary diagonal.
static inline wide divided_skew(wide s, int sign, wide x, long double *size) {
    const wide skew = minus(x, adjoint(x)), factors = scaled(0, skew);
    for (int i = 0; i < s.rows; i++)
        for (int j = 0; j < s.rows; j++) {
            const bool counts = i != j || (sign > 0 && s.pool->is_complex);
            *at(factors, i, j) = counts ? 0.5 / (*at(s, j, 0) + sign * *at(s, i, 0)) : 0;
            set_entry(skew, i, j, *at(factors, i, j) * entry_at(skew, i, j));
        }
    *size += norm(factors);
    return skew;
}

// The check's seeds are of no invariant loss, so at close values nothing is promised but a finite result.
static inline long double unless_finite(wide da) { return isfinite(largest(da)) ? 0 : INFINITY; }

#endif
