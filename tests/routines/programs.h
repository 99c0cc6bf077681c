// Building and running the tests' own kernels.
#ifndef TEAMLA_TEST_PROGRAMS_H
#define TEAMLA_TEST_PROGRAMS_H

#include "comparisons.h"
#include "slab.h"
#include "team_tools.h"

// Files one after another, by a path that is absolute or starts at this folder.
// The list ends with NULL. The text lasts until the next call.
const char *source_of(const char *file, ...);
cl_kernel build_kernel(tla_context *ctx, const char *source, const char *options, const char *name);

typedef struct {
    size_t x, y;
} group_shape;

// An array, which goes to the device and back; or an int; or local memory.
typedef struct {
    const tla_array *array;
    cl_int value;
    size_t local_bytes;
} argument;

// Returns false if the device lacks the local memory or the work-items. The kernel gets a pointer to each array's
// first entry, in a buffer of its own.
bool run_kernel(tla_context *ctx, cl_kernel kernel, int64_t groups, group_shape shape, const argument *arguments,
                size_t count);

// What kernels print between these two calls. The text lasts until the next.
void start_capture(void);
const char *end_capture(void);

// forms.c: the registry's routines through the kernel API.

typedef enum { GLOBAL_FORM, LOCAL_FORM, LANE_FORM, WIDE_FORM } api_form;

typedef struct {
    api_form form;
    forms_kernel *function;  // plain C; or else
    cl_kernel kernel;
    group_shape shape;
    int suite;  // the one that it holds, or ALL_SUITES
} forms_program;

enum { ALL_SUITES = -1 };

forms_program build_forms(tla_context *ctx, api_form form, int suite, tla_type type, group_shape shape);
// Runs each routine that the program holds on a mixed problem, also in place and without each optional operand, and
// compares with the CPU back end. It releases all arrays.
void check_forms(tla_context *ctx, forms_program program, tla_type type, problem_size size);
// For a program with TLA_CHECK_SHAPES: a team routine must name each wrong shape once, and write nothing.
void check_misfits(tla_context *ctx, forms_program program, tla_type type);
problem solved_in_form(tla_context *ctx, forms_program program, tla_type type, const problem *p);  // a copy

// forms_in_c.c

forms_program team_forms_in_c(tla_type type);  // not in complex float
forms_program lane_forms_in_c(tla_type type);  // not in complex double
forms_program wide_forms_in_c(tla_type type);  // in either double

// team_tools.c: the team routines without a host call.

typedef struct {
    tools_kernel *function;  // plain C; or else
    cl_kernel kernel;
    group_shape shape;
} tools_program;

tools_kernel tools_in_c;  // in float
tools_program build_tools(tla_context *ctx, tla_type type, const char *options);
// On each of its cases with at most so many entries in A. It releases all arrays.
void check_tools(tla_context *ctx, tools_program program, tla_type type, int64_t most_entries);

// user_kernels.c: whole kernels as users write them, on many distinct matrices and in each of the work-groups.

void check_newton_step(tla_context *ctx, int64_t batch, int64_t n, const group_shape *shapes, size_t count);
void check_local_operands(tla_context *ctx, tla_type type, int64_t batch, const group_shape *shapes, size_t count);

#endif
