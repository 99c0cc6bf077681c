// Where one A serves a batch, its right-hand sides are put side by side, so that a call that keeps no factor still
// factors A only once.
#ifndef TEAMLA_COMMAND_SIDES_H
#define TEAMLA_COMMAND_SIDES_H

#include "dense.h"

// X has a matrix for each of A.
typedef struct {
    tla_array b, x;
} sides;

sides join_sides(const tla_array *a, const tla_array *b, const tla_array *x);
// Moves the solutions to the X that join_sides was given, and frees what it took.
void split_sides(const sides *joined, const tla_array *x);

// Copies matrix `m` of one batch to its place in another.
void copy_matrix(const tla_array *from, const tla_array *to, int64_t m);
void clear_matrix(const tla_array *a, int64_t m);

#endif
