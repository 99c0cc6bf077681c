// States of the host program that drivers do not survive: traps, limits on memory, forks, and a bad cache folder.
// Each case has a process of its own, and this one never starts OpenCL.
#include <fenv.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "problems.h"

static const problem_size small = {3, 10, 10, 2, 3};

// A failed assertion, a crash and a hang all end the child, and fail the caller.
static void in_child(void (*body)(void), unsigned seconds) {
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        const int caught_by_cmocka[] = {SIGFPE, SIGSEGV, SIGILL, SIGBUS};
        FOR_EACH (number, caught_by_cmocka) signal(*number, SIG_DFL);
        alarm(seconds);
        body();
        discard_arrays();
        exit(EXIT_SUCCESS);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static void assert_solves(tla_context *ctx) { assert_matches_host(ctx, new_problem(SOLVE, TLA_F64, small)); }

// Traps

static const int traps = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW;

static void work_with_traps(tla_status (*first_call)(void)) {
    const problem p = new_problem(JACOBI, TLA_F64, small);
    fill(matrices_of(p.at[0], 1, 1), INFINITY);
    const problem expected = solved_on_host(p);
    feenableexcept(traps);
    const int enabled = fegetexcept();
    assert_ok(first_call());
    tla_context *ctx = open_device(NULL);
    assert_ok(run(ctx, &p));
    const bool exact = keeps_same_bits(ctx, TLA_F64);  // its samples underflow
    tla_close(ctx);
    assert_int_equal(fegetexcept(), enabled);
    fedisableexcept(traps);
    if (exact) assert_same_operands(p, expected);
}

static tla_status nothing(void) { return TLA_OK; }
static tla_status count(void) { return tla_device_count(&(int64_t){0}); }
static tla_status describe(void) { return tla_describe_device(0, &(tla_device_info){.size = sizeof(tla_device_info)}); }
static void traps_before_opening(void) { work_with_traps(nothing); }
static void traps_before_counting(void) { work_with_traps(count); }
static void traps_before_describing(void) { work_with_traps(describe); }

// Limits on address space

static void leave_mebibytes(rlim_t mebibytes) {
    char pages[64] = "";
    FILE *sizes = fopen("/proc/self/statm", "r");
    assert_non_null(fgets(pages, sizeof pages, sizes));
    fclose(sizes);
    struct rlimit limit;
    getrlimit(RLIMIT_AS, &limit);
    limit.rlim_cur =
        mebibytes ? strtoul(pages, NULL, 10) * (rlim_t)sysconf(_SC_PAGESIZE) + (mebibytes << 20) : limit.rlim_max;
    assert_int_equal(setrlimit(RLIMIT_AS, &limit), 0);
}

static void no_memory_for_scratch(void) {
    tla_context *ctx = open_device(NULL);
    if (device_of(ctx).kind > TLA_DEVICE_CPU) return;
    assert_ok(tla_set_launch_shape(ctx, TLA_LAUNCH_TEAM));
    assert_solves(ctx);
    // A's rows are all the same memory, but its factor takes 128 MiB.
    problem large = new_problem(SOLVE, TLA_F64, (problem_size){1, 1, 1, 1, 0});
    large.at[0] = new_array(TLA_F64, 1, 1, TLA_MAX_N);
    large.at[0].rows = TLA_MAX_N;
    large.at[0].row_stride = 0;
    large.at[1] = large.at[2] = new_array(TLA_F64, 1, TLA_MAX_N, 1);
    leave_mebibytes(24);
    assert_fails(run(ctx, &large), TLA_OUT_OF_MEMORY, "memory");
    assert_solves(ctx);
}

static void no_memory_to_compile(void) {
    tla_context *ctx = open_device(NULL);
    if (!tla_queue(ctx)) return;
    const problem p = new_problem(SOLVE, TLA_F64, small);
    leave_mebibytes(32);
    assert_fails(run(ctx, &p), TLA_OUT_OF_MEMORY, "ulimit");
    assert_fails(tla_build_program(ctx, "", NULL, &(cl_program){NULL}), TLA_OUT_OF_MEMORY, "ulimit");
    leave_mebibytes(0);
    assert_solves(ctx);
}

static void no_memory_for_a_driver(void) {
    leave_mebibytes(300);
    assert_fails(tla_open(&(tla_context *){NULL}, "cpu"), TLA_NO_DEVICE, "ulimit");
    assert_solves(open_device(""));
}

// Forks

static tla_context *inherited, *idle_host, *unnamed;
static problem pending;

static void use_what_a_fork_left(void) {
    const char *advice = tla_queue(inherited) ? "spawn" : "open a new context";
    assert_fails(run(inherited, &pending), TLA_UNSUPPORTED, advice);
    assert_fails(tla_set_team_size(inherited, 1), TLA_UNSUPPORTED, advice);
    assert_fails(tla_set_launch_shape(inherited, TLA_LAUNCH_TEAM), TLA_UNSUPPORTED, advice);
    assert_fails(tla_team_size(inherited, 1, 1, &(int64_t){0}), TLA_UNSUPPORTED, advice);
    assert_fails(tla_same_bits(inherited, TLA_F64, &(int){0}), TLA_UNSUPPORTED, advice);
    assert_string_equal(tla_build_options(inherited), "");
    if (tla_queue(inherited)) {
        assert_fails(tla_finish(inherited), TLA_UNSUPPORTED, advice);
        assert_fails(tla_build_program(inherited, "", NULL, &(cl_program){NULL}), TLA_UNSUPPORTED, advice);
        assert_fails(tla_adopt(&(tla_context *){NULL}, tla_queue(inherited)), TLA_UNSUPPORTED, advice);
        assert_fails(tla_open(&(tla_context *){NULL}, "cpu"), TLA_UNSUPPORTED, advice);
        int64_t devices = 0;
        assert_ok(tla_device_count(&devices));
        assert_int_equal(devices, 1);
        unsetenv("TEAMLA_DEVICE");
    }
    tla_close(inherited);
    tla_context *fresh = open_device(NULL);
    assert_int_equal(device_of(fresh).kind, TLA_DEVICE_HOST);
    assert_solves(fresh);
    tla_close(fresh);
    assert_solves(idle_host);
    assert_solves(unnamed);
    _exit(EXIT_SUCCESS);  // as Python's children do: Intel's runtime would wait in `exit` for its parent's kernel
}

static void prepare_to_fork(void) {
    inherited = open_device(NULL);
    idle_host = open_device("host");
    unnamed = open_device("");
    if (tla_queue(inherited)) assert_non_null(tla_queue(unnamed));
    pending = new_problem(SOLVE, TLA_F64, small);
    assert_solves(inherited);
}

static void a_fork_between_calls(void) {
    prepare_to_fork();
    if (tla_queue(inherited)) in_child(use_what_a_fork_left, 20);
    assert_solves(inherited);
}

// The call stops at its first touch of a protected page, until the fork is over.
static atomic_bool stopped, may_go_on;

static void stop_here(int number) {
    (void)number;
    stopped = true;
    while (!may_go_on) continue;
}

static void *call_in_thread(void *p) { return run(inherited, p) == TLA_OK ? p : NULL; }

static void a_fork_during_a_call(void) {
    prepare_to_fork();
    if (device_of(inherited).kind > TLA_DEVICE_CPU) return;
    const size_t bytes = (size_t)(small.batch * small.n * small.n) * sizeof(double);
    problem p = new_problem(SOLVE, TLA_F64, small);
    p.at[0] = tla_host_array(mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), TLA_F64, small.batch,
                             small.n, small.n);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = stop_here}, NULL);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, call_in_thread, &p), 0);
    while (!stopped) usleep(1000);
    in_child(use_what_a_fork_left, 20);
    mprotect(p.at[0].data, bytes, PROT_READ);
    may_go_on = true;
    void *succeeded = NULL;
    pthread_join(thread, &succeeded);
    assert_non_null(succeeded);
}

static void open_and_solve(void) {
    tla_context *ctx = open_device(NULL);
    assert_solves(ctx);
    assert_ok(tla_open(&ctx, "0"));  // a name would be refused if the drivers counted as lost
}

static void a_fork_before_any_driver(void) {
    assert_solves(open_device("host"));
    in_child(open_and_solve, 200);
}

// The parent's helpers are gone, and the child starts its own.
static void solve_on_many_threads(void) {
    assert_matches_host(idle_host, new_problem(SOLVE, TLA_F64, (problem_size){200, 40, 40, 1, 0}));
    struct stat threads;
    assert_int_equal(stat("/proc/self/task", &threads), 0);
    assert_true(threads.st_nlink >= 2 + 3);  // a folder for each, beside . and ..
}

static void a_fork_after_threads_have_started(void) {
    idle_host = open_device("host");
    assert_ok(tla_set_threads(idle_host, 3));
    solve_on_many_threads();
    in_child(solve_on_many_threads, 20);
    solve_on_many_threads();
}

// PoCL's cache

static void stop_unless_pocl(void) {
    const bool has_pocl = tla_open(&(tla_context *){NULL}, "pocl") == TLA_OK;
    if (!has_pocl && !strstr(tla_last_error(), "Portable Computing Language")) exit(EXIT_SUCCESS);
}

static void a_cache_that_cannot_be_made(void) {
    setenv("POCL_CACHE_DIR", "/dev/null/cache", 1);
    stop_unless_pocl();
    assert_fails(tla_open(&(tla_context *){NULL}, "pocl"), TLA_NO_DEVICE, "POCL_CACHE_DIR");
}

static void a_cache_that_cannot_be_written(void) {
    setenv("POCL_CACHE_DIR", "/proc", 1);  // not even by root
    stop_unless_pocl();
    const problem p = new_problem(SOLVE, TLA_F64, small);
    assert_fails(run(open_device("pocl"), &p), TLA_BUILD_FAILED, "POCL_CACHE_DIR");
}

typedef struct {
    void (*body)(void);
} isolated;

static int started;

static void run_isolated(void **state) {
    started++;
    in_child(((const isolated *)*state)->body, 200);
}
#define ISOLATED(body)                                                                  \
    {                                                                                   \
        .name = #body, .test_func = run_isolated, .initial_state = &(isolated) { body } \
    }

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        ISOLATED(traps_before_opening),        ISOLATED(traps_before_counting),
        ISOLATED(traps_before_describing),     ISOLATED(no_memory_for_scratch),
        ISOLATED(no_memory_to_compile),        ISOLATED(no_memory_for_a_driver),
        ISOLATED(a_fork_between_calls),        ISOLATED(a_fork_during_a_call),
        ISOLATED(a_fork_before_any_driver),    ISOLATED(a_fork_after_threads_have_started),
        ISOLATED(a_cache_that_cannot_be_made), ISOLATED(a_cache_that_cannot_be_written)};
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL) || !started;
}
