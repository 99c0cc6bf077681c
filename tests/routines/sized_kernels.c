// The lane shape has a kernel for each n up to 8, and each number of right-hand sides. Each costs a build, so every
// routine runs each n once: in one of the two profiles and precisions.
#include "comparisons.h"

enum { LARGEST_UNROLLED = 8 };

// use_launch would refuse these sizes.
static void compare_lanes(tla_context *ctx, routine r, tla_type type, int64_t team, int64_t n, int64_t k) {
    if (!is_chosen(r) || team > device_of(ctx).max_team_size) return;
    assert_ok(tla_set_team_size(ctx, team));
    assert_ok(tla_set_launch_shape(ctx, TLA_LAUNCH_LANE));
    trying("%s in lanes, n = %d, k = %d, team %d", routine_at(r)->name, (int)n, (int)k, (int)team);
    const problem p = mixed_problem(r, type, (problem_size){37, n + n % 3 * 20, n, k});  // more than a team takes
    const problem expected = solved_on_twin(p);
    assert_ok(run(ctx, &p));
    assert_same_results(ctx, &p, &expected);
    release_arrays();
}

// The four take turns, and each routine starts with another. k takes each of its values once.
static void compare_every_size(tla_context *ctx, tla_type type, int64_t team) {
    const int turn = (type == TLA_F32) + 2 * (team > 0);
    FOR_ROUTINES (r)
        for (int64_t n = 1 + (turn + r) % 4; n <= LARGEST_UNROLLED; n += 4)
            compare_lanes(ctx, r, type, team, n, 1 + (5 * n + 4) % 8);
}

static void long_every_size_in_vectors(tla_context *ctx, tla_type type) { compare_every_size(ctx, type, 0); }
static void long_every_size_in_teams(tla_context *ctx, tla_type type) { compare_every_size(ctx, type, 32); }

// Matrices that pass through local memory in several strips, with and without a remainder.
static void several_strips(tla_context *ctx, tla_type type) {
    compare_lanes(ctx, LU, type, 32, 8, 1);
    compare_lanes(ctx, SOLVE, type, 32, 7, 3);
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST(several_strips), TEST(long_every_size_in_vectors), TEST(long_every_size_in_teams)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
