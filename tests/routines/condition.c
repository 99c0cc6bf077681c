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
        const double scales[] = {1, 0, largest_of(type) / (rows + cols), smallest_normal_of(type) / epsilon_of(type),
                                 1};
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

typedef struct {
    tla_array x, rcond, error, info;
} refined;

static refined solve_refined(tla_context *ctx, tla_array a, tla_array b) {
    const refined r = {new_like(b), new_array(type_of(a), a.batch, 1, 1), new_array(type_of(a), a.batch, b.cols, 1),
                       new_info(a.batch)};
    assert_ok(tla_solve_refined(ctx, &a, &b, &r.x, &r.rcond, &r.error, &r.info));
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

static void pivot_growth(tla_context *ctx, tla_type type) {
    const tla_array a = new_array(type, 1, 60, 60), ones = new_array(type, 1, 60, 1);
    FOR_ENTRIES (a, m, i, j) put(a, m, i, j, i == j || j == 59 ? 1 : -(i > j));
    fill(ones, 1);
    assert_all("x", solve_refined(ctx, a, converted(times(a, ones), type)).x, 1);
}

static void overflow_on_the_way_to_an_inverse(tla_context *ctx, tla_type type) {
    const double x = type == TLA_F32 ? 0x1p70 : 0x1p600;
    const refined r = solve_refined(ctx, array_of(type, 1, 2, 2, (const double[]){x, x, 0, 1 / x}), identity(type, 2));
    assert_values("the inverse", r.x, (const double[]){1 / x, -x, 0, x});
}

static void small_sides_beside_a_large_one(tla_context *ctx, tla_type type) {
    const tla_array b = array_of(type, 1, 2, 1, (const double[]){largest_of(type), 1e-12});
    assert_same_bits("x", solve_refined(ctx, identity(type, 2), b).x, b);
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
    const test_case cases[] = {
        TEST(norms_are_lapacks), TEST(estimates_on_lapack_types),         TEST(refinement_reaches_full_accuracy),
        TEST(pivot_growth),      TEST(overflow_on_the_way_to_an_inverse), TEST(small_sides_beside_a_large_one),
        TEST(a_singular_system)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
