// Lists the devices of all platforms, and chooses one by name or by merit.
#ifndef TEAMLA_RUNTIME_CHOICE_H
#define TEAMLA_RUNTIME_CHOICE_H

#include "devices.h"

// What tla_open's argument or the environment names, or null.
const char *teamla_device_name(const char *given);

// Without a name, it finds the best.
tla_status teamla_find_device(const char *name, teamla_device *device);

#endif
