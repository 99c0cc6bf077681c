// Banded systems where they lie: along a grid's axes, with a shared matrix, beside unmapped pages, and in millions of
// rows.
#include <sys/mman.h>
#include <unistd.h>

#include "band_systems.h"

// Grids

enum { PLANES = 6, LINES = 18, POINTS = 70, VOLUME = PLANES * LINES * POINTS };

// The systems along one axis of a grid, in elements.
typedef struct {
    int64_t offset, batch, batch_stride, n, stride;
} grid_axis;

// A copy of `a` with a grid for each of its columns, in which its rows follow the axis.
static tla_array on_grids(tla_array a, grid_axis along) {
    tla_array view = new_array(type_of(a), 1, a.cols, VOLUME);
    view.offset = along.offset;
    view.batch = along.batch;
    view.batch_stride = along.batch_stride;
    view.rows = a.rows;
    view.row_stride = along.stride;
    view.cols = a.cols;
    view.col_stride = VOLUME;
    assign(view, a);
    return view;
}

static int64_t numbers_in_grid(tla_array view) {
    const tla_array grid = tla_host_array(view.data, type_of(view), 1, 1, VOLUME);
    int64_t count = 0;
    FOR_ENTRIES (grid, m, i, j) count += !isnan(get(grid, m, i, j));
    return count;
}

static void check_axis(tla_context *ctx, band_form form, tla_type type, grid_axis along) {
    start_form(form, along.n);
    band_matrix a = random_band_matrix(form, type, along.batch, along.n);
    const tla_array truth = random_array(type, along.batch, along.n, 1), b = band_times(a, truth);
    const tla_array x = new_like(b), info = new_info(along.batch);
    solve_into(ctx, a, b, x, info);
    assert_accurate("X", x, truth);
    for (tla_array *array = a.arrays; array < a.arrays + a.count; array++)
        *array = has_bands(form) ? tla_transposed(on_grids(tla_transposed(*array), along)) : on_grids(*array, along);
    for (size_t shape = 0; use_shape_number(ctx, shape); shape++) {
        const tla_array u = on_grids(b, along);
        solve_into(ctx, a, u, u, info);
        assert_same_bits("X on the grid", u, x);
        assert_int_equal(numbers_in_grid(u), along.batch * along.n);
    }
}

// The middle axis takes a call for each plane.
static void each_axis_of_a_grid(tla_context *ctx, tla_type type) {
    const grid_axis axes[] = {{0, PLANES * LINES, POINTS, POINTS, 1},
                              {2 * LINES * POINTS, POINTS, 1, LINES, POINTS},
                              {0, LINES * POINTS, 1, PLANES, LINES * POINTS}};
    FOR_EACH (form, narrow_forms)
        FOR_EACH (along, axes) check_axis(ctx, *form, type, *along);
}

// Shared operands

static void a_cholesky_factor_in_place(tla_context *ctx, tla_type type) {
    const band_form forms[] = {{PBTRS, 0}, {PBTRS, 3}, {PBTRS, 70}, {PBTRS, 200}};
    FOR_EACH (form, forms) {
        start_form(*form, 150);
        const band_matrix a = random_band_matrix(*form, type, 3, 150);
        put(a.arrays[0], 1, 0, 140, -1);
        const tla_band_cholesky_factor apart = band_cholesky_of(ctx, a);
        assert_values("info", apart.info, VALUES(0, 141, 0));
        for (size_t shape = 0; use_shape_number(ctx, shape); shape++) {
            const tla_band_cholesky_factor f = {copy_of(a.arrays[0]), new_info(3)};
            assert_ok(tla_band_cholesky(ctx, &f, &f.l));
            assert_same_bits("L", f.l, apart.l);
        }
    }
}

static void check_shared_matrix(tla_context *ctx, band_form form, tla_type type, int64_t batch) {
    start_form(form, POINTS);
    const band_matrix a = random_band_matrix(form, type, 1, POINTS);
    check_random_solution(ctx, a, batch, 1);
    check_random_solution(ctx, a, PLANES, LINES);  // as along a grid's middle axis
    const tla_array failing = dense_of(a);
    put(failing, 0, POINTS - 1, POINTS - 1, NAN);
    const band_solution failed = band_solve(ctx, stored_as(form, failing), random_array(type, batch, POINTS, 1));
    assert_all("each info", failed.info, POINTS);
    assert_all("each X", failed.x, 0);
}

// A work-group may keep the factor from one of its systems to the next.
static void one_matrix_for_a_batch(tla_context *ctx, tla_type type) {
    const band_form wide_forms[] = {{GBSV, 20, 9}, {PBSV, 20}, {BLOCK_SOLVE, 10}};
    FOR_EACH (form, narrow_forms) check_shared_matrix(ctx, *form, type, 150);
    FOR_EACH (form, wide_forms) check_shared_matrix(ctx, *form, type, 37);
}

static void one_right_hand_side_for_a_batch(tla_context *ctx, tla_type type) {
    const int64_t batch = 19;
    FOR_EACH (form, narrow_forms) {
        start_form(*form, POINTS);
        const band_matrix a = random_band_matrix(*form, type, batch, POINTS);
        const tla_array b = random_array(type, 1, POINTS, 2);
        for (size_t shape = 0; use_shape_number(ctx, shape); shape++) {
            const tla_array x = new_array(type, batch, POINTS, 2);
            solve_into(ctx, a, b, x, new_info(batch));
            assert_solves("AX - B", dense_of(a), x, b);
        }
    }
}

// Constant coefficients need one number a diagonal.
static void strides_of_zero(tla_context *ctx, tla_type type) {
    band_matrix tridiagonal = {{GTSV, 1, 1}, POINTS, 3, {MATRIX(1, 1, 2), MATRIX(1, 1, 1), MATRIX(1, 1, -2)}};
    for (int s = 0; s < 3; s++) {
        tridiagonal.arrays[s].rows = s == 1 ? POINTS : POINTS - 1;
        tridiagonal.arrays[s].row_stride = 0;
    }
    check_random_solution(ctx, tridiagonal, 19, 1);
    for (band_solver solver = GBSV; solver <= PBTRS; solver++) {
        band_matrix a = {{solver, 2, 0}, POINTS, 1, {MATRIX(3, 1, 9, -2, 1)}};
        a.arrays[0].cols = POINTS;
        a.arrays[0].col_stride = 0;
        check_random_solution(ctx, a, 19, 1);
    }
}

// Corners

static size_t page_bytes(void) { return (size_t)sysconf(_SC_PAGESIZE); }
static size_t fenced_bytes(tla_array bands) {
    return (size_t)(bands.batch * bands.batch_stride) * element_bytes(type_of(bands)) + page_bytes();
}

// A copy of bands whose n entries fill a page. Each row of it starts one element later in a pair of pages than the
// last, which puts the entry of A(i, j) at element i of a page, and both corners into the pages between, which have no
// access.
static tla_array fenced(tla_array bands, int64_t above) {
    const int64_t n = bands.cols;
    tla_array copy = bands;
    copy.offset = n - above;
    copy.row_stride = 2 * n + 1;
    copy.batch_stride = 2 * n * bands.rows;
    copy.data = mmap(NULL, fenced_bytes(copy), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(copy.data != MAP_FAILED);
    for (size_t at = page_bytes(); at < fenced_bytes(copy); at += 2 * page_bytes())
        assert_int_equal(mprotect((char *)copy.data + at, page_bytes(), PROT_READ | PROT_WRITE), 0);
    FOR_ENTRIES (bands, m, row, j)
        if (row + j >= above && row + j < above + n) put_complex(copy, m, row, j, get_complex(bands, m, row, j));
    return copy;
}

static void unmap(tla_array bands) { assert_int_equal(munmap(bands.data, fenced_bytes(bands)), 0); }

static void check_fenced_factor(tla_context *ctx, band_matrix a, tla_array b, tla_array expected) {
    const tla_array x = new_like(b);
    if (is_definite(a.form)) {
        tla_band_cholesky_factor f = band_cholesky_of(ctx, a);
        f.l = fenced(f.l, 0);
        assert_ok(tla_band_cho_solve(ctx, &f, &b, &x));
        unmap(f.l);
    } else {
        tla_band_lu_factor f = band_lu_of(ctx, a);
        f.a = fenced(f.a, f.below + f.above);
        assert_ok(tla_band_lu_solve(ctx, &f, &b, &x));
        unmap(f.a);
    }
    assert_same_bits("X from a factor between fences", x, expected);
}

// Elsewhere the corners hold NaN, which a read that is thrown away would not show. A device may get a copy of all.
static void corners_are_never_touched(tla_context *ctx, tla_type type) {
    if (!is_host(ctx)) skip();
    const int64_t n = (int64_t)(page_bytes() / element_bytes(type));
    const band_form forms[] = {{GBSV, 1, 1}, {GBSV, 2, 3}, {GBSV, 35, 20}, {PBSV, 1}, {PBSV, 4}, {PBSV, 40}};
    FOR_EACH (form, forms) {
        start_form(*form, n);
        const int64_t batch = form->below < 5 ? 17 : 1;
        band_matrix a = random_band_matrix(*form, type, batch, n), da = a;
        const tla_array truth = random_array(type, batch, n, 1), b = band_times(a, truth);
        a.arrays[0] = fenced(a.arrays[0], form->above);
        da.arrays[0] = fenced(da.arrays[0], form->above);
        const tla_array x = band_solve(ctx, a, b).x;
        assert_accurate("X", x, truth);
        for (size_t shape = 0; use_shape_number(ctx, shape); shape++) {
            check_fenced_factor(ctx, a, b, x);
            add_gradients(ctx, a, x, b, da, (tla_array){0});
        }
        unmap(a.arrays[0]);
        unmap(da.arrays[0]);
    }
}

// Long systems

static bool takes_longest(tla_context *ctx) { return is_host(ctx) && !SANITIZED; }

static void a_million_rows(tla_context *ctx, tla_type type) {
    const band_form forms[] = {{GTSV, 1, 1}, {GBSV, 2, 1}, {GBTRS, 1, 1}, {PBSV, 2}, {PBTRS, 1}, {BLOCK_SOLVE, 2}};
    const int64_t n = takes_longest(ctx) ? 1000000 : 20000;
    FOR_EACH (form, forms) {
        start_form(*form, n);
        const band_matrix a = random_band_matrix(*form, type, 1, n);
        const tla_array truth = random_array(type, 1, n, 1), x = band_times(a, truth), info = new_info(1);
        solve_into(ctx, a, x, x, info);
        assert_all("info", info, 0);
        assert_accurate("X", x, truth);
    }
}

static double sawtooth(int64_t i, int64_t n) { return i < 0 || i >= n ? 0 : (double)(i % 7 - 3); }

// The identity plus a skew matrix, whose condition is below 5.
static void ten_million_rows(tla_context *ctx, tla_type type) {
    if (!takes_longest(ctx)) skip();
    const int64_t n = 10000000;
    tla_array below = MATRIX(1, 1, 2), diagonal = MATRIX(1, 1, 1), above = MATRIX(1, 1, -2);
    below.row_stride = diagonal.row_stride = above.row_stride = 0;
    below.rows = above.rows = n - 1;
    diagonal.rows = n;
    const tla_array x = new_array(type, 1, n, 1), info = new_info(1);
    for (int64_t i = 0; i < n; i++)
        dense_set(&x, 0, i, 0, 2 * sawtooth(i - 1, n) + sawtooth(i, n) - 2 * sawtooth(i + 1, n));
    assert_ok(tla_solve_tridiagonal(ctx, &below, &diagonal, &above, &x, &x, &info));
    assert_all("info", info, 0);
    long double error = 0;
    for (int64_t i = 0; i < n; i++) error = worse(error, fabs(dense_get(&x, 0, i, 0) - sawtooth(i, n)));
    assert_below("X's error", (double)error, 50 * epsilon_of(type));
}

// With 5/2 between two -1, the determinant is (2^(n+1) - 2^-(n+1)) / (3/2). A plain sum of logarithms would lose most
// digits.
static void the_logdet_of_a_long_matrix(tla_context *ctx, tla_type type) {
    const int64_t n = takes_longest(ctx) ? 10000000 : 100000;
    band_matrix a = {{PBTRS, 1}, n, 1, {MATRIX(2, 1, 2.5, -1)}};
    a.arrays[0].cols = n;
    a.arrays[0].col_stride = 0;
    const tla_band_cholesky_factor f = band_cholesky_of(ctx, a);
    const tla_array logdet = new_array(type, 1, 1, 1);
    assert_ok(tla_band_cho_logdet(ctx, &f, &logdet));
    assert_close("logdet", logdet, MATRIX(1, 1, (double)(n + 1) * M_LN2 - log(1.5)), 4 * epsilon_of(type));
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN_ALL_TYPES(each_axis_of_a_grid),
                               TEST_IN_BOTH_DOUBLES(a_cholesky_factor_in_place),
                               TEST_IN_ALL_TYPES(one_matrix_for_a_batch),
                               TEST_IN_BOTH_DOUBLES(one_right_hand_side_for_a_batch),
                               TEST_IN_ALL_TYPES(strides_of_zero),
                               TEST_IN_ALL_TYPES(corners_are_never_touched),
                               TEST_IN_DOUBLE(a_million_rows),
                               TEST_IN(IN_FLOAT, ten_million_rows),
                               TEST_IN(IN_FLOAT, the_logdet_of_a_long_matrix)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
