// The files of the singular value decomposition, and of what rests on it. Each needs those above it.

#include "jacobi.h"

// The bidiagonal method.
#include "bidiagonalize.h"
#include "merge.h"

#include "divide.h"

#include "svd.h"

#include "min_norm.h"
#include "polar.h"

#include "api.h"
