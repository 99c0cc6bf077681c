#include "runner.h"

#include <stdlib.h>
#include <string.h>

#include "../os/process.h"
#include "error.h"
#include "guard.h"
#include "memory.h"

tla_status teamla_open_runner(const teamla_runner *start, void *queue, teamla_runner **out) {
    teamla_runner *runner = malloc(sizeof *runner);
    if (!runner) return OUT_OF_MEMORY(sizeof *runner);
    *runner = *start;
    runner->largest_fixed_team = runner->device.info.max_team_size;
    runner->programs = &runner->own_programs;
    runner->verdicts = &runner->own_verdicts;
    if (!runner->host) runner->host = runner;
    const tla_status status = backend_of(runner)->open(runner, queue);
    if (status == TLA_OK)
        *out = runner;
    else
        teamla_close_runner(runner);
    return status;
}

void teamla_close_runner(teamla_runner *runner) {
    teamla_release_spares(runner);
    backend_of(runner)->close(runner);
    for (teamla_program *program = runner->own_programs, *next = NULL; program; program = next) {
        next = program->next;
        free(program);
    }
    teamla_forget_verdicts(&runner->own_verdicts);
    free(runner);
}

bool teamla_is_lost(const teamla_runner *runner) { return backend_of(runner)->has_driver && teamla_drivers_are_lost(); }

tla_status teamla_kernel_for(teamla_runner *runner, const teamla_variant *variant, tla_type type,
                             teamla_kernel *kernel) {
    const bool cooperative = is_cooperative(runner);
    for (const teamla_program *known = *runner->programs; known; known = known->next)
        if (known->variant.entry == variant->entry && known->type == type && known->cooperative == cooperative &&
            memcmp(&known->variant, variant, sizeof *variant) == 0) {
            *kernel = known->kernel;
            return TLA_OK;
        }
    teamla_program *program = malloc(sizeof *program);
    if (!program) return OUT_OF_MEMORY(sizeof *program);
    const tla_status status = backend_of(runner)->build(runner, variant, type, kernel);
    if (status != TLA_OK) {
        free(program);
        return status;
    }
    *program = (teamla_program){*runner->programs, *variant, type, cooperative, *kernel};
    *runner->programs = program;
    return TLA_OK;
}
