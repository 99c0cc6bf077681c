#include "context.h"

#include <inttypes.h>
#include <stdlib.h>

#include "error.h"
#include "memory.h"
#include "programs.h"

#define TEXT_OF(number) #number
#define VERSION_TEXT(major, minor, patch) TEXT_OF(major) "." TEXT_OF(minor) "." TEXT_OF(patch)

const char *tla_version(void) { return VERSION_TEXT(TLA_VERSION_MAJOR, TLA_VERSION_MINOR, TLA_VERSION_PATCH); }

static tla_status start_twin(tla_context *ctx) {
    ctx->twin_local = aligned_alloc(64, TWIN_LOCAL_BYTES);
    return ctx->twin_local ? TLA_OK : OUT_OF_MEMORY(TWIN_LOCAL_BYTES);
}

static tla_status create_queue(tla_context *ctx) {
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)ctx->device.platform, 0};
    cl_int code = CL_SUCCESS;
    ctx->opencl = clCreateContext(properties, 1, &ctx->device.info.id, NULL, NULL, &code);
    TRY(teamla_opencl(code, "clCreateContext"));
    ctx->queue = clCreateCommandQueue(ctx->opencl, ctx->device.info.id, 0, &code);
    return teamla_opencl(code, "clCreateCommandQueue");
}

static tla_status retain_queue(tla_context *ctx, cl_command_queue queue) {
    cl_context opencl = NULL;
    TRY(OPENCL(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &opencl, NULL));
    TRY(OPENCL(clRetainContext, opencl));
    ctx->opencl = opencl;
    TRY(OPENCL(clRetainCommandQueue, queue));
    ctx->queue = queue;
    return TLA_OK;
}

// Without a queue, it makes its own.
static tla_status create(tla_context **out, const teamla_device *device, cl_command_queue queue) {
    tla_context *ctx = malloc(sizeof *ctx);
    if (!ctx) return OUT_OF_MEMORY(sizeof *ctx);
    *ctx = (tla_context){.device = *device, .lock = PTHREAD_MUTEX_INITIALIZER};
    tla_status status = teamla_choose_options(ctx);
    if (status == TLA_OK && queue) status = retain_queue(ctx, queue);
    if (status == TLA_OK && !queue) status = is_twin(ctx) ? start_twin(ctx) : create_queue(ctx);
    if (status == TLA_OK)
        *out = ctx;
    else
        tla_close(ctx);
    return status;
}

static tla_status open_device(tla_context **out, const char *name) {
    if (!out) return REFUSE("out is NULL");
    *out = NULL;
    teamla_device device;
    TRY(teamla_find_device(name, &device));
    return create(out, &device, NULL);
}

static tla_status adopt_queue(tla_context **out, cl_command_queue queue) {
    if (!out) return REFUSE("out is NULL");
    *out = NULL;
    if (!queue) return REFUSE("queue is NULL");
    cl_command_queue_properties properties = 0;
    TRY(OPENCL(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL));
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return REFUSE("queue is out of order, but a call's launches must run in order");
    cl_device_id id = NULL;
    TRY(OPENCL(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &id, NULL));
    teamla_device device;
    TRY(teamla_examine_device(id, &device));
    return create(out, &device, queue);
}

tla_status tla_open(tla_context **out, const char *device) { return teamla_blame(__func__, open_device(out, device)); }

tla_status tla_adopt(tla_context **out, cl_command_queue queue) {
    return teamla_blame(__func__, adopt_queue(out, queue));
}

tla_status tla_finish(tla_context *ctx) {
    if (!ctx) return REFUSE("%s: ctx is NULL", __func__);
    return is_twin(ctx) ? TLA_OK : teamla_blame(__func__, OPENCL(clFinish, ctx->queue));
}

void tla_close(tla_context *ctx) {
    if (!ctx) return;
    if (ctx->queue) clFinish(ctx->queue);  // a driver that is still compiling when the process exits may crash
    teamla_release_programs(ctx);
    teamla_release_spares(ctx);
    if (ctx->queue) clReleaseCommandQueue(ctx->queue);
    if (ctx->opencl) clReleaseContext(ctx->opencl);
    pthread_mutex_destroy(&ctx->lock);
    free(ctx->twin_local);
    free(ctx);
}

tla_status tla_describe(tla_context *ctx, tla_device_info *info) {
    return teamla_blame(__func__, ctx ? teamla_share_info(&ctx->device, info) : REFUSE("ctx is NULL"));
}

cl_command_queue tla_queue(tla_context *ctx) { return ctx ? ctx->queue : NULL; }

tla_status tla_set_launch_shape(tla_context *ctx, tla_launch_shape shape) {
    if (!ctx) return REFUSE("%s: ctx is NULL", __func__);
    if ((unsigned)shape > TLA_LAUNCH_SHARED)
        return REFUSE("%s: shape is %d, which is no tla_launch_shape", __func__, (int)shape);
    pthread_mutex_lock(&ctx->lock);
    ctx->shape = shape;
    pthread_mutex_unlock(&ctx->lock);
    return TLA_OK;
}

tla_status tla_set_team_size(tla_context *ctx, int64_t size) {
    if (!ctx) return REFUSE("%s: ctx is NULL", __func__);
    if (size < 0) return REFUSE("%s: size is %" PRId64 ", which is negative", __func__, size);
    if (size > ctx->device.info.max_team_size)
        return FAIL(TLA_UNSUPPORTED, "%s: size is %" PRId64 ", but a team on %s has at most %" PRId64, __func__, size,
                    ctx->device.info.name, ctx->device.info.max_team_size);
    pthread_mutex_lock(&ctx->lock);
    ctx->team_size = size;
    pthread_mutex_unlock(&ctx->lock);
    return TLA_OK;
}
