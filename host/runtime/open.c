// Opens and closes contexts.
#include <stdlib.h>

#include "choice.h"
#include "error.h"
#include "memory.h"
#include "options.h"
#include "programs.h"
#include "stand_in.h"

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
    *ctx = (tla_context){.device = *device, .largest_fixed_team = device->info.max_team_size};
    teamla_init_mutex(&ctx->lock);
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
    name = teamla_device_name(name);
    TRY(teamla_find_device(name, &device));
    TRY(create(out, &device, NULL));
    if (name || !teamla_admits_stand_in(&device)) return TLA_OK;
    tla_status status = teamla_examine_device(NULL, &device);
    if (status == TLA_OK) status = create(&(*out)->stand_in, &device, NULL);
    if (status == TLA_OK) return TLA_OK;
    tla_close(*out);
    *out = NULL;
    return status;
}

static tla_status adopt_queue(tla_context **out, cl_command_queue queue) {
    if (!out) return REFUSE("out is NULL");
    *out = NULL;
    if (!queue) return REFUSE("queue is NULL");
    TRY(teamla_claim_drivers());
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

tla_status tla_open(tla_context **out, const char *device) {
    const teamla_visit visit = teamla_enter(__func__);
    return teamla_leave(&visit, open_device(out, device));
}

tla_status tla_adopt(tla_context **out, cl_command_queue queue) {
    const teamla_visit visit = teamla_enter(__func__);
    return teamla_leave(&visit, adopt_queue(out, queue));
}

static void destroy(tla_context *ctx) {
    if (ctx->queue) clFinish(ctx->queue);  // a driver that is still compiling when the process exits may crash
    teamla_release_programs(ctx);
    teamla_release_spares(ctx);
    if (ctx->queue) clReleaseCommandQueue(ctx->queue);
    if (ctx->opencl) clReleaseContext(ctx->opencl);
    pthread_mutex_destroy(&ctx->lock.mutex);
    free(ctx->options[0]);
    free(ctx->options[1]);
    free(ctx->twin_local);
    free(ctx);
}

void tla_close(tla_context *ctx) {
    if (!ctx || teamla_lock(ctx) != TLA_OK) return;  // nothing that a fork has ruined is safe to release
    teamla_unlock(ctx);
    const teamla_visit visit = teamla_enter(__func__);
    if (ctx->stand_in) destroy(ctx->stand_in);
    destroy(ctx);
    teamla_leave(&visit, TLA_OK);
}
