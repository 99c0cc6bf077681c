// What the host and the kernels both know of the SVD and what rests on it.
#ifndef TEAMLA_SVD_ROUTINES_H
#define TEAMLA_SVD_ROUTINES_H

#include "../condition/routines.h"
#include "../eigh/routines.h"

#define TLA_WITH_SVD

// Changing one of these changes results' bits.
enum {
    TLA_BIDIAGONAL_PANEL = 8,
    TLA_SMALL_REDUCTION = 64,  // the most columns of a small matrix, whose complex panels and blocks are narrower
    TLA_COMPLETE_FROM = 13     // the least min(m, n) at which min_norm.h tries a complete orthogonal factorisation
};

enum { TLA_LEAF_LEVEL = -1 };  // the eigensolver's levels count from leaves of twice the size

// In units of eps: at least twice the rounding errors of a matrix of equal entries, which are the worst. They grow with
// its longer side only up to one tile of QR.
#define TLA_DEFAULT_CUTOFF(m, n) TLA_LESSER((m) < (n) ? (n) : (m), TLA_SUM_TILE + TLA_LESSER(m, n))

// The scratch that callers supply.
#define TLA_SVD_WORK_SIZE(m, n, method)                                                    \
    (((m) + (n) + 3) * TLA_LESSER(m, n) + TLA_LESSER(m, n) * ((m) < (n) ? (n) - (m) : 0) + \
     TLA_SQUARE_SVD_WORK_SIZE(TLA_LESSER(m, n), method))
#define TLA_POLAR_WORK_SIZE(n) (2 * (n) * ((n) + 1) + 1 + TLA_SVD_WORK_SIZE(n, n, TLA_INNER_SVD(n)))
#define TLA_LSTSQ_MIN_NORM_WORK_SIZE(m, n, k)                                                \
    ((m) * (n) + ((m) + (n) + 2) * (k) + TLA_LESSER(m, n) * (3 * TLA_LESSER(m, n) + 4) + 1 + \
     TLA_SVD_WORK_SIZE(TLA_LESSER(m, n), TLA_LESSER(m, n), TLA_INNER_SVD(TLA_LESSER(m, n))))
#define TLA_SVD_BACKWARD_WORK_SIZE(m, n) (((m) + (n) + 2 * TLA_LESSER(m, n)) * TLA_LESSER(m, n))
#define TLA_POLAR_BACKWARD_WORK_SIZE(n) (8 * (n) * ((n) + 1) + 1)  // either eigensolver's fits in it

// Parts of those, which are not public. Routines that rest on an SVD use Jacobi's method as far as a lane can.
#define TLA_INNER_SVD(r) ((r) <= TLA_LANE_MAX_N ? TLA_SVD_JACOBI : TLA_SVD_BIDIAGONAL)
#define TLA_IS_JACOBI(r, method) ((method) == TLA_SVD_AUTO ? (r) <= TLA_SVD_JACOBI_MAX_N : (method) == TLA_SVD_JACOBI)
#define TLA_SQUARE_SVD_WORK_SIZE(r, method) \
    (TLA_IS_JACOBI(r, method) ? 3 * (r) * ((r) + 1) : (6 * (r) + 96) * TLA_ODD_PITCH((r) + 1))

TLA_ANYWHERE tla_count tla_svd_work_size(tla_count m, tla_count n, int method) {
    return TLA_SVD_WORK_SIZE(m, n, method);
}
TLA_ANYWHERE tla_count tla_polar_work_size(tla_count n) { return TLA_POLAR_WORK_SIZE(n); }
TLA_ANYWHERE tla_count tla_lstsq_min_norm_work_size(tla_count m, tla_count n, tla_count k) {
    return TLA_LSTSQ_MIN_NORM_WORK_SIZE(m, n, k);
}
TLA_ANYWHERE tla_count tla_svd_backward_work_size(tla_count m, tla_count n) { return TLA_SVD_BACKWARD_WORK_SIZE(m, n); }
TLA_ANYWHERE tla_count tla_polar_backward_work_size(tla_count n) { return TLA_POLAR_BACKWARD_WORK_SIZE(n); }

// Those that make one side's vectors: one for each block of reflectors, and two more.
TLA_ANYWHERE int tla_vector_steps(int r) { return (r + TLA_QR_BLOCK - 1) / TLA_QR_BLOCK + 2; }

#ifdef TLA_ONLY

// The mode is svd's method, or whether polar's R must be proper. The scale is the cutoff.
enum { SVD_INFO, SVD_A, SVD_VALUES, SVD_U, SVD_V, SVD_R, SVD_H, SVD_B, SVD_X, SVD_RANK, SVD_WORK };
enum { SVD_BUNDLES = SVD_H };  // for ../qr/tall.h, which no square needs
enum { SVD_STATE = SVD_B };    // for steps.h, which no solve takes

// The reals of that state: A's largest magnitude, 1 if A is graded, and the bidiagonal matrix's scale.
enum { SVD_LARGEST, SVD_IS_GRADED, SVD_UNIT };

// The stages of steps.h, with what `step` and `block` then are.
enum {
    SVD_LOAD,
    SVD_QR,  // as in ../batch/steps.h
    SVD_BEGIN,
    SVD_PANEL,   // its first column
    SVD_UPDATE,  // the column after it
    SVD_LEAVES,
    SVD_SOLVE,  // for these four, the level; the parts for each merge
    SVD_COMBINE_RIGHT,
    SVD_TURN_LEFT,
    SVD_COMBINE_LEFT,
    SVD_ITERATE,  // the rounds before; the most, or 0. A graded matrix takes this in place of those five
    SVD_SORT,
    SVD_VECTORS,  // one of tla_vector_steps; 1 for the left side
    SVD_EXPAND,   // the first of a block of Q's reflectors
    SVD_DELIVER,
    POLAR_R,
    POLAR_SCALE,  // 1 if R must be proper
    POLAR_H,
    POLAR_MIRROR
};

// The entries of a lane's scratch.
#define SVD_SCRATCH(m, n) ((m) * (n) + ((m) + (n) + 1) * TLA_LESSER(m, n) + TLA_SVD_WORK_SIZE(m, n, TLA_SVD_JACOBI))
#define POLAR_SCRATCH(n) (2 * (n) * (n) + TLA_POLAR_WORK_SIZE(n))
#define MIN_NORM_SCRATCH(m, n, k) ((m) * (n) + TLA_LSTSQ_MIN_NORM_WORK_SIZE(m, n, k))

// Reals of local memory for a subgroup of `size`: a square's QR factor, what they exchange, and a tall factor of
// `height` rows, if that is not 0.
#define SVD_SUBGROUP_SCRATCH(height, size) \
    ((size) * ((size) + 4) + ((size) + 1) * TLA_QR_PANEL + ((height) ? (size) * ((height) + 3) : 0))

#endif

#endif
