// A GPU's rows, on the simulator: their batches, timers and estimates.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <dlfcn.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "../../../tests/gpu/machine/counts.h"
#include "../modes.h"
#include "../ours.h"

#define ARGUMENTS(...) ((char *[]){"teamla-bench", __VA_ARGS__, NULL})

static const size_t gib = (size_t)1 << 30;

static options parsed(char **arguments) {
    int count = 0;
    while (arguments[count]) count++;
    optind = 0;
    return parse_options(count, arguments);
}

static row_list fitted_rows(char **arguments) {
    const options o = parsed(arguments);
    const bench b = {.options = &o, .context = open_device(&o)};
    const tla_device_info device = describe_device(b.context);
    const row_list list = select_rows(&o, &device, 0);
    fit_rows(&b, list);
    tla_close(b.context);
    assert_true(list.count > 0);
    return list;
}

static size_t input_bytes(const problem *p) { return (size_t)p->batch * (matrix_bytes(p, A) + matrix_bytes(p, B)); }

static void each_small_row_has_a_gib(void **state) {
    (void)state;
    const row_list list = fitted_rows(ARGUMENTS("--device", "cuda", "--part", "small"));
    for (const row *r = list.rows; r < list.rows + list.count; r++) {
        assert_in_range(r->problem.m, 1, 64);
        assert_in_range(input_bytes(&r->problem), gib, 3 * gib);
    }
    free(list.rows);
}

// Both sides hold the inputs twice.
static void expect_rows_within(char **arguments, size_t room) {
    const row_list list = fitted_rows(arguments);
    for (const row *r = list.rows; r < list.rows + list.count; r++)
        assert_in_range(4 * input_bytes(&r->problem), room / 2, room);
    free(list.rows);
}

static void rows_are_cut_to_the_memory(void **state) {
    (void)state;
    expect_rows_within(ARGUMENTS("lu", "solve", "--device", "cuda", "--memory", "500"), 500000000);
    const row_list list = fitted_rows(ARGUMENTS("lu", "--device", "simulated", "--part", "large"));
    size_t largest = 0;
    for (const row *r = list.rows; r < list.rows + list.count; r++)
        if (input_bytes(&r->problem) > largest) largest = input_bytes(&r->problem);
    assert_in_range(4 * largest, 11 * gib, 12 * gib);  // the simulated device has 16
    free(list.rows);
}

static counts taken_counts(void) {
    void *simulator = dlopen("libcuda.so.1", RTLD_NOW);
    void *(*find)(const char *) =
        __extension__(void *(*)(const char *)) dlsym(simulator, "clGetExtensionFunctionAddress");
    counts sum;
    (__extension__(take_counts_function *) find(TAKE_COUNTS_NAME))(&sum);
    return sum;
}

// The simulator's timers follow its model, which runs thousands of times as fast as the host's clock.
static void expect_the_devices_time(char *device) {
    const options o = parsed(ARGUMENTS("--device", device));
    tla_context *context = open_device(&o);
    ours side = prepare_ours(context, &(problem){MATMUL, true, 8, 8, 0, 1001, false}, true);
    assert_true(side.batch.problem.batch < side.batch.total);
    time_ours(&side, CLOCK_MONOTONIC);
    taken_counts();
    const double seconds = time_ours(&side, CLOCK_MONOTONIC);
    const double modelled = 1e-9 * (double)taken_counts().cycles / CYCLES_PER_NS;
    assert_true(modelled > 1e-6 && fabs(seconds - modelled) < 0.01 * modelled);
    assert_false(ours_failed(&side));
    release_ours(&side);
    tla_close(context);
}

static void the_devices_timer_counts(void **state) {
    (void)state;
    expect_the_devices_time("simulated");
    expect_the_devices_time("cuda");
}

static void expect_ns(const estimates *known, problem p, double each) {
    p.batch = 10;
    assert_true(fabs(estimated_seconds(known, &p) - 1e-8 * each) <= 1e-12 * each);
}

static void estimates_are_read_from_both_forms(void **state) {
    (void)state;
    static const char text[] =
        "# routine type m n k batch est. ns\n"
        "lu f64 8 8 1 1024 0.5 204.0\nlu f32 8 8 1 1024 0.25 204.0\nlstsq f64 32 6 1 64 7 1\n"
        "| n | 8 | 16 |\n|---|--:|--:|\n| `lu` | 0.47 | 1,400 |\n| `svd`, with vectors | 3 | |\n"
        "| `ldl` over `lu` | 2 | 2 |\n\n"
        "| Large | TFLOP/s at n = 100 | One matrix, in ms |\n|---|--:|--:|\n| `matmul` | 4 | 9 |\n";
    char path[] = P_tmpdir "/estimates-XXXXXX";
    const int file = mkstemp(path);
    assert_int_equal(write(file, text, sizeof text - 1), sizeof text - 1);
    const estimates known = read_estimates(path);
    close(file);
    unlink(path);
    expect_ns(&known, (problem){LU, true, 8, 8}, 0.5);
    expect_ns(&known, (problem){LU, false, 8, 8}, 0.25);
    expect_ns(&known, (problem){LSTSQ, true, 32, 6, 1}, 7);
    expect_ns(&known, (problem){LSTSQ, true, 32, 6, 2}, 0);
    expect_ns(&known, (problem){LU, true, 16, 16}, 1400);
    expect_ns(&known, (problem){SVD, true, 8, 8}, 3);
    expect_ns(&known, (problem){SVD, true, 16, 16}, 0);
    expect_ns(&known, (problem){LDL, true, 8, 8}, 0);
    expect_ns(&known, (problem){MATMUL, true, 100, 100}, 500);
    free(known.all);
}

static void each_small_row_in_double_has_an_estimate(void **state) {
    (void)state;
    const estimates held = read_estimates(SOURCE_ROOT "/tests/gpu/ceilings.txt");
    const estimates shown = read_estimates(SOURCE_ROOT "/docs/gpu.md");
    const row_list list = fitted_rows(ARGUMENTS("--device", "cuda", "--part", "small", "--precision", "double"));
    int missing = 0;
    for (const row *r = list.rows; r < list.rows + list.count; r++) {
        const problem *p = &r->problem;
        if (estimated_seconds(&held, p) > 0 || estimated_seconds(&shown, p) > 0) continue;
        print_error("add a row to ceilings.txt: %s f64 %d %d %d\n", works[p->work].name, p->m, p->n, p->k ? p->k : 1);
        missing++;
    }
    assert_int_equal(missing, 0);
    free(list.rows);
    free(shown.all);
    free(held.all);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_small_row_has_a_gib), cmocka_unit_test(rows_are_cut_to_the_memory),
        cmocka_unit_test(the_devices_timer_counts), cmocka_unit_test(estimates_are_read_from_both_forms),
        cmocka_unit_test(each_small_row_in_double_has_an_estimate)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
