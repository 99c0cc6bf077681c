// Each OpenCL call and each allocation fails, one by one. The call says so, nothing leaks, and the context still works.
#include <inttypes.h>
#include <string.h>

#include "mixtures.h"
#include "mock.h"

#include <CL/cl_ext.h>  // after teamla.h, which chooses the version

static const problem_size size = {5, 7, 6, 2, 3};

// The next call after `skipped` others fails, alternately for want of memory and otherwise.
static void fail_after(int64_t skipped) {
    mock.failing = mock.calls + skipped + 1;
    mock.code = skipped % 2 ? CL_OUT_OF_HOST_MEMORY : CL_OUT_OF_RESOURCES;
    mock.failed = NULL;
}

// Returns whether the call got as far as the fault.
static bool check_report(tla_status status, const char *function) {
    mock.failing = 0;
    if (!mock.failed) assert_ok(status);
    if (!mock.failed) return false;
    trying("%s with a failing %s, after %" PRId64 " calls", function, mock.failed, mock.calls);
    const bool opencl = strncmp(mock.failed, "cl", 2) == 0;
    const tla_status expected = opencl && mock.code == CL_OUT_OF_RESOURCES ? TLA_DEVICE_ERROR : TLA_OUT_OF_MEMORY;
    assert_fails(status, expected, function);
    assert_fails(status, expected, opencl ? mock.failed : "memory");
    return true;
}

static void close_without_leaks(tla_context *ctx) {
    resume_watch();
    tla_close(ctx);
    unwatch();
    if (mock.objects != 0) fail_with("%" PRId64 " objects leaked", mock.objects);
}

// A fault while devices are listed only leaves one out.
static bool is_listing(const char *function) {
    return function && (strstr(function, "clGetPlatform") || strstr(function, "clGetDevice"));
}

static void opening(tla_context *real, tla_type type) {
    (void)type;
    const tla_device_info device = device_of(real);
    static const char *const functions[] = {"tla_adopt", "tla_open", "tla_device_count"};
    for (size_t way = !tla_queue(real); way < (tla_queue(real) ? COUNT(functions) : 2); way++) {
        int64_t faults = 0;
        for (bool struck = true; struck; faults += struck) {
            tla_context *ctx = NULL;
            watch();
            fail_after(faults);
            tla_status status = TLA_OK;
            if (way == 0) status = tla_adopt(&ctx, tla_queue(real));
            if (way == 1) status = tla_open(&ctx, tla_queue(real) ? device.name : "host");
            if (way == 2) status = tla_device_count(&(int64_t){0});
            const bool was_left_out = way > 0 && is_listing(mock.failed) && (!status || status == TLA_NO_DEVICE);
            if (!was_left_out) {
                struck = check_report(status, functions[way]);
                if (struck) assert_null(ctx);
            }
            close_without_leaks(ctx);
        }
        assert_true(faults > 1);
    }
}

typedef struct {
    routine routine;
    tla_launch_shape shape;
    bool on_device;
    disguise device;
    bool one_matrix;  // for the whole batch
} scenario;

// Column-major, so that it is repacked.
static problem awkward_copy(problem p) {
    FOR_OPERANDS (p, i) {
        const tla_array a = tla_transposed(new_like(tla_transposed(p.at[i])));
        if (has_role(&p, i, IN)) assign(a, p.at[i]);
        p.at[i] = a;
    }
    return p;
}

// Returns whether the first attempt met the fault.
static bool attempt_twice(tla_context *real, const scenario *s, problem given, int64_t skipped) {
    watch();
    tla_context *ctx = open_disguised(real, s->device);
    assert_ok(tla_set_launch_shape(ctx, s->shape));
    const int64_t idle_bytes = mock.bytes;
    bool struck = false;
    for (int attempt = 0; attempt < 2; attempt++) {
        unwatch();
        if (s->one_matrix) given.at[0].batch = 1;
        const problem p = awkward_copy(given), placed = s->on_device ? on_device(ctx, p) : p;
        resume_watch();
        if (attempt == 0) fail_after(skipped);
        const tla_status status = run(ctx, &placed);
        unwatch();
        if (attempt == 0) {
            struck = check_report(status, name_of(s->routine));
            // A driver may find only at a launch that it has no memory for a buffer, and would again at each later one.
            if (struck) assert_below("the bytes kept after a failure", (double)(mock.bytes - idle_bytes), 1500);
            continue;
        }
        assert_ok(status);
        if (s->on_device) fetch(ctx, p);
        assert_same_operands(p, solved_on_host(given));
    }
    close_without_leaks(ctx);
    return struck;
}

static void routines(tla_context *real, tla_type type) {
    require_same_bits(real, type);
    const scenario scenarios[] = {{LSTSQ, TLA_LAUNCH_TEAM, false, {0}, false},
                                  {SOLVE, TLA_LAUNCH_SHARED, false, {.largest_buffer = 1024}, false},
                                  {LU_SOLVE_BACKWARD, TLA_LAUNCH_TEAM, true, {0}, false},
                                  {SOLVE, TLA_LAUNCH_TEAM, false, {.copies = true}, false},
                                  {LU, TLA_LAUNCH_TEAM, false, {.gpu = true, .largest_buffer = 1024}, false},
                                  {SOLVE, TLA_LAUNCH_TEAM, false, {0}, true}};
    keep_programs(true);
    FOR_EACH (s, scenarios) {
        int64_t faults = 0;
        while (attempt_twice(real, s, new_problem(s->routine, type, size), faults)) {
            release_arrays();
            faults++;
        }
        assert_true(faults > (tla_queue(real) ? 20 : 0));
    }
    keep_programs(false);
}

static void the_self_test(tla_context *real, tla_type type) {
    require_opencl(real);
    keep_programs(true);
    const bool truth = keeps_same_bits(real, type);
    bool struck = true;
    for (int64_t faults = 0; struck; faults++) {
        watch();
        tla_context *ctx = open_disguised(real, (disguise){0});
        fail_after(faults);
        struck = check_report(tla_same_bits(ctx, type, &(int){0}), "tla_same_bits");
        assert_int_equal(keeps_same_bits(ctx, type), truth);
        close_without_leaks(ctx);
    }
    keep_programs(false);
}

static void a_users_program_that_does_not_compile(tla_context *real, tla_type type) {
    (void)type;
    require_opencl(real);
    static const char source[] = "#include <teamla/kernel.h>\n\n__kernel void k(void) { undeclared_name = 1; }\n";
    for (int64_t faults = 0;; faults++) {
        watch();
        tla_context *ctx = open_disguised(real, (disguise){0});
        fail_after(faults);
        cl_program program = NULL;
        const tla_status status = tla_build_program(ctx, source, NULL, &program);
        assert_null(program);
        if (mock.failed) check_report(status, "tla_build_program");
        close_without_leaks(ctx);
        if (mock.failed) continue;
        assert_fails(status, TLA_BUILD_FAILED, "undeclared_name");
        assert_non_null(strstr(tla_last_error(), ":3:"));
        return;
    }
}

static void a_routine_that_does_not_compile(tla_context *real, tla_type type) {
    require_opencl(real);
    const problem p = new_problem(DIAG_ADD, type, size), before = copy_of_problem(p);
    watch();
    tla_context *ctx = open_disguised(real, (disguise){.options = "-DTLA_TEAM_LOCAL_BYTES=undeclared_name"});
    assert_fails(run(ctx, &p), TLA_BUILD_FAILED, "error");
    close_without_leaks(ctx);
    assert_same_operands(p, before);
}

static void a_device_with_limits(tla_context *real, tla_type type) {
    require_opencl(real);
    require_same_bits(real, TLA_F32);
    const problem wide = new_problem(LU, type, size), narrow = new_problem(LU, TLA_F32, size);
    const problem large = new_problem(LU, TLA_F32, (problem_size){2, 40, 40, 0, 0});
    watch();
    tla_context *ctx =
        open_disguised(real, (disguise){.gpu = true, .no_double = true, .kernel_team = 8, .largest_buffer = 4096});
    assert_fails(run(ctx, &wide), TLA_UNSUPPORTED, "double precision");
    assert_fails(run(ctx, &large), TLA_OUT_OF_MEMORY, "largest buffer");
    assert_ok(tla_set_team_size(ctx, 16));
    assert_fails(run(ctx, &narrow), TLA_UNSUPPORTED, "at most 8");
    assert_ok(tla_set_team_size(ctx, 0));
    assert_ok(run(ctx, &narrow));  // by a team, since subgroups need a larger work-group
    close_without_leaks(ctx);
    assert_same_operands(narrow, solved_on_host(narrow));
}

static void a_team_that_would_overflow_pocls_stack(tla_context *real, tla_type type) {
    if (!strstr(device_of(real).platform, "Portable Computing Language") || device_of(real).kind != TLA_DEVICE_CPU)
        skip();
    const problem p = new_problem(routine_named("min_norm"), type, size);
    watch();
    tla_context *ctx = open_disguised(real, (disguise){.idle = true});
    assert_ok(tla_set_team_size(ctx, 256));
    assert_fails(run(ctx, &p), TLA_UNSUPPORTED, "at most 128");
    close_without_leaks(ctx);
}

// PoCL's CUDA device answers NVIDIA's queries, but refuses its options.
static void only_a_compiler_that_takes_them_gets_nvidias_options(tla_context *real, tla_type type) {
    require_opencl(real);
    const problem p = new_problem(LU, type, (problem_size){1, 70, 70, 0, 0});
    for (int takes = 0; takes < 2; takes++) {
        watch();
        tla_context *ctx =
            open_disguised(real, (disguise){.gpu = true, .nvidia = true, .nv_options = takes, .idle = true});
        assert_ok(run(ctx, &p));
        close_without_leaks(ctx);
        assert_int_equal(mock.limited_builds, takes);
    }
}

static void a_driver_that_cuts_loops_short(tla_context *real, tla_type type) {
    require_opencl(real);
    const problem small = new_problem(LU, type, (problem_size){99, 9, 9, 0, 0});
    const problem large[] = {new_problem(LU, type, (problem_size){1, 41, 41, 0, 0}),
                             new_problem(JACOBI, type, (problem_size){1, 17, 17, 0, 0}),
                             new_problem(BLOCK_SUM, type, (problem_size){1, 5, 2, 2, 81})};
    const problem_size sizes[] = {{2, 3, 3, 0, 0}, {2, 4, 4, 0, 0}};
    const mixture *ragged = new_mixture(routine_named("lu"), type, sizes, COUNT(sizes), END_TO_END, false);
    const problem many = new_problem(routine_named("solve"), type, (problem_size){3000, 40, 40, 1, 0});
    watch();
    tla_context *ctx = open_disguised(real, (disguise){.name = "llvmpipe"}), *preferred = open_device("");
    assert_int_equal(device_of(preferred).kind, TLA_DEVICE_HOST);
    tla_close(preferred);
    FOR_EACH (p, large) assert_fails(run(ctx, p), TLA_UNSUPPORTED, "llvmpipe");
    assert_ok(run(ctx, &small));
    assert_int_equal(mock.longest_chunk, 1);
    assert_fails(run(ctx, &ragged->call), TLA_UNSUPPORTED, "ragged");
    assert_fails(run(ctx, &many), TLA_UNSUPPORTED, "batch");
    assert_ok(tla_set_team_size(ctx, 1));
    assert_fails(run(ctx, &small), TLA_UNSUPPORTED, "llvmpipe");
    close_without_leaks(ctx);
}

static void without_a_platform_the_host_serves(tla_context *real, tla_type type) {
    (void)real, (void)type;
    watch();
    tla_context *ctx = open_device("");
    mock.failing = mock.calls + 1;
    mock.code = CL_PLATFORM_NOT_FOUND_KHR;
    assert_int_equal(device_of(ctx).kind, TLA_DEVICE_HOST);
    close_without_leaks(ctx);
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN_DOUBLE(opening),
                               TEST_IN_DOUBLE(routines),
                               TEST_IN_DOUBLE(the_self_test),
                               TEST_IN_DOUBLE(a_users_program_that_does_not_compile),
                               TEST_IN_DOUBLE(a_routine_that_does_not_compile),
                               TEST_IN_DOUBLE(without_a_platform_the_host_serves),
                               TEST_IN_DOUBLE(a_team_that_would_overflow_pocls_stack),
                               TEST_IN_DOUBLE(only_a_compiler_that_takes_them_gets_nvidias_options),
                               TEST_IN_DOUBLE(a_driver_that_cuts_loops_short),
                               TEST_IN_DOUBLE(a_device_with_limits)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
