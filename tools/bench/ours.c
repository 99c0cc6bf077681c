#include "ours.h"

#include <err.h>

#include "system.h"
#include "verify.h"

void require_opencl(cl_int status, const char *action) {
    if (status != CL_SUCCESS) errx(1, "cannot %s: OpenCL error %d", action, status);
}

static tla_status call(const ours *o, work w) {
    tla_context *ctx = o->context;
    const tla_array *a = &o->arrays[A], *b = &o->arrays[B], *c = &o->arrays[C], *info = &o->arrays[INFO];
    const tla_array *d = &o->arrays[D], *values = &o->arrays[VALUES], *pivots = &o->arrays[PIVOTS];
    const tla_array *norm = &o->arrays[NORM_OF_A], *rcond = &o->arrays[RCOND];
    const tla_lu_factor lu = {*a, *pivots, *info};
    const tla_qr_factor qr = {*a, *values, *info};
    const tla_cholesky_factor cholesky = {*a, *info};
    switch (w) {
    case LU: return tla_lu(ctx, &lu, a);
    case LU_SOLVE: return tla_lu_solve(ctx, &lu, b, b);
    case LU_INVERSE: return tla_lu_inverse(ctx, &lu, b);
    case SOLVE: return tla_solve(ctx, a, b, b, info);
    case CHOLESKY_LOWER: return tla_cholesky_lower(ctx, &cholesky, a);
    case CHOLESKY: return tla_cholesky(ctx, &cholesky, a);
    case LOWER_SOLVE: return tla_lower_solve(ctx, a, b, b, info);
    case CHO_SOLVE: return tla_cho_solve(ctx, &cholesky, b, b);
    case SOLVE_SPD: return tla_solve_spd(ctx, a, b, b, info);
    case LDL: return tla_ldl(ctx, &(tla_ldl_factor){*a, *pivots, *info}, a);
    case QR: return tla_qr(ctx, &qr, a);
    case QR_PIVOTED: return tla_qr_pivoted(ctx, &qr, pivots, a);
    case QR_Q: return tla_qr_q(ctx, &qr, c);
    case QR_APPLY: return tla_qr_apply(ctx, &qr, b, b, true);
    case LSTSQ: return tla_lstsq(ctx, a, b, c, info);
    case LSTSQ_MIN_NORM:
    case LSTSQ_LOW_RANK:
        return tla_lstsq_min_norm(ctx, a, b, rank_cutoff(&o->batch.problem), c, &o->arrays[RANK], info);
    case EIGH: return tla_eigh(ctx, a, values, a, info, o->methods.eigh);
    case SVD: return tla_svd(ctx, a, values, c, d, info, o->methods.svd);
    case POLAR: return tla_polar(ctx, a, c, d, info, false);
    case NORM: return tla_norm(ctx, a, norm, TLA_NORM_ONE);
    case LU_RCOND: return tla_lu_rcond(ctx, &lu, norm, rcond);
    case CHO_RCOND: return tla_cho_rcond(ctx, &cholesky, norm, rcond);
    case QR_RCOND: return tla_qr_rcond(ctx, &qr, rcond);
    case SOLVE_REFINED: return tla_solve_refined(ctx, a, b, c, rcond, values, info);
    case MATMUL: return tla_matmul(ctx, a, b, c, TLA_SET);
    default: return tla_block_sum(ctx, a, b, c, NULL);
    }
}

static void run(ours *o, work w) {
    if (o->status == TLA_OK) o->status = call(o, w);
    if (o->status == TLA_OK && o->resident) o->status = tla_finish(o->context);
}

static cl_mem upload(const ours *o, operand which) {
    const size_t bytes = operand_bytes(&o->batch, which);
    if (bytes == 0) return NULL;
    cl_context context = NULL;
    cl_int status = clGetCommandQueueInfo(tla_queue(o->context), CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
    require_opencl(status, "find the queue's context");
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, o->batch.data[which], &status);
    require_opencl(status, "put the batch on the device");
    return buffer;
}

static void copy_inputs(const ours *o, const cl_mem *from, const cl_mem *to) {
    cl_command_queue queue = tla_queue(o->context);
    for (operand which = A; which <= B; which++) {
        const size_t bytes = operand_bytes(&o->batch, which);
        if (bytes == 0) continue;
        require_opencl(clEnqueueCopyBuffer(queue, from[which], to[which], 0, 0, bytes, 0, NULL, NULL), "copy inputs");
    }
    require_opencl(clFinish(queue), "copy inputs");
}

static tla_array describe(const ours *o, operand which) {
    const problem *p = &o->batch.problem;
    const shape s = operand_shape(p, which);
    const tla_type real = p->f64 ? TLA_F64 : TLA_F32, type = is_integer(which) ? TLA_I32 : real;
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
    if (factor != NO_FACTOR && o->batch.stride[NORM_OF_A]) run(o, NORM);
    if (factor == LU_FACTOR) run(o, LU);
    if (factor == CHOLESKY_FACTOR) run(o, CHOLESKY_LOWER);
    if (factor == QR_FACTOR) run(o, QR);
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

void run_ours(ours *o) { run(o, o->batch.problem.work); }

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
    for (operand which = A; which < OPERAND_COUNT; which++) {
        if (!o->buffers[which]) continue;
        require_opencl(clEnqueueReadBuffer(tla_queue(o->context), o->buffers[which], CL_TRUE, 0,
                                           operand_bytes(&o->batch, which), o->batch.data[which], 0, NULL, NULL),
                       "read the results");
    }
    return true;
}

bool ours_failed(const ours *o) {
    return !fetch_results(o) || report_wrong(&o->batch.problem, "teamla", count_wrong(&o->batch));
}
