// Cholesky and what is built on it.
#include "oracle.h"

static const int64_t sizes[] = {1, 2, 3, 5, 10, 13, 50, 67, 131};
static const int64_t right_hand_sides[] = {1, 2, 15};

typedef tla_status factoriser(tla_context *, const tla_cholesky_factor *, const tla_array *);
typedef tla_status solver(tla_context *, const tla_cholesky_factor *, const tla_array *, const tla_array *);

// Factors into a new array and in place, which must agree.
static tla_cholesky_factor factor(tla_context *ctx, factoriser *routine, tla_array a) {
    const tla_cholesky_factor f = new_cholesky_factor(type_of(a), a.batch, a.rows);
    const tla_cholesky_factor in_place = {copy_of(a), new_info(a.batch)};
    assert_ok(routine(ctx, &f, &a));
    assert_ok(routine(ctx, &in_place, &in_place.l));
    assert_same_bits("L in place", in_place.l, f.l);
    assert_same_bits("info in place", in_place.info, f.info);
    return f;
}

// Solves with `a`, which is A, L or L', a system whose answer is known.
static void check_solve(tla_context *ctx, solver *solve, tla_cholesky_factor f, tla_array a, int64_t k) {
    const tla_array truth = random_array(type_of(a), a.batch, a.rows, k);
    const tla_array b = converted(times(a, truth), type_of(a)), x = new_like(b), in_place = copy_of(b);
    assert_ok(solve(ctx, &f, &b, &x));
    assert_ok(solve(ctx, &f, &in_place, &in_place));
    assert_same_bits("X in place", in_place, x);
    assert_solutions_or_zeros(a, x, b, truth, f.info);
}

static void check_solves(tla_context *ctx, tla_cholesky_factor f, tla_array a, int64_t k) {
    check_solve(ctx, tla_cho_solve, f, a, k);
    check_solve(ctx, tla_tri_lower, f, f.l, k);
    check_solve(ctx, tla_tri_upper_t, f, tla_transposed(f.l), k);

    const tla_array b = random_array(type_of(a), a.batch, a.rows, k), x = new_like(b);
    assert_ok(tla_cho_solve(ctx, &f, &b, &x));
    check_one_call(ctx, tla_solve_spd, a, b, x, f.info);
}

static void check_logdet(tla_context *ctx, tla_cholesky_factor f) {
    const tla_array logdet = new_array(type_of(f.l), f.l.batch, 1, 1);
    fill(logdet, 0);
    assert_ok(tla_cho_logdet(ctx, &f, &logdet));
    for (int64_t m = 0; m < f.l.batch; m++) {
        long double sum = 0;
        for (int64_t j = 0; j < f.l.rows; j++) sum += 2 * logl(get(f.l, m, j, j));
        if (get(f.info, m, 0, 0) != 0)
            assert_all("log det of a failed factor", matrices_of(logdet, m, 1), NAN);
        else
            assert_below("log det's error", (double)fabsl(get(logdet, m, 0, 0) - sum),
                         (2 * (double)f.l.rows + 4 * (double)fabsl(sum)) * epsilon_of(type_of(f.l)));
    }
}

// The columns before a failed one reproduce those of A, and the others are zero.
static void check_factor(tla_cholesky_factor f, tla_array a) {
    for (int64_t m = 0; m < a.batch; m++) {
        const tla_array l = matrices_of(f.l, m, 1), original = matrices_of(a, m, 1);
        const int64_t n = a.rows, good = (int64_t)get(f.info, m, 0, 0) - 1;
        if (good < 0) {
            assert_cholesky_factors(l, original);
            continue;
        }
        assert_all("L from the failed column on", block_of(l, 0, good, n, n - good), 0);
        assert_ratio("LL' - A before the failed column", block_of(times(l, tla_transposed(l)), 0, 0, n, good),
                     block_of(original, 0, 0, n, good), (double)n * roundoff_of(type_of(a)), LINEAR_THRESHOLD);
    }
}

static void lapack_types(tla_context *ctx, tla_type type) {
    FOR_EACH (n, sizes) {
        start_size(ctx, *n);
        const typed_batch batch = potrf_types(type, *n);
        const tla_cholesky_factor f = factor(ctx, tla_cholesky, batch.a);
        assert_same_bits("info", f.info, batch.info);
        check_factor(f, batch.a);
        FOR_EACH (k, right_hand_sides) check_solves(ctx, f, batch.a, *k);
        check_logdet(ctx, f);

        const tla_cholesky_factor lower = factor(ctx, tla_cholesky_lower, triangle_of(batch.a, LOWER, NAN));
        assert_same_bits("L from the lower triangle", lower.l, f.l);
        assert_same_bits("info from the lower triangle", lower.info, f.info);
    }
}

static void many_blocks(tla_context *ctx, tla_type type) {
    const tla_array a = random_spd(type, 3, 397);
    put(a, 1, 300, 300, -1);
    const tla_cholesky_factor f = factor(ctx, tla_cholesky, a);
    assert_values("info", f.info, (const double[]){0, 301, 0});
    check_factor(f, a);
    check_solves(ctx, f, a, 35);
}

static void each_entry_is_one_chain(tla_context *ctx, tla_type type) {
    FOR_EACH (n, sizes) {
        start_size(ctx, *n);
        const tla_array a = random_spd(type, 2, *n), b = random_array(type, 2, *n, 3), x = new_like(b);
        const tla_cholesky_factor f = factor(ctx, tla_cholesky_lower, a);
        assert_contract(ctx, "L", f.l, chain_cholesky(a), *n);
        assert_ok(tla_cho_solve(ctx, &f, &b, &x));
        assert_contract(ctx, "X", x, chain_substitute(tla_transposed(f.l), UPPER, chain_substitute(f.l, LOWER, b)), *n);
    }
}

static void symmetric_part(tla_context *ctx, tla_type type) {
    FOR_EACH (n, sizes) {
        start_size(ctx, *n);
        const tla_array a = converted(minus(random_spd(type, 2, *n), random_array(type, 2, *n, *n)), type);
        const tla_array mean = symmetric_part_of(a);
        const tla_cholesky_factor f = factor(ctx, tla_cholesky, a);
        assert_all("info", f.info, 0);
        assert_contract(ctx, "L", f.l, chain_cholesky(mean), *n);

        const tla_array b = random_array(type, 2, *n, 1), x = new_like(b);
        assert_ok(tla_solve_spd(ctx, &a, &b, &x, &f.info));
        assert_solves("tla_solve_spd", mean, x, b);
    }
}

static void symmetric_part_does_not_overflow(tla_context *ctx, tla_type type) {
    start_size(ctx, 2);
    const double top = largest_of(type) * 0.75;
    const tla_array a = array_of(type, 1, 2, 2, (const double[]){top, top * 0.875, top * 0.625, top});
    const tla_cholesky_factor f = factor(ctx, tla_cholesky, a);
    assert_all("info", f.info, 0);
    assert_close("L", scaled(f.l, 1 / sqrt(top)),
                 array_of(TLA_F64, 1, 2, 2, (const double[]){1, 0, 0.75, sqrt(0.4375)}), 8 * epsilon_of(type));
}

static void given_factor_is_checked(tla_context *ctx, tla_type type) {
    const double bad[] = {0, -1, INFINITY, NAN};
    FOR_EACH (n, sizes) {
        start_size(ctx, *n);
        const tla_array l = triangle_of(random_spd(type, 1 + COUNT(bad), *n), LOWER, NAN);
        const tla_array info = new_info(l.batch);
        fill(info, 0);
        for (int64_t m = 1; m < l.batch; m++) {
            const int64_t column = random_below(*n);
            put(l, m, *n - 1, *n - 1, 0);
            put(l, m, column, column, bad[m - 1]);
            put(info, m, 0, 0, (double)(column + 1 + (isfinite(bad[m - 1]) ? *n : 0)));
        }
        const tla_cholesky_factor f = factor(ctx, tla_cholesky_from, l);
        assert_same_bits("info", f.info, info);
        assert_same_bits("L", f.l, triangle_of(l, LOWER, 0));
        check_solve(ctx, tla_tri_lower, f, f.l, 2);
    }
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST(lapack_types),
                               TEST(many_blocks),
                               TEST(each_entry_is_one_chain),
                               TEST(symmetric_part),
                               TEST(symmetric_part_does_not_overflow),
                               TEST(given_factor_is_checked)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
