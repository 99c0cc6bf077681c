#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "estimate.h"
#include "pipeline.h"

// A batch is this many times what one multiprocessor holds, or once that if its matrices are large.
enum { WAVES = 4, LARGE_ENTRIES = 300 * 300, LANES = 64 };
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

const own_routine own_routines[] = {
    {"eigh", "eigh_auto"},
    {"eigh_values", "eigh_auto", .without = "v"},
    {"svd", "svd_wide"},
    {"team_lu", "lu", .statement = "OF(tla_team_lu)(team, (OF(tla_lu)){f, pivots, info}, a)"},
    {"team_cholesky_lower", "cholesky_lower",
     .statement = "OF(tla_team_cholesky_lower)(team, (OF(tla_cholesky)){f, info}, a)"},
    {"team_qr", "qr",
     .statement = "OF(tla_team_qr)(team, (OF(tla_qr)){f, tau, work + i * tla_qr_work_size(m, n), info}, a)"},
    {"team_eigh", "eigh_jacobi",
     .statement = "OF(tla_team_eigh)(team, a, w, f, work + i * tla_eigh_work_size(n), info)"},
    {"team_eigh_tridiagonal", "eigh_tridiagonal",
     .statement = "OF(tla_team_eigh_tridiagonal)(team, a, w, f, work + i * tla_eigh_tridiagonal_work_size(n), info)"},
    {0}};

// The operands that each of that kernel's buffers may be.
static const char *const kernel_operands[][4] = {{"a"}, {"f->a", "f->l", "v"}, {"f->piv"}, {"f->tau"},
                                                 {"w"}, {"f->info", "info"}};
enum { KERNEL_OPERANDS = sizeof kernel_operands / sizeof *kernel_operands };

typedef struct {
    check_routine routine;
    const char *statement;
} subject;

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

// Operands

// Uniform in [-1, 1), and the same for each entry whatever the batch.
static double random_entry(int64_t matrix, int64_t row, int64_t col) {
    uint64_t x = (uint64_t)(((matrix << 20) + row) << 20) + (uint64_t)col + 1;
    for (int round = 0; round < 3; round++) x = (x ^ x >> 29) * UINT64_C(0x9E3779B97F4A7C15);
    return (double)(x >> 11) * 0x1p-52 - 1;
}

// The counts in ceilings.txt depend on the inputs, so these stay as they are.
static void fill(const tla_array *a, int64_t input, const parameter *p, const teamla_sizes *sizes) {
    enum { INPUTS = 8 };
    FOR_ENTRIES (*a, m, i, j) dense_set(a, m, i, j, random_entry(m * INPUTS + input, i, j));
    if (!(p->role & DOMINANT)) return;
    if (!p->place) {
        const tla_array transposed = tla_transposed(*a);
        make_symmetric(&transposed, (double)a->cols + 1);
        return;
    }
    const double above_any_row_sum = 3 * (double)(a->rows < a->cols ? a->rows : a->cols);
    FOR_ENTRIES (*a, m, i, j) {
        const entry_place e = place_of(p, sizes, i, j);
        if (e.row == e.col) dense_set(a, m, i, j, above_any_row_sum);
    }
}

static void interleave(tla_array *a) {
    a->batch_stride = 1;
    a->col_stride = a->batch;
    a->row_stride = a->cols * a->batch;
}

// General bands have as many above the diagonal as below, or one more.
static teamla_sizes sizes_of(const check_routine *routine, request r) {
    if (!routine->banding) return (teamla_sizes){r.batch, r.m, r.n, r.k, r.m};
    if (strstr(routine->name, "block")) return (teamla_sizes){r.batch, r.n, r.n, r.k, r.m};
    return (teamla_sizes){r.batch, r.m, r.n, r.k, routine->banding->hermitian ? 0 : (r.m - 1) / 2};
}

// Adds the routine's operands. Those that another routine makes under the same name, as a factor's, come from a call of
// that one, and the other inputs are random.
// NOLINTNEXTLINE(misc-no-recursion)
static void prepare(tla_context *host, pipeline *p, const check_routine *r, bool interleaved, int *inputs) {
    for (const parameter *own = r->parameters; own->name; own++) {
        const check_routine *maker = maker_of(own->source);
        if (!maker || strcmp(strchr(own->source, ':') + 1, own->name) != 0 || operand_named(p, own->name).type)
            continue;
        prepare(host, p, maker, interleaved, inputs);
        must(call_in_pipeline(host, maker, p));
    }
    const int first = p->count;
    add_operands(p, r);
    for (int i = first; i < p->count; i++) {
        if (interleaved) interleave(&p->arrays[i]);
        if (is_given(p, i)) fill(&p->arrays[i], (*inputs)++, p->parameters[i], &p->sizes);
    }
}

static bool are_the_same(tla_context *ctx, const pipeline *on_host, const pipeline *placed) {
    bool same = true;
    for (int i = 0; i < on_host->count; i++) {
        const size_t bytes = dense_bytes(&on_host->arrays[i]);
        void *results = allocate(1, bytes);
        read_buffer(ctx, placed->arrays[i].buffer, bytes, results);
        same &= memcmp(results, on_host->arrays[i].data, bytes) == 0;
        free(results);
    }
    return same;
}

// Running

static void run_user_kernel(tla_context *ctx, const char *statement, request r, const pipeline *p) {
    const bool f64 = r.type == TLA_F64;
    char *source = NULL;
    if (asprintf(&source, "#define REAL %s\n#define OF(name) name##_f%d\n%s    %s;\n}\n", f64 ? "double" : "float",
                 f64 ? 64 : 32, user_kernel, statement) < 0)
        give_up("out of memory");
    cl_program program = NULL;
    must(tla_build_program(ctx, source, f64 ? "-DTLA_NO_F32" : "-DTLA_NO_F64", &program));
    cl_int code = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(program, "user", &code);
    must_opencl(code, "make the kernel");

    const int64_t most_work = (3 * r.m + 64) * (r.n + 31);  // no routine's published scratch is larger
    cl_mem work = new_buffer(ctx, (size_t)(r.batch * most_work) * sizeof(double), NULL);
    cl_mem buffers[KERNEL_OPERANDS + 1] = {[KERNEL_OPERANDS] = work};
    for (int i = 0; i < KERNEL_OPERANDS; i++)
        for (const char *const *name = kernel_operands[i]; *name && !buffers[i]; name++)
            buffers[i] = operand_named(p, *name).buffer;
    const cl_int sizes[] = {(cl_int)r.m, (cl_int)r.n};
    cl_uint index = 0;
    for (; index <= KERNEL_OPERANDS; index++)
        must_opencl(clSetKernelArg(kernel, index, sizeof(cl_mem), &buffers[index]), "pass a buffer");
    for (cl_uint k = 0; k < 2; k++)
        must_opencl(clSetKernelArg(kernel, index + k, sizeof(cl_int), &sizes[k]), "pass a size");

    int64_t team = r.team;
    if (!team) must(tla_team_size(ctx, r.n, r.batch, &team));
    const size_t local = (size_t)team, global = local * (size_t)r.batch;
    must_opencl(clEnqueueNDRangeKernel(tla_queue(ctx), kernel, 1, NULL, &global, &local, 0, NULL, NULL),
                "run the kernel");
    clReleaseMemObject(work);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    free(source);
}

static take_counts_function *find_take_counts(const tla_device_info *device) {
    cl_platform_id platform = NULL;
    must_opencl(clGetDeviceInfo(device->id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL),
                "find the platform");
    void *found = clGetExtensionFunctionAddressForPlatform(platform, TAKE_COUNTS_NAME);
    if (!found) give_up("%s is not the simulator", device->name);
    return __extension__(take_counts_function *) found;
}

static measurement measure_batch(tla_context *ctx, tla_context *host, const subject *what, request r) {
    tla_device_info device = {.size = sizeof device};
    must(tla_describe(ctx, &device));
    take_counts_function *take_counts = find_take_counts(&device);

    pipeline p = {sizes_of(&what->routine, r), r.type};
    prepare(host, &p, &what->routine, r.interleaved, &(int){0});
    const pipeline placed = upload_pipeline(ctx, p);
    must(call_in_pipeline(host, &what->routine, &p));

    measurement result = {.batch = r.batch};
    take_counts(&result.counts);
    if (what->statement)
        run_user_kernel(ctx, what->statement, r, &placed);
    else
        must(call_in_pipeline(ctx, &what->routine, &placed));
    must(tla_finish(ctx));
    take_counts(&result.counts);

    const double batch = (double)r.batch, share = (double)device.compute_units / MULTIPROCESSORS;
    result.ns = (double)result.counts.cycles / CYCLES_PER_NS * share / batch;
    for (const parameter *own = what->routine.parameters; own->name; own++) {
        const tla_array a = operand_named(&p, own->name);
        result.moving_ns += (double)dense_bytes(&a) / batch / dram_bytes_a_ns;
    }
    result.operations = what->routine.flops(&p.sizes) * (is_complex(r.type) ? 4 : 1);
    result.same_bits = are_the_same(ctx, &p, &placed);
    free_pipeline(&placed);
    free_pipeline(&p);
    return result;
}

// A first batch shows how many matrices the device holds at once. The second is a whole number of such waves.
static measurement measure_full(tla_context *ctx, tla_context *host, const subject *what, request r) {
    tla_device_info device = {.size = sizeof device};
    must(tla_describe(ctx, &device));
    const int64_t entries = r.m * r.n;
    r.batch = device.compute_units * (entries <= 256 ? 1024 : entries <= 1024 ? 256 : entries <= 4096 ? 32 : 4);
    if (what->routine.banding) r.batch = device.compute_units * LANES;  // however long, they may go by lanes
    const measurement first = measure_batch(ctx, host, what, r);
    const counts *c = &first.counts;
    const int64_t resident = c->resident_warps / ((c->group_size + 31) / 32) * device.compute_units;
    const int64_t each = (r.batch + c->longest_groups - 1) / c->longest_groups, wave = resident * each;
    const int64_t wanted = wave * (entries >= LARGE_ENTRIES ? 1 : WAVES);
    if (!first.same_bits || (r.batch >= wanted && r.batch % wave == 0)) return first;
    r.batch = (r.batch > wanted ? r.batch + wave - 1 : wanted) / wave * wave;
    return measure_batch(ctx, host, what, r);
}

static subject subject_named(const char *name) {
    const own_routine *own = own_routines;
    while (own->name && strcmp(own->name, name) != 0) own++;
    const check_routine *registered = routine_at(routine_named(own->name ? own->registered : name));
    if (!registered) give_up("there is no routine called %s", name);
    subject s = {*registered, own->statement};
    if (own->without) s.routine.parameters[parameter_named(registered, own->without)].role = OPTIONAL;  // and not OUT
    return s;
}

measurement measure(request r) {
    const subject what = subject_named(r.routine);
    if (what.statement && is_complex(r.type)) give_up("the team_ routines are estimated only for reals");
    if (what.statement && r.interleaved) give_up("the team_ routines take no interleaved batch");
    tla_context *ctx = NULL, *host = NULL;
    setenv("TEAMLA_CHECK_KERNELS", "0", 1);  // or else the trials' launches would be counted
    if (tla_open(&ctx, "simulated") != TLA_OK) give_up("the simulator is not there: start this with `simulate`");
    must(tla_open(&host, "host"));
    must(tla_set_launch_shape(ctx, r.shape));
    if (!what.statement) must(tla_set_team_size(ctx, r.team));
    const measurement result = r.batch ? measure_batch(ctx, host, &what, r) : measure_full(ctx, host, &what, r);
    tla_close(ctx);
    tla_close(host);
    return result;
}

request with_defaults(request r) {
    const bool is_product = strcmp(r.routine, "matmul") == 0 || strcmp(r.routine, "block_sum") == 0;
    if (!r.m) r.m = subject_named(r.routine).routine.banding ? 3 : r.n;
    if (!r.k) r.k = is_product ? r.n : 1;
    return r;
}
