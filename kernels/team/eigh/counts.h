// How often the tridiagonal method repeats each of its stages. The host compiles this file too.
#ifndef TEAMLA_TEAM_EIGH_COUNTS_H
#define TEAMLA_TEAM_EIGH_COUNTS_H

#include "../sizes.h"

TLA_INLINE int tla_tridiagonal_panels(int n) { return tla_ceil_div(n - 1, TLA_TRIDIAGONAL_PANEL); }

TLA_INLINE int tla_merge_levels(int n) {
    int levels = 0;
    while (TLA_DIVIDE_LEAF << levels < n) levels++;
    return levels;
}

enum { TLA_LOGGED_SWEEPS = 8 };  // in a round of the QR iteration. It changes no bits

// The most that the iteration may take. A round ends early only if it is the last.
TLA_INLINE int tla_iteration_rounds(int n) { return tla_ceil_div(TLA_SWEEPS_A_ROW * (n + 2), TLA_LOGGED_SWEEPS) + 1; }

// The last two rows need no reflector.
TLA_INLINE int tla_reflector_blocks(int n) { return tla_ceil_div(n - 2, TLA_QR_BLOCK); }

#endif
