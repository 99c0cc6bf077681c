// The update and downdate of a Cholesky factor, against LAPACK and exact cases.
#include <lapacke.h>

#include "oracle.h"
#include "problems.h"

#define VALUES(...) ((const double[]){__VA_ARGS__})
#define MATRIX(rows, cols, ...) array_of(type, 1, rows, cols, VALUES(__VA_ARGS__))

static tla_cholesky_factor factor_with(tla_array l) { return (tla_cholesky_factor){l, zeros(TLA_I32, l.batch, 1, 1)}; }

static tla_cholesky_factor factor_of(tla_context *ctx, tla_array a) {
    const tla_cholesky_factor f = new_cholesky_factor(type_of(a), a.batch, a.rows);
    assert_ok(tla_cholesky(ctx, &f, &a));
    return f;
}

// Leaves f as it is. Lanes, and a team that takes V's columns in separate calls, must agree.
static tla_cholesky_factor updated(tla_context *ctx, tla_cholesky_factor f, tla_array v, tla_mode mode) {
    const tla_cholesky_factor whole = {copy_of(f.l), copy_of(f.info)}, by_columns = {copy_of(f.l), copy_of(f.info)};
    if (!use_launch(ctx, lane_launch, v.rows)) use_launch(ctx, team_launch, v.rows);
    assert_ok(tla_cholesky_update(ctx, &whole, &v, mode));
    use_launch(ctx, team_launch, v.rows);
    for (int64_t j = 0; j < v.cols; j++) {
        const tla_array column = block_of(v, 0, j, v.rows, 1);
        assert_ok(tla_cholesky_update(ctx, &by_columns, &column, mode));
    }
    assert_contract(ctx, "L, column by column", by_columns.l, whole.l, v.rows);
    assert_same_bits("info, column by column", by_columns.info, whole.info);
    return whole;
}

static tla_array outer(tla_array v) { return times(v, tla_transposed(v)); }

// Where LAPACK's types have not failed, LL' + VV' has the usual ratio, and taking V out again has it beside that sum.
static void lapack_types(tla_context *ctx, tla_type type) {
    const struct { int64_t n, k; } sizes[] = {{1, 1}, {2, 3}, {5, 2}, {10, 15}, {13, 1}, {17, 8}, {50, 19}, {67, 2}};
    FOR_EACH (size, sizes) {
        const int64_t n = size->n;
        start_size(ctx, n);
        const typed_batch batch = potrf_types(type, n);
        const tla_cholesky_factor f = factor_of(ctx, batch.a);
        const tla_array v = converted(scaled(times(f.l, random_array(type, 1, n, size->k)), 0.125), type);
        const tla_cholesky_factor larger = updated(ctx, f, v, TLA_ADD), again = updated(ctx, larger, v, TLA_SUBTRACT);
        assert_same_bits("info", larger.info, batch.info);
        assert_same_bits("info after the downdate", again.info, batch.info);
        const double unit = (double)n * roundoff_of(type);
        assert_ratio("the update", minus(outer(f.l), scaled(outer(v), -1)), outer(larger.l), unit, LINEAR_THRESHOLD);
        assert_ratio("the downdate", minus(outer(again.l), scaled(outer(v), -1)), outer(larger.l), unit,
                     LINEAR_THRESHOLD);
        assert_all("above the diagonal", minus(again.l, triangle_of(again.l, LOWER, 0)), 0);
    }
}

// The larger V is, the earlier LL' - VV' fails. Its info and the columns before that are those of LAPACK's factor.
static void a_downdate_fails_as_cholesky_does(tla_context *ctx, tla_type type) {
    for (int n = 2; n < 50; n += 19) {
        start_size(ctx, n);
        const tla_cholesky_factor f = factor_of(ctx, random_spd(type, 9, n));
        const tla_array v = random_array(type, 9, n, 3);
        FOR_ENTRIES (v, m, i, j) put(v, m, i, j, get(v, m, i, j) * 0.5 * (double)m);
        const tla_cholesky_factor result = updated(ctx, f, v, TLA_SUBTRACT);
        int failures = 0;
        for (int64_t m = 0; m < v.batch; m++) {
            const tla_array l = matrices_of(result.l, m, 1), before = outer(matrices_of(f.l, m, 1));
            const tla_array a = minus(before, outer(matrices_of(v, m, 1)));
            const int info = LAPACKE_dpotrf(LAPACK_ROW_MAJOR, 'L', n, address_of(copy_of(a), 0, 0, 0), n);
            const int sound = info ? info - 1 : n;
            failures += info != 0;
            assert_all("info", matrices_of(result.info, m, 1), info);
            assert_all("L from the failed column on", block_of(l, 0, sound, n, n - sound), 0);
            assert_below("LL' - A before it", one_norm(block_of(minus(outer(l), a), 0, 0, sound, sound)),
                         LINEAR_THRESHOLD * n * roundoff_of(type) * one_norm(before));
        }
        assert_in_range(failures, 1, v.batch - 1);
    }
}

static void exact_cases(tla_context *ctx, tla_type type) {
    const tla_cholesky_factor f = factor_with(MATRIX(2, 2, 3, 0, 1, 1));
    assert_close("L plus v", updated(ctx, f, MATRIX(2, 1, 4, 3), TLA_ADD).l, MATRIX(2, 2, 5, 0, 3, sqrt(2)),
                 epsilon_of(type));
    assert_all("L minus v", updated(ctx, factor_with(MATRIX(1, 1, 5)), MATRIX(1, 1, 3), TLA_SUBTRACT).l, 4);
    for (tla_mode mode = TLA_ADD; mode <= TLA_SUBTRACT; mode++) {
        assert_same_bits("L with zeros", updated(ctx, f, zeros(type, 1, 2, 1), mode).l, f.l);
        assert_same_bits("L with no column", updated(ctx, f, zeros(type, 1, 2, 0), mode).l, f.l);
        const tla_cholesky_factor spoilt = updated(ctx, f, MATRIX(2, 1, 0, NAN), mode);
        assert_all("info with a NaN", spoilt.info, 2);
        assert_values("L with a NaN", block_of(spoilt.l, 0, 1, 2, 1), VALUES(0, 0));
    }
    const tla_cholesky_factor singular = updated(ctx, f, MATRIX(2, 1, 0, 1), TLA_SUBTRACT);
    assert_all("info", singular.info, 2);
    assert_values("L", singular.l, VALUES(3, 0, 1, 0));
    assert_all("info after a failure", updated(ctx, singular, MATRIX(2, 1, 0, 1), TLA_ADD).info, 2);

    const tla_array v = MATRIX(2, 1, 4, 3);
    assert_fails(tla_cholesky_update(ctx, &f, &v, TLA_SET), TLA_INVALID_ARGUMENT, "mode");
}

// No square is formed, so L may have the whole range. A rotation also keeps what is left beside a far larger V.
static void the_ends_of_the_range(tla_context *ctx, tla_type type) {
    const double large = ldexp(1, ilogb(largest_of(type)) - 3), small = smallest_normal_of(type);
    const tla_cholesky_factor f = factor_with(MATRIX(2, 2, 3 * large, 0, 0, 3 * small));
    const tla_array v = MATRIX(2, 2, 4 * large, 0, 0, 4 * small);
    const tla_cholesky_factor larger = updated(ctx, f, v, TLA_ADD);
    assert_values("the update", larger.l, VALUES(5 * large, 0, 0, 5 * small));
    assert_values("the downdate", updated(ctx, larger, v, TLA_SUBTRACT).l, VALUES(3 * large, 0, 0, 3 * small));

    const tla_array l = updated(ctx, factor_with(identity(type, 2)), MATRIX(2, 1, 3e20, 3e20), TLA_ADD).l;
    assert_below("the last entry's error", fabs(get(l, 0, 1, 1) - sqrt(2)), 4 * epsilon_of(type));
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST(lapack_types), TEST(a_downdate_fails_as_cholesky_does), TEST(exact_cases),
                               TEST(the_ends_of_the_range)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
