// The inputs whose results are pinned by hashes. Between them they reach every branch that orders arithmetic.
#ifndef TEAMLA_TEST_PINNED_INPUTS_H
#define TEAMLA_TEST_PINNED_INPUTS_H

#include "problem.h"

typedef struct {
    const char *name;
    bool ill_conditioned;
    // What an entry of the three matrices becomes; NULL leaves them.
    double (*change)(const tla_array *a, int matrix, int row, int col, double entry);
    int max_n;
} input_kind;

// A size serves the family and the kind of input that it names, and NULL is all of them.
typedef struct {
    check_size size;
    const char *family, *kind;
} pinned_size;

// Both lists end with an entry of zeros.
extern const input_kind input_kinds[];
extern const pinned_size pinned_sizes[];

bool size_serves(const pinned_size *size, const char *family_name, const input_kind *kind);
check_problem pinned_problem(tla_context *host, tla_type type, check_size size, const input_kind *kind);

#endif
