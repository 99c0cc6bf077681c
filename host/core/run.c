// The path of every call: check it, and run it whole or in its two stages.
#include "run.h"

#include "call.h"
#include "copies.h"
#include "memory.h"
#include "plan.h"

// Adds a batch to the total of the call's progress.
static void expect(const teamla_runner *runner, const teamla_routine *routine, const teamla_operands *operands) {
    if (!reports_progress(runner)) return;
    const teamla_groups *groups = operands->groups;
    if (!groups)
        runner->progress->total += teamla_cost_of(routine, operands).nanoseconds * (double)operands->sizes.batch;
    for (int64_t i = 0; groups && i < groups->count; i++) {
        teamla_operands own;
        const teamla_routine *restated = teamla_problem_of(routine, operands, &groups->groups[i], &own);
        runner->progress->total += teamla_cost_of(restated, &own).nanoseconds * (double)own.sizes.batch;
    }
}

static tla_status run_batch(teamla_runner *runner, const teamla_routine *routine, const teamla_operands *operands) {
    return (operands->groups ? teamla_run_ragged : teamla_run_in_pieces)(runner, routine, operands);
}

static bool goes_by_lanes(const teamla_runner *runner, const teamla_routine *routine, const teamla_operands *operands) {
    return teamla_plan_for(runner, routine, operands, 0).method->shape == TLA_LAUNCH_LANE;
}

static bool gains_by_stages(const teamla_runner *runner, const teamla_routine *routine,
                            const teamla_operands *operands) {
    const teamla_routine *first = routine->stages.first;
    if (!first || operands->sizes.batch == 1 || operands->sizes.n == 0 || operands->sizes.k == 0) return false;
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) {
        if (first->parameters[arg].role & READS && operands->arrays[arg].batch > 1) return false;
        if (first->parameters[arg].role & WRITES && is_ragged(&operands->arrays[arg])) return false;
    }
    if (operands->groups) return operands->sizes.n > TLA_LANE_UNROLLED_N;
    if (!goes_by_lanes(runner, routine, operands)) return true;
    // Lanes work through the smallest matrices as fast as they can move them, and through others faster than teams.
    return operands->sizes.n > TLA_LANE_UNROLLED_N && goes_by_lanes(runner, routine->stages.second, operands);
}

// The first stage writes to spares, which the second reads. What the caller wants of those, each matrix gets.
static tla_status run_in_stages(teamla_runner *runner, const teamla_routine *routine, const teamla_operands *operands) {
    const teamla_stages *stages = &routine->stages;
    teamla_operands once = {.type = operands->type, .sizes = operands->sizes, .mode = stages->first_mode};
    teamla_operands each = {.type = operands->type, .sizes = operands->sizes, .mode = stages->second_mode};
    once.sizes.batch = 1;
    once.sizes.k = 0;
    each.in_place = operands->in_place;
    each.groups = operands->groups;
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) {
        const teamla_parameter *parameter = &stages->first->parameters[arg];
        if (parameter->role & READS) once.arrays[arg] = operands->arrays[arg];
        if (stages->second->parameters[arg].role & UPDATES) each.arrays[arg] = operands->arrays[arg];
        if (!(parameter->role & WRITES)) continue;
        TRY(teamla_spare_array(runner, KEPT_SPARES + arg, teamla_matrix_for(parameter, operands), &once.arrays[arg]));
        TRY(teamla_vet_copy(runner, &once.arrays[arg], &operands->arrays[arg]));
        each.arrays[arg] = once.arrays[arg];
    }
    expect(runner, stages->first, &once);
    expect(runner, stages->second, &each);
    TRY(teamla_run_in_pieces(runner, stages->first, &once));
    TRY(run_batch(runner, stages->second, &each));
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++)
        if (stages->first->parameters[arg].role & WRITES && operands->arrays[arg].type)
            TRY(teamla_broadcast(runner, &once.arrays[arg], &operands->arrays[arg]));
    return TLA_OK;
}

static tla_status execute(teamla_runner *runner, const teamla_routine *routine, const teamla_operands *operands) {
    if (gains_by_stages(runner, routine, operands)) {
        TRY(run_in_stages(runner, routine, operands));
    } else {
        expect(runner, routine, operands);
        TRY(run_batch(runner, routine, operands));
    }
    return backend_of(runner)->submit(runner, teamla_has_foreign_arrays(runner, operands));
}

static tla_status check_and_execute(teamla_runner *runner, const teamla_call *call, teamla_groups *groups) {
    teamla_operands operands;
    TRY(teamla_check_arguments(runner, call, &operands, groups));
    if (!has_entries_to_write(call->routine, &operands)) return TLA_OK;
    const teamla_routine *routine =
        call->routine->restate && !operands.groups ? call->routine->restate(call->routine, &operands) : call->routine;
    const tla_status status = execute(runner, routine, &operands);
    if (status == TLA_OK)
        teamla_trim_spares(runner);
    else
        teamla_release_spares(runner);  // a driver may learn only at a launch that it has no memory for one
    return status;
}

tla_status teamla_run_on(teamla_runner *runner, const teamla_call *call) {
    teamla_groups groups = {0};
    const tla_status status = check_and_execute(runner, call, &groups);
    teamla_free_groups(&groups);
    return status;
}

static const tla_array *first_in_buffer(const teamla_call *call) {
    for (int i = 0; i < MOST_ARGUMENTS; i++)
        if (call->arrays[i] && call->arrays[i]->buffer) return call->arrays[i];
    return NULL;
}

static tla_status route(tla_context *ctx, const teamla_call *call, const teamla_visit *visit) {
    teamla_runner *runner = NULL;
    TRY(teamla_runner_for(ctx, first_in_buffer(call), &runner));
    ctx->last = runner;
    teamla_begin_progress(&ctx->progress, visit);
    const tla_status status = teamla_run_on(runner, call);
    teamla_end_progress(&ctx->progress);
    return status;
}

tla_status teamla_run(tla_context *ctx, const teamla_call *call) {
    const teamla_visit visit = teamla_enter(call->name);
    tla_status status = teamla_lock(ctx);
    if (status == TLA_OK) {
        status = route(ctx, call, &visit);
        teamla_unlock(ctx);
    }
    return teamla_leave(&visit, status);
}
