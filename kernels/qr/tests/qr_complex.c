// What is particular to complex QR: zgeqrf's format, reflectors that only turn a phase, and the order of each product.
#include <lapacke.h>

// The team forms as plain C: this family's alone, which are quick to compile and to lint.
#define TLA_COMPACT
#define TLA_NO_F32
#define TLA_WITH_C128
#include <teamla/kernels/batch/job.h>

#include <teamla/kernels/qr/routines.h>

#include <teamla/kernel.h>

#include "oracle.h"

typedef struct {
    int64_t m, n;
} shape;

static tla_qr_factor factor_for(tla_array a) {
    const int64_t r = a.rows < a.cols ? a.rows : a.cols;
    return (tla_qr_factor){new_like(a), new_array(type_of(a), a.batch, r, 1), new_info(a.batch)};
}

static tla_qr_factor factor(tla_context *ctx, tla_array a) {
    const tla_qr_factor f = factor_for(a);
    assert_ok(tla_qr(ctx, &f, &a));
    return f;
}

// The last two have whole blocks, and bundles.
static void agrees_with_lapack(tla_context *ctx, tla_type type) {
    const shape shapes[] = {{1, 1}, {1, 3}, {4, 4}, {9, 21}, {37, 35}, {171, 133}, {1100, 11}};
    FOR_EACH (s, shapes) {
        start_size(ctx, s->n);
        const int m = (int)s->m, n = (int)s->n, r = m < n ? m : n, k = 3;
        const double tolerance = 50 * sqrt((double)(s->m * s->n)) * epsilon_of(type);
        const tla_array a = random_array(type, 1, m, n), theirs = converted(a, TLA_C128);
        const tla_array tau = new_array(TLA_C128, 1, r, 1), b = random_array(type, 1, m, k), x = new_like(b);
        const tla_qr_factor f = factor(ctx, a);
        assert_int_equal(LAPACKE_zgeqrf(LAPACK_ROW_MAJOR, m, n, theirs.data, n, tau.data), 0);
        assert_close("the factor", f.a, theirs, tolerance);
        assert_close("tau", f.tau, tau, tolerance);
        for (int j = 0; j < r; j++) assert_true(cimag(get_complex(f.a, 0, j, j)) == 0);
        for (int adjoint = 0; adjoint < 2; adjoint++) {
            const tla_array product = converted(b, TLA_C128);
            assert_int_equal(LAPACKE_zunmqr(LAPACK_ROW_MAJOR, 'L', adjoint ? 'C' : 'N', m, k, r, theirs.data, n,
                                            tau.data, product.data, k),
                             0);
            assert_ok(tla_qr_apply(ctx, &f, &b, &x, adjoint));
            assert_close("the product with Q", x, product, tolerance);
        }
    }
}

// With only zeros below a head, H turns it to the real axis, and is the identity if it lies there.
static void a_lone_head_is_turned_at_any_scale(tla_context *ctx, tla_type type) {
    const int far = type == TLA_C64 ? 120 : 1000;
    const double scales[] = {1, ldexp(1, far), ldexp(1, -far)};
    const launch launches[] = {team_launch, lane_launch};
    FOR_EACH (how, launches)
        FOR_EACH (scale, scales) {
            assert_true(use_launch(ctx, *how, 3));
            const double s = *scale;
            const tla_array a = COMPLEX_MATRIX(3, 3, s * (3 + 4 * I), 0, 0, 0, 2, 1, 0, 0, s * I);
            const tla_qr_factor f = factor(ctx, a);
            assert_all("info", f.info, 0);
            assert_complex_values("R", f.a, COMPLEX_VALUES(-5 * s, 0, 0, 0, 2, 1, 0, 0, -s));
            assert_close("tau", f.tau, COMPLEX_MATRIX(3, 1, 1.6 + 0.8 * I, 0, 1 + I), epsilon_of(type));
        }
}

// Zeros of both signs show a term that one form adds and another leaves out.
static tla_array with_zeros(tla_type type, int64_t rows, int64_t cols) {
    const tla_array a = random_array(type, 3, rows, cols);
    FOR_ENTRIES (a, m, i, j) {
        const double complex x = get_complex(a, m, i, j), zero = CMPLX(copysign(0, creal(x)), copysign(0, cimag(x)));
        if (m == 1) put_complex(a, m, i, j, CMPLX(creal(x), cimag(zero)));
        if (m == 2 && i != j && random_below(rows) > 0) put_complex(a, m, i, j, zero);
    }
    return a;
}

enum { FACTOR, TAU, PRODUCT, ADJOINT_PRODUCT, SOLUTION, PIVOTED, PIVOTED_TAU, RESULTS };

static void compute_all(tla_context *ctx, tla_array a, tla_array b, tla_array *results) {
    const tla_qr_factor f = factor(ctx, a), pivoted = factor_for(a);
    const tla_array order = new_array(TLA_I32, a.batch, a.cols, 1), info = new_info(a.batch);
    results[FACTOR] = f.a, results[TAU] = f.tau;
    results[PIVOTED] = pivoted.a, results[PIVOTED_TAU] = pivoted.tau;
    results[PRODUCT] = new_like(b), results[ADJOINT_PRODUCT] = new_like(b);
    results[SOLUTION] = new_array(type_of(a), a.batch, a.cols, b.cols);
    assert_ok(tla_qr_apply(ctx, &f, &b, &results[PRODUCT], 0));
    assert_ok(tla_qr_apply(ctx, &f, &b, &results[ADJOINT_PRODUCT], 1));
    assert_ok(tla_lstsq(ctx, &a, &b, &results[SOLUTION], &info));
    assert_ok(tla_qr_pivoted(ctx, &pivoted, &order, &a));
}

// The tuned launch takes the tall ones as bundles.
static void zeros_keep_their_signs_in_every_launch(tla_context *ctx, tla_type type) {
    const shape shapes[] = {{4, 4}, {7, 5}, {30, 29}, {70, 21}, {2000, 11}, {1000, 35}};
    const launch launches[] = {tuned_launch, lane_launch, shared_launch};
    FOR_EACH (s, shapes) {
        start_size(ctx, s->n);
        const tla_array a = with_zeros(type, s->m, s->n), b = with_zeros(type, s->m, 2);
        tla_array expected[RESULTS], actual[RESULTS];
        assert_true(use_launch(ctx, team_launch, s->n));
        compute_all(ctx, a, b, expected);
        FOR_EACH (how, launches) {
            if (!use_launch(ctx, *how, s->n)) continue;
            compute_all(ctx, a, b, actual);
            for (int i = 0; i < RESULTS; i++) {
                trying("%s, %d x %d, result %d", how->name, (int)s->m, (int)s->n, i);
                assert_same_bits("the result", actual[i], expected[i]);
            }
        }
    }
}

// The last matrix has two strips of probed columns.
static void a_column_that_is_i_times_another_is_dependent(tla_context *ctx, tla_type type) {
    const shape shapes[] = {{3, 3}, {20, 9}, {SANITIZED ? 70 : 270, SANITIZED ? 66 : 261}};
    FOR_EACH (s, shapes) {
        start_size(ctx, s->n);
        const tla_array a = random_array(type, 2, s->m, s->n), b = random_array(type, 2, s->m, 1);
        const tla_array x = new_array(type, 2, s->n, 1), info = new_info(2);
        for (int64_t i = 0; i < s->m; i++) put_complex(a, 1, i, s->n - 1, I * get_complex(a, 1, i, 1));
        assert_ok(tla_lstsq(ctx, &a, &b, &x, &info));
        assert_values("info", info, VALUES(0, (double)s->n));
    }
}

static void gram_solve_in_team(tla_qr_factor f, tla_array b, tla_array x) {
    TLA_TEAM(team);
    const int m = (int)f.a.rows, n = (int)f.a.cols, k = (int)b.cols;
    const tla_qr_c128 without_work = {tla_view_c128(f.a.data, m, n), f.tau.data, NULL, f.info.data};
    tla_team_qr_gram_solve_c128(team, without_work, tla_view_c128(b.data, n, k), tla_view_c128(x.data, n, k));
}

// The last column is the difference of the first two, which are nearly equal and lie in an earlier strip. As its
// distance from that grows, the team form must stop giving NaN just where the host's call does.
static void the_team_form_sees_across_strips(tla_context *ctx, tla_type type) {
    enum { M = 280, N = 270 };
    const tla_array a = random_array(type, 1, M, N), b = random_array(type, 1, N, 2);
    for (int64_t i = 0; i < M; i++) {
        put_complex(a, 0, i, N - 1, get_complex(a, 0, i, 1));
        put_complex(a, 0, i, 1, get_complex(a, 0, i, 0) + 1e-6 * get_complex(a, 0, i, 1));
    }
    const tla_qr_factor f = factor(ctx, a);
    const tla_array expected = new_like(b), x = new_like(b);
    for (int doublings = 0; doublings < 14; doublings++) {
        if (doublings) put(f.a, 0, N - 1, N - 1, 2 * get(f.a, 0, N - 1, N - 1));
        assert_ok(tla_qr_gram_solve(ctx, &f, &b, &expected));
        if (!doublings) assert_true(isnan(get(expected, 0, 0, 0)));
        gram_solve_in_team(f, b, x);
        assert_same_bits("X", x, expected);
        assign(x, b);
        gram_solve_in_team(f, x, x);
        assert_same_bits("X in place", x, expected);
    }
    assert_true(isfinite(get(expected, 0, 0, 0)));
}

static double loss(tla_context *ctx, tla_array a, tla_array b, tla_array dx) {
    const tla_array x = new_like(dx), info = new_info(1);
    assert_ok(tla_lstsq(ctx, &a, &b, &x, &info));
    return (double)inner_product(dx, x);
}

// The loss changes by the real part of the gradient's inner product with a step.
static void the_gradient_matches_differences(tla_context *ctx, tla_type type) {
    const double h = 1e-6;
    const tla_array a = random_array(type, 1, 19, 10), b = random_array(type, 1, 19, 2);
    const tla_array dx = random_array(type, 1, 10, 2), x = new_like(dx), info = new_info(1);
    const tla_array da = zeros(type, 1, 19, 10), db = zeros(type, 1, 19, 2);
    const tla_array along_a = random_array(type, 1, 19, 10), along_b = random_array(type, 1, 19, 2);
    assert_ok(tla_lstsq(ctx, &a, &b, &x, &info));
    assert_ok(tla_lstsq_backward(ctx, &a, &b, &x, &dx, &da, &db));
    const double ahead = loss(ctx, minus(a, scaled(along_a, -h)), minus(b, scaled(along_b, -h)), dx);
    const double behind = loss(ctx, minus(a, scaled(along_a, h)), minus(b, scaled(along_b, h)), dx);
    const double slope = (double)(inner_product(da, along_a) + inner_product(db, along_b));
    assert_below("the slope's error", fabs((ahead - behind) / (2 * h) - slope), 1e-7);
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN_COMPLEX(agrees_with_lapack),
                               TEST_IN_COMPLEX(a_lone_head_is_turned_at_any_scale),
                               TEST_IN_COMPLEX(zeros_keep_their_signs_in_every_launch),
                               TEST_IN_COMPLEX(a_column_that_is_i_times_another_is_dependent),
                               TEST_IN(IN_COMPLEX_DOUBLE, the_team_form_sees_across_strips),
                               TEST_IN(IN_COMPLEX_DOUBLE, the_gradient_matches_differences)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
