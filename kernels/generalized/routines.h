// What the host and the kernels both know of the generalised symmetric eigenproblem.
#ifndef TEAMLA_GENERALIZED_ROUTINES_H
#define TEAMLA_GENERALIZED_ROUTINES_H

#include "../cholesky/routines.h"
#include "../eigh/routines.h"

#define TLA_WITH_GENERALIZED

// The scratch that callers supply.
#define TLA_EIGH_GENERALIZED_WORK_SIZE(n) (2 * (n) * (n) + TLA_EIGH_WORK_SIZE(n))
#define TLA_EIGH_GENERALIZED_TRIDIAGONAL_WORK_SIZE(n) (2 * (n) * (n) + TLA_EIGH_TRIDIAGONAL_WORK_SIZE(n))

TLA_ANYWHERE tla_count tla_eigh_generalized_work_size(tla_count n) { return TLA_EIGH_GENERALIZED_WORK_SIZE(n); }
TLA_ANYWHERE tla_count tla_eigh_generalized_tridiagonal_work_size(tla_count n) {
    return TLA_EIGH_GENERALIZED_TRIDIAGONAL_WORK_SIZE(n);
}

#ifdef TLA_ONLY

// They follow the eigensolvers', whose EIGH_A is the reduced matrix, so that the same steps can run on that.
enum { PENCIL_A = EIGH_WORK + 1, PENCIL_B, PENCIL_FACTOR, PENCIL_FACTOR_INFO };

// The mode of a launch in the shared shape. Cholesky's steps come first, and an eigensolver's before the last.
enum { PENCIL_LOAD, PENCIL_FROM_LEFT, PENCIL_FROM_RIGHT, PENCIL_RESTORE };

#endif

#endif
