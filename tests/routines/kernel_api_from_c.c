// kernel.h from plain C: every routine in its global, local and one-thread forms.
#include <teamla/kernel.h>

#include "programs.h"

static void team_forms(tla_context *ctx, tla_type type) {
    const problem_size sizes[] = {{2, 1, 1, 1},   {4, 7, 5, 1},     {4, 64, 16, 19},
                                  {4, 65, 19, 3}, {2, 129, 37, 40}, {1, 70, 67, 2}};
    FOR_EACH (size, sizes) check_forms(ctx, team_forms_in_c(type), type, *size);
}

static void lane_forms(tla_context *ctx, tla_type type) {
    for (int64_t n = 1; n <= TLA_LANE_MAX_N; n += is_complex(type) && n > 7 ? 6 : 1)
        check_forms(ctx, lane_forms_in_c(type), type, (problem_size){4, n + n % 5, n, 1 + n % 6});
}

// The batches are shorter and longer than a vector, and no multiple of one.
static void wide_forms(tla_context *ctx, tla_type type) {
    const problem_size sizes[] = {{1, 1, 1, 1}, {3, 4, 3, 2}, {19, 8, 8, 1}, {11, 15, 9, 5}, {5, 37, 32, 34}};
    FOR_EACH (size, sizes) check_forms(ctx, wide_forms_in_c(type), type, *size);
}

static void team_tools_in_float(tla_context *ctx, tla_type type) {
    (void)type;
    check_tools(ctx, (tools_program){tools_in_c}, TLA_F32, INT64_MAX);
}

static void wrong_shapes_are_named(tla_context *ctx, tla_type type) { check_misfits(ctx, team_forms_in_c(type), type); }

static void wrong_shapes_are_described(tla_context *ctx, tla_type type) {
    (void)ctx, (void)type;
    start_capture();
    misfit_tools_in_c();
    assert_string_equal(end_capture(),
                        "tla_team_dot_f32: b is 2 x 3, but must be m x n, which is 3 x 2\n"
                        "tla_team_transpose_f32: to is 3 x 2, but must be n x m, which is 2 x 3\n"
                        "tla_team_copy_f32: to is 2 x 3, but must be m x n, which is 3 x 2\n"
                        "tla_team_copy_to_local_f32: to is 3 x 2, but must be m x n, which is 2 x 3\n"
                        "tla_team_copy_from_local_f32: to is 3 x 3, but must be m x n, which is 3 x 2\n"
                        "tla_team_block_sum_to_local_f32: g is 3 x 2, but must be n x k, which is 2 x 3\n"
                        "tla_team_matmul_glg_f32: b is 3 x 2, but must be n x k, which is 2 x 2\n"
                        "tla_team_matmul_lgl_f32: b is 2 x 3, but must be k x n, which is 2 x 2\n"
                        "tla_team_lower_solve_right_f32: y is 3 x 2, but must be k x n, which is 3 x 3\n"
                        "tla_team_upper_solve_right_f32: z is 3 x 2, but must be k x n, which is 2 x 3\n"
                        "tla_team_tri_lower_f32: b is 2 x 3, but must be n x k, which is 3 x 3\n"
                        "tla_team_qr_gram_solve_f32: f.a is 2 x 3, but 3 columns need at least 3 rows\n"
                        "tla_team_qr_q_f32: q is 2 x 3, but 3 columns need at least 3 rows\n");
}

static void scratch_sizes(tla_context *ctx, tla_type type) {
    (void)ctx, (void)type;
    assert_int_equal(tla_qr_work_size(64, 10), 11);
    assert_int_equal(tla_qr_work_size(65, 10), 21);
    assert_int_equal(tla_qr_work_size(INT64_C(1) << 32, TLA_MAX_N), (INT64_C(1) << 38) + 1);
    assert_int_equal(tla_eigh_work_size(10), 104);
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN(IN_REAL | IN_COMPLEX_DOUBLE, team_forms),
                               TEST_IN(IN_REAL | IN_COMPLEX_FLOAT, lane_forms),
                               TEST_IN_BOTH_DOUBLES(wide_forms),
                               TEST_IN_DOUBLE(team_tools_in_float),
                               TEST_IN(IN_REAL | IN_COMPLEX_DOUBLE, wrong_shapes_are_named),
                               TEST_IN_DOUBLE(wrong_shapes_are_described),
                               TEST_IN_DOUBLE(scratch_sizes)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
