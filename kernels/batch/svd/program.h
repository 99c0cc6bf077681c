// The kernels of the SVD, and of what rests on it.

#include "job.h"

#include "../begin.h"

#include "lanes.h"
#include "team.h"

#include "../end.h"
