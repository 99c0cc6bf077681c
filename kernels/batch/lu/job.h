// LU's operands and modes. Both the host and the kernels compile this file.
#ifndef TEAMLA_BATCH_LU_JOB_H
#define TEAMLA_BATCH_LU_JOB_H

#include "../job.h"

#define TLA_WITH_LU

enum { LU_FACTOR, LU_PIVOTS, LU_INFO, LU_A, LU_B, LU_X, LU_DET, LU_SIGN, LU_LOG };

// What a solve puts in X.
enum { LU_SOLVE_PLAIN, LU_SOLVE_TRANSPOSED, LU_SOLVE_INVERSE };

#endif
