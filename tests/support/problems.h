// The registry's routines on arrays between guard words, behind one interface, so that a test can loop over them.
#ifndef TEAMLA_TEST_PROBLEMS_H
#define TEAMLA_TEST_PROBLEMS_H

#include "support.h"
#include "trial.h"

typedef int routine;  // its number in the registry
#define ROUTINES routine_count()

// The routines that tests single out. A new one needs no name here.
#define LU routine_named("lu")
#define LU_SOLVE routine_named("lu_solve")
#define LU_SOLVE_T routine_named("lu_solve_t")
#define LU_DET routine_named("lu_det")
#define LU_LOGDET routine_named("lu_logdet")
#define LU_INVERSE routine_named("lu_inverse")
#define SOLVE routine_named("solve")
#define CHOLESKY routine_named("cholesky")
#define CHOLESKY_LOWER routine_named("cholesky_lower")
#define CHO_SOLVE routine_named("cho_solve")
#define SOLVE_SPD routine_named("solve_spd")
#define LOWER_SOLVE routine_named("lower_solve")
#define UPPER_SOLVE routine_named("upper_solve")
#define QR routine_named("qr")
#define QR_SOLVE routine_named("qr_solve")
#define LSTSQ routine_named("lstsq")
#define JACOBI routine_named("eigh_jacobi")
#define TRIDIAGONAL routine_named("eigh_tridiagonal")
#define BLOCK_SUM routine_named("block_sum")
#define BLOCK_SUM_ONTO routine_named("block_sum_weighted")
#define MATMUL routine_named("matmul")
#define DIAG_ADD routine_named("diag_add")
#define LU_SOLVE_BACKWARD routine_named("lu_solve_backward")

typedef teamla_sizes problem_size;

typedef struct {
    routine routine;
    tla_array at[MOST_PARAMETERS];  // all zero for one that is NULL
    teamla_sizes sizes;             // of which only bands need any: they tell the widths
} problem;

#define FOR_ROUTINES(r) for (routine r = 0; (r) < ROUTINES; (r)++)  // NOLINT(bugprone-macro-parentheses): a declarator
#define FOR_OPERANDS(p, i)                         \
    for (int(i) = 0; (i) < MOST_PARAMETERS; (i)++) \
        if ((p).at[i].type)

const char *name_of(routine r);  // its function's
const parameter *parameter_of(const problem *p, int index);
bool has_role(const problem *p, int index, unsigned role);
int index_named(const problem *p, const char *name);  // -1 if there is none

// Dense host arrays with valid random inputs.
problem new_problem(routine r, tla_type type, problem_size size);
// The same, where m and r give the widths of bands as they do in the library.
problem problem_with_widths(routine r, tla_type type, teamla_sizes sizes);
// As `teamla check` has it, with real factors.
problem posed_problem(routine r, const check_problem *posed);
// Likewise, from random matrices with m >= n > 0. Matrix 1 of every 5 fails halfway, and matrix 3 has a NaN. There are
// m + 3 picks, and some lie outside the matrix.
problem mixed_problem(routine r, tla_type type, problem_size size);
// The same with the rows and columns of `a` in units that differ, in no order.
problem graded_problem(routine r, tla_type type, problem_size size);
int64_t size_in(const problem *p, char letter);  // 0 if no operand has that size
bool is_tied(const problem *p, char letter);     // a size that only one axis has may be anything
problem copy_of_problem(problem p);
problem on_device(tla_context *ctx, problem p);
void fetch(tla_context *ctx, problem p);  // takes the problem that on_device was given

tla_status run(tla_context *ctx, const problem *p);  // any thread may call this one
// A dense copy, after the CPU back end has run it with one team a matrix.
problem solved_on_host(problem p);
void assert_same_operands(problem actual, problem expected);
void assert_matches_host(tla_context *ctx, problem p);  // runs a copy

// Checks the status, and that the message has these words in it.
void assert_fails(tla_status status, tla_status expected, const char *words);
bool message_has(const char *words);

// Each size of the lane shape costs a device a build, so there these tests keep to those that others build.
void use_shape(tla_context *ctx, tla_launch_shape shape, problem_size size);
void require_opencl(tla_context *ctx);
void require_same_bits(tla_context *ctx, tla_type type);
cl_context opencl_of(tla_context *ctx);

#endif
