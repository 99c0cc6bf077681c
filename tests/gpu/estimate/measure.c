#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "estimate.h"

// A batch is this many times what one multiprocessor holds, or once that if its matrices are large.
enum { WAVES = 4, LARGE_ENTRIES = 300 * 300 };
static const double dram_bytes_a_ns = 3000;

static const char user_kernel[] =
    "#include <teamla/kernel.h>\n"
    "__kernel void user(__global REAL *as, __global REAL *factors, __global int *all_pivots, __global REAL *taus,\n"
    "                   __global REAL *ws, __global int *infos, __global REAL *work, int m, int n) {\n"
    "    TLA_TEAM(team);\n"
    "    const size_t i = get_group_id(0);\n"
    "    const OF(tla_matrix) a = OF(tla_view)(as + i * m * n, m, n), f = OF(tla_view)(factors + i * m * n, m, n);\n"
    "    const OF(tla_matrix) w = OF(tla_view)(ws + i * n, n, 1);\n"
    "    __global int *pivots = all_pivots + i * n, *info = infos + i;\n"
    "    __global REAL *tau = taus + i * n;\n";

void give_up(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("estimate: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(2);
}

static void must(tla_status status) {
    if (status != TLA_OK) give_up("%s", tla_last_error());
}

static void must_opencl(cl_int code) {
    if (code != CL_SUCCESS) give_up("OpenCL error %d", code);
}

// Operands

static size_t bytes_of(tla_array a) { return (size_t)(a.batch * a.rows * a.cols) * (a.type == TLA_F64 ? 8 : 4); }

// Uniform in [-1, 1), and the same for each entry whatever the batch.
static double random_entry(int64_t matrix, int64_t row, int64_t col) {
    uint64_t x = (uint64_t)(((matrix << 20) + row) << 20) + (uint64_t)col + 1;
    for (int round = 0; round < 3; round++) x = (x ^ x >> 29) * UINT64_C(0x9E3779B97F4A7C15);
    return (double)(x >> 11) * 0x1p-52 - 1;
}

// Not OPERANDS, since the eigensolvers' counts depend on their inputs, and a new operand must not change those.
enum { SEEDS = 8 };

static void fill(tla_array a, int64_t seed, bool definite) {
    for (int64_t at = 0; at < a.batch * a.rows * a.cols; at++) {
        const int64_t matrix = at / a.cols / a.rows * SEEDS + seed, row = at / a.cols % a.rows, col = at % a.cols;
        double x = definite && col > row ? random_entry(matrix, col, row) : random_entry(matrix, row, col);
        if (definite && row == col) x += (double)a.cols + 1;
        if (a.type == TLA_F64)
            ((double *)a.data)[at] = x;
        else
            ((float *)a.data)[at] = (float)x;
    }
}

static operands new_operands(const routine *what, request r) {
    const int64_t shapes[OPERANDS][2] = {
        [A] = {r.m, r.n}, [B] = {r.m, r.k}, [FACTOR] = {r.m, r.n}, [PIVOTS] = {r.n, 1}, [TAU] = {r.n, 1},
        [X] = {r.n, r.k}, [W] = {r.n, 1},   [INFO] = {1, 1},       [V] = {r.n, r.n}};
    operands p = {{{0}}};
    for (int i = 0; i < OPERANDS; i++) {
        if (!(what->uses >> i & 1)) continue;
        tla_array *a = &p.at[i];
        *a = tla_host_array(NULL, i == PIVOTS || i == INFO ? TLA_I32 : r.type, r.batch, shapes[i][0], shapes[i][1]);
        a->data = calloc(bytes_of(*a), 1);
        if (!a->data) give_up("out of memory");
        if (a->type != TLA_I32) fill(*a, i, i == A && what->uses & DEFINITE);
    }
    return p;
}

static cl_mem new_buffer(tla_context *ctx, size_t bytes, void *contents) {
    cl_context opencl = NULL;
    must_opencl(clGetCommandQueueInfo(tla_queue(ctx), CL_QUEUE_CONTEXT, sizeof(cl_context), &opencl, NULL));
    cl_int code = CL_SUCCESS;
    cl_mem buffer =
        clCreateBuffer(opencl, CL_MEM_READ_WRITE | (contents ? CL_MEM_COPY_HOST_PTR : 0), bytes, contents, &code);
    must_opencl(code);
    return buffer;
}

static operands on_device(tla_context *ctx, operands p) {
    for (tla_array *a = p.at; a < p.at + OPERANDS; a++)
        if (a->data) {
            a->buffer = new_buffer(ctx, bytes_of(*a), a->data);
            a->data = NULL;
        }
    return p;
}

// Compares the two, and releases both.
static bool were_the_same(tla_context *ctx, const operands *on_host, const operands *placed) {
    bool same = true;
    for (int i = 0; i < OPERANDS; i++) {
        if (!on_host->at[i].data) continue;
        const size_t bytes = bytes_of(on_host->at[i]);
        void *results = malloc(bytes);
        if (!results) give_up("out of memory");
        must_opencl(
            clEnqueueReadBuffer(tla_queue(ctx), placed->at[i].buffer, CL_TRUE, 0, bytes, results, 0, NULL, NULL));
        same &= memcmp(results, on_host->at[i].data, bytes) == 0;
        free(results);
        free(on_host->at[i].data);
        clReleaseMemObject(placed->at[i].buffer);
    }
    return same;
}

// Running

static void run_user_kernel(tla_context *ctx, const routine *what, request r, const operands *p) {
    const bool f64 = r.type == TLA_F64;
    char *source = NULL;
    if (asprintf(&source, "#define REAL %s\n#define OF(name) name##_f%d\n%s    %s;\n}\n", f64 ? "double" : "float",
                 f64 ? 64 : 32, user_kernel, what->statement) < 0)
        give_up("out of memory");
    cl_program program = NULL;
    must(tla_build_program(ctx, source, f64 ? "-DTLA_NO_F32" : "-DTLA_NO_F64", &program));
    cl_int code = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(program, "user", &code);
    must_opencl(code);

    const int64_t most_work = (3 * r.m + 64) * (r.n + 31);  // no routine's published scratch is larger
    cl_mem work = new_buffer(ctx, (size_t)(r.batch * most_work) * sizeof(double), NULL);
    cl_mem buffers[] = {p->at[A].buffer,
                        p->at[FACTOR].buffer,
                        p->at[PIVOTS].buffer,
                        p->at[TAU].buffer,
                        p->at[W].buffer,
                        p->at[INFO].buffer,
                        work};
    const cl_int sizes[] = {(cl_int)r.m, (cl_int)r.n};
    cl_uint index = 0;
    for (; index < sizeof buffers / sizeof(cl_mem); index++)
        must_opencl(clSetKernelArg(kernel, index, sizeof(cl_mem), &buffers[index]));
    for (cl_uint k = 0; k < 2; k++) must_opencl(clSetKernelArg(kernel, index + k, sizeof(cl_int), &sizes[k]));

    int64_t team = r.team;
    if (!team) must(tla_team_size(ctx, r.n, r.batch, &team));
    const size_t local = (size_t)team, global = local * (size_t)r.batch;
    must_opencl(clEnqueueNDRangeKernel(tla_queue(ctx), kernel, 1, NULL, &global, &local, 0, NULL, NULL));
    clReleaseMemObject(work);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    free(source);
}

static take_counts_function *find_take_counts(const tla_device_info *device) {
    cl_platform_id platform = NULL;
    must_opencl(clGetDeviceInfo(device->id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL));
    void *found = clGetExtensionFunctionAddressForPlatform(platform, TAKE_COUNTS_NAME);
    if (!found) give_up("%s is not the simulator", device->name);
    return __extension__(take_counts_function *) found;
}

static measurement measure_batch(tla_context *ctx, tla_context *host, const routine *what, request r) {
    tla_device_info device = {.size = sizeof device};
    must(tla_describe(ctx, &device));
    take_counts_function *take_counts = find_take_counts(&device);

    const operands p = new_operands(what, r);
    if (what->prepare) must(what->prepare(host, &p));
    const operands placed = on_device(ctx, p);
    must(what->run(host, &p));

    measurement result = {.batch = r.batch};
    take_counts(&result.counts);
    if (what->statement)
        run_user_kernel(ctx, what, r, &placed);
    else
        must(what->run(ctx, &placed));
    must(tla_finish(ctx));
    take_counts(&result.counts);

    const double batch = (double)r.batch, share = (double)device.compute_units / MULTIPROCESSORS;
    result.ns = (double)result.counts.cycles / CYCLES_PER_NS * share / batch;
    const bool skips_a = what->prepare && what->uses & 1 << B;
    for (int i = skips_a; i < OPERANDS; i++) result.moving_ns += (double)bytes_of(p.at[i]) / batch / dram_bytes_a_ns;
    if (r.m == r.n || what->cubic == 0)
        result.operations = (double)(r.m * r.n) * (what->cubic * (double)r.n + what->per_column * (double)r.k);
    result.same_bits = were_the_same(ctx, &p, &placed);
    return result;
}

// A first batch shows how many matrices the device holds at once. The second is a whole number of such waves.
static measurement measure_full(tla_context *ctx, tla_context *host, const routine *what, request r) {
    tla_device_info device = {.size = sizeof device};
    must(tla_describe(ctx, &device));
    const int64_t entries = r.m * r.n;
    r.batch = device.compute_units * (entries <= 256 ? 1024 : entries <= 1024 ? 256 : entries <= 4096 ? 32 : 4);
    const measurement first = measure_batch(ctx, host, what, r);
    const counts *c = &first.counts;
    const int64_t resident = c->resident_warps / ((c->group_size + 31) / 32) * device.compute_units;
    const int64_t each = (r.batch + c->longest_groups - 1) / c->longest_groups, wave = resident * each;
    const int64_t wanted = wave * (entries >= LARGE_ENTRIES ? 1 : WAVES);
    if (!first.same_bits || (r.batch >= wanted && r.batch % wave == 0)) return first;
    r.batch = (r.batch > wanted ? r.batch + wave - 1 : wanted) / wave * wave;
    return measure_batch(ctx, host, what, r);
}

measurement measure(request r) {
    const routine *what = routines;
    while (what->name && strcmp(what->name, r.routine) != 0) what++;
    if (!what->name) give_up("there is no routine called %s", r.routine);

    tla_context *ctx = NULL, *host = NULL;
    if (tla_open(&ctx, "simulated") != TLA_OK) give_up("the simulator is not there: start this with `simulate`");
    must(tla_open(&host, "host"));
    must(tla_set_launch_shape(ctx, r.shape));
    if (!what->statement) must(tla_set_team_size(ctx, r.team));
    const measurement result = r.batch ? measure_batch(ctx, host, what, r) : measure_full(ctx, host, what, r);
    tla_close(ctx);
    tla_close(host);
    return result;
}

request with_defaults(request r) {
    const bool is_product = strcmp(r.routine, "matmul") == 0 || strcmp(r.routine, "block_sum") == 0;
    if (!r.m) r.m = r.n;
    if (!r.k) r.k = is_product ? r.n : 1;
    return r;
}
