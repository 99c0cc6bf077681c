// QR's operands. Both the host and the kernels compile this file.
#ifndef TEAMLA_BATCH_QR_JOB_H
#define TEAMLA_BATCH_QR_JOB_H

#include "../job.h"

#define TLA_WITH_QR

// Q' is applied to QR_B_COPY, so that B is kept. QR_LARGEST is the factor's work, which starts with the largest
// magnitudes of A's columns.
enum { QR_FACTOR, QR_TAU, QR_INFO, QR_A, QR_B, QR_X, QR_B_COPY, QR_LARGEST, QR_ORDER };
// The gradient of least squares has no copy of B and no order, so its operands take those places.
enum { QR_GRADIENT_WORK = QR_B_COPY, QR_DX = QR_ORDER, QR_DA, QR_DB };

// The factor is A's, or that of A with its columns balanced, which only a solve with QR_LARGEST can use.
enum { QR_RESTORED, QR_BALANCED };

// What is done with Q.
enum { QR_TIMES_Q, QR_TIMES_TRANSPOSE, QR_FORM_Q };

// A CPU's lanes take so many entries of A and B, and that much local memory with the widest vectors.
enum { QR_LANE_ENTRIES = 4096, QR_LANE_BYTES = QR_LANE_ENTRIES * 64 };

// The work of first_dependent for each column of X.
#define QR_PROBES_WORK(n) ((n) > TLA_PROBED_COLS ? 2 * (n) : 0)

// Reals of local memory for a crew of `size` whose columns have `height` rows: the factor, tau, and what they exchange.
#define QR_CREW_ROOM(height, size) ((size) * ((height) + 2) + (size) + ((height) + (size) + 66))

#endif
