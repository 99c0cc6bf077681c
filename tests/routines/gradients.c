// Gradients against central differences in long double.
#include <inttypes.h>

#include "oracle.h"

enum { LARGEST_N = 70, LARGEST_K = 19, EVERY_ENTRY_UP_TO = 5, RANDOM_DIRECTIONS = 3 };

// The forward functions. Each leaves its result in b.

typedef struct {
    int64_t n, k;
    long double a[LARGEST_N][LARGEST_N], b[LARGEST_N][LARGEST_N];
} point;

static void substitute(point *p, bool backwards, bool transposed) {
    for (int64_t step = 0; step < p->n; step++) {
        const int64_t i = backwards ? p->n - 1 - step : step;
        for (int64_t col = 0; col < p->k; col++) {
            for (int64_t j = backwards ? i + 1 : 0; j < (backwards ? p->n : i); j++)
                p->b[i][col] -= (transposed ? p->a[j][i] : p->a[i][j]) * p->b[j][col];
            p->b[i][col] /= p->a[i][i];
        }
    }
}

static void lower_solve(point *p) { substitute(p, false, false); }
static void upper_solve(point *p) { substitute(p, true, false); }

static void cho_solve(point *p) {
    substitute(p, false, false);
    substitute(p, true, true);
}

static void rotate(long double *x, long double *y, int64_t count, long double cosine, long double sine) {
    for (int64_t j = 0; j < count; j++) {
        const long double kept = x[j];
        x[j] = cosine * kept + sine * y[j];
        y[j] = cosine * y[j] - sine * kept;
    }
}

// By Givens rotations, which need no pivots.
static void lu_solve(point *p) {
    for (int64_t j = 0; j < p->n; j++)
        for (int64_t i = j + 1; i < p->n; i++) {
            const long double length = hypotl(p->a[j][j], p->a[i][j]);
            const long double cosine = p->a[j][j] / length, sine = p->a[i][j] / length;
            rotate(p->a[j] + j, p->a[i] + j, p->n - j, cosine, sine);
            rotate(p->b[j], p->b[i], p->k, cosine, sine);
        }
    upper_solve(p);
}

// Those rotations keep the determinant.
static void lu_logdet(point *p) {
    lu_solve(p);
    p->b[0][0] = 0;
    for (int64_t i = 0; i < p->n; i++) p->b[0][0] += logl(fabsl(p->a[i][i]));
}

static void cho_logdet(point *p) {
    p->b[0][0] = 0;
    for (int64_t i = 0; i < p->n; i++) p->b[0][0] += 2 * logl(p->a[i][i]);
}

static void cholesky_lower(point *p) {
    for (int64_t i = 0; i < p->n; i++)
        for (int64_t j = 0; j <= i; j++) {
            long double rest = p->a[i][j];
            for (int64_t k = 0; k < j; k++) rest -= p->b[i][k] * p->b[j][k];
            p->b[i][j] = i == j ? sqrtl(rest) : rest / p->b[j][j];
        }
}

static void cholesky(point *p) {
    for (int64_t i = 0; i < p->n; i++)
        for (int64_t j = 0; j < i; j++) p->a[i][j] = (p->a[i][j] + p->a[j][i]) / 2;
    cholesky_lower(p);
}

// The library's forward and backward calls.

typedef struct {
    tla_array a, b, seed;  // the seed is the result's gradient
    const tla_array *da, *db;
} call;

static void lower_solve_backward(tla_context *ctx, const call *c) {
    const tla_array z = new_like(c->seed), info = new_info(z.batch);
    assert_ok(tla_lower_solve(ctx, &c->a, &c->b, &z, &info));
    assert_ok(tla_lower_solve_backward(ctx, &c->a, &z, &c->seed, c->da, c->db));
}

static void upper_solve_backward(tla_context *ctx, const call *c) {
    const tla_array z = new_like(c->seed), info = new_info(z.batch);
    assert_ok(tla_upper_solve(ctx, &c->a, &c->b, &z, &info));
    assert_ok(tla_upper_solve_backward(ctx, &c->a, &z, &c->seed, c->da, c->db));
}

static void lu_solve_backward(tla_context *ctx, const call *c) {
    const tla_lu_factor f = new_lu_factor(type_of(c->a), c->a.batch, c->a.rows);
    const tla_array x = new_like(c->seed);
    assert_ok(tla_lu(ctx, &f, &c->a));
    assert_ok(tla_lu_solve(ctx, &f, &c->b, &x));
    assert_ok(tla_lu_solve_backward(ctx, &f, &x, &c->seed, c->da, c->db));
}

static void lu_logdet_backward(tla_context *ctx, const call *c) {
    const tla_lu_factor f = new_lu_factor(type_of(c->a), c->a.batch, c->a.rows);
    assert_ok(tla_lu(ctx, &f, &c->a));
    assert_ok(tla_lu_logdet_backward(ctx, &f, &c->seed, c->da));
}

static tla_cholesky_factor factor_by(tla_status (*routine)(tla_context *, const tla_cholesky_factor *,
                                                           const tla_array *),
                                     tla_context *ctx, tla_array a) {
    const tla_cholesky_factor f = new_cholesky_factor(type_of(a), a.batch, a.rows);
    assert_ok(routine(ctx, &f, &a));
    return f;
}

static void cho_solve_backward(tla_context *ctx, const call *c) {
    const tla_cholesky_factor f = factor_by(tla_cholesky_from, ctx, c->a);
    const tla_array x = new_like(c->seed);
    assert_ok(tla_cho_solve(ctx, &f, &c->b, &x));
    assert_ok(tla_cho_solve_backward(ctx, &f, &x, &c->seed, c->da, c->db));
}

static void cho_logdet_backward(tla_context *ctx, const call *c) {
    const tla_cholesky_factor f = factor_by(tla_cholesky_from, ctx, c->a);
    assert_ok(tla_cho_logdet_backward(ctx, &f, &c->seed, c->da));
}

static void cholesky_backward(tla_context *ctx, const call *c) {
    const tla_cholesky_factor f = factor_by(tla_cholesky, ctx, c->a);
    assert_ok(tla_cholesky_backward(ctx, &f, &c->seed, c->da));
}

static void cholesky_lower_backward(tla_context *ctx, const call *c) {
    const tla_cholesky_factor f = factor_by(tla_cholesky_lower, ctx, c->a);
    assert_ok(tla_cholesky_lower_backward(ctx, &f, &c->seed, c->da));
}

typedef struct {
    const char *name;
    void (*forward)(point *);
    void (*backward)(tla_context *, const call *);
    enum { READS_LOWER, READS_UPPER, READS_ALL } reads;
    enum { SOLUTION, FACTOR, SCALAR } result;
} gradient;

#define GRADIENT(name, reads, result) \
    { #name, name, name##_backward, reads, result }
static const gradient gradients[] = {
    GRADIENT(lower_solve, READS_LOWER, SOLUTION),  GRADIENT(upper_solve, READS_UPPER, SOLUTION),
    GRADIENT(lu_solve, READS_ALL, SOLUTION),       GRADIENT(cho_solve, READS_LOWER, SOLUTION),
    GRADIENT(cho_logdet, READS_LOWER, SCALAR),     GRADIENT(cholesky, READS_ALL, FACTOR),
    GRADIENT(cholesky_lower, READS_LOWER, FACTOR), GRADIENT(lu_logdet, READS_ALL, SCALAR)};

static const struct { int64_t n, k; } shapes[] = {{1, 1}, {2, 3}, {5, 2}, {13, 1}, {37, LARGEST_K}, {LARGEST_N, 3}};

static tla_array masked(const gradient *g, tla_array a, double unread) {
    return g->reads == READS_ALL ? copy_of(a) : triangle_of(a, g->reads == READS_LOWER ? LOWER : UPPER, unread);
}

static tla_array zeros_like(tla_array a) { return zeros(type_of(a), a.batch, a.rows, a.cols); }

// A well-conditioned, unsymmetric problem, with NaN wherever nothing may be read.
static call new_call(const gradient *g, tla_type type, int64_t batch, int64_t n, int64_t k) {
    trying("%s with n = %" PRId64 " and k = %" PRId64, g->name, n, k);
    const tla_array dominant = minus(random_spd(type, batch, n), scaled(random_array(type, batch, n, n), 0.25));
    call c = {.a = masked(g, converted(dominant, type), NAN), .b = random_array(type, batch, n, k)};
    if (g->forward == lu_solve || g->forward == lu_logdet)  // rotated rows, so that there are swaps
        FOR_ENTRIES (c.a, m, i, j) put(c.a, m, i, j, get(dominant, m, (i + 1) % n, j));
    switch (g->result) {
    case SOLUTION: c.seed = random_array(type, batch, n, k); break;
    case FACTOR: c.seed = triangle_of(random_array(type, batch, n, n), LOWER, NAN); break;
    case SCALAR: c.seed = random_array(type, batch, 1, 1); break;
    }
    return c;
}

typedef struct {
    tla_array a, b;
} pair;

// The gradients after adding into a copy of `start`.
static pair differentiate(tla_context *ctx, const gradient *g, call c, pair start) {
    const pair sums = {copy_of(start.a), copy_of(start.b)};
    c.da = &sums.a;
    c.db = &sums.b;
    g->backward(ctx, &c);
    return sums;
}

// The seed's inner product with the result, a step along a direction from the call's matrix m.
static long double loss(const gradient *g, const call *c, int64_t m, pair direction, long double step) {
    static point p;
    p.n = c->b.rows;
    p.k = c->b.cols;
    FOR_ENTRIES (direction.a, first, i, j) p.a[i][j] = get(c->a, m, i, j) + step * get(direction.a, first, i, j);
    FOR_ENTRIES (direction.b, first, i, j) p.b[i][j] = get(c->b, m, i, j) + step * get(direction.b, first, i, j);
    g->forward(&p);
    long double sum = 0;
    for (int64_t i = 0; i < c->seed.rows; i++)
        for (int64_t j = 0; j < (g->result == FACTOR ? i + 1 : c->seed.cols); j++)
            sum += get(c->seed, m, i, j) * p.b[i][j];
    return sum;
}

// Moves one operand, whose gradient is `slope`, along each of its entries or along random directions.
static void check_slope(const gradient *g, const call *c, int64_t m, pair direction, tla_array moved, tla_array slope) {
    const long double step = 0x1p-20L, size = sqrtl(inner_product(slope, slope));
    const bool every_entry = moved.rows <= EVERY_ENTRY_UP_TO;
    for (int64_t tried = 0; tried < (every_entry ? moved.rows * moved.cols : RANDOM_DIRECTIONS); tried++) {
        FOR_ENTRIES (moved, first, i, j)
            put(moved, first, i, j, every_entry ? i * moved.cols + j == tried : random_uniform());
        const long double difference = (loss(g, c, m, direction, step) - loss(g, c, m, direction, -step)) / (2 * step);
        assert_below("a derivative's relative error", (double)(fabsl(difference - inner_product(slope, moved)) / size),
                     50 * epsilon_of(type_of(slope)) + 1e-9);
    }
    fill(moved, 0);
}

static void central_differences(tla_context *ctx, tla_type type) {
    FOR_EACH (s, shapes) {
        start_size(ctx, s->n);
        FOR_EACH (g, gradients) {
            const call c = new_call(g, type, 2, s->n, s->k);
            const pair slopes = differentiate(ctx, g, c, (pair){zeros_like(c.a), zeros_like(c.b)});
            const pair direction = {zeros_like(matrices_of(c.a, 0, 1)), zeros_like(matrices_of(c.b, 0, 1))};
            for (int64_t m = 0; m < 2; m++) {
                check_slope(g, &c, m, direction, direction.a, matrices_of(slopes.a, m, 1));
                if (g->result == SOLUTION) check_slope(g, &c, m, direction, direction.b, matrices_of(slopes.b, m, 1));
            }
            if (g->forward == cholesky) assert_same_bits("dA's transpose", tla_transposed(slopes.a), slopes.a);
        }
    }
}

static void gradients_accumulate(tla_context *ctx, tla_type type) {
    FOR_EACH (s, shapes) {
        start_size(ctx, s->n);
        FOR_EACH (g, gradients) {
            const call c = new_call(g, type, 2, s->n, s->k);
            const pair start = {masked(g, random_array(type, 2, s->n, s->n), -0.0), random_array(type, 2, s->n, s->k)};
            const pair slopes = differentiate(ctx, g, c, (pair){zeros_like(c.a), zeros_like(c.b)});
            const pair sums = differentiate(ctx, g, c, start);
            const double tolerance = 8 * (double)(s->k + 1) * epsilon_of(type);
            assert_close("dA", sums.a, minus(start.a, scaled(slopes.a, -1)), tolerance);
            assert_close("dB", sums.b, minus(start.b, scaled(slopes.b, -1)), tolerance);
            assert_same_bits("dA where A is not read", sums.a, masked(g, sums.a, -0.0));
        }
    }
}

static void unwanted_gradients_are_left_out(tla_context *ctx, tla_type type) {
    FOR_EACH (g, gradients) {
        start_size(ctx, 37);
        call c = new_call(g, type, 2, 37, 3);
        const pair alone = {zeros_like(c.a), zeros_like(c.b)}, both = differentiate(ctx, g, c, alone);
        g->backward(ctx, &c);
        c.da = &alone.a;
        g->backward(ctx, &c);
        c.da = NULL;
        c.db = &alone.b;
        g->backward(ctx, &c);
        assert_same_bits("dA alone", alone.a, both.a);
        assert_same_bits("dB alone", alone.b, both.b);
    }
}

static void failed_factor_adds_nothing(tla_context *ctx, tla_type type) {
    FOR_EACH (g, gradients) {
        start_size(ctx, 37);
        const call c = new_call(g, type, 3, 37, 3);
        const pair start = {random_array(type, 3, 37, 37), random_array(type, 3, 37, 3)};
        const pair expected = differentiate(ctx, g, c, start);
        fill(block_of(matrices_of(c.a, 1, 1), 0, 20, 37, 1), 0);
        assign(matrices_of(expected.a, 1, 1), matrices_of(start.a, 1, 1));
        assign(matrices_of(expected.b, 1, 1), matrices_of(start.b, 1, 1));
        const pair sums = differentiate(ctx, g, c, start);
        assert_same_bits("dA", sums.a, expected.a);
        assert_same_bits("dB", sums.b, expected.b);
    }
}

static void shared_input_gets_a_batch_of_gradients(tla_context *ctx, tla_type type) {
    FOR_EACH (g, gradients) {
        start_size(ctx, 37);
        call c = new_call(g, type, 3, 37, 3);
        const pair start = {zeros_like(c.a), zeros_like(c.b)};
        assign(c.a, matrices_of(c.a, 0, 1));
        const pair expected = differentiate(ctx, g, c, start);
        c.a.batch = 1;
        const pair sums = differentiate(ctx, g, c, start);
        assert_same_bits("dA", sums.a, expected.a);
        assert_same_bits("dB", sums.b, expected.b);
    }
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST(central_differences), TEST(gradients_accumulate),
                               TEST(unwanted_gradients_are_left_out), TEST(failed_factor_adds_nothing),
                               TEST(shared_input_gets_a_batch_of_gradients)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
