// Both symmetric eigensolvers.
#include <inttypes.h>
#include <lapacke.h>

#include "oracle.h"

static const tla_eigh_method methods[] = {TLA_EIGH_JACOBI, TLA_EIGH_TRIDIAGONAL};

typedef struct {
    tla_array w, v, info;
} eigensystem;

static eigensystem decompose(tla_context *ctx, tla_array a, tla_eigh_method method) {
    const eigensystem e = {new_array(type_of(a), a.batch, a.rows, 1), new_like(a), new_info(a.batch)};
    trying("n = %" PRId64 " by method %d", a.rows, (int)method);
    assert_ok(tla_eigh(ctx, &a, &e.w, &e.v, &e.info, method));
    return e;
}

// A gap within a tenth of the limit may count either way.
static void check_info(tla_array a, eigensystem e) {
    for (int64_t m = 0; m < a.batch; m++) {
        long double squares = 0, gap = INFINITY;
        for (int64_t i = 0; i < a.rows; i++) {
            squares += (long double)get(e.w, m, i, 0) * get(e.w, m, i, 0);
            if (i > 0) gap = fminl(gap, (long double)get(e.w, m, i, 0) - get(e.w, m, i - 1, 0));
        }
        const long double limit = a.rows * (long double)epsilon_of(type_of(a)) * sqrtl(squares);
        const int info = (int)get(e.info, m, 0, 0);
        if (!(info == 0 && gap > 0.9L * limit) && !(info == TLA_EIGH_CLOSE && gap <= 1.1L * limit))
            fail_with("matrix %" PRId64 " has info %d with a gap of %Lg and a limit of %Lg", m, info, gap, limit);
    }
}

static eigensystem check(tla_context *ctx, tla_array a, tla_eigh_method method) {
    const eigensystem e = decompose(ctx, a, method);
    assert_eigenpairs(a, e.w, e.v);
    check_info(a, e);

    const eigensystem values = {new_like(e.w), e.v, new_like(e.info)};
    assert_ok(tla_eigh(ctx, &a, &values.w, NULL, &values.info, method));
    assert_same_bits("W without vectors", values.w, e.w);
    assert_same_bits("info without vectors", values.info, e.info);
    return e;
}

static void lapack_types(tla_context *ctx, tla_type type) {
    const int64_t sizes[] = {1, 2, 3, 5, 13, 20, 35, SANITIZED ? 17 : 67};
    FOR_EACH (n, sizes) {
        start_size(ctx, *n);
        const tla_array a = syev_types(type, *n);
        FOR_EACH (method, methods) check(ctx, a, *method);
    }
}

static void lapack_types_in_many_blocks(tla_context *ctx, tla_type type) {
    check(ctx, syev_types(type, SANITIZED ? 50 : 141), TLA_EIGH_TRIDIAGONAL);
    check(ctx, matrices_of(syev_types(type, SANITIZED ? 70 : 275), 7, 6), TLA_EIGH_TRIDIAGONAL);
}

// Copies of Wilkinson's W21+, whose eigenvalues come in close pairs, joined by `glue`.
static void glue_wilkinson(tla_array a, double glue) {
    FOR_ENTRIES (a, m, i, j) {
        const double link = (i > j ? i : j) % 21 == 0 ? glue : 1;
        put(a, m, i, j, i == j ? fabs((double)(i % 21) - 10) : link * (i == j + 1 || j == i + 1));
    }
}

// The eigenvalues 1, 2 and 3, each many times and `spread` apart, with random vectors.
static void rotate_clusters(tla_array a, double spread) {
    const int n = (int)a.rows;
    const tla_array values = new_array(TLA_F64, 1, n, 1), rotated = new_array(TLA_F64, 1, n, n);
    for (int i = 0; i < n; i++) put(values, 0, i, 0, 1 + i % 3 + i * spread);
    int seed[] = {1, 2, 3, 5};
    assert_int_equal(LAPACKE_dlagsy(LAPACK_COL_MAJOR, n, n - 1, values.data, rotated.data, n, seed), 0);
    assign(a, rotated);
}

static void repeated_and_clustered(tla_context *ctx, tla_type type) {
    const int64_t sizes[] = {13, 21, SANITIZED ? 42 : 105};
    const double eps = epsilon_of(type), closeness[] = {0, eps, 30 * eps, sqrt(eps)};
    FOR_EACH (n, sizes) {
        start_size(ctx, *n);
        const tla_array a = new_array(type, 2 * COUNT(closeness) + 1, *n, *n);
        int64_t m = 0;
        FOR_EACH (distance, closeness) {
            glue_wilkinson(matrices_of(a, m++, 1), *distance);
            rotate_clusters(matrices_of(a, m++, 1), *distance);
        }
        fill(matrices_of(a, m, 1), 1);
        FOR_EACH (method, methods) check(ctx, a, *method);
    }
}

// Small integers, which stay exact when scaled to either end of the range, and when averaged with each other.
static tla_array integer_matrix(tla_type type, int64_t n) {
    const tla_array a = random_array(type, 1, n, n);
    FOR_ENTRIES (a, m, i, j) put(a, m, i, j, round(4 * get(a, m, i, j)));
    return a;
}

static void near_overflow_and_underflow(tla_context *ctx, tla_type type) {
    const int64_t sizes[] = {2, 13, 45};
    FOR_EACH (n, sizes) {
        start_size(ctx, *n);
        const tla_array a = symmetric_part_of(integer_matrix(type, *n));
        const double scales[] = {ldexp(1, ilogb(largest_of(type)) - 1 - ilogb(one_norm(a))),
                                 least_normal(type) / (keeps_same_bits(ctx, type) ? 2 : epsilon_of(type))};
        FOR_EACH (scale, scales)
            FOR_EACH (method, methods) {
                const eigensystem e = decompose(ctx, converted(scaled(a, *scale), type), *method);
                assert_all("info", e.info, 0);
                assert_eigenpairs(a, scaled(e.w, 1 / *scale), e.v);
            }
    }
}

static void symmetric_part_in_place(tla_context *ctx, tla_type type) {
    const int64_t sizes[] = {2, 13, 45};
    FOR_EACH (n, sizes) {
        start_size(ctx, *n);
        FOR_EACH (method, methods) {
            const tla_array a = integer_matrix(type, *n);
            const eigensystem e = check(ctx, symmetric_part_of(a), *method);
            const tla_array w = new_like(e.w);
            assert_ok(tla_eigh(ctx, &a, &w, &a, &e.info, *method));
            assert_same_bits("W", w, e.w);
            assert_same_bits("V", a, e.v);
        }
    }
}

static void automatic_method_goes_by_size(tla_context *ctx, tla_type type) {
    const struct {
        int64_t n;
        tla_eigh_method method;
    } choices[] = {{2, TLA_EIGH_JACOBI},
                   {TLA_EIGH_JACOBI_MAX_N, TLA_EIGH_JACOBI},
                   {TLA_EIGH_JACOBI_MAX_N + 1, TLA_EIGH_TRIDIAGONAL},
                   {SANITIZED ? 65 : 100, TLA_EIGH_TRIDIAGONAL}};
    FOR_EACH (choice, choices) {
        start_size(ctx, choice->n);
        const tla_array a = random_array(type, 9, choice->n, choice->n), v = decompose(ctx, a, choice->method).v;
        assert_same_bits("V of a batch", decompose(ctx, a, TLA_EIGH_AUTO).v, v);
        assert_same_bits("V of one matrix", decompose(ctx, matrices_of(a, 4, 1), TLA_EIGH_AUTO).v,
                         matrices_of(v, 4, 1));
    }
}

// A = DHD, with H well conditioned and D spanning 15 decimal orders in no order. Its eigenvalues are the squared
// singular values of its Cholesky factor, which LAPACK's one-sided Jacobi finds to high relative accuracy.
static void jacobi_is_accurate_on_graded_matrices(tla_context *ctx, tla_type type) {
    const int sizes[] = {5, 13, 41};
    FOR_EACH (size, sizes) {
        const int n = *size;
        start_size(ctx, n);
        const tla_array a = random_spd(type, 1, n);
        FOR_ENTRIES (a, m, i, j)
            put(a, m, i, j, ldexp(get(a, m, i, j), -(int)(i * 7 % n * 50 / (n - 1) + j * 7 % n * 50 / (n - 1))));
        const eigensystem e = decompose(ctx, a, TLA_EIGH_JACOBI);

        const tla_array u = converted(triangle_of(a, UPPER, 0), TLA_F64), sigma = new_array(TLA_F64, 1, n, 1);
        double statistics[6], no_vectors = 0;
        assert_int_equal(LAPACKE_dpotrf(LAPACK_ROW_MAJOR, 'U', n, u.data, n), 0);
        assert_int_equal(
            LAPACKE_dgesvj(LAPACK_ROW_MAJOR, 'G', 'U', 'N', n, n, u.data, n, sigma.data, 0, &no_vectors, n, statistics),
            0);
        assert_below("the smallest eigenvalue over the largest", get(e.w, 0, 0, 0) / get(e.w, 0, n - 1, 0), 1e-29);
        for (int i = 0; i < n; i++) {
            const double truth = pow(statistics[0] * get(sigma, 0, n - 1 - i, 0), 2);
            assert_below("an eigenvalue's relative error", fabs(get(e.w, 0, i, 0) / truth - 1),
                         4 * n * epsilon_of(type));
        }
    }
}

// The pairs with p + q = n - 1 are more than local memory holds at once. Nothing else needs a rotation, which is quick.
static void jacobi_with_a_long_step(tla_context *ctx, tla_type type) {
    if (SANITIZED) skip();
    const int64_t n = 531;
    const tla_array a = symmetric_part_of(random_array(type, 1, n, n));
    FOR_ENTRIES (a, m, i, j)
        if (i != j && i + j != n - 1) put(a, m, i, j, 0);
    check(ctx, converted(a, type), TLA_EIGH_JACOBI);
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST(lapack_types),
                               TEST(lapack_types_in_many_blocks),
                               TEST(repeated_and_clustered),
                               TEST(near_overflow_and_underflow),
                               TEST(symmetric_part_in_place),
                               TEST(automatic_method_goes_by_size),
                               TEST(jacobi_is_accurate_on_graded_matrices),
                               TEST(jacobi_with_a_long_step)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
