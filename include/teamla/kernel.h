// teamla inside your own kernel. A team is the work-group in OpenCL C, the block in CUDA, and the calling thread in C.
//
// docs/kernel-api.md has the rules, and docs/routines.md the routines, whose folders kernels/families.h lists.
#ifndef TEAMLA_KERNEL_H
#define TEAMLA_KERNEL_H

#if defined(__FAST_RELAXED_MATH__) || defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "teamla needs IEEE arithmetic: build without fast-math and finite-math options"
#endif

#include "constants.h"

#include "kernels/core/platform.h"

#include "kernels/core/profile.h"

#include "kernels/core/forms.h"
#include "kernels/core/shapes.h"
#include "kernels/core/sizes.h"
#include "kernels/core/team.h"

#include "kernels/core/subteam.h"
#include "kernels/engine/ahead.h"
#include "kernels/engine/spans.h"
#include "kernels/instances/names.h"

#define TLA_PART(routines, lane, team) routines
#include "kernels/families.h"

#if TLA_COOPERATIVE
#include "kernels/engine/gpu/warp.h"

#include "kernels/engine/gpu/subgroup.h"
#include "kernels/engine/gpu/tiling.h"
#endif

#ifndef TLA_NO_F32
#include "kernels/instances/f32.h"

#include "kernels/instances/precision.h"

#include "kernels/instances/end.h"
#endif

#if TLA_HAS_F64 && !defined(TLA_NO_F64)
#include "kernels/instances/f64.h"

#include "kernels/instances/precision.h"

#include "kernels/instances/end.h"
#endif

#endif

#include "kernels/instances/complex.h"
