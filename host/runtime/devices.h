// Asks a device what it can do.
#ifndef TEAMLA_RUNTIME_DEVICES_H
#define TEAMLA_RUNTIME_DEVICES_H

#include <stdbool.h>
#include <teamla/teamla.h>

#define POCL_PLATFORM "Portable Computing Language"

typedef struct {
    tla_device_info info;
    cl_platform_id platform;
    cl_device_fp_config f32, f64;
    bool cpu_profile;    // a real CPU, with local memory enough for the packed panels
    const char *defect;  // why it cannot be used, as a clause to follow its name; or null
    bool is_pocl, is_mesa, is_integrated;
    bool has_watchdog;  // or may have one
    int nvidia_sm;      // 10 * major + minor of the compute capability, or 0
    bool cuts_loops;    // llvmpipe silently ends a work-item's loops after 65535 turns in all
} teamla_device;

static inline bool is_cpu(const teamla_device *device) {
    return device->info.kind == TLA_DEVICE_CPU || device->info.kind == TLA_DEVICE_HOST;
}

// What an OpenCL function gave.
typedef struct {
    cl_int code;
    const char *function;
} teamla_outcome;

// A null id is the host twin. A query that fails sets no message, since the device may be merely left out.
teamla_outcome teamla_try_device(cl_device_id id, teamla_device *device);
tla_status teamla_examine_device(cl_device_id id, teamla_device *device);

// Fills as much of the caller's struct as its size field says there is.
tla_status teamla_share_info(const teamla_device *device, tla_device_info *info);

#endif
