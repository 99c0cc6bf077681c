#include "launch.h"

#include <inttypes.h>

#include "array.h"
#include "error.h"
#include "programs.h"

static teamla_twin *twin_for(tla_type type) {
#ifdef TEAMLA_FMA_TWIN
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return type == TLA_F64 ? teamla_twin_fma_64 : teamla_twin_fma_32;
#endif
    return type == TLA_F64 ? teamla_twin_64 : teamla_twin_32;
}

static tla_job job_for(const teamla_operands *operands, int64_t chunk, int64_t parts) {
    tla_job job = {.batch = operands->sizes.batch, .chunk = chunk, .parts = (int)parts};
    for (int arg = 0; arg < TLA_ARG_COUNT; arg++) {
        const tla_array *a = &operands->arrays[arg];
        job.layouts[arg] =
            (tla_layout){a->offset, a->batch_stride, a->row_stride, a->col_stride, (int)a->rows, (int)a->cols};
    }
    return job;
}

static int64_t groups_of(const tla_job *job) { return ceil_div(job->batch, job->chunk) * job->parts; }

static void run_twin(teamla_entry entry, const teamla_operands *operands, const tla_job *job, void *local) {
    void *buffers[TLA_ARG_COUNT];
    for (int arg = 0; arg < TLA_ARG_COUNT; arg++) buffers[arg] = operands->arrays[arg].data;
    twin_for(operands->type)(entry, job, buffers, groups_of(job), local);
}

static tla_status run_kernel(tla_context *ctx, teamla_entry entry, const teamla_operands *operands,
                             const teamla_plan *plan, const tla_job *job) {
    if (is_twin(ctx)) {
        run_twin(entry, operands, job, ctx->twin_local);
        return TLA_OK;
    }
    const teamla_sizes *sizes = &operands->sizes;
    const bool unrolled = plan->shape == TLA_LAUNCH_LANE && sizes->n <= TLA_LANE_UNROLLED_N;
    const teamla_variant variant = {entry, operands->type, unrolled ? (int)sizes->n : 0,
                                    plan->shape == TLA_LAUNCH_LANE && (unrolled || sizes->k == 1) ? (int)sizes->k : 0};
    teamla_kernel kernel;
    TRY(teamla_kernel_for(ctx, variant, &kernel));
    if (ctx->team_size > kernel.max_team_size)
        return FAIL(TLA_UNSUPPORTED, "the team size is %" PRId64 ", but %s runs this kernel with at most %" PRId64,
                    ctx->team_size, ctx->device.info.name, kernel.max_team_size);
    TRY(OPENCL(clSetKernelArg, kernel.handle, 0, sizeof *job, job));
    for (cl_uint arg = 0; arg < TLA_ARG_COUNT; arg++)
        TRY(OPENCL(clSetKernelArg, kernel.handle, arg + 1, sizeof(cl_mem), &operands->arrays[arg].buffer));
    const size_t local = (size_t)least(plan->team_size, kernel.max_team_size), global = local * (size_t)groups_of(job);
    return OPENCL(clEnqueueNDRangeKernel, ctx->queue, kernel.handle, 1, NULL, &global, &local, 0, NULL, NULL);
}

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

tla_status teamla_launch(tla_context *ctx, const teamla_call *call, const teamla_operands *operands,
                         const teamla_plan *plan) {
    const teamla_routine *routine = call->routine;
    tla_job job = job_for(operands, teamla_chunk_for(plan, operands->sizes.batch), plan->parts);
    job.mode = call->mode;
    job.scale_bits = bits_of(call->scale, operands->type);
    if (plan->shape != TLA_LAUNCH_SHARED)
        return run_kernel(ctx, plan->shape == TLA_LAUNCH_LANE ? routine->lanes : routine->team, operands, plan, &job);

    job.block = (int)plan->block;
    for (; routine->steps && job.step < tla_step_count((int)operands->sizes.n, job.block); job.step++)
        TRY(run_kernel(ctx, routine->steps, operands, plan, &job));
    if (routine->steps) job.mode = routine->slices_mode;
    return routine->slices ? run_kernel(ctx, routine->slices, operands, plan, &job) : TLA_OK;
}

static teamla_operands repacking(const tla_array *from, const tla_array *to) {
    return (teamla_operands){.type = to->type == TLA_F64 ? TLA_F64 : TLA_F32,
                             .sizes = {to->batch, to->rows, to->cols, 1, 0},
                             .arrays = {[TLA_ARG_A] = *from, [TLA_ARG_X] = *to}};
}

tla_status teamla_repack(tla_context *ctx, const tla_array *from, const tla_array *to) {
    static const teamla_routine routine = {.any_size = true, .team = ENTRY_repack, .slices = ENTRY_repack};
    const teamla_operands operands = repacking(from, to);
    const teamla_plan plan = teamla_plan_for(ctx, &routine, &operands, 0);
    return teamla_launch(ctx, &(teamla_call){.routine = &routine}, &operands, &plan);
}

void teamla_repack_here(const tla_array *from, const tla_array *to) {
    const teamla_operands operands = repacking(from, to);
    const tla_job job = job_for(&operands, to->batch, 1);
    run_twin(ENTRY_repack, &operands, &job, NULL);
}
