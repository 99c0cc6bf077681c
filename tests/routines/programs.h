// Building and running the tests' own kernels.
#ifndef TEAMLA_TEST_PROGRAMS_H
#define TEAMLA_TEST_PROGRAMS_H

#include "workloads.h"

// The files of this folder, one after another; the list ends with NULL. The text lasts until the next call.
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

// forms.c: the workloads through the kernel API.

typedef enum { GLOBAL_FORM, LOCAL_FORM, LANE_FORM } api_form;

typedef struct {
    api_form form;
    forms_kernel *function;  // plain C; or else
    cl_kernel kernel;
    group_shape shape;
} forms_program;

forms_program build_forms(tla_context *ctx, api_form form, tla_type type, group_shape shape);
// Runs each family that the form has on this problem, and compares with the host twin.
void check_forms(tla_context *ctx, forms_program program, operands problem);

// user_kernels.c: whole kernels as users write them, on many distinct matrices and in each of the work-groups.

void check_newton_step(tla_context *ctx, int64_t batch, int64_t n, const group_shape *shapes, size_t count);
void check_local_operands(tla_context *ctx, tla_type type, int64_t batch, const group_shape *shapes, size_t count);

#endif
