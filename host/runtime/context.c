#include "context.h"

#include <inttypes.h>

#include "error.h"

#define TEXT_OF(number) #number
#define VERSION_TEXT(major, minor, patch) TEXT_OF(major) "." TEXT_OF(minor) "." TEXT_OF(patch)

const char *tla_version(void) { return VERSION_TEXT(TLA_VERSION_MAJOR, TLA_VERSION_MINOR, TLA_VERSION_PATCH); }

tla_status teamla_check_context(const tla_context *ctx) {
    if (!ctx) return REFUSE("ctx is NULL");
    return is_twin(ctx) ? TLA_OK : teamla_claim_drivers();
}

tla_status teamla_lock(tla_context *ctx) {
    TRY(teamla_check_context(ctx));
    if (teamla_lock_mutex(&ctx->lock)) return TLA_OK;
    return FAIL(TLA_UNSUPPORTED, "this process was forked while another thread was using ctx; open a new context");
}

void teamla_unlock(tla_context *ctx) { pthread_mutex_unlock(&ctx->lock.mutex); }

static tla_status finish(const tla_context *ctx) {
    TRY(teamla_check_context(ctx));
    return is_twin(ctx) ? TLA_OK : OPENCL(clFinish, ctx->queue);
}

tla_status tla_finish(tla_context *ctx) {
    const teamla_visit visit = teamla_enter(__func__);
    return teamla_leave(&visit, finish(ctx));
}

tla_status tla_describe(tla_context *ctx, tla_device_info *info) {
    return teamla_blame(__func__, ctx ? teamla_share_info(&ctx->device, info) : REFUSE("ctx is NULL"));
}

tla_status tla_describe_last_call(tla_context *ctx, tla_device_info *info) {
    TRY(teamla_blame(__func__, teamla_lock(ctx)));
    const tla_context *runner = ctx->stood_in ? ctx->stand_in : ctx;
    teamla_unlock(ctx);
    return teamla_blame(__func__, teamla_share_info(&runner->device, info));
}

cl_command_queue tla_queue(tla_context *ctx) { return ctx ? ctx->queue : NULL; }

tla_status tla_set_launch_shape(tla_context *ctx, tla_launch_shape shape) {
    if (!ctx) return REFUSE("%s: ctx is NULL", __func__);
    if ((unsigned)shape > TLA_LAUNCH_SHARED)
        return REFUSE("%s: shape is %d, which is no tla_launch_shape", __func__, (int)shape);
    TRY(teamla_blame(__func__, teamla_lock(ctx)));
    ctx->shape = shape;
    ctx->is_pinned = true;
    teamla_unlock(ctx);
    return TLA_OK;
}

tla_status tla_set_team_size(tla_context *ctx, int64_t size) {
    if (!ctx) return REFUSE("%s: ctx is NULL", __func__);
    if (size < 0) return REFUSE("%s: size is %" PRId64 ", which is negative", __func__, size);
    if (size > ctx->device.info.max_team_size)
        return FAIL(TLA_UNSUPPORTED, "%s: size is %" PRId64 ", but a team on %s has at most %" PRId64, __func__, size,
                    ctx->device.info.name, ctx->device.info.max_team_size);
    TRY(teamla_blame(__func__, teamla_lock(ctx)));
    ctx->team_size = size;
    ctx->is_pinned = true;
    teamla_unlock(ctx);
    return TLA_OK;
}
