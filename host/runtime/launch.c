#include "launch.h"

#include <inttypes.h>
#include <string.h>

#include "array.h"
#include "error.h"

static int64_t bits_of(double x, tla_type type) {
    const union {
        double value;
        int64_t bits;
    } wide = {x};
    const union {
        float value;
        int32_t bits;
    } narrow = {(float)x};
    return type == TLA_F64 ? wide.bits : narrow.bits;
}

static tla_job job_for(const teamla_operands *operands, int64_t chunk, const teamla_launch *launch) {
    tla_job job = {.batch = operands->sizes.batch,
                   .chunk = chunk,
                   .scale_bits = bits_of(operands->scale, operands->type),
                   .second_bits = bits_of(operands->second_scale, operands->type),
                   .mode = launch->mode,
                   .parts = (int)launch->parts,
                   .step = launch->step,
                   .block = launch->block};
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) job.layouts[arg] = layout_of(&operands->arrays[arg]);
    if (launch->turns) {
        job.turned = launch->turns->all;
        job.turned_in = launch->turns->in;
        job.turned_back = launch->turns->back;
        memcpy(job.places, launch->turns->places, sizeof job.places);
    }
    return job;
}

static int64_t groups_of(const tla_job *job) { return ceil_div(job->batch, job->chunk) * job->parts; }

static int best_twin(void) {
#ifdef TEAMLA_X86_TWINS
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") ? AVX512_TWIN : AVX2_TWIN;
#endif
    return PLAIN_TWIN;
}

bool teamla_twin_has_fma(void) {
#ifdef __FP_FAST_FMA
    return true;
#else
    return best_twin() != PLAIN_TWIN;
#endif
}

static void run_twin(const teamla_entry *entry, const teamla_operands *operands, const tla_job *job, void *local) {
    void *buffers[TLA_MAX_OPERANDS];
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) buffers[arg] = operands->arrays[arg].data;
    teamla_twin *const twin = entry->twins[best_twin()][operands->type == TLA_F64];
    for (int64_t group = 0; group < groups_of(job); group++) twin(job, buffers, group, local);
}

void teamla_run_here(const teamla_entry *entry, const teamla_operands *operands) {
    const tla_job job = job_for(operands, operands->sizes.batch, &(teamla_launch){.parts = 1});
    run_twin(entry, operands, &job, NULL);
}

tla_status teamla_enqueue(const teamla_work *work, const teamla_launch *launch) {
    tla_context *ctx = work->ctx;
    const teamla_operands *operands = work->operands;
    tla_job job = job_for(operands, work->chunk, launch);
    if (is_twin(ctx)) {
        run_twin(launch->kernel.entry, operands, &job, ctx->twin_local);
        return TLA_OK;
    }
    teamla_kernel kernel;
    TRY(teamla_kernel_for(ctx, &launch->kernel, operands->type, &kernel));
    const int64_t required = launch->kernel.fixed_team ? launch->kernel.fixed_team : ctx->team_size;
    if (required > kernel.max_team_size)
        return FAIL(TLA_UNSUPPORTED, "the team size is %" PRId64 ", but %s runs this kernel with at most %" PRId64,
                    required, ctx->device.info.name, kernel.max_team_size);
    for (cl_uint arg = 0; arg < TLA_MAX_OPERANDS; arg++)
        TRY(OPENCL(clSetKernelArg, kernel.handle, arg + 1, sizeof(cl_mem), &operands->arrays[arg].buffer));
    const size_t local = (size_t)(required ? required : least(launch->team_size, kernel.max_team_size));
    const int64_t groups = groups_of(&job), wave = launch->wave ? launch->wave : groups;
    for (; job.first_group < groups; job.first_group += wave) {
        const size_t global = local * (size_t)least(wave, groups - job.first_group);
        TRY(OPENCL(clSetKernelArg, kernel.handle, 0, sizeof job, &job));
        TRY(OPENCL(clEnqueueNDRangeKernel, ctx->queue, kernel.handle, 1, NULL, &global, &local, 0, NULL, NULL));
        // A driver may time all that it was given together.
        if (ctx->device.has_watchdog) TRY(OPENCL(clFlush, ctx->queue));
    }
    return TLA_OK;
}
