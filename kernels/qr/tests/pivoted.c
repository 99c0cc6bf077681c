// QR of any shape, with and without pivoting, and the products with its Q.
#include <lapacke.h>

#include "oracle.h"

static tla_qr_factor factor_for(tla_array a) {
    const int64_t r = a.rows < a.cols ? a.rows : a.cols;
    return (tla_qr_factor){new_like(a), new_array(type_of(a), a.batch, r, 1), new_info(a.batch)};
}

// The factor must be that of `a`, singular or not.
static void check_factor(tla_context *ctx, tla_qr_factor f, tla_array a) {
    const tla_type type = type_of(a);
    const double unit = (double)a.rows * epsilon_of(type);
    const tla_array q = new_array(type, a.batch, a.rows, a.rows), thin = new_array(type, a.batch, a.rows, f.tau.rows);
    assert_ok(tla_qr_q(ctx, &f, &q));
    assert_ok(tla_qr_q(ctx, &f, &thin));
    assert_orthonormal("Q'Q - I", q);
    assert_ratio("QR - A", times(q, triangle_of(f.a, UPPER, 0)), a, unit, LINEAR_THRESHOLD);
    assert_same_bits("Q's first columns", thin, block_of(q, 0, 0, thin.rows, thin.cols));
    for (int transposed = 0; transposed < 2; transposed++) {
        const tla_array b = random_array(type, a.batch, a.rows, transposed ? 3 : 37), x = copy_of(b);
        assert_ok(tla_qr_apply(ctx, &f, &x, &x, transposed));
        assert_ratio("the product with Q", x, times(transposed ? tla_transposed(q) : q, b), unit, LINEAR_THRESHOLD);
    }
}

// No later column may have more left than the one that was taken.
static void check_pivots(tla_array r) {
    const double slack = 1 + 8 * sqrt(epsilon_of(type_of(r)));
    for (int64_t m = 0; m < r.batch; m++)
        for (int64_t col = 1; col < r.cols; col++) {
            long double squares = 0;
            for (int64_t j = col < r.rows ? col : r.rows - 1; j >= 0; j--) {
                squares += (long double)get(r, m, j, col) * get(r, m, j, col);
                // A smaller remainder is rounding noise, and in a panel its size is known only roughly.
                const double noise = (double)r.rows * fabs(get(r, m, 0, 0)) * epsilon_of(type_of(r));
                if (!(sqrtl(squares) <= slack * fabs(get(r, m, j, j)) + noise))
                    fail_with("matrix %d: column %d has more left than column %d", (int)m, (int)col, (int)j);
            }
        }
}

static tla_array check_pivoted(tla_context *ctx, tla_array a) {
    const tla_qr_factor f = factor_for(a);
    const tla_array order = new_array(TLA_I32, a.batch, a.cols, 1), permuted = new_like(a),
                    taken = zeros(TLA_I32, a.batch, a.cols, 1);
    assert_ok(tla_qr_pivoted(ctx, &f, &order, &a));
    FOR_ENTRIES (order, m, j, one) {
        assert_in_range((int64_t)get(order, m, j, 0), 0, a.cols - 1);
        put(taken, m, (int64_t)get(order, m, j, 0), 0, 1);
    }
    assert_all("the columns that are taken", taken, 1);
    FOR_ENTRIES (a, m, i, j) put(permuted, m, i, j, get(a, m, i, (int64_t)get(order, m, j, 0)));
    check_factor(ctx, f, permuted);
    check_pivots(f.a);
    return order;
}

static void lapack_types(tla_context *ctx, tla_type type) {
    const int64_t shapes[][2] = {{1, 1},   {1, 5},   {5, 1},   {3, 3},   {10, 19},
                                 {70, 13}, {32, 32}, {33, 33}, {20, 75}, {SANITIZED ? 40 : 131, 67}};
    FOR_EACH (shape, shapes) {
        start_size(ctx, (*shape)[1]);
        use_launch(ctx, (*shape)[1] > 8 || is_host(ctx) ? tuned_launch : team_launch, (*shape)[1]);
        const tla_array a = gesdd_types(type, (*shape)[0], (*shape)[1]);
        const tla_qr_factor f = factor_for(a);
        assert_ok(tla_qr(ctx, &f, &a));
        check_factor(ctx, f, a);
        check_pivoted(ctx, a);
    }
}

static void whole_blocks_of_reflectors(tla_context *ctx, tla_type type) {
    if (SANITIZED) skip();
    const tla_array shapes[] = {random_array(type, 1, 301, 275), random_array(type, 1, 77, 1203)};
    FOR_EACH (a, shapes) {
        const tla_qr_factor f = factor_for(*a);
        assert_ok(tla_qr(ctx, &f, a));
        assert_all("info", f.info, 0);
        check_factor(ctx, f, *a);
        check_pivoted(ctx, *a);
    }
}

static void the_order_is_lapacks(tla_context *ctx, tla_type type) {
    const int sizes[] = {7, 50};
    FOR_EACH (n, sizes) {
        const tla_array a = random_array(type, 1, *n + 9, *n), theirs = zeros(TLA_I32, 1, *n, 1),
                        tau = new_array(TLA_F64, 1, *n, 1);
        assert_int_equal(
            LAPACKE_dgeqp3(LAPACK_ROW_MAJOR, *n + 9, *n, converted(a, TLA_F64).data, *n, theirs.data, tau.data), 0);
        assert_all("the places' difference, from 1 and from 0", minus(theirs, check_pivoted(ctx, a)), 1);
    }
}

static void ties_grading_and_cancellation(tla_context *ctx, tla_type type) {
    const double large = largest_of(type) / 8, small = least_normal(type), d = epsilon_of(type) / 1024;
    const double cases[][12] = {{0, 3, 0, 3, 0, 0, 0, 0, 3, /* order */ 0, 1, 2},
                                {small, 0, 0, 0, large, 0, 0, 0, 2 * small, /* order */ 1, 2, 0},
                                {1, 1, 1, 0, d, 0, 0, 0, 2 * d, /* order */ 0, 2, 1}};
    FOR_EACH (c, cases) assert_values("the order", check_pivoted(ctx, array_of(type, 1, 3, 3, *c)), *c + 9);
}

static void the_least_subnormals(tla_context *ctx, tla_type type) {
    if (!keeps_same_bits(ctx, type)) skip();
    const double normal = least_normal(type), t = type == TLA_F32 ? 0x1p-149 : 0x1p-1074;
    const tla_array a = array_of(type, 1, 3, 3, (const double[]){3 * t, 0, 0, 4 * t, 7 * t, 0, 0, 0, normal / 4});
    const tla_array order = new_array(TLA_I32, 1, 3, 1);
    const double diagonal[] = {normal / 4, 7 * t, 3 * t};
    const launch launches[] = {team_launch, lane_launch};
    FOR_EACH (how, launches) {
        if (!use_launch(ctx, *how, 3)) continue;
        const tla_qr_factor f = factor_for(a);
        assert_ok(tla_qr_pivoted(ctx, &f, &order, &a));
        assert_values("the order", order, (const double[]){2, 1, 0});
        for (int j = 0; j < 3; j++) assert_true(fabs(get(f.a, 0, j, j)) == diagonal[j]);
    }
}

// The squares of what is left of the last columns underflow, even beside a first row that is lifted.
static void faint_remainders(tla_context *ctx, tla_type type) {
    if (!keeps_same_bits(ctx, type)) skip();
    const double t = type == TLA_F32 ? 1e-37 : 1e-307;
    const tla_array wide = array_of(type, 1, 2, 3, (const double[]){1, 1, 1, 0, 0, t});
    const tla_array tall = array_of(type, 1, 4, 3, (const double[]){1, 1, 1, 0, 4.5 * t, 0, 0, 0, 3 * t, 0, 0, 4 * t});
    const launch launches[] = {team_launch, lane_launch};
    FOR_EACH (how, launches) {
        if (!use_launch(ctx, *how, 3)) continue;
        assert_values("the order", check_pivoted(ctx, wide), (const double[]){0, 2, 1});
        const tla_qr_factor f = factor_for(tall);
        const tla_array order = new_array(TLA_I32, 1, 3, 1);
        assert_ok(tla_qr_pivoted(ctx, &f, &order, &tall));
        assert_values("the order", order, (const double[]){0, 2, 1});
        assert_all("info", f.info, 0);
        const double diagonal[] = {1, 5 * t, 4.5 * t};
        for (int j = 0; j < 3; j++)
            assert_below("the diagonal's error", fabs(fabs(get(f.a, 0, j, j)) / diagonal[j] - 1), 4 * epsilon_of(type));
    }
}

// The info says that R cannot hold its last column, which is subnormal in the first matrix and too large in the second.
static void an_r_out_of_range_keeps_its_q(tla_context *ctx, tla_type type) {
    if (!keeps_same_bits(ctx, type)) skip();
    const double centres[] = {0, 0.5, 1, type == TLA_F32 ? 2.4 : 4.83};
    const tla_array a = new_array(type, 2, 50, 4), q = new_like(a), order = new_array(TLA_I32, 2, 4, 1);
    FOR_ENTRIES (a, m, i, j)
        put(a, m, i, j, m == 1 && j == 3 ? largest_of(type) : exp(-pow((double)i / 49 - centres[j], 2) / 0.02));
    const launch launches[] = {team_launch, lane_launch};
    FOR_EACH (how, launches)
        for (int pivots = 0; pivots < 2 && use_launch(ctx, *how, 4); pivots++) {
            const tla_qr_factor f = factor_for(a);
            assert_ok(pivots ? tla_qr_pivoted(ctx, &f, &order, &a) : tla_qr(ctx, &f, &a));
            assert_values("info", f.info, (const double[]){4, pivots ? 1 : 4});
            assert_ok(tla_qr_q(ctx, &f, &q));
            assert_orthonormal("Q'Q - I", q);
        }
}

static void a_factor_that_is_not_finite_has_no_q(tla_context *ctx, tla_type type) {
    const tla_array a = random_array(type, 3, 9, 12), q = new_array(type, 3, 9, 9), x = random_array(type, 3, 9, 2);
    const tla_qr_factor f = factor_for(a);
    put(a, 0, 2, 1, NAN);
    put(a, 1, 0, 11, INFINITY);
    fill(block_of(matrices_of(a, 2, 1), 0, 0, 9, 1), 0);
    put(a, 2, 3, 4, NAN);
    assert_ok(tla_qr(ctx, &f, &a));
    assert_values("info", f.info, (const double[]){2, 12, 1});
    assert_ok(tla_qr_q(ctx, &f, &q));
    assert_ok(tla_qr_apply(ctx, &f, &x, &x, 1));
    assert_all("Q", q, 0);
    assert_all("X", x, 0);
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST(lapack_types),
                               TEST(whole_blocks_of_reflectors),
                               TEST(the_order_is_lapacks),
                               TEST(ties_grading_and_cancellation),
                               TEST(the_least_subnormals),
                               TEST(faint_remainders),
                               TEST(an_r_out_of_range_keeps_its_q),
                               TEST(a_factor_that_is_not_finite_has_no_q)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
