// Cholesky's operands and modes. Both the host and the kernels compile this file.
#ifndef TEAMLA_BATCH_CHOLESKY_JOB_H
#define TEAMLA_BATCH_CHOLESKY_JOB_H

#include "../job.h"

#define TLA_WITH_CHOLESKY

enum { CHOLESKY_FACTOR, CHOLESKY_INFO, CHOLESKY_A, CHOLESKY_B, CHOLESKY_X, CHOLESKY_LOGDET, CHOLESKY_V, CHOLESKY_WORK };

// What a factor is made of: A's symmetric part, its lower triangle, or a factor that the caller built.
enum { CHOLESKY_SYMMETRIC, CHOLESKY_LOWER, CHOLESKY_FROM };

// What a solve divides by: LL', L or L'.
enum { CHOLESKY_SOLVE_LLT, CHOLESKY_SOLVE_L, CHOLESKY_SOLVE_LT };

#endif
