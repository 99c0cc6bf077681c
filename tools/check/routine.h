// What the families' registrations share: parameters that many routines have, and the means to write a residual.
#ifndef TEAMLA_TOOLS_ROUTINE_H
#define TEAMLA_TOOLS_ROUTINE_H

#include <math.h>

#include "problem.h"
#include "registry.h"
#include "wide.h"

// clang-format off
#define INFO_OUT {"info", "11", OUT | INFO}
#define SOLVES(b, x) {b, "nk", IN, "b"}, {x, "nk", OUT, .replaces = (b)}

// A factor comes first among the parameters. Each kind has its fields as inputs, and itself as the host API and a
// team form take it. Without one of its fields, a factor is left out.
#define LU_IN {"f->a", "nn", IN | DOMINANT, "lu:f->a"}, {"f->piv", "n1", IN | PIVOTS, "lu:f->piv"}, \
              {"f->info", "11", IN | INFO, "lu:f->info"}
#define LU_OF(x) ((x)[0] && (x)[1] && (x)[2] ? &(tla_lu_factor){*(x)[0], *(x)[1], *(x)[2]} : NULL)
#define LU_FORM "MAKE(FORM(lu)){f_a, f_piv, f_info}"

#define CHOLESKY_IN {"f->l", "nn", IN | DOMINANT, "cholesky:f->l"}, {"f->info", "11", IN | INFO, "cholesky:f->info"}
#define CHOLESKY_OF(x) ((x)[0] && (x)[1] ? &(tla_cholesky_factor){*(x)[0], *(x)[1]} : NULL)
#define CHOLESKY_FORM "MAKE(FORM(cholesky)){f_l, f_info}"

#define QR_IN {"f->a", "mn", IN | DOMINANT, "qr:f->a"}, {"f->tau", "n1", IN | FORM_POINTER, "qr:f->tau"}, \
              {"f->info", "11", IN | INFO, "qr:f->info"}
#define QR_OF(x) ((x)[0] && (x)[1] && (x)[2] ? &(tla_qr_factor){*(x)[0], *(x)[1], *(x)[2]} : NULL)
#define QR_FORM "MAKE(FORM(qr)){f_a, f_tau, work, f_info}"
// clang-format on

// Triangles with a diagonal of either sign, and junk in the other half.
#define ANY_UPPER "lu:f->a"
#define ANY_LOWER "lu:f->a'"

// One matrix of a batch, and what a routine made of it.
typedef struct answer {
    const check_problem *p;
    int matrix;
    wide_pool *pool;
    wide out[MOST_PARAMETERS];  // the outputs alone, in order; where a routine adds into one, what it added
} answer;

wide input(const answer *r, const char *source);  // named as a parameter's source is

// |b - Ax| / (|A| |x|), for the worst column.
static inline long double solve_residual(wide a, wide x, wide b) {
    const wide residual = minus(b, times(a, x));
    long double worst = 0;
    for (int j = 0; j < x.cols; j++) worst = worse(worst, relative(column_norm(residual, j), column_norm(x, j)));
    return relative(worst, norm(a));
}

// |A - rebuilt| / (rows |A|).
static inline long double factor_residual(wide a, wide rebuilt) {
    return relative(norm(minus(a, rebuilt)), a.rows * norm(a));
}

// Of a logarithm that should be that of |product|, a product of n numbers.
static inline long double logarithm_residual(long double logarithm, long double product, int n) {
    const long double exact = logl(fabsl(product));
    return fabsl(logarithm - exact) / (n + fabsl(exact));
}

static inline long double diagonal_product(wide a) {
    long double product = 1;
    for (int i = 0; i < a.rows; i++) product *= *at(a, i, i);
    return product;
}

#endif
