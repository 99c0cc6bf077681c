// A driver that miscompiles a kernel is found out before anything of the caller's is written.
#include "mixtures.h"
#include "mock.h"

static const problem_size small = {3, 13, 11, 2, 5};

static tla_context *open_faulty(tla_context *real, disguise device) {
    device.guarded = true;
    watch();
    tla_context *ctx = open_disguised(real, device);
    unwatch();
    return ctx;
}

static tla_status run_watched(tla_context *ctx, const problem *p) {
    resume_watch();
    const tla_status status = run(ctx, p);
    unwatch();
    return status;
}

static void assert_caught(tla_context *ctx, problem p, const char *kernel) {
    const problem before = copy_of_problem(p), placed = on_device(ctx, p);
    assert_fails(run_watched(ctx, &placed), TLA_DEVICE_ERROR, kernel);
    assert_true(message_has(device_of(ctx).driver));
    fetch(ctx, p);
    assert_same_operands(p, before);
}

// No launch reaches the caller's queue, so no kernel goes untried, whatever the routine, its method and its batch.
static void every_kernel_is_tried(tla_context *real, tla_type type) {
    require_opencl(real);
    const problem_size sizes[] = {{131, 5, 3, 1, 4}, small, {1, 150, 90, 80, 100}};
    keep_programs(true);
    for (int gpu = 0; gpu < 2; gpu++)
        for (tla_launch_shape shape = TLA_LAUNCH_AUTO; shape <= TLA_LAUNCH_SHARED; shape++) {
            tla_context *ctx = open_faulty(real, (disguise){.gpu = gpu, .idle = true});
            assert_ok(tla_set_launch_shape(ctx, shape));
            FOR_ROUTINES (r) {
                if (!is_chosen(r)) continue;
                trying("%s in shape %d%s", routine_at(r)->name, shape, gpu ? " on a GPU" : "");
                FOR_EACH (size, sizes) assert_caught(ctx, new_problem(r, type, *size), "is wrong on");
                const mixture *x = new_mixture(r, type, sizes, 2, END_TO_END, false);
                assert_fails(run_watched(ctx, &x->call), TLA_DEVICE_ERROR, "is wrong on");
                assert_int_equal(mock.launches, 0);
                release_arrays();
            }
            tla_close(ctx);
        }
    keep_programs(false);
    tla_close(open_disguised(real, (disguise){0}));  // the device is itself again
}

static void one_rounding_too_many_is_caught_for_good(tla_context *real, tla_type type) {
    require_same_bits(real, type);
    tla_context *ctx = open_faulty(real, (disguise){.gpu = true, .unfused = "subgroup_solve"});
    assert_caught(ctx, new_problem(SOLVE, type, small), "kernel subgroup_solve_f64 is wrong");
    const int64_t trial_launches = mock.trial_launches;
    assert_caught(ctx, new_problem(SOLVE, type, (problem_size){9, 16, 16, 8, 0}), "subgroup_solve_f64");
    assert_int_equal(mock.trial_launches, trial_launches);
    assert_matches_host(ctx, new_problem(DIAG_ADD, type, small));
    tla_close(ctx);
}

static void a_device_without_the_same_bits_keeps_to_the_bound(tla_context *real, tla_type type) {
    require_opencl(real);
    tla_context *ctx = open_faulty(real, (disguise){.gpu = true, .unfused = "", .gutted = "diag_add"});
    const problem p = new_problem(SOLVE, type, small), expected = solved_on_host(p);
    assert_ok(run_watched(ctx, &p));
    assert_false(keeps_same_bits(ctx, type));
    assert_false(same_bits(p.at[2], expected.at[2]));
    assert_close("x", p.at[2], expected.at[2], 1e-10);
    assert_caught(ctx, new_problem(DIAG_ADD, type, small), "diag_add_f64");
    tla_close(ctx);
}

static void a_kernel_is_tried_once(tla_context *real, tla_type type) {
    require_opencl(real);
    tla_context *ctx = open_faulty(real, (disguise){0});
    for (int64_t batch = 2; batch < 5; batch++) {
        const problem p = on_device(ctx, new_problem(SOLVE, type, (problem_size){batch, 9 + batch, 9 + batch, 2, 0}));
        mock.waits = 0;
        assert_ok(run_watched(ctx, &p));
        assert_int_equal(mock.trial_launches, 1);
        assert_int_equal(mock.waits, 0);
    }
    tla_close(ctx);
}

// In each of these, a sound kernel would have written before the faulty one had its turn.
static void a_calls_last_kernel_is_tried_first(tla_context *real, tla_type type) {
    require_opencl(real);
    tla_context *ctx = open_faulty(real, (disguise){.gutted = "lu_solve"});
    assert_ok(tla_set_launch_shape(ctx, TLA_LAUNCH_SHARED));
    assert_caught(ctx, new_problem(SOLVE, type, small), "lu_step_f64 or lu_solve_f64");
    tla_close(ctx);

    ctx = open_faulty(real, (disguise){.gutted = "repack"});
    problem p = new_problem(SOLVE, type, small);
    p.at[2] = new_array(type, small.batch, small.n, 2 * small.k);
    p.at[2].cols = small.k, p.at[2].col_stride = 2;
    assert_caught(ctx, p, "repack_f64");
    tla_close(ctx);

    ctx = open_faulty(real, (disguise){.gutted = "repack"});
    p = new_problem(SOLVE, type, small);
    p.at[0].batch = 1;  // so its info is broadcast
    assert_caught(ctx, p, "repack_f32");
    tla_close(ctx);
}

// The lanes' matrices come last. A device that copies takes them in a later piece than the first.
static void so_is_a_ragged_batchs(tla_context *real, tla_type type) {
    require_opencl(real);
    enum { LARGE = 250, BATCH = LARGE + 200, SIDE = 100 };
    tla_extent squares[BATCH], columns[BATCH];
    for (int64_t i = 0; i < BATCH; i++) {
        const int64_t n = i < LARGE ? SIDE : 13;
        squares[i] = (tla_extent){i * SIDE * SIDE, n, n, n};
        columns[i] = (tla_extent){i * SIDE, n, 1, 1};
    }
    const tla_array memory = random_array(type, BATCH, SIDE, SIDE), before = copy_of(memory);
    const tla_array a = tla_ragged(memory, BATCH, squares);
    const problem p = {LU, {a, tla_ragged(new_array(TLA_I32, BATCH, SIDE, 1), BATCH, columns), new_info(BATCH), a}};
    for (int copies = 0; copies < 2; copies++) {
        tla_context *ctx = open_faulty(real, (disguise){.copies = copies, .gutted = "lane_lu"});
        assert_fails(run_watched(ctx, &p), TLA_DEVICE_ERROR, "lane_lu_f64");
        assert_same_bits("a", memory, before);
        tla_close(ctx);
    }
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN_DOUBLE(every_kernel_is_tried),
                               TEST_IN_DOUBLE(one_rounding_too_many_is_caught_for_good),
                               TEST_IN_DOUBLE(a_device_without_the_same_bits_keeps_to_the_bound),
                               TEST_IN_DOUBLE(a_kernel_is_tried_once),
                               TEST_IN_DOUBLE(a_calls_last_kernel_is_tried_first),
                               TEST_IN_DOUBLE(so_is_a_ragged_batchs)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
