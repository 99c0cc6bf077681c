// What the descriptions of routines that start with a QR share.
#ifndef TEAMLA_QR_METHODS_H
#define TEAMLA_QR_METHODS_H

#include "../../host/core/run.h"

// The memory of tall.h, and its kernels, which take the operands of a mask in either order.
#define BUNDLES(elements) \
    { "the bundles", .role = TEMPORARY | CPU_PROFILE, .size = (elements) }
#define BY_BUNDLES(kernel, mask) BY_TEAM(kernel, teamla_fit_bundles, .either_order = (mask))

int64_t teamla_bundles_size(const teamla_sizes *s);
teamla_fitness teamla_fit_bundles(const teamla_problem *problem, teamla_launch *launch);

#endif
