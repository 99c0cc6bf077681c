// The stack that a call takes of its thread, which the manual states.
#include <pthread.h>
#include <string.h>

#include "problems.h"

enum { STATED_BYTES = 128 << 10, PAINT = 0xA5 };

static _Alignas(4096) unsigned char stack[4 << 20];

typedef struct {
    tla_context *ctx;
    problem p;
    tla_status status;
    const unsigned char *top;
} errand;

static void *run_errand(void *argument) {
    errand *e = argument;
    e->top = __builtin_frame_address(0);
    e->status = run(e->ctx, &e->p);
    return NULL;
}

static double stack_taken(tla_context *ctx, problem p) {
    memset(stack, PAINT, sizeof stack);
    errand e = {.ctx = ctx, .p = p};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack, sizeof stack);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, &attributes, run_errand, &e), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    assert_ok(e.status);
    const unsigned char *deepest = stack;
    while (*deepest == PAINT) deepest++;
    return (double)(e.top - deepest);
}

static void the_host_stays_within_it(tla_context *ctx, tla_type type) {
    const struct {
        tla_launch_shape shape;
        problem_size size;
    } cases[] = {{TLA_LAUNCH_LANE, {9, 32, TLA_LANE_MAX_N, 8, 3}},
                 {TLA_LAUNCH_LANE, {9, 64, 8, 8, 3}},
                 {TLA_LAUNCH_TEAM, {1, 80, 70, 40, 3}},
                 {TLA_LAUNCH_SHARED, {1, 80, 70, 40, 3}}};
    double most = 0;
    FOR_EACH (c, cases)
        FOR_ROUTINES (r) {
            if (!is_chosen(r)) continue;
            assert_ok(tla_set_launch_shape(ctx, c->shape));
            most = fmax(most, stack_taken(ctx, new_problem(r, type, c->size)));
            release_arrays();
        }
    print_message("The most is %.0f KiB\n", most / 1024);
    assert_below("the stack", most, STATED_BYTES);
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN_ALL_TYPES(the_host_stays_within_it)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
