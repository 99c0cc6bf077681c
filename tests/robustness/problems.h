// Every routine of the host API behind one interface, as the manual describes it, so that a test can loop over them.
#ifndef TEAMLA_TEST_PROBLEMS_H
#define TEAMLA_TEST_PROBLEMS_H

#include "support.h"

enum { MOST_PARAMETERS = 7 };

enum {
    IN = 1,
    OUT = 2,
    OPTIONAL = 4,
    DOMINANT = 8,     // its diagonal must be positive and large
    FACTORISED = 16,  // any entry of it that is not finite makes `info` positive
    PIVOTS = 32,
    PICKS = 64,
    INFO = 128,
    INTEGERS = PIVOTS | PICKS | INFO
};

typedef struct {
    const char *name;
    const char *shape;  // rows and columns, each 'm', 'n', 'k', 'r' or '1'
    unsigned role;
    const char *replaces;  // the input that it may be
} parameter;

// clang-format off
typedef enum {
    LU, LU_SOLVE, LU_SOLVE_T, LU_DET, LU_LOGDET, LU_INVERSE, SOLVE,
    CHOLESKY, CHOLESKY_LOWER, CHOLESKY_FROM, CHO_SOLVE, TRI_LOWER, TRI_UPPER_T, CHO_LOGDET, SOLVE_SPD,
    LOWER_SOLVE, UPPER_SOLVE, QR, QR_SOLVE, QR_GRAM_SOLVE, LSTSQ, JACOBI, TRIDIAGONAL,
    BLOCK_SUM, BLOCK_SUM_ONTO, MATMUL, MATMUL_ONTO, DIAG_ADD,
    LOWER_SOLVE_BACKWARD, UPPER_SOLVE_BACKWARD, LU_SOLVE_BACKWARD, CHO_SOLVE_BACKWARD, CHO_LOGDET_BACKWARD,
    CHOLESKY_BACKWARD, CHOLESKY_LOWER_BACKWARD, ROUTINES
} routine;
// clang-format on

typedef struct {
    int64_t batch, m, n, k, r;
} problem_size;

typedef struct {
    routine routine;
    tla_array at[MOST_PARAMETERS];  // all zero for one that is NULL
} problem;

#define FOR_ROUTINES(r) for (routine r = 0; (r) < ROUTINES; (r)++)  // NOLINT(bugprone-macro-parentheses): a declarator
#define FOR_OPERANDS(p, i)                         \
    for (int(i) = 0; (i) < MOST_PARAMETERS; (i)++) \
        if ((p).at[i].type)

const char *name_of(routine r);
const parameter *parameter_of(const problem *p, int index);
bool has_role(const problem *p, int index, unsigned role);
int index_named(const problem *p, const char *name);  // -1 if there is none

// Dense host arrays with valid random inputs.
problem new_problem(routine r, tla_type type, problem_size size);
problem copy_of_problem(problem p);
problem on_device(tla_context *ctx, problem p);
void fetch(tla_context *ctx, problem p);  // takes the problem that on_device was given

tla_status run(tla_context *ctx, const problem *p);  // any thread may call this one
// A dense copy, after the host twin has run it with one team a matrix.
problem solved_on_twin(problem p);
void assert_same_operands(problem actual, problem expected);
void assert_matches_twin(tla_context *ctx, problem p);  // runs a copy

// Checks the status, and that the message has these words in it.
void assert_fails(tla_status status, tla_status expected, const char *words);
bool message_has(const char *words);

// Each size of the lane shape costs a device a build, so there these tests keep to those that others build.
void use_shape(tla_context *ctx, tla_launch_shape shape, problem_size size);
void require_opencl(tla_context *ctx);
void require_same_bits(tla_context *ctx, tla_type type);
cl_context opencl_of(tla_context *ctx);

#endif
