// What a caller may set on a context. None of it changes a result.
#include <inttypes.h>

#include "../os/cores.h"
#include "array.h"
#include "context.h"
#include "error.h"
#include "plan.h"

tla_status tla_set_launch_shape(tla_context *ctx, tla_launch_shape shape) {
    if ((unsigned)shape > TLA_LAUNCH_SHARED)
        return REFUSE("%s: shape is %d, which is no tla_launch_shape", __func__, (int)shape);
    TRY(teamla_blame(__func__, teamla_lock(ctx)));
    ctx->host->shape = shape;
    if (ctx->device) ctx->device->shape = shape;
    if (ctx->guest) ctx->guest->shape = shape;
    teamla_unlock(ctx);
    return TLA_OK;
}

static tla_status set_team_size(tla_context *ctx, int64_t size) {
    teamla_runner *device = ctx->device;
    const int64_t hosts_largest = ctx->host->device.info.max_team_size;
    if (size > hosts_largest) TRY(teamla_start_device(ctx, &device));
    if (device && size > device->device.info.max_team_size)
        return FAIL(TLA_UNSUPPORTED, "size is %" PRId64 ", but a team on %s has at most %" PRId64, size,
                    device->device.info.name, device->device.info.max_team_size);
    ctx->host->team_size = least(size, hosts_largest);
    if (device) device->team_size = size;
    return TLA_OK;
}

tla_status tla_set_team_size(tla_context *ctx, int64_t size) {
    if (size < 0) return REFUSE("%s: size is %" PRId64 ", which is negative", __func__, size);
    TRY(teamla_blame(__func__, teamla_lock(ctx)));
    const tla_status status = set_team_size(ctx, size);
    teamla_unlock(ctx);
    return teamla_blame(__func__, status);
}

tla_status tla_team_size(tla_context *ctx, int64_t n, int64_t batch, int64_t *size) {
    if (!size) return REFUSE("%s: size is NULL", __func__);
    if (n < 0 || batch < 0)
        return REFUSE("%s: n is %" PRId64 " and batch is %" PRId64 ", but neither may be negative", __func__, n, batch);
    teamla_runner *device = NULL;
    TRY(teamla_blame(__func__, teamla_lock_device(ctx, &device)));
    *size = teamla_tuned_team_size(device, n);
    teamla_unlock(ctx);
    return TLA_OK;
}

tla_status tla_set_threads(tla_context *ctx, int64_t count) {
    if (count < 0 || count > MOST_THREADS)
        return REFUSE("%s: count is %" PRId64 ", but must be from 0 to %d", __func__, count, MOST_THREADS);
    TRY(teamla_blame(__func__, teamla_lock(ctx)));
    ctx->host->device.info.compute_units = count ? count : teamla_default_threads();
    teamla_unlock(ctx);
    return TLA_OK;
}

tla_status tla_set_progress(tla_context *ctx, tla_progress_callback *callback, void *user) {
    TRY(teamla_blame(__func__, teamla_lock(ctx)));
    ctx->progress = (teamla_progress){callback, user};
    teamla_unlock(ctx);
    return TLA_OK;
}
