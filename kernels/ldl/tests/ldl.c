// LDL' and what is built on it, against LAPACK, exact cases and finite differences.
#include <lapacke.h>
#include <stdlib.h>

#include "oracle.h"

static const int64_t sizes[] = {1, 2, 3, 5, 10, 13, 32, 33, 50, 67};

static tla_ldl_factor new_ldl_factor(tla_type type, int64_t batch, int64_t n) {
    return (tla_ldl_factor){new_array(type, batch, n, n), new_array(TLA_I32, batch, n, 1), new_info(batch)};
}

// Factors the lower triangle into a new array, and all of A in place with each launch. They must agree.
static tla_ldl_factor factor(tla_context *ctx, tla_array a) {
    const launch launches[] = {lane_launch, shared_launch, team_launch};
    const tla_ldl_factor f = new_ldl_factor(type_of(a), a.batch, a.rows);
    const tla_array lower = triangle_of(a, LOWER, NAN);
    assert_ok(tla_ldl(ctx, &f, &lower));
    FOR_EACH (how, launches) {
        if (!keeps_same_bits(ctx, type_of(a)) || !use_launch(ctx, *how, a.rows)) continue;
        const tla_ldl_factor in_place = {copy_of(a), new_like(f.piv), new_info(a.batch)};
        assert_ok(tla_ldl(ctx, &in_place, &in_place.a));
        assert_same_bits("the factor in place", in_place.a, f.a);
        assert_same_bits("the pivots in place", in_place.piv, f.piv);
        assert_same_bits("info in place", in_place.info, f.info);
    }
    return f;
}

static tla_array inertia_of(tla_context *ctx, tla_ldl_factor f) {
    const tla_array counts = new_array(TLA_I32, f.a.batch, 3, 1);
    assert_ok(tla_ldl_inertia(ctx, &f, &counts));
    return counts;
}

static void swap_rows(tla_array a, int64_t m, int64_t i, int64_t j) {
    for (int64_t col = 0; col < a.cols; col++) {
        const double kept = get(a, m, i, col);
        put(a, m, i, col, get(a, m, j, col));
        put(a, m, j, col, kept);
    }
}

// Reads the factor as the manual describes it.
static void check_factor(tla_ldl_factor f, tla_array a) {
    const int64_t n = a.rows;
    const tla_array l = converted(f.a, TLA_F64), d = new_like(l), permuted = copy_of(a);
    FOR_ENTRIES (l, m, i, j) {
        const double stored = get(f.a, m, i, j);
        put(l, m, i, j, i > j ? stored : i == j);
        put(d, m, i, j, i > j ? get(f.a, m, j, i) : stored);
        if (j > i + 1) assert_true(stored == 0);
        if (j != i + 1 || stored == 0) continue;
        assert_true(get(f.a, m, j, i) == 0 && get(f.piv, m, i, 0) == (double)i);
        assert_true(j + 1 == n || get(f.a, m, j, j + 1) == 0);
    }
    FOR_ENTRIES (f.piv, m, j, col) {
        const int64_t row = (int64_t)get(f.piv, m, j, col);
        assert_in_range(row, j, n - 1);
        swap_rows(permuted, m, j, row);
        swap_rows(tla_transposed(permuted), m, j, row);
    }
    assert_ratio("LDL' - PAP'", times(times(l, d), tla_transposed(l)), permuted, (double)n * roundoff_of(type_of(a)),
                 LINEAR_THRESHOLD);
}

static void check_solve(tla_context *ctx, tla_ldl_factor f, tla_array a, int64_t k) {
    const tla_array truth = random_array(type_of(a), a.batch, a.rows, k);
    const tla_array b = converted(times(a, truth), type_of(a)), x = new_like(b), in_place = copy_of(b);
    assert_ok(tla_ldl_solve(ctx, &f, &b, &x));
    assert_ok(tla_ldl_solve(ctx, &f, &in_place, &in_place));
    assert_same_bits("X in place", in_place, x);
    assert_solutions_or_zeros(a, x, b, truth, f.info);
    check_one_call(ctx, tla_solve_symmetric, triangle_of(a, LOWER, NAN), b, x, f.info);
}

// An eigenvalue within rounding of zero may count anywhere. A row of zeros counts as zero, and so gives an info.
static void check_inertia(tla_context *ctx, tla_ldl_factor f, tla_array a) {
    const int n = (int)a.rows;
    const tla_array counts = inertia_of(ctx, f), w = new_array(TLA_F64, 1, n, 1);
    for (int64_t m = 0; m < a.batch; m++) {
        const tla_array one = converted(matrices_of(a, m, 1), TLA_F64);
        const double noise = n * epsilon_of(type_of(a)) * one_norm(one);
        double positive = 0, negative = 0, zero = 0;
        for (int i = 0; i < n; i++) zero += one_norm(block_of(one, 0, i, n, 1)) == 0;
        assert_int_equal(
            LAPACKE_dsyev(LAPACK_ROW_MAJOR, 'N', 'L', n, address_of(one, 0, 0, 0), n, address_of(w, 0, 0, 0)), 0);
        for (int i = 0; i < n; i++) {
            positive += get(w, 0, i, 0) > noise;
            negative += get(w, 0, i, 0) < -noise;
        }
        assert_true(get(counts, m, 0, 0) >= positive && get(counts, m, 1, 0) >= negative);
        assert_true(get(counts, m, 2, 0) >= zero && one_norm(matrices_of(counts, m, 1)) == n);
        assert_true(get(counts, m, 2, 0) > 0 || get(f.info, m, 0, 0) == 0);
    }
}

static void lapack_types(tla_context *ctx, tla_type type) {
    FOR_EACH (n, sizes) {
        start_size(ctx, *n);
        const typed_batch batch = sytrf_types(type, *n);
        const tla_ldl_factor f = factor(ctx, batch.a);
        for (int64_t m = 0; m < batch.a.batch; m++)
            assert_int_equal(get(f.info, m, 0, 0) != 0, get(batch.info, m, 0, 0) != 0);
        check_factor(f, batch.a);
        check_inertia(ctx, f, batch.a);
        for (int64_t k = 1; k < 20; k += 14) check_solve(ctx, f, batch.a, k);
    }
}

// With a zero diagonal, and as [H C'; C 0].
static tla_array hard_to_pivot(tla_type type, int64_t batch, int64_t n) {
    const tla_array a = symmetric_part_of(random_array(type, batch, n, n));
    FOR_ENTRIES (a, m, i, j)
        if (n > 1 && (m % 3 == 1 ? i == j : m % 3 == 2 && i >= n - n / 3 && j >= n - n / 3)) put(a, m, i, j, 0);
    return a;
}

static void the_pivots_are_lapacks(tla_context *ctx, tla_type type) {
    const int64_t more[] = {2, 9, 31, 34, 65, 131};
    FOR_EACH (size, more) {
        const int n = (int)*size;
        start_size(ctx, n);
        const tla_array a = hard_to_pivot(type, n < 100 ? 9 : 3, n), theirs = new_array(TLA_I32, 1, n, 1);
        const tla_ldl_factor f = factor(ctx, a);
        for (int64_t m = 0; m < a.batch; m++) {
            const tla_array one = converted(matrices_of(a, m, 1), TLA_F64);
            assert_int_equal(
                LAPACKE_dsytrf(LAPACK_ROW_MAJOR, 'L', n, address_of(one, 0, 0, 0), n, address_of(theirs, 0, 0, 0)), 0);
            for (int j = 0; j < n; j++) {
                const bool begins_pair = j + 1 < n && get(f.a, m, j, j + 1) != 0;
                const bool in_pair = begins_pair || (j > 0 && get(f.a, m, j - 1, j) != 0);
                assert_true(get(theirs, 0, j, 0) == (in_pair ? -1 : 1) * (get(f.piv, m, j + begins_pair, 0) + 1));
            }
        }
        check_factor(f, a);
        check_inertia(ctx, f, a);
        check_solve(ctx, f, a, 2);
    }
}

// After one single pivot there are only pairs, so that every panel ends late and the next one starts so.
static void pairs_across_panels(tla_context *ctx, tla_type type) {
    for (int64_t n = 33; n < 100; n += 32) {
        start_size(ctx, n);
        const tla_array a = symmetric_part_of(random_array(type, 2, n, n));
        FOR_ENTRIES (a, m, i, j)
            if ((i + 1) / 2 == (j + 1) / 2 && (i != j || i == 0)) put(a, m, i, j, 3 * (double)n);
        const tla_ldl_factor f = factor(ctx, a);
        for (int64_t j = 1; j < n; j += 2) assert_true(get(f.a, 1, j, j + 1) != 0);
        check_factor(f, a);
        check_solve(ctx, f, a, 1);
    }
}

static void exact_cases(tla_context *ctx, tla_type type) {
    start_size(ctx, 3);
    tla_ldl_factor f = factor(ctx, MATRIX(3, 3, 0, 1, 2, 1, 3, 1, 2, 1, 0));
    assert_values("the factor", f.a, VALUES(0, 2, 0, 0, 0, 0, 0.5, 0.5, 2));
    assert_values("the pivots", f.piv, VALUES(0, 2, 2));
    assert_values("the inertia", inertia_of(ctx, f), VALUES(2, 1, 0));
    const tla_array x = MATRIX(3, 1, 8, 10, 4);
    assert_ok(tla_ldl_solve(ctx, &f, &x, &x));
    assert_values("x", x, VALUES(1, 2, 3));

    f = factor(ctx, MATRIX(3, 3, 1, 1, 2, 1, 1, 2, 2, 2, 2));
    assert_all("info", f.info, 3);
    assert_values("a singular matrix's inertia", inertia_of(ctx, f), VALUES(1, 1, 1));
    assert_values("the inertia of zeros", inertia_of(ctx, factor(ctx, zeros(type, 1, 3, 3))), VALUES(0, 0, 3));
    assert_values("that of nothing", inertia_of(ctx, factor(ctx, zeros(type, 1, 0, 0))), VALUES(0, 0, 0));
}

// The bound of the second rule underflows here, and must not let the zero on the diagonal be the pivot.
static void entries_far_apart(tla_context *ctx, tla_type type) {
    start_size(ctx, 3);
    const double small = ldexp(1, ilogb(least_normal(type)) * 3 / 4);
    const tla_ldl_factor f = factor(ctx, MATRIX(3, 3, 0, small, 0, small, 0, 1, 0, 1, 1));
    assert_all("info", f.info, 0);
    assert_values("the inertia", inertia_of(ctx, f), VALUES(2, 1, 0));
}

static void assert_inertia(tla_context *ctx, tla_array a, int64_t positive, int64_t negative) {
    const tla_array counts = inertia_of(ctx, factor(ctx, a));
    assert_all("the positive eigenvalues", block_of(counts, 0, 0, 1, 1), (double)positive);
    assert_all("the negative ones", block_of(counts, 1, 0, 1, 1), (double)negative);
    assert_all("the zeros", block_of(counts, 2, 0, 1, 1), (double)(a.rows - positive - negative));
}

// n x rank, with its columns far from dependent, and its rows in units of up to 2^span either way.
static tla_array spanning(int64_t batch, int64_t n, int64_t rank, int span) {
    const tla_array x = random_array(TLA_F64, batch, n, rank);
    for (int64_t m = 0; m < batch; m++)
        for (int64_t i = 0; i < n; i++) {
            const int unit = (int)random_below(2 * span + 1) - span;
            for (int64_t j = 0; j < rank; j++)
                put(x, m, i, j, ldexp(get(x, m, i, j) + (i == j ? 2 * sqrt((double)rank) : 0), unit));
            swap_rows(x, m, i, random_below(i + 1));
        }
    return x;
}

// XSX', where S has -1 in its first places and 1 in the others.
static tla_array congruent(tla_array x, int64_t negative) {
    const tla_array signed_x = copy_of(x);
    FOR_ENTRIES (x, m, i, j) put(signed_x, m, i, j, j < negative ? -get(x, m, i, j) : get(x, m, i, j));
    return times(signed_x, tla_transposed(x));
}

static void the_inertia_of_singular_matrices(tla_context *ctx, tla_type type) {
    assert_inertia(ctx, MATRIX(3, 3, 10, 3, -7, 3, 13, -12, -7, -12, 13), 2, 0);
    assert_inertia(ctx, MATRIX(3, 3, 1, 0, 0, 0, least_normal(type) / 1000, 0, 0, 0, -1), 2, 1);
    assert_inertia(ctx, MATRIX(2, 2, 1, 1, 1, 1 + 32 * epsilon_of(type)), 2, 0);
    const struct { int64_t n, rank; } shapes[] = {{3, 2}, {5, 1}, {13, 12}, {13, 6}, {37, 35}, {141, 3}};
    const double scales[] = {1, least_normal(type) * 16, largest_of(type) / 0x1p16};
    FOR_EACH (shape, shapes) {
        const int64_t n = shape->n, rank = shape->rank, batch = n < 20 ? 15 : 2;
        start_size(ctx, n);
        for (int64_t negative = 0; negative < rank; negative += (rank + 1) / 2) {
            const tla_array a = congruent(spanning(batch, n, rank, 0), negative);
            FOR_EACH (scale, scales) assert_inertia(ctx, converted(scaled(a, *scale), type), rank - negative, negative);
            assert_inertia(ctx, converted(congruent(spanning(batch, n, rank, 20), negative), type), rank - negative,
                           negative);
        }
    }
}

// [0 B'; B 0] has no pivots but pairs.
static void the_inertia_of_singular_pairs(tla_context *ctx, tla_type type) {
    const tla_array b = times(spanning(15, 7, 4, 0), tla_transposed(spanning(15, 6, 4, 0))),
                    a = zeros(type, 15, 13, 13);
    FOR_ENTRIES (b, m, i, j) put(a, m, 6 + i, j, get(b, m, i, j));
    assert_inertia(ctx, a, 4, 4);
}

// [H C'; C 0] is regular in any units, even if H is singular and C is smaller than H's rounding.
static void the_inertia_in_mixed_units(tla_context *ctx, tla_type type) {
    enum { BATCH = 15, UNKNOWNS = 9, CONSTRAINTS = 4, N = UNKNOWNS + CONSTRAINTS };
    const double eps = epsilon_of(type);
    for (int singular = 0; singular < 2; singular++) {
        const tla_array h = congruent(spanning(BATCH, UNKNOWNS, UNKNOWNS - singular, 0), 0);
        const tla_array c = spanning(BATCH, UNKNOWNS, CONSTRAINTS - 3 * singular, 0);
        const tla_array a = zeros(type, BATCH, UNKNOWNS + c.cols, UNKNOWNS + c.cols);
        for (int64_t m = 0; m < BATCH; m++) {
            double units[N];
            for (int i = 0; i < N; i++)
                units[i] = singular ? (i < UNKNOWNS ? 1 : eps / 1000) : pow(eps, (double)(random_below(9) - 4) / 8);
            FOR_ENTRIES (matrices_of(a, m, 1), one, i, j) {
                if (j > i || j >= UNKNOWNS) continue;
                put(a, m, i, j, units[i] * units[j] * (i < UNKNOWNS ? get(h, m, i, j) : get(c, m, j, i - UNKNOWNS)));
            }
        }
        assert_inertia(ctx, a, UNKNOWNS, c.cols);
    }
}

static void nothing_infinite_hides(tla_context *ctx, tla_type type) {
    for (int64_t n = 2; n < 40; n += n < 9 ? 7 : 26) {
        start_size(ctx, n);
        const tla_array a = hard_to_pivot(type, 90, n), b = random_array(type, 1, n, 1), x = new_array(type, 90, n, 1);
        for (int64_t m = 0; m < a.batch; m++) {
            const int64_t row = random_below(n);
            put(a, m, row, random_below(row + 1), m % 2 ? NAN : copysign(INFINITY, random_uniform()));
        }
        const tla_ldl_factor f = factor(ctx, a);
        FOR_ENTRIES (f.info, m, i, j) assert_in_range(get(f.info, m, i, j), 1, n);
        assert_all("the inertia", inertia_of(ctx, f), 0);
        assert_ok(tla_ldl_solve(ctx, &f, &b, &x));
        assert_all("x", x, 0);
    }
}

static void overlapping_pairs_fail_a_factor(tla_context *ctx, tla_type type) {
    const launch launches[] = {team_launch, lane_launch};
    FOR_EACH (how, launches) {
        assert_true(use_launch(ctx, *how, 9));
        const tla_ldl_factor f = factor(ctx, identity(type, 9));
        const tla_array x = random_array(type, 1, 9, 2);
        put(f.a, 0, 6, 7, 2);
        put(f.a, 0, 7, 8, 2);
        assert_true(use_launch(ctx, *how, 9));
        assert_ok(tla_ldl_solve(ctx, &f, &x, &x));
        assert_all("x", x, 0);
        assert_all("the inertia", inertia_of(ctx, f), 0);
    }
}

// The sum of the entries of dX times those of X = A \ B, by Gauss and Jordan in long double. A is given by its lower
// triangle. `system` is [A B] with one entry moved.
static long double loss(tla_array system, tla_array dx, int64_t m, int64_t row, int64_t col, long double step) {
    const int64_t n = system.rows, cols = system.cols;
    long double(*t)[cols] = calloc((size_t)n, sizeof *t), sum = 0;
    assert_non_null(t);
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j < cols; j++) {
            const int64_t from_row = i < j && j < n ? j : i, from_col = i < j && j < n ? i : j;
            t[i][j] = get(system, m, from_row, from_col) + (from_row == row && from_col == col ? step : 0);
        }
    for (int64_t j = 0; j < n; j++) {
        for (int64_t i = j + 1; i < n; i++)
            for (int64_t c = cols - 1; c >= j && fabsl(t[i][j]) > fabsl(t[j][j]); c--) {
                const long double kept = t[i][c];
                t[i][c] = t[j][c];
                t[j][c] = kept;
            }
        for (int64_t i = 0; i < n; i++)
            for (int64_t c = cols - 1; c >= j && i != j; c--) t[i][c] -= t[i][j] / t[j][j] * t[j][c];
    }
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = n; j < cols; j++) sum += get(dx, m, i, j - n) * t[i][j] / t[i][i];
    free(t);
    return sum;
}

static void check_gradient(tla_context *ctx, tla_type type, int64_t n, int64_t k) {
    const long double step = 0x1p-20L;
    const tla_array system = random_array(type, 3, n, n + k), dx = random_array(type, 3, n, k), x = new_like(dx);
    const tla_array a = block_of(system, 0, 0, n, n), b = block_of(system, 0, n, n, k);
    FOR_ENTRIES (a, m, i, j)
        if (i + j == n - 1) put(a, m, i, j, (double)n + 1);  // well conditioned, with pairs and swaps
    const tla_array start = random_array(type, 3, n, n + k), expected = converted(start, TLA_F64);
    FOR_ENTRIES (expected, m, i, j) {
        const long double slope = (loss(system, dx, m, i, j, step) - loss(system, dx, m, i, j, -step)) / (2 * step);
        put(expected, m, i, j, (double)(get(start, m, i, j) + slope));
    }
    const tla_ldl_factor f = factor(ctx, a);
    assert_ok(tla_ldl_solve(ctx, &f, &b, &x));
    const launch launches[] = {team_launch, lane_launch, shared_launch};
    FOR_EACH (how, launches) {
        if (!use_launch(ctx, *how, n)) continue;
        const tla_array da = copy_of(block_of(start, 0, 0, n, n)), db = copy_of(block_of(start, 0, n, n, k));
        assert_ok(tla_ldl_solve_backward(ctx, &f, &x, &dx, &da, NULL));
        assert_ok(tla_ldl_solve_backward(ctx, &f, &x, &dx, NULL, &db));
        assert_close("dA", da, block_of(expected, 0, 0, n, n), 1e-10 + 30 * epsilon_of(type));
        assert_close("dB", db, block_of(expected, 0, n, n, k), 1e-10 + 30 * epsilon_of(type));
    }
}

static void the_gradient_is_that_of_finite_differences(tla_context *ctx, tla_type type) {
    check_gradient(ctx, type, 1, 1);
    check_gradient(ctx, type, 2, 3);
    check_gradient(ctx, type, 13, 2);
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST(lapack_types),
                               TEST(the_pivots_are_lapacks),
                               TEST(pairs_across_panels),
                               TEST(exact_cases),
                               TEST(entries_far_apart),
                               TEST(the_inertia_of_singular_matrices),
                               TEST(the_inertia_of_singular_pairs),
                               TEST(the_inertia_in_mixed_units),
                               TEST(nothing_infinite_hides),
                               TEST(overlapping_pairs_fail_a_factor),
                               TEST(the_gradient_is_that_of_finite_differences)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
