// What the host and the kernels both know of the symmetric eigensolvers.
#ifndef TEAMLA_EIGH_ROUTINES_H
#define TEAMLA_EIGH_ROUTINES_H

#include "../qr/routines.h"

#define TLA_WITH_EIGH

// Changing one of these changes results' bits.
enum {
    TLA_TRIDIAGONAL_PANEL = 16,
    TLA_DIVIDE_LEAF = 4,
    TLA_SECULAR_MODEL_STEPS = 64,
    TLA_SECULAR_STEPS = 320,  // the rest bisect, down to the last bit of an offset of eps^3
    TLA_JACOBI_SWEEPS = 60,
    TLA_SWEEPS_A_ROW = 30,      // that the QR iteration may take
    TLA_STALLED_SWEEPS = 16,    // of one tridiagonal block, where three usually split it
    TLA_UNBLOCKED_GRADED = 128  // up to this n a graded matrix has no panels, whose late updates cost it digits
};

// The scratch that callers supply.
#define TLA_EIGH_WORK_SIZE(n) ((n) * (n) + 4)
#define TLA_EIGH_TRIDIAGONAL_WORK_SIZE(n) ((3 * (n) + 64) * TLA_ODD_PITCH(n))
#define TLA_EIGH_BACKWARD_WORK_SIZE(n) (3 * (n) * (n))

TLA_ANYWHERE tla_count tla_eigh_work_size(tla_count n) { return TLA_EIGH_WORK_SIZE(n); }
TLA_ANYWHERE tla_count tla_eigh_tridiagonal_work_size(tla_count n) { return TLA_EIGH_TRIDIAGONAL_WORK_SIZE(n); }
TLA_ANYWHERE tla_count tla_eigh_backward_work_size(tla_count n) { return TLA_EIGH_BACKWARD_WORK_SIZE(n); }

// How often the tridiagonal method repeats each of its stages.

TLA_INLINE int tla_tridiagonal_panels(int n) { return tla_ceil_div(n - 1, TLA_TRIDIAGONAL_PANEL); }

TLA_INLINE int tla_merge_levels(int n) {
    int levels = 0;
    while (TLA_DIVIDE_LEAF << levels < n) levels++;
    return levels;
}

enum { TLA_LOGGED_SWEEPS = 8 };  // in a round of the QR iteration. It changes no bits

// The most that the iteration may take. A round ends early only if it is the last.
TLA_INLINE int tla_most_qr_sweeps(int n) { return TLA_SWEEPS_A_ROW * (n + 2); }
TLA_INLINE int tla_iteration_rounds(int n) { return tla_ceil_div(tla_most_qr_sweeps(n), TLA_LOGGED_SWEEPS) + 1; }

// The last row needs no reflector, and the one before needs it only to become real.
TLA_INLINE int tla_reflector_count(int n, bool real) { return real ? n - 2 : n - 1; }
TLA_INLINE int tla_reflector_blocks(int n, bool real) {
    return tla_ceil_div(tla_reflector_count(n, real), TLA_QR_BLOCK);
}

// Whose gradient gradients.h computes, and its steps.
enum { TLA_OF_EIGH, TLA_OF_SVD, TLA_OF_POLAR };
enum { TLA_PROJECT_U, TLA_PROJECT_V, TLA_COUPLE, TLA_MULTIPLY_U, TLA_ASSEMBLE, TLA_TRIPLET_STEPS };

#ifdef TLA_ONLY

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

// Up to this n, a GPU's work-group holds several matrices in local memory, each with a subteam of as many work-items.
enum { JACOBI_SUBTEAM_N = 16, JACOBI_SUBTEAMS = 4 };

// The entries that a subteam needs: two matrices with an odd pitch, the eigenvalues, the info and a step's rotations.
// The last few put neighbouring subteams in different banks.
enum { JACOBI_SUBTEAM_SCRATCH = 2 * JACOBI_SUBTEAM_N * (JACOBI_SUBTEAM_N + 1) + 5 * JACOBI_SUBTEAM_N + 8 };

// The mode is TLA_OF_EIGH, TLA_OF_SVD or TLA_OF_POLAR, and may have one more bit.
enum { SPECTRAL_OF = 3, SPECTRAL_INVARIANT = 4 };

// eigh's vectors are U, and polar's R and H stand for U and V.
enum { SPECTRAL_DA, SPECTRAL_U, SPECTRAL_V, SPECTRAL_S, SPECTRAL_DU, SPECTRAL_DV, SPECTRAL_DS, SPECTRAL_WORK };

// The entries of a lane's scratch, for m >= r, with its operands.
#define SPECTRAL_SCRATCH(m, r) ((4 * (m) + 4 * (r) + 4) * (r) + 4)

#endif

#endif
