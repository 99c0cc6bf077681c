// A ragged batch against uniform ones.
#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "modes.h"
#include "ours.h"
#include "stopwatch.h"
#include "system.h"

static const double most_slowdown = 1.3;
enum { USUAL_ROUNDS = 7 };

// Square matrices of each n from `smallest` to `largest`, in steps, `each` of each size and shuffled.
typedef struct {
    int smallest, largest, step, each;
} mix;

static const mix mixes[] = {{2, 8, 1, 20000}, {9, 32, 1, 400}, {5, 60, 1, 72}, {20, 570, 10, 1}};
static const work ragged_works[] = {LU, LU_SOLVE, SOLVE, CHOLESKY_LOWER, QR, EIGH, MATMUL};

typedef struct {
    int sizes, each;
    ours *uniform;  // one for each size
    int *order;     // for each place in the ragged batch: `each` times its size's number, plus its place in that
    ours ragged;
    tla_extent *extents[OPERAND_COUNT];
} race;

// Lays the matrices end to end, as one long row of the ragged side's batch.
static void lay_out(race *r, operand which) {
    const int64_t count = (int64_t)r->sizes * r->each;
    batch *all = &r->ragged.batch;
    tla_extent *extents = allocate_pages((size_t)count * sizeof *extents);
    int64_t end = 0;
    for (int64_t i = 0; i < count; i++) {
        const shape s = r->uniform[r->order[i] / r->each].batch.shapes[which];
        const shape stored = all->column_major ? (shape){s.cols, s.rows} : s;
        extents[i] = (tla_extent){end, stored.rows, stored.cols, stored.cols};
        end += (int64_t)s.rows * s.cols;
    }
    r->ragged.extents[which] = r->extents[which] = extents;
    all->stride[which] = (size_t)end * entry_bytes(&all->problem, which);
    all->data[which] = memset(allocate_pages(all->stride[which]), 0, all->stride[which]);
}

// Copies an operand's matrices to the ragged side, or counts those that differ there.
static int64_t visit(const race *r, operand which, bool copy) {
    const batch *all = &r->ragged.batch;
    int64_t different = 0;
    for (int64_t i = 0; i < r->ragged.ragged_batch; i++) {
        const batch *own = &r->uniform[r->order[i] / r->each].batch;
        const void *uniform = matrix_at(own, which, r->order[i] % r->each);
        char *ragged =
            (char *)all->data[which] + (size_t)r->extents[which][i].offset * entry_bytes(&all->problem, which);
        if (copy) memcpy(ragged, uniform, own->stride[which]);
        different += memcmp(ragged, uniform, own->stride[which]) != 0;
    }
    return different;
}

static race prepare_race(const bench *b, problem p, mix m) {
    race r = {.sizes = (m.largest - m.smallest) / m.step + 1, .each = m.each};
    r.uniform = allocate_pages((size_t)r.sizes * sizeof *r.uniform);
    r.order = random_permutation(&(uint64_t){0}, r.sizes * m.each);
    p.batch = m.each;
    for (int i = 0; i < r.sizes; i++) {
        p.m = p.n = m.smallest + i * m.step;
        r.uniform[i] = new_ours(b->context, &p, b->resident);
    }
    p.batch = 1;
    r.ragged = (ours){.context = b->context, .resident = b->resident, .ragged_batch = (int64_t)r.sizes * m.each};
    r.ragged.batch = (batch){.problem = p, .total = 1, .column_major = p.column_major};
    for (operand which = A; which < OPERAND_COUNT; which++) lay_out(&r, which);
    r.ragged.extents[STATUS] = NULL;  // a plain array serves
    visit(&r, A, true);
    visit(&r, B, true);
    for (int i = 0; i < r.sizes; i++) make_ready(&r.uniform[i]);
    make_ready(&r.ragged);
    return r;
}

// All inputs are restored first, so that the caches are as cold as for the ragged batch.
static double time_uniform(const race *r, clockid_t clock) {
    for (int i = 0; i < r->sizes; i++) restore_ours(&r->uniform[i]);
    const stopwatch s = start_stopwatch(r->ragged.context, r->ragged.resident, clock);
    for (int i = 0; i < r->sizes; i++) run_ours(&r->uniform[i]);
    return stop_stopwatch(&s, &r->uniform[0].status);
}

static bool race_failed(const race *r) {
    bool failed = !fetch_results(&r->ragged);
    for (int i = 0; i < r->sizes && !failed; i++) failed = ours_failed(&r->uniform[i]);
    int64_t different = 0;
    for (operand which = A; which < OPERAND_COUNT && !failed; which++) different += visit(r, which, false);
    if (different) warnx("a ragged batch has other bits than its matrices in uniform ones");
    return failed || different;
}

static void release_race(race *r) {
    for (int i = 0; i < r->sizes; i++) release_ours(&r->uniform[i]);
    release_ours(&r->ragged);
    for (operand which = A; which < OPERAND_COUNT; which++) free(r->extents[which]);
    free(r->uniform);
    free(r->order);
}

static void run_race(const bench *b, problem p, mix m, report *to) {
    if (p.work == EIGH) m = m.each > 1 ? (mix){m.smallest, m.largest, 1, m.each / 4} : (mix){20, 200, 5, 1};  // slow
    if (b->options->batch) m.each = b->options->batch;
    race r = prepare_race(b, p, m);
    measurement times = {.seconds = INFINITY, .peer_seconds = INFINITY};
    for (int round = 0; round <= (b->options->repeats ? b->options->repeats : USUAL_ROUNDS); round++) {
        times.seconds = fmin(times.seconds, time_ours(&r.ragged, b->clock));
        times.peer_seconds = fmin(times.peer_seconds, time_uniform(&r, b->clock));
    }
    times.failed = race_failed(&r);
    double flops = 0;
    for (int i = 0; i < r.sizes; i++) flops += problem_flops(&r.uniform[i].batch.problem);
    p.m = p.n = r.uniform[r.sizes - 1].batch.problem.n;
    p.batch = r.ragged.ragged_batch;
    snprintf(times.peer_variant.text, sizeof times.peer_variant.text, "ragged, from n = %d, against %d uniform batches",
             m.smallest, r.sizes);
    report_own_race(to, &p, &times, flops, 1 / most_slowdown);
    release_race(&r);
}

void measure_ragged(const bench *b, report *r) {
    const options *o = b->options;
    for (int f64 = o->f64; f64 >= !o->f32; f64--)
        for (int columns = !o->row_major; columns <= o->column_major; columns++)
            for (const work *w = ragged_works; w < ragged_works + sizeof ragged_works / sizeof *w; w++)
                for (const mix *m = mixes; m < mixes + sizeof mixes / sizeof *m; m++)
                    run_race(b, (problem){*w, f64, .k = works[*w].solves, .column_major = columns}, *m, r);
}
