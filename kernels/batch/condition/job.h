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

// The steps of a refined solve. A launch takes `block` of them, from `step` on.
enum { REFINED_FACTOR, REFINED_SOLVE, REFINED_FACTOR_PLAIN, REFINED_SOLVE_PLAIN, REFINED_END, REFINED_STEPS };

// As team/condition/refined.h lays it out.
static inline __attribute__((unused)) tla_count tla_refinement_work_size(tla_count n, tla_count k) {
    return n * (2 * n + 20) + 4 + (5 * n + 4) * k;
}

#endif
