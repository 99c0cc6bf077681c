// The scratch that the SVD asks of its callers, as ../sizes.h has the rest. It needs teamla/constants.h.
#ifndef TEAMLA_TEAM_SVD_SIZES_H
#define TEAMLA_TEAM_SVD_SIZES_H

#include "../sizes.h"

#define TLA_SVD_WORK_SIZE(m, n, method)                                                    \
    (((m) + (n) + 3) * TLA_LESSER(m, n) + TLA_LESSER(m, n) * ((m) < (n) ? (n) - (m) : 0) + \
     TLA_SQUARE_SVD_WORK_SIZE(TLA_LESSER(m, n), method))
#define TLA_POLAR_WORK_SIZE(n) (2 * (n) * ((n) + 1) + 1 + TLA_SVD_WORK_SIZE(n, n, TLA_INNER_SVD(n)))
#define TLA_LSTSQ_MIN_NORM_WORK_SIZE(m, n, k)                                                \
    ((m) * (n) + ((m) + (n) + 2) * (k) + TLA_LESSER(m, n) * (3 * TLA_LESSER(m, n) + 4) + 1 + \
     TLA_SVD_WORK_SIZE(TLA_LESSER(m, n), TLA_LESSER(m, n), TLA_INNER_SVD(TLA_LESSER(m, n))))

// Parts of those, which are not public. Routines that rest on an SVD use Jacobi's method as far as a lane can.
#define TLA_LESSER(m, n) ((m) < (n) ? (m) : (n))  // NOLINT(bugprone-branch-clone): m may be n
#define TLA_INNER_SVD(r) ((r) <= TLA_LANE_MAX_N ? TLA_SVD_JACOBI : TLA_SVD_BIDIAGONAL)
#define TLA_IS_JACOBI(r, method) ((method) == TLA_SVD_AUTO ? (r) <= TLA_SVD_JACOBI_MAX_N : (method) == TLA_SVD_JACOBI)
#define TLA_SQUARE_SVD_WORK_SIZE(r, method) \
    (TLA_IS_JACOBI(r, method) ? 3 * (r) * ((r) + 1) : (6 * (r) + 96) * TLA_EIGH_PITCH((r) + 1))

TLA_ANYWHERE tla_count tla_svd_work_size(tla_count m, tla_count n, int method) {
    return TLA_SVD_WORK_SIZE(m, n, method);
}
TLA_ANYWHERE tla_count tla_polar_work_size(tla_count n) { return TLA_POLAR_WORK_SIZE(n); }
TLA_ANYWHERE tla_count tla_lstsq_min_norm_work_size(tla_count m, tla_count n, tla_count k) {
    return TLA_LSTSQ_MIN_NORM_WORK_SIZE(m, n, k);
}

#endif
