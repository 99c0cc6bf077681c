// The cooperative code at sizes that Oclgrind can afford. CTest reads what Oclgrind prints; here results are compared.
// The cases named small_* run only when asked for, as they also go through its much slower check for uninitialised
// values. The seed draws every second case.
#include <string.h>

#include "mixtures.h"
#include "programs.h"

static const launch odd_team = {"a team of 3", TLA_LAUNCH_TEAM, 3}, full_team = {"a team of 32", TLA_LAUNCH_TEAM, 32};
static const launch shared_teams = {"several teams of 3", TLA_LAUNCH_SHARED, 3};

// Oclgrind keeps a released buffer's record of written bytes for the next buffer, and then reports reads that are
// sound. A new context has no such records.
static void compare_problem_apart(problem p, launch how) {
    tla_context *own = open_device(NULL);
    compare_launches(own, p, &how, 1);
    tla_close(own);
}

static void compare_apart(routine r, tla_type type, problem_size size, launch how) {
    compare_problem_apart(mixed_problem(r, type, size), how);
}

static void check_shared(tla_type type, int64_t n) {
    const routine some[] = {LU, LU_INVERSE, SOLVE, CHOLESKY, QR, BLOCK_SUM};
    FOR_EACH (r, some) compare_apart(*r, type, (problem_size){1, n, n, 1}, shared_teams);
}

static void check_form(tla_context *ctx, tla_type type, api_form form, problem_size size) {
    assert_ok(tla_set_team_size(ctx, full_team.team));
    const forms_program program = build_forms(ctx, form, ALL_SUITES, type, (group_shape){3, 1});
    check_forms(ctx, program, type, size);
    clReleaseKernel(program.kernel);
}

static void small_global_forms(tla_context *ctx, tla_type type) {
    check_form(ctx, type, GLOBAL_FORM, (problem_size){1, 10, 9, 2});
}

// Two panels, and several levels of merges.
static void small_divide_and_conquer(tla_context *ctx, tla_type type) {
    (void)ctx;
    compare_apart(TRIDIAGONAL, type, (problem_size){1, 18, 18, 1}, odd_team);
    compare_apart(routine_named("eigh_values"), type, (problem_size){1, 18, 18, 1}, odd_team);
}

static void small_graded_matrices(tla_context *ctx, tla_type type) {
    (void)ctx;
    compare_problem_apart(graded_problem(TRIDIAGONAL, type, (problem_size){1, 9, 9, 1}), shared_teams);
    compare_problem_apart(graded_problem(routine_named("svd_bidiagonal"), type, (problem_size){1, 9, 9, 1}), odd_team);
}

// Two slices, rows that the teams share and rows that one reduces, and merges of which they share only the last.
static void shared_eigensolvers(tla_context *ctx, tla_type type) {
    (void)ctx;
    compare_apart(TRIDIAGONAL, type, (problem_size){1, 35, 35, 1}, shared_teams);
    compare_apart(JACOBI, type, (problem_size){1, 9, 9, 1}, shared_teams);
}

// Two slices of the right-hand sides, and two of the matrix.
static void shared_gradients(tla_context *ctx, tla_type type) {
    (void)ctx;
    const char *const names[] = {"upper_solve_backward", "lu_solve_backward", "cho_solve_backward", "cholesky_backward",
                                 "lu_logdet_backward",   "eigh_backward",     "svd_backward"};
    FOR_EACH (name, names) compare_apart(routine_named(*name), type, (problem_size){1, 35, 35, 33}, shared_teams);
}

// Two panels or more, with a slice for each of several teams.
static void symmetric_problems(tla_context *ctx, tla_type type) {
    compare_routines(ctx, "ldl ldl_solve ldl_solve_backward cholesky_downdate", type, (problem_size){1, 37, 37, 9},
                     &full_team, 1);
    compare_apart(routine_named("ldl"), type, (problem_size){1, 69, 69, 1}, shared_teams);
    compare_apart(routine_named("ldl_solve_backward"), type, (problem_size){1, 35, 35, 33}, shared_teams);
    compare_apart(routine_named("generalized_tridiagonal"), type, (problem_size){1, 35, 35, 1}, shared_teams);
}

// Two stretches of rows, narrow and by blocks.
static void bands(tla_context *ctx, tla_type type) {
    (void)ctx;
    const char *const names[] = {"solve_banded_backward", "solve_block_tridiagonal_spd_backward"};
    FOR_EACH (name, names) {
        compare_apart(routine_named(*name), type, (problem_size){1, 72, 66, 1}, shared_teams);
        compare_apart(routine_named(*name), type, (problem_size){1, 106, 66, 1}, odd_team);
    }
}

// These have lanes, but no one-thread form.
static void small_gradient_lanes(tla_context *ctx, tla_type type) {
    const launch lanes = {"lanes in teams of 3", TLA_LAUNCH_LANE, 3};
    (void)ctx;
    FOR_ROUTINES (r)
        if (strstr(routine_at(r)->name, "_backward")) compare_apart(r, type, (problem_size){5, 3, 2, 2}, lanes);
}

static void small_shared(tla_context *ctx, tla_type type) {
    (void)ctx;
    check_shared(type, 9);
}

static void small_lanes(tla_context *ctx, tla_type type) {
    const launch lanes = {"lanes in teams of 3", TLA_LAUNCH_LANE, 3};
    (void)ctx;
    FOR_ROUTINES (r)
        if (routine_at(r)->lane_form || !routine_at(r)->team_form)
            compare_apart(r, type, (problem_size){5, 3, 2, 2}, lanes);
}

// Matrices that move to scratch and back, step after step.
static void ragged_batches(tla_context *ctx, tla_type type) {
    const problem_size sizes[] = {{35, 3, 2, 2, 0}, {2, 4, 3, 1, 0}, {3, 10, 9, 2, 0}};
    const launch launches[] = {odd_team, {"lanes in teams of 3", TLA_LAUNCH_LANE, 3}};
    (void)ctx;
    FOR_EACH (how, launches) {
        tla_context *own = open_device(NULL);
        assert_true(use_launch(own, *how, 2));
        const mixture *x = new_mixture(SOLVE, type, sizes, COUNT(sizes), BY_COLUMNS, true);
        assert_ok(run(own, &x->call));
        assert_mixture_solved(x);
        tla_close(own);
    }
}

static void teams(tla_context *ctx, tla_type type) {
    compare_routines(ctx, NULL, type, (problem_size){4, 10, 9, 1}, &odd_team, 1);
    compare_routines(ctx,
                     "lu lu_solve lu_solve_t lu_inverse solve cholesky cholesky_lower cho_solve solve_spd upper_solve "
                     "qr qr_solve qr_gram_solve lstsq eigh_tridiagonal eigh_values block_sum block_sum_weighted "
                     "qr_pivoted svd_bidiagonal",
                     type, (problem_size){1, 66, 34, 3}, &full_team, 1);
}

static void a_complex_sample(tla_context *ctx, tla_type type) {
    sample_routines(ctx, 12);
    compare_routines(ctx, NULL, type, (problem_size){1, 21, 19, 3}, &odd_team, 1);
}

// Two blocks, and a slice of columns for each of several teams.
static void shared_blocks(tla_context *ctx, tla_type type) {
    (void)ctx;
    check_shared(type, 69);
}

static void panel_too_tall_for_local_memory(tla_context *ctx, tla_type type) {
    compare_routines(ctx, "qr qr_solve lstsq", type, (problem_size){1, 390, 9, 1}, &full_team, 1);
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

static void small_team_tools(tla_context *ctx, tla_type type) {
    assert_ok(tla_set_team_size(ctx, full_team.team));
    tools_program program = build_tools(ctx, type, "");
    program.shape = (group_shape){3, 1};
    check_tools(ctx, program, type, 200);
    clReleaseKernel(program.kernel);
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
                               TEST_IN_DOUBLE(small_graded_matrices),
                               TEST_IN_DOUBLE(small_shared),
                               TEST_IN_DOUBLE(small_lanes),
                               TEST_IN_DOUBLE(small_gradient_lanes),
                               TEST_IN_DOUBLE(ragged_batches),
                               TEST_IN_DOUBLE(small_team_tools),
                               TEST_IN_DOUBLE(teams),
                               TEST_IN(IN_COMPLEX_DOUBLE, a_complex_sample),
                               TEST_IN_DOUBLE(shared_blocks),
                               TEST_IN_DOUBLE(shared_eigensolvers),
                               TEST_IN_DOUBLE(shared_gradients),
                               TEST_IN_DOUBLE(symmetric_problems),
                               TEST_IN_DOUBLE(panel_too_tall_for_local_memory),
                               TEST_IN_DOUBLE(cholesky_in_place),
                               TEST_IN_DOUBLE(users_kernels),
                               TEST_IN_DOUBLE(bands)};
    test_case drawn[COUNT(cases)];
    size_t count = 0;
    FOR_EACH (test, cases)
        if (has_turn(test - cases, 2)) drawn[count++] = *test;
    if (argc == 1) cmocka_set_skip_filter("small_*");
    return run_cases(drawn, count, argc, argv);
}
