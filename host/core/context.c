#include "context.h"

#include <stdio.h>
#include <stdlib.h>

#include "array.h"
#include "choice.h"
#include "error.h"

#define TEXT_OF(number) #number
#define VERSION_TEXT(major, minor, patch) TEXT_OF(major) "." TEXT_OF(minor) "." TEXT_OF(patch)

const char *tla_version(void) { return VERSION_TEXT(TLA_VERSION_MAJOR, TLA_VERSION_MINOR, TLA_VERSION_PATCH); }

tla_status teamla_lock(tla_context *ctx) {
    if (!ctx) return REFUSE("ctx is NULL");
    if (ctx->is_named && teamla_is_lost(ctx->device)) return teamla_claim_drivers();
    switch (teamla_lock_mutex(&ctx->lock)) {
    case LOCKED: return TLA_OK;
    case HELD_BY_THIS_THREAD: return REFUSE("ctx is in a call on this thread; a progress callback needs another");
    default:
        return FAIL(TLA_UNSUPPORTED, "this process was forked while another thread was using ctx; open a new context");
    }
}

void teamla_unlock(tla_context *ctx) { teamla_unlock_mutex(&ctx->lock); }

// Opening and closing

static tla_status add_runner(tla_context *ctx, const teamla_device *device, void *queue, teamla_runner **out) {
    const teamla_runner start = {*device,
                                 .build_options = ctx->build_options,
                                 .host = ctx->host,
                                 .progress = &ctx->progress,
                                 .team_size = ctx->host ? ctx->host->team_size : 0,
                                 .shape = ctx->host ? ctx->host->shape : TLA_LAUNCH_AUTO,
                                 .is_guarded = device->compiles && ctx->checks_kernels};
    return teamla_open_runner(&start, queue, out);
}

static tla_status open_device(tla_context *ctx, const teamla_device *device, void *queue) {
    teamla_runner *runner = ctx->host;
    if (device->backend != backend_of(ctx->host)) TRY(add_runner(ctx, device, queue, &runner));
    ctx->device = runner;
    return TLA_OK;
}

static tla_status furnish(tla_context *ctx, const teamla_device *device, void *queue) {
    const char *options = getenv("TEAMLA_BUILD_OPTIONS");
    if (options && asprintf(&ctx->build_options, "%s", options) < 0) {
        ctx->build_options = NULL;
        return NO_MEMORY_FOR("the build options");
    }
    const char *checks = getenv("TEAMLA_CHECK_KERNELS");
    ctx->checks_kernels = !checks || strcmp(checks, "0") != 0;
    teamla_device host;
    TRY(teamla_find_device("host", &host));
    TRY(add_runner(ctx, &host, NULL, &ctx->host));
    if (device) TRY(open_device(ctx, device, queue));
    ctx->is_named = device != NULL;
    ctx->last = device ? ctx->device : ctx->host;
    return TLA_OK;
}

// Nothing that a fork has ruined is safe to release.
static void destroy(tla_context *ctx) {
    if (ctx->device && ctx->device != ctx->host && !teamla_is_lost(ctx->device)) teamla_close_runner(ctx->device);
    if (ctx->guest && !teamla_is_lost(ctx->guest)) teamla_close_runner(ctx->guest);
    if (ctx->host) teamla_close_runner(ctx->host);
    teamla_destroy_mutex(&ctx->lock);
    free(ctx->build_options);
    free(ctx);
}

tla_status teamla_create_context(const teamla_device *device, void *queue, tla_context **out) {
    tla_context *ctx = calloc(1, sizeof *ctx);
    if (!ctx) return OUT_OF_MEMORY(sizeof *ctx);
    teamla_init_mutex(&ctx->lock);
    const tla_status status = furnish(ctx, device, queue);
    if (status == TLA_OK)
        *out = ctx;
    else
        destroy(ctx);
    return status;
}

static tla_status open_named(tla_context **out, const char *given) {
    if (!out) return REFUSE("out is NULL");
    *out = NULL;
    const char *name = given ? given : getenv("TEAMLA_DEVICE");
    if (!name || !*name) return teamla_create_context(NULL, NULL, out);
    teamla_device device;
    TRY(teamla_find_device(name, &device));
    return teamla_create_context(&device, NULL, out);
}

tla_status tla_open(tla_context **out, const char *device) {
    const teamla_visit visit = teamla_enter(__func__);
    return teamla_leave(&visit, open_named(out, device));
}

void tla_close(tla_context *ctx) {
    if (!ctx || teamla_lock(ctx) != TLA_OK) return;
    teamla_unlock(ctx);
    const teamla_visit visit = teamla_enter(__func__);
    destroy(ctx);
    teamla_leave(&visit, TLA_OK);
}

// The device

static tla_status start_best_device(tla_context *ctx) {
    teamla_device best;
    const teamla_visit visit = teamla_enter(NULL);
    const tla_status status = teamla_find_device(NULL, &best);
    return teamla_leave(&visit, status == TLA_OK ? open_device(ctx, &best, NULL) : status);
}

tla_status teamla_start_device(tla_context *ctx, teamla_runner **device) {
    if (!ctx->device) TRY(start_best_device(ctx));
    *device = ctx->device;
    return teamla_is_lost(*device) ? teamla_claim_drivers() : TLA_OK;
}

tla_status teamla_lock_device(tla_context *ctx, teamla_runner **device) {
    TRY(teamla_lock(ctx));
    const tla_status status = teamla_start_device(ctx, device);
    if (status != TLA_OK) teamla_unlock(ctx);
    return status;
}

tla_status teamla_device_of(tla_context *ctx, teamla_runner **device) {
    *device = ctx ? ctx->device : NULL;
    if (*device) return TLA_OK;
    TRY(teamla_lock_device(ctx, device));
    teamla_unlock(ctx);
    return TLA_OK;
}

static tla_status start_guest(tla_context *ctx, const tla_array *a, teamla_runner **guest) {
    TRY(teamla_claim_drivers());
    *guest = ctx->guest;
    if (*guest) return TLA_OK;
    teamla_device owner;
    TRY(teamla_find_owner(a, &owner));
    TRY(add_runner(ctx, &owner, NULL, guest));
    ctx->guest = *guest;
    return TLA_OK;
}

static tla_status wait_for_devices(const tla_context *ctx) {
    const teamla_runner *device = ctx->device, *guest = ctx->guest;
    if (device && !teamla_is_lost(device)) TRY(teamla_wait(device));
    return guest && !teamla_is_lost(guest) ? teamla_wait(guest) : TLA_OK;
}

tla_status teamla_runner_for(tla_context *ctx, const tla_array *in_buffer, teamla_runner **runner) {
    const teamla_runner *device = ctx->device;
    if (!ctx->is_named && in_buffer && has_address(in_buffer)) return start_guest(ctx, in_buffer, runner);
    if (ctx->is_named || in_buffer || (device && device->team_size > ctx->host->device.info.max_team_size))
        return teamla_start_device(ctx, runner);
    *runner = ctx->host;
    return wait_for_devices(ctx);  // what the caller has enqueued comes first, as it would on the device
}

static tla_status finish(tla_context *ctx) {
    if (!ctx) return REFUSE("ctx is NULL");
    return ctx->is_named && teamla_is_lost(ctx->device) ? teamla_claim_drivers() : wait_for_devices(ctx);
}

tla_status tla_finish(tla_context *ctx) {
    const teamla_visit visit = teamla_enter(__func__);
    return teamla_leave(&visit, finish(ctx));
}

tla_status tla_describe(tla_context *ctx, tla_device_info *info) {
    teamla_runner *device = NULL;
    TRY(teamla_blame(__func__, teamla_device_of(ctx, &device)));
    return teamla_blame(__func__, teamla_share_info(&device->device, info));
}

tla_status tla_describe_last_call(tla_context *ctx, tla_device_info *info) {
    TRY(teamla_blame(__func__, teamla_lock(ctx)));
    const tla_status status = teamla_share_info(&ctx->last->device, info);
    teamla_unlock(ctx);
    return teamla_blame(__func__, status);
}
