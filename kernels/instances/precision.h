// Instantiates everything for the type that a file such as f32.h has named. A complex one needs its real one before it.

// The public one-thread forms.
#include "scalar.h"

#include "width.h"

#include "wide.h"
#if TLA_WIDTH > 1
#include "width.h"
#elif !defined(TLA_ONLY)  // a user's kernel has the wide spellings on every device
#undef TLA_V
#undef TLA_RV
#define TLA_V TLA_WIDE
#define TLA_RV TLA_RWIDE
#include "width.h"

#include "wide.h"
#endif

#include "../core/reduce.h"
#include "../engine/tallies.h"
#if TLA_COOPERATIVE
#include "../engine/gpu/exchange.h"
#endif

// Local memory comes first, because routines on global operands stage their work there.
#if !TLA_ONE_SPACE
#include "local.h"

#include "space.h"
#endif

#include "global.h"

#include "space.h"

#ifndef TLA_ONLY  // what only a user's kernel calls
#include "../engine/wide.h"
#include "mixed.h"
#endif
