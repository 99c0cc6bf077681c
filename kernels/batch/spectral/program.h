// The kernels of the gradients of eigh, the SVD and polar.

#include "job.h"

#include "../begin.h"

#include "lanes.h"
#include "team.h"

#include "../end.h"
