// The band routines' hard cases: exact answers, extreme sizes and widths, failures, bits and refusals.
#include "band_systems.h"
#include "problems.h"

enum { BATCH = 19 };  // more than the lanes of a vector

// Exact answers

// As in jax#36644.
static void a_zero_diagonal_needs_pivots(tla_context *ctx, tla_type type) {
    const tla_array a = MATRIX(4, 4, 0, 2, 0, 0, 1, 0, 3, 0, 0, 1, 0, 4, 0, 0, 1, 0);
    for (band_solver solver = GTSV; solver <= GBTRS; solver++) {
        const band_solution solution =
            band_solve(ctx, stored_as((band_form){solver, 1, 1}, a), MATRIX(4, 1, 4, 10, 18, 3));
        assert_all("info", solution.info, 0);
        assert_values("x", solution.x, VALUES(1, 2, 3, 4));
    }
}

// As in scipy#8906 and cudpp#123.
static void bands_wider_than_the_matrix(tla_context *ctx, tla_type type) {
    const band_form forms[] = {{GTSV, 1, 1}, {GBSV, 2, 2}, {GBTRS, 2, 2}, {PBSV, 2}, {PBTRS, 2}, {BLOCK_SOLVE, 1}};
    FOR_EACH (form, forms) {
        start_form(*form, 1);
        const band_solution solution = band_solve(ctx, stored_as(*form, MATRIX(1, 1, 4)), MATRIX(1, 1, 2));
        assert_all("info", solution.info, 0);
        assert_all("x", solution.x, 0.5);
    }
}

// The arrays are spelled out, so that the tests' own layout is no part of the answer.
static void the_layout_of_bands_and_factors(tla_context *ctx, tla_type type) {
    const band_matrix general = {{GBTRS, 1, 1}, 3, 1, {MATRIX(3, 3, NAN, 3, 2, 1, 2, 5, 2, 1, NAN)}};
    const tla_band_lu_factor lu = band_lu_of(ctx, general);
    assert_values("LU", lu.a, VALUES(0, 0, 2, 0, 2, -1, 2, 2, 5.5, 0.5, 0.5, 0));
    assert_values("piv", lu.piv, VALUES(1, 1, 2));
    assert_values("x", band_solve(ctx, general, MATRIX(3, 1, 7, 12, 17)).x, VALUES(1, 2, 3));

    const band_matrix definite = {{PBTRS, 1}, 3, 1, {MATRIX(2, 3, 4, 10, 5, 2, -3, NAN)}};
    assert_values("L", band_cholesky_of(ctx, definite).l, VALUES(2, 3, 2, 1, -1, 0));

    const band_matrix blocks = {
        {BLOCK_SOLVE, 2}, 4, 2, {MATRIX(2, 2, 0, 2, 0, 0), MATRIX(4, 2, 4, 1, -1, 4, 2, 0, 0, 1)}};
    assert_values("x of blocks", band_solve(ctx, blocks, MATRIX(4, 1, 4, 14, 10, 4)).x, VALUES(1, 2, 3, 4));
}

// The reciprocal of such a pivot overflows.
static void subnormal_pivots(tla_context *ctx, tla_type type) {
    require_same_bits(ctx, type);
    const double t = least_normal(type) / 16384;
    const tla_array a = MATRIX(2, 2, 2 * t, t, 4 * t, 4 * t), b = MATRIX(2, 1, 4 * t, 12 * t);
    for (band_solver solver = GTSV; solver <= GBTRS; solver++)
        assert_values("x", band_solve(ctx, stored_as((band_form){solver, 1, 1}, a), b).x, VALUES(1, 2));
}

// Sizes and widths

static void check_random(tla_context *ctx, band_form form, tla_type type, int64_t n, int64_t batch) {
    start_form(form, n);
    check_random_solution(ctx, random_band_matrix(form, type, batch, n), batch, n % 3 == 2 ? 3 : 1);
}

// Rows go in stretches of 64.
static void sizes_around_a_stretch(tla_context *ctx, tla_type type) {
    const int64_t sizes[] = {0, 1, 2, 3, 8, 62, 63, 64, 65, 66, 127, 128, 129, 194};
    FOR_EACH (n, sizes)
        FOR_EACH (form, narrow_forms)
            if (form->solver != BLOCK_SOLVE || *n % form->below == 0) check_random(ctx, *form, type, *n, BATCH);
}

static void each_narrow_width(tla_context *ctx, tla_type type) {
    const int64_t widths[] = {0, 1, 2, 3, 4, 5, 8, 9}, sizes[] = {0, 2, 7, 69};
    FOR_EACH (n, sizes)
        FOR_EACH (below, widths) {
            FOR_EACH (above, widths)
                check_random(ctx, (band_form){*above % 2 ? GBSV : GBTRS, *below, *above}, type, *n, 3);
            check_random(ctx, (band_form){PBSV, *below}, type, *n, 3);
            check_random(ctx, (band_form){PBTRS, *below}, type, *n, 3);
        }
    for (int64_t p = 1; p <= 17; p++) {
        check_random(ctx, (band_form){BLOCK_SOLVE, p}, type, p, 3);
        check_random(ctx, (band_form){BLOCK_SOLVE, p}, type, (70 / p + 1) * p, 3);
    }
}

// The padding that blocks and their register tiles need depends on the width's remainders. The widest goes by products.
static void each_width_of_blocks(tla_context *ctx, tla_type type) {
    if (!is_host(ctx)) skip();
    for (int64_t width = 6; width <= 72; width += SANITIZED ? 11 : 1) {
        const int64_t n = 3 * width + width % 7, p = width / 2;
        check_random(ctx, (band_form){PBSV, width}, type, n, 1);
        check_random(ctx, (band_form){GBSV, width, width % 3 * p}, type, n, 1);
        check_random(ctx, (band_form){BLOCK_SOLVE, p}, type, (5 + width % 2) * p, 1);
        release_arrays();
    }
    if (SANITIZED) return;
    check_random(ctx, (band_form){PBSV, 403}, type, 555, 1);
    check_random(ctx, (band_form){BLOCK_SOLVE, 203}, type, 609, 1);
}

static void widths_far_beyond_the_matrix(tla_context *ctx, tla_type type) {
    const band_form forms[] = {{GBSV, 300, 0}, {GBSV, 1, 300}, {GBTRS, 200, 100}, {PBSV, 300}, {PBTRS, 300}};
    FOR_EACH (form, forms) {
        check_random(ctx, *form, type, 5, 2);
        check_random(ctx, *form, type, 67, 2);
    }
}

static void empty_problems(tla_context *ctx, tla_type type) {
    FOR_EACH (form, narrow_forms) {
        start_form(*form, 6);
        check_random_solution(ctx, random_band_matrix(*form, type, 0, 6), 0, 1);
        check_random_solution(ctx, random_band_matrix(*form, type, 2, 6), 2, 0);
        assert_all("info without B", band_solve(ctx, stored_as(*form, zeros(type, 2, 6, 6)), zeros(type, 2, 6, 0)).info,
                   1);
    }
    const tla_band_cholesky_factor f = band_cholesky_of(ctx, new_band_matrix((band_form){PBTRS, 2}, type, 2, 0));
    const tla_array logdet = new_array(real_type(type), 2, 1, 1);
    assert_ok(tla_band_cho_logdet(ctx, &f, &logdet));
    assert_all("the logdet of no rows", logdet, 0);
}

// Pivoting does not see the columns' units, and Cholesky needs none, so each unknown is accurate in its own. Graded
// rows change the pivots, and leave the residual small.
static void graded_matrices(tla_context *ctx, tla_type type) {
    const int64_t n = 80;
    FOR_EACH (form, narrow_forms) {
        start_form(*form, n);
        const tla_array units = zeros(type, 2, n, n), a = dense_of(random_band_matrix(*form, type, 2, n));
        for (int j = 0; j < n; j++) {
            put(units, 0, j, j, ldexp(1, 20 - j / 2));
            put(units, 1, j, j, ldexp(1, 20 - (int)random_below(40)));
        }
        const tla_array truth = random_array(type, 2, n, 2), b = times(a, truth);
        const tla_array row_a = converted(times(units, a), type), row_b = converted(times(units, b), type);
        const tla_array graded = converted(times(is_definite(*form) ? row_a : a, units), type);
        const tla_array x =
            band_solve(ctx, stored_as(*form, graded), is_definite(*form) ? row_b : converted(b, type)).x;
        assert_accurate("X in its units", converted(times(units, x), type), truth);
        if (!is_definite(*form))
            assert_solves("AX - B", row_a, band_solve(ctx, stored_as(*form, row_a), row_b).x, row_b);
    }
}

// Failures

// Every second matrix fails, in a column and a way of its own. The first has lapack#1380's NaN, last on the diagonal.
static typed_batch with_failures(band_form form, tla_array sound) {
    const int64_t n = sound.rows, columns[] = {n - 1, 0, n / 2, 63 % n, 64 % n};
    const double pivots[] = {NAN, 0, INFINITY, is_definite(form) ? -1 : -INFINITY};
    const typed_batch batch = {copy_of(sound), zeros(TLA_I32, sound.batch, 1, 1)};
    for (size_t failure = 0; 2 * failure < (size_t)sound.batch; failure++) {
        const int64_t m = 2 * (int64_t)failure, j = columns[failure % COUNT(columns)];
        if (!is_definite(form)) fill(block_of(matrices_of(batch.a, m, 1), 0, j, n, 1), 0);
        put(batch.a, m, j, j, pivots[failure % COUNT(pivots)]);
        put(batch.info, m, 0, 0, (double)j + 1);
    }
    return batch;
}

static void check_failed_factors(tla_context *ctx, band_matrix a) {
    if (a.form.solver == GBTRS) {
        const tla_band_lu_factor f = band_lu_of(ctx, a);
        for (int64_t m = 0; m < BATCH; m += 2) {
            assert_all("a failed factor", matrices_of(f.a, m, 1), 0);
            for (int64_t j = 0; j < a.n; j++) assert_int_equal(get(f.piv, m, j, 0), j);
        }
    } else if (a.form.solver == PBTRS) {
        const tla_band_cholesky_factor f = band_cholesky_of(ctx, a);
        const tla_array logdet = zeros(real_type(f.l.type), BATCH, 1, 1);
        assert_ok(tla_band_cho_logdet(ctx, &f, &logdet));
        for (int64_t m = 0; m < BATCH; m += 2) assert_all("a failed factor", matrices_of(f.l, m, 1), 0);
        for (int64_t m = 0; m < BATCH; m++) assert_int_equal(isnan(get(logdet, m, 0, 0)) != 0, m % 2 == 0);
    }
}

static void check_failures(tla_context *ctx, band_form form, tla_type type, int64_t n) {
    start_form(form, n);
    const tla_array sound = dense_of(random_band_matrix(form, type, BATCH, n)), b = random_array(type, BATCH, n, 2);
    const tla_array expected = band_solve(ctx, stored_as(form, sound), b).x;
    for (int64_t m = 0; m < BATCH; m += 2) fill(matrices_of(expected, m, 1), 0);
    const typed_batch failing = with_failures(form, sound);
    const band_matrix a = stored_as(form, failing.a);
    const band_solution solution = band_solve(ctx, a, b);
    assert_same_bits("info", solution.info, failing.info);
    assert_same_bits("X", solution.x, expected);
    for (size_t shape = 0; use_shape_number(ctx, shape); shape++) check_failed_factors(ctx, a);
}

static void failures_within_a_batch(tla_context *ctx, tla_type type) {
    const band_form wide_forms[] = {{GBTRS, 35, 20}, {PBTRS, 40}, {BLOCK_SOLVE, 18}};
    FOR_EACH (form, narrow_forms) {
        check_failures(ctx, *form, type, 6);
        check_failures(ctx, *form, type, 70);
    }
    FOR_EACH (form, wide_forms) check_failures(ctx, *form, type, 72);
}

// Matrix j lacks column j.
static void each_column_can_fail(tla_context *ctx, tla_type type) {
    const int64_t sizes[] = {2, 4, 18, 66};
    FOR_EACH (n, sizes)
        FOR_EACH (form, narrow_forms) {
            start_form(*form, *n);
            const band_matrix a = random_band_matrix(*form, type, *n, *n);
            for (int s = 0; s < a.count; s++)
                FOR_ENTRIES (a.arrays[s], m, row, col) {
                    const band_place at = place_in(&a, s, row, col);
                    if (at.share != 0 && at.j == m) put(a.arrays[s], m, row, col, 0);
                }
            const band_solution solution = band_solve(ctx, a, random_array(type, *n, *n, 1));
            assert_all("X", solution.x, 0);
            for (int64_t j = 0; j < *n; j++) assert_int_equal(get(solution.info, j, 0, 0), j + 1);
        }
}

static void a_pivot_outside_the_band(tla_context *ctx, tla_type type) {
    const int64_t n = 70;
    const struct {
        int64_t column, pivot;
    } strays[] = {{0, -1}, {0, 3}, {65, 64}, {30, 33}, {n - 2, n}, {n - 1, INT32_MAX}, {7, INT32_MIN}};
    const int64_t batch = COUNT(strays) + 1;
    const band_matrix a = random_band_matrix((band_form){GBTRS, 2, 1}, type, batch, n);
    const tla_band_lu_factor f = band_lu_of(ctx, a);
    const tla_array b = random_array(type, batch, n, 2), expected = band_solve(ctx, a, b).x;
    FOR_EACH (stray, strays) put(f.piv, stray - strays, stray->column, 0, (double)stray->pivot);
    fill(matrices_of(expected, 0, batch - 1), 0);
    for (size_t shape = 0; use_shape_number(ctx, shape); shape++) {
        const tla_array x = new_like(b);
        assert_ok(tla_band_lu_solve(ctx, &f, &b, &x));
        assert_same_bits("X", x, expected);
    }
}

static void a_nan_that_is_no_failure(tla_context *ctx, tla_type type) {
    FOR_EACH (form, narrow_forms) {
        start_form(*form, 10);
        const band_matrix a = random_band_matrix(*form, type, 1, 10);
        const tla_array b = random_array(type, 1, 10, 2), sound = band_solve(ctx, a, b).x;
        put(b, 0, 4, 1, NAN);
        const band_solution solution = band_solve(ctx, a, b);
        assert_all("info", solution.info, 0);
        assert_same_bits("the other column", block_of(solution.x, 0, 0, 10, 1), block_of(sound, 0, 0, 10, 1));
        assert_all("the NaN's column", block_of(solution.x, 0, 1, 10, 1), NAN);
    }
    const band_matrix upper = stored_as((band_form){GBSV, 0, 1}, MATRIX(2, 2, 1, NAN, 0, 2));
    const band_solution solution = band_solve(ctx, upper, MATRIX(2, 1, 1, 1));
    assert_all("info of a triangle", solution.info, 0);
    assert_true(isnan(get(solution.x, 0, 0, 0)) && get(solution.x, 0, 1, 0) == 0.5);
}

static void an_imaginary_diagonal_is_not_read(tla_context *ctx, tla_type type) {
    const band_form forms[] = {{PBSV, 2}, {PBTRS, 40}, {BLOCK_SOLVE, 3}, {BLOCK_SOLVE, 22}};
    FOR_EACH (form, forms) {
        start_form(*form, 66);
        const tla_array a = dense_of(random_band_matrix(*form, type, 2, 66)), b = random_array(type, 2, 66, 1);
        const tla_array x = band_solve(ctx, stored_as(*form, a), b).x;
        FOR_ENTRIES (b, m, j, only) put(dense_part(a, 1), m, j, j, NAN);
        assert_same_bits("X", band_solve(ctx, stored_as(*form, a), b).x, x);
    }
}

// Bits

// Half of B's columns are zeros of either sign, and some of A's entries are zero too.
static void check_same_bits(tla_context *ctx, band_form form, band_form other, tla_type type, int64_t n) {
    start_form(form, n);
    const band_matrix a = random_band_matrix(form, type, 5, n);
    FOR_ENTRIES (a.arrays[0], m, row, col)
        if (m > 2 && cabs(get_complex(a.arrays[0], m, row, col)) < 0.7) put(a.arrays[0], m, row, col, -0.0);
    const tla_array b = random_array(type, 5, n, 2);
    FOR_ENTRIES (b, m, i, j)
        if (j == 1) put_complex(b, m, i, j, 0 * random_number(type));
    const tla_array x = band_solve(ctx, a, b).x;
    assert_same_bits("X in the other form", band_solve(ctx, stored_as(other, dense_of(a)), b).x, x);
    assert_same_bits("the zeros of X", block_of(x, 0, 1, n, 1), zeros(type, 5, n, 1));
}

static void forms_share_their_bits(tla_context *ctx, tla_type type) {
    const band_form pairs[][2] = {{{GTSV, 1, 1}, {GBSV, 1, 1}},      {{GBSV, 3, 2}, {GBTRS, 3, 2}},
                                  {{GBSV, 40, 33}, {GBTRS, 40, 33}}, {{PBSV, 3}, {PBTRS, 3}},
                                  {{PBSV, 40}, {PBTRS, 40}},         {{BLOCK_SOLVE, 1}, {PBSV, 1}},
                                  {{BLOCK_SOLVE, 3}, {PBSV, 5}},     {{BLOCK_SOLVE, 22}, {PBSV, 43}}};
    for (size_t i = 0; i < COUNT(pairs); i++) check_same_bits(ctx, pairs[i][0], pairs[i][1], type, 132);
}

static tla_array chain_solve(band_form form, tla_array a, tla_array b) {
    if (is_definite(form)) {
        const tla_array l = chain_cholesky(a);
        return chain_substitute(tla_transposed(l), UPPER, chain_substitute(l, LOWER, b));
    }
    const tla_lu_factor f = chain_lu(a);
    const tla_array unit_lower = copy_of(f.a), swapped = copy_of(b);
    FOR_ENTRIES (swapped, m, i, j) {
        const int64_t pivot = (int64_t)get(f.piv, m, i, 0);
        const double kept = get(swapped, m, i, j);
        put(swapped, m, i, j, get(swapped, m, pivot, j));
        put(swapped, m, pivot, j, kept);
        put(unit_lower, m, i, i, 1);
    }
    return chain_substitute(f.a, UPPER, chain_substitute(unit_lower, LOWER, swapped));
}

// The zeros outside the bands change no chain, so the dense order of operations gives the same bits.
static void entries_are_fma_chains(tla_context *ctx, tla_type type) {
    const band_form forms[] = {{GTSV, 1, 1}, {GBSV, 4, 2}, {GBSV, 35, 20}, {PBSV, 3}, {PBSV, 40}, {BLOCK_SOLVE, 5}};
    FOR_EACH (form, forms) {
        start_form(*form, 90);
        const band_matrix a = random_band_matrix(*form, type, 1, 90);
        const tla_array b = random_array(type, 1, 90, 2);
        assert_contract(ctx, "X", band_solve(ctx, a, b).x, chain_solve(*form, dense_of(a), b), 90);
    }
}

// Refusals

#define assert_refused(call, words) assert_fails(call, TLA_INVALID_ARGUMENT, words)

static void refusals(tla_context *ctx, tla_type type) {
    const tla_array b = zeros(type, 1, 6, 1), x = new_like(b), info = new_info(1), five = zeros(type, 1, 5, 1);
    const tla_array bands = zeros(type, 1, 3, 6), no_bands = zeros(type, 1, 0, 6);
    assert_refused(tla_solve_tridiagonal(ctx, &b, &b, &five, &b, &x, &info), "below has 6 rows");
    assert_refused(tla_solve_tridiagonal(ctx, &five, &b, &b, &b, &x, &info), "above has 6 rows");

    assert_refused(tla_solve_banded(ctx, -1, 3, &bands, &b, &x, &info), "is -1");
    assert_refused(tla_solve_banded(ctx, 3, -1, &bands, &b, &x, &info), "is -1");
    assert_refused(tla_solve_banded(ctx, INT64_MAX, INT64_MAX, &bands, &b, &x, &info), "below");
    assert_refused(tla_solve_banded(ctx, 2, 1, &bands, &b, &x, &info), "bands has 3 rows");
    assert_refused(tla_solve_banded(ctx, 0, 0, &no_bands, &b, &x, &info), "bands has 0 rows");
    assert_refused(tla_solve_banded(ctx, 1, 1, &bands, &five, &five, &info), "5 rows");
    assert_refused(tla_solve_banded_backward(ctx, 1, -2, &bands, &b, &b, NULL, &x), "above is -2");

    tla_band_lu_factor lu = {1, 1, new_like(bands), new_array(TLA_I32, 1, 6, 1), info};
    assert_refused(tla_band_lu(ctx, &lu, &bands), "f->a has 3 rows");
    assert_refused(tla_band_lu_solve(ctx, &lu, &b, &x), "f->a has 3 rows");
    lu.below = -1;
    assert_refused(tla_band_lu(ctx, &lu, &bands), "below is -1");
    assert_refused(tla_band_lu(ctx, NULL, &bands), "f is NULL");
    assert_refused(tla_band_lu_solve(ctx, NULL, &b, &x), "f is NULL");

    const tla_band_cholesky_factor cholesky = {no_bands, info};
    assert_refused(tla_solve_banded_spd(ctx, &no_bands, &b, &x, &info), "a row for the diagonal");
    assert_refused(tla_band_cholesky(ctx, &cholesky, &bands), "f->l");
    assert_refused(tla_band_cho_solve(ctx, &cholesky, &b, &x), "a row for the diagonal");

    const tla_array below = zeros(type, 1, 2, 4), diagonal = zeros(type, 1, 6, 4), pairs = zeros(type, 1, 6, 2);
    const tla_array no_blocks = zeros(type, 1, 6, 0);
    assert_refused(tla_solve_block_tridiagonal_spd(ctx, &below, &diagonal, &b, &x, &info), "a multiple");
    assert_refused(tla_solve_block_tridiagonal_spd(ctx, &no_blocks, &no_blocks, &b, &x, &info), "a multiple");
    assert_refused(tla_solve_block_tridiagonal_spd(ctx, &pairs, &pairs, &b, &x, &info), "below has 6 rows");
    assert_all("x after refusals", x, NAN);
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN_ALL_TYPES(a_zero_diagonal_needs_pivots),
                               TEST_IN_ALL_TYPES(bands_wider_than_the_matrix),
                               TEST_IN_ALL_TYPES(the_layout_of_bands_and_factors),
                               TEST_IN_ALL_TYPES(subnormal_pivots),
                               TEST_IN_ALL_TYPES(sizes_around_a_stretch),
                               TEST_IN_ALL_TYPES(each_narrow_width),
                               TEST_IN_ALL_TYPES(each_width_of_blocks),
                               TEST_IN_ALL_TYPES(widths_far_beyond_the_matrix),
                               TEST_IN_ALL_TYPES(empty_problems),
                               TEST_IN_ALL_TYPES(graded_matrices),
                               TEST_IN_ALL_TYPES(failures_within_a_batch),
                               TEST_IN_ALL_TYPES(each_column_can_fail),
                               TEST_IN_ALL_TYPES(a_pivot_outside_the_band),
                               TEST_IN_ALL_TYPES(a_nan_that_is_no_failure),
                               TEST_IN(IN_COMPLEX | COMPLEX_ON_HOST_ALONE, an_imaginary_diagonal_is_not_read),
                               TEST_IN_ALL_TYPES(forms_share_their_bits),
                               TEST(entries_are_fma_chains),
                               TEST_IN_DOUBLE(refusals)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
