// The files of the triangular solves. Each needs those above it, and each profile supplies:
//
//   solve_leaf_rows(team, x)        how many of x's rows make a leaf, a power of two
//   solve_columns(team, t, x)       solves TX = B in place for such a leaf, where the operand t is lower. No sync
//   solve_column(team, t, x)        the same for one right-hand side
//   reach_in_column(leaf, n, form)  for one right-hand side, substitute's reach after the leaf of those rows

#if TLA_COOPERATIVE
#if TLA_IN_LOCAL
#include "gpu/rows.h"
#endif

#include "gpu/post.h"

#include "gpu/leaf.h"
#else
#include "cpu/leaf.h"
#endif

#include "right.h"
#include "substitute.h"

#include "api.h"
