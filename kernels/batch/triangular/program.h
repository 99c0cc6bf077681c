// The kernels that solve with any triangle.

#include "job.h"

#include "../begin.h"

#include "lanes.h"
#include "team.h"
#ifdef TLA_CREW
#include "crews.h"
#endif

#include "../end.h"
