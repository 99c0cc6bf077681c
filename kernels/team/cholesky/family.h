// The files of Cholesky's factorisation. Each needs those above it, and each profile supplies:
//
//   cholesky_stretch(n)                              the columns of a stretch: a multiple of 32, or all
//   cholesky_load(team, a, symmetrize, l, from, to)  rows [from, to) of the stretch l become those of the lower
//   triangle
//                                                    of a, or of its symmetric part. `from` is a multiple of 32, or
//                                                    `to`
//   cholesky_leaf_width(team)                        the columns of a leaf, a power of two
//   cholesky_leaf(team, l)                           factors a leaf, from its diagonal down, and returns its info

#if TLA_COOPERATIVE
#if TLA_IN_LOCAL
#include "gpu/rows.h"
#endif

#include "gpu/leaf.h"
#include "gpu/load.h"
#else
#include "cpu/leaf.h"
#include "cpu/load.h"
#endif

#include "factor.h"

#include "update.h"

#include "api.h"
