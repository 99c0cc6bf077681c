// The routines that Python calls. Each line gives a name and its arguments after the context.
#include "native.h"

#define LU (&(tla_lu_factor){*a[0], *a[1], *a[2]})
#define CHOLESKY (&(tla_cholesky_factor){*a[0], *a[1]})
#define LDL (&(tla_ldl_factor){*a[0], *a[1], *a[2]})
#define QR (&(tla_qr_factor){*a[0], *a[1], *a[2]})
#define BAND_CHOLESKY (&(tla_band_cholesky_factor){*a[0], *a[1]})
#define CHOICE ((unsigned char)options[0])  // a flag, or one of an enumeration
#define WIDTH(i) ((int64_t)options[i])

// A factor of a product, which is conjugated if the second option has its bit.
#define FACTOR(i) TLA_REF((unsigned)options[1] >> (i)&1 ? tla_adjoint(tla_transposed(*a[i])) : *a[i])

// clang-format off
#define ROUTINES(X) \
    X(matmul, FACTOR(0), FACTOR(1), a[2], CHOICE) \
    X(norm, a[0], a[1], CHOICE) \
    X(lower_solve, a[0], a[1], a[2], a[3]) \
    X(upper_solve, a[0], a[1], a[2], a[3]) \
    X(lower_solve_backward, a[0], a[1], a[2], a[3], a[4]) \
    X(upper_solve_backward, a[0], a[1], a[2], a[3], a[4]) \
    X(solve, a[0], a[1], a[2], a[3]) \
    X(solve_refined, a[0], a[1], a[2], a[3], a[4], a[5]) \
    X(lu, LU, a[3]) \
    X(lu_solve, LU, a[3], a[4]) \
    X(lu_solve_t, LU, a[3], a[4]) \
    X(lu_solve_h, LU, a[3], a[4]) \
    X(lu_inverse, LU, a[3]) \
    X(lu_det, LU, a[3]) \
    X(lu_logdet, LU, a[3], a[4]) \
    X(lu_rcond, LU, a[3], a[4]) \
    X(lu_solve_backward, LU, a[3], a[4], a[5], a[6]) \
    X(lu_logdet_backward, LU, a[3], a[4]) \
    X(cholesky_lower, CHOLESKY, a[2]) \
    X(cholesky_update, CHOLESKY, a[2], CHOICE) \
    X(cho_solve, CHOLESKY, a[2], a[3]) \
    X(cho_logdet, CHOLESKY, a[2]) \
    X(cho_rcond, CHOLESKY, a[2], a[3]) \
    X(cholesky_backward, CHOLESKY, a[2], a[3]) \
    X(cho_solve_backward, CHOLESKY, a[2], a[3], a[4], a[5]) \
    X(ldl, LDL, a[3]) \
    X(ldl_solve, LDL, a[3], a[4]) \
    X(ldl_inertia, LDL, a[3]) \
    X(qr, QR, a[3]) \
    X(qr_pivoted, QR, a[3], a[4]) \
    X(qr_q, QR, a[3]) \
    X(qr_apply, QR, a[3], a[4], CHOICE) \
    X(qr_solve, QR, a[3], a[4]) \
    X(qr_rcond, QR, a[3]) \
    X(lstsq, a[0], a[1], a[2], a[3]) \
    X(lstsq_backward, a[0], a[1], a[2], a[3], a[4], a[5]) \
    X(eigh, a[0], a[1], a[2], a[3], TLA_EIGH_AUTO) \
    X(eigh_generalized, a[0], a[1], a[2], a[3], a[4], TLA_EIGH_AUTO) \
    X(eigh_backward, a[0], a[1], a[2], a[3], a[4]) \
    X(eigh_backward_invariant, a[0], a[1], a[2], a[3], a[4]) \
    X(symmetric_function, a[0], CHOICE, options[1], a[1], a[2]) \
    X(symmetric_function_backward, a[0], CHOICE, options[1], a[1], a[2]) \
    X(svd, a[0], a[1], a[2], a[3], a[4], TLA_SVD_AUTO) \
    X(svd_backward, a[0], a[1], a[2], a[3], a[4], a[5], a[6]) \
    X(svd_backward_invariant, a[0], a[1], a[2], a[3], a[4], a[5], a[6]) \
    X(polar, a[0], a[1], a[2], a[3], CHOICE) \
    X(polar_backward, a[0], a[1], a[2], a[3], a[4]) \
    X(polar_backward_invariant, a[0], a[1], a[2], a[3], a[4]) \
    X(lstsq_min_norm, a[0], a[1], options[0], a[2], a[3], a[4]) \
    X(solve_tridiagonal, a[0], a[1], a[2], a[3], a[4], a[5]) \
    X(solve_banded, WIDTH(0), WIDTH(1), a[0], a[1], a[2], a[3]) \
    X(solve_banded_spd, a[0], a[1], a[2], a[3]) \
    X(solve_block_tridiagonal_spd, a[0], a[1], a[2], a[3], a[4]) \
    X(band_cholesky, BAND_CHOLESKY, a[2]) \
    X(band_cho_solve, BAND_CHOLESKY, a[2], a[3]) \
    X(solve_tridiagonal_backward, a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8]) \
    X(solve_banded_backward, WIDTH(0), WIDTH(1), a[0], a[1], a[2], a[3], a[4]) \
    X(solve_banded_spd_backward, a[0], a[1], a[2], a[3], a[4]) \
    X(solve_block_tridiagonal_spd_backward, a[0], a[1], a[2], a[3], a[4], a[5], a[6])
// clang-format on

#define DEFINE(name, ...)                                                                              \
    static tla_status run_##name(tla_context *ctx, const tla_array *const *a, const double *options) { \
        (void)options;                                                                                 \
        return tla_##name(ctx, __VA_ARGS__);                                                           \
    }
ROUTINES(DEFINE)

#define LIST(name, ...) {"tla_" #name, run_##name},
python_routine library_routines[] = {ROUTINES(LIST){NULL}};
