#include "loans.h"

#include "array.h"
#include "error.h"
#include "memory.h"

// Inputs too are lent as the trial below is. Intel's runtime would copy a read-only buffer, gaps and all.
enum { LOAN_FLAGS = CL_MEM_USE_HOST_PTR | CL_MEM_READ_WRITE };

// OpenCL lets a driver copy lent memory, and some do when it is not aligned to their liking. So try the worst case.
tla_status teamla_can_borrow(tla_context *ctx, bool *can) {
    if (ctx->shares_memory == UNKNOWN && ctx->device.info.kind == TLA_DEVICE_CPU) {
        _Alignas(8) int32_t lent[2] = {0, 0};
        const int32_t mark = 1;
        cl_mem buffer = NULL;
        TRY(teamla_create_buffer(ctx, LOAN_FLAGS, sizeof mark, &lent[1], &buffer));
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
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++)
        if (is_on_host(&arrays[arg])) cover(loans, &arrays[arg], routine->parameters[arg].role & WRITES);
    for (teamla_loan *loan = loans->loans; loan < loans->loans + loans->count; loan++) {
        if (loan->end - loan->start > ctx->device.info.max_buffer_bytes) continue;
        TRY(teamla_create_buffer(ctx, LOAN_FLAGS, loan->end - loan->start, loan->start, &loan->buffer));
        for (tla_array *a = arrays; a < arrays + TLA_MAX_OPERANDS; a++) {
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
