// Random matrices for the check, the benchmark and the tests.
#ifndef TEAMLA_TOOLS_GENERATORS_H
#define TEAMLA_TOOLS_GENERATORS_H

#include "check.h"
#include "dense.h"

// The next of the sequence that `state` selects, which is the same on every machine. SplitMix64, by Steele, Lea and
// Flood.
static inline uint64_t next_bits(uint64_t *state) {
    uint64_t z = *state += 0x9E3779B97F4A7C15U;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9U;
    z = (z ^ z >> 27) * 0x94D049BB133111EBU;
    return z ^ z >> 31;
}

// In [-2^bits, 2^bits), for bits < 63.
static inline int64_t next_integer(uint64_t *state, int bits) {
    return (int64_t)(next_bits(state) >> (63 - bits)) - ((int64_t)1 << bits);
}

// In [-1, 1), and exact in float.
static inline double next_uniform(uint64_t *state) { return (double)next_integer(state, 23) * 0x1p-23; }
// In [0, limit).
static inline int64_t next_below(uint64_t *state, int64_t limit) {
    return (int64_t)((next_bits(state) >> 3) % (uint64_t)limit);
}

int *random_permutation(uint64_t *state, int count);  // the caller frees it

typedef enum {
    GENERAL,            // well conditioned, with its pivots in random rows
    HALF_RANK,          // the first columns of such a matrix, over and over
    SYMMETRIC,          // indefinite
    POSITIVE_DEFINITE,  // its lower triangle is well conditioned too
    UNIFORM
} matrix_kind;

// At a cost in proportion to the entries.
void fill_random(const tla_array *a, matrix_kind kind, uint64_t *state);
int64_t rank_of_kind(matrix_kind kind, int64_t rows, int64_t cols);
// Mirrors the upper triangle, and adds to the diagonal. A complex matrix becomes Hermitian.
void make_symmetric(const tla_array *a, double added);

enum { PROBLEM_INPUTS = 11 };

// The inputs of one case of the check. They come from integer arithmetic, so every machine has the same bits:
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
// Complex ones have both parts in every entry, also on a diagonal that a routine takes for real.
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
