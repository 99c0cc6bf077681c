// The six solves of banded systems behind one interface, and plain loops over the arrays that hold their matrices.
#ifndef TEAMLA_TEST_BAND_SYSTEMS_H
#define TEAMLA_TEST_BAND_SYSTEMS_H

#include "oracle.h"

// By LAPACK's names, where it has one. GBTRS and PBTRS keep a factor, and solve in a second call.
typedef enum { GTSV, GBSV, GBTRS, PBSV, PBTRS, BLOCK_SOLVE } band_solver;

typedef struct {
    band_solver solver;
    int64_t below, above;  // the stored widths; blocks have `below` rows
} band_form;

// One of each solver. Their blocks fit any even n.
static const band_form narrow_forms[] = {{GTSV, 1, 1}, {GBSV, 2, 3}, {GBTRS, 3, 1},
                                         {PBSV, 2},    {PBTRS, 4},   {BLOCK_SOLVE, 2}};

enum { MOST_ARRAYS = 3 };

typedef struct {
    band_form form;
    int64_t n;
    int count;
    tla_array arrays[MOST_ARRAYS];  // in the order of the solver's arguments
} band_matrix;

typedef struct {
    tla_array x, info;
} band_solution;

static inline bool is_definite(band_form form) { return form.solver >= PBSV; }
static inline bool has_bands(band_form form) { return form.solver != GTSV && form.solver != BLOCK_SOLVE; }

// Frees the arrays of the last attempt.
static inline void start_form(band_form form, int64_t n) {
    static const char *const names[] = {"gtsv", "gbsv", "gbtrs", "pbsv", "pbtrs", "blocks"};
    release_arrays();
    trying("%s with widths %d and %d, n = %d", names[form.solver], (int)form.below, (int)form.above, (int)n);
}

// All of it is NaN, and its corners stay so.
static inline band_matrix new_band_matrix(band_form form, tla_type type, int64_t batch, int64_t n) {
    if (has_bands(form)) return (band_matrix){form, n, 1, {new_array(type, batch, form.below + form.above + 1, n)}};
    const int64_t p = form.below;
    band_matrix a = {form, n, form.solver == GTSV ? 3 : 2};
    for (int s = 0; s < a.count; s++) a.arrays[s] = new_array(type, batch, s == 1 || n == 0 ? n : n - p, p);
    return a;
}

// What a stored element stands for: `share` times it goes to A(i, j), and in a definite A its conjugate to A(j, i).
typedef struct {
    int64_t i, j;
    double share;  // 0 in a corner
} band_place;

static inline band_place place_in(const band_matrix *a, int array, int64_t row, int64_t col) {
    const band_form form = a->form;
    if (form.solver == GTSV) return (band_place){row + (array == 0), row + (array == 2), 1};
    if (form.solver == BLOCK_SOLVE) {
        const int64_t j = row - row % form.below + col;
        return array == 0 ? (band_place){row + form.below, j, 1} : (band_place){row, j, 0.5};
    }
    const int64_t i = row + col - form.above;
    if (i < 0 || i >= a->n) return (band_place){0};
    return (band_place){i, col, is_definite(form) && i == col ? 0.5 : 1};
}

static inline void add_to(tla_array a, int64_t m, int64_t i, int64_t j, double complex term) {
    dense_set_complex(&a, m, i, j, dense_get_complex(&a, m, i, j) + term);
}

static inline tla_type doubles_like(tla_array a) { return is_complex(a.type) ? TLA_C128 : TLA_F64; }

static inline band_matrix stored_as(band_form form, tla_array dense) {
    const band_matrix a = new_band_matrix(form, type_of(dense), dense.batch, dense.rows);
    for (int s = 0; s < a.count; s++)
        FOR_ENTRIES (a.arrays[s], m, row, col) {
            const band_place at = place_in(&a, s, row, col);
            if (at.share != 0) put_complex(a.arrays[s], m, row, col, get_complex(dense, m, at.i, at.j));
        }
    return a;
}

static inline tla_array dense_of(band_matrix a) {
    const tla_array dense = zeros(type_of(a.arrays[0]), a.arrays[0].batch, a.n, a.n);
    for (int s = 0; s < a.count; s++)
        FOR_ENTRIES (a.arrays[s], m, row, col) {
            const band_place at = place_in(&a, s, row, col);
            if (at.share == 0) continue;
            const double complex entry = at.share * get_complex(a.arrays[s], m, row, col);
            add_to(dense, m, at.i, at.j, entry);
            if (is_definite(a.form)) add_to(dense, m, at.j, at.i, conj(entry));
        }
    return dense;
}

// AX in linear time, summed in double and rounded to X's type.
static inline tla_array band_times(band_matrix a, tla_array x) {
    const tla_array b = zeros(doubles_like(x), x.batch, x.rows, x.cols);
    for (int s = 0; s < a.count; s++)
        for (int64_t m = 0; m < x.batch; m++) {
            const tla_array one = dense_slice(a.arrays[s], m, 1);
            FOR_ENTRIES (one, only, row, col) {
                const band_place at = place_in(&a, s, row, col);
                const double complex entry = at.share * dense_get_complex(&one, 0, row, col);
                for (int64_t c = 0; c < x.cols && at.share != 0; c++) {
                    add_to(b, m, at.i, c, entry * dense_get_complex(&x, m, at.j, c));
                    if (is_definite(a.form)) add_to(b, m, at.j, c, conj(entry) * dense_get_complex(&x, m, at.i, c));
                }
            }
        }
    return converted(b, type_of(x));
}

// A permutation within the bands, as a row for each column. It rotates runs of rows, often as far as the bands allow.
static inline void choose_rows(band_form form, int64_t n, int32_t *row_of) {
    for (int64_t first = 0; first < n;) {
        const int64_t down = random_below(2) ? form.below : random_below(form.below + 1);
        const int64_t up = random_below(2) ? form.above : random_below(form.above + 1);
        const int64_t run = down > 0 && up > 0 && first + down + up <= n ? down + up : 1;
        for (int64_t j = 0; j < run; j++) row_of[first + j] = (int32_t)(first + (j + down) % run);
        first += run;
    }
}

// Well conditioned at any n, since each row and column has a dominant entry. Where that can lie off the diagonal, each
// matrix has pivots of its own. What a definite one has on its diagonal, or its diagonal blocks, is not Hermitian.
static inline band_matrix random_band_matrix(band_form form, tla_type type, int64_t batch, int64_t n) {
    const band_matrix a = new_band_matrix(form, type, batch, n);
    const tla_array rows = new_array(TLA_I32, batch, n, 1);
    for (int64_t m = 0; m < batch; m++) choose_rows(form, n, address_of(rows, m, 0, 0));
    const double dominant = (double)(2 * (is_definite(form) ? 3 * form.below : form.below + form.above) + 3);
    for (int s = 0; s < a.count; s++)
        FOR_ENTRIES (a.arrays[s], m, row, col) {
            const band_place at = place_in(&a, s, row, col);
            if (at.share == 0) continue;
            const bool dominates = at.i == (int64_t)dense_get(&rows, m, at.j, 0);
            dense_set_complex(&a.arrays[s], m, row, col, random_number(type) + (dominates ? dominant : 0));
        }
    return a;
}

static inline tla_band_lu_factor band_lu_of(tla_context *ctx, band_matrix a) {
    const tla_array bands = a.arrays[0];
    const tla_band_lu_factor f = {a.form.below, a.form.above,
                                  new_array(type_of(bands), bands.batch, bands.rows + a.form.below, a.n),
                                  new_array(TLA_I32, bands.batch, a.n, 1), new_info(bands.batch)};
    assert_ok(tla_band_lu(ctx, &f, &bands));
    return f;
}

static inline tla_band_cholesky_factor band_cholesky_of(tla_context *ctx, band_matrix a) {
    const tla_band_cholesky_factor f = {new_like(a.arrays[0]), new_info(a.arrays[0].batch)};
    assert_ok(tla_band_cholesky(ctx, &f, &a.arrays[0]));
    return f;
}

static inline void solve_into(tla_context *ctx, band_matrix a, tla_array b, tla_array x, tla_array info) {
    const tla_array *at = a.arrays;
    switch (a.form.solver) {
    case GTSV: assert_ok(tla_solve_tridiagonal(ctx, &at[0], &at[1], &at[2], &b, &x, &info)); break;
    case GBSV: assert_ok(tla_solve_banded(ctx, a.form.below, a.form.above, at, &b, &x, &info)); break;
    case PBSV: assert_ok(tla_solve_banded_spd(ctx, at, &b, &x, &info)); break;
    case BLOCK_SOLVE: assert_ok(tla_solve_block_tridiagonal_spd(ctx, &at[0], &at[1], &b, &x, &info)); break;
    case GBTRS: {
        const tla_band_lu_factor f = band_lu_of(ctx, a);
        assert_ok(tla_band_lu_solve(ctx, &f, &b, &x));
        assign(info, f.info);
        break;
    }
    case PBTRS: {
        const tla_band_cholesky_factor f = band_cholesky_of(ctx, a);
        assert_ok(tla_band_cho_solve(ctx, &f, &b, &x));
        assign(info, f.info);
        break;
    }
    }
}

// `da` has A's form. Its arrays and `db` may be all zeros, which stands for NULL.
static inline void add_gradients(tla_context *ctx, band_matrix a, tla_array x, tla_array dx, band_matrix da,
                                 tla_array db) {
    const tla_array *at = a.arrays, *to[MOST_ARRAYS], *to_b = db.type ? &db : NULL;
    for (int s = 0; s < MOST_ARRAYS; s++) to[s] = da.arrays[s].type ? &da.arrays[s] : NULL;
    switch (a.form.solver) {
    case GTSV:
        assert_ok(tla_solve_tridiagonal_backward(ctx, &at[0], &at[1], &at[2], &x, &dx, to[0], to[1], to[2], to_b));
        break;
    case GBSV: assert_ok(tla_solve_banded_backward(ctx, a.form.below, a.form.above, at, &x, &dx, to[0], to_b)); break;
    case PBSV: assert_ok(tla_solve_banded_spd_backward(ctx, at, &x, &dx, to[0], to_b)); break;
    case BLOCK_SOLVE:
        assert_ok(tla_solve_block_tridiagonal_spd_backward(ctx, &at[0], &at[1], &x, &dx, to[0], to[1], to_b));
        break;
    case GBTRS: {
        const tla_band_lu_factor f = band_lu_of(ctx, a);
        assert_ok(tla_band_lu_solve_backward(ctx, &f, &x, &dx, to[0], to_b));
        break;
    }
    case PBTRS: {
        const tla_band_cholesky_factor f = band_cholesky_of(ctx, a);
        assert_ok(tla_band_cho_solve_backward(ctx, &f, &x, &dx, to[0], to_b));
        break;
    }
    }
}

// Selects one launch shape after another, from 0, and last the tuned one. A driver gets only that, to spare its builds.
static inline bool use_shape_number(tla_context *ctx, size_t number) {
    static const tla_launch_shape shapes[] = {TLA_LAUNCH_TEAM, TLA_LAUNCH_LANE, TLA_LAUNCH_SHARED, TLA_LAUNCH_AUTO};
    if (!is_host(ctx)) return number == 0;
    if (number < COUNT(shapes)) assert_ok(tla_set_launch_shape(ctx, shapes[number]));
    return number < COUNT(shapes);
}

// Each launch shape must give the same bits, and so must a solve in place.
static inline band_solution band_solve(tla_context *ctx, band_matrix a, tla_array b) {
    const band_solution first = {new_like(b), new_info(b.batch)};
    solve_into(ctx, a, b, first.x, first.info);
    for (size_t shape = 0; use_shape_number(ctx, shape); shape++) {
        const band_solution again = {copy_of(b), new_info(b.batch)};
        solve_into(ctx, a, again.x, again.x, again.info);
        assert_same_bits("info in another launch", again.info, first.info);
        assert_same_bits("X in another launch", again.x, first.x);
    }
    return first;
}

// For the condition numbers of random_band_matrix, which are below 10.
static inline void assert_accurate(const char *what, tla_array actual, tla_array expected) {
    assert_close(what, actual, expected, 50 * epsilon_of(type_of(actual)));
}

static inline void check_random_solution(tla_context *ctx, band_matrix a, int64_t batch, int64_t k) {
    const tla_array truth = random_array(type_of(a.arrays[0]), batch, a.n, k);
    const band_solution solution = band_solve(ctx, a, band_times(a, truth));
    assert_all("info", solution.info, 0);
    assert_accurate("X", solution.x, truth);
}

#endif
