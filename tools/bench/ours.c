#include "ours.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "driver.h"
#include "stopwatch.h"
#include "system.h"
#include "trial.h"

static tla_status orthogonal_polar(tla_context *ctx, const tla_array *const *x) {
    return tla_polar(ctx, x[0], x[1], x[2], x[3], false);
}

static tla_status min_norm_with_cutoff(tla_context *ctx, const tla_array *const *x) {
    return tla_lstsq_min_norm(ctx, x[0], x[1], rank_cutoff(type_of(*x[0])), x[2], x[3], x[4]);
}

check_routine timed_routine(const char *name) {
    check_routine r = *routine_at(routine_named(name));
    if (strcmp(name, "polar") == 0) r.call = orthogonal_polar;
    if (strcmp(name, "min_norm") == 0) r.call = min_norm_with_cutoff;
    return r;
}

// All looking up is done here, before any clock starts.
static void choose_call(ours *o, work w, const char *routine) {
    o->sizes = sizes_of(&o->batch.problem);
    o->routine = timed_routine(routine ? routine : works[w].routine);
    for (int i = 0; o->routine.parameters[i].name; i++)
        o->operands[i] = is_left_out(&o->routine.parameters[i]) ? (tla_array){0} : o->arrays[works[w].operands[i]];
}

void choose_methods(ours *o, methods m) {
    const work w = o->batch.problem.work;
    choose_call(o, w, w == EIGH ? m.eigh : w == SVD ? m.svd : NULL);
}

void run_ours(ours *o) {
    if (o->status == TLA_OK) o->status = call_routine(o->context, &o->routine, o->operands, &o->sizes);
}

static void run_untimed(ours *o, work w) {
    choose_call(o, w, NULL);
    run_ours(o);
}

// Each copy doubles the sample's repeats.
static void upload(ours *o, operand which) {
    const driver *d = driver_of(o->context);
    const size_t sample = operand_bytes(&o->batch, which), total = device_bytes(&o->batch, which);
    void *memory = o->buffers[which] = d->allocate(o->context, total);
    if (which <= B) o->saved[which] = d->allocate(o->context, total);
    d->write(o->context, memory, sample, o->batch.data[which]);
    for (size_t done = sample; done < total; done *= 2)
        d->copy(o->context, memory, memory, done, done < total - done ? done : total - done);
}

static void copy_inputs(const ours *o, void *const *from, void *const *to) {
    for (operand which = A; which <= B; which++)
        if (from[which])
            driver_of(o->context)->copy(o->context, from[which], to[which], 0, device_bytes(&o->batch, which));
}

typedef struct {
    const ours *ours;
    operand first, last;
    bool back;
} interleaving;

static int64_t interleave_part(const void *data, int64_t begin, int64_t end) {
    const interleaving *job = data;
    const batch *b = &job->ours->batch;
    for (operand which = job->first; which <= job->last; which++) {
        const size_t size = entry_bytes(&b->problem, which);
        for (int64_t i = begin; i < end; i++)
            for (size_t at = 0; at < b->stride[which]; at += size) {
                char *dense = (char *)matrix_at(b, which, i) + at;
                char *apart = (char *)job->ours->interleaved[which] + at * (size_t)b->total + (size_t)i * size;
                memcpy(job->back ? dense : apart, job->back ? apart : dense, size);
            }
    }
    return 0;
}

// Copies operands from the batch, where they are checked, to their interleaved places; or `back`.
static void interleave(const ours *o, operand first, operand last, bool back) {
    if (o->batch.problem.interleaved)
        in_parallel(o->batch.total, interleave_part, &(interleaving){o, first, last, back});
}

static tla_array describe(const ours *o, operand which) {
    const problem *p = &o->batch.problem;
    const shape s = operand_shape(p, which);
    const tla_type type = type_in(p, which);
    if (p->interleaved) {
        tla_array a = tla_host_array(o->interleaved[which], type, p->batch, s.rows, s.cols);
        a.batch_stride = 1;
        a.row_stride = p->batch;
        a.col_stride = p->batch * s.rows;
        return a;
    }
    const shape stored = p->column_major ? (shape){s.cols, s.rows} : s;
    const int64_t count = o->ragged_batch ? o->ragged_batch : o->batch.total;
    tla_array a = o->resident ? driver_of(o->context)->array(o->buffers[which], type, count, stored.rows, stored.cols)
                              : tla_host_array(o->batch.data[which], type, count, stored.rows, stored.cols);
    if (o->extents[which]) a = tla_ragged(a, count, o->extents[which]);
    return p->column_major ? tla_transposed(a) : a;
}

static ours with_inputs(tla_context *context, batch b, bool resident) {
    if (resident && b.problem.interleaved) errx(2, "--layout interleaved is for host arrays");
    b.column_major = b.problem.column_major;
    fill_inputs(&b);
    return (ours){.context = context, .resident = resident, .batch = b};
}

ours new_ours(tla_context *context, const problem *p, bool resident) {
    return with_inputs(context, new_batch(p, 0), resident);
}

void make_ready(ours *o) {
    for (operand which = A; which < OPERAND_COUNT; which++) {
        if (o->resident && o->batch.stride[which]) upload(o, which);
        if (o->batch.problem.interleaved) o->interleaved[which] = allocate_pages(operand_bytes(&o->batch, which));
        o->arrays[which] = describe(o, which);
    }
    interleave(o, A, STATUS, false);
    const factor_kind factor = works[o->batch.problem.work].takes;
    if (factor != NO_FACTOR && o->batch.stride[NORM_OF_A]) run_untimed(o, NORM);
    if (factor == LU_FACTOR) run_untimed(o, LU);
    if (factor == CHOLESKY_FACTOR) run_untimed(o, CHOLESKY_LOWER);
    if (factor == QR_FACTOR) run_untimed(o, QR);
    choose_methods(o, (methods){0});
    interleave(o, A, B, true);
    if (o->resident)
        copy_inputs(o, o->buffers, o->saved);
    else
        save_inputs(&o->batch);
}

ours prepare_ours(tla_context *context, const problem *p, bool resident) {
    ours o = with_inputs(context, resident ? new_sample(p) : new_batch(p, 0), resident);
    make_ready(&o);
    return o;
}

void release_ours(ours *o) {
    for (operand which = A; which < OPERAND_COUNT; which++) {
        if (o->buffers[which]) driver_of(o->context)->release(o->buffers[which]);
        if (which <= B && o->saved[which]) driver_of(o->context)->release(o->saved[which]);
        free(o->interleaved[which]);
    }
    free_batch(&o->batch);
}

void restore_ours(const ours *o) {
    if (o->resident)
        copy_inputs(o, o->saved, o->buffers);
    else
        restore_inputs(&o->batch);
    interleave(o, A, B, false);
}

double time_ours(ours *o, clockid_t clock) {
    restore_ours(o);
    const stopwatch s = start_stopwatch(o->context, o->resident, clock);
    run_ours(o);
    return stop_stopwatch(&s, &o->status);
}

// One operand's part of a pass over memory, which takes `share` bytes of it in each step.
typedef struct {
    volatile unsigned char *bytes;
    size_t count, share, done;
    bool writes;
} stream;

// Memory moves by cache lines, so one byte of each costs the traffic of all.
static void advance(stream *s, size_t step) {
    const size_t line = 64, stop = step * s->share < s->count ? step * s->share : s->count;
    volatile unsigned char *const bytes = s->bytes;
    size_t at = s->done;
    if (s->writes)
        for (; at < stop; at += line) bytes[at]++;
    else
        for (; at < stop; at += line) (void)bytes[at];
    s->done = at;
}

typedef struct {
    const batch *batch;
    clockid_t clock;
} memory_pass;

// The operands go side by side, since a core fetches several streams faster than one. A solve only reads its A. Each
// part times itself, as a peer's do, and returns its share of the mean in nanoseconds.
static int64_t touch_part(const void *data, int64_t begin, int64_t end) {
    const memory_pass *pass = data;
    const batch *b = pass->batch;
    const size_t matrices = (size_t)(end - begin), inputs_a_step = 2048;
    const size_t steps = matrices * bytes_of_inputs(&b->problem) / inputs_a_step + 1;
    stream streams[D + 1], *unused = streams;
    for (operand which = A; which <= D; which++) {
        const size_t count = b->stride[which] * matrices;
        if (count)
            *unused++ =
                (stream){matrix_at(b, which, begin), count, count / steps + 1, 0, which == b->answer || which == D};
    }
    const double start = seconds_on(pass->clock);
    for (size_t step = 1; step <= steps; step++)
        for (stream *s = streams; s < unused; s++) advance(s, step);
    return llround(1e9 * (seconds_on(pass->clock) - start) * (double)matrices / (double)b->problem.batch);
}

double time_memory_pass(ours *o, clockid_t clock) {
    restore_ours(o);
    if (!o->resident)
        return 1e-9 * (double)in_parallel(o->batch.problem.batch, touch_part, &(memory_pass){&o->batch, clock});
    const stopwatch s = start_stopwatch(o->context, true, clock);
    copy_inputs(o, o->saved, o->buffers);
    return stop_stopwatch(&s, &o->status);
}

static bool call_failed(const ours *o) {
    if (o->status != TLA_OK) warnx("%s", tla_last_error());
    return o->status != TLA_OK;
}

static void read_operand(const void *side, operand which, size_t offset, size_t bytes, void *to) {
    const ours *o = side;
    driver_of(o->context)->read(o->context, o->buffers[which], offset, bytes, to);
}

bool fetch_results(const ours *o) {
    if (call_failed(o)) return false;
    for (operand which = A; which < OPERAND_COUNT; which++)
        if (o->buffers[which]) read_operand(o, which, 0, operand_bytes(&o->batch, which), o->batch.data[which]);
    return true;
}

bool ours_failed(const ours *o) {
    if (call_failed(o)) return true;
    interleave(o, A, STATUS, true);
    problem whole = o->batch.problem;
    whole.batch = o->batch.total;
    return report_wrong(&whole, "teamla",
                        o->resident ? count_wrong_on_device(&o->batch, read_operand, o) : count_wrong(&o->batch));
}
