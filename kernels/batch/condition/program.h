// The kernels of norms, condition estimates and refined solves.

#include "job.h"

#include "../begin.h"

#include "lanes.h"
#include "team.h"

#include "../end.h"
