// Tridiagonal, banded and block-tridiagonal systems, under check. The residuals work on the stored entries, so the
// benchmark can afford them at any n.
#include "../../tools/check/registration.h"

// Where the stored elements belong. General bands have r of their m rows below the diagonal, and blocks are r x r.

static entry_place subdiagonal(const teamla_sizes *s, int64_t row, int64_t col) {
    return (void)s, (void)col, (entry_place){row + 1, row};
}

static entry_place main_diagonal(const teamla_sizes *s, int64_t row, int64_t col) {
    return (void)s, (void)col, (entry_place){row, row};
}

static entry_place superdiagonal(const teamla_sizes *s, int64_t row, int64_t col) {
    return (void)s, (void)col, (entry_place){row, row + 1};
}

static entry_place all_bands(const teamla_sizes *s, int64_t row, int64_t col) {
    return (entry_place){col + row - (s->m - 1 - s->r), col};
}

static entry_place lu_bands(const teamla_sizes *s, int64_t row, int64_t col) { return all_bands(s, row - s->r, col); }

static entry_place lower_bands(const teamla_sizes *s, int64_t row, int64_t col) {
    return (void)s, (entry_place){col + row, col};
}

static entry_place diagonal_blocks(const teamla_sizes *s, int64_t row, int64_t col) {
    return (entry_place){row, row / s->r * s->r + col};
}

static entry_place blocks_below(const teamla_sizes *s, int64_t row, int64_t col) {
    return (entry_place){row + s->r, diagonal_blocks(s, row, col).col};
}

// The problems

// The tests' sweeps over tall matrices become sweeps over widths: the taller, the wider, from 0 to 40.
static int64_t width_for(teamla_sizes s) { return ((llabs(s.m - s.n) + 1) / 2 + s.n % 3) % 41; }

static teamla_sizes tridiagonal_sizes(teamla_sizes s) { return (teamla_sizes){s.batch, 3, s.n, s.k, 1}; }

// There are no bands above, or about half, once or one and a half times as many as below.
static teamla_sizes general_sizes(teamla_sizes s) {
    const int64_t below = width_for(s), above = (below + 1) * ((s.n + s.k) % 4) / 2;
    return (teamla_sizes){s.batch, below + above + 1, s.n, s.k, below};
}

static teamla_sizes definite_sizes(teamla_sizes s) { return (teamla_sizes){s.batch, width_for(s) + 1, s.n, s.k, 0}; }

static teamla_sizes block_sizes(teamla_sizes s) {
    const int64_t wanted = width_for(s) / 2 + 1, p = s.n > 0 && s.n < wanted ? s.n : wanted, n = s.n / p * p;
    return (teamla_sizes){s.batch, n, n, s.k, p};
}

static double size_of_entry(const tla_array *a, int64_t matrix, int64_t row, int64_t col) {
    const double complex x = dense_get_complex(a, matrix, row, col);
    return (double)worse(fabs(creal(x)), fabs(cimag(x)));
}

static void move_largest_to(const tla_array *a, int64_t matrix, int64_t row, int64_t col) {
    int64_t top = 0;
    double top_size = 0;
    for (int64_t i = 0; i < a->rows && !isnan(top_size); i++) {
        const double size = size_of_entry(a, matrix, i, col);
        if (!(size <= top_size)) top = i, top_size = size;
    }
    const double complex kept = dense_get_complex(a, matrix, row, col);
    dense_set_complex(a, matrix, row, col, dense_get_complex(a, matrix, top, col));
    dense_set_complex(a, matrix, top, col, kept);
}

// Brings each column's largest entry within the bands, in cycles of rows. One that goes down takes a pivot from as far
// as `below`, for the most fill, and one that goes up exchanges the same row time after time.
static void gather_pivots(const tla_array *a, const teamla_sizes *s) {
    const int64_t below = s->r, above = s->m - 1 - s->r;
    uint64_t state = (uint64_t)s->m;
    for (int64_t matrix = 0; matrix < a->batch; matrix++)
        for (int64_t first = 0, length = 0; first < s->n; first += length) {
            const bool down = next_below(&state, 2);
            length = below && above ? 1 + next_below(&state, (down ? below : above) + 1) : 1;
            if (length > s->n - first) length = s->n - first;
            for (int64_t j = 0; j < length; j++)
                move_largest_to(a, matrix, first + (j + (down ? length - 1 : 1)) % length, first + j);
        }
}

// A positive definite matrix need not stay so when it is cut off, but does if its blocks fade out evenly: that is its
// entrywise product with Fejer's kernel.
static void fade(const tla_array *a, int64_t block, int64_t reach) {
    FOR_PARTS (*a, part) {
        const tla_array reals = dense_part(*a, part);
        FOR_ENTRIES (reals, m, i, j) {
            const int64_t distance = llabs(i / block - j / block);
            if (distance < reach)
                dense_set(&reals, m, i, j, dense_get(&reals, m, i, j) * ((double)(reach - distance) / (double)reach));
        }
    }
}

static void fade_bands(const tla_array *a, const teamla_sizes *s) { fade(a, 1, s->m); }
static void fade_blocks(const tla_array *a, const teamla_sizes *s) { fade(a, s->r, 2); }

static const check_banding tridiagonal = {tridiagonal_sizes, gather_pivots}, general = {general_sizes, gather_pivots};
static const check_banding definite = {definite_sizes, fade_bands, true}, blocks = {block_sizes, fade_blocks, true};

// The residuals

// A matrix by the operands that hold it.
typedef struct {
    teamla_sizes sizes;
    bool hermitian;
    int count;
    wide stored[3];
    placement *place[3];
} band_matrix;

#define FOR_STORED(a, part, i, j)                             \
    for (int(part) = 0; (part) < (a)->count; (part)++)        \
        for (int(i) = 0; (i) < (a)->stored[part].rows; (i)++) \
            for (int(j) = 0; (j) < (a)->stored[part].cols; (j)++)

static band_matrix matrix_of(const answer *r) {
    const parameter *p = r->routine->parameters;
    band_matrix a = {r->sizes, r->routine->banding->hermitian};
    if (maker_of(p->source))
        return (band_matrix){a.sizes, a.hermitian, 1, {r->original}, {a.hermitian ? lower_bands : all_bands}};
    for (int i = 0; p[i].name; i++)
        if (p[i].place && !(p[i].role & OUT)) a.stored[a.count] = r->in[i], a.place[a.count++] = p[i].place;
    return a;
}

// Of a Hermitian matrix, an element gives half of an entry if its mirror image is stored too, or is itself.
static wide_real share_of(const band_matrix *a, int part, entry_place e) {
    return a->hermitian && (e.row == e.col || a->place[part] == diagonal_blocks) ? 0.5 : 1;
}

static void add_row(wide_complex factor, wide x, int64_t from, wide y, int64_t to) {
    add_multiple(x.pool, factor, at(x, (int)from, 0), at(y, (int)to, 0), x.cols);
}

// AX, or A'X.
static wide product(const band_matrix *a, bool is_adjoint, wide x) {
    const wide y = zeros(x.pool, x.rows, x.cols);
    FOR_STORED (a, part, i, j) {
        const entry_place e = a->place[part](&a->sizes, i, j);
        if (is_corner(e, x.rows)) continue;
        const wide_complex entry = share_of(a, part, e) * entry_at(a->stored[part], i, j);
        if (a->hermitian || !is_adjoint) add_row(entry, x, e.col, y, e.row);
        if (a->hermitian || is_adjoint) add_row((wide_complex)conjl(entry), x, e.row, y, e.col);
    }
    return y;
}

// The largest sum of magnitudes in a column.
static long double norm_of(const band_matrix *a, wide_pool *pool) {
    const wide sums = zeros(pool, (int)a->sizes.n, 1);
    FOR_STORED (a, part, i, j) {
        const entry_place e = a->place[part](&a->sizes, i, j);
        if (is_corner(e, sums.rows)) continue;
        const wide_real size = share_of(a, part, e) * (wide_real)modulus(entry_at(a->stored[part], i, j));
        *at(sums, (int)e.col, 0) += size;
        if (a->hermitian) *at(sums, (int)e.row, 0) += size;
    }
    return largest(sums);
}

static long double band_solve_residual(const band_matrix *a, bool is_adjoint, wide x, wide b) {
    const wide solution = probed(x), residual = minus(probed(b), product(a, is_adjoint, solution));
    long double worst = 0;
    for (int j = 0; j < solution.cols; j++)
        worst = worse(worst, relative(column_norm(residual, j), column_norm(solution, j)));
    return relative(worst, norm_of(a, x.pool));
}

static long double system_residual(const answer *r) {
    const band_matrix a = matrix_of(r);
    return band_solve_residual(&a, false, r->out[0], input(r, "b"));
}

// What a product of factors is applied to.
static wide probe_for(wide factor) { return PROBED ? random_vector(factor.pool, factor.cols) : identity_like(factor); }

// |AX - rebuilt| / (bands |A| |X|), if the factor has zeros in its corners.
static long double band_factor_residual(const answer *r, const band_matrix *factor, wide x, wide rebuilt) {
    FOR_STORED (factor, part, i, j)
        if (is_corner(factor->place[part](&r->sizes, i, j), x.rows) && entry_at(factor->stored[part], i, j) != 0)
            return INFINITY;
    const band_matrix a = matrix_of(r);
    return relative(one_norm(minus(product(&a, false, x), rebuilt)), r->sizes.m * norm_of(&a, x.pool) * one_norm(x));
}

// The multipliers stay in the rows that they had at their step, so the steps are undone one by one.
static long double lu_residual(const answer *r) {
    const band_matrix factor = {r->sizes, false, 1, {r->out[0]}, {lu_bands}};
    const int u_rows = (int)r->sizes.m, below = (int)r->sizes.r, n = (int)r->sizes.n;
    band_matrix u = factor;
    u.stored->rows = u_rows;
    const wide x = probe_for(r->out[0]), y = product(&u, false, x);
    for (int j = n - 1; j >= 0; j--) {
        for (int i = 1; i <= below && j + i < n; i++) add_row(entry_at(r->out[0], u_rows - 1 + i, j), y, j, y, j + i);
        const int pivot = (int)*at(r->out[1], j, 0);
        if (pivot < j || pivot > j + below || pivot >= n) return INFINITY;
        for (int col = 0; col < y.cols; col++) exchange_entries(y, j, col, pivot, col);
    }
    return band_factor_residual(r, &factor, x, y);
}

static long double cholesky_residual(const answer *r) {
    const band_matrix l = {r->sizes, false, 1, {r->out[0]}, {lower_bands}};
    const wide x = probe_for(r->out[0]);
    return band_factor_residual(r, &l, x, product(&l, false, product(&l, true, x)));
}

static long double logdet_residual(const answer *r) {
    const wide l = input(r, "f->l");
    long double exact = 0;
    for (int j = 0; j < l.cols; j++) exact += logl(*at(l, 0, j));
    return fabsl(*r->out[0].entries / 2 - exact) / (l.cols + fabsl(exact));
}

// Of WX'.
static wide_complex outer_entry(wide w, int64_t row, wide conjugate_x, int64_t col) {
    return sum_of_products(w.pool, at(w, (int)row, 0), at(conjugate_x, (int)col, 0), w.cols);
}

// A'db = dx, and each element's gradient is the sum of -db x' over the entries that it stands for.
static long double gradient_residual(const answer *r) {
    const band_matrix a = matrix_of(r);
    const wide db = r->out[a.count], x = conjugated(input(r, "x"));
    long double worst = 0;
    FOR_STORED (&a, part, i, j) {
        const entry_place e = a.place[part](&a.sizes, i, j);
        long double complex sum = 0;
        if (!is_corner(e, x.rows))
            sum = outer_entry(db, e.row, x, e.col) + (a.hermitian ? conjl(outer_entry(db, e.col, x, e.row)) : 0);
        worst = worse(worst, modulus(entry_at(r->out[part], i, j) + share_of(&a, part, e) * sum));
    }
    return worse(band_solve_residual(&a, true, db, input(r, "dx")), relative(worst, x.cols * largest(db) * largest(x)));
}

// The calls

#define BAND_LU_OF(x) \
    ((x)[0] && (x)[1] && (x)[2] ? &(tla_band_lu_factor){below, above, *(x)[0], *(x)[1], *(x)[2]} : NULL)
#define BAND_CHOLESKY_OF(x) ((x)[0] && (x)[1] ? &(tla_band_cholesky_factor){*(x)[0], *(x)[1]} : NULL)

static tla_status solve_tridiagonal(tla_context *ctx, const tla_array *const *x) {
    return tla_solve_tridiagonal(ctx, x[0], x[1], x[2], x[3], x[4], x[5]);
}

static tla_status solve_banded(tla_context *ctx, const tla_array *const *x, int64_t below, int64_t above) {
    return tla_solve_banded(ctx, below, above, x[0], x[1], x[2], x[3]);
}

static tla_status solve_spd(tla_context *ctx, const tla_array *const *x) {
    return tla_solve_banded_spd(ctx, x[0], x[1], x[2], x[3]);
}

static tla_status solve_blocks(tla_context *ctx, const tla_array *const *x) {
    return tla_solve_block_tridiagonal_spd(ctx, x[0], x[1], x[2], x[3], x[4]);
}

static tla_status lu(tla_context *ctx, const tla_array *const *x, int64_t below, int64_t above) {
    return tla_band_lu(ctx, BAND_LU_OF(x), x[3]);
}

static tla_status lu_solve(tla_context *ctx, const tla_array *const *x, int64_t below, int64_t above) {
    return tla_band_lu_solve(ctx, BAND_LU_OF(x), x[3], x[4]);
}

static tla_status cholesky(tla_context *ctx, const tla_array *const *x) {
    return tla_band_cholesky(ctx, BAND_CHOLESKY_OF(x), x[2]);
}

static tla_status cho_solve(tla_context *ctx, const tla_array *const *x) {
    return tla_band_cho_solve(ctx, BAND_CHOLESKY_OF(x), x[2], x[3]);
}

static tla_status cho_logdet(tla_context *ctx, const tla_array *const *x) {
    return tla_band_cho_logdet(ctx, BAND_CHOLESKY_OF(x), x[2]);
}

static tla_status tridiagonal_backward(tla_context *ctx, const tla_array *const *x) {
    return tla_solve_tridiagonal_backward(ctx, x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7], x[8]);
}

static tla_status banded_backward(tla_context *ctx, const tla_array *const *x, int64_t below, int64_t above) {
    return tla_solve_banded_backward(ctx, below, above, x[0], x[1], x[2], x[3], x[4]);
}

static tla_status spd_backward(tla_context *ctx, const tla_array *const *x) {
    return tla_solve_banded_spd_backward(ctx, x[0], x[1], x[2], x[3], x[4]);
}

static tla_status blocks_backward(tla_context *ctx, const tla_array *const *x) {
    return tla_solve_block_tridiagonal_spd_backward(ctx, x[0], x[1], x[2], x[3], x[4], x[5], x[6]);
}

static tla_status lu_backward(tla_context *ctx, const tla_array *const *x, int64_t below, int64_t above) {
    return tla_band_lu_solve_backward(ctx, BAND_LU_OF(x), x[3], x[4], x[5], x[6]);
}

static tla_status cho_backward(tla_context *ctx, const tla_array *const *x) {
    return tla_band_cho_solve_backward(ctx, BAND_CHOLESKY_OF(x), x[2], x[3], x[4], x[5]);
}

// clang-format off
#define THREE_DIAGONALS {"below", "general", FACTORISED, subdiagonal}, \
                        {"diagonal", "general", FACTORISED, main_diagonal}, \
                        {"above", "general", FACTORISED, superdiagonal}
#define GENERAL_BANDS {"bands", "general", FACTORISED, all_bands}
#define DEFINITE_BANDS {"bands", "definite", DOMINANT | FACTORISED, lower_bands}
#define BLOCKS {"below", "definite", FACTORISED, blocks_below}, \
               {"diagonal", "definite", DOMINANT | FACTORISED, diagonal_blocks}

#define BAND_LU_IN {"f->a", "band_lu:f->a", DOMINANT, lu_bands}, {"f->piv", "band_lu:f->piv", PIVOTS}, \
                   {"f->info", "band_lu:f->info"}
#define BAND_CHOLESKY_IN {"f->l", "band_cholesky:f->l", DOMINANT, lower_bands}, {"f->info", "band_cholesky:f->info"}

#define WIDTHS "width, m - 1 - width"
#define BAND_LU_FORM "MAKE(FORM(band_lu)){" WIDTHS ", f_a, f_piv, f_info}"
#define BAND_CHOLESKY_FORM "MAKE(FORM(band_cholesky)){f_l, f_info}"

#define TRIDIAGONAL_WORK "tla_tridiagonal_work_size(n)"
#define LU_WORK "tla_band_lu_work_size(n, " WIDTHS ")"
#define CHOLESKY_WORK "tla_band_cholesky_work_size(n, m - 1)"
#define BLOCK_WORK "tla_block_tridiagonal_work_size(n, width)"

static check_routine routines[] = {
    {"solve_tridiagonal", "tla_solve_tridiagonal", solve_tridiagonal, system_residual,
     {THREE_DIAGONALS, SOLVES("b", "x"), {"info"}},
     "TEAM(solve_tridiagonal)(team, below, diagonal, above, b, x, info, work)",
     "LANE(solve_tridiagonal)(n, k, below, diagonal, above, b, x, info, work)",
     TRIDIAGONAL_WORK, .lane_work = "tla_lane_tridiagonal_work_size(n)", .banding = &tridiagonal},
    {"solve_banded", "tla_solve_banded", NULL, system_residual, {GENERAL_BANDS, SOLVES("b", "x"), {"info"}},
     "TEAM(solve_banded)(team, " WIDTHS ", bands, b, x, info, work)",
     .work = LU_WORK, .banding = &general, solve_banded},
    {"solve_banded_spd", "tla_solve_banded_spd", solve_spd, system_residual,
     {DEFINITE_BANDS, SOLVES("b", "x"), {"info"}},
     "TEAM(solve_banded_spd)(team, bands, b, x, info, work)", .work = CHOLESKY_WORK, .banding = &definite},
    {"solve_block_tridiagonal_spd", "tla_solve_block_tridiagonal_spd", solve_blocks, system_residual,
     {BLOCKS, SOLVES("b", "x"), {"info"}},
     "TEAM(solve_block_tridiagonal_spd)(team, below, diagonal, b, x, info, work)",
     .work = BLOCK_WORK, .banding = &blocks},
    {"band_lu", "tla_band_lu", NULL, lu_residual,
     {{"f->a", .place = lu_bands}, {"f->piv", .role = PIVOTS}, {"f->info"}, GENERAL_BANDS},
     "TEAM(band_lu)(team, " BAND_LU_FORM ", bands, work)", .work = LU_WORK, .banding = &general, lu},
    {"band_lu_solve", "tla_band_lu_solve", NULL, system_residual, {BAND_LU_IN, SOLVES("b", "x")},
     "TEAM(band_lu_solve)(team, " BAND_LU_FORM ", b, x)", .banding = &general, lu_solve},
    {"band_cholesky", "tla_band_cholesky", cholesky, cholesky_residual,
     {{"f->l", .place = lower_bands}, {"f->info"}, DEFINITE_BANDS},
     "TEAM(band_cholesky)(team, " BAND_CHOLESKY_FORM ", bands, work)", .work = CHOLESKY_WORK, .banding = &definite},
    {"band_cho_solve", "tla_band_cho_solve", cho_solve, system_residual, {BAND_CHOLESKY_IN, SOLVES("b", "x")},
     "TEAM(band_cho_solve)(team, " BAND_CHOLESKY_FORM ", b, x)", .banding = &definite},
    {"band_cho_logdet", "tla_band_cho_logdet", cho_logdet, logdet_residual,
     {BAND_CHOLESKY_IN, {"logdet", .role = LOGARITHM}},
     "TEAM(band_cho_logdet)(team, " BAND_CHOLESKY_FORM ", logdet)", .banding = &definite},
    {0}};

#define OF_BAND_SOLVE(...) {"x", "b"}, {"dx", "dx"}, __VA_ARGS__, {"db", .role = FORM_APART}
#define DBANDS(placed) {"dbands", .place = (placed)}

static check_routine gradients[] = {
    {"solve_tridiagonal_backward", "tla_solve_tridiagonal_backward", tridiagonal_backward, gradient_residual,
     {THREE_DIAGONALS, OF_BAND_SOLVE({"dbelow"}, {"ddiagonal"}, {"dabove"})},
     "TEAM(solve_tridiagonal_backward)(team, below, diagonal, above, x, dx, dbelow, ddiagonal, dabove, db, work)",
     .work = TRIDIAGONAL_WORK " + n * k", .banding = &tridiagonal},
    {"solve_banded_backward", "tla_solve_banded_backward", NULL, gradient_residual,
     {GENERAL_BANDS, OF_BAND_SOLVE(DBANDS(all_bands))},
     "TEAM(solve_banded_backward)(team, " WIDTHS ", bands, x, dx, dbands, db, work)",
     .work = LU_WORK " + n * k", .banding = &general, banded_backward},
    {"solve_banded_spd_backward", "tla_solve_banded_spd_backward", spd_backward, gradient_residual,
     {DEFINITE_BANDS, OF_BAND_SOLVE(DBANDS(lower_bands))},
     "TEAM(solve_banded_spd_backward)(team, bands, x, dx, dbands, db, work)",
     .work = CHOLESKY_WORK " + n * k", .banding = &definite},
    {"solve_block_tridiagonal_spd_backward", "tla_solve_block_tridiagonal_spd_backward", blocks_backward,
     gradient_residual, {BLOCKS, OF_BAND_SOLVE({"dbelow"}, {"ddiagonal"})},
     "TEAM(solve_block_tridiagonal_spd_backward)(team, below, diagonal, x, dx, dbelow, ddiagonal, db, work)",
     .work = BLOCK_WORK " + n * k", .banding = &blocks},
    {"band_lu_solve_backward", "tla_band_lu_solve_backward", NULL, gradient_residual,
     {BAND_LU_IN, OF_BAND_SOLVE(DBANDS(all_bands))},
     "TEAM(band_lu_solve_backward)(team, " BAND_LU_FORM ", x, dx, dbands, db, work)",
     .work = "n * k", .banding = &general, lu_backward},
    {"band_cho_solve_backward", "tla_band_cho_solve_backward", cho_backward, gradient_residual,
     {BAND_CHOLESKY_IN, OF_BAND_SOLVE(DBANDS(lower_bands))},
     "TEAM(band_cho_solve_backward)(team, " BAND_CHOLESKY_FORM ", x, dx, dbands, db, work)",
     .work = "n * k", .banding = &definite},
    {0}};

// Several stretches of rows, with 3 and with 37 bands below.
static const pinned_size sizes[] = {{{135, 141, 3, 2}, "sound"}, {{135, 209, 2, 1}, "sound"},
                                    {{135, 209, 2, 1}, "failing"}, {{0}}};
// clang-format on

const check_suite bands_checks[] = {{routines, sizes}, {gradients, sizes}, {0}};
