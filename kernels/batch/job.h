// What the host tells one launch of a batch kernel. Both sides compile this file.
//
// Each family's routines.h numbers its operands and modes.
#ifndef TEAMLA_BATCH_JOB_H
#define TEAMLA_BATCH_JOB_H

#define TLA_ONLY  // the library's own kernels, and not all that a user may call

// Ninja misreads a relative path out of the linked kernels folder, and would rebuild everything each time.
#include <teamla/constants.h>

#include "../core/sizes.h"

enum { TLA_MAX_OPERANDS = 13 };  // of one launch; end.h has a parameter for each

// The last two operands are the runtime's, for cpu/cache.h and ragged.h.
enum { TLA_STAGING = TLA_MAX_OPERANDS - 2, TLA_SCHEDULE = TLA_MAX_OPERANDS - 1, TLA_WHERE_IT_LIES = -1 };

// In elements. Columns are neighbours, except in an operand that the kernel transposes, or takes in either order.
typedef struct {
    tla_count offset, batch_stride, row_stride, col_stride;
    int rows, cols;
} tla_layout;

typedef struct {
    tla_layout layouts[TLA_MAX_OPERANDS];
    tla_count batch;
    tla_count chunk;        // matrices for each slot: a work-group, or a set of `parts` work-groups
    tla_count first_group;  // a long launch goes to the device in waves
    tla_count scale_bits;   // a real of the kernel's precision
    tla_count second_bits;  // another
    int mode;
    int parts;        // work-groups that share a matrix
    int r;            // the call's size of that name, which no layout may tell
    int step, block;  // of a sequence of launches, and its columns for each step
    // A bit for each operand that the kernel transposes: at all, before the routine, and after it.
    unsigned transposed, transposed_in, transposed_back;
    tla_count places[TLA_MAX_OPERANDS];  // of those in the slot's part of TLA_STAGING, or TLA_WHERE_IT_LIES
} tla_job;

// A shared factorisation loads its input, factors one block in each step, and finishes.
static inline __attribute__((unused)) int tla_step_count(int n, int block) { return (n + block - 1) / block + 2; }

// Lane kernels are built for their size up to this n, and take this many right-hand sides.
enum { TLA_LANE_UNROLLED_N = 8, TLA_COMPLEX_UNROLLED_N = 4, TLA_LANE_MAX_K = 8 };

// A CPU's lanes solve for more right-hand sides than that, up to this many entries: as many as n = 32 has.
enum { TLA_LANE_SIDES = 256 };

// The entries that a lane has for matrices of any shape and their scratch: in the CPU's profile, and in the GPU's.
enum { TLA_LANE_SCRATCH = 8192, TLA_PRIVATE_LANE_SCRATCH = 768 };

// The operands of kernels.h. The self-test's inputs are three rows, and each of its results is one.
enum { REPACK_FROM, REPACK_TO };
enum { SELF_TEST_INPUTS, SELF_TEST_RESULTS };
enum { SELF_TEST_RESULT_ROWS = 5 };

#endif
