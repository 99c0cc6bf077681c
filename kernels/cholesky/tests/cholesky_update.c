// The update and downdate of a Cholesky factor, against LAPACK and exact cases.
#include <lapacke.h>

#include "oracle.h"
#include "problems.h"

static tla_cholesky_factor factor_with(tla_array l) { return (tla_cholesky_factor){l, zeros(TLA_I32, l.batch, 1, 1)}; }

static tla_cholesky_factor factor_of(tla_context *ctx, tla_array a) {
    const tla_cholesky_factor f = new_cholesky_factor(type_of(a), a.batch, a.rows);
    assert_ok(tla_cholesky(ctx, &f, &a));
    return f;
}

static tla_cholesky_factor copy_of_factor(tla_cholesky_factor f) {
    return (tla_cholesky_factor){copy_of(f.l), copy_of(f.info)};
}

// Leaves f as it is. Lanes, a team, and a team that takes V's columns in several launches must agree.
static tla_cholesky_factor updated(tla_context *ctx, tla_cholesky_factor f, tla_array v, tla_mode mode) {
    const tla_cholesky_factor whole = copy_of_factor(f);
    use_launch(ctx, team_launch, v.rows);
    assert_ok(tla_cholesky_update(ctx, &whole, &v, mode));
    const launch launches[] = {lane_launch, shared_launch};
    FOR_EACH (how, launches) {
        if (!use_launch(ctx, *how, v.rows)) continue;
        const tla_cholesky_factor other = copy_of_factor(f);
        assert_ok(tla_cholesky_update(ctx, &other, &v, mode));
        assert_contract(ctx, "L", other.l, whole.l, v.rows);
        assert_same_bits("info", other.info, whole.info);
    }
    return whole;
}

// Unless it fails, a call for each column must agree too.
static tla_cholesky_factor updated_by_columns(tla_context *ctx, tla_cholesky_factor f, tla_array v, tla_mode mode) {
    const tla_cholesky_factor whole = updated(ctx, f, v, mode), by_columns = copy_of_factor(f);
    use_launch(ctx, team_launch, v.rows);
    for (int64_t j = 0; j < v.cols; j++) {
        const tla_array column = block_of(v, 0, j, v.rows, 1);
        assert_ok(tla_cholesky_update(ctx, &by_columns, &column, mode));
    }
    assert_contract(ctx, "L, column by column", by_columns.l, whole.l, v.rows);
    assert_same_bits("info, column by column", by_columns.info, whole.info);
    return whole;
}

static tla_cholesky_factor adopted(tla_context *ctx, tla_array l) {
    const tla_cholesky_factor f = new_cholesky_factor(type_of(l), l.batch, l.rows);
    assert_ok(tla_cholesky_from(ctx, &f, &l));
    return f;
}

static void assert_fails_at(tla_context *ctx, tla_cholesky_factor f, tla_array v, tla_mode mode, int info) {
    const tla_cholesky_factor result = updated(ctx, f, v, mode);
    assert_all("info after a failure", result.info, info);
    assert_same_bits("L after a failure", result.l, f.l);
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
        FOR_ENTRIES (v, m, i, j) put(v, m, i, j, get(f.info, m, 0, 0) == 0 ? get(v, m, i, j) : 0);
        const tla_cholesky_factor larger = updated_by_columns(ctx, f, v, TLA_ADD);
        const tla_cholesky_factor again = updated_by_columns(ctx, larger, v, TLA_SUBTRACT);
        assert_same_bits("info", larger.info, batch.info);
        assert_same_bits("info after the downdate", again.info, batch.info);
        const double unit = (double)n * roundoff_of(type);
        assert_ratio("the update", minus(outer(f.l), scaled(outer(v), -1)), outer(larger.l), unit, LINEAR_THRESHOLD);
        assert_ratio("the downdate", minus(outer(again.l), scaled(outer(v), -1)), outer(larger.l), unit,
                     LINEAR_THRESHOLD);
        assert_all("above the diagonal", minus(again.l, triangle_of(again.l, LOWER, 0)), 0);
    }
}

// The larger V is, the earlier LL' - VV' fails. Its info is that of LAPACK's factor, and L stays as it was.
static void a_downdate_fails_as_cholesky_does(tla_context *ctx, tla_type type) {
    for (int n = 2; n < 50; n += 19) {
        start_size(ctx, n);
        const tla_cholesky_factor f = factor_of(ctx, random_spd(type, 9, n));
        const tla_array v = random_array(type, 9, n, n == 21 ? 3 : 19);
        FOR_ENTRIES (v, m, i, j) put(v, m, i, j, get(v, m, i, j) * (double)m / sqrt((double)v.cols));
        const tla_cholesky_factor result = updated(ctx, f, v, TLA_SUBTRACT);
        int failures = 0;
        for (int64_t m = 0; m < v.batch; m++) {
            const tla_array l = matrices_of(result.l, m, 1), before = outer(matrices_of(f.l, m, 1));
            const tla_array a = minus(before, outer(matrices_of(v, m, 1)));
            const int info = LAPACKE_dpotrf(LAPACK_ROW_MAJOR, 'L', n, address_of(copy_of(a), 0, 0, 0), n);
            failures += info != 0;
            assert_all("info", matrices_of(result.info, m, 1), info);
            if (info)
                assert_same_bits("L", l, matrices_of(f.l, m, 1));
            else
                assert_below("LL' - A", one_norm(minus(outer(l), a)),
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
        assert_fails_at(ctx, f, MATRIX(2, 2, 0.5, 0, 0, NAN), mode, 2);
        assert_fails_at(ctx, f, MATRIX(2, 1, INFINITY, 0), mode, 1);
    }
    assert_fails_at(ctx, f, MATRIX(2, 1, 0, 1), TLA_SUBTRACT, 2);
    assert_fails_at(ctx, factor_with(MATRIX(2, 2, 1, 0, 0.5, 1)), MATRIX(2, 1, 2, 0), TLA_SUBTRACT, 1);
    const double top = largest_of(type);
    assert_fails_at(ctx, factor_with(MATRIX(2, 2, 1, 0, 1, top)), MATRIX(2, 1, 0, top), TLA_ADD, 2);

    const tla_array v = MATRIX(2, 1, 4, 3);
    assert_fails(tla_cholesky_update(ctx, &f, &v, TLA_SET), TLA_INVALID_ARGUMENT, "mode");
}

static void a_failure_stays(tla_context *ctx, tla_type type) {
    const tla_array v = MATRIX(2, 1, 0, 2);
    assert_fails_at(ctx, factor_of(ctx, MATRIX(2, 2, 9, 3, 3, -1)), v, TLA_ADD, 2);
    const tla_cholesky_factor failed = updated(ctx, factor_with(identity(type, 2)), v, TLA_SUBTRACT);
    assert_fails_at(ctx, failed, v, TLA_ADD, 2);
    assert_all("info once L is adopted again", updated(ctx, adopted(ctx, failed.l), v, TLA_ADD).info, 0);
}

static void a_diagonal_of_any_sign(tla_context *ctx, tla_type type) {
    const tla_array negative = MATRIX(2, 2, -3, 0, -1, 1), none = zeros(type, 1, 2, 2), v = MATRIX(2, 2, 3, 0, 1, 2);
    for (int adopt = 0; adopt < 2; adopt++) {
        const tla_cholesky_factor f = adopt ? adopted(ctx, negative) : factor_with(negative);
        const tla_cholesky_factor larger = updated(ctx, f, MATRIX(2, 1, 4, 3), TLA_ADD);
        assert_close("L plus v", larger.l, MATRIX(2, 2, 5, 0, 3, sqrt(2)), epsilon_of(type));
        assert_all("info", larger.info, 0);
        const tla_cholesky_factor smaller = updated(ctx, f, MATRIX(2, 1, 0, 0.6), TLA_SUBTRACT);
        assert_close("L minus v", smaller.l, MATRIX(2, 2, 3, 0, 1, 0.8), epsilon_of(type));
        assert_all("info", smaller.info, 0);

        const tla_cholesky_factor empty = adopt ? adopted(ctx, none) : factor_with(none);
        const tla_cholesky_factor full = updated_by_columns(ctx, empty, v, TLA_ADD);
        assert_same_bits("0 plus V", full.l, v);
        assert_all("info", full.info, 0);
        const tla_cholesky_factor half = updated(ctx, empty, MATRIX(2, 1, 3, 1), TLA_ADD);
        assert_values("0 plus a column", half.l, VALUES(3, 0, 1, 0));
        assert_all("its info", half.info, 2 + 2);
        assert_fails_at(ctx, half, MATRIX(2, 1, 1, 0), TLA_SUBTRACT, 2);
    }
}

// A filter starts from nothing, and is singular until it has n columns.
static void a_factor_from_nothing(tla_context *ctx, tla_type type) {
    for (int n = 5; n < 50; n += 18) {
        start_size(ctx, n);
        const tla_array v = random_array(type, 3, n, n + 2);
        const tla_cholesky_factor empty = adopted(ctx, zeros(type, 3, n, n));
        const tla_cholesky_factor part = updated_by_columns(ctx, empty, block_of(v, 0, 0, n, 3), TLA_ADD);
        assert_all("info with three columns", part.info, n + 4);
        const tla_cholesky_factor full = updated(ctx, part, block_of(v, 0, 3, n, n - 1), TLA_ADD);
        assert_all("info", full.info, 0);
        assert_ratio("LL'", outer(full.l), outer(v), n * roundoff_of(type), LINEAR_THRESHOLD);
    }
}

// Each of these leaves a singular matrix, but for the rounding of L. A pivot with a few digits is no failure.
static void a_pivot_that_is_only_rounding(tla_context *ctx, tla_type type) {
    for (int n = 2; n < 50; n += 19) {
        start_size(ctx, n);
        const tla_cholesky_factor f = factor_of(ctx, random_spd(type, 19, n));
        const tla_array unit = new_array(TLA_F64, 1, n, 1);
        fill(unit, 1 / sqrt(n));
        assert_fails_at(ctx, f, converted(times(f.l, unit), type), TLA_SUBTRACT, n);
        const tla_array shorter = converted(scaled(times(f.l, unit), 1 - 1000 * epsilon_of(type)), type);
        assert_all("info", updated(ctx, f, shorter, TLA_SUBTRACT).info, 0);
    }
    const tla_array thirds = MATRIX(1, 3, 1, 1, 1);
    assert_fails_at(ctx, factor_with(MATRIX(1, 1, sqrt(3) * (1 + epsilon_of(type)))), thirds, TLA_SUBTRACT, 1);
}

// No square is formed, so L may have the whole range. A rotation also keeps what is left beside a far larger V.
static void the_ends_of_the_range(tla_context *ctx, tla_type type) {
    const double large = ldexp(1, ilogb(largest_of(type)) - 3), small = least_normal(type);
    const tla_cholesky_factor f = factor_with(MATRIX(2, 2, 3 * large, 0, 0, 3 * small));
    const tla_array v = MATRIX(2, 2, 4 * large, 0, 0, 4 * small);
    const tla_cholesky_factor larger = updated(ctx, f, v, TLA_ADD);
    assert_values("the update", larger.l, VALUES(5 * large, 0, 0, 5 * small));
    assert_values("the downdate", updated(ctx, larger, v, TLA_SUBTRACT).l, VALUES(3 * large, 0, 0, 3 * small));

    const tla_array l = updated(ctx, factor_with(identity(type, 2)), MATRIX(2, 1, 3e20, 3e20), TLA_ADD).l;
    assert_below("the last entry's error", fabs(get(l, 0, 1, 1) - sqrt(2)), 4 * epsilon_of(type));
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST(lapack_types),
                               TEST(a_downdate_fails_as_cholesky_does),
                               TEST(exact_cases),
                               TEST(a_failure_stays),
                               TEST(a_diagonal_of_any_sign),
                               TEST(a_factor_from_nothing),
                               TEST(a_pivot_that_is_only_rounding),
                               TEST(the_ends_of_the_range)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
