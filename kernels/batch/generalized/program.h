// The kernels of the generalised symmetric eigenproblem.

#include "job.h"

#include "../begin.h"

#include "lanes.h"
#include "team.h"

#include "steps.h"

#include "../end.h"
