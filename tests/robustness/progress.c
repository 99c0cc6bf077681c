// tla_set_progress. The library's clock is replaced by one on which a report is always due, so nothing here is timed.
#include <pthread.h>
#include <stdatomic.h>

#include "mixtures.h"

double __wrap_teamla_seconds(void);
double __wrap_teamla_seconds(void) {
    static _Atomic int64_t readings;
    return (double)readings++;
}

typedef struct {
    tla_context *ctx;
    pthread_t caller;
    int reports, last_report;  // the latter ends the call; 0 for none
    double done;
    bool is_sound;
} listener;

static int listen_to(void *user, double done) {
    listener *l = user;
    l->is_sound &= pthread_equal(pthread_self(), l->caller) && done >= l->done && done <= 1 &&
                   tla_set_threads(l->ctx, 1) == TLA_INVALID_ARGUMENT;  // where it might have waited for itself
    l->done = done;
    return ++l->reports == l->last_report;
}

static tla_status run_heard(listener *l, const problem *p) {
    l->caller = pthread_self();
    l->is_sound = true;
    assert_ok(tla_set_threads(l->ctx, 2));
    assert_ok(tla_set_progress(l->ctx, listen_to, l));
    const tla_status status = run(l->ctx, p);
    assert_ok(tla_set_progress(l->ctx, NULL, NULL));
    assert_true(l->is_sound);
    return status;
}

// One matrix stands for all of a batch, which then takes little memory.
static problem long_batch(tla_context *ctx, tla_type type) {
    const int64_t n = 60, batch = 30000 * (tla_queue(ctx) ? device_of(ctx).compute_units : 2);
    problem p = new_problem(SOLVE, type, (problem_size){1, n, n, 1, 0});
    p.at[0] = tla_host_array(address_of(random_array(type, 1, 1, batch + n * n), 0, 0, 0), type, batch, n, n);
    p.at[0].batch_stride = 1;
    p.at[2] = new_array(type, batch, n, 1);
    p.at[3] = new_info(batch);
    fill(p.at[3], -1);
    return p;
}

static void a_batch_ends_when_asked(tla_context *ctx, tla_type type) {
    require_same_bits(ctx, type);
    const problem p = long_batch(ctx, type);
    listener l = {.ctx = ctx, .last_report = 2};
    assert_fails(run_heard(&l, &p), TLA_INTERRUPTED, "progress callback");
    assert_int_equal(l.reports, 2);
    assert_true(l.done > 0 && l.done < 1);
    assert_all("the last info", matrices_of(p.at[3], p.at[3].batch - 1, 1), -1);
    assert_matches_host(ctx, new_problem(SOLVE, type, (problem_size){3, 60, 60, 1, 0}));
}

static void reports_change_no_bit(tla_context *ctx, tla_type type) {
    require_same_bits(ctx, type);
    if (SANITIZED) skip();
    const problem batch = long_batch(ctx, type), large = new_problem(LU, type, (problem_size){1, 2100, 2100, 0, 0});
    const problem *const problems[] = {&batch, &large};
    FOR_EACH (given, problems) {
        problem p = **given, expected = p;
        trying("%s", name_of(p.routine));
        FOR_OPERANDS (p, i)
            if (has_role(&p, i, OUT)) expected.at[i] = new_like(p.at[i]);
        assert_ok(run(ctx, &expected));
        listener l = {.ctx = ctx};
        assert_ok(run_heard(&l, &p));
        assert_true(l.reports > 2 && l.done > 0.5);
        FOR_OPERANDS (p, i)
            if (has_role(&p, i, OUT)) assert_same_bits(parameter_of(&p, i)->name, p.at[i], expected.at[i]);
    }
}

static void a_ragged_batch_is_heard_too(tla_context *ctx, tla_type type) {
    require_same_bits(ctx, type);
    const problem_size sizes[] = {{40, 3, 3, 1, 0}, {9, 50, 50, 2, 0}};
    const mixture *x = new_mixture(SOLVE, type, sizes, COUNT(sizes), BY_COLUMNS, false);
    listener ending = {.ctx = ctx, .last_report = 1}, patient = {.ctx = ctx};
    assert_fails(run_heard(&ending, &x->call), TLA_INTERRUPTED, "tla_solve");
    assert_ok(run_heard(&patient, &x->call));
    assert_mixture_solved(x);
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN_DOUBLE(a_batch_ends_when_asked), TEST_IN_DOUBLE(reports_change_no_bit),
                               TEST_IN_DOUBLE(a_ragged_batch_is_heard_too)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
