// The host twin stands in for a device that nobody chose, in small calls on host arrays, and nowhere else.
#include <stdlib.h>

#include "mock.h"

static const problem_size small = {20, 9, 9, 2, 3}, large = {40, 70, 70, 2, 3};

// open_device would keep the twin out.
static tla_context *open_unpinned(const char *name) {
    tla_context *ctx = NULL;
    assert_ok(tla_open(&ctx, name));
    return ctx;
}

// Checks the bits, and that the context tells the truth. Returns whether the twin ran it.
static bool runs_on_twin(tla_context *ctx, problem p, bool resident) {
    const problem expected = solved_on_twin(p), placed = resident ? on_device(ctx, p) : p;
    watch();
    assert_ok(run(ctx, &placed));
    unwatch();
    if (resident) fetch(ctx, p);
    assert_same_operands(p, expected);
    tla_device_info runner = {.size = sizeof runner};
    assert_ok(tla_describe_last_call(ctx, &runner));
    assert_int_equal(runner.kind == TLA_DEVICE_HOST, mock.launches == 0);
    assert_non_null(device_of(ctx).id);
    release_arrays();
    return runner.kind == TLA_DEVICE_HOST;
}

static void require_stand_in(tla_context *real, tla_type type) {
    require_same_bits(real, type);
    if (getenv("TEAMLA_DEVICE") || getenv("TEAMLA_BUILD_OPTIONS") || !tla_queue(real)) skip();
}

static void small_calls_launch_nothing(tla_context *real, tla_type type) {
    require_stand_in(real, type);
    tla_context *ctx = open_unpinned(NULL);
    FOR_ROUTINES (r) {
        trying("%s", name_of(r));
        assert_true(runs_on_twin(ctx, mixed_problem(r, type, small), false));
    }
    assert_false(runs_on_twin(ctx, mixed_problem(SOLVE, type, large), false));
    assert_false(runs_on_twin(ctx, mixed_problem(SOLVE, type, small), true));
    assert_true(runs_on_twin(ctx, mixed_problem(SOLVE, type, small), false));

    watch();
    assert_true(keeps_same_bits(ctx, type));
    unwatch();
    assert_true(mock.launches > 0);  // the self-test is the device's own
    tla_close(ctx);
}

static void a_chosen_device_does_its_own_work(tla_context *real, tla_type type) {
    require_stand_in(real, type);
    tla_context *chosen[] = {
        open_unpinned(device_of(real).name), NULL, open_unpinned(NULL), open_unpinned(NULL), NULL, NULL};
    assert_ok(tla_adopt(&chosen[1], tla_queue(real)));
    assert_ok(tla_set_launch_shape(chosen[2], TLA_LAUNCH_AUTO));
    assert_ok(tla_set_team_size(chosen[3], 0));
    setenv("TEAMLA_DEVICE", device_of(real).name, 1);
    chosen[4] = open_unpinned(NULL);
    unsetenv("TEAMLA_DEVICE");
    setenv("TEAMLA_BUILD_OPTIONS", "", 1);
    chosen[5] = open_unpinned(NULL);
    unsetenv("TEAMLA_BUILD_OPTIONS");
    for (size_t i = 0; i < COUNT(chosen); i++) {
        trying("context %zu", i);
        assert_false(runs_on_twin(chosen[i], mixed_problem(SOLVE, type, small), false));
        tla_close(chosen[i]);
    }
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST(small_calls_launch_nothing), TEST_IN_DOUBLE(a_chosen_device_does_its_own_work)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
