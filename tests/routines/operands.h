// The operands of the workloads, for both C and OpenCL C.
#ifndef TEAMLA_TEST_OPERANDS_H
#define TEAMLA_TEST_OPERANDS_H

enum operand {
    // Inputs: GENERAL and DEFINITE are n x n, TALL is m x n, and each B has k columns.
    GENERAL,
    DEFINITE,
    SQUARE_B,
    TALL,
    TALL_B,
    WEIGHTS,
    PICKS,

    // Results, which each workload uses as it needs.
    FACTOR,
    FACTOR_2,
    FACTOR_3,
    PIVOTS,
    TAU,
    INFO,
    INFO_2,
    INFO_3,
    INVERSE,
    DETERMINANT,
    SIGN,
    LOGARITHM,
    EIGENVALUES,
    EIGENVALUES_2,
    EIGENVECTORS,
    SQUARE,
    SQUARE_2,
    FUSED_INFO,
    // These depend on all k columns.
    GRADIENT,
    GRADIENT_2,
    GRADIENT_3,
    // Each column of these depends on that column of B alone.
    COLUMNS,
    COLUMNS_2,
    COLUMNS_3,
    FUSED_X,  // this and FUSED_INFO come from a call that only the host API has

    // A kernel's scratch.
    WORK,
    WORK_2,
    TALL_WORK,
    OPERANDS,
    FIRST_RESULT = FACTOR
};

enum family {
    LU,
    CHOLESKY,
    TRIANGLES,
    JACOBI,
    SUMS,
    LANE_FAMILIES,
    QR = LANE_FAMILIES,
    TRIDIAGONAL,
    PRODUCTS,
    SOLVE_GRADIENTS,
    CHOLESKY_GRADIENTS,
    FAMILIES
};

// For the tests' kernels, the operands of each problem lie in one slab of reals and one of integers.
typedef struct {
    int offset, rows, cols, stride;
} slab_place;
typedef struct {
    int reals, integers;
    slab_place place[OPERANDS];
} slab_layout;

enum { MOST_LANE_REALS = 12288, MOST_LANE_INTEGERS = 256 };

#ifndef __OPENCL_C_VERSION__
typedef void forms_kernel(int family, const slab_layout *layout, void *all_reals, int *all_integers, void *local_reals,
                          void *local_integers);
#endif

#endif
