// kernel.h from plain C: every routine in its global, local and one-thread forms.
#include <teamla/kernel.h>

#include "programs.h"

static void team_forms(tla_context *ctx, tla_type type) {
    const problem_size sizes[] = {{2, 1, 1, 1},   {4, 7, 5, 1},     {4, 64, 16, 19},
                                  {4, 65, 19, 3}, {2, 129, 37, 40}, {1, 70, 67, 2}};
    FOR_EACH (size, sizes) check_forms(ctx, team_forms_in_c(type), type, *size);
}

static void lane_forms(tla_context *ctx, tla_type type) {
    for (int64_t n = 1; n <= TLA_LANE_MAX_N; n++)
        check_forms(ctx, lane_forms_in_c(type), type, (problem_size){4, n + n % 5, n, 1 + n % 6});
}

// The batches are shorter and longer than a vector, and no multiple of one.
static void wide_forms(tla_context *ctx, tla_type type) {
    const problem_size sizes[] = {{1, 1, 1, 1}, {3, 4, 3, 2}, {19, 8, 8, 1}, {11, 15, 9, 5}, {5, 37, 32, 34}};
    FOR_EACH (size, sizes) check_forms(ctx, wide_forms_in_c(), type, *size);
}

static void team_tools_in_float(tla_context *ctx, tla_type type) {
    (void)type;
    check_tools(ctx, (tools_program){tools_in_c}, TLA_F32, INT64_MAX);
}

static void scratch_sizes(tla_context *ctx, tla_type type) {
    (void)ctx, (void)type;
    assert_int_equal(tla_qr_work_size(64, 10), 11);
    assert_int_equal(tla_qr_work_size(65, 10), 21);
    assert_int_equal(tla_qr_work_size(INT64_C(1) << 32, TLA_MAX_N), (INT64_C(1) << 38) + 1);
    assert_int_equal(tla_eigh_work_size(10), 104);
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST(team_forms), TEST(lane_forms), TEST_IN_DOUBLE(wide_forms),
                               TEST_IN_DOUBLE(team_tools_in_float), TEST_IN_DOUBLE(scratch_sizes)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
