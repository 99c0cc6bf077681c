// The path of every call: check it, and run it whole or in its two stages.
#include "run.h"

#include "arguments.h"
#include "copies.h"
#include "memory.h"
#include "pieces.h"
#include "plan.h"
#include "ragged.h"
#include "stand_in.h"

static tla_status run_batch(tla_context *ctx, const teamla_routine *routine, const teamla_operands *operands) {
    return (operands->groups ? teamla_run_ragged : teamla_run_in_pieces)(ctx, routine, operands);
}

static bool goes_by_lanes(const tla_context *ctx, const teamla_routine *routine, const teamla_operands *operands) {
    return teamla_plan_for(ctx, routine, operands, 0).method->shape == TLA_LAUNCH_LANE;
}

static bool gains_by_stages(const tla_context *ctx, const teamla_routine *routine, const teamla_operands *operands) {
    const teamla_routine *first = routine->stages.first;
    if (!first || operands->sizes.batch == 1 || operands->sizes.n == 0 || operands->sizes.k == 0) return false;
    if (ctx->device.cuts_loops) return false;  // the broadcast of a result loops over the batch
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) {
        if (first->parameters[arg].role & READS && operands->arrays[arg].batch > 1) return false;
        if (first->parameters[arg].role & WRITES && is_ragged(&operands->arrays[arg])) return false;
    }
    if (operands->groups) return operands->sizes.n > TLA_LANE_UNROLLED_N;
    if (!goes_by_lanes(ctx, routine, operands)) return true;
    // Lanes work through the smallest matrices as fast as they can move them, and through others faster than teams.
    return operands->sizes.n > TLA_LANE_UNROLLED_N && goes_by_lanes(ctx, routine->stages.second, operands);
}

// The first stage writes to spares, which the second reads. What the caller wants of those, each matrix gets.
static tla_status run_in_stages(tla_context *ctx, const teamla_routine *routine, const teamla_operands *operands) {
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
        TRY(teamla_spare_array(ctx, KEPT_SPARES + arg, teamla_matrix_for(parameter, operands), &once.arrays[arg]));
        each.arrays[arg] = once.arrays[arg];
    }
    TRY(teamla_run_in_pieces(ctx, stages->first, &once));
    TRY(run_batch(ctx, stages->second, &each));
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++)
        if (stages->first->parameters[arg].role & WRITES && operands->arrays[arg].type)
            TRY(teamla_broadcast(ctx, &once.arrays[arg], &operands->arrays[arg]));
    return TLA_OK;
}

static tla_status execute(tla_context *ctx, const teamla_routine *routine, const teamla_operands *operands) {
    TRY((gains_by_stages(ctx, routine, operands) ? run_in_stages : run_batch)(ctx, routine, operands));
    if (is_twin(ctx)) return TLA_OK;
    return teamla_has_host_arrays(operands) ? OPENCL(clFinish, ctx->queue) : OPENCL(clFlush, ctx->queue);
}

static tla_status check_and_execute(tla_context *ctx, const teamla_call *call, teamla_groups *groups) {
    teamla_operands operands;
    TRY(teamla_check_arguments(ctx, call, &operands, groups));
    if (!has_entries_to_write(call->routine, &operands)) return TLA_OK;
    const teamla_routine *routine =
        call->routine->restate && !operands.groups ? call->routine->restate(call->routine, &operands) : call->routine;
    TRY(teamla_lock(ctx));
    tla_context *runner = teamla_runner_for(ctx, routine, &operands);
    ctx->stood_in = runner != ctx;
    // What the caller has enqueued comes first, as it would on the device.
    tla_status status = ctx->stood_in ? OPENCL(clFinish, ctx->queue) : TLA_OK;
    if (status == TLA_OK) status = execute(runner, routine, &operands);
    if (status == TLA_OK)
        teamla_trim_spares(runner);
    else
        teamla_release_spares(runner);  // a driver may learn only at a launch that it has no room for one
    teamla_unlock(ctx);
    return status;
}

tla_status teamla_run(tla_context *ctx, teamla_call call) {
    const teamla_visit visit = teamla_enter(call.name);
    teamla_groups groups = {0};
    const tla_status status = check_and_execute(ctx, &call, &groups);
    teamla_free_groups(&groups);
    return teamla_leave(&visit, status);
}
