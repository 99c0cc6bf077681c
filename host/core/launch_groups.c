// Plans each group of a ragged batch as a uniform batch. Those whose plans have the same launch are the members of a
// launch group, which goes in one launch, and those with the largest matrices go first.
#include <stdlib.h>

#include "call.h"
#include "error.h"
#include "guard.h"
#include "memory.h"
#include "methods.h"
#include "plan.h"
#include "schedule.h"

// A CPU builds lanes for one size only if that has this share of a call's work, and so for a few sizes at most.
static const double share_for_own_lanes = 1.0 / 8;

// What the members of a launch group have in common.
typedef struct {
    const teamla_routine *routine;
    teamla_plan plan;
    const void *memories[TLA_MAX_OPERANDS];  // restating may have moved the operands
    int64_t matrices;
} launch_group;

enum { ALONE = -1 };  // in no launch group: the member goes as uniform batches of its own

typedef struct {
    teamla_runner *runner;
    const teamla_routine *routine;
    const teamla_operands *operands;
    teamla_member *members;  // one for each group that has work, the largest matrices first
    int64_t count;
    double nanoseconds;  // of all
    launch_group *launch_groups;
    int launch_group_count;
} planner;

static int by_falling_cost(const void *one, const void *other) {
    const teamla_member *a = one, *b = other;
    if (a->nanoseconds != b->nanoseconds) return a->nanoseconds < b->nanoseconds ? 1 : -1;
    return a->group.indices[0] < b->group.indices[0] ? -1 : 1;
}

static void weigh(planner *p) {
    const teamla_groups *groups = p->operands->groups;
    for (const teamla_group *group = groups->groups; group < groups->groups + groups->count; group++) {
        teamla_operands problem;
        const teamla_routine *routine = teamla_problem_of(p->routine, p->operands, group, &problem);
        if (!has_entries_to_write(routine, &problem)) continue;
        const teamla_cost each = teamla_cost_of(routine, &problem);
        p->members[p->count++] = (teamla_member){*group, each.nanoseconds, each.operations};
        p->nanoseconds += each.nanoseconds * (double)group->count;
    }
    qsort(p->members, (size_t)p->count, sizeof *p->members, by_falling_cost);
}

static launch_group plan_group(const planner *p, const teamla_member *member, int64_t company) {
    teamla_operands problem;
    launch_group g = {teamla_problem_of(p->routine, p->operands, &member->group, &problem)};
    problem.company = company;
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) {
        tla_array *a = &problem.arrays[arg];
        g.memories[arg] = a->buffer ? (void *)a->buffer : a->data;
        if (a->type) *a = teamla_dense_like(a, is_column_major(a));  // as lanes would get it
    }
    g.plan = teamla_plan_for(p->runner, g.routine, &problem, 0);
    const double share = member->nanoseconds * (double)member->group.count / p->nanoseconds;
    if (g.plan.method->shape == TLA_LAUNCH_SHARED && share * (double)g.plan.launch.parts <= 1) {
        problem.sizes.batch = p->runner->device.info.compute_units;  // the other groups keep the device as busy
        g.plan = teamla_plan_for(p->runner, g.routine, &problem, 0);
    }
    const bool is_common = member->group.count >= LANES_FROM_BATCH && share >= share_for_own_lanes;
    if (g.plan.method->shape == TLA_LAUNCH_LANE && !is_cooperative(p->runner) && !is_common)
        g.plan.launch.kernel.m = g.plan.launch.kernel.n = 0;
    g.plan.launch.kernel.is_ragged = true;
    return g;
}

static bool go_together(const launch_group *one, const launch_group *other) {
    const teamla_launch *a = &one->plan.launch, *b = &other->plan.launch;
    return one->plan.method == other->plan.method && memcmp(&a->kernel, &b->kernel, sizeof a->kernel) == 0 &&
           a->team_size == b->team_size && a->at_once == b->at_once && a->mode == b->mode && a->block == b->block &&
           a->either_order == b->either_order && memcmp(one->memories, other->memories, sizeof one->memories) == 0;
}

static tla_status join(planner *p, teamla_member *member, int64_t company) {
    const launch_group own = plan_group(p, member, company);
    member->launch_group = ALONE;
    if (own.plan.method->shape == TLA_LAUNCH_SHARED) return TLA_OK;
    member->launch_group = 0;
    while (member->launch_group < p->launch_group_count && !go_together(&p->launch_groups[member->launch_group], &own))
        member->launch_group++;
    if (member->launch_group == p->launch_group_count) {
        launch_group *more = malloc(((size_t)p->launch_group_count + 1) * sizeof *more);
        if (!more) return NO_MEMORY_FOR("the plan of a ragged batch");
        for (int i = 0; i < p->launch_group_count; i++) more[i] = p->launch_groups[i];
        more[p->launch_group_count++] = own;
        free(p->launch_groups);
        p->launch_groups = more;
    }
    p->launch_groups[member->launch_group].matrices += member->group.count;
    return TLA_OK;
}

// Each group first hopes for lanes. Those that then have too little company to repay the build choose again.
static tla_status form_launch_groups(planner *p) {
    p->launch_group_count = 0;
    for (int64_t i = 0; i < p->count; i++) TRY(join(p, &p->members[i], LANES_FROM_BATCH));
    for (teamla_member *member = p->members; member < p->members + p->count; member++) {
        launch_group *g = member->launch_group == ALONE ? NULL : &p->launch_groups[member->launch_group];
        if (!g || g->plan.method->shape != TLA_LAUNCH_LANE || g->matrices >= LANES_FROM_BATCH) continue;
        g->matrices -= member->group.count;
        TRY(join(p, member, 0));
    }
    return TLA_OK;
}

static tla_status plan_all(planner *p) {
    for (bool allowed = false; !allowed;) {
        TRY(form_launch_groups(p));
        allowed = true;
        for (const launch_group *g = p->launch_groups; g < p->launch_groups + p->launch_group_count && allowed; g++)
            if (g->matrices) TRY(teamla_try_team(p->runner, &g->plan.launch.kernel, p->operands->type, &allowed));
    }
    return TLA_OK;
}

// Runs a group as uniform batches, each of as many matrices as lie at equal distances.
static tla_status run_alone(const planner *p, teamla_group group) {
    while (group.count > 0) {
        teamla_operands run;
        const teamla_routine *routine = teamla_problem_of(p->routine, p->operands, &group, &run);
        for (const tla_array *a = run.arrays; a < run.arrays + TLA_MAX_OPERANDS; a++)
            run.sizes.batch = least(run.sizes.batch, teamla_evenly_spaced(a, group.indices, run.sizes.batch));
        for (tla_array *a = run.arrays; a < run.arrays + TLA_MAX_OPERANDS; a++)
            if (a->type) *a = teamla_run_of(a, group.indices, run.sizes.batch);
        TRY(teamla_run_in_pieces(p->runner, routine, &run));
        group.indices += run.sizes.batch;
        group.count -= run.sizes.batch;
    }
    return TLA_OK;
}

// The part of one launch that `count` matrices of this member take, by the memory for its schedule and by the limits.
static double load_of(const planner *p, const teamla_member *member, int64_t count) {
    const double memory = (double)teamla_schedule_bytes(1, count) / (double)teamla_memory_budget(p->runner);
    const double time = member->operations * (double)count / teamla_limits_of(p->runner).launch;
    return memory > time ? memory : time;
}

// `pending` can hold all members.
static tla_status run_launch_group(const planner *p, int number, teamla_member *pending) {
    teamla_ragged_launch ragged = {p->routine, p->operands, &p->launch_groups[number].plan, pending};
    double load = 0;
    for (const teamla_member *member = p->members; member < p->members + p->count; member++) {
        if (member->launch_group != number) continue;
        const int64_t portions = (int64_t)load_of(p, member, member->group.count) + 1;
        const int64_t portion = ceil_div(member->group.count, portions);
        for (int64_t first = 0; first < member->group.count; first += portion) {
            teamla_member part = *member;
            part.group.indices += first;
            part.group.count = least(portion, member->group.count - first);
            if (ragged.count && (first > 0 || load + load_of(p, member, part.group.count) > 1)) {
                TRY(teamla_launch_ragged(p->runner, &ragged));
                ragged.count = ragged.matrices = 0;
                load = 0;
            }
            pending[ragged.count++] = part;
            ragged.matrices += part.group.count;
            load += load_of(p, member, part.group.count);
        }
    }
    return ragged.count ? teamla_launch_ragged(p->runner, &ragged) : TLA_OK;
}

static tla_status run_all(const planner *p, teamla_member *pending) {
    for (int64_t i = 0; i < p->count; i++)
        if (p->members[i].launch_group == ALONE) TRY(run_alone(p, p->members[i].group));
    for (int number = 0; number < p->launch_group_count; number++) TRY(run_launch_group(p, number, pending));
    return TLA_OK;
}

static tla_status plan_and_run(planner *p, teamla_member *pending) {
    weigh(p);
    TRY(plan_all(p));
    TRY(REHEARSE(p->runner, run_all(p, pending)));
    return run_all(p, pending);
}

tla_status teamla_run_launch_groups(teamla_runner *runner, const teamla_routine *routine,
                                    const teamla_operands *operands) {
    const size_t groups = (size_t)operands->groups->count;
    planner p = {runner, routine, operands, malloc(2 * groups * sizeof *p.members)};
    const tla_status status =
        p.members ? plan_and_run(&p, p.members + groups) : NO_MEMORY_FOR("the plan of a ragged batch");
    free(p.members);
    free(p.launch_groups);
    return status;
}
