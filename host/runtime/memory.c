#include "memory.h"

#include <inttypes.h>
#include <stdlib.h>

#include "array.h"
#include "error.h"

int64_t teamla_memory_budget(const tla_context *ctx) {
    const tla_device_info *info = &ctx->device.info;
    return least(is_cpu(&ctx->device) ? 16 << 20 : info->global_bytes / 4, info->max_buffer_bytes);
}

static void release(teamla_spare *spare) {
    if (spare->buffer) clReleaseMemObject(spare->buffer);  // it lives on until the queue is done with it
    free(spare->data);
    *spare = (teamla_spare){0};
}

void teamla_release_spares(tla_context *ctx) {
    for (int arg = 0; arg < SPARES; arg++) release(&ctx->spares[arg]);
}

void teamla_trim_spares(tla_context *ctx) {
    int64_t held = 0;
    for (int arg = 0; arg < SPARES; arg++) held += ctx->spares[arg].bytes;
    for (teamla_spare *spare = ctx->spares; spare < ctx->spares + SPARES; spare++) {
        if (held > teamla_memory_budget(ctx) && spare->bytes > 2 * spare->wanted) release(spare);
        spare->wanted = 0;
    }
}

tla_status teamla_create_buffer(const tla_context *ctx, cl_mem_flags flags, int64_t bytes, void *data, cl_mem *buffer) {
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
            // Without this flag PoCL allocates at the first launch, and aborts if it cannot.
            const cl_mem_flags at_once = is_cpu(&ctx->device) ? CL_MEM_ALLOC_HOST_PTR : 0;
            TRY(teamla_create_buffer(ctx, CL_MEM_READ_WRITE | at_once, bytes, NULL, &spare->buffer));
        }
        spare->bytes = bytes;
    }
    spare->wanted = most(spare->wanted, bytes);
    *array = teamla_tidy(tla_host_array(spare->data, (tla_type)shape.type, shape.batch, shape.rows, shape.cols));
    array->buffer = spare->buffer;
    return TLA_OK;
}
