// teamla inside your own kernel. From OpenCL C a team is the work-group; from C it is the calling thread.
//
// The routines are listed in kernels/team/api.h and kernels/lane/, and described in docs/kernel-api.md.
#ifndef TEAMLA_KERNEL_H
#define TEAMLA_KERNEL_H

#include "constants.h"

#include "kernels/core/platform.h"

#include "kernels/core/profile.h"

#include "kernels/core/names.h"
#include "kernels/core/team.h"
#include "kernels/team/sizes.h"

#ifndef TLA_NO_F32
#define TLA_BITS 32
#include "kernels/precision.h"
#undef TLA_BITS
#endif

#if TLA_HAS_F64 && !defined(TLA_NO_F64)
#define TLA_BITS 64
#include "kernels/precision.h"
#undef TLA_BITS
#endif

#endif
