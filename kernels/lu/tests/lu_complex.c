// What is special to complex LU: its pivots, its divisions, and where it conjugates.
#include "oracle.h"

#include <lapacke.h>

static void in_each_launch(tla_context *ctx, tla_type type, void check(tla_context *, tla_type)) {
    const launch launches[] = {lane_launch, team_launch, shared_launch};
    FOR_EACH (how, launches) {
        assert_true(use_launch(ctx, *how, 2));
        check(ctx, type);
    }
}

static tla_lu_factor factor(tla_context *ctx, tla_array a) {
    const tla_lu_factor f = new_lu_factor(type_of(a), a.batch, a.rows);
    assert_ok(tla_lu(ctx, &f, &a));
    assert_all("info", f.info, 0);
    return f;
}

static void check_against_zgetrf(tla_context *ctx, tla_type type) {
    const int sizes[] = {3, 7, 30, 70};
    FOR_EACH (n, sizes) {
        const tla_array a = random_array(type, 1, *n, *n), expected = converted(a, TLA_C128);
        const tla_array pivots = new_array(TLA_I32, 1, *n, 1);
        assert_int_equal(LAPACKE_zgetrf(LAPACK_ROW_MAJOR, *n, *n, expected.data, *n, pivots.data), 0);
        const tla_lu_factor f = factor(ctx, a);
        for (int j = 0; j < *n; j++) assert_int_equal(get(f.piv, 0, j, 0) + 1, get(pivots, 0, j, 0));
        assert_close("LU", f.a, expected, 50 * *n * epsilon_of(type));
    }
}

// Row 1 has the largest |re| + |im|, row 0 the largest modulus, and row 2 ties with row 1.
static void check_pivot_order(tla_context *ctx, tla_type type) {
    const double scales[] = {1, largest_of(type) / 7, real_type(type) == TLA_F32 ? 0x1p-140 : 0x1p-1060};
    FOR_EACH (s, scales) {
        const tla_array a =
            COMPLEX_MATRIX(3, 3, *s * (6 + 2 * I), 1, 0, *s * (4 - 4.25 * I), 0, 0, *s * (4.25 + 4 * I), 0, 1);
        assert_int_equal(get(factor(ctx, a).piv, 0, 0, 0), 1);
    }
}

// The squares of these entries overflow, or vanish.
static void check_extreme_divisions(tla_context *ctx, tla_type type) {
    const int exponent = real_type(type) == TLA_F32 ? 100 : 1000;
    const double scales[] = {ldexp(1, exponent), ldexp(1, -exponent)};
    FOR_EACH (s, scales) {
        const tla_array a = COMPLEX_MATRIX(2, 2, *s * (3 + 4 * I), 0, *s * 5 * I, *s);
        const tla_array b = COMPLEX_MATRIX(2, 1, *s * (3 + 4 * I), *s * 6 * I), x = new_like(b), info = new_info(1);
        assert_ok(tla_solve(ctx, &a, &b, &x, &info));
        assert_all("info", info, 0);
        assert_close("X", x, COMPLEX_MATRIX(2, 1, 1, I), 8 * epsilon_of(type));
    }
}

static void check_determinant(tla_context *ctx, tla_type type) {
    const tla_lu_factor f = factor(ctx, COMPLEX_MATRIX(2, 2, 1 + I, 1, 0, 2 * I));
    const tla_array det = new_array(type, 1, 1, 1), sign = new_like(det), da = zeros(type, 1, 2, 2);
    const tla_array logarithm = new_array(real_type(type), 1, 1, 1), one = identity(real_type(type), 1);
    assert_ok(tla_lu_det(ctx, &f, &det));
    assert_complex_values("det", det, COMPLEX_VALUES(-2 + 2 * I));
    assert_ok(tla_lu_logdet(ctx, &f, &sign, &logarithm));
    assert_close("the sign", sign, COMPLEX_MATRIX(1, 1, (-1 + I) / sqrt(2)), 2 * epsilon_of(type));
    assert_below("log |det|'s error", fabs(get(logarithm, 0, 0, 0) - log(8) / 2), 4 * epsilon_of(type));
    assert_ok(tla_lu_logdet_backward(ctx, &f, &one, &da));
    assert_complex_values("dA", da, COMPLEX_VALUES((1 + I) / 2, 0, (1 - I) / 4, I / 2));
}

// A sum with a zero term would turn some of these zeros positive.
static void check_failed_gradient(tla_context *ctx, tla_type type) {
    const tla_lu_factor f = factor(ctx, random_array(type, 1, 2, 2));
    const tla_array x = random_array(type, 1, 2, 1);
    const tla_array given = COMPLEX_MATRIX(2, 2, CMPLX(-0.0, -0.0), CMPLX(-0.0, 0), CMPLX(0, -0.0), 1);
    const tla_array da = copy_of(given);
    fill(f.info, 1);
    assert_ok(tla_lu_solve_backward(ctx, &f, &x, &x, &da, NULL));
    assert_same_bits("dA", da, given);
}

static void factor_is_lapacks(tla_context *ctx, tla_type type) { in_each_launch(ctx, type, check_against_zgetrf); }
static void pivots_go_by_both_parts(tla_context *ctx, tla_type type) { in_each_launch(ctx, type, check_pivot_order); }
static void divisions_keep_the_range(tla_context *ctx, tla_type type) {
    in_each_launch(ctx, type, check_extreme_divisions);
}
static void determinant_and_its_gradient(tla_context *ctx, tla_type type) {
    in_each_launch(ctx, type, check_determinant);
}
static void failure_adds_nothing(tla_context *ctx, tla_type type) { in_each_launch(ctx, type, check_failed_gradient); }

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN_COMPLEX(factor_is_lapacks), TEST_IN_COMPLEX(pivots_go_by_both_parts),
                               TEST_IN_COMPLEX(divisions_keep_the_range), TEST_IN_COMPLEX(determinant_and_its_gradient),
                               TEST_IN_COMPLEX(failure_adds_nothing)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
