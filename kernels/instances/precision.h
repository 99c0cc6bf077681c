// Instantiates everything for the precision that f32.h or f64.h has named.

// Scalars, as vectors of one lane. These are the public one-thread forms.
#undef TLA_WIDTH
#undef TLA_V
#define TLA_WIDTH 1
#define TLA_V TLA_P
#include "width.h"

#include "wide.h"
#if TLA_WIDTH > 1
#include "width.h"
#endif

#include "../core/reduce.h"
#if TLA_COOPERATIVE
#include "../engine/gpu/exchange.h"
#endif

// Local memory comes first, because routines on global operands stage their work there.
#include "local.h"

#include "space.h"

#include "global.h"

#include "space.h"
