// How well results fit their problems, worked out on the host in long double. Each looks at matrix `m` of its arrays,
// and at no more than 8 columns of the result, evenly spread, so that it costs much less than the solve.
#ifndef TEAMLA_COMMAND_RESIDUAL_H
#define TEAMLA_COMMAND_RESIDUAL_H

#include "dense.h"

// LAPACK's |b - Ax| / (|A| |x| eps/2) in the 1-norm, for the worst column. Without B, X is the inverse.
long double solve_ratio(const tla_array *a, const tla_array *b, const tla_array *x, int64_t m);
// |b - Ax| in the 2-norm, for the worst column.
long double residual_norm(const tla_array *a, const tla_array *b, const tla_array *x, int64_t m);
// |Av - wv| / (n |A| eps) in the 1-norm, for the worst eigenvector.
long double eigenvector_ratio(const tla_array *a, const tla_array *w, const tla_array *v, int64_t m);

#endif
