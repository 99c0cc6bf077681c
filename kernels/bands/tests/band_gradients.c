// The gradients of the band solves, against finite differences and against the dense formula.
#include <lapacke.h>

#include "band_systems.h"

typedef struct {
    band_matrix da;
    tla_array db;
} band_gradients;

// Corners too get entries, which must stay.
static band_gradients random_gradients(band_form form, tla_array x) {
    const band_gradients g = {new_band_matrix(form, type_of(x), x.batch, x.rows),
                              random_array(type_of(x), x.batch, x.rows, x.cols)};
    for (int s = 0; s < g.da.count; s++)
        FOR_ENTRIES (g.da.arrays[s], m, row, col)
            put_complex(g.da.arrays[s], m, row, col, random_number(type_of(x)) / 256);
    return g;
}

static band_gradients copy_of_gradients(band_gradients g) {
    for (int s = 0; s < g.da.count; s++) g.da.arrays[s] = copy_of(g.da.arrays[s]);
    g.db = copy_of(g.db);
    return g;
}

static void assert_same_gradients(band_gradients actual, band_gradients expected) {
    for (int s = 0; s < actual.da.count; s++) assert_same_bits("dA", actual.da.arrays[s], expected.da.arrays[s]);
    assert_same_bits("dB", actual.db, expected.db);
}

// `start` plus the gradients, which each launch shape must give the same bits.
static band_gradients gradients_onto(tla_context *ctx, band_gradients start, band_matrix a, tla_array x, tla_array dx) {
    const band_gradients first = copy_of_gradients(start);
    add_gradients(ctx, a, x, dx, first.da, first.db);
    for (size_t shape = 0; use_shape_number(ctx, shape); shape++) {
        const band_gradients again = copy_of_gradients(start);
        add_gradients(ctx, a, x, dx, again.da, again.db);
        assert_same_gradients(again, first);
    }
    return first;
}

// The loss is the real inner product of X with dX.
static long double loss_of(tla_context *ctx, band_matrix a, tla_array b, tla_array dx) {
    const tla_array x = new_like(b);
    solve_into(ctx, a, b, x, new_info(1));
    return inner_product(dx, x);
}

// Moves each part of each element of `operand`, which is B or one of A's arrays. A corner has no slope.
static void check_slopes(tla_context *ctx, band_matrix a, tla_array b, tla_array dx, tla_array operand,
                         tla_array gradient) {
    const double step = 0x1p-15;
    FOR_PARTS (operand, part) {
        const tla_array reals = dense_part(operand, part);
        FOR_ENTRIES (reals, m, row, col) {
            const double value = get(reals, m, row, col);
            put(reals, m, row, col, value + step);
            const long double ahead = loss_of(ctx, a, b, dx);
            put(reals, m, row, col, value - step);
            const long double slope = (ahead - loss_of(ctx, a, b, dx)) / (2 * step);
            put(reals, m, row, col, value);
            assert_below("a slope's error", (double)fabsl(get(dense_part(gradient, part), m, row, col) - slope), 1e-9);
        }
    }
}

static void finite_differences(tla_context *ctx, tla_type type) {
    const int64_t n = 6;
    FOR_EACH (form, narrow_forms) {
        start_form(*form, n);
        const band_matrix a = random_band_matrix(*form, type, 1, n);
        const tla_array b = random_array(type, 1, n, 2), dx = random_array(type, 1, n, 2);
        const band_gradients start = random_gradients(*form, b);
        const band_gradients g = gradients_onto(ctx, start, a, band_solve(ctx, a, b).x, dx);
        for (int s = 0; s < a.count; s++)
            check_slopes(ctx, a, b, dx, a.arrays[s], minus(g.da.arrays[s], start.da.arrays[s]));
        check_slopes(ctx, a, b, dx, b, minus(g.db, start.db));
    }
}

// A' \ dX, by LAPACK's dense solve in double.
static tla_array adjoint_solution(tla_array a, tla_array dx) {
    const int n = (int)a.rows, k = (int)dx.cols;
    const tla_array w = new_array(doubles_like(a), dx.batch, n, k), pivots = new_array(TLA_I32, 1, n, 1);
    for (int64_t m = 0; m < w.batch; m++) {
        const tla_array lu = for_lapack(adjoint_of(dense_slice(a, m, 1))), one = for_lapack(matrices_of(dx, m, 1));
        assert_int_equal(is_complex(a.type)
                             ? LAPACKE_zgesv(LAPACK_COL_MAJOR, n, k, lu.data, n, pivots.data, one.data, n)
                             : LAPACKE_dgesv(LAPACK_COL_MAJOR, n, k, lu.data, n, pivots.data, one.data, n),
                         0);
        assign(matrices_of(w, m, 1), one);
    }
    return w;
}

// dB += W and dA -= WX'. One A for the batch still has a gradient for each system.
static void check_formula(tla_context *ctx, band_form form, tla_type type, int64_t matrices, int64_t batch, int64_t n,
                          int64_t k) {
    start_form(form, n);
    const band_matrix a = random_band_matrix(form, type, matrices, n);
    const tla_array x = random_array(type, batch, n, k), dx = random_array(type, batch, n, k);
    const tla_array w = adjoint_solution(dense_of(a), dx), outer = times(w, adjoint_of(x));
    const band_gradients expected = random_gradients(form, x), g = gradients_onto(ctx, expected, a, x, dx);
    for (int s = 0; s < a.count; s++) {
        FOR_ENTRIES (expected.da.arrays[s], m, row, col) {
            const band_place at = place_in(&a, s, row, col);
            const double complex mirrored = is_definite(form) ? conj(get_complex(outer, m, at.j, at.i)) : 0;
            add_to(expected.da.arrays[s], m, row, col, -at.share * (get_complex(outer, m, at.i, at.j) + mirrored));
        }
        assert_accurate("dA", g.da.arrays[s], expected.da.arrays[s]);
    }
    assert_accurate("dB", g.db, minus(expected.db, scaled(w, -1)));
}

static void the_dense_formula(tla_context *ctx, tla_type type) {
    const band_form others[] = {{GBSV, 0, 0},     {GBSV, 0, 2},      {GBTRS, 2, 0},    {GBSV, 35, 20},
                                {GBTRS, 80, 90},  {PBSV, 0},         {PBSV, 40},       {PBTRS, 80},
                                {BLOCK_SOLVE, 1}, {BLOCK_SOLVE, 22}, {BLOCK_SOLVE, 66}};
    FOR_EACH (form, narrow_forms) {
        check_formula(ctx, *form, type, 19, 19, 2, 1);
        check_formula(ctx, *form, type, 1, 19, 12, 3);
        check_formula(ctx, *form, type, 2, 2, 130, 2);
    }
    FOR_EACH (form, others) check_formula(ctx, *form, type, 2, 2, 66, 5);
}

static void any_gradient_may_be_left_out(tla_context *ctx, tla_type type) {
    const int64_t n = 10;
    FOR_EACH (form, narrow_forms) {
        start_form(*form, n);
        const band_matrix a = random_band_matrix(*form, type, 3, n), none = {*form, n, a.count};
        const tla_array x = random_array(type, 3, n, 2), dx = random_array(type, 3, n, 2);
        const band_gradients start = random_gradients(*form, x), all = gradients_onto(ctx, start, a, x, dx);
        for (size_t shape = 0; use_shape_number(ctx, shape); shape++) {
            const band_gradients g = copy_of_gradients(start);
            for (int s = 0; s < a.count; s++) {
                band_matrix only = none;
                only.arrays[s] = g.da.arrays[s];
                add_gradients(ctx, a, x, dx, only, (tla_array){0});
            }
            add_gradients(ctx, a, x, dx, none, g.db);
            add_gradients(ctx, a, x, dx, none, (tla_array){0});
            assert_same_gradients(g, all);
        }
    }
}

static void db_in_place_of_dx(tla_context *ctx, tla_type type) {
    const int64_t n = 130;
    FOR_EACH (form, narrow_forms) {
        start_form(*form, n);
        const band_matrix a = random_band_matrix(*form, type, 3, n);
        const tla_array x = random_array(type, 3, n, 2);
        const band_gradients start = random_gradients(*form, x), apart = gradients_onto(ctx, start, a, x, start.db);
        for (size_t shape = 0; use_shape_number(ctx, shape); shape++) {
            const band_gradients g = copy_of_gradients(start);
            add_gradients(ctx, a, x, g.db, g.da, g.db);
            assert_same_gradients(g, apart);
        }
    }
}

// The middle matrix of three fails in its last column.
static void a_failure_adds_nothing(tla_context *ctx, tla_type type) {
    const int64_t n = 70;
    FOR_EACH (form, narrow_forms) {
        start_form(*form, n);
        const tla_array a = dense_of(random_band_matrix(*form, type, 3, n));
        const tla_array x = random_array(type, 3, n, 2), dx = random_array(type, 3, n, 2);
        const band_gradients start = random_gradients(*form, x);
        const band_gradients expected = gradients_onto(ctx, start, stored_as(*form, a), x, dx);
        for (int s = 0; s < start.da.count; s++)
            assign(matrices_of(expected.da.arrays[s], 1, 1), matrices_of(start.da.arrays[s], 1, 1));
        assign(matrices_of(expected.db, 1, 1), matrices_of(start.db, 1, 1));
        put(a, 1, n - 1, n - 1, NAN);
        assert_same_gradients(gradients_onto(ctx, start, stored_as(*form, a), x, dx), expected);
    }
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN_BOTH_DOUBLES(finite_differences), TEST_IN_ALL_TYPES(the_dense_formula),
                               TEST_IN_BOTH_DOUBLES(any_gradient_may_be_left_out),
                               TEST_IN_BOTH_DOUBLES(db_in_place_of_dx), TEST_IN_BOTH_DOUBLES(a_failure_adds_nothing)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
