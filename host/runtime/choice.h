// Lists the devices of all platforms, and chooses one by name or by merit.
#ifndef TEAMLA_RUNTIME_CHOICE_H
#define TEAMLA_RUNTIME_CHOICE_H

#include "devices.h"

// `name` is as for tla_open.
tla_status teamla_find_device(const char *name, teamla_device *device);

#endif
