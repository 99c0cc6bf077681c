// What is special to complex Cholesky: where it conjugates, and that diagonals are real.
#include "oracle.h"

typedef tla_status factoriser(tla_context *, const tla_cholesky_factor *, const tla_array *);
typedef tla_status gradient(tla_context *, const tla_cholesky_factor *, const tla_array *, const tla_array *);

static void in_each_launch(tla_context *ctx, tla_type type, void check(tla_context *, tla_type)) {
    const launch launches[] = {lane_launch, team_launch, shared_launch};
    FOR_EACH (how, launches) {
        assert_true(use_launch(ctx, *how, 2));
        check(ctx, type);
    }
}

static tla_cholesky_factor factor(tla_context *ctx, factoriser *routine, tla_array a) {
    const tla_cholesky_factor f = new_cholesky_factor(type_of(a), a.batch, a.rows);
    assert_ok(routine(ctx, &f, &a));
    assert_all("info", f.info, 0);
    return f;
}

static void check_exact_factor(tla_context *ctx, tla_type type) {
    const tla_array a = COMPLEX_MATRIX(2, 2, 4, 2 - 2 * I, 2 + 2 * I, 11);
    assert_complex_values("L", factor(ctx, tla_cholesky, a).l, COMPLEX_VALUES(2, 0, 1 + I, 3));
    assert_complex_values("L of conj A", factor(ctx, tla_cholesky_lower, tla_transposed(a)).l,
                          COMPLEX_VALUES(2, 0, 1 - I, 3));
}

static void check_unread_diagonal(tla_context *ctx, tla_type type) {
    factoriser *const routines[] = {tla_cholesky, tla_cholesky_lower, tla_cholesky_from};
    const int64_t sizes[] = {3, 19, 70};
    FOR_EACH (n, sizes) {
        const tla_array a = random_spd(type, 2, *n), poisoned = copy_of(a);
        FOR_ENTRIES (a, m, i, j)
            if (i == j) put_complex(poisoned, m, i, i, CMPLX(get(a, m, i, i), m ? NAN : 3));
        FOR_EACH (routine, routines) {
            const tla_array l = factor(ctx, *routine, poisoned).l;
            assert_same_bits("L", l, factor(ctx, *routine, a).l);
            for (int64_t j = 0; j < *n; j++) assert_true(cimag(get_complex(l, 1, j, j)) == 0);
        }
    }
}

// VV' has the factor [[2, 0], [1 + i, 3]], whatever phase each column of V has.
static void check_update_from_zero(tla_context *ctx, tla_type type) {
    const tla_cholesky_factor f = {zeros(type, 1, 2, 2), new_info(1)};
    const tla_array v = COMPLEX_MATRIX(2, 2, 2 * I, 0, -1 + I, -3 * I);
    assert_ok(tla_cholesky_from(ctx, &f, &f.l));
    assert_ok(tla_cholesky_update(ctx, &f, &v, TLA_ADD));
    assert_all("info", f.info, 0);
    assert_complex_values("L", f.l, COMPLEX_VALUES(2, 0, 1 + I, 3));
}

// The loss is the real inner product of L with dL, and A moves in a direction that is not Hermitian.
static void check_slope(tla_context *ctx, tla_type type, factoriser *forward, gradient *backward) {
    const int64_t n = 11;
    const double step = cbrt(epsilon_of(type));
    const tla_array a = random_spd(type, 1, n), direction = random_array(type, 1, n, n);
    const tla_array dl = triangle_of(random_array(type, 1, n, n), LOWER, 0), da = zeros(type, 1, n, n);
    const tla_cholesky_factor f = factor(ctx, forward, a);
    assert_ok(backward(ctx, &f, &dl, &da));
    const tla_array ahead = factor(ctx, forward, converted(minus(a, scaled(direction, -step)), type)).l;
    const tla_array behind = factor(ctx, forward, converted(minus(a, scaled(direction, step)), type)).l;
    const long double slope = inner_product(dl, minus(ahead, behind)) / (2 * step);
    assert_below("the slope's error", (double)fabsl(inner_product(da, direction) - slope), 50 * step * step);
    for (int64_t j = 0; j < n; j++) assert_true(cimag(get_complex(da, 0, j, j)) == 0);
}

static void check_gradients(tla_context *ctx, tla_type type) {
    check_slope(ctx, type, tla_cholesky, tla_cholesky_backward);
    check_slope(ctx, type, tla_cholesky_lower, tla_cholesky_lower_backward);
}

static void exact_factor(tla_context *ctx, tla_type type) { in_each_launch(ctx, type, check_exact_factor); }
static void imaginary_diagonal_is_not_read(tla_context *ctx, tla_type type) {
    in_each_launch(ctx, type, check_unread_diagonal);
}
static void update_drops_phases(tla_context *ctx, tla_type type) { in_each_launch(ctx, type, check_update_from_zero); }
static void gradients_match_differences(tla_context *ctx, tla_type type) { in_each_launch(ctx, type, check_gradients); }

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN_COMPLEX(exact_factor), TEST_IN_COMPLEX(imaginary_diagonal_is_not_read),
                               TEST_IN_COMPLEX(update_drops_phases), TEST_IN_COMPLEX(gradients_match_differences)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
