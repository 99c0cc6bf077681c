// A context: the CPU back end, the device that its user means, and which of the two runs a call.
#ifndef TEAMLA_CORE_CONTEXT_H
#define TEAMLA_CORE_CONTEXT_H

#include "../os/process.h"
#include "progress.h"
#include "runner.h"

struct tla_context {
    teamla_runner *host;
    _Atomic(teamla_runner *) device;  // it may be `host`; without a name, it is null until something needs it
    _Atomic(teamla_runner *) guest;   // without a name, the device of the first CUDA array; or null
    bool is_named;                    // so the device runs every call
    char *build_options;              // $TEAMLA_BUILD_OPTIONS as it was at the opening, or null
    bool checks_kernels;              // unless $TEAMLA_CHECK_KERNELS was 0 then

    teamla_mutex lock;          // held throughout a call; guards the runners and what follows
    const teamla_runner *last;  // which ran the last routine
    teamla_progress progress;
};

// For a named device, or with null for one that is chosen when it is needed. `queue` is the caller's to adopt, or null.
tla_status teamla_create_context(const teamla_device *device, void *queue, tla_context **out);

// Fails for a null context, and for one that a fork has ruined.
tla_status teamla_lock(tla_context *ctx);
void teamla_unlock(tla_context *ctx);

// The context's device, whose driver starts now if it has not yet. The caller holds the lock.
tla_status teamla_start_device(tla_context *ctx, teamla_runner **device);
// The same for a caller who does not. It takes the lock only for a start, and may be asked of a lost device.
tla_status teamla_device_of(tla_context *ctx, teamla_runner **device);
// Locks the context and gives its device, unless either fails.
tla_status teamla_lock_device(tla_context *ctx, teamla_runner **device);

// Work runs where its data is, unless a device was named or a team size needs one. The caller holds the lock.
// `in_buffer` is one of the call's arrays that is not on the host, or null.
tla_status teamla_runner_for(tla_context *ctx, const tla_array *in_buffer, teamla_runner **runner);

#endif
