// The files of the symmetric eigensolvers. Each needs those above it.

#include "counts.h"
#include "spectrum.h"
#include "squad.h"

// How to tell and prepare a graded matrix.
#include "grading.h"
#include "penalties.h"

#include "arrange.h"

// Jacobi's sweeps and Householder's panels, and where they work.
#include "rotations.h"
#if TLA_COOPERATIVE
#include "gpu/rotate.h"
#else
#include "cpu/rotate.h"
#endif

#include "sweeps.h"
#include "tridiagonalize.h"
#if TLA_COOPERATIVE && TLA_IN_GLOBAL
#include "gpu/near_panel.h"
#include "gpu/near_sweep.h"
#else
#include "in_place.h"
#endif

// Jacobi's method.
#include "jacobi.h"

// Divide and conquer.
#include "secular.h"

#include "deflate.h"
#if TLA_COOPERATIVE
#include "gpu/combine.h"
#else
#include "cpu/combine.h"
#endif

#include "division.h"

#include "leaves.h"
#include "merge.h"

// What a graded matrix gets instead.
#include "iteration.h"

#include "bidiagonal_qr.h"
#include "tridiagonal_qr.h"

#include "divide.h"

#include "api.h"
