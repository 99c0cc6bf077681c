#include "programs.h"

void check_newton_step(tla_context *ctx, int64_t batch, int64_t n, const group_shape *shapes, size_t count) {
    const operands expected = run_on_twin(LU, new_problem(TLA_F64, (problem_size){batch, n, n, 1}));
    cl_kernel kernel = build_kernel(ctx, source_of("newton_step.cl", NULL), NULL, "newton_step");
    for (const group_shape *shape = shapes; shape < shapes + count; shape++) {
        trying("work-groups of %zu x %zu", shape->x, shape->y);
        const tla_array a = copy_of(expected.at[GENERAL]), x = copy_of(expected.at[SQUARE_B]);
        const tla_array pivots = new_like(expected.at[PIVOTS]), info = new_info(batch);
        const argument arguments[] = {
            {.array = &a}, {.array = &pivots}, {.array = &info}, {.array = &x}, {.value = (cl_int)n}};
        assert_true(run_kernel(ctx, kernel, batch, *shape, arguments, COUNT(arguments)));
        assert_same_bits("the pivots", pivots, expected.at[PIVOTS]);
        assert_same_bits("info", info, expected.at[INFO]);
        assert_contract(ctx, "the factor", a, expected.at[FACTOR], n);
        assert_contract(ctx, "the step", x, expected.at[COLUMNS], n);
    }
    clReleaseKernel(kernel);
}

void check_local_operands(tla_context *ctx, tla_type type, int64_t batch, const group_shape *shapes, size_t count) {
    const int64_t n = 21;  // as in the kernel
    const operands expected = run_on_twin(TRIANGLES, new_problem(type, (problem_size){batch, n, n, 1}));
    const tla_array a = expected.at[DEFINITE], gram = chain_product(zeros(type, batch, n, n), 1, tla_transposed(a), a);
    cl_kernel kernel = build_kernel(ctx, source_of("forms_prelude.h", "local_operands.cl", NULL),
                                    type == TLA_F32 ? "-DBITS=32" : "-DBITS=64", "solve_in_local_memory");
    for (const group_shape *shape = shapes; shape < shapes + count; shape++) {
        trying("work-groups of %zu x %zu", shape->x, shape->y);
        const tla_array z = copy_of(expected.at[SQUARE_B]), info = new_info(batch), g = new_like(a);
        const argument arguments[] = {{.array = &a}, {.array = &z}, {.array = &info}, {.array = &g}};
        assert_true(run_kernel(ctx, kernel, batch, *shape, arguments, COUNT(arguments)));
        assert_same_bits("info", info, expected.at[INFO]);
        assert_contract(ctx, "z", z, expected.at[COLUMNS], n);
        assert_contract(ctx, "G", g, gram, n);
    }
    clReleaseKernel(kernel);
}
