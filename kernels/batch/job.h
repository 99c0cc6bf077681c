// What the host tells one launch of a batch kernel. Both sides compile this file.
#ifndef TEAMLA_BATCH_JOB_H
#define TEAMLA_BATCH_JOB_H

#include "../team/sizes.h"

// Every kernel takes these operands, so the kernels of one routine find each in the same place.
enum {
    TLA_ARG_FACTOR,
    TLA_ARG_LIST,  // pivots, tau, eigenvalues or row indices
    TLA_ARG_INFO,
    TLA_ARG_A,
    TLA_ARG_B,
    TLA_ARG_X,
    TLA_ARG_EXTRA,
    TLA_ARG_WORK,  // one for each work-group
    TLA_ARG_COUNT
};

// In elements. Columns are neighbours, except where `repack` moves them or a product reads a transposed operand.
typedef struct {
    tla_count offset, batch_stride, row_stride, col_stride;
    int rows, cols;
} tla_layout;

typedef struct {
    tla_layout layouts[TLA_ARG_COUNT];
    tla_count batch;
    tla_count chunk;       // matrices for each work-group, or set of `parts` work-groups
    tla_count scale_bits;  // a real of the kernel's precision
    int mode;
    int parts;        // work-groups that share a matrix
    int step, block;  // of a shared factorisation, and its columns for each step
} tla_job;

// A shared factorisation loads its input, factors one block in each step, and finishes.
static inline __attribute__((unused)) int tla_step_count(int n, int block) { return (n + block - 1) / block + 2; }

// The modes of the kernels that serve several routines.
enum { TLA_SOLVE_PLAIN, TLA_SOLVE_TRANSPOSED, TLA_SOLVE_INVERSE };
enum { TLA_CHOLESKY_SYMMETRIC, TLA_CHOLESKY_LOWER, TLA_CHOLESKY_FROM };
enum { TLA_TRIANGLE_LOWER, TLA_TRIANGLE_UPPER, TLA_TRIANGLE_L, TLA_TRIANGLE_LT, TLA_TRIANGLE_LLT, TLA_TRIANGLE_RTR };

enum { TLA_LANE_UNROLLED_N = 8, TLA_LANE_MAX_K = 8, TLA_SELF_TEST_RESULTS = 5 };

// The kernels. A TEAM one gets a matrix, or a part of one, at a time; a LANES one a matrix for each lane.
// clang-format off
#define TLA_ENTRIES(TEAM, LANES)                                                                                   \
    TEAM(lu) TEAM(lu_step) TEAM(lu_solve) TEAM(solve) TEAM(determinant) TEAM(cholesky) TEAM(cholesky_step)         \
    TEAM(triangles) TEAM(solve_spd) TEAM(qr) TEAM(qr_step) TEAM(qr_solve) TEAM(lstsq) TEAM(jacobi) TEAM(divide)    \
    TEAM(matmul) TEAM(block_sum) TEAM(diag_add) TEAM(triangle_backward) TEAM(lu_solve_backward)                    \
    TEAM(cho_solve_backward) TEAM(cho_logdet_backward) TEAM(cholesky_backward) TEAM(repack) TEAM(self_test)        \
    LANES(lane_lu) LANES(lane_lu_solve) LANES(lane_solve) LANES(lane_determinant) LANES(lane_cholesky)             \
    LANES(lane_triangles) LANES(lane_solve_spd) LANES(lane_lstsq) LANES(lane_eigh) LANES(lane_block_sum)
// clang-format on

#endif
