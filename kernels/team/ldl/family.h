// The files of the symmetric indefinite factorisation. Each needs those above it, and LU's swap_rows.

#include "panel.h"

#include "factor.h"

#include "solve.h"

#include "inertia.h"

#include "api.h"
