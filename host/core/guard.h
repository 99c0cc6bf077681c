// Compilers silently miscompile valid code, so a plan's kernels pass a trial before their results are believed. A call
// vets all its plans before it writes anything of the caller's.
#ifndef TEAMLA_CORE_GUARD_H
#define TEAMLA_CORE_GUARD_H

#include "plan.h"

// Fails with TLA_DEVICE_ERROR unless the plan has passed a trial on operands like these, which it may do now.
tla_status teamla_vet(teamla_runner *runner, const teamla_routine *routine, const teamla_operands *operands,
                      const teamla_plan *plan);

void teamla_forget_verdicts(teamla_verdicts *verdicts);

static inline tla_status end_rehearsal(teamla_runner *runner, tla_status status) {
    runner->rehearsals--;
    return status;
}

// Goes through `work` only for the plans that it vets.
#define REHEARSE(runner, work) ((runner)->is_guarded ? ((runner)->rehearsals++, end_rehearsal(runner, work)) : TLA_OK)

#endif
