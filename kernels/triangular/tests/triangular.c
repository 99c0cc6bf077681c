// Solves with a triangle that no factorisation has checked.
#include "oracle.h"

static const int64_t sizes[] = {1, 2, 3, 5, 10, 13, 50, 67, 131};
static const int64_t right_hand_sides[] = {1, 2, 15};
static const triangle triangles[] = {LOWER, UPPER};

// Solves into a new array and in place, with NaN in the other triangle.
static tla_array solve(tla_context *ctx, tla_array t, triangle part, tla_array y, tla_array info) {
    const tla_array poisoned = triangle_of(t, part, NAN), z = new_like(y), in_place = copy_of(y);
    assert_ok((part == LOWER ? tla_lower_solve : tla_upper_solve)(ctx, &poisoned, &y, &z, &info));
    assert_ok((part == LOWER ? tla_lower_solve : tla_upper_solve)(ctx, &poisoned, &in_place, &in_place, &info));
    assert_same_bits("Z in place", in_place, z);
    return z;
}

static void check_ratios(tla_context *ctx, tla_array t, triangle part, int64_t k) {
    const tla_array truth = random_array(type_of(t), t.batch, t.rows, k), info = new_info(t.batch);
    const tla_array y = converted(times(t, truth), type_of(t)), z = solve(ctx, t, part, y, info);
    assert_all("info", info, 0);
    assert_solves("TZ - Y", t, z, y);
    assert_near_solution("Z's error", t, z, truth);
}

static void lapack_types(tla_context *ctx, tla_type type) {
    FOR_EACH (n, sizes) {
        start_size(ctx, *n);
        const tla_array l = lower_triangular_types(type, *n);
        FOR_EACH (k, right_hand_sides) {
            check_ratios(ctx, l, LOWER, *k);
            check_ratios(ctx, tla_transposed(l), UPPER, *k);
        }
    }
}

static void each_entry_is_one_chain(tla_context *ctx, tla_type type) {
    const int64_t shapes[][2] = {{2, 1}, {13, 1}, {13, 18}, {31, 4}, {70, 70}, {275, 1}, {275, 19}};
    for (size_t i = 0; i < COUNT(shapes); i++) {
        const int64_t n = shapes[i][0], k = shapes[i][1];
        start_size(ctx, n);
        const tla_array t = random_spd(type, 2, n), y = random_array(type, 2, n, k), info = new_info(2);
        for (int64_t j = 0; j < n; j += 3) put(t, 1, j, j, -get(t, 1, j, j));
        FOR_EACH (part, triangles)
            assert_contract(ctx, "Z", solve(ctx, t, *part, y, info), chain_substitute(t, *part, y), n);
    }
}

static void first_bad_diagonal_is_reported(tla_context *ctx, tla_type type) {
    const double bad[] = {0, -0.0, -INFINITY, NAN};
    FOR_EACH (n, sizes) {
        start_size(ctx, *n);
        const tla_array t = random_spd(type, COUNT(bad), *n), y = random_array(type, t.batch, *n, 3);
        const tla_array info = new_info(t.batch), expected = new_info(t.batch);
        for (int64_t m = 0; m < t.batch; m++) {
            const int64_t column = random_below(*n);
            put(t, m, *n - 1, *n - 1, 0);
            put(t, m, column, column, bad[m]);
            put(expected, m, 0, 0, (double)column + 1);
        }
        FOR_EACH (part, triangles) {
            assert_all("Z", solve(ctx, t, *part, y, info), 0);
            assert_same_bits("info", info, expected);
        }
    }
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST(lapack_types), TEST(each_entry_is_one_chain), TEST(first_bad_diagonal_is_reported)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
