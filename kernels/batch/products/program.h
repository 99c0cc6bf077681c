// The kernels of products and sums.

#include "job.h"

#include "../begin.h"

#include "lanes.h"
#include "small.h"
#include "team.h"

#include "../end.h"
