#include "plan.h"

#include <inttypes.h>

#include "array.h"
#include "error.h"
#include "memory.h"

// Enough slots even out a CPU's cores. But each has its own temporaries, and large ones should stay in the cache.
enum { SLOTS_PER_CORE = 16, SLOTS_WITH_LARGE_TEMPORARIES = 2, LARGE_TEMPORARIES = 32 << 10, MOST_SLOTS = 1 << 20 };

enum { TEAM_REGISTERS = 128 };  // for 16 warps on a compute unit; left alone, the compiler takes twice as many

// On a GPU, a work-item for each row or column, in whole warps. Its compute units have registers for 256 of them.
static int64_t tuned_team_size(const tla_context *ctx, int64_t side) {
    if (ctx->team_size) return ctx->team_size;
    if (ctx->device.cpu_profile) return 1;
    int64_t size = 32;
    while (size < least(side, 256) && !is_cpu(&ctx->device)) size *= 2;
    return least(size, ctx->device.info.max_team_size);
}

static teamla_problem problem_of(const tla_context *ctx, const teamla_routine *routine,
                                 const teamla_operands *operands) {
    const teamla_sizes *s = &operands->sizes;
    const double operations = teamla_operations(routine, s);
    return (teamla_problem){.device = &ctx->device,
                            .operands = operands,
                            .sizes = *s,
                            .cooperative = is_cooperative(ctx),
                            .shape_is_set = ctx->shape != TLA_LAUNCH_AUTO,
                            .set_team_size = ctx->team_size,
                            .operations = operations,
                            .most_items =
                                ctx->device.has_watchdog ? most((int64_t)(WATCHED_LAUNCH / operations), 1) : s->batch};
}

static teamla_fitness try_method(const tla_context *ctx, const teamla_problem *problem, const teamla_method *method,
                                 teamla_launch *launch) {
    const teamla_sizes *s = &problem->sizes;
    if (is_twin(ctx) && !method->entry->twins[0][0]) return UNFIT;
    *launch = (teamla_launch){
        .kernel = {.entry = method->entry, .most_registers = method->shape == TLA_LAUNCH_LANE ? 0 : TEAM_REGISTERS},
        .team_size = tuned_team_size(ctx, most(s->m, most(s->n, s->k))),
        .at_once = 1,
        .parts = 1,
        .mode = problem->operands->mode,
        .either_order = method->either_order};
    const teamla_fitness fitness = method->fit ? method->fit(problem, launch) : PREFERRED;
    const int64_t fixed = launch->kernel.fixed_team;
    if (fixed > ctx->largest_fixed_team || (fixed && ctx->team_size && fixed != ctx->team_size)) return UNFIT;
    return launch->kernel.local_bytes > ctx->device.info.local_bytes ? UNFIT : fitness;
}

// The first method of this shape, or with TLA_LAUNCH_AUTO of any, that fits well enough.
static bool choose(const tla_context *ctx, const teamla_routine *routine, const teamla_problem *problem,
                   tla_launch_shape shape, teamla_fitness enough, teamla_plan *plan) {
    for (int i = 0; i < MOST_METHODS && routine->methods[i].entry; i++) {
        plan->method = &routine->methods[i];
        if (shape != TLA_LAUNCH_AUTO && shape != plan->method->shape) continue;
        if (try_method(ctx, problem, plan->method, &plan->launch) >= enough) return true;
    }
    return false;
}

int64_t teamla_most_slots(const tla_context *ctx, int64_t slot_bytes) {
    const tla_device_info *device = &ctx->device.info;
    const int64_t per_core = slot_bytes > LARGE_TEMPORARIES ? SLOTS_WITH_LARGE_TEMPORARIES : SLOTS_PER_CORE;
    const int64_t useful = is_cpu(&ctx->device) ? per_core * device->compute_units : MOST_SLOTS;
    if (!slot_bytes) return useful;
    // Every compute unit gets scratch, even beyond the budget.
    const int64_t fitting = most(teamla_memory_budget(ctx) / slot_bytes, device->compute_units);
    return most(least(least(useful, fitting), device->max_buffer_bytes / slot_bytes), 1);
}

teamla_plan teamla_plan_for(const tla_context *ctx, const teamla_routine *routine, const teamla_operands *operands,
                            int64_t slot_bytes) {
    const teamla_problem problem = problem_of(ctx, routine, operands);
    teamla_plan plan = {.method = routine->methods, .most_items = problem.most_items};
    if (!problem.shape_is_set || !choose(ctx, routine, &problem, ctx->shape, POSSIBLE, &plan)) {
        const bool is_free = !problem.shape_is_set && !ctx->team_size;
        choose(ctx, routine, &problem, is_free ? TLA_LAUNCH_AUTO : TLA_LAUNCH_TEAM, PREFERRED, &plan);
    }
    plan.most_slots = teamla_most_slots(ctx, plan.method->needs_no_temporaries ? 0 : slot_bytes);
    // What one launch leaves in a slot's temporaries must last until the next.
    if (plan.method->shape == TLA_LAUNCH_SHARED) plan.most_items = least(plan.most_items, plan.most_slots);
    return plan;
}

tla_status teamla_try_team(tla_context *ctx, const teamla_variant *variant, tla_type type, bool *allowed) {
    *allowed = true;
    if (!variant->fixed_team || is_twin(ctx)) return TLA_OK;
    teamla_kernel kernel;
    TRY(teamla_kernel_for(ctx, variant, type, &kernel));
    *allowed = variant->fixed_team <= kernel.max_team_size;
    if (!*allowed) ctx->largest_fixed_team = kernel.max_team_size;
    return TLA_OK;
}

// In a nanosecond, one core moves about two entries or does 25 operations.
double teamla_nanoseconds(const teamla_routine *routine, const teamla_operands *operands) {
    double entries = 0;
    for (const tla_array *a = operands->arrays; a < operands->arrays + TLA_MAX_OPERANDS; a++)
        entries += (double)(a->rows * a->cols);
    return entries / 2 + teamla_operations(routine, &operands->sizes) / 25;
}

int64_t teamla_chunk_for(const teamla_plan *plan, int64_t items) {
    return ceil_div(ceil_div(items, plan->most_slots), plan->launch.at_once) * plan->launch.at_once;
}

tla_status teamla_follow(tla_context *ctx, const teamla_plan *plan, const teamla_operands *operands) {
    const teamla_work work = {ctx, operands, teamla_chunk_for(plan, operands->sizes.batch)};
    return plan->method->sequence ? plan->method->sequence(&work, plan->launch) : teamla_enqueue(&work, &plan->launch);
}

tla_status tla_team_size(tla_context *ctx, int64_t n, int64_t batch, int64_t *size) {
    if (!ctx || !size) return REFUSE("%s: %s is NULL", __func__, ctx ? "size" : "ctx");
    if (n < 0 || batch < 0)
        return REFUSE("%s: n is %" PRId64 " and batch is %" PRId64 ", but neither may be negative", __func__, n, batch);
    TRY(teamla_blame(__func__, teamla_lock(ctx)));
    *size = tuned_team_size(ctx, n);
    teamla_unlock(ctx);
    return TLA_OK;
}
