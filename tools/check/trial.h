// One call of a routine on a problem, and the measures of what it wrote.
#ifndef TEAMLA_TOOLS_TRIAL_H
#define TEAMLA_TOOLS_TRIAL_H

#include "generators.h"
#include "registry.h"

typedef struct {
    const check_routine *routine;
    const check_problem *problem;
    tla_array at[MOST_PARAMETERS];  // its own; all zero for one that is left out
    teamla_sizes sizes;             // the library's
} trial;

// The inputs from their sources, and outputs that cannot pass until they are written.
trial new_trial(const check_routine *r, const check_problem *p);
void free_trial(const trial *t);
tla_array new_operand(const parameter *p, tla_type type, const teamla_sizes *sizes);  // zeros

// `operands` are like a trial's. Only a function that is told its widths needs `sizes`.
tla_status call_routine(tla_context *ctx, const check_routine *r, const tla_array *operands, const teamla_sizes *sizes);
static inline tla_status run_trial(tla_context *ctx, const trial *t) {
    return call_routine(ctx, t->routine, t->at, &t->sizes);
}

bool reports_failure(const trial *t);   // in the info of any matrix
double residual_ratio(const trial *t);  // in units of eps/2, as LAPACK's tests have it
double share_of_bound(const trial *t, const trial *reference);
bool identical_bits(const trial *t, const trial *reference);
uint64_t hash_of_bits(const trial *t);

#endif
