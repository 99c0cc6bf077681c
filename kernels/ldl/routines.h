// What the host and the kernels both know of the symmetric indefinite factorisation.
#ifndef TEAMLA_LDL_ROUTINES_H
#define TEAMLA_LDL_ROUTINES_H

#include "../lu/routines.h"

#define TLA_WITH_LDL

// The columns of LDL' between two updates; the lanes' matrices are one panel. Changing it changes results' bits.
enum { TLA_LDL_PANEL = 32 };

// A panel can end a pair.
#define TLA_LDL_ROWS(n) ((n) < 33 ? (n) : 33)

// The scratch that callers supply.
#define TLA_LDL_WORK_SIZE(n) (2 * TLA_LDL_ROWS(n) * TLA_ODD_PITCH(n))

TLA_ANYWHERE tla_count tla_ldl_work_size(tla_count n) { return TLA_LDL_WORK_SIZE(n); }

#ifdef TLA_ONLY

enum { LDL_FACTOR, LDL_PIVOTS, LDL_INFO, LDL_A, LDL_B, LDL_X, LDL_COUNTS, LDL_DA, LDL_DB, LDL_DX, LDL_WORK };

// The mode of a launch in the shared shape is its stage, and the step is the panel.
enum { LDL_LOAD, LDL_PANEL, LDL_UPDATE, LDL_REPORT };

// The steps of the gradient in that shape.
enum { LDL_PULL_BACK, LDL_SUBTRACT_OUTERS, LDL_GRADIENT_STEPS };

// Entries of local memory for a subgroup of `size`: a triangle, two columns, an entry, and the search for a pivot.
#define LDL_SUBGROUP_SCRATCH(size) ((size) * ((size) + 1) / 2 + 4 * (size) + 34)

#endif

#endif
