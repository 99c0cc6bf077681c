// Lists the devices of all back ends, and chooses one by name or by merit.
#ifndef TEAMLA_CORE_CHOICE_H
#define TEAMLA_CORE_CHOICE_H

#include "backend.h"

// Without a name, it finds the best.
tla_status teamla_find_device(const char *name, teamla_device *device);
// The device that holds an array with an address.
tla_status teamla_find_owner(const tla_array *a, teamla_device *device);

// Fills as much of the caller's struct as its size field says there is.
tla_status teamla_share_info(const teamla_device *device, tla_device_info *info);

// A driver's threads do not survive a fork, so a child that used its parent's driver would wait for ever.
// Call this before a driver. It fails if that is so in this process.
tla_status teamla_claim_drivers(void);

#endif
