#include "memory.h"

#include <inttypes.h>
#include <stdlib.h>

#include "array.h"
#include "error.h"
#include "launch.h"

enum { STAGE_BYTES = 16 << 20 };  // of a strided host array that cross to or from a device at once

static void release(teamla_spare *spare) {
    if (spare->buffer) clReleaseMemObject(spare->buffer);  // it lives on until the queue is done with it
    free(spare->data);
    *spare = (teamla_spare){0};
}

void teamla_release_spares(tla_context *ctx) {
    for (int arg = 0; arg < TLA_ARG_COUNT; arg++) release(&ctx->spares[arg]);
}

void teamla_trim_spares(tla_context *ctx, int64_t budget) {
    int64_t held = 0;
    for (int arg = 0; arg < TLA_ARG_COUNT; arg++) held += ctx->spares[arg].bytes;
    for (teamla_spare *spare = ctx->spares; spare < ctx->spares + TLA_ARG_COUNT; spare++) {
        if (held > budget && spare->bytes > 2 * spare->wanted) release(spare);
        spare->wanted = 0;
    }
}

static tla_status create_buffer(const tla_context *ctx, cl_mem_flags flags, int64_t bytes, void *data, cl_mem *buffer) {
    cl_int code = CL_SUCCESS;
    *buffer = clCreateBuffer(ctx->opencl, flags, (size_t)bytes, data, &code);
    return teamla_opencl(code, "clCreateBuffer");
}

tla_status teamla_spare_array(tla_context *ctx, int arg, tla_array shape, tla_array *array) {
    teamla_spare *spare = &ctx->spares[arg];
    const tla_device_info *device = &ctx->device.info;
    if ((double)shape.batch * (double)matrix_bytes(&shape) > (double)device->max_buffer_bytes)
        return FAIL(TLA_OUT_OF_MEMORY,
                    "%" PRId64 " x %" PRId64 " x %" PRId64 " elements exceed the largest buffer of %s, %" PRId64
                    " bytes",
                    shape.batch, shape.rows, shape.cols, device->name, device->max_buffer_bytes);
    const int64_t bytes = most(shape.batch * matrix_bytes(&shape), 64);
    if (bytes > spare->bytes) {
        release(spare);
        if (is_twin(ctx)) {
            spare->data = aligned_alloc(64, (size_t)ceil_div(bytes, 64) * 64);
            if (!spare->data) return OUT_OF_MEMORY(bytes);
        } else {
            TRY(create_buffer(ctx, CL_MEM_READ_WRITE, bytes, NULL, &spare->buffer));
        }
        spare->bytes = bytes;
    }
    spare->wanted = most(spare->wanted, bytes);
    *array = teamla_tidy(tla_host_array(spare->data, (tla_type)shape.type, shape.batch, shape.rows, shape.cols));
    array->buffer = spare->buffer;
    return TLA_OK;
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
        teamla_repack_here(&from, &dense);
        return transfer(ctx, &dense, &to);
    }
    TRY(transfer(ctx, &from, &dense));
    teamla_repack_here(&dense, &to);
    return TLA_OK;
}

tla_status teamla_copy(tla_context *ctx, const tla_array *from, const tla_array *to) {
    if (is_empty(to)) return TLA_OK;
    if (!from->buffer == !to->buffer) return teamla_repack(ctx, from, to);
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

// OpenCL lets a driver copy lent memory, and some do when it is not aligned to their liking. So try the worst case.
tla_status teamla_can_borrow(tla_context *ctx, bool *can) {
    if (ctx->shares_memory == UNKNOWN && ctx->device.info.kind == TLA_DEVICE_CPU) {
        _Alignas(8) int32_t lent[2] = {0, 0};
        const int32_t mark = 1;
        cl_mem buffer = NULL;
        TRY(create_buffer(ctx, CL_MEM_USE_HOST_PTR, sizeof mark, &lent[1], &buffer));
        const tla_status status =
            OPENCL(clEnqueueWriteBuffer, ctx->queue, buffer, CL_TRUE, 0, sizeof mark, &mark, 0, NULL, NULL);
        const tla_status finished = OPENCL(clFinish, ctx->queue);
        if (status == TLA_OK && finished == TLA_OK) ctx->shares_memory = lent[1] == mark ? YES : NO;
        clReleaseMemObject(buffer);
        TRY(finished);
        TRY(status);
    }
    *can = ctx->shares_memory == YES;
    return TLA_OK;
}

// Buffers on overlapping host memory are undefined, so arrays whose spans meet share one loan.
static void cover(teamla_loans *loans, const tla_array *a, bool written) {
    teamla_loan merged = {first_byte(a), first_byte(a) + span_of(a) * element_bytes(a->type), written, NULL};
    merged.start -= (uintptr_t)merged.start % sizeof(double);  // so that offsets are whole elements of every type
    for (int i = loans->count - 1; i >= 0; i--) {
        const teamla_loan other = loans->loans[i];
        if (other.end <= merged.start || merged.end <= other.start) continue;
        merged = (teamla_loan){other.start < merged.start ? other.start : merged.start,
                               other.end > merged.end ? other.end : merged.end, other.written || merged.written, NULL};
        loans->loans[i] = loans->loans[--loans->count];
    }
    loans->loans[loans->count++] = merged;
}

static bool is_on_host(const tla_array *a) { return a->data && !is_empty(a); }

tla_status teamla_lend(tla_context *ctx, const teamla_routine *routine, tla_array *arrays, teamla_loans *loans) {
    for (int arg = 0; arg < TLA_ARG_COUNT; arg++)
        if (is_on_host(&arrays[arg])) cover(loans, &arrays[arg], routine->parameters[arg].role & WRITES);
    for (teamla_loan *loan = loans->loans; loan < loans->loans + loans->count; loan++) {
        if (loan->end - loan->start > ctx->device.info.max_buffer_bytes) continue;
        TRY(create_buffer(ctx, CL_MEM_USE_HOST_PTR | (loan->written ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY),
                          loan->end - loan->start, loan->start, &loan->buffer));
        for (tla_array *a = arrays; a < arrays + TLA_ARG_COUNT; a++) {
            if (!is_on_host(a) || first_byte(a) < loan->start || first_byte(a) >= loan->end) continue;
            a->offset = (first_byte(a) - loan->start) / element_bytes(a->type);
            a->data = NULL;
            a->buffer = loan->buffer;
        }
    }
    return TLA_OK;
}

tla_status teamla_take_back(tla_context *ctx, const teamla_loans *loans, tla_status status) {
    if (loans->count == 0) return status;
    // Reading a buffer into its own host memory is OpenCL's way to ask for it back, and copies nothing here.
    for (const teamla_loan *loan = loans->loans; loan < loans->loans + loans->count && status == TLA_OK; loan++)
        if (loan->buffer && loan->written)
            status = OPENCL(clEnqueueReadBuffer, ctx->queue, loan->buffer, CL_FALSE, 0,
                            (size_t)(loan->end - loan->start), loan->start, 0, NULL, NULL);
    const cl_int finished = clFinish(ctx->queue);
    for (int i = 0; i < loans->count; i++)
        if (loans->loans[i].buffer) clReleaseMemObject(loans->loans[i].buffer);
    return status == TLA_OK ? teamla_opencl(finished, "clFinish") : status;
}
