// The eigensolvers' operands and stages. Both the host and the kernels compile this file.
#ifndef TEAMLA_BATCH_EIGH_JOB_H
#define TEAMLA_BATCH_EIGH_JOB_H

#include "../../team/eigh/counts.h"
#include "../job.h"

#define TLA_WITH_EIGH

// Jacobi's method needs a place for the vectors even when the caller wants none.
enum { EIGH_VALUES, EIGH_INFO, EIGH_A, EIGH_VECTORS, EIGH_UNWANTED_VECTORS, EIGH_WORK };

// The mode of a launch in the shared shape is its stage. Beside each is what its step and block mean.
enum {
    JACOBI_BEGIN,
    JACOBI_CHECK,
    JACOBI_SWEEP,  // the first sum, and how many
    JACOBI_FINISH
};
enum {
    DIVIDE_LOAD,
    DIVIDE_ACCEPT,  // the parts that loaded
    DIVIDE_SCALE,
    DIVIDE_PANEL,     // the panel, which one part reduces; or else the next two for each of its rows
    DIVIDE_ROW,       // the row to begin after finishing the one before, as far as they are in the panel; the panel
    DIVIDE_MULTIPLY,  // the row
    DIVIDE_UPDATE,    // the panel
    DIVIDE_LEAVES,
    DIVIDE_DEFLATE,  // for these four, the level; the parts for each merge
    DIVIDE_SOLVE,
    DIVIDE_REFIT,
    DIVIDE_COMBINE,
    DIVIDE_ITERATE,  // the most rounds. A graded matrix takes this in place of those four
    DIVIDE_SORT,
    DIVIDE_GATHER,
    DIVIDE_REFLECT,  // the blocks of reflectors that are done
    DIVIDE_DELIVER
};

enum { DIVIDE_PIECE = 8 };  // the fewest rows or columns that are worth a part on a GPU

// Up to this n, a GPU's work-group holds several matrices in local memory, each with a squad of as many work-items.
enum { JACOBI_SQUAD_N = 16, JACOBI_SQUADS = 4 };

// The reals that a squad needs: two matrices with an odd pitch, the eigenvalues, the info and a step's rotations.
// The last few put neighbouring squads in different banks.
enum { JACOBI_SQUAD_ROOM = 2 * JACOBI_SQUAD_N * (JACOBI_SQUAD_N + 1) + 5 * JACOBI_SQUAD_N + 8 };

#endif
