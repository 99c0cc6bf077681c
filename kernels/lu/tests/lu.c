// LU and what is built on it.
#include "oracle.h"

static const int64_t sizes[] = {1, 2, 3, 5, 10, 13, 50, 67, SANITIZED ? 33 : 131};
static const int64_t right_hand_sides[] = {1, 2, 15};

typedef tla_status solver(tla_context *, const tla_lu_factor *, const tla_array *, const tla_array *);

static tla_lu_factor factor(tla_context *ctx, tla_array a) {
    const tla_lu_factor f = new_lu_factor(type_of(a), a.batch, a.rows);
    assert_ok(tla_lu(ctx, &f, &a));
    return f;
}

static tla_array check_solve(tla_context *ctx, solver *solve, tla_lu_factor f, tla_array a, tla_array b,
                             tla_array truth) {
    const tla_array x = new_like(b), in_place = copy_of(b);
    assert_ok(solve(ctx, &f, &b, &x));
    assert_ok(solve(ctx, &f, &in_place, &in_place));
    assert_same_bits("X in place", in_place, x);
    assert_solutions_or_zeros(a, x, b, truth, f.info);
    return x;
}

static void check_solves(tla_context *ctx, tla_lu_factor f, tla_array a, int64_t k) {
    const tla_type type = type_of(a);
    const tla_array truth = random_array(type, a.batch, a.rows, k), at = tla_transposed(a);
    const tla_array b = converted(times(a, truth), type);
    check_solve(ctx, tla_lu_solve_t, f, at, converted(times(at, truth), type), truth);
    const tla_array x = check_solve(ctx, tla_lu_solve, f, a, b, truth);
    check_one_call(ctx, tla_solve, a, b, x, f.info);
}

static void check_inverse(tla_context *ctx, tla_lu_factor f) {
    const tla_array inverse = new_like(f.a), solved = new_like(f.a), unit = identity(type_of(f.a), f.a.rows);
    assert_ok(tla_lu_inverse(ctx, &f, &inverse));
    assert_ok(tla_lu_solve(ctx, &f, &unit, &solved));
    assert_same_bits("the inverse, against the solve of I", inverse, solved);
}

static void check_determinants(tla_context *ctx, tla_lu_factor f) {
    const tla_type type = type_of(f.a);
    const tla_array det = new_array(type, f.a.batch, 1, 1), sign = new_like(det), logarithm = new_like(det);
    const tla_array true_det = new_like(det), true_sign = new_like(det);
    const double n = (double)f.a.rows, eps = epsilon_of(type);
    assert_ok(tla_lu_det(ctx, &f, &det));
    assert_ok(tla_lu_logdet(ctx, &f, &sign, &logarithm));
    for (int64_t m = 0; m < f.a.batch; m++) {
        long double sum = 0, product = 1;
        for (int64_t j = 0; j < f.a.rows; j++) {
            sum += logl(fabsl(get(f.a, m, j, j)));
            product *= get(f.piv, m, j, 0) == (double)j ? get(f.a, m, j, j) : -get(f.a, m, j, j);
        }
        const bool singular = get(f.info, m, 0, 0) != 0;
        put(true_det, m, 0, 0, (double)product);
        put(true_sign, m, 0, 0, singular ? 0 : (double)copysignl(1, product));
        if (singular)
            assert_all("the logarithm of zero", matrices_of(logarithm, m, 1), -INFINITY);
        else
            assert_below("log |det|'s error", (double)fabsl(get(logarithm, m, 0, 0) - sum),
                         (n + 4 * (double)fabsl(sum)) * eps);
    }
    assert_same_bits("the determinant's sign", sign, true_sign);
    assert_close("the determinant", det, true_det, n * eps);
}

static void lapack_types(tla_context *ctx, tla_type type) {
    FOR_EACH (n, sizes) {
        start_size(ctx, *n);
        const typed_batch batch = getrf_types(type, *n);
        const tla_lu_factor f = factor(ctx, batch.a);
        assert_same_bits("info", f.info, batch.info);
        assert_lu_factors(f, batch.a);
        FOR_EACH (k, right_hand_sides) check_solves(ctx, f, batch.a, *k);
        check_inverse(ctx, f);
        check_determinants(ctx, f);
    }
}

static void many_blocks(tla_context *ctx, tla_type type) {
    const int64_t n = SANITIZED ? 261 : 397;
    const tla_array a = random_array(type, SANITIZED ? 1 : 2, n, n);
    const tla_lu_factor f = factor(ctx, a);
    assert_all("info", f.info, 0);
    assert_lu_factors(f, a);
    check_solves(ctx, f, a, 35);
    check_inverse(ctx, f);
}

static void check_chains(tla_context *ctx, tla_array a) {
    const tla_lu_factor expected = chain_lu(a);
    tla_lu_factor f = new_lu_factor(type_of(a), a.batch, a.rows);
    f.a = a;
    assert_ok(tla_lu(ctx, &f, &a));
    assert_same_bits("the pivots", f.piv, expected.piv);
    assert_same_bits("info", f.info, expected.info);
    assert_contract(ctx, "the factor", f.a, expected.a, a.rows);
}

static void each_entry_is_one_chain(tla_context *ctx, tla_type type) {
    FOR_EACH (n, sizes) {
        start_size(ctx, *n);
        check_chains(ctx, random_array(type, 2, *n, *n));
    }
}

// Entries of -1, -0, 0 and 1 make ties, zero pivots and signed zeros; then one becomes infinite, and two NaN.
static void no_term_depends_on_a_value(tla_context *ctx, tla_type type) {
    if (!keeps_same_bits(ctx, type)) skip();
    FOR_EACH (n, sizes) {
        start_size(ctx, *n);
        const tla_array a = random_array(type, 4, *n, *n);
        FOR_ENTRIES (a, m, i, j) put(a, m, i, j, round(get(a, m, i, j) * (m == 0 ? 0.51 : 1)));
        put(a, 2, *n / 2, *n / 3, INFINITY);
        put(a, 3, *n / 2, *n / 3, NAN);
        put(a, 3, *n - 1, *n / 3, -NAN);
        check_chains(ctx, a);
    }
}

static void nan_in_b_keeps_to_its_column(tla_context *ctx, tla_type type) {
    FOR_EACH (n, sizes) {
        start_size(ctx, *n);
        const tla_lu_factor f = factor(ctx, random_array(type, 1, *n, *n));
        const tla_array b = random_array(type, 1, *n, 5), x = new_like(b), expected = new_like(b);
        assert_ok(tla_lu_solve(ctx, &f, &b, &expected));
        put(b, 0, *n / 2, 3, NAN);
        fill(block_of(expected, 0, 3, *n, 1), NAN);
        assert_ok(tla_lu_solve(ctx, &f, &b, &x));
        assert_same_bits("X", x, expected);
        assert_all("info", f.info, 0);
    }
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST(lapack_types), TEST(many_blocks), TEST(each_entry_is_one_chain),
                               TEST(no_term_depends_on_a_value), TEST(nan_in_b_keeps_to_its_column)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
