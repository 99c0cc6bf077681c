// The scratch and the steps of the gradients of eigh, the SVD and polar. It needs teamla/constants.h.
#ifndef TEAMLA_TEAM_SPECTRAL_SIZES_H
#define TEAMLA_TEAM_SPECTRAL_SIZES_H

#include "../svd/sizes.h"

#define TLA_EIGH_BACKWARD_WORK_SIZE(n) (3 * (n) * (n))
#define TLA_SVD_BACKWARD_WORK_SIZE(m, n) (((m) + (n) + 2 * TLA_LESSER(m, n)) * TLA_LESSER(m, n))
#define TLA_POLAR_BACKWARD_WORK_SIZE(n) (8 * (n) * ((n) + 1) + 1)  // either eigensolver's fits in it

TLA_ANYWHERE tla_count tla_eigh_backward_work_size(tla_count n) { return TLA_EIGH_BACKWARD_WORK_SIZE(n); }
TLA_ANYWHERE tla_count tla_svd_backward_work_size(tla_count m, tla_count n) { return TLA_SVD_BACKWARD_WORK_SIZE(m, n); }
TLA_ANYWHERE tla_count tla_polar_backward_work_size(tla_count n) { return TLA_POLAR_BACKWARD_WORK_SIZE(n); }

// The rest is not public.
enum { TLA_OF_EIGH, TLA_OF_SVD, TLA_OF_POLAR };
enum { TLA_PROJECT_U, TLA_PROJECT_V, TLA_COUPLE, TLA_TURN_BACK, TLA_ASSEMBLE, TLA_TRIPLET_STEPS };
enum { TLA_ONLY_JACOBI = 1, TLA_ONLY_TRIDIAGONAL = 2 };

#endif
