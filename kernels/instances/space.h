// Instantiates the engine and the team routines for operands in TLA_SPACE. Each group needs those above it.

#include "../core/memory.h"

#include "../core/view.h"

#include "../engine/dots.h"
#include "../engine/operand.h"
#include "../engine/unstage.h"
#if TLA_COOPERATIVE
#include "../engine/gpu/feed.h"
#include "../engine/gpu/fill.h"
#include "../engine/gpu/rows.h"
#include "../engine/gpu/stage.h"
#include "../engine/gpu/tile.h"

#include "../engine/gpu/dots.h"
#else
#include "../engine/cpu/dots.h"
#include "../engine/cpu/fill.h"
#include "../engine/cpu/stage.h"

#include "../engine/cpu/pack.h"
#if TLA_IN_LOCAL
#include "../engine/cpu/tile.h"
#endif
#endif

#define TLA_ROUTE TLA
#define TLA_B TLA
#define TLA_C TLA
#include "route.h"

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

#include "../team/elementwise.h"

#include "../team/products/family.h"
#include "../team/triangular/family.h"

#ifdef TLA_WITH_LU
#include "../team/lu/family.h"
#endif
#ifdef TLA_WITH_CHOLESKY
#include "../team/cholesky/family.h"
#endif
#ifdef TLA_WITH_LDL
#include "../team/ldl/family.h"
#endif
#ifdef TLA_WITH_QR
#include "../team/qr/family.h"
#endif
#ifdef TLA_WITH_EIGH
#include "../team/eigh/family.h"
#endif
#ifdef TLA_WITH_GENERALIZED
#include "../team/generalized/family.h"
#endif
#ifdef TLA_WITH_GRADIENTS
#include "../team/gradients/family.h"
#endif
#ifdef TLA_WITH_SPECTRAL
#include "../team/spectral/family.h"
#endif
#ifdef TLA_WITH_CONDITION
#include "../team/condition/family.h"
#endif
#ifdef TLA_WITH_SVD
#include "../team/svd/family.h"
#endif
