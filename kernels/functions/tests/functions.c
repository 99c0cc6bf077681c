// Functions of symmetric matrices, against libm in long double, LAPACK, finite differences and exact cases.
#include <lapacke.h>

#include "oracle.h"
#include "problems.h"

typedef struct {
    tla_matrix_function function;
    double power;
} choice;

static const choice square_root = {TLA_SQRT}, inverse_root = {TLA_RSQRT}, logarithm = {TLA_LOG},
                    exponential = {TLA_EXP};
static const choice choices[] = {{TLA_SQRT},       {TLA_RSQRT},        {TLA_LOG},
                                 {TLA_EXP},        {TLA_POWER, 0.125}, {TLA_POWER, -0.75},
                                 {TLA_POWER, 2.5}, {TLA_POWER, 3},     {TLA_POWER, -2}};

static long double power_of(choice c) {
    return c.function == TLA_POWER ? c.power : c.function == TLA_SQRT ? 0.5 : -0.5;
}

static long double value(choice c, long double w) {
    return c.function == TLA_LOG ? logl(w) : c.function == TLA_EXP ? expl(w) : powl(w, power_of(c));
}

// For a and b of one sign, unless the function is the exponential.
static long double divided_difference(choice c, long double a, long double b) {
    if (c.function == TLA_EXP) return expl(b) * (a == b ? 1 : expm1l(a - b) / (a - b));
    if (a == b) return c.function == TLA_LOG ? 1 / a : power_of(c) * value(c, a) / a;
    const long double log_ratio = fabsl(a - b) < fabsl(b) / 2 ? log1pl((a - b) / b) : logl(a / b);
    return (c.function == TLA_LOG ? log_ratio : value(c, b) * expm1l(power_of(c) * log_ratio)) / (a - b);
}

// In place it must give the same bits.
static tla_array apply(tla_context *ctx, choice c, tla_array a, int expected_info) {
    const tla_array f = new_like(a), in_place = copy_of(a), info = new_info(a.batch);
    assert_ok(tla_symmetric_function(ctx, &a, c.function, c.power, &f, &info));
    assert_all("info", info, expected_info);
    assert_ok(tla_symmetric_function(ctx, &in_place, c.function, c.power, &in_place, &info));
    assert_same_bits("F in place", in_place, f);
    assert_same_bits("F'", copy_of(tla_transposed(f)), f);
    return f;
}

static tla_array gradient(tla_context *ctx, choice c, tla_array a, tla_array df) {
    const tla_array da = zeros(type_of(a), a.batch, a.rows, a.cols);
    assert_ok(tla_symmetric_function_backward(ctx, &a, c.function, c.power, &df, &da));
    return da;
}

static void assert_within(const char *what, double actual, long double exact, double roundings, tla_type type) {
    if (fabsl(exact) < least_normal(type)) return;
    assert_below(what, (double)(fabsl(actual - exact) / fabsl(exact)) / epsilon_of(type), roundings);
}

// Diagonal matrices, whose two entries are equal, close or far apart, and of any size that leaves the results in range.
static tla_array pairs_for(choice c, tla_type type) {
    const double reach = log(largest_of(type)) / (c.function == TLA_POWER ? fabs(c.power) + 1.1 : 1.6);
    const tla_array a = zeros(type, 500, 2, 2);
    for (int64_t m = 0; m < a.batch; m++) {
        const double x = reach * pow(random_uniform(), 3), sign = c.power == 3 && m % 2 ? -1 : 1;
        const double y =
            m % 5 ? x + ldexp(random_uniform(), 1 - (int)random_below(m % 2 ? 56 : 6)) : reach * random_uniform();
        put(a, m, 0, 0, c.function == TLA_EXP ? x : sign * exp(x));
        put(a, m, 1, 1, c.function == TLA_EXP ? y : sign * exp(y));
    }
    return a;
}

static void values_and_divided_differences(tla_context *ctx, tla_type type) {
    FOR_EACH (c, choices) {
        const tla_array a = pairs_for(*c, type), ones = new_like(a);
        fill(ones, 1);
        const tla_array f = apply(ctx, *c, a, 0), da = gradient(ctx, *c, a, ones);
        FOR_ENTRIES (a, m, i, j) {
            const double x = get(a, m, i, i), y = get(a, m, j, j);
            trying("function %d, power %g, at %a and %a", c->function, c->power, x, y);
            if (i == j) assert_within("f", get(f, m, i, i), value(*c, x), 3 + fabs(c->power), type);
            assert_within("the divided difference", get(da, m, i, j), divided_difference(*c, x, y),
                          8 + 3 * fabs(c->power), type);
        }
    }
}

// In double, from LAPACK's eigenpairs.
static void check_by_lapack(choice c, tla_array a, tla_array f, tla_array df, tla_array da) {
    const int n = (int)a.rows;
    const tla_array v = converted(symmetric_part_of(a), TLA_F64), w = new_array(TLA_F64, 1, n, 1),
                    v_t = tla_transposed(v);
    assert_int_equal(LAPACKE_dsyevd(LAPACK_ROW_MAJOR, 'V', 'L', n, address_of(v, 0, 0, 0), n, address_of(w, 0, 0, 0)),
                     0);
    const tla_array values = zeros(TLA_F64, 1, n, n), weighed = times(v_t, times(symmetric_part_of(df), v));
    FOR_ENTRIES (weighed, m, i, j) {
        if (i == j) put(values, m, i, i, (double)value(c, get(w, m, i, 0)));
        put(weighed, m, i, j, get(weighed, m, i, j) * (double)divided_difference(c, get(w, m, i, 0), get(w, m, j, 0)));
    }
    const double unit = n * epsilon_of(type_of(a));
    assert_ratio("F", f, times(v, times(values, v_t)), unit, EIGEN_THRESHOLD);
    assert_ratio("dA", da, times(v, times(weighed, v_t)), unit, EIGEN_THRESHOLD);
}

// A clustered spectrum has all but one of its values equal to within rounding.
static void dense_matrices(tla_context *ctx, tla_type type) {
    const int64_t sizes[] = {1, 2, 3, 11, 16, 17, 37, 101};
    const spectrum spacings[] = {CLUSTERED, GEOMETRIC, ARITHMETIC};
    FOR_EACH (n, sizes) {
        start_size(ctx, *n);
        const tla_array a = new_array(type, COUNT(spacings), *n, *n), df = random_array(type, a.batch, *n, *n);
        FOR_EACH (spacing, spacings)
            assign(matrices_of(a, spacing - spacings, 1),
                   latms(type, *n, *n, (latms_recipe){'P', *spacing, 5, 3, *n, *n}));
        FOR_EACH (c, choices) {
            trying("function %d, power %g, n = %d", c->function, c->power, (int)*n);
            const tla_array f = apply(ctx, *c, a, 0), da = gradient(ctx, *c, a, df);
            for (int64_t m = 0; m < a.batch; m++)
                check_by_lapack(*c, matrices_of(a, m, 1), matrices_of(f, m, 1), matrices_of(df, m, 1),
                                matrices_of(da, m, 1));
        }
    }
}

// Neither A nor the direction is symmetric. Integer powers and the exponential get eigenvalues of both signs.
static void finite_differences(tla_context *ctx, tla_type type) {
    const double h = 1e-6;
    FOR_EACH (c, choices) {
        const bool takes_any = c->function == TLA_EXP || c->power == 3 || c->power == -2;
        const tla_array a = scaled(random_array(type, 1, 5, 5), 0.2), df = random_array(type, 1, 5, 5);
        const tla_array step = scaled(random_array(type, 1, 5, 5), h);
        for (int i = 0; i < 5; i++) put(a, 0, i, i, takes_any && i % 2 ? -1.5 : 1.5);
        const tla_array change =
            minus(apply(ctx, *c, minus(a, scaled(step, -1)), 0), apply(ctx, *c, minus(a, step), 0));
        const long double error = inner_product(df, change) / 2 - inner_product(gradient(ctx, *c, a, df), step);
        assert_below("the slope", (double)fabsl(error) / h, 1e-7);
    }
}

static void check_exact_cases(tla_context *ctx, tla_type type) {
    const tla_array corner = MATRIX(2, 2, 0, 1, 0, 0), semidefinite = MATRIX(3, 3, 2, 2, 0, 2, 2, 0, 0, 0, 0);
    assert_values("of the root at 4I", gradient(ctx, square_root, MATRIX(2, 2, 4, 0, 0, 4), corner),
                  VALUES(0, 0.125, 0.125, 0));
    assert_values("of the logarithm at I", gradient(ctx, logarithm, MATRIX(2, 2, 1, 0, 0, 1), corner),
                  VALUES(0, 0.5, 0.5, 0));
    assert_close("a semidefinite root", apply(ctx, square_root, semidefinite, 0), scaled(semidefinite, 0.5),
                 2 * epsilon_of(type));

    const tla_array zero = zeros(type, 1, 2, 2), unit = identity(type, 2);
    assert_same_bits("e^0", apply(ctx, exponential, zero, 0), unit);
    assert_same_bits("0^0", apply(ctx, (choice){TLA_POWER, 0}, zero, 0), unit);
    assert_all("of A^0 at 0", gradient(ctx, (choice){TLA_POWER, 0}, zero, unit), 0);
    assert_values("of A^1 at 0", gradient(ctx, (choice){TLA_POWER, 1}, zero, unit), VALUES(1, 0, 0, 1));
    assert_all("of A^2 at 0", gradient(ctx, (choice){TLA_POWER, 2}, zero, unit), 0);
    assert_values("a cube", apply(ctx, (choice){TLA_POWER, 3}, MATRIX(2, 2, -2, 0, 0, 4), 0), VALUES(-8, 0, 0, 64));
    assert_values("an underflow", apply(ctx, exponential, MATRIX(2, 2, -1e30, 0, 0, 0), 0), VALUES(0, 0, 0, 1));
    assert_values("a rounded zero", apply(ctx, square_root, MATRIX(2, 2, 4, 0, 0, -epsilon_of(type)), 0),
                  VALUES(2, 0, 0, 0));
    assert_false(fabs(get(gradient(ctx, square_root, MATRIX(2, 2, 4, 0, 0, 0), unit), 0, 1, 1)) < INFINITY);

    const tla_array sum = MATRIX(2, 2, 1, 2, 2, 4), four = MATRIX(2, 2, 4, 0, 0, 4);
    assert_ok(tla_symmetric_function_backward(ctx, &four, TLA_SQRT, 0, &sum, &sum));
    assert_values("a gradient in place", sum, VALUES(1.25, 2.5, 2.5, 5));
}

static void exact_cases(tla_context *ctx, tla_type type) {
    const launch launches[] = {team_launch, lane_launch};
    FOR_EACH (how, launches)
        if (use_launch(ctx, *how, 2)) check_exact_cases(ctx, type);
}

static void outside_the_domain(tla_context *ctx, tla_type type) {
    const struct {
        choice choice;
        double last;
    } cases[] = {{square_root, -1e-3}, {inverse_root, 0},     {logarithm, 0},          {logarithm, -1},
                 {exponential, 1000},  {exponential, NAN},    {square_root, INFINITY}, {{TLA_POWER, 1.5}, -1},
                 {{TLA_POWER, -1}, 0}, {{TLA_POWER, 0}, NAN}, {{TLA_POWER, 1e30}, 2}};
    const launch launches[] = {team_launch, lane_launch, shared_launch};
    FOR_EACH (how, launches) {
        const int64_t n = how->shape == TLA_LAUNCH_LANE ? 11 : 19;
        if (!use_launch(ctx, *how, n)) continue;
        FOR_EACH (c, cases) {
            trying("function %d, power %g, at %g", c->choice.function, c->choice.power, c->last);
            const tla_array a = identity(type, n);
            put(a, 0, n - 1, n - 1, c->last);
            assert_all("F", apply(ctx, c->choice, a, 1), NAN);
            assert_all("dA", gradient(ctx, c->choice, a, identity(type, n)), NAN);
        }
    }
}

// Most of these eigenvalues are rounding, and half of those are negative.
static void roots_of_low_rank(tla_context *ctx, tla_type type) {
    const int64_t sizes[] = {2, 3, 5, 16, 17, 70};
    FOR_EACH (n, sizes) {
        start_size(ctx, *n);
        const tla_array x = random_array(type, 40, *n, (*n + 3) / 4), a = converted(times(x, tla_transposed(x)), type);
        const tla_array root = apply(ctx, square_root, a, 0);
        assert_ratio("the root's square", times(root, root), a, (double)*n * epsilon_of(type), EIGEN_THRESHOLD);
    }
}

// The registry has only some of the functions, and none at the ends of its range.
static void each_function_has_the_hosts_bits(tla_context *ctx, tla_type type) {
    require_same_bits(ctx, type);
    tla_context *host = open_device("host");
    FOR_EACH (c, choices) {
        trying("function %d, power %g", c->function, c->power);
        const tla_array a = pairs_for(*c, type), df = random_array(type, a.batch, 2, 2);
        assert_same_bits("F", apply(ctx, *c, a, 0), apply(host, *c, a, 0));
        assert_same_bits("dA", gradient(ctx, *c, a, df), gradient(host, *c, a, df));
    }
    tla_close(host);
}

static void refusals(tla_context *ctx, tla_type type) {
    const tla_array a = identity(type, 2), info = new_info(1);
    assert_int_equal(tla_symmetric_function(ctx, &a, (tla_matrix_function)5, 0, &a, &info), TLA_INVALID_ARGUMENT);
    assert_int_equal(tla_symmetric_function_backward(ctx, &a, TLA_POWER, NAN, &a, NULL), TLA_INVALID_ARGUMENT);
    assert_ok(tla_symmetric_function(ctx, &a, TLA_SQRT, NAN, &a, &info));
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST(values_and_divided_differences),
                               TEST(dense_matrices),
                               TEST_IN_DOUBLE(finite_differences),
                               TEST(exact_cases),
                               TEST(outside_the_domain),
                               TEST(roots_of_low_rank),
                               TEST(each_function_has_the_hosts_bits),
                               TEST_IN_DOUBLE(refusals)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
