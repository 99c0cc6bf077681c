// The complex instances, which a kernel parses only if it asks for them. The library cuts its copy of kernel.h at
// this file's guard for those that do not.
#ifndef TEAMLA_INSTANCES_COMPLEX_H
#define TEAMLA_INSTANCES_COMPLEX_H

#if defined(__cplusplus) && !TLA_OPENCL
#include "../core/platform/complex_class.h"
#endif

#if defined(TLA_WITH_C64) && !defined(TLA_NO_F32)
#include "c64.h"

#include "precision.h"

#include "end.h"
typedef tla_vector_c64 tla_c64;
#endif

#if defined(TLA_WITH_C128) && TLA_HAS_F64 && !defined(TLA_NO_F64)
#include "c128.h"

#include "precision.h"

#include "end.h"
typedef tla_vector_c128 tla_c128;
#endif

#endif
