// The kernels of the reverse-mode gradients.

#include "job.h"

#include "../begin.h"

#include "team.h"

#include "lanes.h"
#include "steps.h"

#include "../end.h"
