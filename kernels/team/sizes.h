// The block sizes that are part of the arithmetic, and the scratch that routines ask of their callers.
#ifndef TEAMLA_TEAM_SIZES_H
#define TEAMLA_TEAM_SIZES_H

#include "../core/platform.h"

// Changing one of these changes results' bits.
enum {
    TLA_SUM_TILE = 64,      // rows that QR sums from +0
    TLA_QR_SPAN = 1024,     // rows whose tiles it adds up between two carries
    TLA_QR_PANEL = 8,       // reflectors that are applied one by one
    TLA_QR_BLOCK = 32,      // reflectors that are applied as one block
    TLA_QR_SMALL = 65536,   // entries left to factor, up to which blocks are only a panel wide
    TLA_PROBED_COLS = 512,  // that the search for a dependent column holds at once
    TLA_DOT_LANES = 16,     // interleaved partial sums of the eigensolver's dot products
    TLA_TRIDIAGONAL_PANEL = 16,
    TLA_DIVIDE_LEAF = 4,
    TLA_SECULAR_MODEL_STEPS = 64,
    TLA_SECULAR_STEPS = 320,  // the rest bisect, down to the last bit of an offset of eps^3
    TLA_JACOBI_SWEEPS = 60,
    TLA_SWEEPS_A_ROW = 30,    // that the QR iteration may take
    TLA_STALLED_SWEEPS = 16,  // of one tridiagonal block, where three usually split it
    TLA_BIDIAGONAL_PANEL = 8,
    TLA_UNBLOCKED_GRADED = 128,  // up to this n a graded matrix has no panels, whose late updates cost it digits
    TLA_PIVOTED_PANEL = 16,      // reflectors that pivoted QR puts off, above TLA_LANE_MAX_N columns
    TLA_LDL_PANEL = 32,          // columns of LDL' between two updates; the lanes' matrices are one panel
    TLA_ESTIMATE_SOLVES = 5,
    TLA_INERTIA_ROWS = 1024,  // before a pivot, through which the growth of its rounding is followed
    TLA_REFINEMENT_STEPS = 32
};

// Of the tridiagonal method's rows: an odd multiple of TLA_DOT_LANES, so that a column spreads over the cache.
#define TLA_EIGH_PITCH(n) ((((n) + 15) / 16 | 1) * 16)

// A panel of LDL' has room to end a pair, and its rows spread over the cache likewise.
#define TLA_LDL_ROWS(n) ((n) < 33 ? (n) : 33)
#define TLA_LDL_PITCH TLA_EIGH_PITCH

// Of V, that cross a Cholesky factor together. It changes no bits. The scratch holds these and L's diagonal.
enum { TLA_UPDATE_COLS = 7 };

// All sizes are in elements. The macros serve where a constant is needed, as for a __local array.
#define TLA_QR_WORK_SIZE(m, cols) ((cols) * (((m) + 63) / 64) + 1)
#define TLA_LDL_WORK_SIZE(n) (2 * TLA_LDL_ROWS(n) * TLA_LDL_PITCH(n))
#define TLA_CHOLESKY_UPDATE_WORK_SIZE(n) (8 * ((n) + 16))
#define TLA_EIGH_GENERALIZED_WORK_SIZE(n) (2 * (n) * (n) + TLA_EIGH_WORK_SIZE(n))
#define TLA_EIGH_GENERALIZED_TRIDIAGONAL_WORK_SIZE(n) (2 * (n) * (n) + TLA_EIGH_TRIDIAGONAL_WORK_SIZE(n))
#define TLA_EIGH_WORK_SIZE(n) ((n) * (n) + 4)
#define TLA_EIGH_TRIDIAGONAL_WORK_SIZE(n) ((3 * (n) + 64) * TLA_EIGH_PITCH(n))
#define TLA_SOLVE_BACKWARD_WORK_SIZE(n, k) (2 * (n) * (k))
#define TLA_CHOLESKY_BACKWARD_WORK_SIZE(n) ((n) * (n))
#define TLA_LU_LOGDET_BACKWARD_WORK_SIZE(n) ((n) * (n))
#define TLA_LSTSQ_BACKWARD_WORK_SIZE(m, n, k) (((m) + 2) * (n) + 2 * ((m) + (n)) * (k) + 1)
#define TLA_QR_PIVOTED_WORK_SIZE(n) ((5 + 16) * (n))
#define TLA_RCOND_WORK_SIZE(n) (2 * (n))

typedef tla_long tla_count;

TLA_ANYWHERE tla_count tla_qr_work_size(tla_count m, tla_count cols) { return TLA_QR_WORK_SIZE(m, cols); }
TLA_ANYWHERE tla_count tla_ldl_work_size(tla_count n) { return TLA_LDL_WORK_SIZE(n); }
TLA_ANYWHERE tla_count tla_cholesky_update_work_size(tla_count n) { return TLA_CHOLESKY_UPDATE_WORK_SIZE(n); }
TLA_ANYWHERE tla_count tla_eigh_generalized_work_size(tla_count n) { return TLA_EIGH_GENERALIZED_WORK_SIZE(n); }
TLA_ANYWHERE tla_count tla_eigh_generalized_tridiagonal_work_size(tla_count n) {
    return TLA_EIGH_GENERALIZED_TRIDIAGONAL_WORK_SIZE(n);
}
TLA_ANYWHERE tla_count tla_eigh_work_size(tla_count n) { return TLA_EIGH_WORK_SIZE(n); }
TLA_ANYWHERE tla_count tla_eigh_tridiagonal_work_size(tla_count n) { return TLA_EIGH_TRIDIAGONAL_WORK_SIZE(n); }
TLA_ANYWHERE tla_count tla_solve_backward_work_size(tla_count n, tla_count k) {
    return TLA_SOLVE_BACKWARD_WORK_SIZE(n, k);
}
TLA_ANYWHERE tla_count tla_cholesky_backward_work_size(tla_count n) { return TLA_CHOLESKY_BACKWARD_WORK_SIZE(n); }
TLA_ANYWHERE tla_count tla_lu_logdet_backward_work_size(tla_count n) { return TLA_LU_LOGDET_BACKWARD_WORK_SIZE(n); }
TLA_ANYWHERE tla_count tla_lstsq_backward_work_size(tla_count m, tla_count n, tla_count k) {
    return TLA_LSTSQ_BACKWARD_WORK_SIZE(m, n, k);
}
TLA_ANYWHERE tla_count tla_qr_pivoted_work_size(tla_count n) { return TLA_QR_PIVOTED_WORK_SIZE(n); }
TLA_ANYWHERE tla_count tla_rcond_work_size(tla_count n) { return TLA_RCOND_WORK_SIZE(n); }

#endif
