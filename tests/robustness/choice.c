// Which device opens on a machine with several, some of them broken; and options that no device may get.
#include <stdlib.h>
#include <string.h>

#include "mock.h"

static const int64_t gibibyte = 1 << 30;

static void assert_opens(const char *name, const char *expected) {
    trying("the name \"%s\"", name);
    tla_context *ctx = open_device(name);
    const tla_device_info info = device_of(ctx);
    tla_close(ctx);
    assert_string_equal(info.name, expected);
}

static void assert_not_found(const char *name, const char *words) {
    tla_context *ctx = NULL;
    assert_fails(tla_open(&ctx, name), TLA_NO_DEVICE, words);
}

static int64_t device_count(void) {
    int64_t count = 0;
    assert_ok(tla_device_count(&count));
    return count;
}

static void what_is_broken_hides_nothing_else(tla_context *real, tla_type type) {
    (void)type;
    const disguise devices[] = {{.name = "lost", .gpu = true, .listing_fails = true},
                                {.name = "mute", .gpu = true, .queries_fail = true},
                                {.name = "sound", .gpu = true}};
    pretend_machine(real, devices, COUNT(devices));
    assert_int_equal(device_count(), 2);
    assert_opens("", "sound");
    assert_opens("0", "sound");
    assert_opens("1", "host");
    assert_not_found("lost", "clGetDeviceIDs");
    assert_not_found("mute", "left out");
    pretend_machine(real, devices, 2);
    assert_int_equal(device_count(), 1);
    assert_opens("", "host");
}

// Each device is better than those before it, in whichever order the machine lists them.
static void the_best_device_is_the_default(tla_context *real, tla_type type) {
    (void)type;
    if (device_of(real).kind != TLA_DEVICE_CPU) skip();
    const disguise rising[] = {{.name = "processor"},
                               {.name = "no double", .gpu = true, .no_double = true, .memory = 99 * gibibyte},
                               {.name = "integrated", .gpu = true, .integrated = true, .memory = 99 * gibibyte},
                               {.name = "small", .gpu = true, .memory = 4 * gibibyte},
                               {.name = "large", .gpu = true, .memory = 80 * gibibyte}};
    for (size_t better = 1; better < COUNT(rising); better++)
        for (size_t worse = 0; worse < better; worse++) {
            const disguise devices[] = {rising[worse], rising[better], rising[worse]};
            for (int first = 0; first < 2; first++) {
                pretend_machine(real, devices + first, 2);
                assert_opens("", rising[better].name);
                assert_opens("gpu", rising[better].name);
            }
        }
}

static void devices_that_cannot_work_are_passed_over(tla_context *real, tla_type type) {
    (void)type;
    const disguise devices[] = {{.name = "busy card", .gpu = true, .unavailable = true},
                                {.name = "bare card", .gpu = true, .no_compiler = true},
                                {.name = "poor card", .gpu = true, .no_double = true}};
    pretend_machine(real, devices, COUNT(devices));
    assert_int_equal(device_count(), 4);
    assert_opens("", "poor card");
    assert_opens("card", "poor card");
    assert_not_found("0", "not available");
    assert_not_found("bare", "no compiler");
}

static void fast_math_is_refused_wherever_it_stands(tla_context *real, tla_type type) {
    (void)type;
    pretend_machine(real, NULL, 0);
    const char *const options[] = {"-cl-unsafe-math-optimizations", "-DX=1 -cl-fast-relaxed-math",
                                   "-cl-finite-math-only -w"};
    FOR_EACH (option, options) {
        cl_program program = NULL;
        assert_fails(tla_build_program(real, "__kernel void k(void) {}", *option, &program), TLA_BUILD_FAILED, "IEEE");
        tla_context *ctx = NULL;
        setenv("TEAMLA_BUILD_OPTIONS", *option, 1);
        const tla_status status = tla_adopt(&ctx, tla_queue(real));
        unsetenv("TEAMLA_BUILD_OPTIONS");
        assert_fails(status, TLA_INVALID_ARGUMENT, "TEAMLA_BUILD_OPTIONS");
    }
}

// With a little space left, PoCL's build succeeds, and its compiler then ends the process at the first launch.
static void a_full_cache_is_named(tla_context *real, tla_type type) {
    if (!strstr(device_of(real).platform, "Portable Computing Language")) skip();
    tla_context *ctx = open_disguised(real, (disguise){.full_disk = true});
    const problem p = new_problem(DIAG_ADD, type, (problem_size){1, 2, 2, 0, 0});
    assert_fails(run(ctx, &p), TLA_BUILD_FAILED, "POCL_CACHE_DIR");
    tla_close(ctx);
}

int main(int argc, char **argv) {
    const test_case cases[] = {
        TEST_IN_DOUBLE(what_is_broken_hides_nothing_else), TEST_IN_DOUBLE(the_best_device_is_the_default),
        TEST_IN_DOUBLE(devices_that_cannot_work_are_passed_over),
        TEST_IN_DOUBLE(fast_math_is_refused_wherever_it_stands), TEST_IN_DOUBLE(a_full_cache_is_named)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
