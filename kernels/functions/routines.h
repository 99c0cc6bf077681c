// What the host and the kernels both know of the functions of symmetric matrices.
#ifndef TEAMLA_FUNCTIONS_ROUTINES_H
#define TEAMLA_FUNCTIONS_ROUTINES_H

#include "../eigh/routines.h"

#define TLA_WITH_FUNCTIONS

// The scratch that callers supply, for the gradient too: the eigenpairs, and then the eigensolver's own or three more
// matrices.
#define TLA_SYMMETRIC_FUNCTION_WORK_SIZE(n) ((n) * ((n) + 2) + 1 + TLA_FUNCTION_INNER_SIZE(n))
#define TLA_FUNCTION_INNER_SIZE(n) \
    ((n) <= TLA_EIGH_JACOBI_MAX_N ? 3 * (n) * (n) + 4 : TLA_EIGH_TRIDIAGONAL_WORK_SIZE(n))

TLA_ANYWHERE tla_count tla_symmetric_function_work_size(tla_count n) { return TLA_SYMMETRIC_FUNCTION_WORK_SIZE(n); }

#ifdef TLA_ONLY

// The launches that follow the eigensolver's, in the shared shape.
enum { FUNCTION_EVALUATE, FUNCTION_ASSEMBLE, FUNCTION_PROJECT, FUNCTION_WEIGH, FUNCTION_ADD };

// They follow the eigensolvers', so that the same steps can run on A. The mode is a tla_matrix_function, and the scale
// is the power.
enum { FUNCTION_VALUES = EIGH_WORK + 1, FUNCTION_F, FUNCTION_DF, FUNCTION_DA };

#endif

#endif
