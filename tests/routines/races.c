// The cooperative code at sizes that Oclgrind can afford. CTest reads what Oclgrind prints; here results are compared.
#include <string.h>

#include "programs.h"

static const launch odd_team = {"a team of 5", TLA_LAUNCH_TEAM, 5}, full_team = {"a team of 32", TLA_LAUNCH_TEAM, 32};

static void compare_families(tla_context *ctx, tla_type type, problem_size size, launch how) {
    const operands problem = new_problem(type, size);
    for (enum family family = 0; family < (how.shape == TLA_LAUNCH_LANE ? LANE_FAMILIES : FAMILIES); family++)
        if (family != JACOBI || size.n < 20) compare_launches(ctx, family, problem, &how, 1);
}

static void teams(tla_context *ctx, tla_type type) {
    compare_families(ctx, type, (problem_size){4, 10, 9, 1}, odd_team);
    compare_families(ctx, type, (problem_size){1, 67, 35, 9}, full_team);
}

static void shared_shape(tla_context *ctx, tla_type type) {
    const launch how = {"several teams of 5", TLA_LAUNCH_SHARED, 5};
    compare_families(ctx, type, (problem_size){1, 40, 35, 33}, how);
}

static void lane_shape(tla_context *ctx, tla_type type) {
    compare_families(ctx, type, (problem_size){11, 3, 2, 1}, (launch){"lanes in teams of 8", TLA_LAUNCH_LANE, 8});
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
    check_newton_step(ctx, 4, 19, &shape, 1);
    check_local_operands(ctx, type, 4, &shape, 1);
    const forms_program program = build_forms(ctx, LOCAL_FORM, type, shape);
    check_forms(ctx, program, new_problem(type, (problem_size){2, 13, 11, 2}));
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
    const test_case cases[] = {TEST_IN_DOUBLE(teams),
                               TEST_IN_DOUBLE(shared_shape),
                               TEST(lane_shape),
                               TEST_IN_DOUBLE(panel_too_tall_for_local_memory),
                               TEST_IN_DOUBLE(cholesky_in_place),
                               TEST_IN_DOUBLE(users_kernels)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
