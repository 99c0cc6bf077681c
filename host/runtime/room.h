// Drivers and their compilers end the process when address space or their cache's disk runs out. These look first.
#ifndef TEAMLA_RUNTIME_ROOM_H
#define TEAMLA_RUNTIME_ROOM_H

#include "devices.h"

#define POCL_CACHE_ADVICE "PoCL needs a cache folder that it can write to, with room: set POCL_CACHE_DIR to one"

bool teamla_has_room_for_drivers(void);

// A context's first build loads the compiler's libraries too.
tla_status teamla_check_room_to_build(const teamla_device *device, bool first);

#endif
