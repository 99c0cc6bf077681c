// Complex norms, condition estimates and refined solves.
#define TLA_NO_F32
#define TLA_WITH_C128
#define TLA_COMPACT
#include <lapacke.h>
#include <teamla/kernel.h>

#include "oracle.h"

static tla_array new_reals(tla_array a, int64_t rows) { return new_array(real_type(a.type), a.batch, rows, 1); }

static tla_array norm_of(tla_context *ctx, tla_array a, tla_norm_kind kind) {
    const tla_array norm = new_reals(a, 1);
    assert_ok(tla_norm(ctx, &a, &norm, kind));
    return norm;
}

// The last two scales would make a square overflow and underflow.
static void norms_go_by_the_modulus(tla_context *ctx, tla_type type) {
    const launch launches[] = {team_launch, lane_launch};
    const int shapes[][2] = {{1, 1}, {3, 5}, {70, 3}, {19, 301}};
    FOR_EACH (shape, shapes) {
        const int rows = (*shape)[0], cols = (*shape)[1];
        start_size(ctx, cols);
        const tla_array a = random_array(type, 4, rows, cols);
        const double scales[] = {1, 0, largest_of(type) / (rows + cols), least_normal(type) / epsilon_of(type)};
        FOR_ENTRIES (a, m, i, j) put_complex(a, m, i, j, get_complex(a, m, i, j) * scales[m]);
        const tla_array wide = converted(a, TLA_C128), theirs = new_reals(wide, 1);
        for (tla_norm_kind kind = TLA_NORM_ONE; kind <= TLA_NORM_MAX; kind++) {
            FOR_ENTRIES (theirs, m, i, j)
                put(theirs, m, 0, 0,
                    LAPACKE_zlange(LAPACK_ROW_MAJOR, "1IFM"[kind], rows, cols, address_of(wide, m, 0, 0), cols));
            FOR_EACH (how, launches) {
                if ((how->shape == TLA_LAUNCH_LANE && cols > 5) || !use_launch(ctx, *how, 9)) continue;
                trying("%s, %d x %d, kind %d", how->name, rows, cols, (int)kind);
                assert_close("the norm", norm_of(ctx, a, kind), theirs, (4 + sqrt(rows * cols)) * epsilon_of(type));
            }
        }
    }
}

static void assert_estimates(const char *what, tla_array rcond, tla_array a) {
    int64_t exact = 0;
    for (int64_t m = 0; m < a.batch; m++) {
        const double ratio = get(rcond, m, 0, 0) / rcond_of(matrices_of(a, m, 1));
        if (!(ratio > 0.99 && ratio < 3)) fail_with("%s of matrix %d is %g times the truth", what, (int)m, ratio);
        exact += ratio < 1.01;
    }
    assert_true(exact > a.batch * 2 / 3);  // which a search with a wrong phase or conjugate does not reach
}

static void estimates_mostly_find_the_largest_column(tla_context *ctx, tla_type type) {
    enum { BATCH = 40, N = 21 };
    const launch launches[] = {team_launch, lane_launch};
    const tla_array a = random_array(type, BATCH, N, N), tall = random_array(type, BATCH, N, N + 2);
    const tla_array spd = converted(times(tall, adjoint_of(tall)), type), rcond = new_reals(a, 1);
    const tla_array norm = norm_of(ctx, a, TLA_NORM_ONE), spd_norm = norm_of(ctx, spd, TLA_NORM_ONE);
    const tla_lu_factor lu = new_lu_factor(type, BATCH, N);
    const tla_cholesky_factor cholesky = new_cholesky_factor(type, BATCH, N);
    const tla_qr_factor qr = new_qr_factor(type, BATCH, N, N);
    assert_ok(tla_lu(ctx, &lu, &a));
    assert_ok(tla_cholesky(ctx, &cholesky, &spd));
    assert_ok(tla_qr(ctx, &qr, &a));
    FOR_EACH (how, launches) {
        if (!use_launch(ctx, *how, N)) continue;
        assert_ok(tla_lu_rcond(ctx, &lu, &norm, &rcond));
        assert_estimates("LU's rcond", rcond, a);
        assert_ok(tla_cho_rcond(ctx, &cholesky, &spd_norm, &rcond));
        assert_estimates("Cholesky's rcond", rcond, spd);
        assert_ok(tla_qr_rcond(ctx, &qr, &rcond));
        assert_estimates("QR's rcond", rcond, triangle_of(qr.a, UPPER, 0));
    }
}

static tla_array gaussian_integers(int64_t rows, int64_t cols) {
    const tla_array a = new_array(TLA_C128, 4, rows, cols);
    FOR_ENTRIES (a, m, i, j) {
        const double re = (double)random_below(9) - 4, im = (double)random_below(9) - 4;
        put_complex(a, m, i, j, re + im * I);
    }
    return a;
}

// A's first two rows are nearly the same, so that a plain solve loses half of the digits. B is exact.
static void refinement_reaches_working_accuracy(tla_context *ctx, tla_type type) {
    const launch launches[] = {team_launch, lane_launch, shared_launch};
    const double gap = ldexp(1, ilogb(epsilon_of(type)) / 2);
    for (int64_t n = 3; n < 30; n += 16) {
        start_size(ctx, n);
        const tla_array wide = gaussian_integers(n, n), truth = gaussian_integers(n, 3);
        FOR_ENTRIES (block_of(wide, 0, 0, 1, n), m, i, j)
            put_complex(wide, m, 0, j, get_complex(wide, m, 1, j) + gap * get_complex(wide, m, 0, j));
        const tla_array a = converted(wide, type), b = converted(times(wide, truth), type);
        FOR_EACH (how, launches) {
            if (!use_launch(ctx, *how, n)) continue;
            const tla_array x = new_like(b), error = new_reals(a, 3), info = new_info(a.batch);
            assert_ok(tla_solve_refined(ctx, &a, &b, &x, NULL, &error, &info));
            assert_all("info", info, 0);
            assert_close("X", x, truth, 2 * epsilon_of(type));
            FOR_ENTRIES (error, m, i, j) assert_below("the backward error", get(error, m, i, j), epsilon_of(type));
        }
    }
}

// The sums of these are exact in any order.
static void a_dot_conjugates_and_a_sum_does_not(tla_context *ctx, tla_type type) {
    enum { ROWS = 70, COLS = 261 };
    const tla_array a = gaussian_integers(ROWS, COLS), b = gaussian_integers(ROWS, COLS);
    const tla_matrix_c128 left = tla_view_c128(address_of(a, 0, 0, 0), ROWS, COLS);
    double complex dot = 0, sum = 0, expected_dot = 0, expected_sum = 0;
    FOR_ENTRIES (matrices_of(a, 0, 1), m, i, j) {
        expected_dot += conj(get_complex(a, m, i, j)) * get_complex(b, m, i, j);
        expected_sum += get_complex(a, m, i, j);
    }
    TLA_TEAM(team);
    tla_team_dot_c128(team, left, tla_view_c128(address_of(b, 0, 0, 0), ROWS, COLS), &dot);
    tla_team_sum_c128(team, left, &sum);
    assert_true(dot == expected_dot && sum == expected_sum);
    (void)ctx, (void)type;
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN_COMPLEX(norms_go_by_the_modulus),
                               TEST_IN_COMPLEX(estimates_mostly_find_the_largest_column),
                               TEST_IN_COMPLEX(refinement_reaches_working_accuracy),
                               TEST_IN(IN_COMPLEX_DOUBLE, a_dot_conjugates_and_a_sum_does_not)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
