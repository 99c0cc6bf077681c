// Hermitian LDL' and what is built on it, against LAPACK's zhetrf, exact cases and finite differences.
#include <lapacke.h>

// The team forms as plain C: this family's alone, which are quick to compile and to lint.
#define TLA_COMPACT
#define TLA_NO_F32
#define TLA_WITH_C128
#include <teamla/kernels/batch/job.h>

#include <teamla/kernels/ldl/routines.h>

#include <teamla/kernel.h>

#include "oracle.h"

// The lower triangle, with NaN in all that is not to be read.
static tla_array lower_with_real_diagonal(tla_array a) {
    const tla_array lower = triangle_of(a, LOWER, NAN);
    FOR_ENTRIES (lower, m, i, j)
        if (i == j) put_complex(lower, m, i, j, __builtin_complex(get(a, m, i, j), (double)NAN));
    return lower;
}

// Factors the lower triangle into a new array, and all of A in place with each launch. They must agree.
static tla_ldl_factor factor(tla_context *ctx, tla_array a) {
    const launch launches[] = {lane_launch, shared_launch, team_launch};
    const tla_ldl_factor f = {new_like(a), new_array(TLA_I32, a.batch, a.rows, 1), new_info(a.batch)};
    assert_ok(tla_ldl(ctx, &f, &a));
    FOR_EACH (how, launches) {
        if (!keeps_same_bits(ctx, type_of(a)) || !use_launch(ctx, *how, a.rows)) continue;
        const tla_ldl_factor in_place = {lower_with_real_diagonal(a), new_like(f.piv), new_info(a.batch)};
        assert_ok(tla_ldl(ctx, &in_place, &in_place.a));
        assert_same_bits("the factor in place", in_place.a, f.a);
        assert_same_bits("the pivots in place", in_place.piv, f.piv);
        assert_same_bits("info in place", in_place.info, f.info);
    }
    return f;
}

static void assert_inertia(tla_context *ctx, tla_array a, int64_t positive, int64_t negative) {
    const tla_ldl_factor f = factor(ctx, a);
    const tla_array counts = new_array(TLA_I32, a.batch, 3, 1);
    assert_ok(tla_ldl_inertia(ctx, &f, &counts));
    assert_all("the positive eigenvalues", block_of(counts, 0, 0, 1, 1), (double)positive);
    assert_all("the negative ones", block_of(counts, 1, 0, 1, 1), (double)negative);
    assert_all("the zeros", block_of(counts, 2, 0, 1, 1), (double)(a.rows - positive - negative));
}

static void exact_cases(tla_context *ctx, tla_type type) {
    const tla_array a = COMPLEX_MATRIX(3, 3, 0, -I, -2 * I, I, 3, 1, 2 * I, 1, 0);
    const tla_ldl_factor f = factor(ctx, a);
    assert_complex_values("the factor", f.a, COMPLEX_VALUES(0, -2 * I, 0, 0, 0, 0, 0.5 * I, 0.5, 2));
    assert_values("the pivots", f.piv, VALUES(0, 2, 2));
    const tla_array x = COMPLEX_MATRIX(3, 1, 2 - 6 * I, 3 + 7 * I, 4 * I);
    assert_ok(tla_ldl_solve(ctx, &f, &x, &x));
    assert_complex_values("x", x, COMPLEX_VALUES(1, 2 * I, 3));
    assert_inertia(ctx, a, 2, 1);
    assert_inertia(ctx, COMPLEX_MATRIX(2, 2, 1, -I, I, 1), 1, 0);
}

static void assert_pivots_of_zhetrf(tla_ldl_factor f, tla_array a) {
    const int n = (int)a.rows;
    const tla_array theirs = new_array(TLA_I32, 1, n, 1);
    for (int64_t m = 0; m < a.batch; m++) {
        const tla_array one = converted(matrices_of(a, m, 1), TLA_C128);
        assert_int_equal(
            LAPACKE_zhetrf(LAPACK_ROW_MAJOR, 'L', n, address_of(one, 0, 0, 0), n, address_of(theirs, 0, 0, 0)), 0);
        for (int j = 0; j < n; j++) {
            const bool begins_pair = j + 1 < n && get_complex(f.a, m, j, j + 1) != 0;
            const bool in_pair = begins_pair || (j > 0 && get_complex(f.a, m, j - 1, j) != 0);
            assert_true(get(theirs, 0, j, 0) == (in_pair ? -1 : 1) * (get(f.piv, m, j + begins_pair, 0) + 1));
            assert_true(cimag(get_complex(f.a, m, j, j)) == 0 && !signbit(cimag(get_complex(f.a, m, j, j))));
        }
    }
}

static void the_pivots_are_lapacks(tla_context *ctx, tla_type type) {
    const int64_t sizes[] = {2, 4, 7, 9, 31, 34, 67};
    FOR_EACH (n, sizes) {
        start_size(ctx, *n);
        const tla_array a = symmetric_part_of(random_array(type, 6, *n, *n));
        FOR_ENTRIES (a, m, i, j)
            if (m % 2 && i == j) put(a, m, i, j, 0);
        const tla_ldl_factor f = factor(ctx, a);
        assert_pivots_of_zhetrf(f, a);
        const tla_array b = random_array(type, a.batch, *n, 3), x = new_like(b);
        assert_ok(tla_ldl_solve(ctx, &f, &b, &x));
        assert_solves("X", a, x, b);
        check_one_call(ctx, tla_solve_symmetric, lower_with_real_diagonal(a), b, x, f.info);
    }
}

// XSX', where X is n x rank and far from dependent, and S has -1 in its first places and 1 in the others.
static tla_array of_known_inertia(int64_t n, int64_t rank, int64_t negative) {
    const tla_array x = random_array(TLA_C128, 8, n, rank), signed_x = new_like(x);
    FOR_ENTRIES (x, m, i, j) {
        const double complex entry = get_complex(x, m, i, j) + (i == n - 1 - j ? 3 * sqrt((double)rank) : 0);
        put_complex(x, m, i, j, entry);
        put_complex(signed_x, m, i, j, j < negative ? -entry : entry);
    }
    return times(signed_x, adjoint_of(x));
}

static void the_inertia_of_singular_matrices(tla_context *ctx, tla_type type) {
    const struct { int64_t n, rank; } shapes[] = {{3, 2}, {5, 1}, {13, 12}, {13, 6}, {37, 35}};
    const double scales[] = {1, least_normal(type) * 16, largest_of(type) / 0x1p16};
    FOR_EACH (shape, shapes) {
        start_size(ctx, shape->n);
        for (int64_t negative = 0; negative < shape->rank; negative += (shape->rank + 1) / 2) {
            const tla_array a = of_known_inertia(shape->n, shape->rank, negative);
            FOR_EACH (scale, scales)
                assert_inertia(ctx, converted(scaled(a, *scale), type), shape->rank - negative, negative);
        }
    }
}

// The factor of a small matrix, with an identity before its last pivot, of `last` rows, that brings its order to n.
static tla_ldl_factor spread_out(tla_context *ctx, tla_array small, int64_t last, int64_t n) {
    const tla_ldl_factor f = factor(ctx, small);
    const tla_array a = identity(type_of(small), n);
    const int64_t front = small.rows - last, gap = n - small.rows;
    FOR_ENTRIES (small, m, i, j)
        put_complex(a, m, i < front ? i : i + gap, j < front ? j : j + gap, get_complex(f.a, m, i, j));
    return (tla_ldl_factor){a, zeros(TLA_I32, 1, n, 1), f.info};
}

static tla_array inertia_in_team(tla_ldl_factor f, int local_bytes) {
    static tla_team_memory memory;
    const int n = (int)f.a.rows;
    const tla_array counts = new_array(TLA_I32, 1, 3, 1);
    const tla_ldl_c128 own = {tla_view_c128(f.a.data, n, n), f.piv.data, f.info.data};
    tla_team_ldl_inertia_c128(tla_team_with(&memory, local_bytes), own, counts.data);
    return counts;
}

// G is exactly singular, and its first two rows are nearly equal, which magnifies the rounding of its last pivot. In
// [0 G; G 0] that is a pair. A team with a GPU's local memory can follow it, and one with less must give no counts.
static void rounding_is_followed_from_the_first_rows(tla_context *ctx, tla_type type) {
    enum { N = 1100, GPU_BYTES = 24576, TOO_FEW_BYTES = 16384 };
    const tla_array x = COMPLEX_MATRIX(3, 2, 301, 100 * I, 302, 102 * I, 1, 2 * I);
    const tla_array g = converted(times(x, adjoint_of(x)), type), paired = zeros(type, 1, 6, 6);
    assign(block_of(paired, 3, 0, 3, 3), g);
    for (int last = 1; last <= 2; last++) {
        const tla_ldl_factor f = spread_out(ctx, last == 1 ? g : paired, last, N);
        const tla_array counts = new_array(TLA_I32, 1, 3, 1);
        const int negative = last == 1 ? 0 : 2;
        assert_all("info", f.info, 0);
        assert_ok(tla_ldl_inertia(ctx, &f, &counts));
        assert_values("the inertia", counts, VALUES(N - negative - last, negative, last));
        if (type != TLA_C128) continue;
        assert_same_bits("the team's", inertia_in_team(f, GPU_BYTES), counts);
        assert_all("that of a team without room", inertia_in_team(f, TOO_FEW_BYTES), 0);
    }
}

// The real part of dX's inner product with X = A \ B, by LAPACK. `system` is [A B], with one entry moved.
static double loss(tla_array system, tla_array dx, int64_t row, int64_t col, double complex step) {
    const int n = (int)dx.rows, k = (int)dx.cols;
    const tla_array moved = converted(system, TLA_C128), piv = new_array(TLA_I32, 1, n, 1);
    put_complex(moved, 0, row, col, get_complex(moved, 0, row, col) + step);
    assert_int_equal(LAPACKE_zhesv(LAPACK_ROW_MAJOR, 'L', n, k, address_of(moved, 0, 0, 0), n + k,
                                   address_of(piv, 0, 0, 0), address_of(moved, 0, 0, n), n + k),
                     0);
    return (double)inner_product(dx, block_of(moved, 0, n, n, k));
}

static double slope(tla_array system, tla_array dx, int64_t row, int64_t col, double complex direction) {
    const double step = 0x1p-16;
    return (loss(system, dx, row, col, step * direction) - loss(system, dx, row, col, -step * direction)) / (2 * step);
}

static void check_gradient(tla_context *ctx, tla_type type, int64_t n, int64_t k) {
    start_size(ctx, n);
    const tla_array system = random_array(type, 1, n, n + k), dx = random_array(type, 1, n, k), x = new_like(dx);
    const tla_array a = block_of(system, 0, 0, n, n), b = block_of(system, 0, n, n, k);
    for (int64_t i = 0; i < n; i++) put_complex(a, 0, i, n - 1 - i, (double)n * (2 + I));  // pairs and swaps
    const tla_array start = random_array(type, 1, n, n + k), expected = converted(start, TLA_C128);
    FOR_ENTRIES (expected, m, i, j)
        put_complex(expected, m, i, j,
                    get_complex(start, m, i, j) + slope(system, dx, i, j, 1) + slope(system, dx, i, j, I) * I);
    const tla_ldl_factor f = factor(ctx, a);
    assert_ok(tla_ldl_solve(ctx, &f, &b, &x));
    const launch launches[] = {team_launch, lane_launch, shared_launch};
    FOR_EACH (how, launches) {
        if (!use_launch(ctx, *how, n)) continue;
        const tla_array da = copy_of(block_of(start, 0, 0, n, n)), db = copy_of(block_of(start, 0, n, n, k));
        assert_ok(tla_ldl_solve_backward(ctx, &f, &x, &dx, &da, &db));
        assert_close("dA", da, block_of(expected, 0, 0, n, n), 1e-8 + 30 * epsilon_of(type));
        assert_close("dB", db, block_of(expected, 0, n, n, k), 1e-8 + 30 * epsilon_of(type));
    }
}

static void the_gradient_is_that_of_finite_differences(tla_context *ctx, tla_type type) {
    check_gradient(ctx, type, 1, 2);
    check_gradient(ctx, type, 3, 1);
    check_gradient(ctx, type, 9, 3);
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN_COMPLEX(exact_cases), TEST_IN_COMPLEX(the_pivots_are_lapacks),
                               TEST_IN_COMPLEX(the_inertia_of_singular_matrices),
                               TEST_IN_COMPLEX(rounding_is_followed_from_the_first_rows),
                               TEST_IN_COMPLEX(the_gradient_is_that_of_finite_differences)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
