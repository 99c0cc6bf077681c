// What the host and the kernels both know of LU.
#ifndef TEAMLA_LU_ROUTINES_H
#define TEAMLA_LU_ROUTINES_H

#include "../triangular/routines.h"

#define TLA_WITH_LU

// The scratch that callers supply.
#define TLA_LU_LOGDET_BACKWARD_WORK_SIZE(n) ((n) * (n))

TLA_ANYWHERE tla_count tla_lu_logdet_backward_work_size(tla_count n) { return TLA_LU_LOGDET_BACKWARD_WORK_SIZE(n); }

#ifdef TLA_ONLY

// A factor has the same numbers as in the gradients, whose kernels read it alike.
enum { LU_FACTOR = GRADIENT_FACTOR, LU_PIVOTS = GRADIENT_PIVOTS, LU_INFO = GRADIENT_INFO };
enum { LU_A = LU_INFO + 1, LU_B, LU_X, LU_DET, LU_SIGN, LU_LOG };

// What a solve puts in X.
enum { LU_SOLVE_PLAIN, LU_SOLVE_TRANSPOSED, LU_SOLVE_ADJOINT, LU_SOLVE_INVERSE };

// Entries of local memory for a subgroup of `size` that inverts: the posted factor, and a shift to other banks.
#define LU_INVERSE_SCRATCH(size) ((size) * ((size) + 2) + 2)

#endif

#endif
