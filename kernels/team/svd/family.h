// The files of the singular value decomposition, and of what rests on it. Each needs those above it.

// Jacobi's method, and where its sweeps work.
#include "sweeps.h"
#if TLA_COOPERATIVE && TLA_IN_GLOBAL
#include "gpu/near_sweeps.h"
#else
#include "in_place.h"
#endif

#include "jacobi.h"

// The bidiagonal method.
#include "bidiagonalize.h"
#include "merge.h"

#include "divide.h"

#include "svd.h"

#include "min_norm.h"
#include "polar.h"

#include "api.h"
