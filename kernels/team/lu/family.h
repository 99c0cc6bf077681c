// The files of LU. Each needs those above it, and each profile supplies:
//
//   swap_rows(team, x, piv, from, to, undo)  applies the row swaps [from, to) to x, or undoes them
//   lu_leaf_width(team, rows, done)          the columns of the next leaf, a power of two that divides `done`
//   lu_leaf(team, a, first, piv)             factors a leaf that starts at row `first`, and writes piv from there on
//   invert(team, f, x)                       turns columns of the identity into those of the inverse

#include "panel.h"

#if TLA_COOPERATIVE
#if TLA_IN_LOCAL
#include "gpu/rows.h"
#endif

#include "gpu/swaps.h"

#include "gpu/leaf.h"
#else
#include "cpu/leaf.h"
#include "cpu/swaps.h"
#endif

#include "factor.h"

#include "solve.h"

#if TLA_COOPERATIVE
#include "gpu/inverse.h"
#else
#include "cpu/inverse.h"
#endif

#include "inverse.h"

#include "api.h"
