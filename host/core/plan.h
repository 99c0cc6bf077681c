// Chooses among a routine's methods, and how much of a batch a launch takes. No choice changes a result's bits.
#ifndef TEAMLA_CORE_PLAN_H
#define TEAMLA_CORE_PLAN_H

#include "routine.h"

typedef struct {
    const teamla_method *method;
    teamla_launch launch;
    int64_t most_items;  // matrices in one launch
    int64_t most_slots;  // work-groups, or sets of launch.parts, in one launch
    double nanoseconds;  // for one matrix
    bool is_overhead;    // and so no part of the call's progress
} teamla_plan;

// `slot_bytes` is the memory that each work-group needs of its own.
teamla_plan teamla_plan_for(const teamla_runner *runner, const teamla_routine *routine, const teamla_operands *operands,
                            int64_t slot_bytes);

// The launch that a method would have if the caller had set its shape. Returns whether the method fits.
bool teamla_force_method(const teamla_runner *runner, const teamla_routine *routine, const teamla_operands *operands,
                         const teamla_method *method, teamla_launch *launch);

// The work-groups in a launch of this much work, if each needs this much memory of its own.
int64_t teamla_most_slots(const teamla_runner *runner, double nanoseconds, int64_t slot_bytes);

// What a watchdog surely allows, or what leaves time for reports of progress.
teamla_limits teamla_limits_of(const teamla_runner *runner);

// For matrices of this many rows or columns.
int64_t teamla_tuned_team_size(const teamla_runner *runner, int64_t side);

// Only a built kernel shows whether the driver allows it the team that it needs. If not, the next plan will differ.
tla_status teamla_try_team(teamla_runner *runner, const teamla_variant *variant, tla_type type, bool *allowed);

// Matrices for each slot in a launch of `items`.
int64_t teamla_chunk_for(const teamla_plan *plan, int64_t items);

// Enqueues the plan's launches, on operands that the device can reach as they are.
tla_status teamla_follow(teamla_runner *runner, const teamla_plan *plan, const teamla_operands *operands);

#endif
