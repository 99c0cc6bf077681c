// Every routine, family by family, on inputs that can be run in many ways and compared.
#ifndef TEAMLA_TEST_WORKLOADS_H
#define TEAMLA_TEST_WORKLOADS_H

#include "operands.h"
#include "oracle.h"

typedef struct {
    tla_array at[OPERANDS];
    tla_array start[OPERANDS];    // what a result held before, if that matters
    const char *names[OPERANDS];  // NULL for what is not a result
} operands;

typedef struct {
    int64_t batch, m, n, k;
} problem_size;

// Matrix 1 of every 5 fails halfway, and matrix 3 has a NaN. Some picks lie outside the matrix.
operands new_problem(tla_type type, problem_size size);
// Some of a problem's matrices and right-hand sides, with the results that they alone decide.
operands part_of(operands whole, int64_t first, int64_t batch, int64_t k);

// The problem and a family's results on it, through the host API.
operands run_family(tla_context *ctx, enum family family, operands problem);
operands run_on_twin(enum family family, operands problem);  // in the team form
const char *name_of(enum family family);
void assert_same_results(tla_context *ctx, const operands *actual, const operands *expected);
// Compares each launch that the device has with the host twin's team form.
void compare_launches(tla_context *ctx, enum family family, operands problem, const launch *launches, size_t count);

// Every entry of this factor is 2, and any early write to the matrix spoils it.
void check_cholesky_in_place(tla_context *ctx, tla_type type);

#endif
