// The CUDA back end, on the simulator's stand-in for the driver. Cases that start with "alone_" need their own process.
#include <dlfcn.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../../../host/backends/cuda/driver.h"
#include "mixtures.h"

#define assert_cuda(function, ...) assert_int_equal(teamla_cuda.function(__VA_ARGS__), CUDA_SUCCESS)

// Calls that the library has no use for.
int cuStreamQuery(void *stream);
int cuCtxGetCurrent(void **context);
int cuMemGetInfo_v2(size_t *free_bytes, size_t *total);
int cuMemAllocManaged(void **address, size_t bytes, unsigned flags);
int cuStreamBeginCapture_v2(void *stream, int mode);
int cuStreamEndCapture(void *stream, void **graph);
#define DRIVERS(name) (__extension__(__typeof__(name) *) dlsym(dlopen("libcuda.so.1", RTLD_NOW), #name))

static const problem_size small = {7, 13, 13, 1, 0};

// Makes the device's primary context current, and gives a stream that keeps order with no other.
static void *enter_device(int ordinal) {
    void *context = NULL, *stream = NULL;
    assert_null(teamla_start_cuda());
    assert_cuda(cuDevicePrimaryCtxRetain, &context, ordinal);
    assert_cuda(cuCtxPushCurrent, context);
    assert_cuda(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
    return stream;
}

static tla_context *adopt(int ordinal, void *stream) {
    tla_context *ctx = NULL;
    assert_ok(tla_adopt_cuda(&ctx, ordinal, stream));
    return ctx;
}

// A dense array, one entry into its allocation.
static tla_array upload(tla_array a, void *stream) {
    char *memory = NULL;
    assert_cuda(cuMemAlloc, (void **)&memory, dense_bytes(&a) + element_bytes((tla_type)a.type));
    assert_cuda(cuMemcpyHtoDAsync, memory + element_bytes((tla_type)a.type), address_of(a, 0, 0, 0), dense_bytes(&a),
                stream);
    return tla_cuda_array(memory + element_bytes((tla_type)a.type), (tla_type)a.type, a.batch, a.rows, a.cols);
}

static void download(tla_array to, tla_array from, void *stream) {
    assert_cuda(cuMemcpyDtoHAsync, address_of(to, 0, 0, 0), from.buffer, dense_bytes(&to), stream);
    assert_cuda(cuStreamSynchronize, stream);
}

static problem uploaded(problem p, void *stream) {
    FOR_OPERANDS (p, i) p.at[i] = upload(p.at[i], stream);
    return p;
}

static void assert_solved(problem given, problem there, void *stream) {
    const problem expected = solved_on_host(given), actual = copy_of_problem(given);
    FOR_OPERANDS (actual, i) download(actual.at[i], there.at[i], stream);
    assert_same_operands(actual, expected);
}

static bool has_work(void *stream) { return DRIVERS(cuStreamQuery)(stream) != CUDA_SUCCESS; }

static size_t free_memory(void) {
    size_t free_bytes = 0, total = 0;
    assert_int_equal(DRIVERS(cuMemGetInfo_v2)(&free_bytes, &total), CUDA_SUCCESS);
    return free_bytes;
}

// The inputs are still on their way when the call comes, and it is the first. lstsq needs temporaries.
static void calls_keep_their_streams_order_without_waiting(tla_context *opencl, tla_type type) {
    (void)opencl;
    void *stream = enter_device(0);
    tla_context *ctx = adopt(0, stream);
    const routine routines[] = {SOLVE, LSTSQ};
    FOR_EACH (r, routines) {
        const problem p = mixed_problem(*r, type, small), there = uploaded(p, stream);
        const size_t before = free_memory();
        assert_ok(run(ctx, &there));
        assert_true(has_work(stream));
        assert_solved(p, there, stream);
        assert_int_equal(teamla_cuda.cuCtxSynchronize(), CUDA_SUCCESS);
        assert_int_equal(free_memory(), before);
    }
    tla_close(ctx);
}

// The planted fault drops the sum from every fma.
static void a_miscompile_is_caught(tla_context *opencl, tla_type type) {
    (void)opencl;
    void *stream = enter_device(0);
    setenv("TEAMLA_BUILD_OPTIONS", "-D__fma_rn(a,b,c)=((a)*(b))", 1);
    tla_context *ctx = adopt(0, stream);
    unsetenv("TEAMLA_BUILD_OPTIONS");
    const problem p = new_problem(SOLVE, type, small), after = copy_of_problem(p), there = uploaded(p, stream);
    assert_fails(run(ctx, &there), TLA_DEVICE_ERROR, "subgroup_solve_f64");
    assert_true(message_has("NVRTC") && has_work(stream));
    FOR_OPERANDS (after, i) download(after.at[i], there.at[i], stream);
    assert_same_operands(after, p);
    tla_close(ctx);
}

static void a_graph_captures_what_any_stream_has_run(tla_context *opencl, tla_type type) {
    (void)opencl;
    void *captured = enter_device(0), *other = enter_device(0);
    tla_context *ctx = adopt(0, captured), *warming = adopt(0, other);
    const problem p = mixed_problem(SOLVE, type, small), there = uploaded(p, captured), beside = uploaded(p, other);
    assert_int_equal(DRIVERS(cuStreamBeginCapture_v2)(captured, 0), CUDA_SUCCESS);
    assert_fails(run(ctx, &there), TLA_UNSUPPORTED, "cannot capture a kernel's first call");
    assert_ok(run(warming, &beside));
    assert_ok(run(ctx, &there));
    assert_int_equal(DRIVERS(cuStreamEndCapture)(captured, &(void *){NULL}), CUDA_SUCCESS);
    assert_solved(p, there, captured);
    tla_close(ctx);
    tla_close(warming);
}

static void host_arrays_may_be_mixed_in(tla_context *opencl, tla_type type) {
    (void)opencl;
    void *stream = enter_device(0);
    tla_context *ctx = adopt(0, stream);
    const problem p = mixed_problem(SOLVE, type, small), actual = copy_of_problem(p);
    problem mixed = actual;
    mixed.at[0] = upload(p.at[0], stream);
    assert_ok(run(ctx, &mixed));
    assert_same_operands(actual, solved_on_host(p));
    assert_matches_host(ctx, mixed_problem(LSTSQ, type, small));
    tla_close(ctx);
}

static void a_ragged_batch_stays_on_the_device(tla_context *opencl, tla_type type) {
    (void)opencl;
    void *stream = enter_device(0);
    tla_context *ctx = adopt(0, stream);
    const problem_size sizes[] = {small, {9, 11, 11, 1, 0}};
    const mixture *x = new_mixture(SOLVE, type, sizes, COUNT(sizes), BACKWARDS, false);
    problem there = x->call;
    tla_array memories[MOST_PARAMETERS];
    FOR_OPERANDS (there, i) {
        memories[i] = upload(x->memories[i], stream);
        there.at[i] = tla_ragged(memories[i], there.at[i].batch, x->extents[i]);
    }
    assert_ok(run(ctx, &there));
    assert_true(has_work(stream));
    FOR_OPERANDS (there, i) download(x->memories[i], memories[i], stream);
    assert_mixture_solved(x);

    assert_int_equal(DRIVERS(cuStreamBeginCapture_v2)(stream, 0), CUDA_SUCCESS);
    assert_fails(run(ctx, &there), TLA_UNSUPPORTED, "cannot capture a call with a ragged batch");
    assert_fails(run(ctx, &x->kinds[0]), TLA_UNSUPPORTED, "cannot capture a call with host arrays");
    assert_int_equal(DRIVERS(cuStreamEndCapture)(stream, &(void *){NULL}), CUDA_SUCCESS);
    tla_close(ctx);
}

static void the_current_context_stays(tla_context *opencl, tla_type type) {
    (void)opencl;
    void *stream = enter_device(0), *before = NULL, *after = NULL;
    const problem p = mixed_problem(SOLVE, type, small), there = uploaded(p, stream);
    enter_device(1);
    DRIVERS(cuCtxGetCurrent)(&before);
    tla_context *ctx = adopt(0, stream);
    assert_ok(run(ctx, &there));
    assert_ok(tla_finish(ctx));
    tla_close(ctx);
    assert_cuda(cuCtxPopCurrent, &after);
    assert_ptr_equal(after, before);
    assert_false(has_work(stream));
    assert_solved(p, there, stream);
}

static void work_runs_where_its_data_is(tla_context *opencl, tla_type type) {
    (void)opencl;
    enter_device(1);
    tla_context *ctx = open_device("");
    const problem p = mixed_problem(SOLVE, type, small), there = uploaded(p, NULL);
    tla_device_info info = {.size = sizeof info};
    assert_ok(run(ctx, &there));
    assert_ok(tla_describe_last_call(ctx, &info));
    assert_string_equal(info.platform, "CUDA");
    assert_ok(tla_finish(ctx));
    assert_false(has_work(NULL));
    assert_solved(p, there, NULL);
    tla_close(ctx);
}

static void managed_memory_serves_any_device(tla_context *opencl, tla_type type) {
    (void)opencl;
    enter_device(1);
    tla_context *ctx = open_device("cuda:0");
    const problem p = mixed_problem(SOLVE, type, small);
    problem there = p;
    FOR_OPERANDS (there, i) {
        void *memory = NULL;
        assert_int_equal(DRIVERS(cuMemAllocManaged)(&memory, dense_bytes(&p.at[i]), 1), CUDA_SUCCESS);
        memcpy(memory, address_of(p.at[i], 0, 0, 0), dense_bytes(&p.at[i]));
        there.at[i] = tla_cuda_array(memory, (tla_type)p.at[i].type, p.at[i].batch, p.at[i].rows, p.at[i].cols);
    }
    assert_ok(run(ctx, &there));
    assert_ok(tla_finish(ctx));
    assert_solved(p, there, NULL);
    tla_close(ctx);
}

static void assert_refused(tla_context *ctx, problem p, const char *operand, tla_array bad, const char *words) {
    p.at[index_named(&p, operand)] = bad;
    assert_fails(run(ctx, &p), TLA_INVALID_ARGUMENT, words);
}

static void bad_pointers_are_refused(tla_context *opencl, tla_type type) {
    void *others = enter_device(1);
    const problem p = mixed_problem(SOLVE, type, small);
    const tla_array a = p.at[0], elsewhere = upload(a, others);
    void *stream = enter_device(0);
    tla_context *ctx = adopt(0, stream), *host = open_device("host"), *unopened = NULL;
    const problem there = uploaded(p, stream);
    const char *start = (const char *)there.at[0].buffer;
    assert_cuda(cuStreamSynchronize, stream);

    assert_refused(ctx, there, "a", tla_cuda_array(a.data, type, a.batch, a.rows, a.cols), "needs tla_host_array");
    assert_refused(ctx, there, "a", tla_cuda_array(start + 8, type, a.batch, a.rows, a.cols), "but its buffer has");
    assert_refused(ctx, there, "a", tla_cuda_array(start - 4, type, a.batch, a.rows, a.cols), "not aligned");
    assert_refused(ctx, there, "a", tla_cuda_array(NULL, type, a.batch, a.rows, a.cols), "neither data nor a buffer");
    assert_refused(ctx, there, "x", tla_cuda_array(start + 8, type, a.batch, a.rows, 1), "overlaps a");
    assert_refused(ctx, there, "a", elsewhere, "a is on cuda:1, but the context works on cuda:0");
    assert_refused(ctx, there, "a", to_device(opencl, a), "a is an OpenCL buffer");
    assert_refused(opencl, p, "a", there.at[0], "a is a CUDA array");
    assert_refused(host, p, "a", there.at[0], "a is a CUDA array");
    assert_false(has_work(stream));

    assert_fails(tla_adopt_cuda(&unopened, 0, others), TLA_INVALID_ARGUMENT, "primary context of cuda:0");
    assert_fails(tla_adopt_cuda(&unopened, 2, NULL), TLA_NO_DEVICE, "devices are 0 to 1");
    assert_fails(tla_open(&unopened, "cuda:2"), TLA_NO_DEVICE, "cuda:2");
    tla_close(host);
    tla_close(ctx);
}

static bool opens_cuda(const char *name) {
    tla_context *ctx = open_device(name);
    const bool is_cuda = strcmp(device_of(ctx).platform, "CUDA") == 0;
    tla_close(ctx);
    return is_cuda;
}

static void opencl_answers_first_to_other_names(tla_context *opencl, tla_type type) {
    (void)opencl, (void)type;
    int64_t count = 0;
    assert_ok(tla_device_count(&count));
    assert_int_equal(count, 4);
    assert_true(opens_cuda("cuda") && opens_cuda("CUDA:1") && opens_cuda("1") && opens_cuda("2"));
    assert_false(opens_cuda("gpu") || opens_cuda("H100") || opens_cuda("") || opens_cuda("0") || opens_cuda("3"));
}

// The cache

static char cache_folder[] = "/tmp/teamla-cache.XXXXXX", cache_file[256];

// With the one kernel that they have in common, and a context that shares no module.
static tla_status run_afresh(void) {
    tla_context *ctx = open_device("cuda");
    const problem p = mixed_problem(DIAG_ADD, TLA_F64, small), actual = copy_of_problem(p);
    const tla_status status = run(ctx, &actual);
    if (status == TLA_OK) assert_same_operands(actual, solved_on_host(p));
    tla_close(ctx);
    return status;
}

static struct stat only_entry(void) {
    glob_t found;
    snprintf(cache_file, sizeof cache_file, "%s/new/*", cache_folder);
    assert_int_equal(glob(cache_file, 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    snprintf(cache_file, sizeof cache_file, "%s", found.gl_pathv[0]);
    globfree(&found);
    struct stat facts;
    assert_int_equal(stat(cache_file, &facts), 0);
    return facts;
}

static void alone_kernels_are_kept_on_disk(tla_context *opencl, tla_type type) {
    (void)type;
    char folder[64];
    snprintf(folder, sizeof folder, "%s/new", mkdtemp(cache_folder));
    setenv("TEAMLA_CACHE_DIR", folder, 1);
    assert_ok(run_afresh());
    const struct stat first = only_entry();
    assert_ok(run_afresh());
    assert_int_equal(only_entry().st_ino, first.st_ino);

    FILE *file = fopen(cache_file, "r+");
    assert_true(file && fseek(file, first.st_size / 2, SEEK_SET) == 0 && fputs("?", file) >= 0 && fclose(file) == 0);
    assert_ok(run_afresh());
    assert_int_not_equal(only_entry().st_ino, first.st_ino);
    assert_int_equal(truncate(cache_file, first.st_size - 1), 0);
    assert_ok(run_afresh());
    assert_int_equal(only_entry().st_size, first.st_size);

    // A device that NVRTC knows gets machine code, which the simulator cannot run.
    assert_int_equal(remove(cache_file), 0);
    setenv("TEAMLA_SIM_CUDA_CAPABILITY", "90", 1);
    assert_fails(run_afresh(), TLA_DEVICE_ERROR, "cuModuleLoadDataEx failed with error 209");
    only_entry();
    assert_true(remove(cache_file) == 0 && remove(folder) == 0 && remove(cache_folder) == 0);

    unsetenv("TEAMLA_SIM_CUDA_CAPABILITY");
    setenv("TEAMLA_CACHE_DIR", "/dev/null/teamla", 1);
    assert_ok(run_afresh());
    setenv("TEAMLA_BUILD_OPTIONS", "-no-such-option", 1);
    assert_fails(run_afresh(), TLA_BUILD_FAILED, "unrecognized option");
    setenv("TEAMLA_SIM_CUDA_CAPABILITY", "35", 1);
    assert_fails(tla_open(&opencl, "cuda"), TLA_NO_DEVICE, "cuda:0 is too old");
}

// Machines that lack something

static void alone_gpu_is_cuda_without_opencl(tla_context *ctx, tla_type type) {
    assert_string_equal(device_of(ctx).platform, "CUDA");
    assert_null(tla_queue(ctx));
    assert_matches_host(ctx, mixed_problem(LSTSQ, type, small));
}

static void assert_missing(const char *words) {
    tla_context *ctx = NULL;
    assert_fails(tla_open(&ctx, "cuda"), TLA_NO_DEVICE, words);
    assert_fails(tla_adopt_cuda(&ctx, 0, NULL), TLA_NO_DEVICE, words);
}

static void alone_a_missing_nvrtc_is_named(tla_context *opencl, tla_type type) {
    (void)opencl, (void)type;
    setenv("TEAMLA_NVRTC", "/nowhere/libnvrtc.so", 1);
    assert_missing("CUDA needs NVRTC (/nowhere/libnvrtc.so");
}

static void alone_a_missing_driver_is_named(tla_context *opencl, tla_type type) {
    (void)opencl, (void)type;
    assert_missing("CUDA needs NVIDIA's driver");
    assert_true(message_has("libcuda.so.1"));
}

int main(int argc, char **argv) {
    const test_case together[] = {TEST_IN_DOUBLE(calls_keep_their_streams_order_without_waiting),
                                  TEST_IN_DOUBLE(a_miscompile_is_caught),
                                  TEST_IN_DOUBLE(a_graph_captures_what_any_stream_has_run),
                                  TEST_IN_DOUBLE(host_arrays_may_be_mixed_in),
                                  TEST_IN_DOUBLE(a_ragged_batch_stays_on_the_device),
                                  TEST_IN_DOUBLE(the_current_context_stays),
                                  TEST_IN_DOUBLE(work_runs_where_its_data_is),
                                  TEST_IN_DOUBLE(managed_memory_serves_any_device),
                                  TEST_IN_DOUBLE(bad_pointers_are_refused),
                                  TEST_IN_DOUBLE(opencl_answers_first_to_other_names)};
    const test_case alone[] = {
        TEST_IN_DOUBLE(alone_kernels_are_kept_on_disk), TEST_IN_DOUBLE(alone_gpu_is_cuda_without_opencl),
        TEST_IN_DOUBLE(alone_a_missing_nvrtc_is_named), TEST_IN_DOUBLE(alone_a_missing_driver_is_named)};
    setenv("TEAMLA_SIM_CUDA_DEVICES", "2", 1);
    if (argc > 1 && strncmp(argv[1], "alone_", 6) == 0) return run_cases(alone, COUNT(alone), argc, argv);
    return run_cases(together, COUNT(together), argc, argv);
}
