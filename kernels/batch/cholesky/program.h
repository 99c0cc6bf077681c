// The kernels of Cholesky and of what is built on it.

#include "job.h"

#include "../begin.h"

#if TLA_COOPERATIVE
#include "gpu/order.h"
#else
#include "cpu/order.h"
#endif

#include "team.h"

#include "lanes.h"
#include "steps.h"
#ifdef TLA_CREW
#include "crews.h"
#endif

#include "../end.h"
