// Complex products: adjoints, and the order of the factors in every layout.
#include <string.h>

#include "oracle.h"

enum { BY_COLUMNS = 1, CONJUGATED = 2, LAYOUTS = 4 };

// An array that reads as `a` does.
static tla_array laid_out(tla_array a, int layout) {
    if (layout == BY_COLUMNS) return tla_transposed(copy_of(tla_transposed(a)));
    if (layout == CONJUGATED) return tla_transposed(tla_adjoint(adjoint_of(tla_transposed(a))));
    return layout ? tla_adjoint(adjoint_of(a)) : copy_of(a);
}

static double fused(tla_type type, double a, double b, double c) {
    return type == TLA_C64 ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
}

// C + sign AB, with each multiply-add as the manual gives it.
static tla_array chains(tla_array c, double sign, tla_array a, tla_array b) {
    const tla_type type = type_of(c);
    const tla_array sums = copy_of(c);
    FOR_ENTRIES (sums, m, i, j)
        for (int64_t k = 0; k < a.cols; k++) {
            const double complex x = sign * get_complex(a, m, i, k), y = get_complex(b, m, k, j);
            const double complex sum = get_complex(sums, m, i, j);
            const double re = fused(type, -cimag(x), cimag(y), fused(type, creal(x), creal(y), creal(sum)));
            const double im = fused(type, cimag(x), creal(y), fused(type, creal(x), cimag(y), cimag(sum)));
            put_complex(sums, m, i, j, re + im * I);
        }
    return sums;
}

static void check_matmul(tla_context *ctx, tla_type type, launch how, int64_t m, int64_t n, int64_t k) {
    const tla_array a = random_array(type, 3, m, n), b = random_array(type, 3, n, k), c = random_array(type, 3, m, k);
    const tla_array expected[] = {chains(zeros(type, 3, m, k), 1, a, b), chains(c, 1, a, b), chains(c, -1, a, b)};
    for (int i = 0; i < 2 * LAYOUTS * LAYOUTS; i++) {
        trying("%s, %d x %d x %d, layouts %d", how.name, (int)m, (int)n, (int)k, i);
        const tla_array left = laid_out(a, i % LAYOUTS), right = laid_out(b, i / LAYOUTS % LAYOUTS);
        const tla_array result = laid_out(c, i / LAYOUTS / LAYOUTS);
        assert_ok(tla_matmul(ctx, &left, &right, &result, (tla_mode)(i % 3)));
        assert_contract(ctx, "C", result, expected[i % 3], n);
    }
}

static void all_layouts_give_the_chains(tla_context *ctx, tla_type type) {
    const launch launches[] = {team_launch, lane_launch, shared_launch};
    const int64_t shapes[][3] = {{3, 3, 3}, {5, 7, 4}, {6, 9, 1}, {1, 9, 6}, {2, 41, 3}, {19, 37, 35}};
    FOR_EACH (how, launches)
        FOR_EACH (shape, shapes) {
            start_size(ctx, (*shape)[1]);
            if ((how->shape != TLA_LAUNCH_LANE || (*shape)[0] <= 8) && use_launch(ctx, *how, (*shape)[1]))
                check_matmul(ctx, type, *how, (*shape)[0], (*shape)[1], (*shape)[2]);
        }
}

// The sum is U'WV: it conjugates U, and not the weights.
static void a_block_sum_conjugates_u(tla_context *ctx, tla_type type) {
    const tla_array u = COMPLEX_MATRIX(2, 1, 1 + 2 * I, I), v = COMPLEX_MATRIX(2, 1, 3, 1 - I);
    const tla_array weights = COMPLEX_MATRIX(2, 1, I, 2), g = new_array(type, 1, 1, 1);
    assert_ok(tla_block_sum(ctx, &u, &v, &g, NULL));
    assert_complex_values("U'V", g, COMPLEX_VALUES(2 - 7 * I));
    assert_ok(tla_block_sum(ctx, &u, &v, &g, &(tla_block_sum_options){sizeof(tla_block_sum_options), &weights}));
    assert_complex_values("U'WV", g, COMPLEX_VALUES(4 + I));
}

static void a_block_sum_takes_adjoints(tla_context *ctx, tla_type type) {
    const launch launches[] = {team_launch, lane_launch, shared_launch};
    const tla_array u = random_array(type, 3, 37, 5), v = random_array(type, 3, 37, 4);
    const tla_array weights = random_array(type, 3, 37, 1), g = random_array(type, 3, 5, 4);
    for (int weighted = 0; weighted < 2; weighted++) {
        const tla_block_sum_options options = {sizeof options, weighted ? &weights : NULL, .accumulate = 1};
        const tla_array expected = copy_of(g);
        assert_true(use_launch(ctx, team_launch, 37));
        assert_ok(tla_block_sum(ctx, &u, &v, &expected, &options));
        FOR_EACH (how, launches)
            for (int i = 0; i < 2 * LAYOUTS * LAYOUTS && use_launch(ctx, *how, 37); i++) {
                trying("%s, weighted %d, layouts %d", how->name, weighted, i);
                const tla_array left = laid_out(u, i % LAYOUTS), right = laid_out(v, i / LAYOUTS % LAYOUTS);
                const tla_array result = laid_out(g, i / LAYOUTS / LAYOUTS);
                assert_ok(tla_block_sum(ctx, &left, &right, &result, &options));
                assert_contract(ctx, "G", result, expected, 37);
            }
    }
}

static void views_keep_the_conjugates(tla_context *ctx, tla_type type) {
    const tla_array a = COMPLEX_MATRIX(2, 2, 1 + I, 2 + 2 * I, 3 + 3 * I, 4 + 4 * I), one = identity(type, 2);
    const tla_array column = tla_submatrix(tla_adjoint(a), 0, 1, 2, 1), x = new_array(type, 1, 2, 1);
    assert_ok(tla_matmul(ctx, &one, &column, &x, TLA_SET));
    assert_complex_values("a column of the adjoint", x, COMPLEX_VALUES(3 - 3 * I, 4 - 4 * I));

    const tla_array twice = tla_adjoint(tla_adjoint(a)), c = new_like(a);
    assert_ok(tla_combine(ctx, 1, &twice, 0, &c));
    assert_same_bits("the adjoint's adjoint", c, a);

    // A number, and a row of three.
    const tla_extent parts[] = {{0, 1, 1, 1}, {1, 1, 3, 3}}, numbers[] = {{0, 1, 1, 1}, {1, 1, 1, 1}};
    const tla_array rows = tla_ragged(a, 2, parts), squares = tla_ragged(x, 2, numbers);
    const tla_array adjoints[] = {tla_adjoint(rows), tla_transposed(tla_ragged(tla_adjoint(a), 2, parts))};
    FOR_EACH (columns, adjoints) {
        fill(x, 0);
        assert_ok(tla_matmul(ctx, &rows, columns, &squares, TLA_SET));
        assert_complex_values("the squared lengths", x, COMPLEX_VALUES(2, 58));
    }
}

// Only the second C is column-major, so the two groups differ in their order of factors.
static void ragged_groups_give_the_chains(tla_context *ctx, tla_type type) {
    const tla_extent extents[] = {{0, 1, 1, 1}, {1, 9, 9, 9}};
    const tla_array a = random_array(type, 1, 1, 82), b = random_array(type, 1, 1, 82), c = new_like(a);
    const tla_array left = tla_adjoint(tla_ragged(a, 2, extents)), right = tla_ragged(b, 2, extents);
    const tla_array result = tla_transposed(tla_ragged(c, 2, extents));
    assert_ok(tla_matmul(ctx, &left, &right, &result, TLA_SET));
    FOR_EACH (e, extents) {
        const tla_array own_a = tla_host_array(address_of(a, 0, 0, e->offset), type, 1, e->rows, e->cols);
        const tla_array own_b = tla_host_array(address_of(b, 0, 0, e->offset), type, 1, e->rows, e->cols);
        const tla_array own_c = tla_host_array(address_of(c, 0, 0, e->offset), type, 1, e->rows, e->cols);
        const tla_array expected = chains(zeros(type, 1, e->rows, e->cols), 1, adjoint_of(own_a), own_b);
        assert_contract(ctx, "C", tla_transposed(own_c), expected, e->cols);
    }
}

static void assert_refuses(tla_status status, const char *message) {
    assert_int_equal(status, TLA_INVALID_ARGUMENT);
    if (!strstr(tla_last_error(), message)) fail_with("the message is \"%s\"", tla_last_error());
}

static void only_a_factor_may_be_an_adjoint(tla_context *ctx, tla_type type) {
    const tla_array a = identity(type, 2), c = new_like(a), row = zeros(type, 1, 1, 2);
    const tla_array input = tla_adjoint(a), output = tla_adjoint(c), weights = tla_adjoint(row);
    const tla_block_sum_options options = {sizeof options, &weights};
    assert_refuses(tla_matmul(ctx, &a, &a, &output, TLA_SET), "c is the tla_adjoint of a complex array");
    assert_refuses(tla_combine(ctx, 1, &input, 0, &c), "a is the tla_adjoint");
    assert_refuses(tla_block_sum(ctx, &a, &a, &c, &options), "weights is the tla_adjoint");

    const tla_array real = tla_adjoint(array_of(real_type(type), 1, 2, 2, VALUES(1, 2, 3, 4))), copy = new_like(real);
    assert_ok(tla_combine(ctx, 1, &real, 0, &copy));
    assert_values("a real adjoint", copy, VALUES(1, 3, 2, 4));
}

int main(int argc, char **argv) {
    const test_case cases[] = {
        TEST_IN_COMPLEX(all_layouts_give_the_chains),   TEST_IN_COMPLEX(a_block_sum_conjugates_u),
        TEST_IN_COMPLEX(a_block_sum_takes_adjoints),    TEST_IN_COMPLEX(views_keep_the_conjugates),
        TEST_IN_COMPLEX(ragged_groups_give_the_chains), TEST_IN_COMPLEX(only_a_factor_may_be_an_adjoint)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
