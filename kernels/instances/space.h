// Instantiates the engine and the team routines for operands in TLA_SPACE. Each group needs those above it.

#if TLA_IS_REAL
#include "../core/memory.h"
#else
#include "../core/complex_memory.h"
#endif

#include "../core/moves.h"
#include "../core/view.h"

#include "../engine/dots.h"
#include "../engine/operand.h"
#if TLA_COOPERATIVE
#include "../engine/gpu/feed.h"
#include "../engine/gpu/rows.h"
#include "../engine/gpu/stage.h"
#include "../engine/gpu/tile.h"

#include "../engine/gpu/dots.h"
#else
#include "../engine/cpu/dots.h"
#include "../engine/cpu/stage.h"
#if TLA_IN_LOCAL
#include "../engine/cpu/tile.h"
#endif
#endif

#define TLA_PUBLIC_ROUTE
#define TLA_ROUTE TLA
#define TLA_B TLA
#define TLA_C TLA
#include "route.h"
#undef TLA_PUBLIC_ROUTE

#if !TLA_IN_LOCAL
#define TLA_ROUTE TLA_TO_LOCAL
#define TLA_B TLA
#define TLA_C TLA_L
#include "route.h"

#define TLA_ROUTE TLA_FROM_LOCAL
#define TLA_B TLA_L
#define TLA_C TLA
#include "route.h"
#endif

#include "../engine/elementwise.h"

#define TLA_PART(routines, lane, team) team
#include "../families.h"
