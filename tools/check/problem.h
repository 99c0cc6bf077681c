// The inputs of one case. They come from integer arithmetic, so every machine has the same bits.
#ifndef TEAMLA_TOOLS_PROBLEM_H
#define TEAMLA_TOOLS_PROBLEM_H

#include "check.h"

enum { PROBLEM_INPUTS = 11 };

// Its inputs are:
//   general    n x n, and in need of pivoting
//   definite   n x n, not quite symmetric; its symmetric part and its lower triangle are positive definite
//   indefinite n x n, not quite symmetric, and in need of 2 x 2 pivots
//   tall       rows x n
//   b, dx      n x k
//   tall_b     rows x k
//   weights    rows x 1
//   picks      indices of rows: out of order, with repeats and gaps
//   diagonal   n x 1
//   scalar     1 x 1
typedef struct {
    check_size size;
    tla_type type;
    bool ill_conditioned;
    tla_context *host;  // makes the factors that routines start from, so that each is judged apart from those before
    tla_array inputs[PROBLEM_INPUTS];
} check_problem;

check_problem pose_problem(tla_context *host, tla_type type, check_size size, bool ill_conditioned);
const tla_array *problem_input(const check_problem *p, const char *name);
void free_problem(const check_problem *p);

#endif
