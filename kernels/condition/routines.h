// What the host and the kernels both know of norms, condition estimates and refined solves.
#ifndef TEAMLA_CONDITION_ROUTINES_H
#define TEAMLA_CONDITION_ROUTINES_H

#include "../cholesky/routines.h"
#include "../lu/routines.h"
#include "../qr/routines.h"

#define TLA_WITH_CONDITION

// Changing one of these changes results' bits.
enum { TLA_ESTIMATE_SOLVES = 5, TLA_REFINEMENT_STEPS = 32 };

// The scratch that callers supply.
#define TLA_RCOND_WORK_SIZE(n) (2 * (n))

TLA_ANYWHERE tla_count tla_rcond_work_size(tla_count n) { return TLA_RCOND_WORK_SIZE(n); }

#ifdef TLA_ONLY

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

// As refined.h lays it out.
static inline __attribute__((unused)) tla_count tla_refinement_work_size(tla_count n, tla_count k) {
    return n * (2 * n + 21) + 3 + (5 * n + 4) * k;
}

#endif

#endif
