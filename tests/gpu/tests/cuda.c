// kernel.h in users' CUDA kernels. The simulator must compile with NVRTC, and with-nvcc must have made its PTX.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "programs.h"

#define EXAMPLE GPU_TESTS "/../../../docs/examples/cuda/newton_step.cu"

static const char *log_of(tla_context *ctx, cl_program program) {
    static char log[1 << 20];
    assert_int_equal(clGetProgramBuildInfo(program, device_of(ctx).id, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL), 0);
    return log;
}

// With no option but those given, as a host that knows nothing of OpenCL would. Returns whether NVRTC accepts it.
static bool compile_cuda(tla_context *ctx, const char *source, const char *options, cl_program *program) {
    const char *directive = strstr(source, "#include");
    const char *parts[] = {tla_kernel_source(), directive ? strchr(directive, '\n') : source};
    *program = clCreateProgramWithSource(opencl_of(ctx), COUNT(parts), parts, NULL, NULL);
    return clBuildProgram(*program, 0, NULL, options, NULL, NULL) == CL_SUCCESS;
}

static cl_kernel kernel_in(cl_program program, const char *name) {
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    assert_non_null(kernel);
    clReleaseProgram(program);
    return kernel;
}

static cl_kernel from_nvrtc(tla_context *ctx, const char *source, const char *options, const char *name) {
    cl_program program = NULL;
    if (!compile_cuda(ctx, source, options, &program)) fail_with("NVRTC refuses: %s", log_of(ctx, program));
    return kernel_in(program, name);
}

static tla_array operand(const problem *p, const char *name) { return p->at[index_named(p, name)]; }

static void check_example(tla_context *ctx, cl_kernel kernel) {
    const group_shape blocks[] = {{1, 1}, {33, 1}, {64, 1}, {16, 16}, {1000, 1}, {1024, 1}};
    const cl_int n = 45;
    const problem solve = solved_on_host(mixed_problem(SOLVE, TLA_F64, (problem_size){2, n, n, 1, 0}));
    FOR_EACH (block, blocks) {
        trying("blocks of %zu x %zu", block->x, block->y);
        const tla_array a = copy_of(operand(&solve, "a")), x = copy_of(operand(&solve, "b"));
        const tla_array pivots = new_array(TLA_I32, a.batch, n, 1), info = new_info(a.batch);
        const argument arguments[] = {{.array = &a}, {.array = &pivots}, {.array = &info}, {.array = &x}, {.value = n}};
        assert_true(run_kernel(ctx, kernel, a.batch, *block, arguments, COUNT(arguments)));
        assert_same_bits("info", info, operand(&solve, "info"));
        assert_same_bits("the step", x, operand(&solve, "x"));
    }
    clReleaseKernel(kernel);
}

static void example_as_cupy_builds_it(tla_context *ctx, tla_type type) {
    (void)type;
    check_example(ctx, from_nvrtc(ctx, source_of(EXAMPLE, NULL), "-ftz=true -DTLA_NO_F32", "newton_step"));
}

// Fast math must leave double alone, since nvcc does not show it to the header.
static void example_from_nvcc(tla_context *ctx, tla_type type) {
    (void)type;
    FILE *file = fopen(GPU_BUILD "/newton_step.ptx", "r");
    assert_non_null(file);
    char *ptx = NULL;
    size_t capacity = 0;
    const size_t length = (size_t)getdelim(&ptx, &capacity, '\0', file);
    fclose(file);
    cl_device_id device = device_of(ctx).id;
    cl_program program =
        clCreateProgramWithBinary(opencl_of(ctx), 1, &device, &length, (const unsigned char **)&ptx, NULL, NULL);
    free(ptx);
    assert_int_equal(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_SUCCESS);
    check_example(ctx, kernel_in(program, "newton_step"));
}

static void operands_in_shared_memory(tla_context *ctx, tla_type type) {
    enum { N = 21 };
    const char *source = "extern \"C\" __global__ void factor(double *a, int *info, int n) {\n"
                         "    TLA_TEAM(team);\n"
                         "    __shared__ double entries[32 * 32];\n"
                         "    __shared__ int failure;\n"
                         "    const tla_matrix_f64 own = tla_view_f64(a + blockIdx.x * n * n, n, n);\n"
                         "    const tla_cholesky_local_f64 f = {tla_view_local_f64(entries, n, n), &failure};\n"
                         "    tla_team_copy_to_local_f64(team, own, f.l);\n"
                         "    tla_team_cholesky_lower_local_f64(team, f, f.l);\n"
                         "    tla_team_copy_from_local_f64(team, f.l, own);\n"
                         "    if (team.rank == 0) info[blockIdx.x] = failure;\n"
                         "}\n";
    const problem expected = solved_on_host(mixed_problem(CHOLESKY_LOWER, type, (problem_size){4, N, N, 1, 0}));
    const tla_array a = copy_of(operand(&expected, "a")), info = new_info(a.batch);
    const argument arguments[] = {{.array = &a}, {.array = &info}, {.value = N}};
    cl_kernel kernel = from_nvrtc(ctx, source, "", "factor");
    assert_true(run_kernel(ctx, kernel, a.batch, (group_shape){64, 1}, arguments, COUNT(arguments)));
    clReleaseKernel(kernel);
    assert_same_bits("info", info, operand(&expected, "f->info"));
    assert_same_bits("L", a, operand(&expected, "f->l"));
}

static void inexact_float_is_refused(tla_context *ctx, tla_type type) {
    (void)type;
    const char *options[] = {"-ftz=true", "-prec-div=false", "--use_fast_math"};
    FOR_EACH (option, options) {
        cl_program program = NULL;
        trying("%s", *option);
        assert_false(compile_cuda(ctx, "", *option, &program));
        assert_non_null(strstr(log_of(ctx, program), "cost teamla's float routines their same bits"));
        clReleaseProgram(program);
    }
    const char *empty = "extern \"C\" __global__ void empty() {}";
    clReleaseKernel(from_nvrtc(ctx, empty, "--use_fast_math -DTLA_INEXACT_F32", "empty"));
}

// The user's expression gives 2^-54 if it is fused, and else 0. The sum that follows teamla's product must give 0.
static void only_the_users_products_fuse(tla_context *ctx, tla_type type) {
    const char *source = "extern \"C\" __global__ void both(double *x) {\n"
                         "    x[0] = x[0] * x[1] + x[2];\n"
                         "    const double lu[] = {x[3], 0, 0, x[4]};\n"
                         "    const int pivots[] = {0, 1};\n"
                         "    double product;\n"
                         "    tla_lane_lu_det_f64(2, lu, pivots, 0, &product);\n"
                         "    x[3] = product + x[5];\n"
                         "}\n";
    const tla_array x = new_array(type, 2, 1, 3);
    assign(x, array_of(type, 1, 1, 3, (const double[]){1 + 0x1p-27, 1 + 0x1p-27, -1 - 0x1p-26}));
    cl_kernel kernel = from_nvrtc(ctx, source, "", "both");
    assert_true(run_kernel(ctx, kernel, 1, (group_shape){1, 1}, &(argument){.array = &x}, 1));
    clReleaseKernel(kernel);
    assert_all("the user's result", block_of(matrices_of(x, 0, 1), 0, 0, 1, 1), 0x1p-54);
    assert_all("the sum with teamla's", block_of(matrices_of(x, 1, 1), 0, 0, 1, 1), 0);
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN_DOUBLE(example_as_cupy_builds_it), TEST_IN_DOUBLE(example_from_nvcc),
                               TEST_IN_DOUBLE(operands_in_shared_memory), TEST_IN_DOUBLE(inexact_float_is_refused),
                               TEST_IN_DOUBLE(only_the_users_products_fuse)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
