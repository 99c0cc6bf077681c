// How well results fit their problems, worked out on the host in long double. Each looks at matrix `m` of its arrays.
// A' is the conjugate transpose.
// A ratio is that of the worst column. To cost much less than the solve, more than 8 columns are blended into 8 with
// random weights, each of which shows about the root mean square of its columns' ratios.
#ifndef TEAMLA_COMMAND_RESIDUAL_H
#define TEAMLA_COMMAND_RESIDUAL_H

#include "dense.h"

enum { RATIO_LIMIT = 30 };  // as in LAPACK's tests

// LAPACK's |b - Ax| / (|A| |x| eps/2) in the 1-norm. Without B, X is the inverse.
long double solve_ratio(const tla_array *a, const tla_array *b, const tla_array *x, int64_t m);
// The largest of |b - Ax| / ((|A| |x| + |b|) eps), taken entry by entry, which no units of rows or columns can hide.
long double rowwise_ratio(const tla_array *a, const tla_array *b, const tla_array *x, int64_t m);
// The same, without the equations in which b is zero and every unknown is below eps |x|.
long double significant_ratio(const tla_array *a, const tla_array *b, const tla_array *x, int64_t m);
// |A'(b - Ax)| / (max(m, n) |A'| (|A| |x| + |b|) eps) in the 1-norm.
long double least_squares_ratio(const tla_array *a, const tla_array *b, const tla_array *x, int64_t m);
// |Av - wv| / (n |A| eps) in the 1-norm.
long double eigenvector_ratio(const tla_array *a, const tla_array *w, const tla_array *v, int64_t m);
// |Av - su| / (max(m, n) |A| eps) in the 1-norm.
long double singular_vector_ratio(const tla_array *a, const tla_array *s, const tla_array *u, const tla_array *v,
                                  int64_t m);
// |b - Ax| in the 2-norm, for the worst of at most 8 evenly spread columns.
long double residual_norm(const tla_array *a, const tla_array *b, const tla_array *x, int64_t m);

// A random sign times a magnitude between 1/2 and 1.
double random_weight(uint64_t *state);

static inline int64_t shorter_side(const tla_array *a) { return a->rows < a->cols ? a->rows : a->cols; }
static inline int64_t longer_side(const tla_array *a) { return a->rows > a->cols ? a->rows : a->cols; }

#endif
