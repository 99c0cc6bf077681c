#include "trial.h"

#include <stdlib.h>

#include "call.h"
#include "miniature.h"
#include "placed.h"
#include "same_bits.h"
#include "schedule.h"
#include "twins.h"

enum { USUAL_SIDE = 70 };  // past the sizes that registers hold, and no multiple of a block

typedef struct {
    teamla_miniature miniature;
    teamla_plan plan;
    char *devices, *hosts;  // the miniature's memory, twice
} trial;

// Shrinks the problem as far as its method would still choose the same kernel.
static void design(trial *t, const teamla_runner *runner, const teamla_routine *routine,
                   const teamla_operands *operands, const teamla_plan *plan) {
    const teamla_launch *own = &plan->launch;
    const int64_t batch = (own->at_once + 2) * (own->kernel.is_ragged ? 2 : 1);  // the last work-group is not full
    const teamla_miniature whole = teamla_miniature_of(routine, operands, batch, INT64_MAX);
    teamla_launch for_whole, fitted;
    teamla_force_method(runner, routine, &whole.operands, plan->method, &for_whole);
    for (int64_t side = USUAL_SIDE;; side *= 2) {
        t->miniature = teamla_miniature_of(routine, operands, batch, side);
        const bool fits = teamla_force_method(runner, routine, &t->miniature.operands, plan->method, &fitted);
        if (t->miniature.is_whole || (fits && memcmp(&fitted.kernel, &for_whole.kernel, sizeof fitted.kernel) == 0))
            break;
    }
    // These may follow from the call's batch or strides too.
    fitted.kernel = own->kernel;
    fitted.team_size = own->team_size;
    fitted.either_order = own->either_order;
    const bool takes_turns = runner->device.prefers_few_groups && plan->method->shape != TLA_LAUNCH_SHARED;
    t->plan = (teamla_plan){plan->method, fitted, batch, .most_slots = takes_turns ? 2 : batch};
}

// Half of the matrices are in order. The others go backwards, so that the schedule lists them.
static tla_status launch_ragged(teamla_runner *device, const trial *t, const teamla_operands *operands) {
    const int64_t batch = operands->sizes.batch, half = batch / 2;
    int64_t *indices = malloc((size_t)batch * sizeof *indices);
    if (!indices) return NO_MEMORY_FOR("the trial of a kernel");
    for (int64_t i = 0; i < batch; i++) indices[i] = i < half ? i : batch - 1 - (i - half);
    teamla_routine restated = *t->miniature.routine;
    restated.restate = NULL;
    const teamla_cost cost = teamla_cost_of(&restated, operands);
    const teamla_member members[] = {{{indices, half, operands->sizes}, cost.nanoseconds, cost.operations},
                                     {{indices + half, half, operands->sizes}, cost.nanoseconds, cost.operations}};
    const tla_status status =
        teamla_launch_ragged(device, &(teamla_ragged_launch){&restated, operands, &t->plan, members, 2, batch});
    free(indices);
    return status;
}

static tla_status run_on_device(teamla_runner *device, const trial *t) {
    const teamla_backend *backend = backend_of(device);
    teamla_memory memory;
    TRY(backend->allocate(device, COPIED, t->devices, t->miniature.bytes, &memory));
    teamla_operands operands = teamla_miniature_in(&t->miniature, memory);
    tla_status status = t->plan.launch.kernel.is_ragged
                            ? launch_ragged(device, t, &operands)
                            : teamla_run_placed(device, t->miniature.routine, &operands, &t->plan);
    if (status == TLA_OK) status = backend->transfer(device, memory.buffer, 0, t->devices, t->miniature.bytes, true);
    const tla_status finished = teamla_wait(device);
    backend->release(device, memory);
    return finished == TLA_OK ? status : finished;
}

static tla_status run_both(const teamla_runner *runner, const trial *t, teamla_kernel_names *kernels) {
    teamla_twins twins;
    TRY(teamla_step_aside(runner, &twins));
    twins.device.launched = kernels;
    const teamla_operands on_host = teamla_miniature_in(&t->miniature, (teamla_memory){t->hosts});
    tla_status status = run_on_device(&twins.device, t);
    if (status == TLA_OK) status = teamla_run_in_pieces(&twins.host, t->miniature.routine, &on_host);
    teamla_step_back(&twins);
    return status;
}

// Only a difference is worth the self-test's build.
static tla_status judge(teamla_runner *runner, const trial *t, const char **wrong_operand) {
    *wrong_operand = teamla_other_bits(&t->miniature, t->devices, t->hosts);
    bool has_same_bits = true;
    if (*wrong_operand) TRY(teamla_has_same_bits(runner, t->miniature.operands.type, &has_same_bits));
    if (!has_same_bits) *wrong_operand = teamla_beyond_the_bound(&t->miniature, t->devices, t->hosts);
    return TLA_OK;
}

tla_status teamla_hold_trial(teamla_runner *runner, const teamla_routine *routine, const teamla_operands *operands,
                             const teamla_plan *plan, teamla_outcome *outcome) {
    trial t;
    design(&t, runner, routine, operands, plan);
    const size_t bytes = (size_t)t.miniature.bytes;
    t.devices = calloc(2, bytes);
    if (!t.devices) return NO_MEMORY_FOR("the trial of a kernel");
    teamla_fill_miniature(&t.miniature, t.devices);
    t.hosts = memcpy(t.devices + bytes, t.devices, bytes);
    tla_status status = run_both(runner, &t, &outcome->kernels);
    if (status == TLA_OK) status = judge(runner, &t, &outcome->wrong_operand);
    free(t.devices);
    return status;
}
