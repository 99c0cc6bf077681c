// Constants that the host API and the kernel API share.
#ifndef TEAMLA_CONSTANTS_H
#define TEAMLA_CONSTANTS_H

#define TLA_VERSION_MAJOR 1
#define TLA_VERSION_MINOR 1
#define TLA_VERSION_PATCH 0

#define TLA_MAX_N 4096     // the most columns that a factored matrix may have
#define TLA_LANE_MAX_N 32  // the same for the one-thread forms

#define TLA_EIGH_JACOBI_MAX_N 16  // up to here TLA_EIGH_AUTO is Jacobi's method
#define TLA_SVD_JACOBI_MAX_N 16   // the same for TLA_SVD_AUTO, and the smaller of the two sizes

// What a product does to its output: C = AB, C += AB or C -= AB.
typedef enum { TLA_SET = 0, TLA_ADD = 1, TLA_SUBTRACT = 2 } tla_mode;

// In a kernel, matmul takes these beside its mode.
enum {
    TLA_TRANSPOSE_A = 4,
    TLA_TRANSPOSE_B = 8,
    TLA_CONJUGATE_A = 16,
    TLA_CONJUGATE_B = 32,
    TLA_ADJOINT_A = TLA_TRANSPOSE_A | TLA_CONJUGATE_A,
    TLA_ADJOINT_B = TLA_TRANSPOSE_B | TLA_CONJUGATE_B
};

typedef enum { TLA_SVD_AUTO = 0, TLA_SVD_JACOBI = 1, TLA_SVD_BIDIAGONAL = 2 } tla_svd_method;

// What tla_symmetric_function applies to the eigenvalues. TLA_RSQRT is one over the square root.
typedef enum { TLA_SQRT = 0, TLA_RSQRT = 1, TLA_LOG = 2, TLA_EXP = 3, TLA_POWER = 4 } tla_matrix_function;

// The largest sum of magnitudes in a column, or in a row; the root of the sum of all squares; the largest magnitude.
typedef enum { TLA_NORM_ONE = 0, TLA_NORM_INF = 1, TLA_NORM_FROBENIUS = 2, TLA_NORM_MAX = 3 } tla_norm_kind;

// The bits of an eigensolver's info.
enum {
    TLA_EIGH_NOT_CONVERGED = 1,  // the input was not finite, or too much was left off the diagonal
    TLA_EIGH_CLOSE = 2,          // two eigenvalues are too close for their vectors to be unique; no failure
    TLA_EIGH_NOT_DEFINITE = 4    // the generalised problem's B has no Cholesky factor
};

#endif
