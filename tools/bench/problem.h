// The kinds of work that are timed: their operands, their inputs and their flop counts.
#ifndef BENCH_PROBLEM_H
#define BENCH_PROBLEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    LU,
    LU_SOLVE,
    LU_INVERSE,
    SOLVE,
    CHOLESKY_LOWER,
    CHOLESKY,
    LOWER_SOLVE,
    CHO_SOLVE,
    SOLVE_SPD,
    LDL,
    QR,
    QR_PIVOTED,
    QR_Q,
    QR_APPLY,
    LSTSQ,
    LSTSQ_MIN_NORM,
    LSTSQ_LOW_RANK,  // the same routine
    EIGH,
    SVD,
    POLAR,
    NORM,
    LU_RCOND,
    CHO_RCOND,
    QR_RCOND,
    SOLVE_REFINED,
    MATMUL,
    BLOCK_SUM,
    WORK_COUNT
} work;

typedef enum {
    GENERAL,            // well conditioned, with its pivots in random rows
    HALF_RANK,          // the first columns of such a matrix, over and over
    SYMMETRIC,          // indefinite
    POSITIVE_DEFINITE,  // its lower triangle is well conditioned too
    UNIFORM
} matrix_kind;

typedef enum { NO_FACTOR, LU_FACTOR, CHOLESKY_FACTOR, QR_FACTOR } factor_kind;

typedef struct {
    const char *name;
    matrix_kind kind;   // of A
    factor_kind takes;  // what replaces A before the timing starts
    bool tall, wide;    // A may have more rows than columns, or fewer
    bool solves;        // B holds k right-hand sides
    bool costly;        // a small batch takes long enough
    bool no_target;     // it has no speed target, and a scan draws it only by name
} work_traits;

extern const work_traits works[WORK_COUNT];

// `batch` problems with A of m x n.
typedef struct {
    work work;
    bool f64;
    int m, n, k;
    int64_t batch;
    bool column_major;  // teamla's operands; a peer always gets the layout that suits it
} problem;

typedef enum {
    A,       // an input, which a factor or the eigenvectors replace
    B,       // an input, which a square system's solution or Q'B replaces
    C,       // a product, another solution, Q, the SVD's U or polar's R
    D,       // the SVD's V or polar's H
    VALUES,  // eigenvalues, singular values, QR's tau or backward errors
    NORM_OF_A,
    RCOND,
    PIVOTS,  // LU's rows or QR's columns
    RANK,
    INFO,
    OPERAND_COUNT
} operand;

typedef struct {
    int rows, cols;
} shape;

static inline const char *precision_name(const problem *p) { return p->f64 ? "double" : "float"; }
static inline const char *layout_name(const problem *p) { return p->column_major ? "columns" : "rows"; }
static inline int shorter_side(const problem *p) { return p->m < p->n ? p->m : p->n; }
static inline int longer_side(const problem *p) { return p->m > p->n ? p->m : p->n; }
static inline bool is_min_norm(work w) { return w == LSTSQ_MIN_NORM || w == LSTSQ_LOW_RANK; }
static inline bool is_integer(operand which) { return which == PIVOTS || which == RANK || which == INFO; }

shape operand_shape(const problem *p, operand which);  // empty where the work has no such operand
size_t element_bytes(const problem *p, operand which);
size_t matrix_bytes(const problem *p, operand which);
double problem_flops(const problem *p);  // of the whole batch

// About 32 MB of A, or of B if that is larger, in a multiple of `cores`. Costly work gets 4 MB.
int64_t usual_batch(const problem *p, int cores);

// The next number in [-1, 1) of the sequence that `state` selects. It is exact in float.
double next_uniform(uint64_t *state);
// Writes input A or B of the batch's matrix `index`, row by row. Every process gets the same values.
void generate_input(const problem *p, operand which, int64_t index, double *values);
int input_rank(const problem *p);  // of A
// The share of the largest singular value below which one counts as zero. It is far from both rounding and A's own.
double rank_cutoff(const problem *p);

#endif
