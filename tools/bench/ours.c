#include "ours.h"

#include <err.h>
#include <string.h>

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
    o->routine = timed_routine(routine ? routine : works[w].routine);
    for (int i = 0; o->routine.parameters[i].name; i++)
        o->operands[i] = is_left_out(&o->routine.parameters[i]) ? (tla_array){0} : o->arrays[works[w].operands[i]];
}

void choose_methods(ours *o, methods m) {
    const work w = o->batch.problem.work;
    choose_call(o, w, w == EIGH ? m.eigh : w == SVD ? m.svd : NULL);
}

void run_ours(ours *o) {
    if (o->status == TLA_OK) o->status = call_routine(o->context, &o->routine, o->operands);
    if (o->status == TLA_OK && o->resident) o->status = tla_finish(o->context);
}

static void run_untimed(ours *o, work w) {
    choose_call(o, w, NULL);
    run_ours(o);
}

static cl_mem upload(const ours *o, operand which) {
    return new_buffer(o->context, operand_bytes(&o->batch, which), o->batch.data[which]);
}

static void copy_inputs(const ours *o, const cl_mem *from, const cl_mem *to) {
    cl_command_queue queue = tla_queue(o->context);
    for (operand which = A; which <= B; which++) {
        const size_t bytes = operand_bytes(&o->batch, which);
        if (bytes == 0) continue;
        must_opencl(clEnqueueCopyBuffer(queue, from[which], to[which], 0, 0, bytes, 0, NULL, NULL), "copy inputs");
    }
    must_opencl(clFinish(queue), "copy inputs");
}

static tla_array describe(const ours *o, operand which) {
    const problem *p = &o->batch.problem;
    const shape s = operand_shape(p, which);
    const tla_type type = type_in(p, which);
    const shape stored = p->column_major ? (shape){s.cols, s.rows} : s;
    const int64_t count = o->ragged_batch ? o->ragged_batch : p->batch;
    tla_array a = o->resident ? tla_device_array(o->buffers[which], 0, type, count, stored.rows, stored.cols)
                              : tla_host_array(o->batch.data[which], type, count, stored.rows, stored.cols);
    if (o->extents[which]) a = tla_ragged(a, count, o->extents[which]);
    return p->column_major ? tla_transposed(a) : a;
}

ours new_ours(tla_context *context, const problem *p, bool resident) {
    ours o = {.context = context, .resident = resident, .batch = new_batch(p, 0)};
    o.batch.column_major = p->column_major;
    fill_inputs(&o.batch);
    return o;
}

void make_ready(ours *o) {
    for (operand which = A; which < OPERAND_COUNT; which++) {
        if (o->resident) o->buffers[which] = upload(o, which);
        if (o->resident && which <= B) o->saved[which] = upload(o, which);
        o->arrays[which] = describe(o, which);
    }
    const factor_kind factor = works[o->batch.problem.work].takes;
    if (factor != NO_FACTOR && o->batch.stride[NORM_OF_A]) run_untimed(o, NORM);
    if (factor == LU_FACTOR) run_untimed(o, LU);
    if (factor == CHOLESKY_FACTOR) run_untimed(o, CHOLESKY_LOWER);
    if (factor == QR_FACTOR) run_untimed(o, QR);
    choose_methods(o, (methods){0});
    if (o->resident)
        copy_inputs(o, o->buffers, o->saved);
    else
        save_inputs(&o->batch);
}

ours prepare_ours(tla_context *context, const problem *p, bool resident) {
    ours o = new_ours(context, p, resident);
    make_ready(&o);
    return o;
}

void release_ours(ours *o) {
    for (operand which = A; which < OPERAND_COUNT; which++) {
        if (o->buffers[which]) clReleaseMemObject(o->buffers[which]);
        if (which <= B && o->saved[which]) clReleaseMemObject(o->saved[which]);
    }
    free_batch(&o->batch);
}

void restore_ours(const ours *o) {
    if (o->resident)
        copy_inputs(o, o->saved, o->buffers);
    else
        restore_inputs(&o->batch);
}

double time_ours(ours *o, clockid_t clock) {
    restore_ours(o);
    const double start = seconds_on(clock);
    run_ours(o);
    return seconds_on(clock) - start;
}

// Memory moves by cache lines, so one byte of each costs the traffic of all. A solve only reads its A.
static int64_t touch_part(const void *data, int64_t begin, int64_t end) {
    const batch *b = data;
    const size_t line = 64;
    int64_t sum = 0;
    for (operand which = A; which <= D; which++) {
        const bool writes = which == b->answer || which == D;
        volatile unsigned char *bytes = matrix_at(b, which, begin);
        const size_t count = b->stride[which] * (size_t)(end - begin);
        for (size_t at = 0; at < count; at += line) sum += writes ? ++bytes[at] : bytes[at];
    }
    return sum;
}

double time_memory_pass(ours *o, clockid_t clock) {
    restore_ours(o);
    const double start = seconds_on(clock);
    if (o->resident)
        copy_inputs(o, o->saved, o->buffers);
    else
        in_parallel(o->batch.problem.batch, touch_part, &o->batch);
    return seconds_on(clock) - start;
}

bool fetch_results(const ours *o) {
    if (o->status != TLA_OK) {
        warnx("%s", tla_last_error());
        return false;
    }
    for (operand which = A; which < OPERAND_COUNT; which++)
        read_buffer(o->context, o->buffers[which], operand_bytes(&o->batch, which), o->batch.data[which]);
    return true;
}

bool ours_failed(const ours *o) {
    return !fetch_results(o) || report_wrong(&o->batch.problem, "teamla", count_wrong(&o->batch));
}
