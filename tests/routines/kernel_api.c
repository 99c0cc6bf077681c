// kernel.h in users' OpenCL kernels, built through tla_build_program.
#include <stdio.h>
#include <string.h>

#include "programs.h"

static const group_shape group_shapes[] = {{1, 1}, {7, 1}, {5, 3}, {32, 1}, {16, 8}};
// A forced team size makes the context build the cooperative code.
static const int64_t profiles[] = {0, 32};

static void need_compiler(tla_context *ctx) {
    if (is_host(ctx)) skip();
}

static void newton_step(tla_context *ctx, tla_type type) {
    (void)type;
    need_compiler(ctx);
    check_newton_step(ctx, 203, 45, group_shapes, COUNT(group_shapes));
    assert_ok(tla_set_team_size(ctx, profiles[1]));
    check_newton_step(ctx, 11, 45, group_shapes, COUNT(group_shapes));
}

// A reduction takes the work-items 256 at a time. In the larger matrix, pivots come from those beyond the first 256.
// PoCL keeps a whole team's private memory on one stack, which is too small for 1024 work-items.
static void teams_above_256(tla_context *ctx, tla_type type) {
    (void)type;
    need_compiler(ctx);
    const group_shape large[] = {{257, 1}, {20, 15}, {40, 13}};
    assert_ok(tla_set_team_size(ctx, profiles[1]));
    check_newton_step(ctx, 5, 45, large, COUNT(large));
    check_newton_step(ctx, 1, 291, &large[1], 1);
}

static void local_operands(tla_context *ctx, tla_type type) {
    need_compiler(ctx);
    FOR_EACH (team, profiles) {
        assert_ok(tla_set_team_size(ctx, *team));
        check_local_operands(ctx, type, *team ? 11 : 503, group_shapes, COUNT(group_shapes));
    }
}

static void check_form(tla_context *ctx, tla_type type, api_form form, int suite, group_shape shape) {
    need_compiler(ctx);
    const problem_size sizes[] = {{6, 3, 3, 1}, {6, 67, 19, 21}, {3, 40, form == LANE_FORM ? 32 : 35, 2}};
    const forms_program program = build_forms(ctx, form, suite, type, shape);
    FOR_EACH (size, sizes) check_forms(ctx, program, type, *size);
    if (real_type(type) == TLA_F32 && form != LANE_FORM) check_misfits(ctx, program, type);
    clReleaseKernel(program.kernel);
}

// Each form draws a suite of its own.
static void check_sample(tla_context *ctx, tla_type type, api_form form, group_shape shape) {
    const int count = suite_of(ROUTINES - 1) + 1;
    for (int suite = 0; suite < count; suite++)
        if (is_drawn(ctx, suite + (int)form + 4 * (int)type, count) && is_suite_chosen(suite))
            check_form(ctx, type, form, suite, shape);
}

static void check_all_in_double(tla_context *ctx, tla_type type, api_form form, group_shape shape) {
    if (type == TLA_F64)
        check_form(ctx, type, form, ALL_SUITES, shape);
    else
        check_sample(ctx, type, form, shape);
}

static void global_forms(tla_context *ctx, tla_type type) {
    check_all_in_double(ctx, type, GLOBAL_FORM, (group_shape){5, 3});
}

static void lane_forms(tla_context *ctx, tla_type type) {
    check_all_in_double(ctx, type, LANE_FORM, (group_shape){3, 1});
}

// PoCL takes half a minute to compile them all, so plain C and the simulator have the other suites, and double.
static void wide_forms_in_float(tla_context *ctx, tla_type type) {
    (void)type;
    need_compiler(ctx);
    const problem_size sizes[] = {{3, 3, 3, 1}, {37, 15, 9, 5}};
    const forms_program program = build_forms(ctx, WIDE_FORM, suite_of(LU), TLA_F32, (group_shape){1, 1});
    FOR_EACH (size, sizes) check_forms(ctx, program, TLA_F32, *size);
    clReleaseKernel(program.kernel);
}

// One of the two builds also shows that a team of one sends the other work-items home.
static void team_tools(tla_context *ctx, tla_type type) {
    need_compiler(ctx);
    tools_program program = build_tools(ctx, type, type == TLA_F32 ? "-DTLA_TEAM_OF_ONE" : "");
    program.shape = (group_shape){5, 3};
    check_tools(ctx, program, type, INT64_MAX);
    clReleaseKernel(program.kernel);
}

static void local_forms(tla_context *ctx, tla_type type) { check_sample(ctx, type, LOCAL_FORM, (group_shape){5, 3}); }

// PoCL takes up to a minute to compile a suite of these. So the simulator has the others, float and the local forms.
static void cooperative_forms(tla_context *ctx, tla_type type) {
    assert_ok(tla_set_team_size(ctx, profiles[1]));
    check_form(ctx, type, GLOBAL_FORM, suite_of(is_drawn(ctx, 0, 2) ? CHOLESKY : MATMUL), (group_shape){11, 3});
}

static void fast_math_is_rejected(tla_context *ctx, tla_type type) {
    (void)type;
    need_compiler(ctx);
    const char *options[] = {"-cl-fast-relaxed-math", "-cl-finite-math-only"};
    FOR_EACH (option, options) {
        cl_program program = NULL;
        assert_int_equal(tla_build_program(ctx, source_of("newton_step.cl", NULL), *option, &program),
                         TLA_BUILD_FAILED);
        assert_non_null(strstr(tla_last_error(), "teamla needs IEEE arithmetic"));
    }
}

// The same expression stands before and after kernel.h. It is 2^-26 if contracted, and otherwise 0.
static void contraction_is_left_as_it_was(tla_context *ctx, tla_type type) {
    (void)type;
    need_compiler(ctx);
    const char *settings[] = {"", "#pragma OPENCL FP_CONTRACT OFF", "#pragma OPENCL FP_CONTRACT ON"};
    FOR_EACH (setting, settings) {
        char source[512];
        snprintf(source, sizeof source,
                 "%s\n"
                 "float before(__global float *x) { return x[0] * x[1] + x[2]; }\n"
                 "#include <teamla/kernel.h>\n"
                 "float after(__global float *x) { return x[3] * x[4] + x[5]; }\n"
                 "__kernel void both(__global float *x) { x[0] = before(x), x[3] = after(x); }\n",
                 *setting);
        const tla_array x = new_array(TLA_F32, 2, 1, 3);
        assign(x, array_of(TLA_F32, 1, 1, 3, (const double[]){1 + 0x1p-13, 1 + 0x1p-13, -1 - 0x1p-12}));
        cl_kernel kernel = build_kernel(ctx, source, NULL, "both");
        trying("the setting \"%s\"", *setting);
        assert_true(run_kernel(ctx, kernel, 1, group_shapes[0], &(argument){.array = &x}, 1));
        clReleaseKernel(kernel);
        assert_same_bits("the result after kernel.h", matrices_of(x, 1, 1), matrices_of(x, 0, 1));
        assert_below("the result", get(x, 0, 0, 0), strstr(*setting, "OFF") ? 0x1p-100 : 0x1p-25);
    }
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN_DOUBLE(newton_step),
                               TEST_IN_DOUBLE(teams_above_256),
                               TEST(local_operands),
                               TEST_IN(IN_REAL | IN_COMPLEX_DOUBLE, global_forms),
                               TEST_IN(IN_REAL | IN_COMPLEX_FLOAT, lane_forms),
                               TEST_IN_DOUBLE(wide_forms_in_float),
                               TEST(team_tools),
                               TEST_IN_ALL_TYPES(local_forms),
                               TEST_IN_DOUBLE(cooperative_forms),
                               TEST_IN_DOUBLE(fast_math_is_rejected),
                               TEST_IN_DOUBLE(contraction_is_left_as_it_was)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
