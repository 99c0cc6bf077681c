// block_sum, matmul and diag_add under check.
#include "routine.h"

typedef struct {
    wide left, right;
} factors;

// The number of terms in each entry, times the largest sum of their magnitudes.
static long double error_scale(factors f) {
    return f.left.cols * largest(times(magnitudes(f.left), magnitudes(f.right)));
}

static long double product_residual(wide c, factors f) {
    return relative(largest(minus(c, times(f.left, f.right))), error_scale(f));
}

static tla_status block_sum(tla_context *ctx, const problem *p, const tla_array *out) {
    return tla_block_sum(ctx, &p->tall, &p->tall, out, NULL);
}

static factors gram_factors(const answer *r) {
    const wide u = input(r, &r->p->tall);
    return (factors){transpose(u), u};
}

static long double block_sum_residual(const answer *r) { return product_residual(r->out[0], gram_factors(r)); }
static long double block_sum_bound(const answer *r) { return 2 * error_scale(gram_factors(r)); }

static tla_status weighted_sum(tla_context *ctx, const problem *p, const tla_array *out) {
    const tla_block_sum_options options = {sizeof options, &p->weights, &p->rows, .accumulate = 1};
    return tla_block_sum(ctx, &p->tall, &p->tall_b, out, &options);
}

static factors weighted_factors(const answer *r) {
    const wide u = input(r, &r->p->tall), v = input(r, &r->p->tall_b);
    const wide weights = input(r, &r->p->weights), rows = input(r, &r->p->rows);
    const factors f = {zeros(r->pool, u.cols, rows.rows), zeros(r->pool, rows.rows, v.cols)};
    for (int term = 0; term < rows.rows; term++) {
        const int row = (int)*at(rows, term, 0);
        for (int j = 0; j < u.cols; j++) *at(f.left, j, term) = *at(weights, row, 0) * *at(u, row, j);
        for (int j = 0; j < v.cols; j++) *at(f.right, term, j) = *at(v, row, j);
    }
    return f;
}

static long double weighted_sum_residual(const answer *r) { return product_residual(r->out[0], weighted_factors(r)); }
static long double weighted_sum_bound(const answer *r) { return 2 * error_scale(weighted_factors(r)); }

static tla_status matmul(tla_context *ctx, const problem *p, const tla_array *out) {
    return tla_matmul(ctx, &p->tall, &p->a, out, TLA_SET);
}

static long double matmul_residual(const answer *r) {
    return product_residual(r->out[0], (factors){input(r, &r->p->tall), input(r, &r->p->a)});
}

static tla_status matmul_subtract(tla_context *ctx, const problem *p, const tla_array *out) {
    const tla_array transposed = tla_transposed(p->tall);
    return tla_matmul(ctx, &transposed, &p->tall_b, out, TLA_SUBTRACT);
}

static long double matmul_subtract_residual(const answer *r) {
    const factors f = {transpose(input(r, &r->p->tall)), input(r, &r->p->tall_b)};
    return product_residual(scaled(-1, r->out[0]), f);
}

static const double diagonal_scale = -1.75;

static tla_status diag_add(tla_context *ctx, const problem *p, const tla_array *out) {
    return tla_diag_add(ctx, out, diagonal_scale, &p->diagonal);
}

static long double diag_add_residual(const answer *r) {
    const wide added = scaled(diagonal_scale, diagonal_of(input(r, &r->p->diagonal)));
    return relative(largest(minus(r->out[0], added)), largest(added));
}

const routine product_routines[] = {
    {"block_sum", block_sum, block_sum_residual, {N_BY_N}, .bound = block_sum_bound},
    {"block_sum_weighted", weighted_sum, weighted_sum_residual, {N_BY_K}, .adds = true, .bound = weighted_sum_bound},
    {"matmul", matmul, matmul_residual, .outputs = {ROWS_BY_N}},
    {"matmul_subtract", matmul_subtract, matmul_subtract_residual, {N_BY_K}, .adds = true},
    {"diag_add", diag_add, diag_add_residual, {N_BY_N}, .adds = true},
    {0},
};
