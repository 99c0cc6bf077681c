#include "convoys.h"

#include <stdlib.h>

#include "error.h"
#include "memory.h"
#include "methods.h"
#include "pieces.h"
#include "plan.h"
#include "schedule.h"

// A CPU builds lanes for one size only if that has this share of a call's work, and so for a few sizes at most.
static const double share_for_own_lanes = 1.0 / 8;

// What the groups of a convoy have in common.
typedef struct {
    const teamla_routine *routine;
    teamla_plan plan;
    const void *memories[TLA_MAX_OPERANDS];  // restating may have moved the operands
    int64_t matrices;
} convoy;

enum { ALONE = -1 };  // for a convoy: the group goes as uniform batches of its own

typedef struct {
    teamla_runner *runner;
    const teamla_routine *routine;
    const teamla_operands *operands;
    teamla_cargo *cargoes;  // one for each group that has work, the largest matrices first
    int64_t count;
    double nanoseconds;  // of all
    convoy *convoys;
    int convoy_count;
} fleet;

static int by_falling_cost(const void *one, const void *other) {
    const teamla_cargo *a = one, *b = other;
    if (a->nanoseconds != b->nanoseconds) return a->nanoseconds < b->nanoseconds ? 1 : -1;
    return a->group.members[0] < b->group.members[0] ? -1 : 1;
}

static void weigh(fleet *f) {
    const teamla_groups *groups = f->operands->groups;
    for (const teamla_group *group = groups->groups; group < groups->groups + groups->count; group++) {
        teamla_operands problem;
        const teamla_routine *routine = teamla_problem_of(f->routine, f->operands, group, &problem);
        if (!has_entries_to_write(routine, &problem)) continue;
        const teamla_cost each = teamla_cost_of(routine, &problem);
        f->cargoes[f->count++] = (teamla_cargo){*group, each.nanoseconds, each.operations};
        f->nanoseconds += each.nanoseconds * (double)group->count;
    }
    qsort(f->cargoes, (size_t)f->count, sizeof *f->cargoes, by_falling_cost);
}

static convoy plan_group(const fleet *f, const teamla_cargo *cargo, int64_t company) {
    teamla_operands problem;
    convoy c = {teamla_problem_of(f->routine, f->operands, &cargo->group, &problem)};
    problem.company = company;
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) {
        tla_array *a = &problem.arrays[arg];
        c.memories[arg] = a->buffer ? (void *)a->buffer : a->data;
        if (a->type) *a = teamla_dense_like(a, is_column_major(a));  // as lanes would get it
    }
    c.plan = teamla_plan_for(f->runner, c.routine, &problem, 0);
    const double share = cargo->nanoseconds * (double)cargo->group.count / f->nanoseconds;
    if (c.plan.method->shape == TLA_LAUNCH_SHARED && share * (double)c.plan.launch.parts <= 1) {
        problem.sizes.batch = f->runner->device.info.compute_units;  // the other groups keep the device as busy
        c.plan = teamla_plan_for(f->runner, c.routine, &problem, 0);
    }
    const bool is_common = cargo->group.count >= LANES_FROM_BATCH && share >= share_for_own_lanes;
    if (c.plan.method->shape == TLA_LAUNCH_LANE && !is_cooperative(f->runner) && !is_common)
        c.plan.launch.kernel.m = c.plan.launch.kernel.n = 0;
    c.plan.launch.kernel.is_ragged = true;
    return c;
}

static bool go_together(const convoy *one, const convoy *other) {
    const teamla_launch *a = &one->plan.launch, *b = &other->plan.launch;
    return one->plan.method == other->plan.method && memcmp(&a->kernel, &b->kernel, sizeof a->kernel) == 0 &&
           a->team_size == b->team_size && a->at_once == b->at_once && a->mode == b->mode && a->block == b->block &&
           a->either_order == b->either_order && memcmp(one->memories, other->memories, sizeof one->memories) == 0;
}

static tla_status join(fleet *f, teamla_cargo *cargo, int64_t company) {
    const convoy own = plan_group(f, cargo, company);
    cargo->convoy = ALONE;
    if (own.plan.method->shape == TLA_LAUNCH_SHARED) return TLA_OK;
    cargo->convoy = 0;
    while (cargo->convoy < f->convoy_count && !go_together(&f->convoys[cargo->convoy], &own)) cargo->convoy++;
    if (cargo->convoy == f->convoy_count) {
        convoy *more = malloc(((size_t)f->convoy_count + 1) * sizeof *more);
        if (!more) return NO_MEMORY_FOR("the plan of a ragged batch");
        for (int i = 0; i < f->convoy_count; i++) more[i] = f->convoys[i];
        more[f->convoy_count++] = own;
        free(f->convoys);
        f->convoys = more;
    }
    f->convoys[cargo->convoy].matrices += cargo->group.count;
    return TLA_OK;
}

// Each group first hopes for lanes. Those that then have too little company to repay the build choose again.
static tla_status form_convoys(fleet *f) {
    f->convoy_count = 0;
    for (int64_t i = 0; i < f->count; i++) TRY(join(f, &f->cargoes[i], LANES_FROM_BATCH));
    for (teamla_cargo *cargo = f->cargoes; cargo < f->cargoes + f->count; cargo++) {
        convoy *c = cargo->convoy == ALONE ? NULL : &f->convoys[cargo->convoy];
        if (!c || c->plan.method->shape != TLA_LAUNCH_LANE || c->matrices >= LANES_FROM_BATCH) continue;
        c->matrices -= cargo->group.count;
        TRY(join(f, cargo, 0));
    }
    return TLA_OK;
}

static tla_status plan_all(fleet *f) {
    for (bool allowed = false; !allowed;) {
        TRY(form_convoys(f));
        allowed = true;
        for (const convoy *c = f->convoys; c < f->convoys + f->convoy_count && allowed; c++)
            if (c->matrices) TRY(teamla_try_team(f->runner, &c->plan.launch.kernel, f->operands->type, &allowed));
    }
    return TLA_OK;
}

// Runs a group as uniform batches, each of as many members as lie at equal distances.
static tla_status run_alone(const fleet *f, teamla_group group) {
    while (group.count > 0) {
        teamla_operands run;
        const teamla_routine *routine = teamla_problem_of(f->routine, f->operands, &group, &run);
        for (const tla_array *a = run.arrays; a < run.arrays + TLA_MAX_OPERANDS; a++)
            run.sizes.batch = least(run.sizes.batch, teamla_evenly_spaced(a, group.members, run.sizes.batch));
        for (tla_array *a = run.arrays; a < run.arrays + TLA_MAX_OPERANDS; a++)
            if (a->type) *a = teamla_run_of(a, group.members, run.sizes.batch);
        TRY(teamla_run_in_pieces(f->runner, routine, &run));
        group.members += run.sizes.batch;
        group.count -= run.sizes.batch;
    }
    return TLA_OK;
}

// The part of one launch that `count` matrices of this cargo take, by the memory for its schedule and by the limits.
static double load_of(const fleet *f, const teamla_cargo *cargo, int64_t count) {
    const double memory = (double)teamla_schedule_bytes(1, count) / (double)teamla_memory_budget(f->runner);
    const double time = cargo->operations * (double)count / teamla_limits_of(f->runner).launch;
    return memory > time ? memory : time;
}

// `hold` has room for all cargoes.
static tla_status run_convoy(const fleet *f, int number, teamla_cargo *hold) {
    teamla_shipment shipment = {f->routine, f->operands, &f->convoys[number].plan, hold};
    double load = 0;
    for (const teamla_cargo *cargo = f->cargoes; cargo < f->cargoes + f->count; cargo++) {
        if (cargo->convoy != number) continue;
        const int64_t portions = (int64_t)load_of(f, cargo, cargo->group.count) + 1;
        const int64_t portion = ceil_div(cargo->group.count, portions);
        for (int64_t first = 0; first < cargo->group.count; first += portion) {
            teamla_cargo part = *cargo;
            part.group.members += first;
            part.group.count = least(portion, cargo->group.count - first);
            if (shipment.count && (first > 0 || load + load_of(f, cargo, part.group.count) > 1)) {
                TRY(teamla_ship(f->runner, &shipment));
                shipment.count = shipment.matrices = 0;
                load = 0;
            }
            hold[shipment.count++] = part;
            shipment.matrices += part.group.count;
            load += load_of(f, cargo, part.group.count);
        }
    }
    return shipment.count ? teamla_ship(f->runner, &shipment) : TLA_OK;
}

static tla_status plan_and_run(fleet *f, teamla_cargo *hold) {
    weigh(f);
    TRY(plan_all(f));
    for (int64_t i = 0; i < f->count; i++)
        if (f->cargoes[i].convoy == ALONE) TRY(run_alone(f, f->cargoes[i].group));
    for (int number = 0; number < f->convoy_count; number++) TRY(run_convoy(f, number, hold));
    return TLA_OK;
}

tla_status teamla_run_convoys(teamla_runner *runner, const teamla_routine *routine, const teamla_operands *operands) {
    const size_t groups = (size_t)operands->groups->count;
    fleet f = {runner, routine, operands, malloc(2 * groups * sizeof *f.cargoes)};
    const tla_status status =
        f.cargoes ? plan_and_run(&f, f.cargoes + groups) : NO_MEMORY_FOR("the plan of a ragged batch");
    free(f.cargoes);
    free(f.convoys);
    return status;
}
