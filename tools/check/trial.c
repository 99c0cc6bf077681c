#include "trial.h"

#include <err.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "registration.h"

#define FOR_OUTPUTS(t, i)                          \
    for (int(i) = 0; (i) < MOST_PARAMETERS; (i)++) \
        if ((t)->routine->parameters[i].role & OUT)

tla_status call_routine(tla_context *ctx, const check_routine *r, const tla_array *operands) {
    const tla_array *given[MOST_PARAMETERS];
    for (int i = 0; i < MOST_PARAMETERS; i++) given[i] = operands[i].type ? &operands[i] : NULL;
    return r->call(ctx, given);
}

// Frees `from`.
static tla_array with_columns(tla_array from, int cols) {
    const tla_array to = dense_zeros(type_of(&from), from.batch, from.rows, cols);
    for (int m = 0; m < to.batch; m++)
        for (int i = 0; i < to.rows; i++)
            for (int j = 0; j < cols; j++) dense_set(&to, m, i, j, dense_get(&from, m, i, j % from.cols));
    free(from.data);
    return to;
}

// NOLINTBEGIN(misc-no-recursion): a routine's input may be another's output
static tla_array copy_of_output(const check_problem *p, const char *routine, const char *output) {
    const trial earlier = new_trial(routine_at(routine_named(routine)), p);
    if (call_routine(p->host, earlier.routine, earlier.at)) errx(EXIT_FAILURE, "%s", tla_last_error());
    const tla_array *made = &earlier.at[parameter_named(earlier.routine, output)];
    const tla_array copy = dense_copy(made, type_of(made));
    free_trial(&earlier);
    return copy;
}

tla_array copy_of_source(const check_problem *p, const char *source) {
    char name[64], output[64];
    const bool is_output = sscanf(source, "%63[^:']:%63[^'*]", name, output) == 2;
    const tla_array *input = is_output ? NULL : problem_input(p, name);
    const tla_array copy = input ? dense_copy(input, type_of(input)) : copy_of_output(p, name, output);
    if (strchr(source, '*')) return with_columns(copy, p->size.k);
    return strchr(source, '\'') ? tla_transposed(copy) : copy;
}

// What an output holds before a routine adds into it: small, so that it hides none of the routine's error.
static double start_value(int matrix, int row, int col) { return ((matrix + 7 * row + 3 * col) % 17 - 8) / 1024.0; }

static tla_array new_output(const check_problem *p, unsigned role, int64_t rows, int64_t cols) {
    const tla_array a = dense_zeros(role & INTEGERS ? TLA_I32 : p->type, p->size.batch, rows, cols);
    const double unwritten = role & INTEGERS ? -1 : NAN;
    for (int m = 0; m < a.batch; m++)
        for (int i = 0; i < a.rows; i++)
            for (int j = 0; j < a.cols; j++) dense_set(&a, m, i, j, role & IN ? start_value(m, i, j) : unwritten);
    return a;
}

trial new_trial(const check_routine *r, const check_problem *p) {
    trial t = {.routine = r, .problem = p};
    int64_t sizes[CHAR_MAX] = {['1'] = 1, ['3'] = 3};  // by their letters, as the inputs have them
    for (int i = 0; i < MOST_PARAMETERS; i++) {
        const parameter *input = &r->parameters[i];
        if (!input->source) continue;
        t.at[i] = copy_of_source(p, input->source);
        sizes[(int)input->shape[0]] = t.at[i].rows;
        sizes[(int)input->shape[1]] = t.at[i].cols;
    }
    FOR_OUTPUTS(&t, i) {
        const parameter *output = &r->parameters[i];
        if (!output->source)
            t.at[i] = new_output(p, output->role, sizes[(int)output->shape[0]], sizes[(int)output->shape[1]]);
    }
    return t;
}
// NOLINTEND(misc-no-recursion)

void free_trial(const trial *t) {
    for (int i = 0; i < MOST_PARAMETERS; i++) free(t->at[i].data);
}

wide input(const answer *r, const char *source) {
    const tla_array copy = copy_of_source(r->p, source);
    const wide widened = widen(r->pool, &copy, r->matrix);
    free(copy.data);
    return widened;
}

bool reports_failure(const trial *t) {
    for (int i = 0; i < MOST_PARAMETERS; i++)
        for (int m = 0; m < t->at[i].batch && t->routine->parameters[i].role & INFO; m++)
            if ((int)dense_get(&t->at[i], m, 0, 0) & ~t->routine->notes) return true;
    return false;
}

static answer answer_for(const trial *t, int matrix, wide_pool *pool) {
    answer r = {.p = t->problem, .matrix = matrix, .pool = pool};
    wide *out = r.out;
    FOR_OUTPUTS(t, i) {
        const parameter *output = &t->routine->parameters[i];
        *out = widen(pool, &t->at[i], matrix);
        for (int row = 0; row < out->rows && output->role & IN && !output->source; row++)
            for (int col = 0; col < out->cols; col++) *at(*out, row, col) -= start_value(matrix, row, col);
        out++;
    }
    return r;
}

double residual_ratio(const trial *t) {
    wide_pool pool = {0};
    long double worst = 0;
    for (int m = 0; m < t->problem->size.batch; m++) {
        const answer r = answer_for(t, m, &pool);
        worst = worse(worst, t->routine->residual(&r));
        drain(&pool);
    }
    return (double)(worst / (epsilon_of(t->problem->type) / 2));
}

double share_of_bound(const trial *t, const trial *reference) {
    const check_problem *p = t->problem;
    wide_pool pool = {0};
    long double worst = 0;
    for (int m = 0; m < p->size.batch; m++) {
        const answer r = {.p = p, .matrix = m, .pool = &pool};
        FOR_OUTPUTS(t, i) {
            if (t->at[i].type == TLA_I32) continue;  // a wrong pivot shows in the factor
            const wide expected = widen(&pool, &reference->at[i], m);
            const long double bound = t->routine->bound ? t->routine->bound(&r) : 50 * p->size.n * largest(expected);
            worst = worse(worst, relative(largest(minus(widen(&pool, &t->at[i], m), expected)), bound));
        }
        drain(&pool);
    }
    return (double)(worst / epsilon_of(p->type));
}

static int64_t entries_of(const tla_array *a) { return a->batch * a->rows * a->cols; }

// Bytes may differ in a NaN, whose sign and payload the hash leaves out.
bool identical_bits(const trial *t, const trial *reference) {
    FOR_OUTPUTS(t, i) {
        const tla_array *a = &t->at[i];
        if (memcmp(a->data, reference->at[i].data, (size_t)entries_of(a) * element_bytes(type_of(a))) != 0)
            return hash_of_bits(t) == hash_of_bits(reference);
    }
    return true;
}

// FNV-1a. A NaN's sign and payload are not promised, so its bytes count as ones.
uint64_t hash_of_bits(const trial *t) {
    uint64_t hash = 0xCBF29CE484222325U;
    FOR_OUTPUTS(t, i) {
        const tla_array *a = &t->at[i];
        const unsigned char *bytes = a->data;
        for (int64_t entry = 0; entry < entries_of(a); entry++) {
            const unsigned ones = isnan(dense_get(a, 0, 0, entry)) ? 0xFF : 0;  // an output is dense
            for (size_t b = 0; b < element_bytes(type_of(a)); b++) hash = (hash ^ (*bytes++ | ones)) * 0x100000001B3U;
        }
    }
    return hash;
}
