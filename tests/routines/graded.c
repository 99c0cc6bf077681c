// The small eigenvalues and singular values of graded matrices, by the default methods.
#include <lapacke.h>
#include <stdlib.h>

#include "comparisons.h"

typedef enum { EIGH, SVD, GENERALIZED } decomposition;

// Ascending. They must be the same without vectors, and each vector must be as small as its value says.
static tla_array values_of(tla_context *ctx, decomposition kind, tla_array a, tla_array b) {
    const tla_array w = new_array(type_of(a), 1, a.cols, 1), alone = new_like(w), info = new_info(1);
    const tla_array u = new_like(a), v = new_like(a);
    for (int vectors = 0; vectors < 2; vectors++) {
        const tla_array *values = vectors ? &w : &alone, *left = vectors ? &u : NULL, *right = vectors ? &v : NULL;
        assert_ok(kind == SVD    ? tla_svd(ctx, &a, values, left, right, &info, TLA_SVD_AUTO)
                  : kind == EIGH ? tla_eigh(ctx, &a, values, right, &info, TLA_EIGH_AUTO)
                                 : tla_eigh_generalized(ctx, &a, &b, values, right, &info, TLA_EIGH_AUTO));
        assert_int_equal((int)get(info, 0, 0, 0) & ~TLA_EIGH_CLOSE, 0);
    }
    assert_same_bits("the values without vectors", alone, w);
    if (kind == EIGH) assert_eigenpairs(a, w, v);
    if (kind == SVD) assert_triplets(a, w, u, v);

    const tla_array both = new_array(TLA_F64, 1, a.cols, 2);
    const tla_array quotients = times(tla_transposed(kind == SVD ? u : v), times(a, v));
    for (int64_t i = 0; i < a.cols; i++) {
        const int64_t place = kind == SVD ? a.cols - 1 - i : i;
        put(both, 0, place, 0, get(w, 0, i, 0));
        put(both, 0, place, 1, get(quotients, 0, i, i));
    }
    return both;
}

static void assert_starts_with(tla_array values, const double *expected, int count) {
    for (int i = 0; i < count; i++)
        for (int j = 0; j < values.cols; j++)
            assert_below(j ? "a vector's error" : "a value's error", fabs(get(values, 0, i, j) / expected[i] - 1),
                         1e-4);
}

static tla_array second_difference(tla_type type, int64_t n) {
    const tla_array k = new_array(type, 1, n, n);
    FOR_ENTRIES (k, m, i, j) put(k, m, i, j, i == j ? 2 : -(i == j + 1 || j == i + 1));
    return k;
}

// A huge entry holds its node still, so the rest are shorter strings.
static void one_penalty_anywhere(tla_context *ctx, tla_type type) {
    const int sizes[] = {17, 26, 41};
    FOR_EACH (n, sizes)
        for (int place = 0; place < *n; place += (*n - 1) / 4)
            for (decomposition kind = EIGH; kind <= SVD; kind++) {
                trying("decomposition %d of n = %d with a penalty at %d", kind, *n, place);
                const tla_array k = second_difference(type, *n);
                put(k, 0, place, place, kind == EIGH ? 1e16 : 1e15);
                const int longer = place > *n - 1 - place ? place : *n - 1 - place;
                const double least = 2 - 2 * cos(acos(-1) / (longer + 1));
                assert_starts_with(values_of(ctx, kind, k, k), &least, 1);
            }
}

// A membrane whose edge is held by penalties, so that its lowest mode is that of the inner grid.
static void penalties_all_round(tla_context *ctx, tla_type type) {
    const int sides[] = {5, 9};
    const double penalties[] = {1e16, 1e30};
    FOR_EACH (side, sides)
        FOR_EACH (penalty, penalties) {
            const tla_array k = new_array(type, 1, (int64_t)*side * *side, (int64_t)*side * *side);
            FOR_ENTRIES (k, m, i, j) {
                const int64_t x = i % *side, y = i / *side, distance = llabs(x - j % *side) + llabs(y - j / *side);
                const bool on_edge = x % (*side - 1) == 0 || y % (*side - 1) == 0;
                put(k, m, i, j, i != j ? -(distance == 1) : on_edge ? *penalty : 4);
            }
            const double least = 4 - 4 * cos(acos(-1) / (*side - 1));
            for (decomposition kind = EIGH; kind <= SVD; kind++)
                assert_starts_with(values_of(ctx, kind, k, k), &least, 1);
        }
}

static void one_variable_in_other_units(tla_context *ctx, tla_type type) {
    const tla_array k = second_difference(type, 17);
    FOR_ENTRIES (k, m, i, j) put(k, m, i, j, ldexp(get(k, m, i, j), 10 * ((i == 0) + (j == 0))));
    for (decomposition kind = EIGH; kind <= SVD; kind++)
        assert_starts_with(values_of(ctx, kind, k, k), (const double[]){0.030484, 0.12205, 0.274182}, 3);
}

static void one_mass_near_zero(tla_context *ctx, tla_type type) {
    const tla_array masses = identity(type, 20);
    put(masses, 0, 0, 0, 0x1p-56);
    assert_starts_with(values_of(ctx, GENERALIZED, second_difference(type, 20), masses),
                       (const double[]){0.0223848, 0.0895406}, 2);
}

static void a_diagonal_is_exact(tla_context *ctx, tla_type type) {
    const tla_array a = zeros(type, 1, 40, 40);
    for (int i = 0; i < 40; i++) put(a, 0, i, i, pow(10, -i));
    if (!keeps_same_bits(ctx, type)) skip();  // the last are subnormal in float
    for (decomposition kind = EIGH; kind <= SVD; kind++) {
        const tla_array values = values_of(ctx, kind, a, a);
        for (int i = 0; i < 40; i++) assert_true(get(values, 0, 39 - i, 0) == get(a, 0, i, i));
    }
}

typedef enum { DENSE, TRIDIAGONAL_BAND, SEPARATE_BLOCKS } pattern;
typedef enum { FALLING, RISING, SHUFFLED, FIRST_HEAVY, MIDDLE_HEAVY, LAST_HEAVY, PENALTY, BY_BLOCKS, GRADINGS } grading;
enum { BLOCK = 7 };

// From 0 for the heaviest row to 1 for the lightest.
static double depth_of(grading how, int i, int n) {
    switch (how) {
    case FALLING: return (double)i / (n - 1);
    case RISING: return 1 - (double)i / (n - 1);
    case SHUFFLED: return (random_uniform() + 1) / 2;
    case FIRST_HEAVY: return i != 0;
    case MIDDLE_HEAVY: return i != n / 2;
    case LAST_HEAVY: return i != n - 1;
    case BY_BLOCKS: return i / BLOCK % 2;
    default: return 1;
    }
}

// Powers of two, whose squares span so many bits.
static tla_array units_for(grading how, int n, int bits) {
    const tla_array d = zeros(TLA_F64, 1, n, n);
    for (int i = 0; i < n; i++) put(d, 0, i, i, ldexp(1, (int)(-depth_of(how, i, n) * bits / 2)));
    return d;
}

static tla_array well_conditioned(tla_type type, pattern shape, int n) {
    const tla_array h = random_spd(type, 1, n);
    FOR_ENTRIES (h, m, i, j) {
        if (shape == TRIDIAGONAL_BAND && i != j) put(h, m, i, j, (i == j + 1 || j == i + 1) * -n / 3.0);
        if (shape == SEPARATE_BLOCKS && i / BLOCK != j / BLOCK) put(h, m, i, j, 0);
    }
    return h;
}

// A positive definite matrix's eigenvalues, by LAPACK's preconditioned Jacobi method, which no grading harms.
static tla_array true_values(tla_array a) {
    const int n = (int)a.rows;
    const tla_array copy = converted(a, TLA_F64), s = new_array(TLA_F64, 1, n, 1), ascending = new_like(s);
    double statistics[7], unused = 0;
    int counts[3];
    assert_int_equal(LAPACKE_dgejsv(LAPACK_COL_MAJOR, 'F', 'N', 'N', 'N', 'N', 'N', n, n, copy.data, n, s.data, &unused,
                                    1, &unused, 1, statistics, counts),
                     0);
    for (int i = 0; i < n; i++) put(ascending, 0, i, 0, get(s, 0, n - 1 - i, 0) * statistics[0] / statistics[1]);
    return ascending;
}

// Without vectors, where LAPACK is at its most accurate.
static tla_array values_by_lapack(decomposition kind, tla_array a, tla_array b) {
    const int n = (int)a.rows, order = LAPACK_COL_MAJOR;
    const tla_array w = new_array(type_of(a), 1, n, 1), ascending = new_like(w);
    void *x = copy_of(a).data, *y = copy_of(b).data;
    if (type_of(a) == TLA_F32)
        assert_int_equal(kind == SVD    ? LAPACKE_sgesdd(order, 'N', n, n, x, n, w.data, NULL, 1, NULL, 1)
                         : kind == EIGH ? LAPACKE_ssyevd(order, 'N', 'L', n, x, n, w.data)
                                        : LAPACKE_ssygvd(order, 1, 'N', 'L', n, x, n, y, n, w.data),
                         0);
    else
        assert_int_equal(kind == SVD    ? LAPACKE_dgesdd(order, 'N', n, n, x, n, w.data, NULL, 1, NULL, 1)
                         : kind == EIGH ? LAPACKE_dsyevd(order, 'N', 'L', n, x, n, w.data)
                                        : LAPACKE_dsygvd(order, 1, 'N', 'L', n, x, n, y, n, w.data),
                         0);
    for (int i = 0; i < n; i++) put(ascending, 0, i, 0, get(w, 0, kind == SVD ? n - 1 - i : i, 0));
    return ascending;
}

// The decimal digits that the worst value has lost, beyond the n roundings that any method may commit.
static double digits_lost(tla_type type, tla_array values, tla_array truth) {
    double worst = (double)truth.rows * epsilon_of(type);
    FOR_ENTRIES (values, m, i, j) {
        const double error = fabs(get(values, m, i, j) / get(truth, m, i, 0) - 1);
        if (!(error <= worst)) worst = error;
    }
    return log10(worst / (double)truth.rows / epsilon_of(type));
}

// Either side's errors vary by digits from one matrix to the next, so their means are compared.
static void compare_with_lapack(tla_context *ctx, tla_type type, decomposition kind, pattern shape, grading how) {
    const int sizes[] = {17, 23, 25, 29, 38, SANITIZED ? 19 : 67}, bits = type == TLA_F32 ? 24 : 56;
    double ours = 0, theirs = 0;
    FOR_EACH (n, sizes) {
        const tla_array h = well_conditioned(type, shape, *n), d = units_for(how, *n, bits),
                        masses = identity(type, *n);
        const int64_t penalised = random_below(*n);
        if (how == PENALTY) put(h, 0, penalised, penalised, ldexp(*n, bits));
        for (int i = 0; i < *n; i++) put(masses, 0, i, i, pow(get(d, 0, i, i), -2));
        const tla_array graded = converted(times(d, times(h, d)), type), a = kind == GENERALIZED ? h : graded;
        const tla_array truth = true_values(graded);
        ours += digits_lost(type, values_of(ctx, kind, a, masses), truth);
        theirs += digits_lost(type, values_by_lapack(kind, a, masses), truth);
        release_arrays();
    }
    const double count = (int)COUNT(sizes);
    assert_below("the digits lost", ours / count, theirs / count + 1);
    if (shape == DENSE && how != BY_BLOCKS)
        assert_below("the digits lost, in any order", ours / count, -log10(epsilon_of(type)) / 3);
    if (shape == TRIDIAGONAL_BAND && kind != SVD) assert_below("the digits lost, with no reduction", ours / count, 0.5);
}

static void as_accurate_as_lapack(tla_context *ctx, tla_type type) {
    for (decomposition kind = EIGH; kind <= GENERALIZED; kind++)
        for (pattern shape = DENSE; shape <= SEPARATE_BLOCKS; shape++)
            for (grading how = FALLING; how < GRADINGS; how++) {
                trying("decomposition %d of pattern %d with grading %d", kind, shape, how);
                compare_with_lapack(ctx, type, kind, shape, how);
            }
}

// Neighbours may differ by most of the range, so that squares and bulges underflow.
static void converges_on_any_scales(tla_context *ctx, tla_type type) {
    const int top = ilogb(largest_of(type)) - 8;
    if (!keeps_same_bits(ctx, type)) skip();
    for (int draw = 0; draw < 200; draw++) {
        trying("matrix %d", draw);
        const tla_array a = zeros(type, 1, 19, 19);
        for (int i = 0; i < a.rows; i++)
            for (int j = i; j < a.cols && (j <= i + 1 || draw % 4 == 0); j++) {
                const double x = ldexp(random_uniform(), top - (int)random_below(2 * top));
                put(a, 0, i, j, i == j && draw % 3 == 0 ? 0 : x);
                put(a, 0, j, i, get(a, 0, i, j));
            }
        values_of(ctx, draw % 2 ? SVD : EIGH, a, a);
        release_arrays();
    }
}

// A = QD has the factors Q and D, also above the size up to which polar takes Jacobi's method.
static void polar_of_graded_columns(tla_context *ctx, tla_type type) {
    const int n = 41;
    const tla_array q = latms(TLA_F64, n, n, (latms_recipe){'N', GEOMETRIC, 1, 1, n - 1, n - 1});
    const tla_array d = units_for(SHUFFLED, n, 60), a = converted(times(q, d), type);
    const tla_array r = new_like(a), h = new_like(a), info = new_info(1);
    assert_ok(tla_polar(ctx, &a, &r, &h, &info, 0));
    assert_all("info", info, 0);
    assert_close("R", r, q, 1e4 * epsilon_of(type));
    for (int i = 0; i < n; i++)
        assert_below("H's error", fabs(get(h, 0, i, i) / get(d, 0, i, i) - 1), 1e4 * epsilon_of(type));
}

static void same_bits_in_each_shape(tla_context *ctx, tla_type type) {
    const launch launches[] = {team_launch, shared_launch};
    const char *const names[] = {"eigh_tridiagonal", "eigh_values", "generalized_tridiagonal", "svd_bidiagonal"};
    FOR_EACH (name, names)
        compare_launches(ctx, graded_problem(routine_named(*name), type, (problem_size){5, 80, 67, 1}), launches,
                         COUNT(launches));
}

int main(int argc, char **argv) {
    const test_case cases[] = {
        TEST(one_penalty_anywhere),    TEST(penalties_all_round),     TEST(one_variable_in_other_units),
        TEST(one_mass_near_zero),      TEST(a_diagonal_is_exact),     TEST(as_accurate_as_lapack),
        TEST(converges_on_any_scales), TEST(polar_of_graded_columns), TEST(same_bits_in_each_shape)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
