#include "programs.h"

static tla_array operand(const problem *p, const char *name) { return p->at[index_named(p, name)]; }

void check_newton_step(tla_context *ctx, int64_t batch, int64_t n, const group_shape *shapes, size_t count) {
    const problem solve = solved_on_host(mixed_problem(SOLVE, TLA_F64, (problem_size){batch, n, n, 1, 0}));
    const tla_lu_factor f = new_lu_factor(TLA_F64, batch, n);
    const problem lu = solved_on_host((problem){LU, {f.a, f.piv, f.info, operand(&solve, "a")}});
    cl_kernel kernel = build_kernel(ctx, source_of("newton_step.cl", NULL), NULL, "newton_step");
    for (const group_shape *shape = shapes; shape < shapes + count; shape++) {
        trying("work-groups of %zu x %zu", shape->x, shape->y);
        const tla_array a = copy_of(operand(&solve, "a")), x = copy_of(operand(&solve, "b"));
        const tla_array pivots = new_like(operand(&lu, "f->piv")), info = new_info(batch);
        const argument arguments[] = {
            {.array = &a}, {.array = &pivots}, {.array = &info}, {.array = &x}, {.value = (cl_int)n}};
        const bool fits = run_kernel(ctx, kernel, batch, *shape, arguments, COUNT(arguments));
        if (!fits && shape->x * shape->y > 256) continue;  // which a device need not allow
        assert_true(fits);
        assert_same_bits("the pivots", pivots, operand(&lu, "f->piv"));
        assert_same_bits("info", info, operand(&lu, "f->info"));
        assert_contract(ctx, "the factor", a, operand(&lu, "f->a"), n);
        assert_contract(ctx, "the step", x, operand(&solve, "x"), n);
    }
    clReleaseKernel(kernel);
}

void check_local_operands(tla_context *ctx, tla_type type, int64_t batch, const group_shape *shapes, size_t count) {
    const int64_t n = 21;  // as in the kernel
    const problem expected = solved_on_host(mixed_problem(LOWER_SOLVE, type, (problem_size){batch, n, n, 1, 0}));
    const tla_array a = operand(&expected, "l"),
                    gram = chain_product(zeros(type, batch, n, n), 1, tla_transposed(a), a);
    cl_kernel kernel = build_kernel(ctx, source_of("forms_prelude.h", "local_operands.cl", NULL),
                                    type == TLA_F32 ? "-DBITS=32" : "-DBITS=64", "solve_in_local_memory");
    for (const group_shape *shape = shapes; shape < shapes + count; shape++) {
        trying("work-groups of %zu x %zu", shape->x, shape->y);
        const tla_array z = copy_of(operand(&expected, "y")), info = new_info(batch), g = new_like(a);
        const argument arguments[] = {{.array = &a}, {.array = &z}, {.array = &info}, {.array = &g}};
        assert_true(run_kernel(ctx, kernel, batch, *shape, arguments, COUNT(arguments)));
        assert_same_bits("info", info, operand(&expected, "info"));
        assert_contract(ctx, "z", z, operand(&expected, "z"), n);
        assert_contract(ctx, "G", g, gram, n);
    }
    clReleaseKernel(kernel);
}
