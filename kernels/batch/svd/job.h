// The SVD's operands. Both the host and the kernels compile this file.
#ifndef TEAMLA_BATCH_SVD_JOB_H
#define TEAMLA_BATCH_SVD_JOB_H

#include "../job.h"

#define TLA_WITH_SVD

// The mode is svd's method, or whether polar's R must be proper. The scale is the cutoff.
enum { SVD_INFO, SVD_A, SVD_VALUES, SVD_U, SVD_V, SVD_R, SVD_H, SVD_B, SVD_X, SVD_RANK, SVD_WORK };

// The entries of a lane's room.
#define SVD_ROOM(m, n) ((m) * (n) + ((m) + (n) + 1) * TLA_LESSER(m, n) + TLA_SVD_WORK_SIZE(m, n, TLA_SVD_JACOBI))
#define POLAR_ROOM(n) (2 * (n) * (n) + TLA_POLAR_WORK_SIZE(n))
#define MIN_NORM_ROOM(m, n, k) ((m) * (n) + TLA_LSTSQ_MIN_NORM_WORK_SIZE(m, n, k))

#endif
