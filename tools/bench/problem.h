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
    QR,
    LSTSQ,
    EIGH,
    MATMUL,
    BLOCK_SUM,
    WORK_COUNT
} work;

typedef enum {
    GENERAL,            // well conditioned, with its pivots in random rows
    SYMMETRIC,          // indefinite
    POSITIVE_DEFINITE,  // its lower triangle is well conditioned too
    UNIFORM
} matrix_kind;

typedef struct {
    const char *name;
    matrix_kind kind;  // of A
    bool tall;         // A may have more rows than columns
    bool solves;       // B holds k right-hand sides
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

// A and B are the inputs. A factor or the eigenvectors replace A, and a square system's solution replaces B.
// C is a product or a least-squares solution, and VALUES are eigenvalues or QR's tau.
typedef enum { A, B, C, VALUES, PIVOTS, INFO, OPERAND_COUNT } operand;

typedef struct {
    int rows, cols;
} shape;

static inline const char *precision_name(const problem *p) { return p->f64 ? "double" : "float"; }
static inline const char *layout_name(const problem *p) { return p->column_major ? "columns" : "rows"; }

shape operand_shape(const problem *p, operand which);  // empty where the work has no such operand
size_t element_bytes(const problem *p, operand which);
size_t matrix_bytes(const problem *p, operand which);
double problem_flops(const problem *p);  // of the whole batch

// About 32 MB of A, or of B if that is larger, in a multiple of `cores`.
int64_t usual_batch(const problem *p, int cores);

// The next number in [-1, 1) of the sequence that `state` selects. It is exact in float.
double next_uniform(uint64_t *state);
// Writes input A or B of the batch's matrix `index`, row by row. Every process gets the same values.
void generate_input(const problem *p, operand which, int64_t index, double *values);

#endif
