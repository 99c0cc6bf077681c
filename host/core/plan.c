#include "plan.h"

#include <math.h>

#include "array.h"
#include "error.h"
#include "memory.h"
#include "progress.h"

// Enough slots even out a CPU's cores. But each has its own temporaries, and large ones should stay in the cache.
enum { SLOTS_PER_CORE = 16, SLOTS_WITH_LARGE_TEMPORARIES = 2, LARGE_TEMPORARIES = 32 << 10, MOST_SLOTS = 1 << 20 };

static const double entries_a_nanosecond = 2, operations_a_nanosecond = 25;  // that one core moves, and does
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
    const double step = PROGRESS_STEP * operations_a_nanosecond;
    if (runner->device.has_watchdog) return (teamla_limits){2e8, 1e10};
    if (reports_progress(runner)) return (teamla_limits){4 * step, step * (double)runner->device.info.compute_units};
    return (teamla_limits){INFINITY, INFINITY};
}

// For reports of progress, each compute unit gets a step's worth of matrices, or else one.
static int64_t most_items_of(const teamla_runner *runner, const teamla_routine *routine,
                             const teamla_operands *operands) {
    if (runner->device.has_watchdog)
        return most((int64_t)(teamla_limits_of(runner).launch / teamla_operations(routine, &operands->sizes)), 1);
    if (!reports_progress(runner)) return operands->sizes.batch;
    return most((int64_t)(PROGRESS_STEP / teamla_nanoseconds(routine, operands)), 1) *
           runner->device.info.compute_units;
}

static teamla_problem problem_of(const teamla_runner *runner, const teamla_routine *routine,
                                 const teamla_operands *operands) {
    const teamla_sizes *s = &operands->sizes;
    return (teamla_problem){.device = &runner->device,
                            .operands = operands,
                            .sizes = *s,
                            .cooperative = is_cooperative(runner),
                            .shape_is_set = runner->shape != TLA_LAUNCH_AUTO,
                            .set_team_size = runner->team_size,
                            .operations = teamla_operations(routine, s),
                            .most_items = most_items_of(runner, routine, operands),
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

int64_t teamla_most_slots(const teamla_runner *runner, double nanoseconds, int64_t slot_bytes) {
    const tla_device_info *device = &runner->device.info;
    const int64_t per_core = slot_bytes > LARGE_TEMPORARIES ? SLOTS_WITH_LARGE_TEMPORARIES : SLOTS_PER_CORE;
    const double worthwhile = fmin(nanoseconds / least_slot + 1, (double)(per_core * device->compute_units));
    const int64_t useful = is_cpu(&runner->device) ? (int64_t)worthwhile : MOST_SLOTS;
    if (!slot_bytes) return useful;
    // Every compute unit gets scratch, even beyond the budget.
    const int64_t fitting = most(teamla_memory_budget(runner) / slot_bytes, device->compute_units);
    return most(least(least(useful, fitting), device->max_buffer_bytes / teamla_slot_stride(runner, slot_bytes)), 1);
}

teamla_plan teamla_plan_for(const teamla_runner *runner, const teamla_routine *routine, const teamla_operands *operands,
                            int64_t slot_bytes) {
    const teamla_problem problem = problem_of(runner, routine, operands);
    teamla_plan plan = {.method = routine->methods,
                        .most_items = problem.most_items,
                        .nanoseconds = teamla_nanoseconds(routine, operands)};
    if (!problem.shape_is_set || !choose(runner, routine, &problem, runner->shape, POSSIBLE, &plan)) {
        const bool is_free = !problem.shape_is_set && !runner->team_size;
        choose(runner, routine, &problem, is_free ? TLA_LAUNCH_AUTO : TLA_LAUNCH_TEAM, PREFERRED, &plan);
    }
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

double teamla_nanoseconds(const teamla_routine *routine, const teamla_operands *operands) {
    double entries = 0;
    for (const tla_array *a = operands->arrays; a < operands->arrays + TLA_MAX_OPERANDS; a++)
        entries += (double)(a->rows * a->cols);
    return entries / entries_a_nanosecond + teamla_operations(routine, &operands->sizes) / operations_a_nanosecond;
}

int64_t teamla_chunk_for(const teamla_plan *plan, int64_t items) {
    return ceil_div(ceil_div(items, plan->most_slots), plan->launch.at_once) * plan->launch.at_once;
}

tla_status teamla_follow(teamla_runner *runner, const teamla_plan *plan, const teamla_operands *operands) {
    const int64_t batch = operands->sizes.batch;
    teamla_work work = {runner, operands, teamla_chunk_for(plan, batch), plan->nanoseconds * (double)batch};
    if (!plan->is_overhead) work.share = work.nanoseconds;
    if (!plan->method->sequence) return teamla_enqueue(&work, &plan->launch);
    if (reports_progress(runner)) {
        int64_t launches = 0;
        work.count = &launches;
        TRY(plan->method->sequence(&work, plan->launch));
        work.count = NULL;
        work.share /= (double)most(launches, 1);
    }
    return plan->method->sequence(&work, plan->launch);
}
