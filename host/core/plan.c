#include "plan.h"

#include <math.h>

#include "array.h"
#include "error.h"
#include "memory.h"
#include "progress.h"

// Enough slots even out a CPU's cores. But each has its own temporaries, and large ones should stay in the cache.
enum { SLOTS_PER_CORE = 16, SLOTS_WITH_LARGE_TEMPORARIES = 2, LARGE_TEMPORARIES = 32 << 10, MOST_SLOTS = 1 << 20 };

static const double least_slot = 5e3;  // nanoseconds of work that repay a slot on a CPU

enum { TEAM_REGISTERS = 128 };  // for 16 warps on a compute unit; left alone, the compiler takes twice as many

// On a GPU, a work-item for each row or column, in whole warps. Its compute units have registers for 256 of them.
int64_t teamla_tuned_team_size(const teamla_runner *runner, int64_t side) {
    if (runner->team_size) return runner->team_size;
    if (runner->device.cpu_profile) return 1;
    int64_t size = 32;
    while (size < least(side, 256) && !is_cpu(&runner->device)) size *= 2;
    return least(size, runner->device.info.max_team_size);
}

teamla_limits teamla_limits_of(const teamla_runner *runner) {
    const double step = PROGRESS_STEP * OPERATIONS_A_NANOSECOND;
    if (runner->device.has_watchdog) return (teamla_limits){4e8, 2e10};
    if (reports_progress(runner)) return (teamla_limits){4 * step, step * (double)runner->device.info.compute_units};
    return (teamla_limits){INFINITY, INFINITY};
}

// For reports of progress, each compute unit gets a step's worth of matrices, or else one.
static int64_t most_items_of(const teamla_runner *runner, teamla_cost cost, int64_t batch) {
    if (runner->device.has_watchdog) return most((int64_t)(teamla_limits_of(runner).launch / cost.operations), 1);
    if (!reports_progress(runner)) return batch;
    return most((int64_t)(PROGRESS_STEP / cost.nanoseconds), 1) * runner->device.info.compute_units;
}

static teamla_problem problem_of(const teamla_runner *runner, const teamla_operands *operands, teamla_cost cost) {
    return (teamla_problem){.device = &runner->device,
                            .operands = operands,
                            .sizes = operands->sizes,
                            .cooperative = is_cooperative(runner),
                            .shape_is_set = runner->shape != TLA_LAUNCH_AUTO,
                            .set_team_size = runner->team_size,
                            .operations = cost.operations,
                            .most_items = most_items_of(runner, cost, operands->sizes.batch),
                            .limits = teamla_limits_of(runner)};
}

static teamla_fitness try_method(const teamla_runner *runner, const teamla_problem *problem,
                                 const teamla_method *method, teamla_launch *launch) {
    const teamla_sizes *s = &problem->sizes;
    *launch = (teamla_launch){
        .kernel = {.entry = method->entry, .most_registers = method->shape == TLA_LAUNCH_LANE ? 0 : TEAM_REGISTERS},
        .team_size = teamla_tuned_team_size(runner, most(s->m, most(s->n, s->k))),
        .at_once = 1,
        .parts = 1,
        .mode = problem->operands->mode,
        .either_order = method->either_order};
    const teamla_fitness fitness = method->fit ? method->fit(problem, launch) : PREFERRED;
    const int64_t fixed = launch->kernel.fixed_team;
    if (fixed > runner->largest_fixed_team || (fixed && runner->team_size && fixed != runner->team_size)) return UNFIT;
    return launch->kernel.local_bytes > runner->device.info.local_bytes ? UNFIT : fitness;
}

// The first method of this shape, or with TLA_LAUNCH_AUTO of any, that fits well enough.
static bool choose(const teamla_runner *runner, const teamla_routine *routine, const teamla_problem *problem,
                   tla_launch_shape shape, teamla_fitness enough, teamla_plan *plan) {
    for (int i = 0; i < MOST_METHODS && routine->methods[i].entry; i++) {
        plan->method = &routine->methods[i];
        if (shape != TLA_LAUNCH_AUTO && shape != plan->method->shape) continue;
        if (try_method(runner, problem, plan->method, &plan->launch) >= enough) return true;
    }
    return false;
}

bool teamla_force_method(const teamla_runner *runner, const teamla_routine *routine, const teamla_operands *operands,
                         const teamla_method *method, teamla_launch *launch) {
    teamla_problem problem = problem_of(runner, operands, teamla_cost_of(routine, operands));
    problem.shape_is_set = true;
    return try_method(runner, &problem, method, launch) != UNFIT;
}

int64_t teamla_most_slots(const teamla_runner *runner, double nanoseconds, int64_t slot_bytes) {
    const tla_device_info *device = &runner->device.info;
    const int64_t per_core = slot_bytes > LARGE_TEMPORARIES ? SLOTS_WITH_LARGE_TEMPORARIES : SLOTS_PER_CORE;
    const double worthwhile = fmin(nanoseconds / least_slot + 1, (double)(per_core * device->compute_units));
    const int64_t useful = runner->device.prefers_few_groups ? (int64_t)worthwhile : MOST_SLOTS;
    if (!slot_bytes) return useful;
    // Every compute unit gets as many as the others, and one even beyond the budget.
    const int64_t fitting =
        most(teamla_memory_budget(runner) / slot_bytes / device->compute_units, 1) * device->compute_units;
    return most(least(least(useful, fitting), device->max_buffer_bytes / teamla_slot_stride(runner, slot_bytes)), 1);
}

teamla_plan teamla_plan_for(const teamla_runner *runner, const teamla_routine *routine, const teamla_operands *operands,
                            int64_t slot_bytes) {
    const teamla_cost cost = teamla_cost_of(routine, operands);
    const teamla_problem problem = problem_of(runner, operands, cost);
    teamla_plan plan = {.method = routine->methods, .most_items = problem.most_items, .nanoseconds = cost.nanoseconds};
    if (!problem.shape_is_set || !choose(runner, routine, &problem, runner->shape, POSSIBLE, &plan)) {
        const bool is_free = !problem.shape_is_set && !runner->team_size;
        choose(runner, routine, &problem, is_free ? TLA_LAUNCH_AUTO : TLA_LAUNCH_TEAM, PREFERRED, &plan);
    }
    if (plan.method->scratch) slot_bytes = plan.method->scratch(operands, &plan.launch) * element_bytes(operands->type);
    plan.most_slots = teamla_most_slots(runner, plan.nanoseconds * (double)operands->sizes.batch,
                                        plan.method->needs_no_temporaries ? 0 : slot_bytes);
    // What one launch leaves in a slot's temporaries must last until the next.
    if (plan.method->shape == TLA_LAUNCH_SHARED) plan.most_items = least(plan.most_items, plan.most_slots);
    return plan;
}

tla_status teamla_try_team(teamla_runner *runner, const teamla_variant *variant, tla_type type, bool *allowed) {
    *allowed = true;
    if (!variant->fixed_team) return TLA_OK;
    teamla_kernel kernel;
    TRY(teamla_kernel_for(runner, variant, type, &kernel));
    *allowed = variant->fixed_team <= kernel.max_team_size;
    if (!*allowed) runner->largest_fixed_team = kernel.max_team_size;
    return TLA_OK;
}

int64_t teamla_chunk_for(const teamla_plan *plan, int64_t items) {
    return ceil_div(ceil_div(items, plan->most_slots), plan->launch.at_once) * plan->launch.at_once;
}

static tla_status enqueue_method(const teamla_work *work, const teamla_method *method, teamla_launch launch) {
    TRY(method->sequence ? method->sequence(work, launch)
                         : teamla_enqueue_each_step(work, launch, (int)most(method->steps, 1)));
    if (!method->then.entry) return TLA_OK;
    launch.kernel = (teamla_variant){method->then.entry};
    launch.mode = method->then.mode;
    return teamla_enqueue(work, &launch);
}

tla_status teamla_follow(teamla_runner *runner, const teamla_plan *plan, const teamla_operands *operands) {
    const int64_t batch = operands->sizes.batch;
    teamla_work work = {runner, operands, teamla_chunk_for(plan, batch), plan->nanoseconds * (double)batch};
    if (!plan->is_overhead) work.share = work.nanoseconds;
    if (plan->method->shape != TLA_LAUNCH_SHARED) return teamla_enqueue(&work, &plan->launch);
    if (reports_progress(runner)) {
        int64_t launches = 0;
        work.count = &launches;
        TRY(enqueue_method(&work, plan->method, plan->launch));
        work.count = NULL;
        work.share /= (double)most(launches, 1);
    }
    return enqueue_method(&work, plan->method, plan->launch);
}
