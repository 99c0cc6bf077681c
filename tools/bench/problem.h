// The kinds of work that are timed. Their calls, shapes, flop counts and residuals are those of the registry.
#ifndef BENCH_PROBLEM_H
#define BENCH_PROBLEM_H

#include "generators.h"
#include "registry.h"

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
    TRIDIAGONAL,  // the first of the band solves
    BANDED,
    BANDED_SPD,
    BLOCKS,
    WORK_COUNT
} work;

typedef enum {
    A,       // an input, which a factor or the eigenvectors replace
    BELOW,   // the entries or blocks below a diagonal, which is then A
    ABOVE,   // and those above
    B,       // an input, which a square system's solution or Q'B replaces
    C,       // a product, another solution, Q, the SVD's U or polar's R
    D,       // the SVD's V or polar's H
    VALUES,  // eigenvalues, singular values, QR's tau or backward errors
    NORM_OF_A,
    RCOND,
    IPIV,  // LU's rows or QR's columns
    RANK,
    STATUS,
    OPERAND_COUNT
} operand;

typedef enum { NO_FACTOR, LU_FACTOR, CHOLESKY_FACTOR, QR_FACTOR } factor_kind;

typedef struct {
    const char *name;
    const char *routine;               // in the registry
    operand operands[MOST_ARGUMENTS];  // for its parameters, so that most work is in place
    matrix_kind kind;                  // of A
    factor_kind takes;                 // what replaces A before the timing starts
    bool tall, wide;                   // A may have more rows than columns, or fewer
    bool solves;                       // B holds k right-hand sides
    bool costly;                       // a small batch takes long enough
    bool in_complex;                   // it is timed in the complex types too
    bool no_target;                    // it has no speed target, and a scan draws it only by name
} work_traits;

extern const work_traits works[WORK_COUNT];

static inline const check_routine *routine_of(work w) { return routine_at(routine_named(works[w].routine)); }

// `batch` problems with A of m x n.
typedef struct {
    work work;
    bool f64;
    int m, n, k;
    int64_t batch;
    bool column_major;  // teamla's operands; a peer always gets the layout that suits it
    bool interleaved;   // they are a(batch, m, n), as in Fortran. A peer may then have them packed beforehand
    bool is_complex;
    int width;    // of a band solve: the bands on each side of the diagonal, or the size of a block
    bool pivots;  // its rows need exchanging. If not, it is diagonally dominant
} problem;

typedef struct {
    int rows, cols;
} shape;

static inline tla_type precision_of(const problem *p) {
    const tla_type real = p->f64 ? TLA_F64 : TLA_F32;
    return p->is_complex ? complex_type(real) : real;
}
static inline const char *bare_precision(const problem *p) { return precision_name(real_type(precision_of(p))); }
static inline const char *layout_name(const problem *p) {
    return p->interleaved ? "interleaved" : p->column_major ? "columns" : "rows";
}
static inline int shorter_side(const problem *p) { return p->m < p->n ? p->m : p->n; }
static inline int longer_side(const problem *p) { return p->m > p->n ? p->m : p->n; }
static inline bool is_small(const problem *p) { return longer_side(p) <= 64; }  // a GPU keeps it in registers
static inline bool is_min_norm(work w) { return w == LSTSQ_MIN_NORM || w == LSTSQ_LOW_RANK; }
static inline bool is_banded(work w) { return w >= TRIDIAGONAL; }
static inline bool can_pivot(work w) { return w == TRIDIAGONAL || w == BANDED; }  // of those
static inline int bands_a_side(const problem *p) { return p->work == BLOCKS ? 2 * p->width - 1 : p->width; }
static inline const char *matrix_name(const problem *p) { return p->pivots ? "pivoting" : p->width ? "dominant" : ""; }
static inline tla_type type_in(const problem *p, operand which) {
    if (which >= IPIV) return TLA_I32;
    return which < VALUES || (which == VALUES && p->work == QR) ? precision_of(p) : real_type(precision_of(p));
}
static inline size_t entry_bytes(const problem *p, operand which) { return element_bytes(type_in(p, which)); }

teamla_sizes sizes_of(const problem *p);
shape operand_shape(const problem *p, operand which);  // empty where the work has no such operand
size_t matrix_bytes(const problem *p, operand which);
size_t bytes_of_inputs(const problem *p);  // of one matrix
double problem_flops(const problem *p);    // of the whole batch

// About 32 MB of A, or of B if that is larger, in a multiple of `cores`. Costly work gets 4 MB. For a band
// solve all inputs count together, and those that race gbsv or pbsv get 16 MB.
int64_t usual_batch(const problem *p, int cores);

// At least 1 GiB of the same, which is beyond any GPU's cache and takes far longer than a launch.
int64_t gpu_batch(const problem *p);

// Writes input A or B of a dense batch's matrix `index`. Every process gets the same values.
void generate_input(const problem *p, operand which, int64_t index, const tla_array *to);
// The share of the largest singular value below which one counts as zero. It is far from both rounding and A's own.
static inline double rank_cutoff(tla_type type) { return type == TLA_F64 ? 1e-12 : 1e-4; }

#endif
