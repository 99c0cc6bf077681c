// Minimum-norm least squares.
#include <lapacke.h>

#include "oracle.h"

typedef struct {
    tla_array x, rank, info;
} solution;

static solution solve(tla_context *ctx, tla_array a, tla_array b, double cutoff) {
    const solution s = {new_array(type_of(a), a.batch, a.cols, b.cols), new_info(a.batch), new_info(a.batch)};
    trying("%d x %d with a cutoff of %g", (int)a.rows, (int)a.cols, cutoff);
    assert_ok(tla_lstsq_min_norm(ctx, &a, &b, cutoff, &s.x, &s.rank, &s.info));
    return s;
}

// The matrices have no singular value near the cutoff.
static void compare_with_gelsd(tla_context *ctx, tla_array a, tla_array b, double cutoff) {
    const int rows = (int)a.rows, n = (int)a.cols, k = (int)b.cols, longer = rows > n ? rows : n;
    const solution ours = solve(ctx, a, b, cutoff);
    const tla_type exact = is_complex(a.type) ? TLA_C128 : TLA_F64;
    const double rcond = cutoff < 0 ? 1e-5 : cutoff;
    assert_all("info", ours.info, 0);
    for (int64_t m = 0; m < a.batch; m++) {
        const tla_array copy = for_lapack(matrices_of(a, m, 1)), x = for_lapack(zeros(exact, 1, longer, k)),
                        s = new_array(TLA_F64, 1, longer, 1);
        assign(block_of(x, 0, 0, rows, k), matrices_of(b, m, 1));
        int rank = 0;
        assert_int_equal(
            is_complex(exact)
                ? LAPACKE_zgelsd(LAPACK_COL_MAJOR, rows, n, k, copy.data, rows, x.data, longer, s.data, rcond, &rank)
                : LAPACKE_dgelsd(LAPACK_COL_MAJOR, rows, n, k, copy.data, rows, x.data, longer, s.data, rcond, &rank),
            0);
        assert_all("the rank", matrices_of(ours.rank, m, 1), rank);
        const double condition = rank ? get(s, 0, 0, 0) / get(s, 0, rank - 1, 0) : 1;
        assert_close("x, against LAPACK's", matrices_of(ours.x, m, 1), block_of(x, 0, 0, n, k),
                     LINEAR_THRESHOLD * condition * condition * epsilon_of(type_of(a)));
    }
}

// Products of small integers have exactly their rank, from 0 to full, so lanes differ in the way that they take.
static void every_rank_and_shape(tla_context *ctx, tla_type type) {
    const int64_t shapes[][3] = {{1, 1, 1},   {3, 3, 2},   {2, 7, 1},   {100, 5, 3}, {12, 12, 11},
                                 {13, 13, 9}, {29, 17, 1}, {31, 40, 2}, {50, 33, 1}, {SANITIZED ? 35 : 90, 150, 5}};
    FOR_EACH (shape, shapes) {
        const int64_t rows = (*shape)[0], n = (*shape)[1], r = rows < n ? rows : n;
        start_size(ctx, n);
        const tla_array a = zeros(type, 6, rows, n), b = random_array(type, 6, rows, (*shape)[2]);
        for (int64_t m = 1; m < a.batch; m++) {
            const int64_t rank = m == 1 ? 1 : (r * m + 4) / 5;
            const tla_array factors[] = {random_array(type, 1, rows, rank), random_array(type, 1, n, rank)};
            FOR_EACH (f, factors)
                FOR_ENTRIES (*f, one, i, j) {
                    const double complex x = get_complex(*f, one, i, j);
                    put_complex(*f, one, i, j, i == j ? 16 : CMPLX(round(creal(x)), round(cimag(x))));
                }
            assign(matrices_of(a, m, 1), times(factors[0], tla_transposed(factors[1])));
        }
        compare_with_gelsd(ctx, a, b, -1);
        if (r > TLA_LANE_MAX_N || !keeps_same_bits(ctx, type) || !use_launch(ctx, lane_launch, n)) continue;
        const solution by_lanes = solve(ctx, a, b, -1);
        use_launch(ctx, team_launch, n);
        assert_same_bits("x, from a team and from lanes", solve(ctx, a, b, -1).x, by_lanes.x);
    }
}

// Between a clear gap and none, the complete orthogonal factorisation must give way to the SVD.
static void a_gap_that_closes(tla_context *ctx, tla_type type) {
    const int64_t sizes[] = {20, 45};
    const double cutoff = 1e-3, tails[] = {0, 1e-18, 1e-9, 1e-6, 5e-4, 2e-3};
    FOR_EACH (n, sizes)
        FOR_EACH (tail, tails) {
            const tla_array left = latms(TLA_F64, *n + 3, *n, (latms_recipe){'N', GEOMETRIC, 1.1, 1, *n + 2, *n - 1});
            const tla_array right = latms(TLA_F64, *n, *n, (latms_recipe){'N', GEOMETRIC, 1.1, 1, *n - 1, *n - 1});
            FOR_ENTRIES (right, m, i, j) put(right, m, i, j, get(right, m, i, j) * (i < *n / 2 ? 1 : *tail));
            compare_with_gelsd(ctx, converted(times(left, right), type), random_array(type, 1, left.rows, 2), cutoff);
        }
}

static void the_cutoff_is_relative(tla_context *ctx, tla_type type) {
    const int64_t sizes[] = {4, 40};
    FOR_EACH (n, sizes) {
        const tla_array a = latms(type, *n + 3, *n, (latms_recipe){'N', GEOMETRIC, 100, 1e10, *n + 2, *n - 1});
        const double cutoffs[] = {0, 0.009, 0.011, 0.1, 0.99};
        FOR_EACH (cutoff, cutoffs) compare_with_gelsd(ctx, a, random_array(type, 1, a.rows, 2), *cutoff);
    }
}

// Rounding leaves a dependent column a little off, which plain least squares turns into huge coefficients.
static void collinear_regressions(tla_context *ctx, tla_type type) {
    const tla_array a = random_array(type, 2000, 30, 4), b = random_array(type, a.batch, a.rows, 1);
    FOR_ENTRIES (b, m, i, j) put(a, m, i, 3, 0.3 * get(a, m, i, 0) + 0.7 * get(a, m, i, 1));
    const solution s = solve(ctx, a, b, -1);
    assert_all("the rank", s.rank, 3);
    FOR_ENTRIES (s.x, m, i, j) assert_below("a coefficient", fabs(get(s.x, m, i, j)), 2);
}

// All entries of A and b are the same, of modulus 1, so x is 1 / n.
static void check_ones(tla_context *ctx, tla_type type, int64_t m, int64_t n) {
    start_size(ctx, n);
    const tla_array a = new_array(type, 1, m, n), expected = new_array(TLA_F64, 1, n, 1);
    FOR_ENTRIES (a, one, i, j) put_complex(a, one, i, j, is_complex(type) ? CMPLX(0.6, 0.8) : 1);
    fill(expected, 1 / (double)n);
    const solution s = solve(ctx, a, block_of(a, 0, 0, m, 1), -1);
    assert_all("the rank", s.rank, 1);
    assert_close("x", s.x, expected, 1000 * epsilon_of(type));
}

// Equal entries have the worst rounding errors.
static void the_default_cutoff_is_above_rounding(tla_context *ctx, tla_type type) {
    const int64_t step = is_host(ctx) && !SANITIZED ? 3 * parts_of(type) : 25,
                  large[][2] = {{257, 255}, {1001, 65}, {20001, 17}};
    for (int64_t m = 1; m <= 64; m += step)
        for (int64_t n = 11 - 10 / step * step; n <= 64; n += step) check_ones(ctx, type, m, n);
    FOR_EACH (shape, large) check_ones(ctx, type, (*shape)[0], (*shape)[1]);
}

static void the_default_cutoff_does_not_grow_with_the_rows(tla_context *ctx, tla_type type) {
    const tla_array a = new_array(type, 1, 200001, 2), b = new_array(type, 1, a.rows, 1);
    FOR_ENTRIES (b, m, i, j) {
        put(a, m, i, 0, 1);
        put(a, m, i, 1, 10 + 20 * (double)i / (double)a.rows);
        put(b, m, i, j, 5 + 2 * get(a, m, i, 1));
    }
    const solution s = solve(ctx, a, b, -1);
    assert_all("the rank", s.rank, 2);
    assert_close("the line", s.x, array_of(TLA_F64, 1, 2, 1, (const double[]){5, 2}), 300 * epsilon_of(type));
}

static void known_cases_across_the_range(tla_context *ctx, tla_type type) {
    const struct {
        int64_t m, rank;
        double a[12], b[4], x[3];
    } cases[] = {{4, 2, {1, 2, 3, 1, 0, 1, 0, 1, 1, 2, 1, 3}, {3, 1, 1, 3}, {1. / 3, 1. / 3, 2. / 3}},
                 {1, 1, {1, 2, 2}, {9}, {1, 2, 2}}};
    const double scales[] = {1, ldexp(1, ilogb(largest_of(type)) - 3),
                             least_normal(type) / (keeps_same_bits(ctx, type) ? 1024 : 1)};
    FOR_EACH (c, cases)
        FOR_EACH (scale, scales) {
            const tla_array a = array_of(type, 1, c->m, 3, c->a), b = array_of(type, 1, c->m, 1, c->b);
            const solution s = solve(ctx, converted(scaled(a, *scale), type), converted(scaled(b, *scale), type), -1);
            assert_all("the rank", s.rank, (double)c->rank);
            assert_close("x", s.x, array_of(TLA_F64, 1, 3, 1, c->x), 16 * epsilon_of(type));
        }
}

static void a_matrix_that_is_not_finite(tla_context *ctx, tla_type type) {
    const tla_array a = random_array(type, 2, 3, 5);
    put(a, 0, 1, 1, NAN);
    put(a, 1, 2, 4, INFINITY);
    const solution s = solve(ctx, a, random_array(type, 2, 3, 1), -1);
    assert_all("info", s.info, 1);
    assert_all("the rank", s.rank, 0);
    assert_all("x", s.x, 0);
    assert_int_equal(tla_lstsq_min_norm(ctx, &a, &a, NAN, &s.x, &s.rank, &s.info), TLA_INVALID_ARGUMENT);
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN_ALL_TYPES(every_rank_and_shape),
                               TEST(a_gap_that_closes),
                               TEST_IN_ALL_TYPES(the_cutoff_is_relative),
                               TEST(collinear_regressions),
                               TEST_IN_ALL_TYPES(the_default_cutoff_is_above_rounding),
                               TEST(the_default_cutoff_does_not_grow_with_the_rows),
                               TEST(known_cases_across_the_range),
                               TEST_IN_ALL_TYPES(a_matrix_that_is_not_finite)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
