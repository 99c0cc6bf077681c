// Every form of the kernel API in a user's kernel, as NVIDIA's compilers make it.
#include <stdlib.h>
#include <string.h>

#include "programs.h"

// ptxas, which the simulator does not follow, may still fuse a product that names no rounding.
static void assert_products_are_rounded(cl_kernel kernel) {
    cl_program program = NULL;
    size_t length = 0;
    clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL);
    clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof length, &length, NULL);
    char *ptx = calloc(length + 1, 1);
    assert_int_equal(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof ptx, &ptx, NULL), CL_SUCCESS);
    const char *loose = strstr(ptx, "\tmul.f");
    if (loose) fail_with("this product may fuse: %.*s", (int)strcspn(loose, "\n"), loose);
    free(ptx);
}

static void check_suite_of(tla_context *ctx, tla_type type, api_form form, int suite, group_shape shape,
                           problem_size size) {
    const forms_program program = build_forms(ctx, form, suite, type, shape);
    assert_products_are_rounded(program.kernel);
    check_forms(ctx, program, type, (problem_size){4, 3, 3, 1, 0});
    check_forms(ctx, program, type, size);
    clReleaseKernel(program.kernel);
}

// The driver's compiler gets all suites in double. The other types, and CUDA's compiler, get a sample.
static void check_form(tla_context *ctx, tla_type type, api_form form, group_shape shape, problem_size size) {
    assert_true(keeps_same_bits(ctx, type));
    if (type == TLA_F64 && strcmp(device_of(ctx).driver, "nvrtc") != 0) {
        check_suite_of(ctx, type, form, ALL_SUITES, shape, size);
        return;
    }
    const int count = suite_of(ROUTINES - 1) + 1;
    for (int suite = 0; suite < count; suite++)
        if (is_drawn(ctx, suite + (int)form + 7 * (int)type, count) && is_suite_chosen(suite))
            check_suite_of(ctx, type, form, suite, shape, size);
}

static void global_forms(tla_context *ctx, tla_type type) {
    check_form(ctx, type, GLOBAL_FORM, (group_shape){64, 1}, (problem_size){2, 67, 35, 5, 0});
}

// These operands fit beside the team's own local memory. A CUDA kernel cannot take them as arguments: see cuda.c.
static void local_forms(tla_context *ctx, tla_type type) {
    if (strcmp(device_of(ctx).driver, "nvrtc") == 0) skip();
    check_form(ctx, type, LOCAL_FORM, (group_shape){15, 3}, (problem_size){2, 23, 19, 5, 0});
}

// With one lane, these are the scalar forms under another name.
static void wide_forms(tla_context *ctx, tla_type type) {
    check_form(ctx, type, WIDE_FORM, (group_shape){2, 1}, (problem_size){5, 13, 11, 2, 0});
}

// For the smaller team, the deep product's result is several blocks.
static void deep_products(tla_context *ctx, tla_type type) {
    const group_shape shapes[] = {{3, 1}, {15, 3}};
    forms_program program = build_forms(ctx, GLOBAL_FORM, suite_of(MATMUL), type, shapes[0]);
    FOR_EACH (shape, shapes) {
        program.shape = *shape;
        const problem p = mixed_problem(routine_named("matmul_subtract"), type, (problem_size){1, 4201, 9, 5, 0});
        const problem actual = solved_in_form(ctx, program, type, &p), expected = solved_on_host(p);
        assert_same_results(ctx, &actual, &expected);
    }
    clReleaseKernel(program.kernel);
}

static void team_tools(tla_context *ctx, tla_type type) {
    const group_shape shapes[] = {{7, 1}, {64, 1}, {15, 7}};
    tools_program program = build_tools(ctx, type, "");
    assert_products_are_rounded(program.kernel);
    FOR_EACH (shape, shapes) {
        program.shape = *shape;
        check_tools(ctx, program, type, shape->x == 64 ? INT64_MAX : 200);
    }
    clReleaseKernel(program.kernel);
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN(IN_REAL | IN_COMPLEX_DOUBLE, global_forms), TEST_IN_ALL_TYPES(local_forms),
                               TEST_IN_BOTH_DOUBLES(wide_forms), TEST_IN_BOTH_DOUBLES(deep_products),
                               TEST_IN_DOUBLE(team_tools)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
