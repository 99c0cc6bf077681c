// The CPU back end's threads: when they start, work, sleep and end. Nothing here is timed.
#include <errno.h>
#include <glob.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "../../host/os/pool.h"
#include "problems.h"

enum { CORES = 3, TASKS = 40 };

static const problem_size batch = {70, 40, 33, 2, 3};

static atomic_int attempts;  // to start a thread
static atomic_bool starts_fail;

__typeof__(pthread_create) __real_pthread_create, __wrap_pthread_create;
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*body)(void *), void *argument) {
    attempts++;
    return starts_fail ? EAGAIN : __real_pthread_create(thread, attributes, body, argument);
}

// Those of our helpers whose line in /proc has this text after the name.
static int count_helpers(const char *state) {
    glob_t threads;
    char line[256], wanted[32];
    snprintf(wanted, sizeof wanted, "(teamla) %s", state);
    assert_int_equal(glob("/proc/self/task/*/stat", 0, NULL, &threads), 0);
    int count = 0;
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        FILE *file = fopen(threads.gl_pathv[i], "re");
        if (!file) continue;
        count += fgets(line, sizeof line, file) && strstr(line, wanted);
        fclose(file);
    }
    globfree(&threads);
    return count;
}

// If it never holds, the alarm ends the program.
#define AWAIT(condition) \
    for (alarm(120); !(condition) || (alarm(0), false);) usleep(1000)

static void assert_solves(tla_context *ctx, routine r, tla_type type, problem_size size) {
    const problem p = new_problem(r, type, size), expected = copy_of_problem(p);
    tla_context *alone = open_device("host");
    assert_ok(tla_set_threads(alone, 1));
    assert_ok(run(alone, &expected));
    tla_close(alone);
    assert_ok(run(ctx, &p));
    assert_same_operands(p, expected);
    release_arrays();
}

// The first two cases come before any helper has started.
static void small_calls_start_no_thread(tla_context *ctx, tla_type type) {
    assert_ok(tla_set_threads(ctx, CORES));
    FOR_ROUTINES (r)
        if (is_chosen(r)) assert_solves(ctx, r, type, (problem_size){9, 5, 5, 1, 2});
    assert_int_equal(attempts, 0);
}

static void a_thread_that_cannot_start_costs_only_speed(tla_context *ctx, tla_type type) {
    assert_ok(tla_set_threads(ctx, CORES));
    starts_fail = true;
    assert_solves(ctx, SOLVE, type, batch);
    starts_fail = false;
    assert_true(attempts > 0);
    assert_int_equal(count_helpers(""), 0);
    assert_solves(ctx, SOLVE, type, batch);
    assert_int_equal(count_helpers(""), CORES - 1);
}

static void idle_helpers_sleep(tla_context *ctx, tla_type type) {
    assert_ok(tla_set_threads(ctx, CORES));
    assert_solves(ctx, SOLVE, type, batch);
    AWAIT(count_helpers("S") == count_helpers(""));
}

static void any_count_gives_the_same_bits(tla_context *ctx, tla_type type) {
    FOR_ROUTINES (r) {
        if (!is_chosen(r)) continue;
        trying("%s", routine_at(r)->name);
        assert_ok(tla_set_threads(ctx, 2 + r % 4));
        assert_ok(tla_set_launch_shape(ctx, TLA_LAUNCH_AUTO));
        assert_solves(ctx, r, type, SANITIZED ? (problem_size){19, 20, 17, 2, 3} : batch);
        if (SANITIZED) assert_ok(tla_set_launch_shape(ctx, TLA_LAUNCH_SHARED));
        const int64_t n = SANITIZED ? 70 : 331;
        if (is_swept_at(routine_at(r), n) && r != JACOBI) assert_solves(ctx, r, type, (problem_size){1, n, n, n, 9});
    }
}

// The pool by itself

static atomic_int arrived, by_helpers;
static atomic_bool may_leave;

// Only a helper brings scratch.
static void note_thread(const void *argument, int64_t task, void *scratch) {
    (void)argument, (void)task;
    by_helpers += scratch != NULL;
    usleep(200);
}

static void wait_for_all(const void *argument, int64_t task, void *scratch) {
    (void)argument, (void)task, (void)scratch;
    for (arrived++; arrived < CORES || !may_leave;) usleep(100);
}

static void *occupy_a_core(void *unused) {
    teamla_share_job(&(teamla_job){wait_for_all, NULL, 1, 0, CORES}, NULL);
    return unused;
}

static void one_caller_gets_every_core(tla_context *ctx, tla_type type) {
    (void)ctx, (void)type;
    arrived = 0;
    may_leave = true;
    alarm(120);
    teamla_share_job(&(teamla_job){wait_for_all, NULL, CORES, CORES - 1, CORES}, NULL);
    alarm(0);
    assert_int_equal(arrived, CORES);
}

static void helpers_leave_the_cores_to_other_callers(tla_context *ctx, tla_type type) {
    (void)ctx, (void)type;
    arrived = by_helpers = 0;
    may_leave = false;
    pthread_t others[CORES - 1];
    for (int i = 0; i < CORES - 1; i++) assert_int_equal(pthread_create(&others[i], NULL, occupy_a_core, NULL), 0);
    AWAIT(arrived == CORES - 1);
    teamla_share_job(&(teamla_job){note_thread, NULL, TASKS, CORES - 1, CORES}, NULL);
    arrived++;
    may_leave = true;
    FOR_EACH (other, others) pthread_join(*other, NULL);
    assert_int_equal(by_helpers, 0);
}

int main(int argc, char **argv) {
    const test_case cases[] = {
        TEST_IN_DOUBLE(small_calls_start_no_thread), TEST_IN_DOUBLE(a_thread_that_cannot_start_costs_only_speed),
        TEST_IN_DOUBLE(idle_helpers_sleep),          TEST_IN_DOUBLE(any_count_gives_the_same_bits),
        TEST_IN_DOUBLE(one_caller_gets_every_core),  TEST_IN_DOUBLE(helpers_leave_the_cores_to_other_callers)};
    const int status = run_cases(cases, COUNT(cases), argc, argv);
    AWAIT(count_helpers("") == 0);  // they end with the last context
    return status;
}
