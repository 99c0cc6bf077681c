// The matrix types of LAPACK's test suite, in its order.
#include "oracle.h"

typedef enum { DIAGONAL, UPPER_TRIANGLE, LOWER_TRIANGLE, DENSE, BANDED, ZERO, IDENTITY, UNIT_LOWER, RANDOM } pattern;
typedef enum { PLAIN, KAPPA_1, KAPPA_2, TINY, HUGE_NORM, ZERO_FIRST, ZERO_LAST, ZERO_MIDDLE } difficulty;
typedef struct {
    pattern entries;
    difficulty twist;
} matrix_type;

static double condition_for(tla_type type, difficulty twist) {
    const double worst = 0.1 / epsilon_of(type);
    if (twist == KAPPA_1) return sqrt(worst);
    return twist == KAPPA_2 ? worst : 2;
}

static double norm_for(difficulty twist, double tiny, double huge) {
    if (twist == TINY) return tiny;
    return twist == HUGE_NORM ? huge : 1;
}

// [I 0; B I] has the condition k when B has the norm (k - 1) / sqrt(k).
static tla_array unit_lower(tla_type type, int64_t n, double condition) {
    const tla_array a = identity(type, n);
    const int64_t half = n / 2;
    const latms_recipe corner = {'N', GEOMETRIC, 2, (condition - 1) / sqrt(condition), n, n};
    if (half > 0) assign(block_of(a, half, 0, n - half, half), latms(type, n - half, half, corner));
    return a;
}

static tla_array uniform_symmetric(tla_type type, int64_t n, double norm) {
    const tla_array a = random_array(type, 1, n, n);
    make_symmetric(&a, 0);
    return scaled(a, norm);
}

// In double, real or complex as `like` is.
static tla_array generate(tla_type like, int64_t m, int64_t n, pattern entries, latms_recipe recipe) {
    const tla_type type = is_complex(like) ? TLA_C128 : TLA_F64;
    switch (entries) {
    case ZERO: return zeros(type, 1, n, n);
    case IDENTITY: return identity(type, n);
    case UNIT_LOWER: return unit_lower(type, n, recipe.condition);
    case RANDOM: return uniform_symmetric(type, n, recipe.norm);
    case BANDED: recipe.below = recipe.above = random_below(n); break;
    default:
        recipe.below = entries == DENSE || entries == LOWER_TRIANGLE ? m - 1 : 0;
        recipe.above = entries == DENSE || entries == UPPER_TRIANGLE ? n - 1 : 0;
    }
    return latms(type, m, n, recipe);
}

// Zeroes the columns that the type asks for, with their rows in a symmetric matrix, and returns the first from 1.
static int64_t zero_columns(tla_array a, difficulty twist, bool symmetric) {
    if (twist < ZERO_FIRST) return 0;
    const int64_t n = a.cols, columns[] = {0, n - 1, n / 2}, first = columns[twist - ZERO_FIRST];
    fill(block_of(a, 0, first, n, twist == ZERO_MIDDLE && !symmetric ? n - first : 1), 0);
    if (symmetric) fill(block_of(a, first, 0, 1, n), 0);
    return first + 1;
}

static typed_batch linear_types(tla_type type, int64_t m, int64_t n, char symmetry, const matrix_type *types,
                                size_t count) {
    const typed_batch batch = {new_array(type, (int64_t)count, m, n), new_info((int64_t)count)};
    const double tiny = 0.25 * least_normal(type) / epsilon_of(type);
    for (int64_t i = 0; i < batch.a.batch; i++) {
        const difficulty twist = types[i].twist;
        const latms_recipe recipe = {symmetry, GEOMETRIC, condition_for(type, twist), norm_for(twist, tiny, 1 / tiny),
                                     0,        0};
        const tla_array a = matrices_of(batch.a, i, 1);
        assign(a, generate(type, m, n, types[i].entries, recipe));
        put(batch.info, i, 0, 0, (double)zero_columns(a, twist, symmetry != 'N'));
    }
    return batch;
}

typed_batch getrf_types(tla_type type, int64_t n) {
    static const matrix_type types[] = {{DIAGONAL, PLAIN},    {UPPER_TRIANGLE, PLAIN}, {LOWER_TRIANGLE, PLAIN},
                                        {DENSE, PLAIN},       {DENSE, ZERO_FIRST},     {DENSE, ZERO_LAST},
                                        {DENSE, ZERO_MIDDLE}, {DENSE, KAPPA_1},        {DENSE, KAPPA_2},
                                        {DENSE, TINY},        {DENSE, HUGE_NORM}};
    return linear_types(type, n, n, 'N', types, COUNT(types));
}

static typed_batch symmetric_types(tla_type type, int64_t n, char symmetry) {
    static const matrix_type types[] = {{DIAGONAL, PLAIN},  {DENSE, PLAIN},       {DENSE, ZERO_FIRST},
                                        {DENSE, ZERO_LAST}, {DENSE, ZERO_MIDDLE}, {DENSE, KAPPA_1},
                                        {DENSE, KAPPA_2},   {DENSE, TINY},        {DENSE, HUGE_NORM}};
    return linear_types(type, n, n, symmetry, types, COUNT(types));
}

typed_batch potrf_types(tla_type type, int64_t n) { return symmetric_types(type, n, 'P'); }
typed_batch sytrf_types(tla_type type, int64_t n) { return symmetric_types(type, n, 'S'); }

tla_array geqrf_types(tla_type type, int64_t m, int64_t n) {
    static const matrix_type types[] = {{DIAGONAL, PLAIN}, {UPPER_TRIANGLE, PLAIN}, {LOWER_TRIANGLE, PLAIN},
                                        {DENSE, PLAIN},    {DENSE, KAPPA_1},        {DENSE, KAPPA_2},
                                        {DENSE, TINY},     {DENSE, HUGE_NORM}};
    return linear_types(type, m, n, 'N', types, COUNT(types)).a;
}

tla_array lower_triangular_types(tla_type type, int64_t n) {
    static const matrix_type types[] = {{DIAGONAL, PLAIN},         {LOWER_TRIANGLE, PLAIN}, {LOWER_TRIANGLE, KAPPA_1},
                                        {LOWER_TRIANGLE, KAPPA_2}, {LOWER_TRIANGLE, TINY},  {LOWER_TRIANGLE, HUGE_NORM},
                                        {IDENTITY, PLAIN},         {UNIT_LOWER, PLAIN},     {UNIT_LOWER, KAPPA_1},
                                        {UNIT_LOWER, KAPPA_2}};
    return linear_types(type, n, n, 'N', types, COUNT(types)).a;
}

tla_array syev_types(tla_type type, int64_t n) {
    static const struct {
        pattern entries;
        spectrum spacing;
        difficulty twist;
    } types[] = {{ZERO, ARITHMETIC, PLAIN},    {IDENTITY, ARITHMETIC, PLAIN},   {DIAGONAL, ARITHMETIC, PLAIN},
                 {DIAGONAL, GEOMETRIC, PLAIN}, {DIAGONAL, CLUSTERED, PLAIN},    {DIAGONAL, ARITHMETIC, HUGE_NORM},
                 {DIAGONAL, ARITHMETIC, TINY}, {DENSE, ARITHMETIC, PLAIN},      {DENSE, GEOMETRIC, PLAIN},
                 {DENSE, CLUSTERED, PLAIN},    {DENSE, ARITHMETIC, HUGE_NORM},  {DENSE, ARITHMETIC, TINY},
                 {RANDOM, ARITHMETIC, PLAIN},  {RANDOM, ARITHMETIC, HUGE_NORM}, {RANDOM, ARITHMETIC, TINY},
                 {BANDED, ARITHMETIC, PLAIN},  {BANDED, ARITHMETIC, HUGE_NORM}, {BANDED, ARITHMETIC, TINY}};
    const tla_array a = new_array(type, COUNT(types), n, n);
    const double ulp = epsilon_of(type);
    const double small = sqrt(least_normal(type)) * (double)n / ulp, large = sqrt(largest_of(type)) * ulp / (double)n;
    for (int64_t i = 0; i < a.batch; i++) {
        const latms_recipe recipe = {'S', types[i].spacing, 1 / ulp, norm_for(types[i].twist, small, large), 0, 0};
        assign(matrices_of(a, i, 1), generate(type, n, n, types[i].entries, recipe));
    }
    return a;
}

// Zero, the identity, evenly spaced singular values at three scales, and beyond LAPACK's list: geometric and clustered
// ones, all equal, half the rank, ones, a row of zeros, and a column twice.
tla_array gesdd_types(tla_type type, int64_t m, int64_t n) {
    const double ulp = epsilon_of(type), tiny = least_normal(type) / ulp;
    const struct {
        spectrum spacing;
        double condition, norm;
    } generated[] = {{ARITHMETIC, 1 / ulp, 1}, {ARITHMETIC, 1 / ulp, tiny}, {ARITHMETIC, 1 / ulp, 1 / tiny},
                     {GEOMETRIC, 1 / ulp, 1},  {CLUSTERED, 1 / ulp, 1},     {GEOMETRIC, 1, 1}};
    const tla_array all = random_array(type, COUNT(generated) + 6, m, n);
    const int64_t rank = ((m < n ? m : n) + 1) / 2;
    int64_t next = 0;
    FOR_EACH (g, generated)
        assign(matrices_of(all, next++, 1),
               latms(type, m, n, (latms_recipe){'N', g->spacing, g->condition, g->norm, m - 1, n - 1}));
    fill(matrices_of(all, next++, 2), 0);
    for (int64_t i = 0; i < m && i < n; i++) put(all, next, i, i, 1);
    assign(matrices_of(all, ++next, 1), times(random_array(type, 1, m, rank), random_array(type, 1, rank, n)));
    fill(matrices_of(all, ++next, 1), 1);
    fill(block_of(matrices_of(all, ++next, 1), m / 2, 0, 1, n), 0);
    next++;
    for (int64_t i = 0; i < m; i++) put_complex(all, next, i, n - 1, get_complex(all, next, i, 0));
    return all;
}
