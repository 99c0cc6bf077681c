// The cooperative code at sizes that Oclgrind can afford. CTest reads what Oclgrind prints; here results are compared.
// The cases named small_* also go through its much slower check for uninitialised values.
#include <string.h>

#include "programs.h"

static const launch odd_team = {"a team of 3", TLA_LAUNCH_TEAM, 3}, full_team = {"a team of 32", TLA_LAUNCH_TEAM, 32};
static const launch shared_teams = {"several teams of 3", TLA_LAUNCH_SHARED, 3};

// Oclgrind keeps a released buffer's record of written bytes for the next buffer, and then reports reads that are
// sound. A new context has no such records.
static tla_context *renewed(tla_context *old, launch how, int64_t n) {
    tla_close(old);
    tla_context *ctx = open_device(NULL);
    assert_true(use_launch(ctx, how, n));
    return ctx;
}

static void check_shared(tla_type type, int64_t n) {
    const operands problem = new_problem(type, (problem_size){1, n, n, 1}), expected = run_on_twin(LU, problem);
    const tla_lu_factor lu = new_lu_factor(type, 1, n);
    const tla_cholesky_factor cholesky = new_cholesky_factor(type, 1, n);
    const tla_qr_factor qr = new_qr_factor(type, 1, n, n);
    const tla_array inverse = new_like(lu.a), x = new_like(problem.at[SQUARE_B]), g = new_like(lu.a);
    tla_context *ctx = NULL;
    assert_ok(tla_lu(ctx = renewed(ctx, shared_teams, n), &lu, &problem.at[GENERAL]));
    assert_ok(tla_lu_inverse(ctx = renewed(ctx, shared_teams, n), &lu, &inverse));
    assert_ok(
        tla_solve(ctx = renewed(ctx, shared_teams, n), &problem.at[GENERAL], &problem.at[SQUARE_B], &x, &lu.info));
    assert_ok(tla_cholesky(ctx = renewed(ctx, shared_teams, n), &cholesky, &problem.at[DEFINITE]));
    assert_ok(tla_qr(ctx = renewed(ctx, shared_teams, n), &qr, &problem.at[TALL]));
    assert_ok(tla_block_sum(ctx = renewed(ctx, shared_teams, n), &problem.at[TALL], &problem.at[TALL], &g, NULL));
    tla_close(ctx);
    assert_same_bits("LU", lu.a, expected.at[FACTOR]);
    assert_same_bits("the inverse", inverse, expected.at[INVERSE]);
    assert_same_bits("X", x, expected.at[FUSED_X]);
    assert_same_bits("L", cholesky.l, run_on_twin(CHOLESKY, problem).at[FACTOR]);
    assert_same_bits("QR", qr.a, run_on_twin(QR, problem).at[FACTOR]);
    assert_same_bits("G", g, run_on_twin(SUMS, problem).at[SQUARE]);
}

static void check_form(tla_context *ctx, tla_type type, api_form form, problem_size size) {
    assert_ok(tla_set_team_size(ctx, full_team.team));
    const forms_program program = build_forms(ctx, form, type, (group_shape){3, 1});
    check_forms(ctx, program, new_problem(type, size));
    clReleaseKernel(program.kernel);
}

static void small_global_forms(tla_context *ctx, tla_type type) {
    check_form(ctx, type, GLOBAL_FORM, (problem_size){1, 10, 9, 2});
}

// Two leaves, and so a merge.
static void small_divide_and_conquer(tla_context *ctx, tla_type type) {
    (void)ctx;
    tla_context *own = renewed(NULL, odd_team, 18);
    compare_launches(own, TRIDIAGONAL, new_problem(type, (problem_size){1, 18, 18, 1}), &odd_team, 1);
    tla_close(own);
}

static void small_shared(tla_context *ctx, tla_type type) {
    (void)ctx;
    check_shared(type, 9);
}

static void small_lanes(tla_context *ctx, tla_type type) {
    const launch lanes = {"lanes in teams of 3", TLA_LAUNCH_LANE, 3};
    const operands problem = new_problem(type, (problem_size){5, 3, 2, 2});
    (void)ctx;
    tla_context *own = NULL;
    for (enum family family = 0; family < LANE_FAMILIES; family++)
        compare_launches(own = renewed(own, lanes, 2), family, problem, &lanes, 1);
    tla_close(own);
}

static void teams(tla_context *ctx, tla_type type) {
    const operands small = new_problem(type, (problem_size){4, 10, 9, 1});
    const operands blocked = new_problem(type, (problem_size){1, 66, 34, 3});
    for (enum family family = 0; family < FAMILIES; family++) {
        compare_launches(ctx, family, small, &odd_team, 1);
        if (family != JACOBI && family < PRODUCTS) compare_launches(ctx, family, blocked, &full_team, 1);
    }
}

// Two blocks, and a slice of columns for each of several teams.
static void shared_blocks(tla_context *ctx, tla_type type) {
    (void)ctx;
    check_shared(type, 69);
}

static void panel_too_tall_for_local_memory(tla_context *ctx, tla_type type) {
    compare_launches(ctx, QR, new_problem(type, (problem_size){1, 390, 9, 1}), &full_team, 1);
}

static void cholesky_in_place(tla_context *ctx, tla_type type) {
    assert_true(use_launch(ctx, (launch){"a team of 64", TLA_LAUNCH_TEAM, 64}, 96));
    check_cholesky_in_place(ctx, type);
}

static void users_kernels(tla_context *ctx, tla_type type) {
    const group_shape shape = {5, 3};
    assert_ok(tla_set_team_size(ctx, 32));
    check_newton_step(ctx, 2, 11, &shape, 1);
    check_local_operands(ctx, type, 2, &shape, 1);
    check_form(ctx, type, LOCAL_FORM, (problem_size){1, 10, 9, 2});
}

// Shows that Oclgrind is looking, and that CTest knows its reports.
static void deliberate_race(tla_context *ctx, tla_type type) {
    const tla_array x = new_array(type, 1, 1, 1);
    cl_kernel kernel =
        build_kernel(ctx, "__kernel void race(__global double *x) { *x = get_local_id(0); }", NULL, "race");
    assert_true(run_kernel(ctx, kernel, 1, (group_shape){2, 1}, &(argument){.array = &x}, 1));
    clReleaseKernel(kernel);
}

int main(int argc, char **argv) {
    const test_case race = TEST_IN_DOUBLE(deliberate_race);
    if (argc > 1 && strcmp(argv[1], "--race") == 0) return run_cases(&race, 1, 1, argv);
    const test_case cases[] = {TEST_IN_DOUBLE(small_global_forms),
                               TEST_IN_DOUBLE(small_divide_and_conquer),
                               TEST_IN_DOUBLE(small_shared),
                               TEST_IN_DOUBLE(small_lanes),
                               TEST_IN_DOUBLE(teams),
                               TEST_IN_DOUBLE(shared_blocks),
                               TEST_IN_DOUBLE(panel_too_tall_for_local_memory),
                               TEST_IN_DOUBLE(cholesky_in_place),
                               TEST_IN_DOUBLE(users_kernels)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
