// What the host and the kernels both know of Cholesky's factorisation.
#ifndef TEAMLA_CHOLESKY_ROUTINES_H
#define TEAMLA_CHOLESKY_ROUTINES_H

#include "../triangular/routines.h"

#define TLA_WITH_CHOLESKY

// Of V, that cross a Cholesky factor together. It changes no bits. The scratch holds these and L's diagonal.
enum { TLA_UPDATE_COLS = 7 };

// The scratch that callers supply.
#define TLA_CHOLESKY_UPDATE_WORK_SIZE(n) (8 * ((n) + 16))
#define TLA_CHOLESKY_BACKWARD_WORK_SIZE(n) ((n) * (n))

TLA_ANYWHERE tla_count tla_cholesky_update_work_size(tla_count n) { return TLA_CHOLESKY_UPDATE_WORK_SIZE(n); }
TLA_ANYWHERE tla_count tla_cholesky_backward_work_size(tla_count n) { return TLA_CHOLESKY_BACKWARD_WORK_SIZE(n); }

#ifdef TLA_ONLY

// A factor has the same numbers as in the gradients, whose kernels read it alike.
enum { CHOLESKY_FACTOR = GRADIENT_FACTOR, CHOLESKY_INFO = GRADIENT_INFO };
enum { CHOLESKY_A = CHOLESKY_INFO + 1, CHOLESKY_B, CHOLESKY_X, CHOLESKY_LOGDET, CHOLESKY_V, CHOLESKY_WORK };

// What a factor is made of: A's symmetric part, its lower triangle, or a factor that the caller built.
enum { CHOLESKY_SYMMETRIC, CHOLESKY_LOWER, CHOLESKY_FROM };

// What a solve divides by: LL', L or L'.
enum { CHOLESKY_SOLVE_LLT, CHOLESKY_SOLVE_L, CHOLESKY_SOLVE_LT };

// The launches of a gradient that several work-groups share: that of the two solves, and of the factor.
enum { PULL_BACK_SECOND, SUBTRACT_SECOND, PULL_BACK_FIRST, SUBTRACT_FIRST, TWO_SOLVES_STEPS };
enum { FORM_M, SOLVE_ONCE, SOLVE_AND_ADD, FACTOR_STEPS };

enum { GRADIENT_DIAGONALS = 16 };  // the fewest matrices that a team takes at once, where only diagonals matter

#endif

#endif
