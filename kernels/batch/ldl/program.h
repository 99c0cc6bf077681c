// The kernels of the symmetric indefinite factorisation and of what is built on it.

#include "job.h"

#include "../begin.h"

#include "team.h"

#include "lanes.h"
#include "steps.h"

#include "../end.h"
