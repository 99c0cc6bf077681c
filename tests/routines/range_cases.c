// Small inputs at the ends of the range, of kinds that have broken other libraries. Each goes through every launch,
// and through the kernel API's team forms as plain C.
#include "programs.h"

// One way to run a routine. One that has no team form goes through the host API.
typedef struct {
    tla_context *ctx;
    const forms_program *form;
} way;

static problem solved(way how, tla_type type, problem p) {
    if (how.form && routine_at(p.routine)->team_form) return solved_in_form(how.ctx, *how.form, type, &p);
    assert_ok(run(how.ctx, &p));
    return p;
}

static problem qr_of(way how, tla_array a, int info) {
    const tla_qr_factor f = new_qr_factor(type_of(a), 1, a.rows, a.cols);
    const problem p = solved(how, type_of(a), (problem){QR, {f.a, f.tau, f.info, a}});
    assert_all("info", p.at[2], info);
    return p;
}

// A stored R that cannot hold its bits is a failure, with this info. tla_lstsq stores none, and is right even then.
static void check_least_squares(way how, tla_array a, tla_array b, tla_array expected, int stored_info) {
    const tla_type type = type_of(a);
    const problem f = qr_of(how, a, stored_info);
    const problem apart = solved(how, type, (problem){QR_SOLVE, {f.at[0], f.at[1], f.at[2], b, new_like(expected)}});
    if (stored_info)
        assert_all("x from the failed factor", apart.at[4], 0);
    else
        assert_close("x from the factor", apart.at[4], expected, 16 * epsilon_of(type));
    const problem fused = solved(how, type, (problem){LSTSQ, {a, b, new_like(expected), new_info(1)}});
    assert_all("tla_lstsq's info", fused.at[3], 0);
    assert_close("tla_lstsq's x", fused.at[2], expected, 16 * epsilon_of(type));
}

static void least_squares_of_deep_subnormals(way how, tla_type type) {
    const double s = type == TLA_F32 ? 0x1p-139 : 0x1p-1055;
    check_least_squares(how, MATRIX(3, 2, s, s, s, 2 * s, s, 3 * s), MATRIX(3, 1, 3 * s, 5 * s, 7 * s),
                        MATRIX(2, 1, 1, 2), 1);
}

static void mean_near_overflow(way how, tla_type type) {
    const double large = type == TLA_F32 ? 0x1p126 : 0x1p1022;
    const tla_array ones = new_array(type, 1, 16, 1), b = new_like(ones);
    fill(ones, 1);
    fill(b, large);
    check_least_squares(how, ones, b, MATRIX(1, 1, large), 0);
}

static void diagonal_of_the_largest_value(way how, tla_type type) {
    const double m = largest_of(type), q = 0.25;
    check_least_squares(how, MATRIX(3, 3, m, q, q, q, m, q, q, q, m), MATRIX(3, 1, m, m / 2, m / 4),
                        MATRIX(3, 1, 1, 0.5, 0.25), 0);
}

// The reflector's sign is that of the head, as in LAPACK's geqrf.
static void negative_zero_heads_a_column(way how, tla_type type) {
    const problem f = qr_of(how, MATRIX(3, 2, -0.0, 1, 3, 2, 4, 5), 0);
    assert_close("R's first row", block_of(f.at[0], 0, 0, 1, 2), MATRIX(1, 2, 5, 5.2), 4 * epsilon_of(type));
}

// Substitution overflows on the way to -s, as LAPACK's does. That must show.
static void overflow_on_the_way_to_an_inverse(way how, tla_type type) {
    const double s = type == TLA_F32 ? 0x1p70 : 0x1p600;
    const tla_lu_factor f = new_lu_factor(type, 1, 2);
    const problem lu = solved(how, type, (problem){LU, {f.a, f.piv, f.info, MATRIX(2, 2, s, s, 0, 1 / s)}});
    const problem p = solved(how, type, (problem){LU_INVERSE, {lu.at[0], lu.at[1], lu.at[2], new_like(f.a)}});
    assert_values("the inverse", p.at[3], (const double[]){1 / s, -INFINITY, 0, s});
}

// No term is skipped for being zero, so the inverse is what solving for the identity gives.
static void infinity_in_a_sound_factor(way how, tla_type type) {
    const int64_t n = 256;
    const tla_lu_factor f = {identity(type, n), new_array(TLA_I32, 1, n, 1), new_info(1)};
    FOR_ENTRIES (f.piv, m, i, j) put(f.piv, m, i, j, (double)i);
    fill(f.info, 0);
    put(f.a, 0, 1, 0, INFINITY);
    const problem solve = solved_on_host((problem){LU_SOLVE, {f.a, f.piv, f.info, identity(type, n), new_like(f.a)}});
    const problem inverse = solved(how, type, (problem){LU_INVERSE, {f.a, f.piv, f.info, new_like(f.a)}});
    assert_same_bits("the inverse", inverse.at[3], solve.at[4]);
}

static void check_case_everywhere(tla_context *ctx, tla_type type, void (*check)(way, tla_type), int64_t n) {
    const launch launches[] = {
        tuned_launch, team_launch, lane_launch, shared_launch, {"a team of 32", TLA_LAUNCH_TEAM, 32}};
    require_same_bits(ctx, type);
    FOR_EACH (how, launches)
        if (use_launch(ctx, *how, n)) check((way){ctx, NULL}, type);
    const forms_program form = team_forms_in_c(type);
    if (is_host(ctx)) check((way){ctx, &form}, type);
}

static void deep_subnormals(tla_context *ctx, tla_type type) {
    check_case_everywhere(ctx, type, least_squares_of_deep_subnormals, 2);
}

static void near_overflow(tla_context *ctx, tla_type type) {
    check_case_everywhere(ctx, type, mean_near_overflow, 1);
    check_case_everywhere(ctx, type, diagonal_of_the_largest_value, 3);
}

static void negative_zero(tla_context *ctx, tla_type type) {
    check_case_everywhere(ctx, type, negative_zero_heads_a_column, 2);
}

static void inverse_overflows(tla_context *ctx, tla_type type) {
    check_case_everywhere(ctx, type, overflow_on_the_way_to_an_inverse, 2);
}

static void inverse_skips_no_term(tla_context *ctx, tla_type type) {
    check_case_everywhere(ctx, type, infinity_in_a_sound_factor, 256);
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST(deep_subnormals), TEST(near_overflow), TEST(negative_zero), TEST(inverse_overflows),
                               TEST(inverse_skips_no_term)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
