// One call of a routine on a problem, and the measures of what it wrote.
#ifndef TEAMLA_TOOLS_TRIAL_H
#define TEAMLA_TOOLS_TRIAL_H

#include "routine.h"

typedef struct {
    const routine *routine;
    const problem *problem;
    int count;
    tla_array out[MAX_OUTPUTS];
} trial;

// Free the trial whatever the status.
tla_status run_trial(trial *t, tla_context *ctx, const routine *r, const problem *p);
void free_trial(const trial *t);

bool reports_failure(const trial *t);   // in the info of any matrix
double residual_ratio(const trial *t);  // in units of eps/2, as LAPACK's tests have it
double share_of_bound(const trial *t, const trial *reference);
bool identical_bits(const trial *t, const trial *reference);
uint64_t hash_of_bits(const trial *t);

#endif
