// The kernels of QR and least squares.

#include "job.h"

#include "../begin.h"

#include "team.h"

#include "lanes.h"
#include "steps.h"

#include "gradient.h"
#ifdef TLA_CREW
#include "crews.h"
#endif

#include "../end.h"
