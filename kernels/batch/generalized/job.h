// The generalised eigenproblem's operands and stages. Both the host and the kernels compile this file.
#ifndef TEAMLA_BATCH_GENERALIZED_JOB_H
#define TEAMLA_BATCH_GENERALIZED_JOB_H

#include "../eigh/job.h"

#define TLA_WITH_GENERALIZED

// They follow the eigensolvers', whose EIGH_A is the reduced matrix, so that the same steps can run on that.
enum { PENCIL_A = EIGH_WORK + 1, PENCIL_B, PENCIL_FACTOR, PENCIL_FACTOR_INFO };

// The mode of a launch in the shared shape. Cholesky's steps come first, and an eigensolver's before the last.
enum { PENCIL_LOAD, PENCIL_FROM_LEFT, PENCIL_FROM_RIGHT, PENCIL_RESTORE };

#endif
