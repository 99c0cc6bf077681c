// The files of norms and conditioning. Each needs those above it.

#include "norm.h"

#include "estimate.h"

#include "api.h"
#if TLA_IN_GLOBAL
#include "refined.h"
#endif
