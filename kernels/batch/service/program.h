// Two kernels that serve the host layer itself.

#include "job.h"

#include "../begin.h"

#include "team.h"

#include "../end.h"
