#include "trial.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// What an output holds before a routine adds into it: small, so that it hides none of the routine's error.
static double start_value(int matrix, int row, int col) { return ((matrix + 7 * row + 3 * col) % 17 - 8) / 1024.0; }

static tla_array new_output(const problem *p, output_shape shape, bool adds) {
    const check_size z = p->size;
    const struct {
        tla_type type;
        int rows, cols;
    } layouts[] = {[N_BY_N] = {p->type, z.n, z.n}, [N_BY_K] = {p->type, z.n, z.k},
                   [N_BY_1] = {p->type, z.n, 1},   [ROWS_BY_N] = {p->type, z.rows, z.n},
                   [SCALAR] = {p->type, 1, 1},     [PIVOTS] = {TLA_I32, z.n, 1},
                   [INFO] = {TLA_I32, 1, 1},       [EIGH_INFO] = {TLA_I32, 1, 1}};
    const tla_array a = dense_zeros(layouts[shape].type, z.batch, layouts[shape].rows, layouts[shape].cols);
    const double unwritten = a.type == TLA_I32 ? -1 : NAN;  // neither can pass
    for (int m = 0; m < a.batch; m++)
        for (int i = 0; i < a.rows; i++)
            for (int j = 0; j < a.cols; j++) dense_set(&a, m, i, j, adds ? start_value(m, i, j) : unwritten);
    return a;
}

tla_status run_trial(trial *t, tla_context *ctx, const routine *r, const problem *p) {
    *t = (trial){.routine = r, .problem = p};
    for (; t->count < MAX_OUTPUTS && r->outputs[t->count] != NO_OUTPUT; t->count++)
        t->out[t->count] = new_output(p, r->outputs[t->count], r->adds);
    return r->call(ctx, p, t->out);
}

void free_trial(const trial *t) {
    for (int i = 0; i < t->count; i++) free(t->out[i].data);
}

bool reports_failure(const trial *t) {
    for (int i = 0; i < t->count; i++) {
        const output_shape shape = t->routine->outputs[i];
        if (shape != INFO && shape != EIGH_INFO) continue;
        for (int m = 0; m < t->out[i].batch; m++) {
            const double info = dense_get(&t->out[i], m, 0, 0);
            if (info != 0 && !(shape == EIGH_INFO && info == TLA_EIGH_CLOSE)) return true;
        }
    }
    return false;
}

double residual_ratio(const trial *t) {
    wide_pool pool = {0};
    long double worst = 0;
    for (int m = 0; m < t->problem->size.batch; m++) {
        answer r = {.p = t->problem, .matrix = m, .pool = &pool};
        for (int i = 0; i < t->count; i++) {
            r.out[i] = widen(&pool, &t->out[i], m);
            for (int row = 0; row < r.out[i].rows && t->routine->adds; row++)
                for (int col = 0; col < r.out[i].cols; col++) *at(r.out[i], row, col) -= start_value(m, row, col);
        }
        worst = worse(worst, t->routine->residual(&r));
        drain(&pool);
    }
    return (double)(worst / (epsilon_of(t->problem->type) / 2));
}

double share_of_bound(const trial *t, const trial *reference) {
    const problem *p = t->problem;
    wide_pool pool = {0};
    long double worst = 0;
    for (int m = 0; m < p->size.batch; m++) {
        const answer r = {.p = p, .matrix = m, .pool = &pool};
        for (int i = 0; i < t->count; i++) {
            if (t->out[i].type == TLA_I32) continue;  // a wrong pivot shows in the factor
            const wide expected = widen(&pool, &reference->out[i], m);
            const long double bound = t->routine->bound ? t->routine->bound(&r) : 50 * p->size.n * largest(expected);
            worst = worse(worst, relative(largest(minus(widen(&pool, &t->out[i], m), expected)), bound));
        }
        drain(&pool);
    }
    return (double)(worst / epsilon_of(p->type));
}

static size_t bytes_of(const tla_array *a) {
    return (size_t)(a->batch * a->rows * a->cols) * element_bytes(type_of(a));
}

bool identical_bits(const trial *t, const trial *reference) {
    for (int i = 0; i < t->count; i++)
        if (memcmp(t->out[i].data, reference->out[i].data, bytes_of(&t->out[i])) != 0) return false;
    return true;
}

// FNV-1a.
uint64_t hash_of_bits(const trial *t) {
    uint64_t hash = 0xCBF29CE484222325U;
    for (int i = 0; i < t->count; i++) {
        const unsigned char *bytes = t->out[i].data;
        for (size_t b = 0, count = bytes_of(&t->out[i]); b < count; b++) hash = (hash ^ bytes[b]) * 0x100000001B3U;
    }
    return hash;
}
