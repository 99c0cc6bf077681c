#include "backward.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "ours.h"
#include "system.h"

static const double most_times_forward = 4;
static const char usual_sizes[] = "3,6,16,32,100,512";
enum { USUAL_REPEATS = 5 };

// A forward call reads a and b, keeps them, and writes the results. Its backward call adds into da and db.
enum { IN_A, IN_B, FACTOR, ROWS, STATUS, SIGN, RESULTS, SEEDS = RESULTS + 3, DA = SEEDS + 3, DB, ARRAYS };

typedef enum {
    OF_LOWER_SOLVE,
    OF_UPPER_SOLVE,
    OF_LU_SOLVE,
    OF_LU_LOGDET,
    OF_LDL_SOLVE,
    OF_CHO_SOLVE,
    OF_CHO_LOGDET,
    OF_CHOLESKY,
    OF_CHOLESKY_LOWER,
    OF_LSTSQ,
    OF_EIGH,
    OF_SVD,
    OF_POLAR,
    GRADIENTS
} gradient;

static const struct {
    const char *name;
    work like;            // whose inputs, shapes and batch it takes
    const char *results;  // the rows and columns of each, where r is the lesser of m and n
} gradients[GRADIENTS] = {
    {"lower_solve", LOWER_SOLVE, "nk"},
    {"upper_solve", LOWER_SOLVE, "nk"},
    {"lu_solve", LU_SOLVE, "nk"},
    {"lu_logdet", LU, "11"},
    {"ldl_solve", CHO_SOLVE, "nk"},
    {"cho_solve", CHO_SOLVE, "nk"},
    {"cho_logdet", CHOLESKY, "11"},
    {"cholesky", CHOLESKY, "nn"},
    {"cholesky_lower", CHOLESKY_LOWER, "nn"},
    {"lstsq", LSTSQ, "nk"},
    {"eigh", EIGH, "n1nn"},
    {"svd", SVD, "r1mrnr"},
    {"polar", POLAR, "nnnn"},
};

static tla_status factor(tla_context *ctx, gradient g, const tla_array *x) {
    if (g == OF_LU_SOLVE) return tla_lu(ctx, &(tla_lu_factor){x[FACTOR], x[ROWS], x[STATUS]}, &x[IN_A]);
    if (g == OF_LDL_SOLVE) return tla_ldl(ctx, &(tla_ldl_factor){x[FACTOR], x[ROWS], x[STATUS]}, &x[IN_A]);
    if (g != OF_CHO_SOLVE && g != OF_CHO_LOGDET) return TLA_OK;
    return tla_cholesky(ctx, &(tla_cholesky_factor){x[FACTOR], x[STATUS]}, &x[IN_A]);
}

// LU's log-determinant has the gradient of A, and so its forward pass is from A too.
static tla_status forward(tla_context *ctx, gradient g, const tla_array *x) {
    const tla_array *a = &x[IN_A], *b = &x[IN_B], *y = &x[RESULTS], *info = &x[STATUS];
    const tla_lu_factor lu = {x[FACTOR], x[ROWS], *info};
    const tla_cholesky_factor given = {x[FACTOR], *info}, made = {*y, *info};
    switch (g) {
    case OF_LOWER_SOLVE: return tla_lower_solve(ctx, a, b, y, info);
    case OF_UPPER_SOLVE: return tla_upper_solve(ctx, a, b, y, info);
    case OF_LU_SOLVE: return tla_lu_solve(ctx, &lu, b, y);
    case OF_LU_LOGDET: {
        const tla_status status = tla_lu(ctx, &lu, a);
        return status ? status : tla_lu_logdet(ctx, &lu, &x[SIGN], y);
    }
    case OF_LDL_SOLVE: return tla_ldl_solve(ctx, &(tla_ldl_factor){lu.a, lu.piv, lu.info}, b, y);
    case OF_CHO_SOLVE: return tla_cho_solve(ctx, &given, b, y);
    case OF_CHO_LOGDET: return tla_cho_logdet(ctx, &given, y);
    case OF_CHOLESKY: return tla_cholesky(ctx, &made, a);
    case OF_CHOLESKY_LOWER: return tla_cholesky_lower(ctx, &made, a);
    case OF_LSTSQ: return tla_lstsq(ctx, a, b, y, info);
    case OF_EIGH: return tla_eigh(ctx, a, y, y + 1, info, TLA_EIGH_AUTO);
    case OF_SVD: return tla_svd(ctx, a, y, y + 1, y + 2, info, TLA_SVD_AUTO);
    default: return tla_polar(ctx, a, y, y + 1, info, false);
    }
}

static tla_status backward(tla_context *ctx, gradient g, const tla_array *x) {
    const tla_array *a = &x[IN_A], *y = &x[RESULTS], *dy = &x[SEEDS], *da = &x[DA], *db = &x[DB];
    const tla_lu_factor lu = {x[FACTOR], x[ROWS], x[STATUS]};
    const tla_cholesky_factor given = {x[FACTOR], x[STATUS]}, made = {*y, x[STATUS]};
    switch (g) {
    case OF_LOWER_SOLVE: return tla_lower_solve_backward(ctx, a, y, dy, da, db);
    case OF_UPPER_SOLVE: return tla_upper_solve_backward(ctx, a, y, dy, da, db);
    case OF_LU_SOLVE: return tla_lu_solve_backward(ctx, &lu, y, dy, da, db);
    case OF_LU_LOGDET: return tla_lu_logdet_backward(ctx, &lu, dy, da);
    case OF_LDL_SOLVE: return tla_ldl_solve_backward(ctx, &(tla_ldl_factor){lu.a, lu.piv, lu.info}, y, dy, da, db);
    case OF_CHO_SOLVE: return tla_cho_solve_backward(ctx, &given, y, dy, da, db);
    case OF_CHO_LOGDET: return tla_cho_logdet_backward(ctx, &given, dy, da);
    case OF_CHOLESKY: return tla_cholesky_backward(ctx, &made, dy, da);
    case OF_CHOLESKY_LOWER: return tla_cholesky_lower_backward(ctx, &made, dy, da);
    case OF_LSTSQ: return tla_lstsq_backward(ctx, a, &x[IN_B], y, dy, da, db);
    case OF_EIGH: return tla_eigh_backward(ctx, y, y + 1, dy, dy + 1, da);
    case OF_SVD: return tla_svd_backward(ctx, y, y + 1, y + 2, dy, dy + 1, dy + 2, da);
    default: return tla_polar_backward(ctx, y, y + 1, dy, dy + 1, da);
    }
}

static size_t bytes_of(const tla_array *a) {
    return (size_t)(a->batch * a->rows * a->cols) * (a->type == TLA_F64 ? 8 : 4);
}

static tla_array new_zeros(const problem *p, const char *letters, bool integers) {
    static const char names[] = "mnkr10";
    const int sizes[] = {p->m, p->n, p->k, shorter_side(p), 1, 0};
    const int rows = sizes[strchr(names, letters[0]) - names], cols = sizes[strchr(names, letters[1]) - names];
    const tla_type real = p->f64 ? TLA_F64 : TLA_F32;
    tla_array a = tla_host_array(NULL, integers ? TLA_I32 : real, p->batch, rows, cols);
    if (p->column_major) a = tla_transposed(tla_host_array(NULL, (tla_type)a.type, p->batch, cols, rows));
    a.data = memset(allocate(bytes_of(&a) + 1), 0, bytes_of(&a));
    return a;
}

// The seeds are random, and the gradients start from zero.
static void prepare(gradient g, const problem *p, tla_array *x) {
    static const char *const shapes[ARRAYS] = {"mn", "mk", "nn", "n1", "11", "11", [DA] = "mn", "mk"};
    for (int i = 0; i < ARRAYS; i++) {
        const size_t which = (size_t)(i < SEEDS ? i - RESULTS : i - SEEDS);
        const char *letters = shapes[i];
        if (!letters) letters = 2 * which < strlen(gradients[g].results) ? gradients[g].results + 2 * which : "00";
        x[i] = new_zeros(p, letters, i == ROWS || i == STATUS);
    }
    const batch inputs = {.problem = *p,
                          .data = {x[IN_A].data, x[IN_B].data},
                          .stride = {matrix_bytes(p, A), matrix_bytes(p, B)},
                          .column_major = p->column_major};
    fill_inputs(&inputs);
    uint64_t state = 0;
    for (const tla_array *seed = &x[SEEDS]; seed < &x[DA]; seed++)
        for (int64_t i = 0; i < seed->batch * seed->rows * seed->cols; i++)
            if (p->f64)
                ((double *)seed->data)[i] = next_uniform(&state);
            else
                ((float *)seed->data)[i] = (float)next_uniform(&state);
}

static tla_array on_device(tla_context *ctx, tla_array a) {
    cl_context context = NULL;
    cl_int status = clGetCommandQueueInfo(tla_queue(ctx), CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
    require_opencl(status, "find the queue's context");
    a.buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes_of(&a) + 1, a.data, &status);
    require_opencl(status, "put the batch on the device");
    a.data = NULL;
    return a;
}

typedef tla_status pass(tla_context *ctx, gradient g, const tla_array *x);

static double time_pass(const bench *b, pass *run, gradient g, const tla_array *x) {
    const double start = seconds_on(b->clock);
    if (run(b->context, g, x) || (b->resident && tla_finish(b->context))) errx(1, "%s", tla_last_error());
    return seconds_on(b->clock) - start;
}

// Whether the last matrix's gradients, after one backward pass, have the bits of a team on the CPU back end. The tests
// hold that to finite differences.
static bool agrees_with_host(gradient g, const problem *p, const tla_array *x) {
    problem one = *p;
    one.batch = 1;
    tla_array last[ARRAYS];
    for (int i = 0; i < ARRAYS; i++) {
        last[i] = x[i];
        last[i].batch = 1;
        last[i].data = (char *)x[i].data + bytes_of(&last[i]) * (size_t)(p->batch - 1);
    }
    const tla_array found[] = {last[DA], last[DB]};
    last[DA] = new_zeros(&one, "mn", false);
    last[DB] = new_zeros(&one, "mk", false);
    tla_context *reference = open_device(&(options){.device = "host", .launch_shape = TLA_LAUNCH_TEAM});
    if (backward(reference, g, last)) errx(1, "%s", tla_last_error());
    tla_close(reference);
    bool same = true;
    for (int i = 0; i < 2; i++) {
        same &= memcmp(found[i].data, last[DA + i].data, bytes_of(&found[i])) == 0;
        free(last[DA + i].data);
    }
    return same;
}

static measurement measure_passes(const bench *b, gradient g, const problem *p) {
    tla_array host[ARRAYS], x[ARRAYS];
    prepare(g, p, host);
    for (int i = 0; i < ARRAYS; i++) x[i] = b->resident ? on_device(b->context, host[i]) : host[i];
    time_pass(b, factor, g, x);
    time_pass(b, forward, g, x);
    time_pass(b, backward, g, x);
    for (int i = 0; i < ARRAYS && b->resident; i++)
        require_opencl(clEnqueueReadBuffer(tla_queue(b->context), x[i].buffer, CL_TRUE, 0, bytes_of(&x[i]) + 1,
                                           host[i].data, 0, NULL, NULL),
                       "read the results");
    measurement m = {.seconds = INFINITY, .peer_seconds = INFINITY};
    int has_same_bits = 0;
    if (tla_same_bits(b->context, p->f64 ? TLA_F64 : TLA_F32, &has_same_bits)) errx(1, "%s", tla_last_error());
    m.failed = has_same_bits && !agrees_with_host(g, p, host);
    if (m.failed) warnx("the gradient of %s, %d x %d, is not the CPU back end's", gradients[g].name, p->m, p->n);

    for (int round = 0; round < (b->options->repeats ? b->options->repeats : USUAL_REPEATS); round++) {
        m.peer_seconds = fmin(m.peer_seconds, time_pass(b, forward, g, x));
        m.seconds = fmin(m.seconds, time_pass(b, backward, g, x));
    }
    for (int i = 0; i < ARRAYS; i++) {
        if (b->resident) clReleaseMemObject(x[i].buffer);
        free(host[i].data);
    }
    return m;
}

// Other work that is named beside `backward` keeps it to the gradients of that.
static bool is_wanted(const options *o, gradient g) {
    bool any = false;
    for (int w = 0; w < WORK_COUNT; w++) any |= o->selected[w];
    return !any || o->selected[gradients[g].like];
}

static void compare_sizes(const bench *b, gradient g, problem p, report *r) {
    const options *o = b->options;
    const work_traits *traits = &works[p.work];
    shape size;
    for (const char *sizes = o->sizes ? o->sizes : usual_sizes; next_size(&sizes, &size);) {
        if (size.rows != size.cols && !(size.rows > size.cols ? traits->tall : traits->wide)) continue;
        p.m = size.rows;
        p.n = size.cols;
        p.k = !traits->solves ? 0 : o->rhs ? o->rhs : 1;
        p.batch = o->batch ? o->batch : usual_batch(&p, b->cores);
        const measurement m = measure_passes(b, g, &p);
        report_backward(r, gradients[g].name, &p, &m, most_times_forward);
    }
}

void compare_passes(const bench *b, report *r) {
    const options *o = b->options;
    report_setting(r, "backward");
    for (int f64 = o->f64; f64 >= !o->f32; f64--)
        for (int columns = !o->row_major; columns <= o->column_major; columns++)
            for (gradient g = 0; g < GRADIENTS; g++)
                if (is_wanted(o, g)) compare_sizes(b, g, (problem){gradients[g].like, f64, .column_major = columns}, r);
}
