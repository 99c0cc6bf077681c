#include "copies.h"

#include <stdlib.h>
#include <teamla/kernels/batch/service/job.h>

#include "array.h"
#include "error.h"
#include "methods.h"
#include "plan.h"

enum { STAGE_BYTES = 16 << 20 };  // of a strided host array that cross to or from a device at once

TEAMLA_ENTRY(service, repack);

static teamla_operands repacking(const tla_array *from, const tla_array *to) {
    return (teamla_operands){.type = to->type == TLA_F64 ? TLA_F64 : TLA_F32,
                             .sizes = {to->batch, to->rows, to->cols},
                             .arrays = {[REPACK_FROM] = *from, [REPACK_TO] = *to}};
}

static teamla_fitness fit_rows(const teamla_problem *problem, teamla_launch *launch) {
    return teamla_fit_slices_of(problem, problem->sizes.m, launch);
}

// Copies between two arrays of one shape and any strides, on the context's device.
static tla_status repack(tla_context *ctx, const tla_array *from, const tla_array *to) {
    static const teamla_routine routine = {.methods = {BY_SLICES(&repack_entry, fit_rows), BY_TEAM(&repack_entry)}};
    const teamla_operands operands = repacking(from, to);
    const teamla_plan plan = teamla_plan_for(ctx, &routine, &operands, 0);
    return teamla_follow(ctx, &plan, &operands);
}

// The same for host arrays, on the calling thread.
static void repack_here(const tla_array *from, const tla_array *to) {
    const teamla_operands operands = repacking(from, to);
    teamla_run_here(&repack_entry, &operands);
}

// Both arrays are dense; one is on the host, and the other is in a spare.
static tla_status transfer(const tla_context *ctx, const tla_array *from, const tla_array *to) {
    const size_t bytes = (size_t)(to->batch * matrix_bytes(to));
    const size_t start = (size_t)((to->buffer ? to : from)->offset * element_bytes(to->type));
    if (to->buffer)
        return OPENCL(clEnqueueWriteBuffer, ctx->queue, to->buffer, CL_TRUE, start, bytes, first_byte(from), 0, NULL,
                      NULL);
    return OPENCL(clEnqueueReadBuffer, ctx->queue, from->buffer, CL_TRUE, start, bytes, first_byte(to), 0, NULL, NULL);
}

// The same for a host array with any strides, by way of a dense copy in `stage`.
static tla_status transfer_through(const tla_context *ctx, void *stage, tla_array from, tla_array to) {
    const tla_array dense = teamla_tidy(tla_host_array(stage, (tla_type)to.type, to.batch, to.rows, to.cols));
    if (to.buffer) {
        repack_here(&from, &dense);
        return transfer(ctx, &dense, &to);
    }
    TRY(transfer(ctx, &from, &dense));
    repack_here(&dense, &to);
    return TLA_OK;
}

tla_status teamla_copy(tla_context *ctx, const tla_array *from, const tla_array *to) {
    if (is_empty(to)) return TLA_OK;
    if (!from->buffer == !to->buffer) return repack(ctx, from, to);
    if (is_dense(from) && is_dense(to)) return transfer(ctx, from, to);

    const int64_t step = least(most(STAGE_BYTES / matrix_bytes(to), 1), to->batch);
    void *stage = malloc((size_t)(step * matrix_bytes(to)));
    tla_status status = stage ? TLA_OK : OUT_OF_MEMORY(step * matrix_bytes(to));
    for (int64_t first = 0; first < to->batch && status == TLA_OK; first += step) {
        const int64_t count = least(step, to->batch - first);
        status = transfer_through(ctx, stage, teamla_piece(*from, first, count), teamla_piece(*to, first, count));
    }
    free(stage);
    return status;
}

// Matrices [first, end) of `ragged` and their dense copies in `stage`.
static void pack(const tla_array *ragged, int64_t first, int64_t end, char *stage, bool back) {
    const int64_t bytes = element_bytes(ragged->type);
    for (const tla_extent *e = extents_of(ragged) + first; e < extents_of(ragged) + end; e++) {
        const bool dense = e->row_stride == e->cols;
        const size_t run = (size_t)((dense ? e->rows : 1) * e->cols * bytes);
        for (int64_t row = 0; row < (dense ? 1 : e->rows) && run; row++, stage += run) {
            char *own = first_byte(ragged) + (e->offset + row * e->row_stride) * bytes;
            memcpy(back ? own : stage, back ? stage : own, run);
        }
    }
}

static tla_status transfer_packed(const tla_context *ctx, const tla_array *ragged, const tla_array *packed,
                                  int64_t first, int64_t end, bool back) {
    const tla_extent *extents = extents_of(packed);
    const int64_t start = extents[first].offset,
                  count = extents[end - 1].offset + extent_span(&extents[end - 1]) - start;
    if (count == 0) return TLA_OK;
    const tla_array there = tla_device_array(packed->buffer, start, (tla_type)packed->type, 1, 1, count);
    const tla_array stage = tla_host_array(malloc((size_t)matrix_bytes(&there)), (tla_type)packed->type, 1, 1, count);
    if (!stage.data) return OUT_OF_MEMORY(matrix_bytes(&there));
    if (!back) pack(ragged, first, end, stage.data, false);
    const tla_status status = back ? transfer(ctx, &there, &stage) : transfer(ctx, &stage, &there);
    if (back && status == TLA_OK) pack(ragged, first, end, stage.data, true);
    free(stage.data);
    return status;
}

tla_status teamla_copy_ragged(const tla_context *ctx, const tla_array *ragged, const tla_array *packed, bool back) {
    const tla_extent *extents = extents_of(packed);
    const int64_t most_entries = STAGE_BYTES / element_bytes(packed->type);
    for (int64_t first = 0, end = 1; first < packed->batch; first = end++) {
        while (end < packed->batch &&
               extents[end].offset + extent_span(&extents[end]) - extents[first].offset <= most_entries)
            end++;
        TRY(transfer_packed(ctx, ragged, packed, first, end, back));
    }
    return TLA_OK;
}

tla_status teamla_broadcast(tla_context *ctx, const tla_array *one, const tla_array *to) {
    if (!one->buffer == !to->buffer) return repack(ctx, one, to);
    const tla_array stage =
        teamla_tidy(tla_host_array(malloc((size_t)matrix_bytes(to)), (tla_type)to->type, 1, to->rows, to->cols));
    const tla_status status = stage.data ? transfer(ctx, one, &stage) : OUT_OF_MEMORY(matrix_bytes(to));
    if (status == TLA_OK) repack_here(&stage, to);
    free(stage.data);
    return status;
}
