// The band routines beside LAPACK: its test matrices and ratios, the formats of its factors, and public data sets.
#include <cblas.h>
#include <lapacke.h>

#include "band_systems.h"

// LAPACKE's own checks would refuse the NaN in a corner.
#define LAPACK_IN(array, name, ...)                                                                    \
    assert_int_equal(is_complex((array).type) ? LAPACKE_z##name##_work(LAPACK_COL_MAJOR, __VA_ARGS__)  \
                                              : LAPACKE_d##name##_work(LAPACK_COL_MAJOR, __VA_ARGS__), \
                     0)

static int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }

// Factors

// Undoes the elimination, from its last step to its first.
static tla_array product_of_lu(tla_band_lu_factor f, int64_t m) {
    const int64_t n = f.a.cols, reach = f.below + f.above;
    const tla_array a = zeros(TLA_C128, 1, n, n);
    for (int64_t j = n - 1; j >= 0; j--) {
        const int64_t width = least(reach + 1, n - j), pivot = (int64_t)get(f.piv, m, j, 0);
        for (int64_t c = 0; c < width; c++) put_complex(a, 0, j, j + c, get_complex(f.a, m, reach - c, j + c));
        for (int64_t i = j + 1; i <= j + f.below && i < n; i++) {
            const double complex multiplier = get_complex(f.a, m, reach + i - j, j);
            assert_below("a multiplier", cabs(multiplier), is_complex(f.a.type) ? 1.415 : nextafter(1, 2));
            cblas_zaxpy((int)width, &multiplier, address_of(a, 0, j, j), 1, address_of(a, 0, i, j), 1);
        }
        assert_in_range(pivot, j, least(j + f.below, n - 1));
        cblas_zswap((int)(n - j), address_of(a, 0, j, j), 1, address_of(a, 0, pivot, j), 1);
    }
    return a;
}

// The sum of each column times its adjoint.
static tla_array product_of_cholesky(tla_array l, int64_t m) {
    const int64_t n = l.cols;
    const tla_array a = zeros(TLA_C128, 1, n, n), columns = converted(tla_transposed(matrices_of(l, m, 1)), TLA_C128);
    const double complex one = 1;
    for (int64_t j = 0; j < n; j++) {
        const int rows = (int)least(l.rows, n - j);
        const void *column = address_of(columns, 0, j, 0);
        cblas_zgerc(CblasRowMajor, rows, rows, &one, column, 1, column, 1, address_of(a, 0, j, j), (int)n);
    }
    return a;
}

static void assert_product(tla_array product, tla_array a) {
    assert_ratio("the factors' product", product, a, (double)a.rows * roundoff_of(type_of(a)), LINEAR_THRESHOLD);
}

static void assert_corners_are_zero(tla_array bands, int64_t above) {
    FOR_ENTRIES (bands, m, row, j)
        if (row + j < above || row + j >= above + bands.cols) assert_true(get_complex(bands, m, row, j) == 0);
}

// gbtrs solves with our factor, and we solve with gbtrf's.
static void exchange_lu(tla_context *ctx, tla_band_lu_factor f, tla_array a, tla_array b) {
    const int n = (int)a.rows, k = (int)b.cols, below = (int)f.below, above = (int)f.above, rows = (int)f.a.rows;
    const tla_array pivots = copy_of(f.piv), x = for_lapack(b);
    FOR_ENTRIES (pivots, m, j, only) add_to(pivots, m, j, 0, 1);
    LAPACK_IN(a, gbtrs, 'N', n, below, above, k, for_lapack(f.a).data, rows, pivots.data, x.data, n);
    assert_solves("gbtrs with our factor", a, converted(x, type_of(a)), b);

    const tla_array theirs = for_lapack(stored_as((band_form){GBSV, below, below + above}, a).arrays[0]);
    LAPACK_IN(a, gbtrf, n, n, below, above, theirs.data, rows, pivots.data);
    FOR_ENTRIES (pivots, m, j, only) add_to(pivots, m, j, 0, -1);
    const tla_band_lu_factor adopted = {below, above, converted(theirs, type_of(a)), pivots, f.info};
    const tla_array ours = new_like(b);
    assert_ok(tla_band_lu_solve(ctx, &adopted, &b, &ours));
    assert_solves("our solve with gbtrf's factor", a, ours, b);
}

// The same for pbtrs and pbtrf.
static void exchange_cholesky(tla_context *ctx, tla_band_cholesky_factor f, tla_array a, tla_array b) {
    const int n = (int)a.rows, k = (int)b.cols, below = (int)f.l.rows - 1;
    const tla_array x = for_lapack(b);
    LAPACK_IN(a, pbtrs, 'L', n, below, k, for_lapack(f.l).data, below + 1, x.data, n);
    assert_solves("pbtrs with our factor", a, converted(x, type_of(a)), b);

    const tla_array theirs = for_lapack(stored_as((band_form){PBSV, below}, a).arrays[0]);
    LAPACK_IN(a, pbtrf, 'L', n, below, theirs.data, below + 1);
    const tla_band_cholesky_factor adopted = {converted(theirs, type_of(a)), f.info};
    const tla_array ours = new_like(b);
    assert_ok(tla_band_cho_solve(ctx, &adopted, &b, &ours));
    assert_solves("our solve with pbtrf's factor", a, ours, b);
}

static void check_lu(tla_context *ctx, band_form form, tla_array a, tla_array b) {
    const tla_band_lu_factor f = band_lu_of(ctx, stored_as(form, a));
    assert_corners_are_zero(f.a, f.below + f.above);
    for (int64_t m = 0; m < a.batch; m++) {
        if (get(f.info, m, 0, 0) != 0) continue;
        const tla_band_lu_factor one = {f.below, f.above, matrices_of(f.a, m, 1), matrices_of(f.piv, m, 1),
                                        matrices_of(f.info, m, 1)};
        assert_product(product_of_lu(f, m), matrices_of(a, m, 1));
        exchange_lu(ctx, one, matrices_of(a, m, 1), matrices_of(b, m, 1));
    }
}

static void check_cholesky(tla_context *ctx, band_form form, tla_array a, tla_array b) {
    const tla_band_cholesky_factor f = band_cholesky_of(ctx, stored_as(form, a));
    const tla_array logdet = new_array(real_type(a.type), a.batch, 1, 1);
    assert_ok(tla_band_cho_logdet(ctx, &f, &logdet));
    assert_corners_are_zero(f.l, 0);
    for (int64_t m = 0; m < a.batch; m++) {
        if (get(f.info, m, 0, 0) != 0) continue;
        const tla_band_cholesky_factor one = {matrices_of(f.l, m, 1), matrices_of(f.info, m, 1)};
        assert_product(product_of_cholesky(f.l, m), matrices_of(a, m, 1));
        exchange_cholesky(ctx, one, matrices_of(a, m, 1), matrices_of(b, m, 1));
        long double sum = 0;
        for (int64_t j = 0; j < a.rows; j++) sum += 2 * logl(get(f.l, m, 0, j));
        assert_below("logdet's error", (double)(fabsl(get(logdet, m, 0, 0) - sum) / (fabsl(sum) + a.rows)),
                     4 * epsilon_of(type_of(a)));
    }
}

static void check_factor(tla_context *ctx, band_form form, tla_array a, tla_array b) {
    (is_definite(form) ? check_cholesky : check_lu)(ctx, form, a, b);
}

// LAPACK's types

typedef enum { INTACT, FIRST_IS_ZERO, LAST_IS_ZERO, MIDDLE_IS_ZERO } zeroed_column;

typedef struct {
    double condition;  // 0 for uniform entries
    double norm;
    zeroed_column zeroed;
    bool is_diagonal;
} band_type;

static tla_array matrix_of_type(band_type recipe, band_form form, tla_type type, int64_t n) {
    if (recipe.condition == 0)
        return converted(scaled(dense_of(stored_as(form, random_array(type, 1, n, n))), recipe.norm), type);
    const int64_t below = recipe.is_diagonal ? 0 : least(form.below, n - 1);
    const int64_t above = recipe.is_diagonal || is_definite(form) ? below : least(form.above, n - 1);
    return latms(type, n, n,
                 (latms_recipe){is_definite(form) ? 'P' : 'N', GEOMETRIC, recipe.condition, recipe.norm, below, above});
}

// A definite matrix loses a column and its row. Another loses the middle column with all that follow.
static typed_batch batch_of_types(const band_type *types, size_t count, band_form form, tla_type type, int64_t n) {
    const typed_batch batch = {new_array(type, (int64_t)count, n, n), zeros(TLA_I32, (int64_t)count, 1, 1)};
    for (int64_t m = 0; m < batch.a.batch; m++) {
        const tla_array a = matrices_of(batch.a, m, 1);
        assign(a, matrix_of_type(types[m], form, type, n));
        if (types[m].zeroed == INTACT) continue;
        const int64_t columns[] = {[FIRST_IS_ZERO] = 0, [LAST_IS_ZERO] = n - 1, [MIDDLE_IS_ZERO] = n / 2};
        const int64_t j = columns[types[m].zeroed];
        fill(block_of(a, 0, j, n, types[m].zeroed == MIDDLE_IS_ZERO && !is_definite(form) ? n - j : 1), 0);
        if (is_definite(form)) fill(block_of(a, j, 0, 1, n), 0);
        put(batch.info, m, 0, 0, (double)j + 1);
    }
    return batch;
}

// Those of dchkgt, or of dchkgb and dchkpb, in their order.
static typed_batch lapack_types(band_form form, tla_type type, int64_t n) {
    const double worst = 0.1 / epsilon_of(type), tiny = 0.25 * least_normal(type) / epsilon_of(type);
    const band_type tridiagonal[] = {{2, 1, .is_diagonal = true},
                                     {2, 1},
                                     {sqrt(worst), 1},
                                     {worst, 1},
                                     {2, tiny},
                                     {2, 1 / tiny},
                                     {0, 1},
                                     {0, 1, FIRST_IS_ZERO},
                                     {0, 1, LAST_IS_ZERO},
                                     {0, 1, MIDDLE_IS_ZERO},
                                     {0, tiny},
                                     {0, 1 / tiny}};
    const band_type banded[] = {{2, 1},
                                {2, 1, FIRST_IS_ZERO},
                                {2, 1, LAST_IS_ZERO},
                                {2, 1, MIDDLE_IS_ZERO},
                                {sqrt(worst), 1},
                                {is_definite(form) ? worst : worst / 10, 1},
                                {2, tiny},
                                {2, 1 / tiny}};
    if (form.solver == GTSV) return batch_of_types(tridiagonal, COUNT(tridiagonal), form, type, n);
    return batch_of_types(banded, COUNT(banded), form, type, n);
}

static void check_types(tla_context *ctx, band_form form, tla_type type, int64_t n) {
    static const int64_t right_hand_sides[] = {1, 2};
    start_form(form, n);
    const typed_batch types = lapack_types(form, type, n);
    const tla_array truth = random_array(type, types.a.batch, n, 15), b = converted(times(types.a, truth), type);
    const band_matrix a = stored_as(form, types.a);
    const band_solution all = band_solve(ctx, a, b);
    assert_same_bits("info", all.info, types.info);
    assert_solutions_or_zeros(types.a, all.x, b, truth, all.info);
    FOR_EACH (k, right_hand_sides)
        assert_same_bits("fewer columns of X", band_solve(ctx, a, copy_of(block_of(b, 0, 0, n, *k))).x,
                         block_of(all.x, 0, 0, n, *k));
    if (has_bands(form)) check_factor(ctx, form, types.a, block_of(b, 0, 0, n, 2));
}

static const int64_t lapack_sizes[] = {1, 2, 3, 5, 10, 50};

static void tridiagonal_types(tla_context *ctx, tla_type type) {
    FOR_EACH (n, lapack_sizes) check_types(ctx, (band_form){GTSV, 1, 1}, type, *n);
}

static void banded_types(tla_context *ctx, tla_type type) {
    FOR_EACH (n, lapack_sizes) {
        const int64_t widths[] = {0, (*n + 1) / 4, (3 * *n - 1) / 4, *n + (*n + 1) / 4};
        FOR_EACH (below, widths)
            FOR_EACH (above, widths) check_types(ctx, (band_form){GBSV, *below, *above}, type, *n);
    }
}

static void definite_types(tla_context *ctx, tla_type type) {
    FOR_EACH (n, lapack_sizes) {
        const int64_t widths[] = {0, (*n + 1) / 4, (3 * *n - 1) / 4, *n + (*n + 1) / 4};
        FOR_EACH (below, widths) check_types(ctx, (band_form){PBSV, *below}, type, *n);
        for (int64_t p = 1; p <= *n; p++)
            if (*n % p == 0) check_types(ctx, (band_form){BLOCK_SOLVE, p}, type, *n);
    }
}

// Larger matrices

static void check_dense(tla_context *ctx, band_form form, tla_array a, int64_t k) {
    const tla_array b = converted(times(a, random_array(type_of(a), a.batch, a.rows, k)), type_of(a));
    const band_matrix bands = stored_as(form, a);
    const band_solution solution = band_solve(ctx, bands, b);
    assert_all("info", solution.info, 0);
    assert_solves("AX - B", a, solution.x, b);
    assert_same_bits("a column alone", band_solve(ctx, bands, copy_of(block_of(b, 0, 0, a.rows, 1))).x,
                     block_of(solution.x, 0, 0, a.rows, 1));
    if (has_bands(form)) check_factor(ctx, form, a, b);
}

// These go by blocks. Where the widths are equal, uniform entries give pivots in every row and a fair condition.
static void wide_bands(tla_context *ctx, tla_type type) {
    const struct {
        band_form form;
        int64_t n, k;
    } cases[] = {{{GBSV, 20, 20}, 131, 1},    {{GBSV, 33, 7}, 150, 51},   {{GBSV, 5, 70}, 129, 1},
                 {{GBSV, 64, 64}, 200, 17},   {{GBSV, 150, 97}, 301, 2},  {{PBSV, 20}, 131, 1},
                 {{PBSV, 65}, 200, 17},       {{PBSV, 150}, 301, 2},      {{BLOCK_SOLVE, 16}, 144, 1},
                 {{BLOCK_SOLVE, 37}, 185, 9}, {{BLOCK_SOLVE, 75}, 225, 2}};
    FOR_EACH (c, cases) {
        if (c->n > 200 && (SANITIZED || !is_host(ctx))) continue;
        start_form(c->form, c->n);
        const band_matrix a = c->form.below == c->form.above ? stored_as(c->form, random_array(type, 1, c->n, c->n))
                                                             : random_band_matrix(c->form, type, 1, c->n);
        check_dense(ctx, c->form, dense_of(a), c->k);
    }
}

static void olm500(tla_context *ctx, tla_type type) {
    if (!have_data()) skip();
    check_dense(ctx, (band_form){GBSV, 2, 3}, converted(read_matrix_market("../eig/olm500"), type), 2);
}

static void young1c(tla_context *ctx, tla_type type) {
    if (SANITIZED || !have_data()) skip();
    check_dense(ctx, (band_form){GBSV, 29, 29}, converted(read_complex_matrix_market("young1c"), type), 2);
}

static void mhd1280b(tla_context *ctx, tla_type type) {
    if (SANITIZED || !have_data()) skip();
    check_dense(ctx, (band_form){PBSV, 43}, converted(read_complex_matrix_market("mhd1280b"), type), 2);
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN_ALL_TYPES(tridiagonal_types),
                               TEST_IN_ALL_TYPES(banded_types),
                               TEST_IN_ALL_TYPES(definite_types),
                               TEST_IN_ALL_TYPES(wide_bands),
                               TEST(olm500),
                               TEST_IN(IN_COMPLEX | COMPLEX_ON_HOST_ALONE, young1c),
                               TEST_IN(IN_COMPLEX | COMPLEX_ON_HOST_ALONE, mhd1280b)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
