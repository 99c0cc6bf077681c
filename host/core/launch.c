#include "launch.h"

#include <inttypes.h>
#include <string.h>

#include "array.h"
#include "progress.h"

static int64_t bits_of(double x, tla_type type) {
    const union {
        double value;
        int64_t bits;
    } wide = {x};
    const union {
        float value;
        int32_t bits;
    } narrow = {(float)x};
    return is_double(type) ? wide.bits : narrow.bits;
}

static tla_job job_for(const teamla_operands *operands, int64_t chunk, const teamla_launch *launch) {
    tla_job job = {.batch = operands->sizes.batch,
                   .chunk = chunk,
                   .scale_bits = bits_of(operands->scale, operands->type),
                   .second_bits = bits_of(operands->second_scale, operands->type),
                   .mode = launch->mode,
                   .parts = (int)launch->parts,
                   .r = (int)operands->sizes.r,
                   .step = launch->step,
                   .block = launch->block};
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) job.layouts[arg] = layout_of(&operands->arrays[arg]);
    if (launch->transposes) {
        job.transposed = launch->transposes->all;
        job.transposed_in = launch->transposes->in;
        job.transposed_back = launch->transposes->back;
        memcpy(job.places, launch->transposes->places, sizeof job.places);
    }
    return job;
}

static void name_kernel(teamla_kernel_names *names, const teamla_entry *entry) {
    for (int i = 0; i < MOST_NAMED; i++)
        if (!names->entries[i] || names->entries[i] == entry) {
            names->entries[i] = entry;
            return;
        }
}

tla_status teamla_enqueue(const teamla_work *work, const teamla_launch *launch) {
    if (work->count) {
        ++*work->count;
        return TLA_OK;
    }
    teamla_runner *runner = work->runner;
    if (runner->rehearsals) return TLA_OK;
    if (runner->launched) name_kernel(runner->launched, launch->kernel.entry);
    tla_job job = job_for(work->operands, work->chunk, launch);
    teamla_grid grid = {.job = &job, .arrays = work->operands->arrays, .nanoseconds = work->nanoseconds};
    if (backend_of(runner)->admit)
        TRY(backend_of(runner)->admit(runner, &launch->kernel, &work->operands->sizes, work->chunk / launch->at_once));
    TRY(teamla_kernel_for(runner, &launch->kernel, work->operands->type, &grid.kernel));
    const int64_t required = launch->kernel.fixed_team ? launch->kernel.fixed_team : runner->team_size;
    if (required > grid.kernel.max_team_size)
        return FAIL(TLA_UNSUPPORTED, "the team size is %" PRId64 ", but %s runs this kernel with at most %" PRId64,
                    required, runner->device.info.name, grid.kernel.max_team_size);
    grid.team_size = required ? required : least(launch->team_size, grid.kernel.max_team_size);
    const int64_t groups = ceil_div(job.batch, job.chunk) * job.parts, wave = launch->wave ? launch->wave : groups;
    for (; job.first_group < groups; job.first_group += wave) {
        grid.groups = least(wave, groups - job.first_group);
        TRY(teamla_advance(runner, work->share * (double)grid.groups / (double)groups));
        TRY(backend_of(runner)->launch(runner, &grid));
        // A driver may time all that it was given together.
        if (runner->device.has_watchdog) TRY(teamla_flush(runner));
    }
    return TLA_OK;
}

tla_status teamla_enqueue_each_step(const teamla_work *work, teamla_launch launch, int steps) {
    for (launch.step = 0; launch.step < steps; launch.step++) TRY(teamla_enqueue(work, &launch));
    return TLA_OK;
}
