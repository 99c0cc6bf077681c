// A routine under check: how to call it, and how far its outputs are from satisfying its equation.
#ifndef TEAMLA_TOOLS_ROUTINE_H
#define TEAMLA_TOOLS_ROUTINE_H

#include "problem.h"
#include "wide.h"

enum { MAX_OUTPUTS = 3 };
typedef enum { NO_OUTPUT, N_BY_N, N_BY_K, N_BY_1, ROWS_BY_N, SCALAR, PIVOTS, INFO, EIGH_INFO } output_shape;

// One matrix of a batch, and what a routine made of it.
typedef struct {
    const problem *p;
    int matrix;
    wide_pool *pool;
    wide out[MAX_OUTPUTS];  // where a routine adds into an output: what it added
} answer;

typedef struct {
    const char *name;
    tla_status (*call)(tla_context *ctx, const problem *p, const tla_array *out);
    // The residual over the size of its terms. A sound routine keeps it to a few roundings.
    long double (*residual)(const answer *r);
    output_shape outputs[MAX_OUTPUTS];
    bool adds;
    // The bound on the difference from the twin, over eps. NULL: 50 n times each output's largest entry.
    long double (*bound)(const answer *r);
} routine;

// Each list ends with an entry that has no name.
extern const routine lu_routines[], cholesky_routines[], orthogonal_routines[], product_routines[], gradient_routines[];

static inline wide input(const answer *r, const tla_array *a) { return widen(r->pool, a, r->matrix); }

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
long double logarithm_residual(long double logarithm, long double product, int n);
long double diagonal_product(wide a);

#endif
