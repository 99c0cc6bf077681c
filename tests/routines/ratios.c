// LAPACK's test ratios, computed in double.
#include <cblas.h>
#include <inttypes.h>
#include <lapacke.h>

#include "oracle.h"

#define LAPACK_FOR(a, name, ...)                                           \
    (is_complex((a).type) ? LAPACKE_z##name(LAPACK_COL_MAJOR, __VA_ARGS__) \
                          : LAPACKE_d##name(LAPACK_COL_MAJOR, __VA_ARGS__))

double roundoff_of(tla_type type) { return epsilon_of(type) / 2; }

static tla_array member(tla_array a, int64_t m) { return matrices_of(a, a.batch == 1 ? 0 : m, 1); }
static tla_type in_double(tla_array a) { return is_complex(a.type) ? TLA_C128 : TLA_F64; }
static tla_type common_type(tla_array a, tla_array b) { return in_double(is_complex(a.type) ? a : b); }
static tla_array column(tla_array a, int64_t j) { return block_of(a, 0, j, a.rows, 1); }

tla_array zeros(tla_type type, int64_t batch, int64_t rows, int64_t cols) {
    const tla_array a = new_array(type, batch, rows, cols);
    fill(a, 0);
    return a;
}

tla_array times(tla_array a, tla_array b) {
    const tla_type type = common_type(a, b);
    const tla_array left = converted(a, type), right = converted(b, type);
    const tla_array c = new_array(type, a.batch == 1 ? b.batch : a.batch, a.rows, b.cols);
    const int rows = (int)c.rows, cols = (int)c.cols, depth = (int)a.cols;
    const double complex one = 1, zero = 0;
    for (int64_t m = 0; m < c.batch; m++) {
        const void *x = address_of(left, m, 0, 0), *y = address_of(right, m, 0, 0);
        void *z = address_of(c, m, 0, 0);
        if (is_complex(type))
            cblas_zgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows, cols, depth, &one, x, depth, y, cols, &zero, z,
                        cols);
        else
            cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows, cols, depth, 1, x, depth, y, cols, 0, z, cols);
    }
    return c;
}

tla_array minus(tla_array a, tla_array b) {
    const tla_array c = converted(a, common_type(a, b));
    FOR_ENTRIES (c, m, i, j) put_complex(c, m, i, j, get_complex(c, m, i, j) - get_complex(b, m, i, j));
    return c;
}

tla_array scaled(tla_array a, double factor) {
    const tla_array c = converted(a, in_double(a));
    FOR_ENTRIES (c, m, i, j) put_complex(c, m, i, j, factor * get_complex(c, m, i, j));
    return c;
}

static tla_array scaled_columns(tla_array a, tla_array factors) {
    const tla_array c = converted(a, in_double(a));
    FOR_ENTRIES (c, m, i, j) put_complex(c, m, i, j, get_complex(c, m, i, j) * get(factors, m, j, 0));
    return c;
}

tla_array symmetric_part_of(tla_array a) {
    return converted(minus(scaled(a, 0.5), scaled(adjoint_of(a), -0.5)), type_of(a));
}

static double modulus_at(tla_array a, int64_t m, int64_t i, int64_t j) {
    return is_complex(a.type) ? cabs(get_complex(a, m, i, j)) : fabs(get(a, m, i, j));
}

long double inner_product(tla_array x, tla_array y) {
    long double sum = 0;
    FOR_ENTRIES (x, m, i, j) sum += creall(conjl(get_complex(x, m, i, j)) * get_complex(y, m, i, j));
    return sum;
}

double one_norm(tla_array a) {
    double largest = 0;
    for (int64_t j = 0; j < a.cols; j++) {
        double sum = 0;
        for (int64_t i = 0; i < a.rows; i++) sum += modulus_at(a, 0, i, j);
        if (isnan(sum) || sum > largest) largest = sum;
    }
    return largest;
}

static double infinity_norm(tla_array a) { return one_norm(tla_transposed(a)); }

// The scale is a long double because it may lie outside double's range.
static void check_ratio(const char *what, int64_t m, double error, long double scale, double threshold) {
    if (error != 0 && !(error / scale < threshold))
        fail_with("%s, matrix %" PRId64 ": the ratio is %Lg, not below %g", what, m, error / scale, threshold);
}

void assert_ratio(const char *what, tla_array actual, tla_array expected, double unit, double threshold) {
    const tla_array error = minus(actual, expected);
    for (int64_t m = 0; m < error.batch; m++)
        check_ratio(what, m, one_norm(member(error, m)), (long double)one_norm(member(expected, m)) * unit, threshold);
}

void assert_solves(const char *what, tla_array a, tla_array x, tla_array b) {
    const tla_array residual = minus(times(a, x), b);
    for (int64_t m = 0; m < x.batch; m++) {
        const long double unit = (long double)one_norm(member(a, m)) * roundoff_of(type_of(x));
        for (int64_t j = 0; j < x.cols; j++)
            check_ratio(what, m, one_norm(column(member(residual, m), j)), unit * one_norm(column(member(x, m), j)),
                        LINEAR_THRESHOLD);
    }
}

static double condition_of(tla_array a) {
    const int n = (int)a.rows;
    const tla_array inverse = for_lapack(a), pivots = new_array(TLA_I32, 1, n, 1);
    if (LAPACK_FOR(a, getrf, n, n, inverse.data, n, pivots.data) != 0) return INFINITY;
    assert_int_equal(LAPACK_FOR(a, getri, n, inverse.data, n, pivots.data), 0);
    return infinity_norm(a) * infinity_norm(inverse);
}

double rcond_of(tla_array a) { return 1 / condition_of(tla_transposed(a)); }

void assert_near_solution(const char *what, tla_array a, tla_array x, tla_array truth) {
    const tla_array error = minus(x, truth);
    for (int64_t m = 0; m < x.batch; m++) {
        const double unit = condition_of(member(a, m)) * roundoff_of(type_of(x));
        for (int64_t j = 0; j < x.cols; j++)
            check_ratio(what, m, infinity_norm(column(member(error, m), j)),
                        unit * infinity_norm(column(member(truth, m), j)), LINEAR_THRESHOLD);
    }
}

void assert_solutions_or_zeros(tla_array a, tla_array x, tla_array b, tla_array truth, tla_array info) {
    for (int64_t m = 0; m < a.batch; m++) {
        if (get(info, m, 0, 0) != 0) {
            assert_all("X of a failed factor", member(x, m), 0);
        } else {
            assert_solves("AX - B", member(a, m), member(x, m), member(b, m));
            assert_near_solution("X's error", member(a, m), member(x, m), member(truth, m));
        }
    }
}

void check_one_call(tla_context *ctx, driver *solve, tla_array a, tla_array b, tla_array x, tla_array info) {
    const tla_array own_x = new_like(x), own_info = new_like(info), old_a = copy_of(a), old_b = copy_of(b);
    assert_ok(solve(ctx, &a, &b, &own_x, &own_info));
    assert_same_bits("X in one call", own_x, x);
    assert_same_bits("info in one call", own_info, info);
    assert_same_bits("A afterwards", a, old_a);
    assert_same_bits("B afterwards", b, old_b);
}

void assert_lu_factors(tla_lu_factor f, tla_array a) {
    const tla_array l = triangle_of(f.a, LOWER, 0);
    FOR_ENTRIES (l, m, i, j) {
        if (i == j) put(l, m, i, j, 1);
        assert_true(modulus_at(l, m, i, j) <= (is_complex(l.type) ? 1.415 : 1));  // pivots go by |re| + |im|
    }
    const tla_array permuted = copy_of(a);
    FOR_ENTRIES (permuted, m, i, j) {
        const int64_t other = (int64_t)get(f.piv, m, i, 0);
        assert_in_range(other, i, a.rows - 1);
        const double complex kept = get_complex(permuted, m, i, j);
        put_complex(permuted, m, i, j, get_complex(permuted, m, other, j));
        put_complex(permuted, m, other, j, kept);
    }
    assert_ratio("LU - PA", times(l, triangle_of(f.a, UPPER, 0)), permuted, (double)a.rows * roundoff_of(type_of(a)),
                 LINEAR_THRESHOLD);
}

void assert_cholesky_factors(tla_array l, tla_array a) {
    assert_same_bits("L's upper triangle", l, triangle_of(l, LOWER, 0));
    assert_ratio("LL' - A", times(l, adjoint_of(l)), a, (double)a.rows * roundoff_of(type_of(l)), LINEAR_THRESHOLD);
}

// Turning a complex vector rounds its components, so another that is as large within rounding may be the real one.
static bool has_positive_largest(tla_array v, int64_t m, int64_t j) {
    int64_t row = 0;
    for (int64_t i = 1; i < v.rows; i++)
        if (modulus_at(v, m, i, j) > modulus_at(v, m, row, j)) row = i;
    if (!is_complex(v.type)) return get(v, m, row, j) > 0;
    const double least = modulus_at(v, m, row, j) * (1 - 8 * epsilon_of(type_of(v)));
    for (int64_t i = 0; i < v.rows; i++)
        if (get(v, m, i, j) > least && cimag(get_complex(v, m, i, j)) == 0) return true;
    return false;
}

static void assert_order_and_signs(tla_array w, tla_array v) {  // of ascending values
    FOR_ENTRIES (w, m, j, only_column) {
        if (j > 0 && !(get(w, m, j - 1, 0) <= get(w, m, j, 0)))
            fail_with("matrix %" PRId64 ": eigenvalue %" PRId64 " is out of order", m, j);
        if (!has_positive_largest(v, m, j))
            fail_with("matrix %" PRId64 ": eigenvector %" PRId64 " has the wrong sign", m, j);
    }
}

void assert_eigenpairs(tla_array a, tla_array w, tla_array v) {
    const double unit = (double)a.rows * epsilon_of(type_of(v));
    assert_ratio("VWV' - A", times(scaled_columns(v, w), adjoint_of(v)), a, unit, EIGEN_THRESHOLD);
    assert_ratio("VV' - I", times(v, adjoint_of(v)), identity(TLA_F64, a.rows), unit, EIGEN_THRESHOLD);
    assert_order_and_signs(w, v);
}

void assert_orthonormal(const char *what, tla_array q) {
    assert_ratio(what, times(adjoint_of(q), q), identity(TLA_F64, q.cols), (double)q.rows * epsilon_of(type_of(q)),
                 LINEAR_THRESHOLD);
}

tla_array singular_values_of(tla_array a) {
    const tla_array s = new_array(TLA_F64, a.batch, a.rows < a.cols ? a.rows : a.cols, 1);
    const tla_array spare = new_like(s);
    for (int64_t m = 0; m < a.batch; m++)
        assert_int_equal(LAPACK_FOR(a, gesvd, 'N', 'N', (int)a.rows, (int)a.cols, for_lapack(matrices_of(a, m, 1)).data,
                                    (int)a.rows, address_of(s, m, 0, 0), NULL, 1, NULL, 1, spare.data),
                         0);
    return s;
}

void assert_triplets(tla_array a, tla_array s, tla_array u, tla_array v) {
    const double unit = (double)(a.rows > a.cols ? a.rows : a.cols) * epsilon_of(type_of(v));
    assert_ratio("USV' - A", times(scaled_columns(u, s), adjoint_of(v)), a, unit, SVD_THRESHOLD);
    assert_orthonormal("U'U - I", u);
    assert_orthonormal("V'V - I", v);
    assert_order_and_signs(scaled(s, -1), v);
    FOR_ENTRIES (s, m, i, j) assert_false(signbit(get(s, m, i, j)));
}
