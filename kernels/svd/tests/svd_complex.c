// What is special to complex matrices in the SVD, the polar decomposition and their gradients.
#include <string.h>

#include "oracle.h"

static const tla_svd_method methods[] = {TLA_SVD_JACOBI, TLA_SVD_BIDIAGONAL};

typedef struct {
    tla_array s, u, v;
} triplets;

static triplets decompose(tla_context *ctx, tla_array a, tla_svd_method method) {
    const tla_type type = type_of(a);
    const int64_t r = a.rows < a.cols ? a.rows : a.cols;
    const triplets t = {new_array(real_type(type), a.batch, r, 1), new_array(type, a.batch, a.rows, r),
                        new_array(type, a.batch, a.cols, r)};
    const tla_array info = new_info(a.batch);
    trying("%d x %d by method %d", (int)a.rows, (int)a.cols, (int)method);
    assert_ok(tla_svd(ctx, &a, &t.s, &t.u, &t.v, &info, method));
    assert_all("info", info, 0);
    assert_triplets(a, t.s, t.u, t.v);
    return t;
}

// Without conjugates, the first matrix's columns would have no length. The others need only reflectors of one entry.
static void known_cases(tla_context *ctx, tla_type type) {
    const struct {
        int64_t n;
        double complex a[4];
        double s[2];
    } cases[] = {{2, {1, I, I, -1}, {2, 0}},
                 {1, {3 - 4 * I}, {5}},
                 {2, {2 * I, 0, 0, -4 + 3 * I}, {5, 2}},
                 {2, {3, 4 * I, 0, 0}, {5, 0}}};
    FOR_EACH (c, cases)
        FOR_EACH (method, methods)
            assert_close("s", decompose(ctx, complex_array_of(type, 1, c->n, c->n, c->a), *method).s,
                         array_of(TLA_F64, 1, c->n, 1, c->s), 4 * epsilon_of(type));
}

// With the phases that make V's largest components positive, the vectors of distinct values are real too.
static void a_real_matrix_has_real_vectors(tla_context *ctx, tla_type type) {
    const int64_t shapes[][2] = {{4, 4}, {6, 9}, {40, 35}};
    FOR_EACH (shape, shapes) {
        const int64_t m = (*shape)[0], n = (*shape)[1];
        const tla_array a = latms(real_type(type), m, n, (latms_recipe){'N', ARITHMETIC, 10, 1, m - 1, n - 1});
        const double bound = 50 * (double)n * epsilon_of(type);
        FOR_EACH (method, methods) {
            const triplets real = decompose(ctx, a, *method), t = decompose(ctx, converted(a, type), *method);
            assert_close("s", t.s, real.s, bound);
            assert_close("U", t.u, converted(real.u, type), bound);
            assert_close("V", t.v, converted(real.v, type), bound);
        }
    }
}

// Phases on the rows and columns of a real matrix change no singular value, however small.
static void graded_columns_keep_their_small_values(tla_context *ctx, tla_type type) {
    const int sizes[] = {5, 37}, span = ilogb(largest_of(type)) * 3 / 4;
    FOR_EACH (n, sizes) {
        const tla_array real = latms(TLA_F64, *n, *n, (latms_recipe){'N', GEOMETRIC, 3, 1, *n - 1, *n - 1});
        const tla_array a = new_array(type, 1, *n, *n);
        FOR_ENTRIES (a, m, i, j) {
            put(real, m, i, j, ldexp(get(real, m, i, j), -(int)(j * 7 % *n * span / (*n - 1))));
            put_complex(a, m, i, j, get(real, m, i, j) * cexp(I * (double)(i + 2 * j)));
        }
        const tla_array expected = decompose(ctx, real, TLA_SVD_JACOBI).s;
        FOR_EACH (method, methods) {
            const tla_array s = decompose(ctx, a, *method).s;
            FOR_ENTRIES (s, m, i, j)
                assert_below("a singular value's relative error", fabs(get(s, m, i, j) / get(expected, m, i, j) - 1),
                             8 * *n * epsilon_of(type));
        }
    }
}

static void polar_of_a_number_is_its_phase(tla_context *ctx, tla_type type) {
    const tla_array a = COMPLEX_MATRIX(1, 1, -3 + 4 * I), r = new_like(a), h = new_like(a), info = new_info(1);
    assert_ok(tla_polar(ctx, &a, &r, &h, &info, 0));
    assert_close("R", r, COMPLEX_MATRIX(1, 1, -0.6 + 0.8 * I), 4 * epsilon_of(type));
    assert_close("H", h, COMPLEX_MATRIX(1, 1, 5), 4 * epsilon_of(type));
    assert_int_equal(tla_polar(ctx, &a, &r, &h, &info, 1), TLA_INVALID_ARGUMENT);
    assert_non_null(strstr(tla_last_error(), "proper"));
}

typedef long double loss_function(tla_context *ctx, tla_array a, const tla_array *weights);

// The gradient gives the loss's slope in a random direction, as central differences do.
static void assert_slope(tla_context *ctx, loss_function *loss, const tla_array *weights, tla_array a, tla_array da) {
    const double step = 1e-6;
    const tla_array direction = random_array(TLA_C128, 1, a.rows, a.cols);
    const long double ahead = loss(ctx, minus(a, scaled(direction, -step)), weights);
    const long double behind = loss(ctx, minus(a, scaled(direction, step)), weights);
    const double error = (double)((ahead - behind) / (2 * step) - inner_product(da, direction));
    assert_below("the slope's error", fabs(error), 1e-6 * one_norm(da));
}

// It depends on the phase between each pair of vectors, and not on one that they share.
static long double svd_loss(tla_context *ctx, tla_array a, const tla_array *weights) {
    const triplets t = decompose(ctx, a, TLA_SVD_AUTO);
    return inner_product(weights[0], t.s) + inner_product(weights[1], times(times(t.u, weights[2]), adjoint_of(t.v)));
}

static void svd_gradient_has_the_slope(tla_context *ctx, tla_type type) {
    const int64_t shapes[][2] = {{1, 1}, {3, 3}, {7, 4}, {4, 7}, {34, 36}};
    FOR_EACH (shape, shapes) {
        const tla_array a = random_array(type, 1, (*shape)[0], (*shape)[1]), da = zeros(type, 1, a.rows, a.cols);
        const triplets t = decompose(ctx, a, TLA_SVD_AUTO);
        const int64_t r = t.s.rows;
        const tla_array ds = random_array(TLA_F64, 1, r, 1), w = random_array(type, 1, a.rows, a.cols);
        const tla_array d = triangle_of(triangle_of(random_array(type, 1, r, r), LOWER, 0), UPPER, 0);
        const tla_array du = times(times(w, t.v), adjoint_of(d)), dv = times(times(adjoint_of(w), t.u), d);
        assert_ok(tla_svd_backward(ctx, &t.s, &t.u, &t.v, &ds, &du, &dv, &da));
        assert_slope(ctx, svd_loss, (const tla_array[]){ds, w, d}, a, da);
    }
}

static long double polar_loss(tla_context *ctx, tla_array a, const tla_array *weights) {
    const tla_array r = new_like(a), h = new_like(a), info = new_info(1);
    assert_ok(tla_polar(ctx, &a, &r, &h, &info, 0));
    return inner_product(weights[0], r) + inner_product(weights[1], h);
}

static void polar_gradient_has_the_slope(tla_context *ctx, tla_type type) {
    const int64_t sizes[] = {1, 3, 34};
    FOR_EACH (n, sizes) {
        trying("n = %d", (int)*n);
        const tla_array a = random_array(type, 1, *n, *n), r = new_like(a), h = new_like(a), info = new_info(1);
        const tla_array dr = random_array(type, 1, *n, *n), dh = random_array(type, 1, *n, *n);
        const tla_array da = zeros(type, 1, *n, *n);
        assert_ok(tla_polar(ctx, &a, &r, &h, &info, 0));
        assert_ok(tla_polar_backward(ctx, &r, &h, &dr, &dh, &da));
        assert_slope(ctx, polar_loss, (const tla_array[]){dr, dh}, a, da);
    }
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN_COMPLEX(known_cases),
                               TEST_IN_COMPLEX(a_real_matrix_has_real_vectors),
                               TEST_IN_COMPLEX(graded_columns_keep_their_small_values),
                               TEST_IN_COMPLEX(polar_of_a_number_is_its_phase),
                               TEST_IN(IN_COMPLEX_DOUBLE, svd_gradient_has_the_slope),
                               TEST_IN(IN_COMPLEX_DOUBLE, polar_gradient_has_the_slope)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
