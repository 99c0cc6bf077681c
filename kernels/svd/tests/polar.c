// The polar decomposition.
#include <lapacke.h>

#include "oracle.h"

static double determinant_of(tla_array a) {
    const int n = (int)a.rows;
    const tla_array lu = converted(a, TLA_F64), pivots = new_array(TLA_I32, 1, n, 1);
    LAPACKE_dgetrf(LAPACK_ROW_MAJOR, n, n, lu.data, n, pivots.data);
    double product = 1;
    for (int i = 0; i < n; i++) product *= get(lu, 0, i, i) * (get(pivots, 0, i, 0) == i + 1 ? 1 : -1);
    return product;
}

// H's trace is the largest that any such R gives: the sum of the singular values, or that with the last one negated.
static void check(tla_context *ctx, tla_array a, int proper) {
    const tla_array r = new_like(a), h = new_like(a), alone = copy_of(a), info = new_info(a.batch),
                    s = singular_values_of(a);
    const int64_t n = a.rows;
    const double unit = (double)n * epsilon_of(type_of(a));
    trying("n = %d, proper = %d", (int)n, proper);
    assert_ok(tla_polar(ctx, &a, &r, &h, &info, proper));
    assert_all("info", info, 0);
    assert_orthonormal("R'R - I", r);
    assert_ratio("RH - A", times(r, h), a, unit, SVD_THRESHOLD);
    assert_all("H' - H", minus(adjoint_of(h), h), 0);
    if (!is_complex(a.type)) assert_same_bits("H'", copy_of(tla_transposed(h)), h);
    assert_ok(tla_polar(ctx, &alone, &alone, NULL, &info, proper));
    assert_same_bits("R in place and without H", alone, r);
    for (int64_t m = 0; m < a.batch; m++) {
        const double largest = get(s, m, 0, 0), last = get(s, m, n - 1, 0);
        double shortfall = 0;
        for (int64_t i = 0; i < n; i++) shortfall += get(s, m, i, 0) - get(h, m, i, i);
        if (proper) assert_below("det R - 1", fabs(determinant_of(matrices_of(r, m, 1)) - 1), SVD_THRESHOLD * unit);
        if (proper && last > 0 && signbit(determinant_of(scaled(matrices_of(a, m, 1), 1 / largest))))
            shortfall -= 2 * last;
        assert_true(fabs(shortfall) <= SVD_THRESHOLD * unit * largest);
    }
}

static void lapack_types(tla_context *ctx, tla_type type) {
    const int64_t sizes[] = {1, 2, 3, 9, 32, 33};
    FOR_EACH (n, sizes) {
        start_size(ctx, *n);
        for (int proper = 0; proper < (is_complex(type) ? 1 : 2); proper++) {
            check(ctx, gesdd_types(type, *n, *n), proper);
            check(ctx, random_array(type, 21, *n, *n), proper);
        }
    }
}

// The cross-covariance of points in a plane has rank 2, and the rotation must still come back.
static void planar_point_sets(tla_context *ctx, tla_type type) {
    const int64_t batch = 500;
    const tla_array given = random_array(type, batch, 3, 3), rotation = new_like(given), found = new_like(given),
                    info = new_info(batch);
    assert_ok(tla_polar(ctx, &given, &rotation, NULL, &info, 1));
    const tla_array flat = random_array(type, batch, 3, 20);
    fill(block_of(flat, 2, 0, 1, 20), 0);
    const tla_array points = times(tla_transposed(rotation), flat), moved = times(rotation, points);
    const tla_array covariance = converted(times(moved, tla_transposed(points)), type);
    assert_ok(tla_polar(ctx, &covariance, &found, NULL, &info, 1));
    assert_all("info", info, 0);
    assert_close("R", found, rotation, 50 * epsilon_of(type));
}

// The largest singular value overflows, though no entry of H does.
static void near_overflow(tla_context *ctx, tla_type type) {
    const double x = largest_of(type) / 4;
    const tla_array a = array_of(type, 1, 2, 2, (const double[]){3 * x, 2 * x, 2 * x, 3 * x}), r = new_like(a),
                    h = new_like(a), info = new_info(1);
    assert_ok(tla_polar(ctx, &a, &r, &h, &info, 0));
    assert_close("R", r, identity(type, 2), 8 * epsilon_of(type));
    assert_close("H", h, a, 8 * epsilon_of(type));
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN_ALL_TYPES(lapack_types), TEST(planar_point_sets), TEST(near_overflow)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
