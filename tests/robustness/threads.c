// Threads on one context and on their own, and calls that must not wait for the queue.
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "problems.h"

enum { THREADS = 4, ROUNDS = 12, CALLS = 4 * ROUNDS };

typedef struct {
    tla_context *shared;  // or NULL
    const char *device;   // for a context of its own
    int64_t id;
    problem problems[CALLS], placed[CALLS];
    char complaint[512];
} worker;

static void expect(worker *self, bool holds, const char *what) {
    if (!holds && !*self->complaint)
        snprintf(self->complaint, sizeof self->complaint, "%s: %s", what, tla_last_error());
}

static void *work(void *argument) {
    worker *self = argument;
    tla_context *ctx = self->shared;
    if (!ctx) expect(self, tla_open(&ctx, self->device) == TLA_OK, "opening");
    char own_mistake[32];
    snprintf(own_mistake, sizeof own_mistake, "size is %" PRId64 ",", -1 - self->id);
    expect(self, tla_set_team_size(ctx, -1 - self->id) == TLA_INVALID_ARGUMENT, "a negative team");
    for (int call = 0; call < CALLS; call++) {
        expect(self, tla_set_launch_shape(ctx, (tla_launch_shape)((call / 4 + self->id) % 4)) == TLA_OK, "the shape");
        expect(self, tla_set_team_size(ctx, call % 5 == 0) == TLA_OK, "the team");
        expect(self, tla_set_threads(ctx, call % 3 * 2) == TLA_OK, "the threads");
        expect(self, run(ctx, &self->placed[call]) == TLA_OK, name_of(self->placed[call].routine));
        expect(self, tla_team_size(ctx, 8, 8, &(int64_t){0}) == TLA_OK && *tla_build_options(ctx), "queries");
        if (call % 16 == 0) expect(self, tla_same_bits(ctx, TLA_F64, &(int){0}) == TLA_OK, "the self-test");
    }
    expect(self, tla_finish(ctx) == TLA_OK, "finishing");
    expect(self, strstr(tla_last_error(), own_mistake), "another thread's message");
    if (!self->shared) tla_close(ctx);
    return NULL;
}

// The sizes keep growing, so that the memory that a context keeps is replaced while other calls are queued.
static void race(tla_context *shared, const char *device, tla_type type) {
    static worker workers[THREADS];
    static problem expected[THREADS][CALLS];
    const routine some[] = {SOLVE, LSTSQ, SOLVE_SPD, LU_SOLVE_BACKWARD};
    for (int t = 0; t < THREADS; t++) {
        workers[t] = (worker){.shared = shared, .device = device, .id = t};
        for (int call = 0; call < CALLS; call++) {
            const int64_t n = 9 + call + t;
            const problem p = new_problem(some[shared ? (call + t) % 4 : 0], type, (problem_size){3, n + 2, n, 2, 0});
            expected[t][call] = solved_on_host(p);
            workers[t].problems[call] = p;
            workers[t].placed[call] = shared && t % 2 ? on_device(shared, p) : p;
        }
    }
    pthread_t threads[THREADS];
    for (int t = 0; t < THREADS; t++) assert_int_equal(pthread_create(&threads[t], NULL, work, &workers[t]), 0);
    for (int t = 0; t < THREADS; t++) assert_int_equal(pthread_join(threads[t], NULL), 0);
    for (int t = 0; t < THREADS; t++) {
        if (*workers[t].complaint) fail_with("thread %d, %s", t, workers[t].complaint);
        for (int call = 0; call < CALLS; call++) {
            trying("call %d of thread %d", call, t);
            if (shared && t % 2) fetch(shared, workers[t].problems[call]);
            assert_same_operands(workers[t].problems[call], expected[t][call]);
        }
    }
}

static void one_context(tla_context *ctx, tla_type type) {
    require_same_bits(ctx, type);
    race(ctx, NULL, type);
}

static void a_context_each(tla_context *ctx, tla_type type) {
    require_same_bits(ctx, type);
    const tla_device_info device = device_of(ctx);
    race(NULL, device.name, type);
}

// The queue is held up until all calls have returned. One that waited for it would hang, until the alarm.
static void device_arrays_never_block(tla_context *ctx, tla_type type) {
    require_opencl(ctx);
    require_same_bits(ctx, type);
    const routine count = ROUTINES;
    problem problems[count], placed[count], expected[count];
    assert_ok(tla_set_launch_shape(ctx, TLA_LAUNCH_SHARED));
    for (routine r = 0; r < count; r++) {
        assert_matches_host(ctx, new_problem(r, type, (problem_size){1, 2, 1, 1, 1}));
        problem p = problems[r] = new_problem(r, type, (problem_size){3, 70, 66 + r % 5, 3, 9});
        placed[r] = on_device(ctx, p);
        if (p.at[0].rows == p.at[0].cols) {  // column-major, so that it is repacked
            p.at[0] = problems[r].at[0] = tla_transposed(p.at[0]);
            placed[r].at[0] = tla_transposed(placed[r].at[0]);
        }
        expected[r] = solved_on_host(p);
    }
    cl_event gate = clCreateUserEvent(opencl_of(ctx), NULL);
    assert_int_equal(clEnqueueBarrierWithWaitList(tla_queue(ctx), 1, &gate, NULL), CL_SUCCESS);
    alarm(300);
    tla_status status = TLA_OK;
    for (routine r = 0; r < count; r++)
        if (status == TLA_OK) status = run(ctx, &placed[r]);
    alarm(0);
    clSetUserEventStatus(gate, CL_COMPLETE);
    clReleaseEvent(gate);
    assert_ok(status);
    for (routine r = 0; r < count; r++) {
        trying("%s", name_of(r));
        fetch(ctx, problems[r]);
        assert_same_operands(problems[r], expected[r]);
    }
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN_DOUBLE(one_context), TEST_IN_DOUBLE(a_context_each),
                               TEST_IN_DOUBLE(device_arrays_never_block)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
