// teamla's host API: dense linear algebra on batches of matrices. See docs/host-api.md and docs/routines.md.
//
// Every routine returns a status about the call; `info` (TLA_I32, batch x 1 x 1) is about each matrix. A refused call
// has written nothing. With device arrays only, a call enqueues its work and returns; with any host array it returns
// when the results are there. Threads may share a context.
#ifndef TEAMLA_TEAMLA_H
#define TEAMLA_TEAMLA_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>
#include <stddef.h>
#include <stdint.h>

#include "constants.h"

#ifdef __cplusplus
extern "C" {
#endif

#define TLA_API __attribute__((visibility("default")))

typedef enum {
    TLA_OK = 0,
    TLA_INVALID_ARGUMENT = 1,
    TLA_UNSUPPORTED = 2,  // a valid request that this device cannot serve
    TLA_NO_DEVICE = 3,
    TLA_OUT_OF_MEMORY = 4,
    TLA_BUILD_FAILED = 5,  // the message holds the compiler's log
    TLA_DEVICE_ERROR = 6,  // an OpenCL call failed, and outputs may be partly written
    TLA_INTERRUPTED = 7    // the progress callback ended the call, and outputs may be partly written
} tla_status;

// This thread's last failure, in words. It stays valid until the thread's next failure.
TLA_API const char *tla_last_error(void);
TLA_API const char *tla_version(void);

// Arrays

// TLA_C64 and TLA_C128 are C's float complex and double complex. For them "symmetric" means Hermitian, and A' is the
// conjugate transpose. Eigenvalues, singular values, norms, rcond, errors and logarithms stay TLA_F32 or TLA_F64.
typedef enum { TLA_F32 = 1, TLA_F64 = 2, TLA_I32 = 3, TLA_C64 = 4, TLA_C128 = 5 } tla_type;

// batch x rows x cols elements, in host memory or in a buffer. An input with a batch of 1 serves the whole batch.
typedef struct {
    void *data;                                                               // host memory, or NULL
    cl_mem buffer;                                                            // device memory, or NULL
    int64_t offset, batch, rows, cols, batch_stride, row_stride, col_stride;  // all in elements
    int32_t type, reserved[5];                                                // reserved: zero, or the library's
} tla_array;

// These three are dense and row-major.
TLA_API tla_array tla_host_array(void *data, tla_type type, int64_t batch, int64_t rows, int64_t cols);
TLA_API tla_array tla_device_array(cl_mem buffer, int64_t offset, tla_type type, int64_t batch, int64_t rows,
                                   int64_t cols);
TLA_API tla_array tla_cuda_array(const void *pointer, tla_type type, int64_t batch, int64_t rows, int64_t cols);
// The same memory with rows and columns swapped, as for column-major data.
TLA_API tla_array tla_transposed(tla_array array);
// The same, with its entries read as their conjugates. Only the factors of a product may be complex adjoints.
TLA_API tla_array tla_adjoint(tla_array array);
// The block of each matrix that starts at (row, col). A call refuses one that does not lie within the matrix.
TLA_API tla_array tla_submatrix(tla_array array, int64_t row, int64_t col, int64_t rows, int64_t cols);

// One row-major matrix of a ragged array, in elements.
typedef struct {
    int64_t offset, rows, cols, row_stride;
} tla_extent;

// Matrices of different shapes, in the memory and type of `memory` and from its offset on. Every routine takes them.
// The `batch` extents are in host memory. Each call reads them, and is done with them when it returns.
TLA_API tla_array tla_ragged(tla_array memory, int64_t batch, const tla_extent *extents);

// The address of an array that a function returns, for one call: tla_matmul(ctx, &a, TLA_REF(tla_transposed(b)), ...).
#ifdef __cplusplus
#define TLA_REF(array) (&static_cast<const tla_array &>(tla_array(array)))
#else
#define TLA_REF(array) (&(const tla_array[]){array}[0])
#endif

// Devices and contexts

typedef enum { TLA_DEVICE_HOST = 0, TLA_DEVICE_CPU = 1, TLA_DEVICE_GPU = 2, TLA_DEVICE_OTHER = 3 } tla_device_kind;

typedef struct {
    size_t size;      // set it to sizeof(tla_device_info) first
    cl_device_id id;  // NULL for the CPU back end
    char name[128], platform[128], driver[64];
    int32_t kind;  // a tla_device_kind
    int32_t has_f64;
    int64_t compute_units, max_team_size;
    int64_t local_bytes, global_bytes, max_buffer_bytes;
} tla_device_info;

// The devices are those of all OpenCL platforms, then CUDA's, and then the CPU back end, so there is always one.
TLA_API tla_status tla_device_count(int64_t *count);
TLA_API tla_status tla_describe_device(int64_t index, tla_device_info *info);

typedef struct tla_context tla_context;

// `device` is "host", "cpu", "gpu", "cuda", "cuda:1", an index, or part of a device's or platform's name in any case.
// NULL means $TEAMLA_DEVICE. Where neither names one, host arrays run on "host", the CPU back end. The context's device
// is then the best OpenCL device, and its driver starts only for a buffer or a question about that device.
TLA_API tla_status tla_open(tla_context **out, const char *device);
// Works on the caller's queue, which it retains. The queue must be in order.
TLA_API tla_status tla_adopt(tla_context **out, cl_command_queue queue);
// Works on a CUDA device's primary context and the caller's CUstream or cudaStream_t, which must last while it is used.
TLA_API tla_status tla_adopt_cuda(tla_context **out, int ordinal, void *stream);
TLA_API tla_status tla_finish(tla_context *ctx);
TLA_API void tla_close(tla_context *ctx);

TLA_API tla_status tla_describe(tla_context *ctx, tla_device_info *info);
// The device that ran the context's last routine: its own, or the CPU back end.
TLA_API tla_status tla_describe_last_call(tla_context *ctx, tla_device_info *info);
// The context's queue, not retained; NULL for the CPU back end and for CUDA.
TLA_API cl_command_queue tla_queue(tla_context *ctx);
// Whether results of this type have the same bits as on other devices. The first call runs a short self-test.
TLA_API tla_status tla_same_bits(tla_context *ctx, tla_type type, int *same);

// The most threads that a call on the CPU back end takes, the caller's included. 0 restores the default:
// $TEAMLA_NUM_THREADS, else $OMP_NUM_THREADS, else the cores that affinity and the control group's quota allow.
TLA_API tla_status tla_set_threads(tla_context *ctx, int64_t count);

// A long call calls this on its own thread, about ten times a second, with the part of its work that is done. Any
// answer but 0 ends the call with TLA_INTERRUPTED. It must not use the context. A NULL callback removes it.
typedef int tla_progress_callback(void *user, double done);
TLA_API tla_status tla_set_progress(tla_context *ctx, tla_progress_callback *callback, void *user);

// Launch shapes. None of them changes a result.

typedef enum {
    TLA_LAUNCH_AUTO = 0,
    TLA_LAUNCH_TEAM = 1,   // one team a matrix
    TLA_LAUNCH_LANE = 2,   // one vector lane or work-item a matrix
    TLA_LAUNCH_SHARED = 3  // several teams a matrix
} tla_launch_shape;

// Uses this shape wherever a routine has it, and one team a matrix elsewhere.
TLA_API tla_status tla_set_launch_shape(tla_context *ctx, tla_launch_shape shape);
// One team a matrix, of this size; 0 restores the tuned choice. A size above 1 selects the cooperative code.
TLA_API tla_status tla_set_team_size(tla_context *ctx, int64_t size);
// The work-group size that the context uses for `batch` matrices of n columns, and that suits your own kernels.
TLA_API tla_status tla_team_size(tla_context *ctx, int64_t n, int64_t batch, int64_t *size);

// Your own kernels

// Builds `source` for the context's device, with <teamla/kernel.h> available. `options` may be NULL.
TLA_API tla_status tla_build_program(tla_context *ctx, const char *source, const char *options, cl_program *out);
// For other hosts: kernel.h in one piece, to put before your source, and the options to build it with.
TLA_API const char *tla_kernel_source(void);
TLA_API const char *tla_build_options(tla_context *ctx);  // valid until the context is closed

// LU. A and the factor are n x n, B and X are n x k; det, sign and log are 1 x 1.

typedef struct {
    tla_array a, piv, info;  // piv: TLA_I32, n x 1, the row (from 0) that was swapped with row j at step j
} tla_lu_factor;

TLA_API tla_status tla_lu(tla_context *ctx, const tla_lu_factor *f, const tla_array *a);
TLA_API tla_status tla_lu_solve(tla_context *ctx, const tla_lu_factor *f, const tla_array *b, const tla_array *x);
// With A's plain transpose, and with its conjugate transpose.
TLA_API tla_status tla_lu_solve_t(tla_context *ctx, const tla_lu_factor *f, const tla_array *b, const tla_array *x);
TLA_API tla_status tla_lu_solve_h(tla_context *ctx, const tla_lu_factor *f, const tla_array *b, const tla_array *x);
TLA_API tla_status tla_lu_det(tla_context *ctx, const tla_lu_factor *f, const tla_array *det);
TLA_API tla_status tla_lu_logdet(tla_context *ctx, const tla_lu_factor *f, const tla_array *sign, const tla_array *log);
TLA_API tla_status tla_lu_inverse(tla_context *ctx, const tla_lu_factor *f, const tla_array *inverse);

// Cholesky and triangular solves

typedef struct {
    tla_array l, info;
} tla_cholesky_factor;

// The factor of A's symmetric part, that of its lower triangle alone, and one that the caller built.
TLA_API tla_status tla_cholesky(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *a);
TLA_API tla_status tla_cholesky_lower(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *a);
TLA_API tla_status tla_cholesky_from(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *l);
// The factor of LL' + VV' (TLA_ADD) or LL' - VV' (TLA_SUBTRACT), in place. v: n x k. A failure leaves L as it was.
// An info of n + j, from this or tla_cholesky_from, marks a triangle whose diagonal entry j is not positive: no solve
// takes it, but an update does.
TLA_API tla_status tla_cholesky_update(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *v,
                                       tla_mode mode);
// LL'X = B, LX = B and L'X = B.
TLA_API tla_status tla_cho_solve(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *b,
                                 const tla_array *x);
TLA_API tla_status tla_tri_lower(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *b,
                                 const tla_array *x);
TLA_API tla_status tla_tri_upper_t(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *b,
                                   const tla_array *x);
TLA_API tla_status tla_cho_logdet(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *logdet);
// Any non-singular triangle; the other one is never read.
TLA_API tla_status tla_lower_solve(tla_context *ctx, const tla_array *l, const tla_array *y, const tla_array *z,
                                   const tla_array *info);
TLA_API tla_status tla_upper_solve(tla_context *ctx, const tla_array *u, const tla_array *y, const tla_array *z,
                                   const tla_array *info);

// PAP' = LDL' for a symmetric A that need not be definite, from its lower triangle alone. D has 1 x 1 and 2 x 2 blocks.

typedef struct {
    tla_array a, piv, info;  // a: L below the diagonal, and D's upper triangle; piv: as LU's, for rows and columns
} tla_ldl_factor;

TLA_API tla_status tla_ldl(tla_context *ctx, const tla_ldl_factor *f, const tla_array *a);
TLA_API tla_status tla_ldl_solve(tla_context *ctx, const tla_ldl_factor *f, const tla_array *b, const tla_array *x);
// counts: TLA_I32, 3 x 1, A's positive, negative and zero eigenvalues. A pivot that is only rounding is zero.
TLA_API tla_status tla_ldl_inertia(tla_context *ctx, const tla_ldl_factor *f, const tla_array *counts);

// Gradients. Each takes the forward call's matrix or factor, its result, and the result's gradient. It adds into the
// gradients that follow, of which any may be NULL.

TLA_API tla_status tla_lower_solve_backward(tla_context *ctx, const tla_array *l, const tla_array *z,
                                            const tla_array *dz, const tla_array *dl, const tla_array *dy);
TLA_API tla_status tla_upper_solve_backward(tla_context *ctx, const tla_array *u, const tla_array *z,
                                            const tla_array *dz, const tla_array *du, const tla_array *dy);
TLA_API tla_status tla_lu_solve_backward(tla_context *ctx, const tla_lu_factor *f, const tla_array *x,
                                         const tla_array *dx, const tla_array *da, const tla_array *db);
TLA_API tla_status tla_ldl_solve_backward(tla_context *ctx, const tla_ldl_factor *f, const tla_array *x,
                                          const tla_array *dx, const tla_array *da, const tla_array *db);
TLA_API tla_status tla_cho_solve_backward(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *x,
                                          const tla_array *dx, const tla_array *dl, const tla_array *db);
TLA_API tla_status tla_cho_logdet_backward(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *dlogdet,
                                           const tla_array *dl);
TLA_API tla_status tla_cholesky_backward(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *dl,
                                         const tla_array *da);
TLA_API tla_status tla_cholesky_lower_backward(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *dl,
                                               const tla_array *da);
// dlog (1 x 1) is the gradient of the logarithm.
TLA_API tla_status tla_lu_logdet_backward(tla_context *ctx, const tla_lu_factor *f, const tla_array *dlog,
                                          const tla_array *da);
// A is m x n with m >= n, and is factored again.
TLA_API tla_status tla_lstsq_backward(tla_context *ctx, const tla_array *a, const tla_array *b, const tla_array *x,
                                      const tla_array *dx, const tla_array *da, const tla_array *db);
// These three need all of the forward call's results. The gradient of one that the loss does not use is NULL.
// If the vectors have one, even of zeros, a matrix whose values are equal to within rounding gets NaN.
TLA_API tla_status tla_eigh_backward(tla_context *ctx, const tla_array *w, const tla_array *v, const tla_array *dw,
                                     const tla_array *dv, const tla_array *da);
TLA_API tla_status tla_svd_backward(tla_context *ctx, const tla_array *s, const tla_array *u, const tla_array *v,
                                    const tla_array *ds, const tla_array *du, const tla_array *dv, const tla_array *da);
// It serves a proper R too.
TLA_API tla_status tla_polar_backward(tla_context *ctx, const tla_array *r, const tla_array *h, const tla_array *dr,
                                      const tla_array *dh, const tla_array *da);
// For a loss that treats equal values' vectors alike, as a projector does. Undetermined terms are zero, not NaN.
TLA_API tla_status tla_eigh_backward_invariant(tla_context *ctx, const tla_array *w, const tla_array *v,
                                               const tla_array *dw, const tla_array *dv, const tla_array *da);
TLA_API tla_status tla_svd_backward_invariant(tla_context *ctx, const tla_array *s, const tla_array *u,
                                              const tla_array *v, const tla_array *ds, const tla_array *du,
                                              const tla_array *dv, const tla_array *da);
TLA_API tla_status tla_polar_backward_invariant(tla_context *ctx, const tla_array *r, const tla_array *h,
                                                const tla_array *dr, const tla_array *dh, const tla_array *da);

// QR. A and the factor are m x n, and r is min(m, n). The solves need m >= n.

typedef struct {
    tla_array a, tau, info;  // as LAPACK's geqrf leaves them; tau: r x 1
} tla_qr_factor;

TLA_API tla_status tla_qr(tla_context *ctx, const tla_qr_factor *f, const tla_array *a);
// Factors A's columns in the order of their remaining norms. order: TLA_I32, n x 1, the column (from 0) at each place.
TLA_API tla_status tla_qr_pivoted(tla_context *ctx, const tla_qr_factor *f, const tla_array *order, const tla_array *a);
// X = QB or Q'B, with B and X m x k; and Q's first k <= m columns. A singular R does not make these fail.
TLA_API tla_status tla_qr_apply(tla_context *ctx, const tla_qr_factor *f, const tla_array *b, const tla_array *x,
                                int transposed);
TLA_API tla_status tla_qr_q(tla_context *ctx, const tla_qr_factor *f, const tla_array *q);
// Minimises |AX - B|, with B m x k and X n x k.
TLA_API tla_status tla_qr_solve(tla_context *ctx, const tla_qr_factor *f, const tla_array *b, const tla_array *x);
// Solves A'AX = B, with B and X n x k.
TLA_API tla_status tla_qr_gram_solve(tla_context *ctx, const tla_qr_factor *f, const tla_array *b, const tla_array *x);

// Factor and solve in one call. A and B are kept, unless X is B.

TLA_API tla_status tla_solve(tla_context *ctx, const tla_array *a, const tla_array *b, const tla_array *x,
                             const tla_array *info);
TLA_API tla_status tla_solve_spd(tla_context *ctx, const tla_array *a, const tla_array *b, const tla_array *x,
                                 const tla_array *info);  // by tla_cholesky
TLA_API tla_status tla_solve_symmetric(tla_context *ctx, const tla_array *a, const tla_array *b, const tla_array *x,
                                       const tla_array *info);  // by tla_ldl
TLA_API tla_status tla_lstsq(tla_context *ctx, const tla_array *a, const tla_array *b, const tla_array *x,
                             const tla_array *info);

// Bands. n may be up to 2^30, and B and X are n x k. Time and memory are linear in n.
//
// `bands` has a row for each diagonal, with A(i, j) in row above + i - j and column j. Its corners, which stand for no
// entry of A, are never read. A positive definite A gives its lower bands alone, so that above is 0.

// below, diagonal and above are columns of n - 1, n and n - 1. It pivots, as tla_solve_banded does.
TLA_API tla_status tla_solve_tridiagonal(tla_context *ctx, const tla_array *below, const tla_array *diagonal,
                                         const tla_array *above, const tla_array *b, const tla_array *x,
                                         const tla_array *info);
// bands: (below + above + 1) x n. The widths may be 0, or exceed the matrix.
TLA_API tla_status tla_solve_banded(tla_context *ctx, int64_t below, int64_t above, const tla_array *bands,
                                    const tla_array *b, const tla_array *x, const tla_array *info);
TLA_API tla_status tla_solve_banded_spd(tla_context *ctx, const tla_array *bands, const tla_array *b,
                                        const tla_array *x, const tla_array *info);
// Blocks of p x p, stacked as rows. below: (n - p) x p; diagonal: n x p, of whose blocks it takes the symmetric parts.
TLA_API tla_status tla_solve_block_tridiagonal_spd(tla_context *ctx, const tla_array *below, const tla_array *diagonal,
                                                   const tla_array *b, const tla_array *x, const tla_array *info);

typedef struct {
    int64_t below, above;    // A's widths, which the caller sets
    tla_array a, piv, info;  // a: (2 below + above + 1) x n, as LAPACK's gbtrf leaves it; piv: as LU's
} tla_band_lu_factor;

TLA_API tla_status tla_band_lu(tla_context *ctx, const tla_band_lu_factor *f, const tla_array *bands);
TLA_API tla_status tla_band_lu_solve(tla_context *ctx, const tla_band_lu_factor *f, const tla_array *b,
                                     const tla_array *x);

typedef struct {
    tla_array l, info;  // l: the lower bands of L, in the shape of A's
} tla_band_cholesky_factor;

TLA_API tla_status tla_band_cholesky(tla_context *ctx, const tla_band_cholesky_factor *f, const tla_array *bands);
TLA_API tla_status tla_band_cho_solve(tla_context *ctx, const tla_band_cholesky_factor *f, const tla_array *b,
                                      const tla_array *x);
TLA_API tla_status tla_band_cho_logdet(tla_context *ctx, const tla_band_cholesky_factor *f, const tla_array *logdet);

// The solves' gradients, which add as the others do. The first four factor A again. Those on a factor give the gradient
// of A's bands.
TLA_API tla_status tla_solve_tridiagonal_backward(tla_context *ctx, const tla_array *below, const tla_array *diagonal,
                                                  const tla_array *above, const tla_array *x, const tla_array *dx,
                                                  const tla_array *dbelow, const tla_array *ddiagonal,
                                                  const tla_array *dabove, const tla_array *db);
TLA_API tla_status tla_solve_banded_backward(tla_context *ctx, int64_t below, int64_t above, const tla_array *bands,
                                             const tla_array *x, const tla_array *dx, const tla_array *dbands,
                                             const tla_array *db);
TLA_API tla_status tla_solve_banded_spd_backward(tla_context *ctx, const tla_array *bands, const tla_array *x,
                                                 const tla_array *dx, const tla_array *dbands, const tla_array *db);
TLA_API tla_status tla_solve_block_tridiagonal_spd_backward(tla_context *ctx, const tla_array *below,
                                                            const tla_array *diagonal, const tla_array *x,
                                                            const tla_array *dx, const tla_array *dbelow,
                                                            const tla_array *ddiagonal, const tla_array *db);
TLA_API tla_status tla_band_lu_solve_backward(tla_context *ctx, const tla_band_lu_factor *f, const tla_array *x,
                                              const tla_array *dx, const tla_array *dbands, const tla_array *db);
TLA_API tla_status tla_band_cho_solve_backward(tla_context *ctx, const tla_band_cholesky_factor *f, const tla_array *x,
                                               const tla_array *dx, const tla_array *dbands, const tla_array *db);

// Eigenvalues (w: n x 1, ascending) and eigenvectors (the columns of v, which may be NULL) of A's symmetric part.

typedef enum { TLA_EIGH_AUTO = 0, TLA_EIGH_JACOBI = 1, TLA_EIGH_TRIDIAGONAL = 2 } tla_eigh_method;

TLA_API tla_status tla_eigh(tla_context *ctx, const tla_array *a, const tla_array *w, const tla_array *v,
                            const tla_array *info, tla_eigh_method method);
// AV = BV diag(w) and V'BV = I, for the symmetric parts of A and of a positive definite B.
TLA_API tla_status tla_eigh_generalized(tla_context *ctx, const tla_array *a, const tla_array *b, const tla_array *w,
                                        const tla_array *v, const tla_array *info, tla_eigh_method method);

// Functions of matrices.

// F = V diag(function(w)) V', where A's symmetric part is V diag(w) V'. Only TLA_POWER reads `power`.
TLA_API tla_status tla_symmetric_function(tla_context *ctx, const tla_array *a, tla_matrix_function function,
                                          double power, const tla_array *f, const tla_array *info);
TLA_API tla_status tla_symmetric_function_backward(tla_context *ctx, const tla_array *a, tla_matrix_function function,
                                                   double power, const tla_array *df, const tla_array *da);

// Singular values and rank. A is m x n, and r is min(m, n).

// A = U diag(s) V'. s: r x 1, descending; u: m x r, and v: n x r, either of which may be NULL.
TLA_API tla_status tla_svd(tla_context *ctx, const tla_array *a, const tla_array *s, const tla_array *u,
                           const tla_array *v, const tla_array *info, tla_svd_method method);
// A square A = RH, with R orthogonal and H symmetric; h may be NULL. If `proper`, R is a rotation.
TLA_API tla_status tla_polar(tla_context *ctx, const tla_array *a, const tla_array *r, const tla_array *h,
                             const tla_array *info, int proper);
// The shortest X that minimises |AX - B|. Singular values up to `cutoff` times the largest count as zero, and a
// negative cutoff means min(max(m, n), min(m, n) + 64) eps. rank: TLA_I32, 1 x 1.
TLA_API tla_status tla_lstsq_min_norm(tla_context *ctx, const tla_array *a, const tla_array *b, double cutoff,
                                      const tla_array *x, const tla_array *rank, const tla_array *info);

// Norms and conditioning. norm and rcond are 1 x 1.

TLA_API tla_status tla_norm(tla_context *ctx, const tla_array *a, const tla_array *norm, tla_norm_kind kind);
// Estimates of 1 / (|A| |A^-1|) in the 1-norm, given that norm of A; 0 for a failed factor. QR's is that of R.
TLA_API tla_status tla_lu_rcond(tla_context *ctx, const tla_lu_factor *f, const tla_array *norm,
                                const tla_array *rcond);
TLA_API tla_status tla_cho_rcond(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *norm,
                                 const tla_array *rcond);
TLA_API tla_status tla_qr_rcond(tla_context *ctx, const tla_qr_factor *f, const tla_array *rcond);
// AX = B, with rows and columns scaled and X refined. rcond and error (k x 1, each column's backward error) are those
// of the scaled system, and either may be NULL. An info of n + 1 says that refinement failed; X is then kept.
TLA_API tla_status tla_solve_refined(tla_context *ctx, const tla_array *a, const tla_array *b, const tla_array *x,
                                     const tla_array *rcond, const tla_array *error, const tla_array *info);

// Products

typedef struct {
    size_t size;               // sizeof(tla_block_sum_options)
    const tla_array *weights;  // one for each row of u (count x 1), or NULL
    const tla_array *rows;     // TLA_I32, any number x 1: the rows to add, in this order; NULL for all
    int64_t accumulate;        // not 0: continue from the G given
} tla_block_sum_options;

// G = U'V, each entry summed row by row in order. u: count x P, v: count x Q, g: P x Q; options may be NULL.
// A negative index in options->rows is padding, and one past the end makes G NaN.
TLA_API tla_status tla_block_sum(tla_context *ctx, const tla_array *u, const tla_array *v, const tla_array *g,
                                 const tla_block_sum_options *options);
TLA_API tla_status tla_matmul(tla_context *ctx, const tla_array *a, const tla_array *b, const tla_array *c,
                              tla_mode mode);
// A += scale * diag(d); d is n x 1, or NULL for ones.
TLA_API tla_status tla_diag_add(tla_context *ctx, const tla_array *a, double scale, const tla_array *d);
// B = alpha A + beta B. A beta of 0 does not read B, and a NULL a means ones.
TLA_API tla_status tla_combine(tla_context *ctx, double alpha, const tla_array *a, double beta, const tla_array *b);

#ifdef __cplusplus
}
#endif

#endif
