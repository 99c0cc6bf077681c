// Finds matrices whose factorisation succeeded only thanks to rounding.
#ifndef TEAMLA_COMMAND_SINGULARITY_H
#define TEAMLA_COMMAND_SINGULARITY_H

#include "solver.h"

typedef enum {
    SOUND,       // or it failed to factor, which says enough
    SINGULAR,    // to working precision, however its rows and columns are scaled
    MISPIVOTED,  // its rows' scales led partial pivoting to a useless factor
    GROWN        // elimination made its entries so large that the factor is useless
} diagnosis;

// One for each of the solver's matrices. The caller frees them. The library's `rcond` of a scaled matrix, with the
// backward `error` of each column that it refined, settles most at once; either may be NULL.
diagnosis *diagnose(const solver *s, const tla_array *rcond, const tla_array *error);

#endif
