// Instantiates the team routines for operands in TLA_SPACE. Each group needs those above it.

#include "core/memory.h"

#include "core/view.h"

#include "core/dots.h"
#include "core/operand.h"
#include "core/stage.h"
#if TLA_COOPERATIVE
#include "core/dots_cooperative.h"
#include "core/tile_cooperative.h"
#else
#include "core/dots_vector.h"
#if !TLA_IN_GLOBAL
#include "core/tile_vector.h"
#endif
#endif

#define TLA_ROUTE TLA
#define TLA_B TLA
#define TLA_C TLA
#include "route.h"

#if TLA_IN_GLOBAL
#define TLA_TO_LOCAL(name) TLA_P(name##_to_local)
#define TLA_FROM_LOCAL(name) TLA_P(name##_from_local)

#define TLA_ROUTE TLA_TO_LOCAL
#define TLA_B TLA
#define TLA_C TLA_L
#include "route.h"

#define TLA_ROUTE TLA_FROM_LOCAL
#define TLA_B TLA_L
#define TLA_C TLA
#include "route.h"
#else
#define TLA_TO_LOCAL TLA_L
#define TLA_FROM_LOCAL TLA_L
#endif

#include "team/elementwise.h"

#include "team/triangular.h"

#include "team/block_sum.h"
#include "team/cholesky.h"
#include "team/lu_panel.h"
#include "team/reflectors.h"
#include "team/spectrum.h"
#include "team/swaps.h"

#include "team/jacobi.h"
#include "team/lu.h"
#include "team/qr_panel.h"
#include "team/secular.h"
#include "team/tridiagonalize.h"

#include "team/gradients.h"
#include "team/merge.h"
#include "team/qr.h"

#include "team/divide.h"

#include "team/api.h"

#undef TLA_TO_LOCAL
#undef TLA_FROM_LOCAL
#undef TLA_SPACE
#undef TLA_IN_GLOBAL
#undef TLA
