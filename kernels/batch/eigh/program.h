// The kernels of the symmetric eigensolvers.

#include "job.h"

#include "../begin.h"

#include "lanes.h"
#include "team.h"

#include "steps.h"
#if TLA_COOPERATIVE
#include "squads.h"
#endif

#include "../end.h"
