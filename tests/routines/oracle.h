// Independent answers: LAPACK's test matrices and ratios, and the contract's fma chains as plain loops.
#ifndef TEAMLA_TEST_ORACLE_H
#define TEAMLA_TEST_ORACLE_H

#include "support.h"

// Literal entries, and one matrix of them in the case's `type`.
#define VALUES(...) ((const double[]){__VA_ARGS__})
#define MATRIX(rows, cols, ...) array_of(type, 1, rows, cols, VALUES(__VA_ARGS__))
#define COMPLEX_VALUES(...) ((const double complex[]){__VA_ARGS__})
#define COMPLEX_MATRIX(rows, cols, ...) complex_array_of(type, 1, rows, cols, COMPLEX_VALUES(__VA_ARGS__))

// ratios.c

enum { LINEAR_THRESHOLD = 30, SVD_THRESHOLD = 35, EIGEN_THRESHOLD = 60 };

tla_array zeros(tla_type type, int64_t batch, int64_t rows, int64_t cols);
tla_array symmetric_part_of(tla_array a);
// These three give doubles, complex if an operand is, and a second operand with a batch of 1 serves any batch.
tla_array times(tla_array a, tla_array b);
tla_array minus(tla_array a, tla_array b);
tla_array scaled(tla_array a, double factor);
long double inner_product(tla_array x, tla_array y);  // its real part
double one_norm(tla_array a);                         // of the first matrix
double roundoff_of(tla_type type);                    // LAPACK's eps: half of C's

// In each matrix, |actual - expected| / (|expected| unit) is below the threshold.
void assert_ratio(const char *what, tla_array actual, tla_array expected, double unit, double threshold);
// The residual ratio of AX = B, and the forward error's, for every column of every matrix.
void assert_solves(const char *what, tla_array a, tla_array x, tla_array b);
void assert_near_solution(const char *what, tla_array a, tla_array x, tla_array truth);
// Both of those where info is 0, and zeros elsewhere.
void assert_solutions_or_zeros(tla_array a, tla_array x, tla_array b, tla_array truth, tla_array info);
// tla_solve or one of its kin gives this X and info, and keeps A and B.
typedef tla_status driver(tla_context *, const tla_array *, const tla_array *, const tla_array *, const tla_array *);
void check_one_call(tla_context *ctx, driver *solve, tla_array a, tla_array b, tla_array x, tla_array info);
// The ratios of a factorisation, and those of an eigendecomposition with its order and signs.
void assert_lu_factors(tla_lu_factor f, tla_array a);
void assert_cholesky_factors(tla_array l, tla_array a);
void assert_eigenpairs(tla_array a, tla_array w, tla_array v);
void assert_orthonormal(const char *what, tla_array q);  // its columns
void assert_triplets(tla_array a, tla_array s, tla_array u, tla_array v);
// By LAPACK, in double: the singular values, and 1 / (|A| |A^-1|) in the 1-norm of the first matrix.
tla_array singular_values_of(tla_array a);
double rcond_of(tla_array a);

// matrix_types.c: a batch with one matrix of each of LAPACK's types.

typedef struct {
    tla_array a;
    tla_array info;  // what a factorisation should report
} typed_batch;

typed_batch getrf_types(tla_type type, int64_t n);
typed_batch potrf_types(tla_type type, int64_t n);
typed_batch sytrf_types(tla_type type, int64_t n);  // the info names a column before any is swapped
tla_array geqrf_types(tla_type type, int64_t m, int64_t n);
tla_array lower_triangular_types(tla_type type, int64_t n);
tla_array syev_types(tla_type type, int64_t n);
tla_array gesdd_types(tla_type type, int64_t m, int64_t n);

// chains.c: the very bits, in the operands' type.

tla_lu_factor chain_lu(tla_array a);
tla_array chain_cholesky(tla_array a);  // of a positive definite lower triangle
tla_array chain_substitute(tla_array t, triangle part, tla_array b);
tla_array chain_product(tla_array c, double sign, tla_array a, tla_array b);    // C + sign AB
tla_array spanned_product(tla_array c, double sign, tla_array a, tla_array b);  // the same for any depth, as matmul
// The same bits where the device promises them, and elsewhere the bound for matrices of n columns.
void assert_contract(tla_context *ctx, const char *what, tla_array actual, tla_array expected, int64_t n);

// launches.c

typedef struct {
    const char *name;
    tla_launch_shape shape;
    int64_t team;
} launch;

extern const launch tuned_launch, team_launch, lane_launch, shared_launch;

// Selects a launch for matrices of n columns, or returns false if the device lacks it. Each of the lane shape's
// smallest sizes costs an OpenCL device builds of its own, so there it also refuses all of those but one.
bool use_launch(tla_context *ctx, launch how, int64_t n);
// Checks the guards of the last attempt, frees its arrays, and selects the tuned launch.
void start_size(tla_context *ctx, int64_t n);
bool is_host(tla_context *ctx);

#endif
