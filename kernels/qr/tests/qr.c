// QR and least squares.
#include <lapacke.h>
#include <string.h>

#include "oracle.h"

typedef struct {
    int64_t m, n;
} shape;

static const shape shapes[] = {{1, 1},   {2, 1},   {2, 2},   {3, 2},   {5, 3},    {10, 5},   {32, 6},
                               {10, 10}, {50, 13}, {50, 50}, {65, 33}, {129, 67}, {131, 131}};
static const int64_t right_hand_sides[] = {1, 2, 15};

// Factors into a new array and in place, which must agree.
static tla_qr_factor factor(tla_context *ctx, tla_array a) {
    const tla_qr_factor f = new_qr_factor(type_of(a), a.batch, a.rows, a.cols);
    const tla_qr_factor in_place = {copy_of(a), new_like(f.tau), new_like(f.info)};
    assert_ok(tla_qr(ctx, &f, &a));
    assert_ok(tla_qr(ctx, &in_place, &in_place.a));
    assert_same_bits("the factor in place", in_place.a, f.a);
    assert_same_bits("tau in place", in_place.tau, f.tau);
    return f;
}

// Q'C, by LAPACK's ormqr from our factor.
static tla_array q_transposed_times(tla_qr_factor f, tla_array c) {
    const tla_array a = converted(f.a, TLA_F64), tau = converted(f.tau, TLA_F64);
    const tla_array result = new_array(TLA_F64, a.batch, c.rows, c.cols);
    assign(result, c);
    for (int64_t m = 0; m < a.batch; m++)
        assert_int_equal(LAPACKE_dormqr(LAPACK_ROW_MAJOR, 'L', 'T', (int)c.rows, (int)c.cols, (int)a.cols,
                                        address_of(a, m, 0, 0), (int)a.cols, address_of(tau, m, 0, 0),
                                        address_of(result, m, 0, 0), (int)c.cols),
                         0);
    return result;
}

static void check_factor(tla_qr_factor f, tla_array a) {
    const double unit = (double)a.rows * roundoff_of(type_of(a));
    const tla_array unit_matrix = identity(TLA_F64, a.rows), qt = q_transposed_times(f, unit_matrix);
    const tla_array error = minus(q_transposed_times(f, a), triangle_of(f.a, UPPER, 0));
    for (int64_t m = 0; m < a.batch; m++)
        assert_below("the ratio of Q'A - R", one_norm(matrices_of(error, m, 1)) / one_norm(matrices_of(a, m, 1)) / unit,
                     LINEAR_THRESHOLD);
    assert_ratio("Q'Q - I", times(qt, tla_transposed(qt)), unit_matrix, unit, LINEAR_THRESHOLD);
}

// Solves from the factor and in one call, which must agree and keep their inputs.
static tla_array solve(tla_context *ctx, tla_qr_factor f, tla_array a, tla_array b) {
    const tla_array x = new_array(type_of(a), a.batch, a.cols, b.cols), old_b = copy_of(b);
    assert_ok(tla_qr_solve(ctx, &f, &b, &x));
    assert_same_bits("B afterwards", b, old_b);
    check_one_call(ctx, tla_lstsq, a, b, x, f.info);
    return x;
}

static void lapack_types(tla_context *ctx, tla_type type) {
    enum { NEARLY_SINGULAR_TYPE = 5 };  // its condition is 0.2 / eps, so its columns are dependent to within rounding
    FOR_EACH (s, shapes) {
        start_size(ctx, s->n);
        const tla_array a = geqrf_types(type, s->m, s->n);
        const tla_qr_factor f = factor(ctx, a);
        assert_all("info", f.info, 0);
        check_factor(f, a);
        for (int64_t m = 0; m < a.batch; m++) {
            const tla_array one = matrices_of(a, m, 1);
            const tla_qr_factor own = {matrices_of(f.a, m, 1), matrices_of(f.tau, m, 1), matrices_of(f.info, m, 1)};
            if (m == NEARLY_SINGULAR_TYPE) continue;
            FOR_EACH (k, right_hand_sides) {
                const tla_array b = converted(times(one, random_array(type, 1, s->n, *k)), type);
                assert_solves("AX - B", one, solve(ctx, own, one, b), b);
            }
        }
    }
}

// One matrix of condition 2, so that LAPACK's factor and solution must be close to ours.
static void compare_with_lapack(tla_context *ctx, tla_type type, shape s, int64_t k) {
    start_size(ctx, s.n);
    const int m = (int)s.m, n = (int)s.n;
    const double tolerance = 50 * sqrt((double)(s.m * s.n)) * epsilon_of(type);
    const tla_array a = latms(type, m, n, (latms_recipe){'N', GEOMETRIC, 2, 1, m, n}), b = random_array(type, 1, m, k);
    const tla_qr_factor f = factor(ctx, a);
    const tla_array theirs = converted(a, TLA_F64), tau = new_array(TLA_F64, 1, n, 1), x = converted(b, TLA_F64);
    assert_int_equal(LAPACKE_dgeqrf(LAPACK_ROW_MAJOR, m, n, theirs.data, n, tau.data), 0);
    assert_close("the factor", f.a, theirs, tolerance);
    assert_close("tau", f.tau, tau, tolerance);
    assign(theirs, a);
    assert_int_equal(LAPACKE_dgels(LAPACK_ROW_MAJOR, 'N', m, n, (int)k, theirs.data, n, x.data, (int)k), 0);
    assert_close("X", solve(ctx, f, a, b), block_of(x, 0, 0, n, k), tolerance);

    const tla_array c = random_array(type, 1, n, k), y = new_like(c);
    assert_ok(tla_qr_gram_solve(ctx, &f, &c, &y));
    assert_solves("A'AY - C", times(tla_transposed(a), a), y, c);
    assert_ok(tla_qr_gram_solve(ctx, &f, &c, &c));
    assert_same_bits("Y in place", c, y);
}

static void agrees_with_lapack(tla_context *ctx, tla_type type) {
    FOR_EACH (s, shapes) compare_with_lapack(ctx, type, *s, 3);
    compare_with_lapack(ctx, type, (shape){301, 270}, 35);
    compare_with_lapack(ctx, type, (shape){20, 9}, 70);
}

static void tall_matrices(tla_context *ctx, tla_type type) {
    const shape tall[] = {{1000, 16}, {2500, 37}, {50021, 9}};
    FOR_EACH (s, tall) {
        start_size(ctx, s->n);
        const tla_array a = random_array(type, 1, s->m, s->n), b = random_array(type, 1, s->m, 2);
        const tla_array residual = minus(times(a, solve(ctx, factor(ctx, a), a, b)), b);
        const double unit = one_norm(a) * one_norm(b) / (double)s->m * (double)s->n * roundoff_of(type);
        assert_below("the ratio of A'(AX - B)", one_norm(times(tla_transposed(a), residual)) / unit, LINEAR_THRESHOLD);
    }
}

// Equal terms all round the same way, so their error would grow with the rows.
static tla_array repetitive(tla_type type, int64_t m, int64_t n) {
    const tla_array a = new_array(type, 1, m, n);
    FOR_ENTRIES (a, one, i, j) put(a, one, i, j, j == 0 ? 0.1 : j == 1 ? (double)i / (double)m : i % j ? 0 : 0.7);
    return a;
}

static void assert_unit_gram(const char *what, tla_array q) {
    const tla_array wide = converted(q, TLA_F64);
    const double *entries = wide.data;
    for (int64_t j = 0; j < q.cols; j++)
        for (int64_t other = 0; other <= j; other++) {
            long double error = j == other ? -1 : 0;
            for (int64_t i = 0; i < q.rows; i++)
                error += (long double)entries[i * q.cols + j] * entries[i * q.cols + other];
            assert_below(what, (double)fabsl(error), 40 * epsilon_of(type_of(q)));
        }
}

static void errors_do_not_grow_with_the_rows(tla_context *ctx, tla_type type) {
    const shape tall[] = {{200003, 3}, {40001, 11}, {20011, 35}};
    FOR_EACH (s, tall) {
        start_size(ctx, s->n);
        const tla_array a = repetitive(type, s->m, s->n), q = new_like(a), order = new_array(TLA_I32, 1, s->n, 1);
        const tla_qr_factor f = new_qr_factor(type, 1, s->m, s->n);
        assert_ok(tla_qr(ctx, &f, &a));
        assert_ok(tla_qr_q(ctx, &f, &q));
        assert_unit_gram("Q'Q - I", q);
        if (!is_host(ctx)) continue;  // the rest would cost a device further builds
        assert_ok(tla_qr_pivoted(ctx, &f, &order, &a));
        assert_ok(tla_qr_q(ctx, &f, &q));
        assert_unit_gram("Q'Q - I with pivoting", q);
        assert_ok(tla_svd(ctx, &a, &f.tau, &q, NULL, &f.info, TLA_SVD_AUTO));
        assert_unit_gram("U'U - I", q);
    }
}

static void zero_column_fails_alone(tla_context *ctx, tla_type type) {
    FOR_EACH (s, shapes) {
        start_size(ctx, s->n);
        const tla_array a = random_array(type, 3, s->m, s->n);
        const int64_t column = s->n / 2;
        fill(block_of(matrices_of(a, 1, 1), 0, column, s->m, 1), 0);
        const tla_array b = converted(times(a, random_array(type, 3, s->n, 2)), type);
        const tla_qr_factor f = factor(ctx, a);
        assert_values("info", f.info, (const double[]){0, (double)column + 1, 0});
        assert_true(get(f.tau, 1, column, 0) == 0);
        const tla_array x = solve(ctx, f, a, b), y = random_array(type, 3, s->n, 2);
        assert_ok(tla_qr_gram_solve(ctx, &f, &y, &y));
        assert_all("X of the failed factor", matrices_of(x, 1, 1), 0);
        assert_all("Y of the failed factor", matrices_of(y, 1, 1), 0);
        for (int64_t m = 0; m < 3; m += 2)
            assert_solves("a neighbour", matrices_of(a, m, 1), matrices_of(x, m, 1), matrices_of(b, m, 1));
    }
}

static void assert_nan(const char *what, tla_array x) {
    FOR_ENTRIES (x, m, i, j)
        if (!isnan(get(x, m, i, j))) fail_with("%s has %g in matrix %d", what, get(x, m, i, j), (int)m);
}

// Each column has a unit of its own. In the odd matrices the last but one is a combination of the first four, whose
// terms nearly cancel if `closeness` is small.
static tla_array with_dependent_columns(tla_type type, int64_t batch, shape s, double closeness) {
    const tla_array a = random_array(TLA_F64, batch, s.m, s.n);
    for (int64_t m = 0; m < batch; m++) {
        for (int64_t j = 0; j < s.n; j++) put(a, m, j, j, sqrt((double)s.m) * 2);
        for (int64_t i = 0; i < s.m; i++) {
            if (m % 2) put(a, m, i, s.n - 2, get(a, m, i, 1) + (m % 4 == 1 ? 1 : -1) * get(a, m, i, 3));
            for (int64_t j = 1; j < 4; j += 2) put(a, m, i, j, get(a, m, i, j - 1) + closeness * get(a, m, i, j));
        }
    }
    FOR_ENTRIES (a, m, i, j) put(a, m, i, j, get(a, m, i, j) * pow(1000, (double)((j + m) % 7 - 3)));
    return converted(a, type);
}

static void check_dependence(tla_context *ctx, tla_array a, bool with_gradient) {
    const tla_type type = type_of(a);
    const tla_array b = random_array(type, a.batch, a.rows, 2), x = new_array(type, a.batch, a.cols, 2);
    const tla_array fused = new_like(x), y = random_array(type, a.batch, a.cols, 2), info = new_info(a.batch);
    const tla_array da = zeros(type, a.batch, a.rows, a.cols), db = zeros(type, a.batch, a.rows, 2);
    const tla_qr_factor f = new_qr_factor(type, a.batch, a.rows, a.cols);
    assert_ok(tla_qr(ctx, &f, &a));
    assert_ok(tla_qr_solve(ctx, &f, &b, &x));
    assert_ok(tla_lstsq(ctx, &a, &b, &fused, &info));
    if (with_gradient) assert_ok(tla_lstsq_backward(ctx, &a, &b, &fused, &y, &da, &db));
    assert_ok(tla_qr_gram_solve(ctx, &f, &y, &y));
    assert_all("the factor's info", f.info, 0);
    for (int64_t m = 0; m < a.batch; m++) {
        assert_all("info", matrices_of(info, m, 1), m % 2 ? (double)a.cols - 1 : 0);
        if (m % 2 == 0) {
            assert_same_bits("X in one call", matrices_of(fused, m, 1), matrices_of(x, m, 1));
            assert_true(isfinite(get(x, m, 0, 0) + get(y, m, 0, 0) + get(da, m, 0, 0) + get(db, m, 0, 0)));
            continue;
        }
        assert_all("X in one call", matrices_of(fused, m, 1), 0);
        assert_nan("X", matrices_of(x, m, 1));
        assert_nan("Y", matrices_of(y, m, 1));
        if (!with_gradient) continue;
        assert_nan("dA", matrices_of(da, m, 1));
        assert_nan("dB", matrices_of(db, m, 1));
    }
    const tla_array shared = matrices_of(a, 1, 1);
    assert_ok(tla_lstsq(ctx, &shared, &b, &fused, &info));
    assert_all("the info of a shared A", info, (double)a.cols - 1);
}

// Elsewhere than on the host, other launches and the gradient would cost further builds.
static void dependent_columns_are_reported(tla_context *ctx, tla_type type) {
    const launch launches[] = {tuned_launch, team_launch, lane_launch, shared_launch};
    const shape some[] = {{10, 10}, {9, 6}, {70, 8}, {67, 35}, {531, 523}};
    FOR_EACH (s, some) {
        if (s->n > 100 ? SANITIZED : s->n <= 8 && !is_host(ctx)) continue;
        start_size(ctx, s->n);
        const double closenesses[] = {1, sqrt(epsilon_of(type))};
        FOR_EACH (closeness, closenesses) {
            const tla_array a = with_dependent_columns(type, s->n > 100 ? 2 : 21, *s, *closeness);
            FOR_EACH (how, launches)
                if ((how == launches || is_host(ctx)) && use_launch(ctx, *how, s->n))
                    check_dependence(ctx, a, is_host(ctx));
        }
    }
}

// Constant columns have the worst rounding errors.
static void constant_columns_are_dependent(tla_context *ctx, tla_type type) {
    const int64_t heights[] = {9, 16, 33, 64, 1001};
    FOR_EACH (rows, heights) {
        start_size(ctx, 9);
        const tla_array a = random_array(type, 50, *rows, 9), b = random_array(type, 1, *rows, 1);
        const tla_array x = new_array(type, a.batch, 9, 1), info = new_info(a.batch);
        for (int64_t m = 0; m < a.batch; m++)
            for (int64_t j = 0; j < 9; j += 8) fill(block_of(matrices_of(a, m, 1), 0, j, *rows, 1), random_uniform());
        assert_ok(tla_lstsq(ctx, &a, &b, &x, &info));
        assert_all("info", info, 9);
    }
}

static void wide_matrix_is_refused(tla_context *ctx, tla_type type) {
    const tla_array a = random_array(type, 1, 17, 29);
    const tla_qr_factor f = new_qr_factor(type, 1, 17, 29);
    assert_int_equal(tla_qr(ctx, &f, &a), TLA_INVALID_ARGUMENT);
    assert_true(strstr(tla_last_error(), "17") && strstr(tla_last_error(), "29"));
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST(lapack_types),
                               TEST(agrees_with_lapack),
                               TEST(tall_matrices),
                               TEST(errors_do_not_grow_with_the_rows),
                               TEST(zero_column_fails_alone),
                               TEST(dependent_columns_are_reported),
                               TEST(constant_columns_are_dependent),
                               TEST(wide_matrix_is_refused)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
