// matmul, diag_add and block_sum.
#include "oracle.h"

typedef struct {
    int64_t rows, depth, cols;
} shape;

static const shape shapes[] = {{1, 1, 1},   {2, 7, 2},    {13, 100, 13}, {13, 40, 1},  {1, 33, 19},
                               {31, 9, 17}, {67, 300, 1}, {70, 65, 35},  {7, 515, 67}, {131, 17, 261}};

static tla_array stored(tla_array a, bool transposed) {
    return transposed ? tla_transposed(copy_of(tla_transposed(a))) : a;
}

static void check_matmul(tla_context *ctx, tla_array a, tla_array b, tla_mode mode) {
    const tla_array start = (mode == TLA_SET ? zeros : random_array)(type_of(a), a.batch, a.rows, b.cols);
    const tla_array expected = spanned_product(start, mode == TLA_SUBTRACT ? -1 : 1, a, b);
    for (int transposed = 0; transposed < 8; transposed++) {
        const tla_array left = stored(a, transposed & 1), right = stored(b, transposed & 2);
        const tla_array c = stored(mode == TLA_SET ? new_like(start) : copy_of(start), transposed & 4);
        assert_ok(tla_matmul(ctx, &left, &right, &c, mode));
        assert_contract(ctx, "C", c, expected, a.cols);
    }
}

static void matmul_is_one_chain(tla_context *ctx, tla_type type) {
    FOR_EACH (s, shapes) {
        start_size(ctx, s->rows);
        const tla_array a = random_array(type, 2, s->rows, s->depth), b = random_array(type, 2, s->depth, s->cols);
        for (tla_mode mode = TLA_SET; mode <= TLA_SUBTRACT; mode++) check_matmul(ctx, a, b, mode);
    }
}

static void a_deep_matmul_goes_by_spans(tla_context *ctx, tla_type type) {
    const shape deep[] = {{3, 4096, 2}, {3, 4097, 2}, {19, 5121, 1}, {1, 4099, 19}, {13, 4201, 11}};
    FOR_EACH (s, deep) {
        start_size(ctx, s->rows);
        const tla_array a = random_array(type, 2, s->rows, s->depth), b = random_array(type, 2, s->depth, s->cols);
        for (tla_mode mode = TLA_SET; mode <= TLA_SUBTRACT; mode++) check_matmul(ctx, a, b, mode);
    }
    const int64_t two_chains_a_span = (1 << 20) + 1027;
    check_matmul(ctx, random_array(type, 1, 1, two_chains_a_span), random_array(type, 1, two_chains_a_span, 1),
                 TLA_SUBTRACT);
}

// C is several blocks of tallies. Small integers make its entries exact.
static void a_deep_matmul_covers_a_large_result(tla_context *ctx, tla_type type) {
    const tla_array a = new_array(type, 1, 277, 4099), b = new_array(type, 1, 4099, 139);
    FOR_ENTRIES (a, m, i, j) put(a, m, i, j, (double)(i % 31));
    FOR_ENTRIES (b, m, i, j) put(b, m, i, j, (double)(j % 29));
    const launch launches[] = {team_launch, shared_launch};
    FOR_EACH (how, launches) {
        assert_true(use_launch(ctx, *how, a.cols));
        const tla_array c = new_array(type, 1, a.rows, b.cols), expected = new_like(c);
        FOR_ENTRIES (c, m, i, j) {
            put(c, m, i, j, (double)(i - j));
            put(expected, m, i, j, (double)(i - j + i % 31 * (j % 29) * a.cols));
        }
        assert_ok(tla_matmul(ctx, &a, &b, &c, TLA_ADD));
        assert_same_bits("C", c, expected);
    }
}

// One chain of these is 1% too large in float.
static void a_million_terms_stay_accurate(tla_context *ctx, tla_type type) {
    const tla_array a = new_array(type, 1, 2, 1000000), b = new_array(type, 1, a.cols, 2);
    fill(a, 0.1);
    fill(b, 1);
    for (int64_t cols = 1; cols <= 2; cols++) {
        const tla_array c = new_array(type, 1, 2, cols), right = block_of(b, 0, 0, b.rows, cols);
        assert_ok(tla_matmul(ctx, &a, &right, &c, TLA_SET));
        FOR_ENTRIES (c, m, i, j) assert_below("the error", fabs(get(c, m, i, j) / 1e5 - 1), 300 * epsilon_of(type));
    }
}

// With T = I, the triangle of dT loses dZ Z'. It is several blocks of tallies, and the other triangle is not touched.
static void a_deep_gradient_covers_its_triangle(tla_context *ctx, tla_type type) {
    const tla_array t = zeros(type, 1, 139, 139), z = new_array(type, 1, t.rows, 4099), dz = new_like(z);
    FOR_ENTRIES (z, m, i, j) put(z, m, i, j, (double)(i % 29)), put(dz, m, i, j, (double)(i % 31));
    FOR_ENTRIES (t, m, i, j) put(t, m, i, j, i == j);
    for (int upper = 0; upper < 2; upper++) {
        const tla_array dt = new_like(t), expected = new_like(t);
        fill(dt, 5);
        FOR_ENTRIES (t, m, i, j)
            put(expected, m, i, j, (upper ? i > j : i < j) ? 5 : (double)(5 - i % 31 * (j % 29) * z.cols));
        assert_ok((upper ? tla_upper_solve_backward : tla_lower_solve_backward)(ctx, &t, &z, &dz, &dt, NULL));
        assert_same_bits("dT", dt, expected);
    }
}

static void a_deep_gradient_stays_accurate(tla_context *ctx, tla_type type) {
    const tla_array l = array_of(type, 1, 1, 1, (const double[]){1}), dl = zeros(type, 1, 1, 1);
    const tla_array z = new_array(type, 1, 1, 1000000), dz = new_like(z);
    fill(z, 0.1);
    fill(dz, -1);
    assert_ok(tla_lower_solve_backward(ctx, &l, &z, &dz, &dl, NULL));
    assert_below("the error", fabs(get(dl, 0, 0, 0) / 1e5 - 1), 300 * epsilon_of(type));
}

static void a_deep_block_sum_is_one_chain(tla_context *ctx, tla_type type) {
    const tla_array u = random_array(type, 2, 5003, 3), v = random_array(type, 2, 5003, 2);
    for (int set = 0; set < 4; set++) {
        const tla_array g = random_array(type, 2, 3, 2), left = stored(u, set & 1);
        const tla_array expected = chain_product(set & 2 ? g : zeros(type, 2, 3, 2), 1, tla_transposed(u), v);
        assert_ok(tla_block_sum(ctx, &left, &v, &g,
                                &(tla_block_sum_options){sizeof(tla_block_sum_options), .accumulate = set & 2}));
        assert_contract(ctx, "G", g, expected, u.rows);
    }
}

// Padding the summed index would turn -0 into +0, and skipping a zero would hide 0 * inf.
static void no_term_is_added_or_skipped(tla_context *ctx, tla_type type) {
    if (!keeps_same_bits(ctx, type)) skip();
    FOR_EACH (s, shapes) {
        start_size(ctx, s->rows);
        const tla_array a = zeros(type, 1, s->rows, s->depth), b = zeros(type, 1, s->depth, s->cols);
        const tla_array c = new_array(type, 1, s->rows, s->cols), expected = new_like(c);
        fill(c, -0.0);
        fill(expected, -0.0);
        put(b, 0, s->depth / 2, s->cols / 2, s->cols > 1 ? INFINITY : 0);
        if (s->cols > 1) fill(block_of(expected, 0, s->cols / 2, s->rows, 1), NAN);
        assert_ok(tla_matmul(ctx, &a, &b, &c, TLA_SUBTRACT));
        assert_same_bits("C", c, expected);
    }
}

static void diag_add(tla_context *ctx, tla_type type) {
    const int64_t sizes[] = {1, 2, 13, 300};
    FOR_EACH (n, sizes) {
        start_size(ctx, *n);
        const tla_array a = random_array(type, 3, *n, *n), d = random_array(type, 3, *n, 1), expected = copy_of(a);
        FOR_ENTRIES (d, m, i, only_column) {
            put(expected, m, i, i, get(expected, m, i, i) - 0.25 * get(d, m, i, 0));
            put(expected, m, i, i, get(expected, m, i, i) + 3);
        }
        assert_ok(tla_diag_add(ctx, &a, -0.25, &d));
        assert_ok(tla_diag_add(ctx, &a, 3, NULL));
        assert_same_bits("A", a, expected);
    }
}

// The listed rows of u, each times its weight; a negative row is zero.
static tla_array terms_of(tla_array u, const tla_array *weights, const tla_array *rows) {
    const tla_array terms = zeros(type_of(u), u.batch, rows ? rows->rows : u.rows, u.cols);
    FOR_ENTRIES (terms, m, i, j) {
        const int64_t row = rows ? (int64_t)get(*rows, m, i, 0) : i;
        if (row >= 0) put(terms, m, i, j, (weights ? get(*weights, m, row, 0) : 1) * get(u, m, row, j));
    }
    return terms;
}

static tla_array padded(tla_array a) {
    const tla_array copy = new_padded_array(type_of(a), a.batch, a.rows, a.cols, 3);
    assign(copy, a);
    return copy;
}

static void check_block_sum(tla_context *ctx, tla_array u, tla_array v, tla_block_sum_options options) {
    const tla_array start = (options.accumulate ? random_array : zeros)(type_of(u), u.batch, u.cols, v.cols);
    const tla_array g = padded(options.accumulate ? start : new_like(start));
    const tla_array left = tla_transposed(terms_of(u, options.weights, options.rows));
    assert_ok(tla_block_sum(ctx, &u, &v, &g, &options));
    assert_contract(ctx, "G", g, chain_product(start, 1, left, terms_of(v, NULL, options.rows)), u.rows);
}

// Each entry is one product, or one fma after a product.
static void check_combine(tla_context *ctx, const tla_array *a, double beta, tla_array b) {
    const double alpha = 0.1;
    const tla_array expected = new_like(b);
    FOR_ENTRIES (b, m, i, j) {
        const double x = a ? get(*a, m % a->batch, i, j) : 1, y = get(b, m, i, j);
        const float narrow = beta == 0 ? (float)alpha * (float)x : fmaf((float)alpha, (float)x, (float)beta * (float)y);
        put(expected, m, i, j, b.type == TLA_F32 ? narrow : beta == 0 ? alpha * x : fma(alpha, x, beta * y));
    }
    assert_ok(tla_combine(ctx, alpha, a, beta, &b));
    assert_same_bits("B", b, expected);
}

static void combine_blocks(tla_context *ctx, tla_type type) {
    const shape blocks[] = {{1, 300, 1}, {6, 300, 3}, {13, 37, 11}, {67, 3, 45}};  // the depth is the batch
    FOR_EACH (s, blocks) {
        start_size(ctx, s->rows);
        const tla_array whole = random_array(type, s->depth, s->rows + 3, s->cols + 2), before = copy_of(whole);
        const tla_array dense = random_array(type, s->depth, s->rows, s->cols),
                        shared = matrices_of(copy_of(dense), 0, 1);
        const tla_array transposed = tla_transposed(random_array(type, s->depth, s->cols, s->rows));
        const tla_array targets[] = {tla_submatrix(whole, 2, 1, s->rows, s->cols), copy_of(dense),
                                     tla_transposed(copy_of(tla_transposed(dense)))};
        FOR_EACH (b, targets) {
            const tla_array *const sources[] = {&dense, &shared, &transposed, b, NULL};
            for (size_t i = 0; i < COUNT(sources); i++) {
                check_combine(ctx, sources[i], -0.7, *b);
                if (sources[i] != b) fill(*b, NAN);
                check_combine(ctx, sources[i], 0, *b);
            }
        }
        assign(block_of(before, 2, 1, s->rows, s->cols), targets[0]);
        assert_same_bits("the matrix around the block", whole, before);
    }
}

static void block_sum_options(tla_context *ctx, tla_type type) {
    FOR_EACH (s, shapes) {
        start_size(ctx, s->rows);
        const tla_array u = padded(random_array(type, 2, s->depth, s->rows));
        const tla_array v = padded(random_array(type, 2, s->depth, s->cols));
        const tla_array weights = random_array(type, 2, s->depth, 1), rows = new_array(TLA_I32, 2, s->depth + 3, 1);
        FOR_ENTRIES (rows, m, i, j) put(rows, m, i, j, (double)random_below(s->depth + 1) - 1);
        for (int set = 0; set < 8; set++)
            check_block_sum(ctx, u, v,
                            (tla_block_sum_options){sizeof(tla_block_sum_options), set & 1 ? &weights : NULL,
                                                    set & 2 ? &rows : NULL, set & 4});
    }
}

static void unlisted_rows_are_not_read(tla_context *ctx, tla_type type) {
    FOR_EACH (s, shapes) {
        start_size(ctx, s->rows);
        const tla_array u = random_array(type, 1, 9, s->rows), v = random_array(type, 1, 9, s->cols);
        const tla_array weights = random_array(type, 1, 9, 1), operands[] = {u, v, weights};
        const tla_array rows = array_of(TLA_I32, 1, 5, 1, (const double[]){7, 1, -1, -9, 7});
        FOR_EACH (a, operands)
            for (int64_t row = 0; row < 9; row += 2) fill(block_of(*a, row, 0, 1, a->cols), NAN);
        check_block_sum(ctx, u, v, (tla_block_sum_options){sizeof(tla_block_sum_options), &weights, &rows, 0});
    }
}

static void a_row_past_the_end_gives_nan(tla_context *ctx, tla_type type) {
    FOR_EACH (s, shapes) {
        start_size(ctx, s->rows);
        const int64_t count = s->depth - 1;
        const tla_array u = zeros(type, 3, count, s->rows), v = zeros(type, 3, count, s->cols);
        const tla_array rows = array_of(TLA_I32, 3, 2, 1, (const double[]){(double)count, -1, -1, -1, -1, INT32_MAX});
        const tla_array g = new_array(type, 3, s->rows, s->cols), expected = new_like(g);
        fill(expected, NAN);
        fill(matrices_of(expected, 1, 1), 0);
        assert_ok(
            tla_block_sum(ctx, &u, &v, &g, &(tla_block_sum_options){sizeof(tla_block_sum_options), .rows = &rows}));
        assert_same_bits("G", g, expected);
    }
}

static void pieces_give_the_bits_of_one_call(tla_context *ctx, tla_type type) {
    const int64_t cuts[] = {0, 1, 1, 64, 193, 700};
    FOR_EACH (s, shapes) {
        start_size(ctx, s->rows);
        const tla_array u = random_array(type, 1, 700, s->rows), v = random_array(type, 1, 700, s->cols);
        const tla_array whole = new_array(type, 1, s->rows, s->cols), g = new_like(whole);
        assert_ok(tla_block_sum(ctx, &u, &v, &whole, NULL));
        for (size_t i = 0; i + 1 < COUNT(cuts); i++) {
            const tla_array u_piece = block_of(u, cuts[i], 0, cuts[i + 1] - cuts[i], u.cols);
            const tla_array v_piece = block_of(v, cuts[i], 0, cuts[i + 1] - cuts[i], v.cols);
            const tla_block_sum_options options = {.size = sizeof options, .accumulate = i > 0};
            assert_ok(tla_block_sum(ctx, &u_piece, &v_piece, &g, &options));
        }
        assert_same_bits("G", g, whole);
    }
}

static void block_sum_keeps_its_bound(tla_context *ctx, tla_type type) {
    const shape sums[] = {{2, 1, 2}, {13, 3, 13}, {2, 20011, 2}, {35, 1000, 35}};
    FOR_EACH (s, sums) {
        start_size(ctx, s->rows);
        const tla_array u = random_array(type, 1, s->depth, s->rows), g = new_array(type, 1, s->rows, s->rows);
        FOR_ENTRIES (u, m, i, j) put(u, m, i, j, ldexp(get(u, m, i, j), (int)(i % 23) - 11));
        assert_ok(tla_block_sum(ctx, &u, &u, &g, NULL));
        assert_same_bits("the transpose of U'U", tla_transposed(g), g);
        FOR_ENTRIES (g, m, i, j) {
            long double sum = 0, magnitudes = 0;
            for (int64_t row = 0; row < u.rows; row++) {
                const long double term = (long double)get(u, m, row, i) * get(u, m, row, j);
                sum += term;
                magnitudes += fabsl(term);
            }
            assert_below("the error over the sum of magnitudes", (double)(fabsl(get(g, m, i, j) - sum) / magnitudes),
                         2 * (double)u.rows * epsilon_of(type));
        }
    }
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST(matmul_is_one_chain),
                               TEST(a_deep_matmul_goes_by_spans),
                               TEST(a_deep_matmul_covers_a_large_result),
                               TEST(a_million_terms_stay_accurate),
                               TEST(a_deep_gradient_covers_its_triangle),
                               TEST(a_deep_gradient_stays_accurate),
                               TEST(a_deep_block_sum_is_one_chain),
                               TEST(no_term_is_added_or_skipped),
                               TEST(diag_add),
                               TEST(block_sum_options),
                               TEST(unlisted_rows_are_not_read),
                               TEST(a_row_past_the_end_gives_nan),
                               TEST(pieces_give_the_bits_of_one_call),
                               TEST(block_sum_keeps_its_bound),
                               TEST(combine_blocks)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
