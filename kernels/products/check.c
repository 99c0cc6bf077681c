// block_sum, matmul, diag_add and combine under check.
#include "../../tools/check/registration.h"

typedef struct {
    wide left, right;
} factors;

// The number of terms in each entry, times the largest sum of their magnitudes.
static long double error_scale(factors f) {
    return f.left.cols * largest(times(magnitudes(f.left), magnitudes(f.right)));
}

static long double product_residual(wide c, factors f) {
    const wide error = minus(probed(c), times(f.left, probed(f.right)));
    return PROBED ? norm(error) / (norm(f.left) * norm(f.right)) : relative(largest(error), error_scale(f));
}

static tla_status block_sum(tla_context *ctx, const tla_array *const *x) {
    const tla_block_sum_options options = {sizeof options, x[3], x[4], .accumulate = 0};
    return tla_block_sum(ctx, x[0], x[1], x[2], x[3] || x[4] ? &options : NULL);
}

static factors sum_factors(const answer *r) { return (factors){adjoint(input(r, "u")), input(r, "v")}; }

static long double block_sum_residual(const answer *r) { return product_residual(r->out[0], sum_factors(r)); }
static long double block_sum_bound(const answer *r) { return 2 * error_scale(sum_factors(r)); }

static tla_status weighted_sum(tla_context *ctx, const tla_array *const *x) {
    const tla_block_sum_options options = {sizeof options, x[3], x[4], .accumulate = 1};
    return tla_block_sum(ctx, x[0], x[1], x[2], &options);
}

static factors weighted_factors(const answer *r) {
    const wide u = input(r, "u"), u_t = adjoint(u), v = input(r, "v");
    const wide weights = input(r, "options->weights"), rows = input(r, "options->rows");
    const factors f = {zeros(r->pool, u.cols, rows.rows), zeros(r->pool, rows.rows, v.cols)};
    for (int term = 0; term < rows.rows; term++) {
        const int row = (int)*at(rows, term, 0);
        for (int j = 0; j < u.cols; j++) set_entry(f.left, j, term, entry_at(weights, row, 0) * entry_at(u_t, j, row));
        for (int j = 0; j < v.cols; j++) set_entry(f.right, term, j, entry_at(v, row, j));
    }
    return f;
}

static long double weighted_sum_residual(const answer *r) { return product_residual(r->out[0], weighted_factors(r)); }
static long double weighted_sum_bound(const answer *r) { return 2 * error_scale(weighted_factors(r)); }

static tla_status matmul(tla_context *ctx, const tla_array *const *x) {
    return tla_matmul(ctx, x[0], x[1], x[2], TLA_SET);
}

static long double matmul_residual(const answer *r) {
    return product_residual(r->out[0], (factors){input(r, "a"), input(r, "b")});
}

// These two take the adjoint of a factor's transpose, as their forms in the kernel API do.
#define CONJUGATED(a) ((a) ? (const tla_array[]){tla_adjoint(tla_transposed(*(a)))} : NULL)

static tla_status matmul_subtract(tla_context *ctx, const tla_array *const *x) {
    return tla_matmul(ctx, CONJUGATED(x[0]), x[1], x[2], TLA_SUBTRACT);
}

static long double matmul_subtract_residual(const answer *r) {
    return product_residual(scaled(-1, r->out[0]), (factors){conjugated(input(r, "a")), input(r, "b")});
}

static tla_status matmul_add(tla_context *ctx, const tla_array *const *x) {
    return tla_matmul(ctx, x[0], CONJUGATED(x[1]), x[2], TLA_ADD);
}

static long double matmul_add_residual(const answer *r) {
    return product_residual(r->out[0], (factors){input(r, "a"), conjugated(input(r, "b"))});
}

static const double diagonal_scale = -1.75;

static tla_status diag_add(tla_context *ctx, const tla_array *const *x) {
    return tla_diag_add(ctx, x[0], diagonal_scale, x[1]);
}

static long double diag_add_residual(const answer *r) {
    const wide added = scaled(diagonal_scale, diagonal_of(input(r, "d")));
    return relative(largest(minus(r->out[0], added)), largest(added));
}

static const double alpha = -1.75, beta = 0.375;

static tla_status combine(tla_context *ctx, const tla_array *const *x) {
    return tla_combine(ctx, alpha, x[0], beta, x[1]);
}

static long double combine_residual(const answer *r) {
    const wide b = input(r, "b"), rest = minus(r->out[0], scaled(alpha, input(r, "a")));
    return relative(largest(minus(rest, scaled(beta, b))), largest(b));
}

static tla_status combine_set(tla_context *ctx, const tla_array *const *x) {
    return tla_combine(ctx, alpha, x[0], 0, x[1]);
}

static long double combine_set_residual(const answer *r) {
    const wide expected = scaled(alpha, input(r, "a"));
    return relative(largest(minus(r->out[0], expected)), largest(expected));
}

// clang-format off
#define SUM_OPTIONS(weights, rows) {"options->weights", weights}, {"options->rows", rows, PICKS}

static check_routine routines[] = {
    {"block_sum", "tla_block_sum", block_sum, block_sum_residual,
     {{"u", "tall"}, {"v", "tall"}, {"g"}, SUM_OPTIONS(NULL, NULL)},
     "TEAM(block_sum)(team, u, v, g, MAKE(FORM(block_sum_options)){0, 0, 0, 0})",
     "LANE(block_sum)(m, n, k, u, v, g, MAKE(LANE(block_sum_options)){0, 0, 0, 0})",
     .bound = block_sum_bound, .any_size = true},
    {"block_sum_weighted", "tla_block_sum", weighted_sum, weighted_sum_residual,
     {{"u", "tall"}, {"v", "tall_b"}, {"g", .role = IN}, SUM_OPTIONS("weights", "picks")},
     "TEAM(block_sum)(team, u, v, g, MAKE(FORM(block_sum_options)){options_weights, options_rows, picks, 1})",
     "LANE(block_sum)(m, n, k, u, v, g, MAKE(LANE(block_sum_options)){options_weights, options_rows, picks, 1})",
     .bound = weighted_sum_bound, .any_size = true},
    {"matmul", "tla_matmul", matmul, matmul_residual, {{"a", "tall"}, {"b", "general"}, {"c"}},
     "TEAM(matmul)(team, a, b, c, TLA_SET)",
     "LANE(matmul)(m, n, k, a, b, c, TLA_SET)", .any_size = true},
    {"matmul_subtract", "tla_matmul", matmul_subtract, matmul_subtract_residual,
     {{"a", "tall'", FORM_TRANSPOSES}, {"b", "tall_b"}, {"c", .role = IN}},
     "TEAM(matmul)(team, a, b, c, TLA_SUBTRACT | TLA_ADJOINT_A)",
     "LANE(matmul)(m, n, k, a, b, c, TLA_SUBTRACT | TLA_ADJOINT_A)", .any_size = true},
    {"matmul_add", "tla_matmul", matmul_add, matmul_add_residual,
     {{"a", "tall"}, {"b", "general'", FORM_TRANSPOSES}, {"c", .role = IN}},
     "TEAM(matmul)(team, a, b, c, TLA_ADD | TLA_ADJOINT_B)",
     "LANE(matmul)(m, n, k, a, b, c, TLA_ADD | TLA_ADJOINT_B)", .any_size = true},
    {"diag_add", "tla_diag_add", diag_add, diag_add_residual, {{"a"}, {"d", "diagonal"}},
     "TEAM(diag_add)(team, a, -1.75f, d)", .any_size = true},
    {"combine", "tla_combine", combine, combine_residual, {{"a", "general'"}, {"b", "general", IN}},
     "TEAM(combine)(team, -1.75f, a, 0.375f, b)", .any_size = true},
    {"combine_set", "tla_combine", combine_set, combine_set_residual, {{"a", "tall"}, {"b"}},
     "TEAM(combine)(team, -1.75f, a, 0, b)", .any_size = true},
    {0}};

// More than one block, and a product in spans.
static const pinned_size sizes[] = {{{139, 301, 70, 1}, "sound"}, {{3, 4201, 2, 1}, "sound"}, {{0}}};
// clang-format on

const check_suite products_checks[] = {{routines, sizes}, {0}};
