#include "guard.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "error.h"
#include "source.h"
#include "trial.h"

// What decides the machine code. PoCL compiles for each team size.
typedef struct {
    teamla_variant variant;
    int64_t type, is_cooperative, team_size;
} build;

// What decides the way through it. Both are compared as bytes, so their fields leave no padding.
typedef struct {
    const teamla_method *method;  // which tells the routine too
    int64_t mode;
    uint32_t given, by_columns;  // a bit for each operand
    int16_t size_classes[4];
} path;

struct teamla_verdict {
    teamla_verdict *next;
    build build;
    path path;
    teamla_outcome outcome;
};

// A trial's matrices are no larger than the call's, so larger ones deserve another.
static int16_t class_of(int64_t size) {
    return (int16_t)((size > 0) + (size > 1) + (size > 8) + (size > 32) + (size > 64));
}

static path path_of(const teamla_operands *operands, const teamla_plan *plan) {
    const teamla_sizes *s = &operands->sizes;
    path p = {plan->method, operands->mode,
              .size_classes = {class_of(s->m), class_of(s->n), class_of(s->k), class_of(s->r)}};
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) {
        if (!operands->arrays[arg].type) continue;
        p.given |= 1U << arg;
        if (is_column_major(&operands->arrays[arg])) p.by_columns |= 1U << arg;
    }
    return p;
}

// A failure holds for every path. It is the newest verdict on its build, since no trial follows it.
static const teamla_verdict *find(const teamla_runner *runner, const teamla_verdict *wanted) {
    for (const teamla_verdict *known = *runner->verdicts; known; known = known->next)
        if (known->build.variant.entry == wanted->build.variant.entry &&
            memcmp(&known->build, &wanted->build, sizeof known->build) == 0 &&
            (known->outcome.wrong_operand || memcmp(&known->path, &wanted->path, sizeof known->path) == 0))
            return known;
    return NULL;
}

static tla_status pronounce(const teamla_runner *runner, const teamla_verdict *verdict) {
    const teamla_outcome *outcome = &verdict->outcome;
    if (!outcome->wrong_operand) return TLA_OK;
    char kernels[MOST_NAMED * 48] = "";
    for (int i = 0; i < MOST_NAMED && outcome->kernels.entries[i]; i++)
        snprintf(kernels + strlen(kernels), sizeof kernels - strlen(kernels), "%s%s_%s", i ? " or " : "",
                 outcome->kernels.entries[i]->name, teamla_suffix_of((tla_type)verdict->build.type));
    const tla_device_info *device = &runner->device.info;
    return FAIL(TLA_DEVICE_ERROR,
                "kernel %s is wrong on %s (%s, driver %s): in a trial, %s differs from the CPU back end's. Nothing "
                "was written; use another driver or device",
                kernels, device->name, device->platform, device->driver, outcome->wrong_operand);
}

tla_status teamla_vet(teamla_runner *runner, const teamla_routine *routine, const teamla_operands *operands,
                      const teamla_plan *plan) {
    if (!runner->is_guarded) return TLA_OK;
    teamla_verdict wanted = {NULL,
                             {plan->launch.kernel, operands->type, is_cooperative(runner), plan->launch.team_size},
                             path_of(operands, plan)};
    const teamla_verdict *known = find(runner, &wanted);
    if (known) return pronounce(runner, known);

    TRY(teamla_hold_trial(runner, routine, operands, plan, &wanted.outcome));
    teamla_verdict *verdict = malloc(sizeof *verdict);
    if (!verdict) return OUT_OF_MEMORY(sizeof *verdict);
    *verdict = wanted;
    while (!atomic_compare_exchange_weak(runner->verdicts, &verdict->next, verdict)) continue;
    return pronounce(runner, verdict);
}

void teamla_forget_verdicts(teamla_verdicts *verdicts) {
    for (teamla_verdict *verdict = atomic_exchange(verdicts, NULL), *next = NULL; verdict; verdict = next) {
        next = verdict->next;
        free(verdict);
    }
}
