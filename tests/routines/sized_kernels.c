// The lane shape has kernels for each n up to 8: on a CPU for square problems with one right-hand side, and in the GPU
// profile for each number of those. A driver builds each one, so it gets a sample.
#include "comparisons.h"

enum { LARGEST_UNROLLED = 8, BATCH = 37 };  // more than a team takes

// use_launch would refuse these sizes.
static void compare_lanes(tla_context *ctx, routine r, tla_type type, int64_t team, problem_size size) {
    if (!is_chosen(r) || team > device_of(ctx).max_team_size) return;
    assert_ok(tla_set_team_size(ctx, team));
    assert_ok(tla_set_launch_shape(ctx, TLA_LAUNCH_LANE));
    trying("%s in lanes, %d x %d, k = %d, team %d", routine_at(r)->name, (int)size.m, (int)size.n, (int)size.k,
           (int)team);
    const problem p = mixed_problem(r, type, size), expected = solved_on_host(p);
    assert_ok(run(ctx, &p));
    assert_same_results(ctx, &p, &expected);
    release_arrays();
}

// Some kernels are built only up to 4, so each routine gets one of those sizes and one of the others. A product is
// square when k is n.
static void every_size_in_vectors(tla_context *ctx, tla_type type) {
    FOR_ROUTINES (r)
        for (int64_t n = 1; n <= LARGEST_UNROLLED; n++) {
            if (!is_drawn(ctx, suite_of(r) + n + (n > 4) * 4 * (type == TLA_F32), n > 4 ? 8 : 4)) continue;
            const problem_size sizes[] = {{BATCH, n, n, 1}, {BATCH, n, n, n}, {BATCH, n + n % 3 * 20, n, 1 + n % 3}};
            FOR_EACH (size, sizes) compare_lanes(ctx, r, type, 0, *size);
        }
}

// k takes each of its values once.
static void every_size_in_teams(tla_context *ctx, tla_type type) {
    require_opencl(ctx);
    FOR_ROUTINES (r)
        for (int64_t n = 1; n <= LARGEST_UNROLLED; n++)
            if (is_drawn(ctx, r + 9 * n, 144))
                compare_lanes(ctx, r, type, 32, (problem_size){BATCH, n + n % 3 * 20, n, 1 + (5 * n + 4) % 8});
}

// Matrices that pass through local memory in several strips, with and without a remainder.
static void several_strips(tla_context *ctx, tla_type type) {
    require_opencl(ctx);
    compare_lanes(ctx, LU, type, 32, (problem_size){BATCH, 8, 8, 1});
    compare_lanes(ctx, SOLVE, type, 32, (problem_size){BATCH, 7, 7, 3});
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN_ALL_TYPES(every_size_in_vectors), TEST_IN_BOTH_DOUBLES(every_size_in_teams),
                               TEST_IN_BOTH_DOUBLES(several_strips)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
