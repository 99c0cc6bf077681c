// One launch for several groups of a ragged batch, with a schedule as kernels/batch/schedule.h describes it.
#ifndef TEAMLA_CORE_SCHEDULE_H
#define TEAMLA_CORE_SCHEDULE_H

#include "groups.h"
#include "plan.h"

// A member of a launch group: some or all of a group of matrices.
typedef struct {
    teamla_group group;
    double nanoseconds, operations;  // for one matrix
    int launch_group;
} teamla_member;

typedef struct {
    const teamla_routine *routine;  // the call's, as are the operands
    const teamla_operands *operands;
    const teamla_plan *plan;
    const teamla_member *members;  // the largest matrices first
    int64_t count, matrices;
} teamla_ragged_launch;

// The most that a schedule takes.
int64_t teamla_schedule_bytes(int64_t groups, int64_t matrices);

// A rehearsal must come first, which vets the kernel.
tla_status teamla_launch_ragged(teamla_runner *runner, const teamla_ragged_launch *ragged);

#endif
