// With no device named, work runs where its data is, and no driver starts until something needs one.
#include <stdlib.h>

#include "mock.h"

static const problem_size small = {20, 9, 9, 2, 3}, large = {40, 70, 70, 2, 3};

// Checks the bits, and that the context tells the truth.
static bool runs_on_host(tla_context *ctx, problem p, bool resident) {
    const problem expected = solved_on_host(p), placed = resident ? on_device(ctx, p) : p;
    watch();
    assert_ok(run(ctx, &placed));
    unwatch();
    if (resident) fetch(ctx, p);
    assert_same_operands(p, expected);
    tla_device_info runner = {.size = sizeof runner};
    assert_ok(tla_describe_last_call(ctx, &runner));
    assert_int_equal(runner.kind == TLA_DEVICE_HOST, mock.launches == 0);
    release_arrays();
    return runner.kind == TLA_DEVICE_HOST;
}

static void host_arrays_need_no_driver(tla_context *real, tla_type type) {
    (void)real;
    const int64_t listings = platform_listings;
    tla_context *ctx = open_device("");
    FOR_ROUTINES (r) {
        trying("%s", name_of(r));
        assert_true(runs_on_host(ctx, mixed_problem(r, type, small), false));
        assert_ok(tla_set_launch_shape(ctx, (tla_launch_shape)(r % 4)));
        assert_ok(tla_set_team_size(ctx, r % 2));
    }
    assert_true(runs_on_host(ctx, mixed_problem(SOLVE, type, large), false));
    assert_ok(tla_finish(ctx));
    assert_int_equal(platform_listings, listings);
    assert_non_null(tla_queue(ctx));
    assert_int_equal(platform_listings, listings + 1);
    tla_close(ctx);
}

static void one_context_serves_both(tla_context *real, tla_type type) {
    require_same_bits(real, type);
    tla_context *ctx = open_device("");
    assert_false(runs_on_host(ctx, mixed_problem(SOLVE, type, small), true));
    assert_true(runs_on_host(ctx, mixed_problem(SOLVE, type, large), false));
    assert_non_null(device_of(ctx).id);

    watch();
    assert_true(keeps_same_bits(ctx, type));
    unwatch();
    assert_true(mock.trial_launches > 0);  // the self-test is the device's own
    tla_close(ctx);
}

// A program may read results into host memory without waiting, and go on with those.
static void host_work_follows_what_is_queued(tla_context *real, tla_type type) {
    (void)real;
    tla_context *ctx = open_device("");
    const tla_array given = random_array(type, 1, 900, 900), a = new_like(given);
    const size_t bytes = (size_t)(a.rows * a.cols) * element_bytes(type);
    cl_mem buffer = clCreateBuffer(opencl_of(ctx), CL_MEM_COPY_HOST_PTR, bytes, address_of(given, 0, 0, 0), NULL);
    assert_int_equal(
        clEnqueueReadBuffer(tla_queue(ctx), buffer, CL_FALSE, 0, bytes, address_of(a, 0, 0, 0), 0, NULL, NULL), 0);
    assert_ok(tla_diag_add(ctx, &a, 1, NULL));
    assert_ok(tla_finish(ctx));
    assert_ok(tla_diag_add(ctx, &given, 1, NULL));
    assert_same_bits("a", a, given);
    clReleaseMemObject(buffer);
    tla_close(ctx);
}

static void a_chosen_device_does_its_own_work(tla_context *real, tla_type type) {
    require_same_bits(real, type);
    tla_context *chosen[] = {open_device(device_of(real).name), NULL, NULL, open_device("")};
    assert_ok(tla_adopt(&chosen[1], tla_queue(real)));
    setenv("TEAMLA_DEVICE", device_of(real).name, 1);
    chosen[2] = open_device(NULL);
    unsetenv("TEAMLA_DEVICE");
    assert_ok(tla_set_team_size(chosen[3], 2));
    for (size_t i = 0; i < COUNT(chosen); i++) {
        trying("context %zu", i);
        assert_false(runs_on_host(chosen[i], mixed_problem(DIAG_ADD, type, small), false));
        tla_close(chosen[i]);
    }
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST(host_arrays_need_no_driver), TEST_IN_DOUBLE(one_context_serves_both),
                               TEST_IN_DOUBLE(host_work_follows_what_is_queued),
                               TEST_IN_DOUBLE(a_chosen_device_does_its_own_work)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
