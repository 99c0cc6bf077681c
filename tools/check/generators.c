#include "generators.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

int *random_permutation(uint64_t *state, int count) {
    int *order = allocate(count, sizeof *order);
    for (int i = 0; i < count; i++) {
        const int64_t other = next_below(state, i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    return order;
}

static void add_to_diagonal(const tla_array *a, double added) {
    for (int64_t m = 0; m < a->batch; m++)
        for (int64_t i = 0; i < a->rows && i < a->cols; i++)
            dense_set_complex(a, m, i, i, dense_get_complex(a, m, i, i) + added);
}

void make_symmetric(const tla_array *a, double added) {
    FOR_ENTRIES (*a, m, i, j)
        if (i >= j) dense_set_complex(a, m, i, j, i > j ? conj(dense_get_complex(a, m, j, i)) : dense_get(a, m, i, i));
    add_to_diagonal(a, added);
}

static void shuffle_rows(const tla_array *a, uint64_t *state) {
    for (int64_t m = 0; m < a->batch; m++)
        for (int64_t i = 1; i < a->rows; i++) {
            const int64_t other = next_below(state, i + 1);
            for (int64_t j = 0; j < a->cols; j++) {
                const double complex kept = dense_get_complex(a, m, i, j);
                dense_set_complex(a, m, i, j, dense_get_complex(a, m, other, j));
                dense_set_complex(a, m, other, j, kept);
            }
        }
}

int64_t rank_of_kind(matrix_kind kind, int64_t rows, int64_t cols) {
    const int64_t full = rows < cols ? rows : cols;
    return kind == HALF_RANK ? (full + 1) / 2 : full;
}

void fill_random(const tla_array *a, matrix_kind kind, uint64_t *state) {
    FOR_PARTS (*a, part) {
        const tla_array reals = dense_part(*a, part);
        FOR_ENTRIES (reals, m, i, j) dense_set(&reals, m, i, j, next_uniform(state));
    }
    // The random part's 2-norm is near 1.15 sqrt(parts n). By itself, one of a million tiny matrices may be singular.
    const double dominant = 2 * sqrt(parts_of(type_of(*a)) * (double)(a->rows > a->cols ? a->rows : a->cols)) + 1;
    if (kind == SYMMETRIC || kind == POSITIVE_DEFINITE) make_symmetric(a, kind == SYMMETRIC ? 0 : dominant);
    if (kind == GENERAL || kind == HALF_RANK) {
        add_to_diagonal(a, dominant);
        shuffle_rows(a, state);
    }
    if (kind != HALF_RANK) return;
    const int64_t rank = rank_of_kind(kind, a->rows, a->cols);
    FOR_ENTRIES (*a, m, i, j) dense_set_complex(a, m, i, j, dense_get_complex(a, m, i, j % rank));
}

// The check's problems

// Each part of an entry is an integer over 2^bits, and below 4, so it converts exactly.
typedef struct {
    uint64_t state;
    tla_type type;
    int batch, bits;
    int condition_bits;  // log2 of the condition number, roughly; 0 for a well-conditioned matrix
} generator;

static int ceil_log2(int x) {
    int bits = 0;
    while (1 << bits < x) bits++;
    return bits;
}

static double value_of(const generator *g, int64_t integer) {
    return (double)integer / (double)((int64_t)1 << g->bits);
}

typedef struct {
    int64_t re, im;
} integer;

static integer random_integer(generator *g, int bits) {
    const int64_t re = next_integer(&g->state, bits);
    return (integer){re, is_complex(g->type) ? next_integer(&g->state, bits) : 0};
}

static integer *random_integers(generator *g, int count, int bits) {
    integer *integers = allocate(count, sizeof *integers);
    for (int i = 0; i < count; i++) integers[i] = random_integer(g, bits);
    return integers;
}

static integer divided(integer x, int64_t divisor) { return (integer){x.re / divisor, x.im / divisor}; }

// x, times (3 + 4i) / 5 or (4 - 3i) / 5 if it is to be complex.
static integer turned(generator *g, int64_t x) {
    if (!is_complex(g->type)) return (integer){x, 0};
    return next_below(&g->state, 2) ? (integer){x / 5 * 3, x / 5 * 4} : (integer){x / 5 * 4, x / 5 * -3};
}

// Frees the entries.
static void store(const generator *g, integer *entries, const tla_array *a, int matrix) {
    for (int i = 0; i < a->rows; i++)
        for (int j = 0; j < a->cols; j++) {
            const integer x = entries[i * a->cols + j];
            dense_set_complex(a, matrix, i, j, CMPLX(value_of(g, x.re), value_of(g, x.im)));
        }
    free(entries);
}

static tla_array uniform_matrices(generator *g, int rows, int cols) {
    const tla_array a = dense_zeros(g->type, g->batch, rows, cols);
    for (int m = 0; m < g->batch; m++) store(g, random_integers(g, rows * cols, g->bits), &a, m);
    return a;
}

// Small random entries and one large one in each column: on the diagonal if `definite`, else in a random row. The
// large ones are evenly spaced from 1 to 1.5, which keeps the eigenvalues apart.
static integer *well_conditioned(generator *g, int rows, int cols, bool definite) {
    const int64_t one = (int64_t)1 << g->bits;
    integer *entries = random_integers(g, rows * cols, g->bits - 2 - ceil_log2(rows) / (definite ? 1 : 2));
    int *order = random_permutation(&g->state, rows);
    for (int j = 0; j < cols; j++) {
        const int64_t large = one + one / 2 / rows * order[j];
        if (definite)
            entries[j * cols + j].re = large;
        else
            entries[order[j] * cols + j] = turned(g, next_below(&g->state, 2) ? large : -large);
    }
    free(order);
    return entries;
}

// Shrinks the matrix and adds one of half its rank, which is positive semidefinite if `definite`.
static void make_ill_conditioned(generator *g, integer *entries, int rows, int cols, bool definite) {
    const int rank = cols / 2, factor_bits = (g->bits - ceil_log2(parts_of(g->type) * rank)) / 2;
    integer *factors = random_integers(g, (rows + cols) * rank, factor_bits);
    const integer *right = definite ? factors : factors + rows * rank;
    for (int i = 0; i < rows && rank > 0; i++)
        for (int j = 0; j < cols; j++) {
            integer sum = divided(entries[i * cols + j], (int64_t)1 << g->condition_bits);
            for (int k = 0; k < rank; k++) {
                const integer x = factors[i * rank + k], y = right[j * rank + k];
                sum.re += x.re * y.re + x.im * y.im;
                sum.im += x.im * y.re - x.re * y.im;
            }
            entries[i * cols + j] = sum;
        }
    free(factors);
}

static tla_array conditioned_matrices(generator *g, int rows, int cols, bool definite) {
    const tla_array a = dense_zeros(g->type, g->batch, rows, cols);
    for (int m = 0; m < g->batch; m++) {
        integer *entries = well_conditioned(g, rows, cols, definite);
        if (g->condition_bits) make_ill_conditioned(g, entries, rows, cols, definite);
        store(g, entries, &a, m);
    }
    return a;
}

// With all of the condition's bits, some square matrices have a column that least squares reports as dependent.
static tla_array independent_columns(generator *g, int rows, int cols) {
    const int bits = g->condition_bits;
    g->condition_bits = bits * 2 / 3;
    const tla_array a = conditioned_matrices(g, rows, cols, false);
    g->condition_bits = bits;
    return a;
}

// Of every three large entries on the diagonal, two move off it as a symmetric pair, and the third takes either sign.
static void make_indefinite(generator *g, integer *entries, int n) {
    int *order = random_permutation(&g->state, n);
    for (int i = 0; i < n; i += 3) {
        entries[order[i] * (n + 1)].re *= next_below(&g->state, 2) ? 1 : -1;
        if (i + 2 >= n) break;
        const int p = order[i + 1], q = order[i + 2];
        const integer off = entries[p * n + q] = turned(g, entries[p * (n + 1)].re);
        entries[q * n + p] = (integer){off.re, -off.im};
        entries[p * (n + 1)].re /= 8;
        entries[q * (n + 1)].re = 0;
    }
    free(order);
}

static tla_array indefinite_matrices(generator *g, int n) {
    const tla_array a = dense_zeros(g->type, g->batch, n, n);
    for (int m = 0; m < g->batch; m++) {
        integer *entries = well_conditioned(g, n, n, true);
        make_indefinite(g, entries, n);
        if (g->condition_bits) make_ill_conditioned(g, entries, n, n, true);
        store(g, entries, &a, m);
    }
    return a;
}

static tla_array row_indices(generator *g, int rows) {
    const tla_array indices = dense_zeros(TLA_I32, g->batch, rows + 3, 1);
    FOR_ENTRIES (indices, m, i, j) dense_set(&indices, m, i, j, (double)next_below(&g->state, rows));
    return indices;
}

static const char *const input_names[PROBLEM_INPUTS] = {"scalar", "general", "definite", "tall",  "b",         "dx",
                                                        "tall_b", "weights", "diagonal", "picks", "indefinite"};

check_problem pose_problem(tla_context *host, tla_type type, check_size size, bool ill_conditioned) {
    check_problem p = {.size = size, .type = type, .ill_conditioned = ill_conditioned, .host = host};
    const int n = size.n, rows = size.rows, k = size.k;
    generator g = {(uint64_t)n, type, size.batch, (real_type(type) == TLA_F64 ? DBL_MANT_DIG : FLT_MANT_DIG) - 2, 0};
    tla_array *input = p.inputs;  // in the order of their names
    *input++ = conditioned_matrices(&g, 1, 1, false);
    if (ill_conditioned) g.condition_bits = real_type(type) == TLA_F64 ? 40 : 15;
    *input++ = conditioned_matrices(&g, n, n, false);
    *input++ = conditioned_matrices(&g, n, n, true);
    *input++ = independent_columns(&g, rows, n);
    *input++ = uniform_matrices(&g, n, k);
    *input++ = uniform_matrices(&g, n, k);
    *input++ = uniform_matrices(&g, rows, k);
    *input++ = uniform_matrices(&g, rows, 1);
    *input++ = uniform_matrices(&g, n, 1);
    *input++ = row_indices(&g, rows);
    *input = indefinite_matrices(&g, n);
    return p;
}

const tla_array *problem_input(const check_problem *p, const char *name) {
    for (int i = 0; i < PROBLEM_INPUTS; i++)
        if (strcmp(input_names[i], name) == 0) return &p->inputs[i];
    errx(EXIT_FAILURE, "a problem has no input named %s", name);
}

void free_problem(const check_problem *p) {
    for (int i = 0; i < PROBLEM_INPUTS; i++) free(p->inputs[i].data);
}
