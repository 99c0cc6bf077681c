// Runs a plan's kernels on a miniature of its problem, and the CPU back end beside them.
#ifndef TEAMLA_CORE_TRIAL_H
#define TEAMLA_CORE_TRIAL_H

#include "plan.h"

typedef struct {
    teamla_kernel_names kernels;  // that ran
    const char *wrong_operand;    // or null, if they passed
} teamla_outcome;

// It reads none of the operands' memory.
tla_status teamla_hold_trial(teamla_runner *runner, const teamla_routine *routine, const teamla_operands *operands,
                             const teamla_plan *plan, teamla_outcome *outcome);

#endif
