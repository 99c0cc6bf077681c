// Ragged batches for the registry's routines: the matrices of several uniform problems, shuffled together.
#ifndef TEAMLA_TEST_MIXTURES_H
#define TEAMLA_TEST_MIXTURES_H

#include "problems.h"

enum { MOST_KINDS = 64 };

// How each operand's matrices lie in its memory.
typedef enum {
    END_TO_END,    // dense and in order; operands of 1 x 1 are plain arrays
    BACKWARDS,     // the last first, with gaps after each row
    BY_COLUMNS,    // dense and transposed
    SIDE_BY_SIDE,  // as blocks of one wide matrix
    ARRANGEMENTS
} arrangement;

typedef struct {
    problem call;                          // with ragged arrays
    tla_array memories[MOST_PARAMETERS];   // one row each
    tla_extent *extents[MOST_PARAMETERS];  // which a test may spoil
    problem kinds[MOST_KINDS];             // with the same inputs, as uniform batches
    size_t kind_count;
    tla_array origins;  // a row for each matrix: its kind, and its place in that
    arrangement how;
} mixture;

// With `in_place`, each output that may replace an input does. It lasts until release_arrays.
mixture *new_mixture(routine r, tla_type type, const problem_size *sizes, size_t count, arrangement how, bool in_place);

tla_array matrix_in(const mixture *x, int operand, int64_t index);

// After the call, each matrix has the bits that the host gives it in its uniform batch, and the gaps are untouched.
void assert_mixture_solved(const mixture *x);

#endif
