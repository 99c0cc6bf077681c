// Both methods of the singular value decomposition.
#include <inttypes.h>
#include <lapacke.h>

#include "oracle.h"

static const tla_svd_method methods[] = {TLA_SVD_JACOBI, TLA_SVD_BIDIAGONAL};

typedef struct {
    tla_array s, u, v, info;
} triplets;

static triplets decompose(tla_context *ctx, tla_array a, tla_svd_method method) {
    const tla_type type = type_of(a);
    const int64_t r = a.rows < a.cols ? a.rows : a.cols;
    const triplets t = {new_array(real_type(type), a.batch, r, 1), new_array(type, a.batch, a.rows, r),
                        new_array(type, a.batch, a.cols, r), new_info(a.batch)};
    trying("%" PRId64 " x %" PRId64 " by method %d", a.rows, a.cols, (int)method);
    assert_ok(tla_svd(ctx, &a, &t.s, &t.u, &t.v, &t.info, method));
    return t;
}

static triplets check(tla_context *ctx, tla_array a, tla_svd_method method) {
    const triplets t = decompose(ctx, a, method);
    assert_all("info", t.info, 0);
    assert_triplets(a, t.s, t.u, t.v);
    assert_close("s, against LAPACK's", t.s, singular_values_of(a),
                 10 * (double)(t.s.rows + 1) * epsilon_of(type_of(a)));
    return t;
}

static void check_optional_vectors(tla_context *ctx, tla_array a, triplets t, tla_svd_method method) {
    for (int given = 0; given < 3; given++) {
        const tla_array s = new_like(t.s), u = new_like(t.u), v = new_like(t.v);
        assert_ok(tla_svd(ctx, &a, &s, given == 1 ? &u : NULL, given == 2 ? &v : NULL, &t.info, method));
        assert_same_bits("s with fewer vectors", s, t.s);
        if (given) assert_same_bits("one side's vectors", given == 1 ? u : v, given == 1 ? t.u : t.v);
    }
}

static void lapack_types(tla_context *ctx, tla_type type) {
    const int64_t shapes[][2] = {{1, 1},
                                 {1, 4},
                                 {4, 1},
                                 {2, 2},
                                 {3, 3},
                                 {4, 4},
                                 {3, 5},
                                 {8, 7},
                                 {16, 16},
                                 {17, 17},
                                 {15, 40},
                                 {35, 33},
                                 {SANITIZED ? 18 : 64, 64}};
    FOR_EACH (shape, shapes) {
        start_size(ctx, (*shape)[1]);
        const tla_array a = gesdd_types(type, (*shape)[0], (*shape)[1]);
        FOR_EACH (method, methods) check_optional_vectors(ctx, a, check(ctx, a, *method), *method);
    }
}

// A complex matrix has one more reflector on each side, which at 33 and 34 starts a block.
static void optional_vectors(tla_context *ctx, tla_type type) {
    const int64_t shapes[][2] = {{1, 1}, {2, 2}, {3, 5}, {33, 33}, {34, 37}, {1100, 3}};
    FOR_EACH (shape, shapes) {
        const tla_array a = random_array(type, 2, (*shape)[0], (*shape)[1]);
        FOR_EACH (method, methods) check_optional_vectors(ctx, a, check(ctx, a, *method), *method);
    }
}

static void many_blocks_and_very_tall(tla_context *ctx, tla_type type) {
    check(ctx, gesdd_types(type, SANITIZED ? 70 : 141, SANITIZED ? 70 : 141), TLA_SVD_BIDIAGONAL);
    if (SANITIZED) return;
    check(ctx, matrices_of(gesdd_types(type, 275, 301), 3, 3), TLA_SVD_BIDIAGONAL);
    const tla_array tall = random_array(type, 2, 100003, 3);
    FOR_EACH (method, methods) check(ctx, tall, *method);
}

static double complex rounded(double complex x) { return CMPLX(round(creal(x)), round(cimag(x))); }

// Parts of -1, 0 and 1 make exact ties, zeros and dependences of every kind.
static void many_coarse_matrices(tla_context *ctx, tla_type type) {
    for (int64_t n = 2; n <= 12; n++) {
        start_size(ctx, n);
        const tla_array a = random_array(type, SANITIZED ? 30 : is_complex(type) ? 150 : 600, n + n % 3 / 2, n);
        FOR_ENTRIES (a, m, i, j) put_complex(a, m, i, j, rounded(get_complex(a, m, i, j) * (m % 2 ? 1.5 : 0.7)));
        FOR_EACH (method, methods) check(ctx, a, *method);
    }
}

// Copies of a graded bidiagonal block, joined ever more weakly, put a merge's poles as close as deflation allows.
static void glued_and_graded_bidiagonals(tla_context *ctx, tla_type type) {
    const int digits = -ilogb(epsilon_of(type));
    const tla_array a = zeros(type, SANITIZED ? 8 : 2 * digits, 45, 45);
    FOR_ENTRIES (a, m, i, j) {
        const int power = (int)m / 2 + 1;
        const double glued = i == j ? (double)(1 + i % 5) : i % 5 == 4 ? ldexp(1, -power) : 1;
        if (j == i || j == i + 1)
            put(a, m, i, j, m % 2 ? glued : ldexp(random_uniform(), -(int)random_below(power + 3)));
    }
    FOR_EACH (method, methods) check(ctx, a, *method);
}

static void near_overflow_and_underflow(tla_context *ctx, tla_type type) {
    const int64_t shapes[][2] = {{2, 2}, {5, 13}, {45, 21}};
    FOR_EACH (shape, shapes) {
        start_size(ctx, (*shape)[1]);
        const tla_array a = random_array(type, 1, (*shape)[0], (*shape)[1]);
        FOR_ENTRIES (a, m, i, j) put_complex(a, m, i, j, rounded(4 * get_complex(a, m, i, j)));
        const double scales[] = {ldexp(1, ilogb(largest_of(type)) - ilogb(get(singular_values_of(a), 0, 0, 0))),
                                 least_normal(type) / (keeps_same_bits(ctx, type) ? 2 : epsilon_of(type))};
        FOR_EACH (scale, scales)
            FOR_EACH (method, methods) {
                const triplets t = decompose(ctx, converted(scaled(a, *scale), type), *method);
                assert_all("info", t.info, 0);
                assert_triplets(a, scaled(t.s, 1 / *scale), t.u, t.v);
            }
    }
}

// The columns span most of the range, in no order. LAPACK's one-sided Jacobi is the oracle.
static void jacobi_is_accurate_on_graded_columns(tla_context *ctx, tla_type type) {
    const int shapes[][2] = {{5, 5}, {30, 13}, {41, 41}}, span = ilogb(largest_of(type)) * 3 / 2;
    FOR_EACH (shape, shapes) {
        const int rows = (*shape)[0], n = (*shape)[1];
        start_size(ctx, n);
        const tla_array a = latms(type, rows, n, (latms_recipe){'N', GEOMETRIC, 3, 1, rows - 1, n - 1});
        FOR_ENTRIES (a, m, i, j) put(a, m, i, j, ldexp(get(a, m, i, j), span / 2 - (int)(j * 7 % n * span / (n - 1))));
        const triplets t = check(ctx, a, TLA_SVD_JACOBI);
        const tla_array copy = converted(a, TLA_F64), sigma = new_array(TLA_F64, 1, n, 1);
        double statistics[6], no_vectors = 0;
        assert_int_equal(LAPACKE_dgesvj(LAPACK_ROW_MAJOR, 'G', 'N', 'N', rows, n, copy.data, n, sigma.data, 0,
                                        &no_vectors, n, statistics),
                         0);
        for (int i = 0; i < n; i++)
            assert_below("a singular value's relative error",
                         fabs(get(t.s, 0, i, 0) / (statistics[0] * get(sigma, 0, i, 0)) - 1), 4 * n * epsilon_of(type));
    }
}

// The first column absorbs one ever larger column after another.
static void jacobi_on_a_graded_matrix_of_rank_one(tla_context *ctx, tla_type type) {
    const tla_array a = new_array(type, 1, 200, 200);
    FOR_ENTRIES (a, m, i, j) put(a, m, i, j, j == 0 ? 2e-10 : 1e-10 * pow(1.3, (double)j));
    check(ctx, a, TLA_SVD_JACOBI);
}

static void known_cases(tla_context *ctx, tla_type type) {
    const double d = type == TLA_F64 ? 0x1p-30 : 0x1p-15;
    const struct {
        int64_t n;
        double a[9], s[3];
    } cases[] = {{3, {0, 0, 0, 3, 4, 0, 0, 0, -2}, {5, 2, 0}},
                 {2, {0, -3, 3, 0}, {3, 3}},
                 {3, {1, d, 0, d, 1, 0, 0, 0, 1}, {1 + d, 1, 1 - d}}};
    FOR_EACH (c, cases)
        FOR_EACH (method, methods)
            assert_close("s", check(ctx, array_of(type, 1, c->n, c->n, c->a), *method).s,
                         array_of(TLA_F64, 1, c->n, 1, c->s), 4 * epsilon_of(type));
}

static void input_that_is_not_finite(tla_context *ctx, tla_type type) {
    const int64_t shapes[][2] = {{3, 3}, {4, 19}, {40, 37}};
    FOR_EACH (shape, shapes)
        FOR_EACH (method, methods) {
            const tla_array a = random_array(type, 3, (*shape)[0], (*shape)[1]);
            put(a, 0, 1, 2, NAN);
            put_complex(a, 2, 2, 0, is_complex(type) ? CMPLX(1, -INFINITY) : -INFINITY);
            const triplets t = decompose(ctx, a, *method);
            assert_values("info", t.info, (const double[]){1, 0, 1});
            const tla_array results[] = {t.s, t.u, t.v};
            FOR_EACH (x, results)
                FOR_ENTRIES (*x, m, i, j) assert_int_equal(isnan(get(*x, m, i, j)) != 0, m != 1);
        }
}

static void automatic_method_goes_by_shape(tla_context *ctx, tla_type type) {
    for (int64_t r = TLA_SVD_JACOBI_MAX_N; r <= TLA_SVD_JACOBI_MAX_N + 1; r++) {
        const tla_array a = random_array(type, 2, r, 30);
        assert_same_bits("V", decompose(ctx, a, TLA_SVD_AUTO).v,
                         decompose(ctx, a, methods[r - TLA_SVD_JACOBI_MAX_N]).v);
    }
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST(lapack_types),
                               TEST_IN(IN_COMPLEX | COMPLEX_ON_HOST_ALONE, optional_vectors),
                               TEST(many_blocks_and_very_tall),
                               TEST_IN_ALL_TYPES(many_coarse_matrices),
                               TEST(glued_and_graded_bidiagonals),
                               TEST_IN_ALL_TYPES(near_overflow_and_underflow),
                               TEST(jacobi_is_accurate_on_graded_columns),
                               TEST(jacobi_on_a_graded_matrix_of_rank_one),
                               TEST(known_cases),
                               TEST_IN_ALL_TYPES(input_that_is_not_finite),
                               TEST(automatic_method_goes_by_shape)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
