// Each matrix of a ragged batch gets the bits of a call of its own, in a few launches of a few kernels.
#include <inttypes.h>
#include <string.h>

#include "mixtures.h"
#include "mock.h"

// Empty ones, some for lanes and some too few for them, and either side of where methods and launch shapes change.
static const problem_size sizes[] = {{2, 0, 0, 2, 0},  {1, 3, 3, 0, 0},    {5, 1, 1, 1, 1},    {37, 5, 3, 2, 4},
                                     {2, 9, 7, 1, 11}, {19, 13, 11, 3, 5}, {3, 18, 17, 2, 20}, {2, 41, 35, 9, 3}};
// With enough for lanes on a device, in one kernel.
static const problem_size crowd[] = {{70, 5, 3, 2, 4}, {75, 13, 11, 3, 5}, {1, 9, 7, 2, 11}, {3, 41, 35, 9, 3}};

#define MIXTURE(r, type, list, how, in_place) new_mixture(r, type, list, COUNT(list), how, in_place)

static void check_mixture(tla_context *ctx, const mixture *x, bool in_buffers) {
    const problem placed = in_buffers ? on_device(ctx, x->call) : x->call;
    assert_ok(run(ctx, &placed));
    if (in_buffers) fetch(ctx, x->call);
    assert_mixture_solved(x);
    release_arrays();
}

static void check_arrangements(tla_context *ctx, routine r, tla_type type, const problem_size *list, size_t count) {
    for (arrangement how = 0; how < ARRANGEMENTS; how++)
        for (int in_place = 0; in_place < 2; in_place++) {
            trying("%s in arrangement %d%s", routine_at(r)->name, how, in_place ? ", in place" : "");
            check_mixture(ctx, new_mixture(r, type, list, count, how, in_place), ((int)how + in_place) % 2);
        }
}

// A driver builds each kernel again for a ragged batch, within the same loop over the schedule.
static void every_routine(tla_context *ctx, tla_type type) {
    require_same_bits(ctx, type);
    sample_routines(ctx, type == TLA_F64 ? 8 : 24);
    FOR_ROUTINES (r)
        if (is_chosen(r)) check_arrangements(ctx, r, type, sizes, COUNT(sizes));
}

static void every_launch_shape_on_the_host(tla_context *ctx, tla_type type) {
    if (tla_queue(ctx)) skip();
    const tla_launch_shape shapes[] = {TLA_LAUNCH_TEAM, TLA_LAUNCH_LANE, TLA_LAUNCH_SHARED};
    FOR_EACH (shape, shapes)
        FOR_ROUTINES (r) {
            if (!is_chosen(r)) continue;
            trying("%s in launch shape %d", routine_at(r)->name, *shape);
            assert_ok(tla_set_launch_shape(ctx, *shape));
            check_mixture(ctx, MIXTURE(r, type, sizes, (arrangement)random_below(ARRANGEMENTS), r % 2), false);
        }
}

static void lanes_and_teams(tla_context *ctx, tla_type type) {
    require_same_bits(ctx, type);
    check_arrangements(ctx, SOLVE, type, crowd, COUNT(crowd));
}

static void cooperative_teams(tla_context *ctx, tla_type type) {
    require_opencl(ctx);
    require_same_bits(ctx, type);
    assert_ok(tla_set_team_size(ctx, 32));
    check_arrangements(ctx, DIAG_ADD, type, sizes, COUNT(sizes));
    check_arrangements(ctx, routine_named("combine"), type, sizes, COUNT(sizes) - 2);
}

// Copies piece by piece, mappings that are too large, and many cores.
static void other_devices(tla_context *real, tla_type type) {
    require_opencl(real);
    require_same_bits(real, type);
    const disguise devices[] = {
        {.copies = true}, {.largest_buffer = 40000}, {.units = 7}, {.nvidia = true, .watchdog = true}};
    keep_programs(true);
    FOR_EACH (device, devices)
        for (arrangement how = 0; how < ARRANGEMENTS; how++) {
            trying("device %d with arrangement %d", (int)(device - devices), how);
            const mixture *x = MIXTURE(SOLVE, type, crowd, how, how % 2);
            watch();
            tla_context *ctx = open_disguised(real, *device);
            assert_ok(run(ctx, &x->call));
            tla_close(ctx);
            unwatch();
            assert_int_equal(mock.objects, 0);
            assert_mixture_solved(x);
            release_arrays();
        }
    keep_programs(false);
}

// One column-major A, which is factored once, for right-hand sides of any width.
static void a_shared_matrix(tla_context *ctx, tla_type type) {
    require_same_bits(ctx, type);
    const int64_t sides[] = {4, 35};
    FOR_EACH (n, sides) {
        const problem_size widths[] = {{3, *n, *n, 2, 0}, {2, *n, *n, 0, 0}, {4, *n, *n, 11, 0}};
        mixture *x = MIXTURE(SOLVE, type, widths, END_TO_END, false);
        const tla_array a = tla_transposed(random_array(type, 1, *n, *n));
        for (size_t kind = 0; kind < x->kind_count; kind++) assign(x->kinds[kind].at[0], a);
        for (int64_t i = 0; i < x->origins.rows; i++) assign(matrix_in(x, 0, i), a);
        x->call.at[0] = a;
        check_mixture(ctx, x, false);
    }
}

static tla_status decompose(tla_context *ctx, int which, tla_array a, tla_array w, tla_array v, tla_array info) {
    if (which == 0) return tla_eigh(ctx, &a, &w, &v, &info, TLA_EIGH_AUTO);
    if (which == 1) return tla_eigh_generalized(ctx, &a, &a, &w, &v, &info, TLA_EIGH_AUTO);
    return tla_svd(ctx, &a, &w, &v, NULL, &info, TLA_SVD_AUTO);
}

// The methods differ in their bits, so each matrix must get the one for its own size.
static void methods_that_follow_the_size(tla_context *ctx, tla_type type) {
    if (tla_queue(ctx)) skip();
    const problem_size squares[] = {{2, 16, 16, 1, 0}, {2, 17, 17, 1, 0}};
    const mixture *x = MIXTURE(LU, type, squares, END_TO_END, false);
    const int a = index_named(&x->call, "a"), vectors = index_named(&x->call, "f->a");
    const tla_extent *columns = x->extents[index_named(&x->call, "f->piv")];
    const tla_array memory = new_array(type, 1, 4 * 17, 1), values = tla_ragged(memory, 4, columns), info = new_info(4);
    for (int64_t i = 0; i < 4; i++) assign(matrix_in(x, a, i), random_spd(type, 1, columns[i].rows));
    for (int which = 0; which < 3; which++) {
        assert_ok(decompose(ctx, which, x->call.at[a], values, x->call.at[vectors], info));
        for (int64_t i = 0; i < 4; i++) {
            const tla_array one = matrix_in(x, a, i), v = new_like(one), w = new_array(type, 1, one.rows, 1);
            assert_ok(decompose(ctx, which, one, w, v, new_info(1)));
            assert_same_bits("the values", block_of(memory, columns[i].offset, 0, one.rows, 1), w);
            assert_same_bits("the vectors", matrix_in(x, vectors, i), v);
        }
    }
}

static void batches_of_none_and_one(tla_context *ctx, tla_type type) {
    require_same_bits(ctx, type);
    const problem_size none[] = {{0, 3, 3, 1, 0}}, one[] = {{1, 35, 35, 2, 0}}, empty[] = {{3, 0, 0, 0, 0}};
    check_mixture(ctx, MIXTURE(SOLVE, type, none, END_TO_END, false), false);
    check_mixture(ctx, MIXTURE(SOLVE, type, one, BACKWARDS, false), true);
    mixture *x = MIXTURE(SOLVE, type, empty, END_TO_END, false);
    for (int i = 0; i < 3; i++) x->call.at[i].data = NULL;
    check_mixture(ctx, x, false);
}

// Nothing runs, so the buffers are never touched. Matrix i is side(i) x side(i).
static void count_launches(tla_context *real, disguise device, int64_t batch, int64_t side(int64_t index)) {
    tla_extent *squares = new_array(TLA_F64, 2, batch, 4).data, *columns = squares + batch;
    int64_t entries = 0, rows = 0;
    for (int64_t i = 0; i < batch; i++) {
        const int64_t n = side(i);
        squares[i] = (tla_extent){entries, n, n, n};
        columns[i] = (tla_extent){rows, n, 1, 1};
        entries += n * n;
        rows += n;
    }
    cl_mem buffer = clCreateBuffer(opencl_of(real), 0, (size_t)(entries + rows + batch) * sizeof(float), NULL, NULL);
    const tla_lu_factor f = {tla_ragged(tla_device_array(buffer, 0, TLA_F32, 0, 0, 0), batch, squares),
                             tla_ragged(tla_device_array(buffer, entries, TLA_I32, 0, 0, 0), batch, columns),
                             tla_device_array(buffer, entries + rows, TLA_I32, batch, 1, 1)};
    device.idle = true;
    watch();
    tla_context *ctx = open_disguised(real, device);
    assert_ok(tla_lu(ctx, &f, &f.a));
    assert_int_equal(mock.waits, 0);
    tla_close(ctx);
    unwatch();
    tla_close(open_disguised(real, (disguise){0}));  // the device is itself again
    clReleaseMemObject(buffer);
}

static int64_t up_to_100(int64_t index) { return 1 + index * 37 % 100; }
static int64_t one_giant(int64_t index) { return index == 77 ? 1000 : 40; }
static int64_t near_200(int64_t index) { return 200 + index % 2; }

static void few_launches_of_few_kernels(tla_context *real, tla_type type) {
    (void)type;
    require_opencl(real);
    if (device_of(real).kind != TLA_DEVICE_CPU) skip();
    count_launches(real, (disguise){.units = 4}, 20000, up_to_100);
    assert_int_equal(mock.launches, 2);
    assert_int_equal(mock.builds, 2);
    count_launches(real, (disguise){.gpu = true, .nvidia = true, .units = 8}, 20000, up_to_100);
    assert_int_equal(mock.launches, 8 + 3 + 1);  // lanes, subgroups and teams
    count_launches(real, (disguise){.units = 4}, 100, one_giant);
    assert_int_equal(mock.launches, tla_step_count(1000, 64) + 1);  // all cores share the giant
    count_launches(real, (disguise){.gpu = true, .units = 8}, 3000, near_200);
    assert_in_range(mock.launches, 3, 5);  // a watchdog allows each 1e10 operations
}

// Returns whether the call met the fault.
static bool fail_and_recover(tla_context *real, disguise device, tla_type type, int64_t skipped) {
    const mixture *spoilt = MIXTURE(SOLVE, type, crowd, BACKWARDS, false),
                  *x = MIXTURE(SOLVE, type, crowd, BACKWARDS, true);
    watch();
    tla_context *ctx = open_disguised(real, device);
    mock.failing = mock.calls + skipped + 1;
    mock.code = CL_OUT_OF_HOST_MEMORY;
    const tla_status status = run(ctx, &spoilt->call);
    mock.failing = 0;
    trying("call %" PRId64 ", %s, failing", skipped, mock.failed ? mock.failed : "none");
    if (mock.failed) assert_fails(status, TLA_OUT_OF_MEMORY, "tla_solve");
    if (!mock.failed) assert_ok(status);
    assert_ok(run(ctx, &x->call));
    tla_close(ctx);
    unwatch();
    assert_int_equal(mock.objects, 0);
    assert_mixture_solved(x);
    release_arrays();
    return mock.failed;
}

static void failing_calls_and_allocations(tla_context *real, tla_type type) {
    require_same_bits(real, type);
    keep_programs(true);
    for (int copies = 0; copies <= (tla_queue(real) != NULL); copies++) {
        int64_t faults = 0;
        while (fail_and_recover(real, (disguise){.copies = copies}, type, faults)) faults++;
        assert_true(faults > 10);
    }
    keep_programs(false);
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN_ALL_TYPES(every_launch_shape_on_the_host),
                               TEST_IN_ALL_TYPES(every_routine),
                               TEST_IN_BOTH_DOUBLES(lanes_and_teams),
                               TEST_IN_DOUBLE(cooperative_teams),
                               TEST_IN_DOUBLE(other_devices),
                               TEST_IN_BOTH_DOUBLES(a_shared_matrix),
                               TEST_IN_DOUBLE(methods_that_follow_the_size),
                               TEST_IN_DOUBLE(batches_of_none_and_one),
                               TEST_IN_DOUBLE(few_launches_of_few_kernels),
                               TEST_IN_DOUBLE(failing_calls_and_allocations)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
