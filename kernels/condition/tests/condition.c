// Norms, condition estimates and refined solves.
#include <lapacke.h>

#include "oracle.h"

static tla_array norm_of(tla_context *ctx, tla_array a, tla_norm_kind kind) {
    const tla_array norm = new_array(type_of(a), a.batch, 1, 1);
    assert_ok(tla_norm(ctx, &a, &norm, kind));
    return norm;
}

static void norms_are_lapacks(tla_context *ctx, tla_type type) {
    const int shapes[][2] = {{1, 1}, {3, 5}, {70, 3}, {67, 301}, {2, 5000}};
    FOR_EACH (shape, shapes) {
        const int rows = (*shape)[0], cols = (*shape)[1];
        start_size(ctx, cols);
        const tla_array a = random_array(type, 5, rows, cols);
        const double scales[] = {1, 0, largest_of(type) / (rows + cols), least_normal(type) / epsilon_of(type), 1};
        FOR_ENTRIES (a, m, i, j) put(a, m, i, j, get(a, m, i, j) * scales[m]);
        put(a, 4, rows - 1, cols / 2, NAN);
        const tla_array wide = converted(a, TLA_F64), theirs = new_array(TLA_F64, 4, 1, 1);
        for (tla_norm_kind kind = TLA_NORM_ONE; kind <= TLA_NORM_MAX; kind++) {
            trying("%d x %d, kind %d", rows, cols, (int)kind);
            FOR_ENTRIES (theirs, m, i, j)
                put(theirs, m, 0, 0,
                    LAPACKE_dlange(LAPACK_ROW_MAJOR, "1IFM"[kind], rows, cols, address_of(wide, m, 0, 0), cols));
            const tla_array ours = norm_of(ctx, a, kind);
            assert_close("the norm", matrices_of(ours, 0, 4), theirs, (4 + sqrt(rows * cols)) * epsilon_of(type));
            assert_true(isnan(get(ours, 4, 0, 0)));
        }
    }
}

// Added in order, the columns of these lose 1% in float, and their tiles of rows 0.01%.
static void long_norms_stay_accurate(tla_context *ctx, tla_type type) {
    const tla_array row = new_array(type, 1, 1, 1100003);
    fill(row, 0.1);
    const double entry = get(row, 0, 0, 0), count = (double)row.cols;
    const tla_array layouts[] = {row, tla_transposed(row)};
    FOR_EACH (a, layouts) {
        const double norms[] = {entry * (double)a->rows, entry * (double)a->cols, entry * sqrt(count), entry};
        for (tla_norm_kind kind = TLA_NORM_ONE; kind <= TLA_NORM_MAX; kind++) {
            trying("%d x %d, kind %d", (int)a->rows, (int)a->cols, (int)kind);
            assert_below("the error", fabs(get(norm_of(ctx, *a, kind), 0, 0, 0) / norms[kind] - 1),
                         50 * epsilon_of(type));
        }
    }
}

// Beyond 1 / eps the factor says little about the matrix, and the estimate need only be tiny.
static void assert_estimates(const char *what, tla_array rcond, tla_array a, tla_array info) {
    const double floor = 30 * epsilon_of(type_of(a));
    for (int64_t m = 0; m < a.batch; m++) {
        const double estimate = get(rcond, m, 0, 0);
        const tla_array own = matrices_of(a, m, 1);
        const double truth = get(info, m, 0, 0) != 0 ? 0 : rcond_of(scaled(own, 1 / one_norm(own)));
        if (truth == 0 ? estimate != 0
                       : !(estimate <= 10 * fmax(truth, floor) && (estimate >= 0.8 * truth || truth < floor)))
            fail_with("%s of matrix %d is %g, but the truth is %g", what, (int)m, estimate, truth);
    }
}

static void estimates_on_lapack_types(tla_context *ctx, tla_type type) {
    const int64_t sizes[] = {1, 2, 5, 10, 50};
    FOR_EACH (n, sizes) {
        start_size(ctx, *n);
        const tla_array general = getrf_types(type, *n).a, definite = potrf_types(type, *n).a,
                        tall = geqrf_types(type, *n + 3, *n);
        const tla_lu_factor lu = new_lu_factor(type, general.batch, *n);
        const tla_cholesky_factor cholesky = new_cholesky_factor(type, definite.batch, *n);
        const tla_qr_factor qr = new_qr_factor(type, tall.batch, tall.rows, *n);
        const tla_array norms[] = {norm_of(ctx, general, TLA_NORM_ONE), norm_of(ctx, definite, TLA_NORM_ONE)};
        const tla_array rconds[] = {new_like(norms[0]), new_like(norms[1]), new_array(type, tall.batch, 1, 1)};
        assert_ok(tla_lu(ctx, &lu, &general));
        assert_ok(tla_lu_rcond(ctx, &lu, &norms[0], &rconds[0]));
        assert_estimates("LU's estimate", rconds[0], general, lu.info);
        assert_ok(tla_cholesky(ctx, &cholesky, &definite));
        assert_ok(tla_cho_rcond(ctx, &cholesky, &norms[1], &rconds[1]));
        assert_estimates("Cholesky's estimate", rconds[1], definite, cholesky.info);
        assert_ok(tla_qr(ctx, &qr, &tall));
        assert_ok(tla_qr_rcond(ctx, &qr, &rconds[2]));
        assert_estimates("QR's estimate", rconds[2], triangle_of(block_of(qr.a, 0, 0, *n, *n), UPPER, 0), qr.info);
    }
}

static tla_array estimate_of_qr(tla_context *ctx, tla_array r) {
    const tla_qr_factor f = {r, zeros(type_of(r), r.batch, r.cols, 1), zeros(TLA_I32, r.batch, 1, 1)};
    const tla_array rcond = new_array(type_of(r), r.batch, 1, 1);
    assert_ok(tla_qr_rcond(ctx, &f, &rcond));
    return rcond;
}

static tla_array estimate_of_lu(tla_context *ctx, tla_array a) {
    const tla_lu_factor f = new_lu_factor(type_of(a), a.batch, a.rows);
    const tla_array norm = norm_of(ctx, a, TLA_NORM_ONE), rcond = new_like(norm);
    assert_ok(tla_lu(ctx, &f, &a));
    assert_ok(tla_lu_rcond(ctx, &f, &norm, &rcond));
    return rcond;
}

static tla_array estimate_of_cholesky(tla_context *ctx, tla_array a) {
    const tla_cholesky_factor f = new_cholesky_factor(type_of(a), a.batch, a.rows);
    const tla_array norm = norm_of(ctx, a, TLA_NORM_ONE), rcond = new_like(norm);
    assert_ok(tla_cholesky(ctx, &f, &a));
    assert_ok(tla_cho_rcond(ctx, &f, &norm, &rcond));
    return rcond;
}

static void estimates_at_the_ends_of_the_range(tla_context *ctx, tla_type type) {
    const double eps = epsilon_of(type), top = largest_of(type) / 3.4, tiny = least_normal(type);
    const double entries[] = {top, 1, tiny, tiny * eps}, rcond = tiny / eps, firsts[] = {top, 1 / rcond, 1, eps};
    const tla_array triangles = zeros(type, COUNT(entries), 4, 4), diagonals = zeros(type, COUNT(firsts), 5, 5);
    FOR_ENTRIES (triangles, m, i, j) put(triangles, m, i, j, i <= j ? entries[m] : 0);
    FOR_ENTRIES (diagonals, m, i, j) put(diagonals, m, i, j, i != j ? 0 : i == 3 ? firsts[m] * rcond : firsts[m]);
    const launch launches[] = {team_launch, lane_launch};
    FOR_EACH (how, launches) {
        if (!use_launch(ctx, *how, 5)) continue;
        const tla_array of_qr = estimate_of_qr(ctx, triangles), of_lu = estimate_of_lu(ctx, triangles);
        FOR_ENTRIES (of_qr, m, i, j) {
            assert_below("the error of QR's estimate", fabs(8 * get(of_qr, m, 0, 0) - 1), 4 * eps);
            assert_below("the error of LU's", fabs(8 * get(of_lu, m, 0, 0) - 1), m == 0 ? 0.2 : 4 * eps);
        }
        const tla_array smallest[] = {estimate_of_qr(ctx, diagonals), estimate_of_lu(ctx, diagonals),
                                      estimate_of_cholesky(ctx, diagonals)};
        FOR_EACH (estimate, smallest)
            FOR_ENTRIES (*estimate, m, i, j)
                assert_below("a tiny estimate's error", fabs(get(*estimate, m, 0, 0) / rcond - 1), 8 * eps);
    }
}

typedef struct {
    tla_array x, rcond, error, info;
} refined;

static refined solve_refined(tla_context *ctx, tla_array a, tla_array b) {
    const refined r = {new_like(b), new_array(type_of(a), a.batch, 1, 1), new_array(type_of(a), a.batch, b.cols, 1),
                       new_info(a.batch)};
    assert_ok(tla_solve_refined(ctx, &a, &b, &r.x, &r.rcond, &r.error, &r.info));
    return r;
}

// Every launch must agree, with X in place of B.
static refined solve_in_each_launch(tla_context *ctx, tla_array a, tla_array b) {
    use_launch(ctx, team_launch, a.rows);
    const refined r = solve_refined(ctx, a, b);
    const launch launches[] = {lane_launch, shared_launch};
    FOR_EACH (how, launches) {
        if (!use_launch(ctx, *how, a.rows)) continue;
        const tla_array x = copy_of(b), info = new_info(a.batch);
        assert_ok(tla_solve_refined(ctx, &a, &x, &x, NULL, NULL, &info));
        assert_contract(ctx, "x", x, r.x, a.rows);
        assert_same_bits("info", info, r.info);
    }
    return r;
}

// A large matrix of half the rank plus a small one, all of integers, so that B = AX is exact. Then its rows and columns
// are scaled across much of the range.
static void refinement_reaches_full_accuracy(tla_context *ctx, tla_type type) {
    const int64_t sizes[] = {2, 7, 31, 45, SANITIZED ? 33 : 130};
    const int span = ilogb(largest_of(type)) / 3;
    FOR_EACH (n, sizes) {
        start_size(ctx, *n);
        const tla_array left = random_array(type, 5, *n, 1), right = random_array(type, 5, 1, *n);
        const tla_array a = random_array(type, 5, *n, *n), x = random_array(type, 5, *n, 3);
        const double large = ldexp(1, -ilogb(epsilon_of(type) * (double)*n) - 8);
        FOR_ENTRIES (a, m, i, j)
            put(a, m, i, j,
                large * round(2 * get(left, m, i, 0) + 3) * round(get(right, m, 0, j) + 2) +
                    (i == j ? 3 * sqrt((double)*n) : 0) + get(a, m, i, j));
        FOR_ENTRIES (a, m, i, j) put(a, m, i, j, round(get(a, m, i, j)));
        FOR_ENTRIES (x, m, i, j) put(x, m, i, j, copysign(3, get(x, m, i, j)));
        const tla_array b = converted(times(a, x), type);
        FOR_ENTRIES (a, m, i, j) put(a, m, i, j, ldexp(get(a, m, i, j), (int)(i % 3 - 1 + j % 2) * span));
        FOR_ENTRIES (b, m, i, j) put(b, m, i, j, ldexp(get(b, m, i, j), (int)(i % 3 - 1) * span));
        const refined r = solve_refined(ctx, a, b);
        assert_all("info", r.info, 0);
        FOR_ENTRIES (x, m, i, j) {
            assert_below("an unknown's relative error",
                         fabs(ldexp(get(r.x, m, i, j), (int)(i % 2) * span) / get(x, m, i, j) - 1),
                         1.5 * epsilon_of(type));
            assert_below("the backward error", get(r.error, m, j, 0), epsilon_of(type));
            assert_below("rcond", get(r.rcond, m, 0, 0), 1000 * (double)*n * epsilon_of(type));
            assert_true(get(r.rcond, m, 0, 0) > epsilon_of(type) / 4);
        }
    }
}

static tla_array matrix_of_most_growth(tla_type type, int64_t n) {
    const tla_array a = new_array(type, 1, n, n);
    FOR_ENTRIES (a, m, i, j) put(a, m, i, j, i == j || j == n - 1 ? 1 : -(i > j));
    return a;
}

static void pivot_growth(tla_context *ctx, tla_type type) {
    const tla_array a = matrix_of_most_growth(type, 60), ones = new_array(type, 1, 60, 1);
    fill(ones, 1);
    const refined r = solve_refined(ctx, a, converted(times(a, ones), type));
    assert_all("x", r.x, 1);
    assert_all("info", r.info, 0);
}

// One column in the last slice is enough. A NaN in B is no failure.
static void a_failed_refinement_shows(tla_context *ctx, tla_type type) {
    const tla_array a = matrix_of_most_growth(type, 120), x = random_array(type, 1, 120, 1);
    const tla_array b = zeros(type, 1, 120, 70);
    put(b, 0, 5, 3, NAN);
    assert_all("info with a NaN", solve_in_each_launch(ctx, a, b).info, 0);
    const tla_array product = times(a, x);
    FOR_ENTRIES (product, m, i, j) put(b, 0, i, 69, get(product, 0, i, 0));
    assert_all("info after pivot growth", solve_in_each_launch(ctx, a, b).info, 121);

    const tla_array hilbert = new_array(type, 1, 19, 19);
    FOR_ENTRIES (hilbert, m, i, j) put(hilbert, m, i, j, 1 / (double)(i + j + 1));
    const tla_array sides = random_array(type, 1, 19, 2);
    const refined r = solve_in_each_launch(ctx, hilbert, sides);
    assert_all("info of Hilbert's matrix", r.info, 20);
    assert_solves("its X", hilbert, r.x, sides);
}

static void a_solution_far_larger_than_its_side(tla_context *ctx, tla_type type) {
    const double t = type == TLA_F32 ? 1e-20 : 1e-160;
    const tla_array a = array_of(type, 1, 3, 3, (const double[]){t, 1, 0, 0, 1, 0, 1, 0, 1});
    const refined r = solve_in_each_launch(ctx, a, array_of(type, 1, 3, 1, (const double[]){1, 0, 0}));
    assert_all("info", r.info, 0);
    assert_close("x", r.x, array_of(type, 1, 3, 1, (const double[]){1 / t, 0, -1 / t}), 2 * epsilon_of(type));
}

// These mislead a solve that scales the rows first, and no other. The entries are integers, so that B = AX is exact.
static void sparse_matrices_with_columns_in_any_units(tla_context *ctx, tla_type type) {
    enum { BATCH = 101, N = 9 };
    const int span = ilogb(largest_of(type)) - 12;
    const tla_array a = random_array(type, BATCH, N, N), x = random_array(type, BATCH, N, 1);
    FOR_ENTRIES (a, m, i, j) put(a, m, i, j, (i + 4) % N == j ? 31 : random_below(4) ? 0 : round(7 * get(a, m, i, j)));
    FOR_ENTRIES (x, m, i, j) put(x, m, i, j, copysign(3, get(x, m, i, j)));
    const tla_array b = converted(times(a, x), type);
    FOR_ENTRIES (x, m, unknown, j) {
        const int unit = (int)random_below(2 * span) - span;
        put(x, m, unknown, 0, ldexp(get(x, m, unknown, 0), -unit));
        for (int i = 0; i < N; i++) put(a, m, i, unknown, ldexp(get(a, m, i, unknown), unit));
    }
    const refined r = solve_in_each_launch(ctx, a, b);
    assert_all("info", r.info, 0);
    FOR_ENTRIES (x, m, i, j)
        assert_below("an unknown's relative error", fabs(get(r.x, m, i, 0) / get(x, m, i, 0) - 1),
                     50 * epsilon_of(type));
}

static void overflow_on_the_way_to_an_inverse(tla_context *ctx, tla_type type) {
    const double x = type == TLA_F32 ? 0x1p70 : 0x1p600;
    const refined r = solve_refined(ctx, array_of(type, 1, 2, 2, (const double[]){x, x, 0, 1 / x}), identity(type, 2));
    assert_values("the inverse", r.x, (const double[]){1 / x, -x, 0, x});
}

static void small_sides_beside_a_large_one(tla_context *ctx, tla_type type) {
    const double large = largest_of(type);
    const tla_array b = array_of(type, 1, 2, 2, (const double[]){large, large, 1e-12, least_normal(type)});
    assert_same_bits("x", solve_in_each_launch(ctx, identity(type, 2), b).x, b);
}

static void a_singular_system(tla_context *ctx, tla_type type) {
    const refined r =
        solve_refined(ctx, array_of(type, 1, 2, 2, (const double[]){1, 2, 2, 4}), random_array(type, 1, 2, 3));
    assert_all("info", r.info, 2);
    assert_all("x", r.x, 0);
    assert_all("rcond", r.rcond, 0);
    assert_all("the backward error", r.error, 1);
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST(norms_are_lapacks),
                               TEST(long_norms_stay_accurate),
                               TEST(estimates_on_lapack_types),
                               TEST(estimates_at_the_ends_of_the_range),
                               TEST(refinement_reaches_full_accuracy),
                               TEST(pivot_growth),
                               TEST(a_failed_refinement_shows),
                               TEST(a_solution_far_larger_than_its_side),
                               TEST(sparse_matrices_with_columns_in_any_units),
                               TEST(overflow_on_the_way_to_an_inverse),
                               TEST(small_sides_beside_a_large_one),
                               TEST(a_singular_system)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
