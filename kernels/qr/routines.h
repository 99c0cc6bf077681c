// What the host and the kernels both know of QR.
#ifndef TEAMLA_QR_ROUTINES_H
#define TEAMLA_QR_ROUTINES_H

#define TLA_WITH_QR

// Changing one of these changes results' bits.
enum {
    TLA_SUM_TILE = 64,      // rows that QR sums from +0
    TLA_QR_SPAN = 1024,     // rows whose tiles it adds up between two carries
    TLA_QR_PANEL = 8,       // reflectors that are applied one by one
    TLA_QR_BLOCK = 32,      // reflectors that are applied as one block
    TLA_QR_SMALL = 65536,   // entries left to factor, up to which blocks are only a panel wide
    TLA_PROBED_COLS = 512,  // that the search for a dependent column holds at once
    TLA_PIVOTED_PANEL = 16  // reflectors that pivoted QR puts off, above TLA_LANE_MAX_N columns
};

// The probes that one search for a dependent column follows.
enum { TLA_GREEDY_PROBE, TLA_RANDOM_PROBE, TLA_BOTH_PROBES };

// Complex blocks and strips have half as many columns. They then take the memory and the registers of real ones, and a
// block still does as much arithmetic for each byte that it moves.
#define TLA_WHOLE_BLOCK (TLA_QR_BLOCK / TLA_PARTS)
#define TLA_PROBED_STRIP (TLA_PROBED_COLS / TLA_PARTS)

#define TLA_PIVOTED_STEPS(n) ((n) > TLA_LANE_MAX_N ? TLA_PIVOTED_PANEL : 1)  // the most in one panel

// The scratch that callers supply.
#define TLA_QR_WORK_SIZE(m, cols) ((cols) * (((m) + 63) / 64) + 1)
#define TLA_QR_PIVOTED_WORK_SIZE(n) ((5 + 16) * (n))
#define TLA_LSTSQ_BACKWARD_WORK_SIZE(m, n, k) (((m) + 2) * (n) + 2 * ((m) + (n)) * (k) + 1)

TLA_ANYWHERE tla_count tla_qr_work_size(tla_count m, tla_count cols) { return TLA_QR_WORK_SIZE(m, cols); }
TLA_ANYWHERE tla_count tla_qr_pivoted_work_size(tla_count n) { return TLA_QR_PIVOTED_WORK_SIZE(n); }
TLA_ANYWHERE tla_count tla_lstsq_backward_work_size(tla_count m, tla_count n, tla_count k) {
    return TLA_LSTSQ_BACKWARD_WORK_SIZE(m, n, k);
}

#ifdef TLA_ONLY

// QR_LARGEST is the factor's work, which starts with the largest magnitudes of A's columns.
enum { QR_FACTOR, QR_TAU, QR_INFO, QR_A, QR_B, QR_X, QR_LARGEST, QR_COMMON_OPERANDS };

// Those of the solves, of the pivoted factor and of the gradient follow. Q' is applied to QR_B_COPY, so that B is kept.
enum { QR_B_COPY = QR_COMMON_OPERANDS };
enum { QR_ORDER = QR_COMMON_OPERANDS };
enum { QR_BUNDLES = QR_COMMON_OPERANDS + 1 };  // for tall.h
enum { QR_DX = QR_COMMON_OPERANDS, QR_DA, QR_DB, QR_GRADIENT_WORK };

// The factor is A's, or that of A with its columns balanced, which only a solve with QR_LARGEST can use.
enum { QR_RESTORED, QR_BALANCED };

// What is done with Q.
enum { QR_TIMES_Q, QR_TIMES_TRANSPOSE, QR_FORM_Q };

// A CPU's lanes take so many reals of A and B, and that much local memory with the widest vectors.
enum { QR_LANE_ENTRIES = 4096, QR_LANE_BYTES = QR_LANE_ENTRIES * 64 };

// The work of first_dependent for each column of X, with the narrower strips.
#define QR_PROBES_WORK(n) ((n) > TLA_PROBED_COLS / 2 ? 2 * (n) : 0)

// Entries of local memory for a subgroup of `size` whose columns have `height` rows: the factor, tau, and what they
// exchange.
#define QR_SUBGROUP_SCRATCH(height, size) ((size) * ((height) + 2) + (size) + ((height) + (size) + 66))

// The same for pivoted QR, whose loops take a run of rows at a time: the matrix, the weights, the sums, two columns'
// states, and the search for a pivot.
enum { QR_PIVOTED_RUN = 4 };
#define QR_PIVOTED_SCRATCH(height, size) \
    (((height) + QR_PIVOTED_RUN + TLA_PIVOTED_STEPS(size) - 1) * ((size) + 1) + 3 * (size) + 40)

#endif

#endif
