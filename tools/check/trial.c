#include "trial.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "registration.h"

#define FOR_OUTPUTS(t, i)                          \
    for (int(i) = 0; (i) < MOST_PARAMETERS; (i)++) \
        if ((t)->routine->parameters[i].role & OUT)

tla_status call_routine(tla_context *ctx, const check_routine *r, const tla_array *operands,
                        const teamla_sizes *sizes) {
    const tla_array *given[MOST_PARAMETERS];
    for (int i = 0; i < MOST_PARAMETERS; i++) given[i] = operands[i].type ? &operands[i] : NULL;
    return r->call ? r->call(ctx, given) : r->call_with_widths(ctx, given, sizes->r, sizes->m - 1 - sizes->r);
}

tla_array new_operand(const parameter *p, tla_type type, const teamla_sizes *sizes) {
    return dense_zeros(element_type(p->element, type), sizes->batch, p->rows->of(sizes), p->cols->of(sizes));
}

// Frees `from`.
static tla_array with_columns(tla_array from, int cols) {
    const tla_array to = dense_zeros(type_of(from), from.batch, from.rows, cols);
    FOR_ENTRIES (to, m, i, j) dense_set_complex(&to, m, i, j, dense_get_complex(&from, m, i, j % from.cols));
    free(from.data);
    return to;
}

// Likewise.
static tla_array with_type(tla_array from, tla_type type) {
    if (type_of(from) == type) return from;
    const tla_array to = dense_copy(&from, type);
    free(from.data);
    return to;
}

// Likewise. The corners get entries from the other end, which do harm if they are read.
static tla_array in_band_storage(tla_array from, const trial *t, const parameter *p) {
    if (p->place) t->routine->banding->adapt(&from, &t->sizes);
    const tla_array to = new_operand(p, t->problem->type, &t->sizes);
    FOR_ENTRIES (to, m, i, j) {
        const entry_place place = place_of(p, &t->sizes, i, j);
        dense_set_complex(&to, m, i, j,
                          dense_get_complex(&from, m, (place.row % from.rows + from.rows) % from.rows, place.col));
    }
    free(from.data);
    return to;
}

// NOLINTBEGIN(misc-no-recursion): a routine's input may be another's output
static tla_array copy_of_output(const check_problem *p, const check_routine *r, const char *output) {
    const trial earlier = new_trial(r, p);
    if (run_trial(p->host, &earlier)) errx(EXIT_FAILURE, "%s", tla_last_error());
    const tla_array *made = &earlier.at[parameter_named(earlier.routine, output)];
    const tla_array copy = dense_copy(made, type_of(*made));
    free_trial(&earlier);
    return copy;
}

static tla_array copy_of_source(const check_problem *p, const char *source) {
    char name[64], output[64];
    const bool is_output = sscanf(source, "%63[^:']:%63[^'*]", name, output) == 2;
    const tla_array *input = is_output ? NULL : problem_input(p, name);
    const tla_array copy = input ? dense_copy(input, type_of(*input)) : copy_of_output(p, maker_of(source), output);
    if (strchr(source, '*')) return with_columns(copy, p->size.k);
    return strchr(source, '\'') ? tla_transposed(copy) : copy;
}

static tla_array copy_of_input(const trial *t, const parameter *p) {
    const tla_array copy = with_type(copy_of_source(t->problem, p->source), element_type(p->element, t->problem->type));
    return t->routine->banding && !maker_of(p->source) ? in_band_storage(copy, t, p) : copy;
}

// What an output holds before a routine adds into it: small, so that it hides none of the routine's error.
static double complex start_value(int64_t matrix, int64_t row, int64_t col) {
    return CMPLX((matrix + 7 * row + 3 * col) % 17 - 8, (matrix + 2 * row + 5 * col) % 13 - 6) / 1024;
}

static void note_size(teamla_sizes *sizes, const teamla_dimension *d, int64_t size) {
    int64_t *const by_kind[] = {[SIZE_M] = &sizes->m, [SIZE_N] = &sizes->n, [SIZE_K] = &sizes->k, [SIZE_R] = &sizes->r};
    if (d->kind <= SIZE_R) *by_kind[d->kind] = size;
}

trial new_trial(const check_routine *r, const check_problem *p) {
    const check_size size = p->size;
    trial t = {r, p, .sizes = {size.batch, size.n, size.n, size.n, 0}};  // unless an input says otherwise
    if (r->banding) t.sizes = r->banding->sizes((teamla_sizes){size.batch, size.rows, size.n, size.k, 0});
    for (int i = 0; i < MOST_PARAMETERS; i++) {
        const parameter *input = &r->parameters[i];
        if (!input->source) continue;
        t.at[i] = copy_of_input(&t, input);
        note_size(&t.sizes, input->rows, t.at[i].rows);
        note_size(&t.sizes, input->cols, t.at[i].cols);
    }
    FOR_OUTPUTS(&t, index) {
        const parameter *output = &r->parameters[index];
        if (output->source) continue;
        const tla_array a = t.at[index] = new_operand(output, p->type, &t.sizes);
        const double complex unwritten = output->role & INTEGRAL ? -1 : CMPLX(NAN, NAN);
        FOR_ENTRIES (a, m, i, j) dense_set_complex(&a, m, i, j, output->role & IN ? start_value(m, i, j) : unwritten);
    }
    return t;
}
// NOLINTEND(misc-no-recursion)

void free_trial(const trial *t) {
    for (int i = 0; i < MOST_PARAMETERS; i++) free(t->at[i].data);
}

wide input(const answer *r, const char *name) {
    const int index = parameter_named(r->routine, name);
    if (index < 0) errx(EXIT_FAILURE, "%s has no input named %s", r->routine->name, name);
    return r->in[index];
}

wide from_source(const answer *r, const char *source) {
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

// `before` is the same trial without its call.
static answer answer_for(const trial *t, const trial *before, int matrix, wide_pool *pool) {
    answer r = {t->routine, t->problem->type, pool, .sizes = t->sizes, .p = t->problem, .matrix = matrix};
    for (int i = 0; i < MOST_PARAMETERS; i++) r.in[i] = widen(pool, &before->at[i], matrix);
    wide *out = r.out;
    FOR_OUTPUTS(t, i) {
        const parameter *output = &t->routine->parameters[i];
        const wide after = widen(pool, &t->at[i], matrix);
        *out++ = output->role & IN && !output->source ? minus(after, r.in[i]) : after;
    }
    return r;
}

// The matrices whose factors the routine takes; or all zero.
static tla_array copy_of_originals(const trial *t) {
    const check_routine *maker = maker_of(t->routine->parameters[0].source);
    const int a = maker ? parameter_named(maker, maker->banding ? "bands" : "a") : -1;
    return a < 0 ? (tla_array){0} : copy_of_input(t, &maker->parameters[a]);
}

double residual_ratio(const trial *t) {
    const trial before = new_trial(t->routine, t->problem);
    const tla_array originals = copy_of_originals(t);
    wide_pool pool = {.is_complex = is_complex(t->problem->type)};
    long double worst = 0;
    for (int m = 0; m < t->problem->size.batch; m++) {
        answer r = answer_for(t, &before, m, &pool);
        r.original = widen(&pool, &originals, m);
        worst = worse(worst, t->routine->residual(&r));
        drain(&pool);
    }
    free(originals.data);
    free_trial(&before);
    return (double)worst / (epsilon_of(t->problem->type) / 2) / fmax(t->routine->slack, 1);
}

double share_of_bound(const trial *t, const trial *reference) {
    const check_problem *p = t->problem;
    const trial before = new_trial(t->routine, p);
    wide_pool pool = {.is_complex = is_complex(t->problem->type)};
    long double worst = 0;
    for (int m = 0; m < p->size.batch; m++) {
        const answer r = answer_for(reference, &before, m, &pool);
        FOR_OUTPUTS(t, i) {
            if (t->at[i].type == TLA_I32) continue;  // a wrong pivot shows in the factor
            const wide expected = widen(&pool, &reference->at[i], m);
            const long double bound = t->routine->bound ? t->routine->bound(&r) : 50 * p->size.n * largest(expected);
            worst = worse(worst, relative(largest(minus(widen(&pool, &t->at[i], m), expected)), bound));
        }
        drain(&pool);
    }
    free_trial(&before);
    return (double)(worst / epsilon_of(p->type));
}

// Bytes may differ in a NaN, whose sign and payload the hash leaves out.
bool identical_bits(const trial *t, const trial *reference) {
    FOR_OUTPUTS(t, i) {
        const tla_array *a = &t->at[i];
        if (memcmp(a->data, reference->at[i].data, dense_bytes(a)) != 0)
            return hash_of_bits(t) == hash_of_bits(reference);
    }
    return true;
}

// FNV-1a. A NaN's sign and payload are not promised, so its bytes count as ones.
uint64_t hash_of_bits(const trial *t) {
    uint64_t hash = 0xCBF29CE484222325U;
    FOR_OUTPUTS(t, i) {
        const tla_array *a = &t->at[i];  // an output is dense
        const int64_t count = a->batch * a->rows * a->cols * parts_of(type_of(*a));
        const tla_array numbers = tla_host_array(a->data, real_type(a->type), 1, 1, count);
        const unsigned char *bytes = a->data;
        for (int64_t number = 0; number < count; number++) {
            const unsigned ones = isnan(dense_get(&numbers, 0, 0, number)) ? 0xFF : 0;
            for (size_t b = 0; b < element_bytes(type_of(numbers)); b++)
                hash = (hash ^ (*bytes++ | ones)) * 0x100000001B3U;
        }
    }
    return hash;
}
