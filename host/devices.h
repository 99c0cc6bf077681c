// Finds devices and asks what they can do.
#ifndef TEAMLA_HOST_DEVICES_H
#define TEAMLA_HOST_DEVICES_H

#include <stdbool.h>
#include <teamla/teamla.h>

typedef struct {
    tla_device_info info;
    cl_platform_id platform;
    cl_device_fp_config f32, f64;
    bool cpu_profile;  // a real CPU, with local memory enough for the packed panels
    bool is_pocl, is_mesa, has_watchdog;
    bool cuts_loops;  // llvmpipe silently ends a work-item's loops after 65535 turns in all
} teamla_device;

// A null id is the host twin.
tla_status teamla_examine_device(cl_device_id id, teamla_device *device);

// `name` is as for tla_open.
tla_status teamla_find_device(const char *name, teamla_device *device);

// Fills as much of the caller's struct as its size field says there is.
tla_status teamla_share_info(const teamla_device *device, tla_device_info *info);

#endif
