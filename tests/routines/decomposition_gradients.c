// The gradients of lstsq, eigh, the SVD and polar: against central differences in long double, and at close values.
#include <inttypes.h>

#include "long_decompositions.h"
#include "oracle.h"

enum { EVERY_ENTRY_UP_TO = 5, RANDOM_DIRECTIONS = 2, SIDES = 3 };

// The library's calls.

typedef enum { LSTSQ, EIGH, SVD, POLAR, PROPER_POLAR } routine;

typedef struct {
    const char *name;
    routine routine;
    void (*forward)(const long_matrix *in, long_matrix *out);
    int results;
    bool tall, wide;
} gradient;

static const gradient gradients[] = {{"lstsq", LSTSQ, lstsq, 1, true},
                                     {"eigh", EIGH, eigh, 2},
                                     {"svd", SVD, svd, 3, true, true},
                                     {"polar", POLAR, polar, 2},
                                     {"proper polar", PROPER_POLAR, proper_polar, 2}};

typedef struct {
    tla_array a, b;
} pair;

// A seed is a result's gradient. One that has no type is left out.
typedef struct {
    const gradient *g;
    pair in;
    tla_array results[MOST_RESULTS], seeds[MOST_RESULTS];
    bool invariant;
} call;

static call new_call(tla_context *ctx, const gradient *g, tla_array a) {
    const tla_type type = type_of(a);
    const int64_t m = a.rows, n = a.cols, r = m < n ? m : n;
    const int64_t shapes[][MOST_RESULTS][2] = {[LSTSQ] = {{n, SIDES}},
                                               [EIGH] = {{n, 1}, {n, n}},
                                               [SVD] = {{r, 1}, {m, r}, {n, r}},
                                               [POLAR] = {{n, n}, {n, n}},
                                               [PROPER_POLAR] = {{n, n}, {n, n}}};
    trying("%s of %" PRId64 " x %" PRId64, g->name, m, n);
    call c = {g, {a, random_array(type, a.batch, m, SIDES)}};
    for (int i = 0; i < g->results; i++) {
        c.seeds[i] = random_array(type, a.batch, shapes[g->routine][i][0], shapes[g->routine][i][1]);
        c.results[i] = new_like(c.seeds[i]);
    }
    const tla_array info = new_info(a.batch), *y = c.results;
    if (g->routine == LSTSQ) assert_ok(tla_lstsq(ctx, &a, &c.in.b, y, &info));
    if (g->routine == EIGH) assert_ok(tla_eigh(ctx, &a, y, y + 1, &info, TLA_EIGH_AUTO));
    if (g->routine == SVD) assert_ok(tla_svd(ctx, &a, y, y + 1, y + 2, &info, TLA_SVD_AUTO));
    if (g->routine >= POLAR) assert_ok(tla_polar(ctx, &a, y, y + 1, &info, g->routine == PROPER_POLAR));
    return c;
}

static const tla_array *if_given(const tla_array *a) { return a->type ? a : NULL; }

static void backward(tla_context *ctx, const call *c, pair sums) {
    const tla_array *y = c->results, *dy[] = {if_given(c->seeds), if_given(c->seeds + 1), if_given(c->seeds + 2)};
    const tla_array *da = if_given(&sums.a), *db = if_given(&sums.b);
    switch (c->g->routine) {
    case LSTSQ: assert_ok(tla_lstsq_backward(ctx, &c->in.a, &c->in.b, y, dy[0], da, db)); break;
    case EIGH:
        assert_ok((c->invariant ? tla_eigh_backward_invariant : tla_eigh_backward)(ctx, y, y + 1, dy[0], dy[1], da));
        break;
    case SVD:
        assert_ok((c->invariant ? tla_svd_backward_invariant : tla_svd_backward)(ctx, y, y + 1, y + 2, dy[0], dy[1],
                                                                                 dy[2], da));
        break;
    default:
        assert_ok((c->invariant ? tla_polar_backward_invariant : tla_polar_backward)(ctx, y, y + 1, dy[0], dy[1], da));
    }
}

static tla_array zeros_like(tla_array a) { return zeros(type_of(a), a.batch, a.rows, a.cols); }

static pair slopes_of(tla_context *ctx, const call *c) {
    const pair slopes = {zeros(type_of(c->in.a), c->in.b.batch, c->in.a.rows, c->in.a.cols), zeros_like(c->in.b)};
    backward(ctx, c, slopes);
    return slopes;
}

// The lanes, the team's Jacobi, and its tridiagonal method.
static const struct {
    int64_t m, n;
} shapes[] = {{1, 1},   {2, 2},  {5, 5},   {4, 1},   {5, 3},        {2, 5},
              {13, 13}, {19, 9}, {32, 32}, {35, 35}, {LONGEST, 18}, {18, 41}};

static bool takes(const gradient *g, int64_t m, int64_t n) { return m == n || (m > n ? g->tall : g->wide); }

// Two matrices whose values lie apart, and whose determinants have opposite signs. eigh's have a skew part too.
static tla_array separated(const gradient *g, tla_type type, int64_t m, int64_t n) {
    const latms_recipe recipe = {g->routine == EIGH ? 'S' : 'N', ARITHMETIC, 4, 1, m - 1, n - 1};
    const tla_array a = new_array(type, 2, m, n), noise = random_array(type, 2, m, n);
    assign(a, latms(type, m, n, recipe));
    if (g->routine == EIGH) return converted(minus(a, minus(noise, tla_transposed(noise))), type);
    for (int64_t j = 0; j < n; j++) put(a, 1, 0, j, -get(a, 1, 0, j));
    return a;
}

// The seeds' inner product with the results, a step along a direction from the call's matrix m.
static long double loss(const call *c, int64_t m, pair direction, long double step) {
    static long_matrix in[2], out[MOST_RESULTS];
    const tla_array from[] = {c->in.a, c->in.b}, along[] = {direction.a, direction.b};
    for (int k = 0; k < 2; k++) {
        start(&in[k], from[k].rows, from[k].cols);
        FOR_PLACES(in[k], i, j) in[k].at[i][j] = get(from[k], m, i, j) + step * get(along[k], 0, i, j);
    }
    c->g->forward(in, out);
    long double sum = 0;
    for (int k = 0; k < c->g->results; k++) FOR_PLACES(out[k], i, j) sum += get(c->seeds[k], m, i, j) * out[k].at[i][j];
    return sum;
}

// Moves one operand, whose gradient is `slope`, along each of its entries or along random directions.
static void check_slope(const call *c, int64_t m, pair direction, tla_array moved, tla_array slope) {
    const long double step = 0x1p-26L, size = 1 + sqrtl(inner_product(slope, slope));
    const bool every_entry = moved.rows <= EVERY_ENTRY_UP_TO;
    for (int64_t tried = 0; tried < (every_entry ? moved.rows * moved.cols : RANDOM_DIRECTIONS); tried++) {
        FOR_ENTRIES (moved, first, i, j)
            put(moved, first, i, j, every_entry ? i * moved.cols + j == tried : random_uniform());
        const long double difference = (loss(c, m, direction, step) - loss(c, m, direction, -step)) / (2 * step);
        assert_below("a derivative's relative error", (double)(fabsl(difference - inner_product(slope, moved)) / size),
                     20 * (double)c->in.a.cols * epsilon_of(type_of(slope)) + 1e-9);
    }
    fill(moved, 0);
}

static void central_differences(tla_context *ctx, tla_type type) {
    FOR_EACH (s, shapes)
        FOR_EACH (g, gradients) {
            if (!takes(g, s->m, s->n)) continue;
            start_size(ctx, s->n);
            const call c = new_call(ctx, g, separated(g, type, s->m, s->n));
            const pair slopes = slopes_of(ctx, &c);
            const pair direction = {zeros(type, 1, s->m, s->n), zeros(type, 1, s->m, SIDES)};
            for (int64_t m = 0; m < 2; m++) {
                check_slope(&c, m, direction, direction.a, matrices_of(slopes.a, m, 1));
                if (g->routine == LSTSQ) check_slope(&c, m, direction, direction.b, matrices_of(slopes.b, m, 1));
            }
            if (g->routine == EIGH) assert_same_bits("dA's transpose", tla_transposed(slopes.a), slopes.a);
        }
}

static void for_each_call(tla_context *ctx, tla_type type, void (*check)(tla_context *, call)) {
    FOR_EACH (s, shapes)
        FOR_EACH (g, gradients) {
            if (!takes(g, s->m, s->n)) continue;
            start_size(ctx, s->n);
            check(ctx, new_call(ctx, g, separated(g, type, s->m, s->n)));
        }
}

static pair random_like(pair p) {
    return (pair){random_array(type_of(p.a), 2, p.a.rows, p.a.cols), random_array(type_of(p.b), 2, p.b.rows, p.b.cols)};
}

static void check_sums(tla_context *ctx, call c) {
    const pair slopes = slopes_of(ctx, &c), before = random_like(c.in), sums = {copy_of(before.a), copy_of(before.b)};
    backward(ctx, &c, (pair){0});
    backward(ctx, &c, (pair){.a = sums.a});
    backward(ctx, &c, (pair){.b = sums.b});
    const double tolerance = 16 * (double)c.in.a.cols * epsilon_of(type_of(sums.a));
    assert_close("dA", sums.a, minus(before.a, scaled(slopes.a, -1)), tolerance);
    assert_close("dB", sums.b, minus(before.b, scaled(slopes.b, -1)), tolerance);
}

static void each_gradient_accumulates_alone(tla_context *ctx, tla_type type) { for_each_call(ctx, type, check_sums); }

static void check_missing_seeds(tla_context *ctx, call c) {
    for (int missing = 1; missing < 1 << c.g->results && c.g->routine != LSTSQ; missing++) {
        call without = c, with_zeros = c;
        for (int i = 0; i < c.g->results; i++) {
            if (!(missing >> i & 1)) continue;
            without.seeds[i] = (tla_array){0};
            with_zeros.seeds[i] = zeros_like(c.seeds[i]);
        }
        assert_same_bits("dA", slopes_of(ctx, &without).a, slopes_of(ctx, &with_zeros).a);
    }
}

static void a_missing_seed_is_zero(tla_context *ctx, tla_type type) { for_each_call(ctx, type, check_missing_seeds); }

static void check_failure(tla_context *ctx, call c) {
    put(c.in.a, 0, 0, 0, NAN);
    c = new_call(ctx, c.g, c.in.a);
    const pair before = random_like(c.in), sums = {copy_of(before.a), copy_of(before.b)};
    backward(ctx, &c, sums);
    assert_same_bits("dA", matrices_of(sums.a, 0, 1), matrices_of(before.a, 0, 1));
    assert_same_bits("dB", matrices_of(sums.b, 0, 1), matrices_of(before.b, 0, 1));
    assert_false(same_bits(sums.a, before.a));
}

static void a_failure_adds_nothing(tla_context *ctx, tla_type type) { for_each_call(ctx, type, check_failure); }

// lstsq then factors A once.
static void check_shared_matrix(tla_context *ctx, call c) {
    if (c.g->routine != LSTSQ) return;
    assign(c.in.a, matrices_of(c.in.a, 0, 1));
    const pair expected = slopes_of(ctx, &c);
    c.in.a.batch = 1;
    const pair slopes = slopes_of(ctx, &c);
    assert_same_bits("dA", slopes.a, expected.a);
    assert_same_bits("dB", slopes.b, expected.b);
}

static void shared_matrix(tla_context *ctx, tla_type type) { for_each_call(ctx, type, check_shared_matrix); }

// With A go the results that have its scale, and against it their seeds. dA is then the same, in the other scale.
static void check_scales(tla_context *ctx, call c) {
    const tla_type type = type_of(c.in.a);
    if (c.g->routine == LSTSQ) return;  // which scaling.c takes
    const int of_a = c.g->routine >= POLAR ? 1 : 0, top = ilogb(largest_of(type));
    const tla_array expected = slopes_of(ctx, &c).a;
    const int powers[] = {top - 16, 24 - top};
    FOR_EACH (power, powers) {
        call moved = c;
        moved.results[of_a] = converted(scaled(c.results[of_a], ldexp(1, *power)), type);
        moved.seeds[of_a] = converted(scaled(c.seeds[of_a], ldexp(1, -*power)), type);
        assert_close("dA", scaled(slopes_of(ctx, &moved).a, ldexp(1, *power)), expected, 8 * epsilon_of(type));
    }
}

static void ends_of_the_range(tla_context *ctx, tla_type type) { for_each_call(ctx, type, check_scales); }

static tla_array orthonormal(int64_t m, int64_t n) {
    return latms(TLA_F64, m, n, (latms_recipe){'N', ARITHMETIC, 1, 1, m - 1, n - 1});
}

// The eigenvalues are 1 and 3, each many times. The function is <G, P>, for the projector P onto the vectors of 1.
static void projector_at_equal_eigenvalues(tla_context *ctx, tla_type type) {
    const int64_t sizes[] = {2, 3, 4, 7, 16, 17, 40, 150};
    FOR_EACH (size, sizes) {
        const int64_t n = *size, low = (n + 1) / 2;
        start_size(ctx, n);
        const tla_array q = block_of(orthonormal(n, n), 0, 0, n, low), p = times(q, tla_transposed(q));
        const tla_array rest = minus(identity(TLA_F64, n), p), g = symmetric_part_of(random_array(TLA_F64, 1, n, n));
        call c = new_call(ctx, &gradients[EIGH], converted(minus(p, scaled(rest, -3)), type));
        c.seeds[0] = (tla_array){0};
        c.seeds[1] = converted(scaled(times(g, c.results[1]), 2), type);
        fill(block_of(c.seeds[1], 0, low, n, n - low), 0);
        c.invariant = true;
        assert_close("dA", slopes_of(ctx, &c).a, scaled(symmetric_part_of(times(rest, times(g, p))), -1),
                     50 * (double)n * epsilon_of(type));
    }
}

// All singular values are 2, and the function is <G, UV'>. That needs the terms that divide by sums.
static void nearest_isometry_at_equal_singular_values(tla_context *ctx, tla_type type) {
    FOR_EACH (s, shapes) {
        if (s->m < s->n || s->m == 1) continue;
        start_size(ctx, s->n);
        const tla_array q = orthonormal(s->m, s->n), a = converted(scaled(q, 2), type);
        const tla_array g = random_array(type, 1, s->m, s->n);
        const tla_array expected = scaled(minus(g, times(q, symmetric_part_of(times(tla_transposed(q), g)))), 0.5);
        const double tolerance = 50 * (double)s->m * epsilon_of(type);
        call c = new_call(ctx, &gradients[SVD], a);
        c.seeds[0] = (tla_array){0};
        c.seeds[1] = converted(times(g, c.results[2]), type);
        c.seeds[2] = converted(times(tla_transposed(g), c.results[1]), type);
        c.invariant = true;
        assert_close("the SVD's dA", slopes_of(ctx, &c).a, expected, tolerance);
        if (s->m != s->n) continue;
        c = new_call(ctx, &gradients[POLAR], a);
        c.seeds[0] = g;
        c.seeds[1] = (tla_array){0};
        assert_close("polar's dA", slopes_of(ctx, &c).a, expected, tolerance);
    }
}

static void assert_undetermined(tla_array da) {
    FOR_ENTRIES (da, m, i, j) assert_true(isnan(get(da, m, i, j)));
}

// Zero, and a matrix of ones: every divisor but those with the one large value is zero or rounding.
static void check_low_rank(tla_context *ctx, call c) {
    if (c.g->routine == LSTSQ) return;
    fill(c.in.a, 1);
    fill(matrices_of(c.in.a, 0, 1), 0);
    c = new_call(ctx, c.g, c.in.a);
    if (c.results[0].rows > 2) assert_undetermined(slopes_of(ctx, &c).a);
    c.invariant = true;
    const tla_array da = slopes_of(ctx, &c).a;
    FOR_ENTRIES (da, m, i, j) assert_true(isfinite(get(da, m, i, j)));
}

static void low_rank(tla_context *ctx, tla_type type) { for_each_call(ctx, type, check_low_rank); }

// Functions of a matrix.

typedef struct {
    double (*value)(double), (*slope)(double);
} function;

static double same(double x) { return x; }
static double one(double x) { return (void)x, 1; }
static double reciprocal(double x) { return 1 / x; }
static double slope_of_root(double x) { return 0.5 / sqrt(x); }
static const function itself = {same, one}, logarithm = {log, reciprocal}, root = {sqrt, slope_of_root};

// U diag(s) V'.
static tla_array rebuilt(tla_array u, tla_array s, tla_array v) {
    const tla_array stretched = converted(u, TLA_F64);
    FOR_ENTRIES (u, m, i, j) put(stretched, m, i, j, get(u, m, i, j) * get(s, m, j, 0));
    return times(stretched, tla_transposed(v));
}

// The call for the loss <G, U f(S) V'>, with its seeds rounded as a user's would be.
static call call_for(tla_context *ctx, routine through, tla_array a, function f, tla_array g) {
    call c = new_call(ctx, &gradients[through], a);
    const tla_array s = c.results[0], u = c.results[1], v = c.results[through == SVD ? 2 : 1];
    const tla_array values = new_like(s), g_v = new_like(u), g_u = new_like(v);
    for (int64_t m = 0; m < a.batch; m++) {
        assign(matrices_of(g_v, m, 1), times(g, matrices_of(v, m, 1)));
        assign(matrices_of(g_u, m, 1), times(tla_transposed(g), matrices_of(u, m, 1)));
    }
    FOR_ENTRIES (s, m, j, first) {
        double diagonal = 0;
        for (int64_t i = 0; i < u.rows; i++) diagonal += get(u, m, i, j) * get(g_v, m, i, j);
        put(values, m, j, first, f.value(get(s, m, j, first)));
        put(c.seeds[0], m, j, first, diagonal * f.slope(get(s, m, j, first)));
    }
    FOR_ENTRIES (u, m, i, j)
        put(c.seeds[1], m, i, j,
            (get(g_v, m, i, j) + (through == EIGH ? get(g_u, m, i, j) : 0)) * get(values, m, j, 0));
    if (through == SVD)
        FOR_ENTRIES (v, m, i, j) put(c.seeds[2], m, i, j, get(g_u, m, i, j) * get(values, m, j, 0));
    return c;
}

// The gradient of <G, f(A)> at A = Q diag(w) Q', by divided differences.
static tla_array exact_slope(tla_array q, tla_array w, function f, tla_array g) {
    const tla_array c = times(tla_transposed(q), times(symmetric_part_of(g), q));
    FOR_ENTRIES (c, m, i, j) {
        const double x = get(w, m, i, 0), y = get(w, m, j, 0);
        put(c, m, i, j, get(c, m, i, j) * (x == y ? f.slope(x) : (f.value(x) - f.value(y)) / (x - y)));
    }
    return times(q, times(c, tla_transposed(q)));
}

static tla_array one_entry(int64_t m, int64_t n, int64_t row, int64_t col) {
    const tla_array g = zeros(TLA_F64, 1, m, n);
    put(g, 0, row, col, 1);
    return g;
}

// Each launch shape gives the bits of the first, which it returns.
static tla_array slope_in_each_shape(tla_context *ctx, const call *c) {
    const tla_array da = slopes_of(ctx, c).a;
    const launch launches[] = {lane_launch, team_launch, shared_launch};
    FOR_EACH (how, launches)
        if (is_host(ctx) && c->in.a.cols < (how->shape == TLA_LAUNCH_LANE ? 20 : TLA_MAX_N) &&
            use_launch(ctx, *how, c->in.a.cols))
            assert_same_bits(how->name, slopes_of(ctx, c).a, da);
    use_launch(ctx, tuned_launch, c->in.a.cols);
    return da;
}

// diag(1, 2, ..., 1/4eps), and each entry among the first two rows and columns and the last.
static void small_values_keep_their_terms(tla_context *ctx, tla_type type) {
    const int64_t sizes[] = {3, 13};
    const double eps = epsilon_of(type);
    FOR_EACH (size, sizes)
        for (int variant = 0; variant < 18; variant++) {
            const int64_t n = *size, places[] = {0, 1, n - 1}, row = places[variant % 3], col = places[variant / 3 % 3];
            start_size(ctx, n);
            const tla_array w = new_array(TLA_F64, 1, n, 1), eye = identity(TLA_F64, n), g = one_entry(n, n, row, col);
            FOR_ENTRIES (w, m, i, j) put(w, m, i, j, i < n - 1 ? (double)i + 1 : 0.25 / eps);
            const tla_array a = converted(rebuilt(eye, w, eye), type);
            call calls[] = {call_for(ctx, EIGH, a, logarithm, g), call_for(ctx, SVD, a, itself, g),
                            new_call(ctx, &gradients[POLAR], a)};
            calls[2].seeds[0] = converted(g, type);
            calls[2].seeds[1] = (tla_array){0};
            const tla_array skew = scaled(minus(g, tla_transposed(g)), 1 / (get(w, 0, row, 0) + get(w, 0, col, 0)));
            const tla_array expected[] = {exact_slope(eye, w, logarithm, g), g, skew};
            for (size_t i = 0; i < COUNT(calls); i++) {
                trying("entry %" PRId64 ", %" PRId64 " of %" PRId64 " through %s", row, col, n, calls[i].g->name);
                calls[i].invariant = variant >= 9;
                assert_close("dA", slope_in_each_shape(ctx, &calls[i]), expected[i], 4 * eps);
            }
        }
}

// The condition number is 10^4 in float, and the like in double. Values drawn at random lie closer than their errors.
static void logarithm_of_a_covariance(tla_context *ctx, tla_type type) {
    const int64_t n = type == TLA_F32 ? 256 : 71;
    const double smallest = 840 * epsilon_of(type);
    const tla_array q = orthonormal(n, n), g = random_array(TLA_F64, 1, n, n), w = new_array(TLA_F64, 1, n, 1);
    for (int at_random = 0; at_random < 2; at_random++) {
        FOR_ENTRIES (w, m, i, j)
            put(w, m, i, j, pow(smallest, at_random ? fabs(random_uniform()) : (double)i / (double)(n - 1)));
        const call c = call_for(ctx, EIGH, converted(rebuilt(q, w, q), type), logarithm, g);
        assert_close("dA", slope_in_each_shape(ctx, &c), exact_slope(q, w, logarithm, g), 0.01);
    }
}

// The middle matrix has values that lie apart. Those beside it have one value throughout, which rounding parts in the
// last.
static tla_array around_equal_values(tla_type type, int64_t m, int64_t n, double value, bool symmetric) {
    const tla_array a = zeros(type, 3, m, n), s = new_array(TLA_F64, 1, n, 1), v = orthonormal(n, n);
    const tla_array u = symmetric ? v : orthonormal(m, n);
    for (int64_t i = 0; i < n; i++) {
        put(a, 0, i, i, value);
        put(s, 0, i, 0, value * (1 + (double)i / (double)n));
    }
    assign(matrices_of(a, 1, 1), rebuilt(u, s, v));
    assign(matrices_of(a, 2, 1), scaled(times(u, tla_transposed(v)), value));
    return a;
}

static void equal_values_give_nan(tla_context *ctx, tla_type type) {
    const struct {
        routine through;
        function f;
        double value;
        int64_t more_rows;
    } losses[] = {{EIGH, root, 4}, {EIGH, logarithm, 1}, {SVD, itself, 2}, {SVD, itself, 2, 3}};
    const int64_t sizes[] = {2, 5, 13, 67};
    FOR_EACH (n, sizes)
        FOR_EACH (loss, losses) {
            start_size(ctx, *n);
            const tla_array a = around_equal_values(type, *n + loss->more_rows, *n, loss->value, loss->through == EIGH);
            const tla_array g = one_entry(a.rows, *n, 0, 1);
            call c = call_for(ctx, loss->through, a, loss->f, g);
            const call alone = call_for(ctx, loss->through, matrices_of(a, 1, 1), loss->f, g);
            const tla_array da = slope_in_each_shape(ctx, &c);
            assert_undetermined(matrices_of(da, 0, 1));
            assert_undetermined(matrices_of(da, 2, 1));
            assert_true(isfinite(one_norm(matrices_of(da, 1, 1))));
            assert_same_bits("their neighbour's dA", matrices_of(da, 1, 1), slopes_of(ctx, &alone).a);

            c.seeds[1] = c.seeds[2] = (tla_array){0};
            fill(c.seeds[0], 1);
            const tla_array of_values = slope_in_each_shape(ctx, &c);
            for (int64_t m = 0; m < a.batch; m++) {
                const tla_array u = matrices_of(c.results[1], m, 1), v = matrices_of(c.results[c.g->results - 1], m, 1);
                assert_close("the dA of the values' sum", matrices_of(of_values, m, 1), times(u, tla_transposed(v)),
                             50 * (double)*n * epsilon_of(type));
            }
        }
}

// Each matrix has values that only rounding parts, or keeps from zero, though it leaves them many last bits apart.
static void blurred_values_give_nan(tla_context *ctx, tla_type type) {
    const struct {
        routine of;
        double first, second;
        int64_t more_rows;
    } cases[] = {{EIGH, 1e-3, 1e-3}, {EIGH, 0, 0},  {SVD, 1e-3, 1e-3},       {SVD, 0, 0},
                 {SVD, 0, 0.5, 4},   {POLAR, 0, 0}, {PROPER_POLAR, 0.1, 0.1}};
    const int64_t sizes[] = {3, 13, 35};
    FOR_EACH (n, sizes)
        FOR_EACH (x, cases) {
            start_size(ctx, *n);
            const tla_array s = new_array(TLA_F64, 1, *n, 1), v = orthonormal(*n, *n);
            FOR_ENTRIES (s, m, i, j) put(s, m, i, j, i > 1 ? 1 + (double)i / (double)*n : i ? x->second : x->first);
            if (x->of == PROPER_POLAR) put(s, 0, 0, 0, -x->first);
            const tla_array u = x->of == SVD ? orthonormal(*n + x->more_rows, *n) : v;
            call c = new_call(ctx, &gradients[x->of], converted(rebuilt(u, s, v), type));
            assert_undetermined(slope_in_each_shape(ctx, &c));
            c.invariant = true;
            assert_below("the invariant dA", one_norm(slope_in_each_shape(ctx, &c)), 1e4);
        }
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST(central_differences),
                               TEST(each_gradient_accumulates_alone),
                               TEST(a_missing_seed_is_zero),
                               TEST(a_failure_adds_nothing),
                               TEST(shared_matrix),
                               TEST(ends_of_the_range),
                               TEST(projector_at_equal_eigenvalues),
                               TEST(nearest_isometry_at_equal_singular_values),
                               TEST(low_rank),
                               TEST(small_values_keep_their_terms),
                               TEST(logarithm_of_a_covariance),
                               TEST(equal_values_give_nan),
                               TEST(blurred_values_give_nan)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
