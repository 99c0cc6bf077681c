// The operands and modes of norms and conditioning. Both the host and the kernels compile this file.
#ifndef TEAMLA_BATCH_CONDITION_JOB_H
#define TEAMLA_BATCH_CONDITION_JOB_H

#include "../job.h"

#define TLA_WITH_CONDITION

// CONDITION_A is the matrix or its factor.
enum {
    CONDITION_A,
    CONDITION_PIVOTS,
    CONDITION_TAU,
    CONDITION_INFO,
    CONDITION_NORM,
    CONDITION_RCOND,
    CONDITION_B,
    CONDITION_X,
    CONDITION_ERROR,
    CONDITION_WORK
};

// An estimate's mode is its kind of factor, and a norm's is its tla_norm_kind.
enum { RCOND_OF_LU, RCOND_OF_CHOLESKY, RCOND_OF_QR };

// What a launch of a refined solve does. With all of the first three it makes both attempts, and else only one.
enum { REFINED_FACTOR = 1, REFINED_SOLVE = 2, REFINED_END = 4, REFINED_WHOLE = 7, REFINED_SECOND = 8 };

// As team/condition/refined.h lays it out.
static inline __attribute__((unused)) tla_count tla_refinement_work_size(tla_count n, tla_count k) {
    return n * (2 * n + 21) + 3 + (5 * n + 4) * k;
}

#endif
