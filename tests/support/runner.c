// Runs test cases under cmocka, once for each type.
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support.h"

typedef struct {
    const test_case *test;
    tla_type type;
    char name[128];
} instance;

static tla_context *context;
static char attempt[256];
static int started, passed;  // cases

void trying(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(attempt, sizeof attempt, format, arguments);
    va_end(arguments);
}

void fail_with(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fprintf(stderr, *attempt ? "\n  while trying %s\n" : "\n", attempt);
    fail();
    abort();  // cmocka has jumped out by now, but does not declare that
}

void check_status(tla_status status, const char *call) {
    if (status != TLA_OK) fail_with("%s gave status %d: %s", call, (int)status, tla_last_error());
}

const char *suffix_of(tla_type type) {
    static const char *const suffixes[] = {
        [TLA_F32] = "f32", [TLA_F64] = "f64", [TLA_C64] = "c64", [TLA_C128] = "c128"};
    return suffixes[type];
}

tla_context *open_device(const char *device) {
    tla_context *ctx = NULL;
    assert_ok(tla_open(&ctx, device));
    if (device || getenv("TEAMLA_DEVICE") || !tla_queue(ctx)) return ctx;
    tla_context *best = NULL;
    assert_ok(tla_adopt(&best, tla_queue(ctx)));
    tla_close(ctx);
    return best;
}

tla_device_info device_of(tla_context *ctx) {
    tla_device_info info = {.size = sizeof info};
    assert_ok(tla_describe(ctx, &info));
    return info;
}

bool keeps_same_bits(tla_context *ctx, tla_type type) {
    int same = 0;
    assert_ok(tla_same_bits(ctx, type, &same));
    return same != 0;
}

static int open_context(void **state) {
    (void)state;
    context = open_device(NULL);
    print_message("Device: %s\n", device_of(context).name);
    return 0;
}

static int close_context(void **state) {
    (void)state;
    discard_arrays();
    tla_close(context);
    return 0;
}

// A sanitizer makes all slow, so of a case's two precisions it gets one. Real and complex entries get different ones.
static bool is_left_to_the_plain_build(const instance *self) {
    const tla_type other = real_type(self->type) == TLA_F32 ? TLA_F64 : TLA_F32;
    const bool has_other = self->test->types & 1U << (is_complex(self->type) ? complex_type(other) : other);
    return has_other && !has_turn((other == TLA_F32) + is_complex(self->type), 2);
}

static bool is_wanted(const instance *self) {
    if (SANITIZED && is_left_to_the_plain_build(self)) return false;
    if (is_complex(self->type) && self->test->types & COMPLEX_ON_HOST_ALONE && !draws_all(context)) return false;
    const char *wanted = getenv("TEAMLA_TEST_PRECISION");
    const tla_type precision = real_type(self->type), highest = device_of(context).has_f64 ? TLA_F64 : TLA_F32;
    return precision <= highest && (!wanted || precision == (strcmp(wanted, "float") == 0 ? TLA_F32 : highest));
}

static void run_instance(void **state) {
    const instance *self = *state;
    started++;
    if (!is_wanted(self) || (!tla_queue(context) && !getenv("TEAMLA_DEVICE"))) skip();
    signal(SIGSEGV, SIG_DFL);  // cmocka would go on to the next case, which would wait for the context's lock
    discard_arrays();          // those of a case that failed
    attempt[0] = '\0';
    seed_random(1);
    sample_routines(context, 1);
    assert_ok(tla_set_team_size(context, 0));
    assert_ok(tla_set_launch_shape(context, TLA_LAUNCH_AUTO));
    self->test->run(context, self->type);
    release_arrays();
    passed++;
}

int run_cases(const test_case *cases, size_t count, int argc, char **argv) {
    instance instances[4 * count];
    struct CMUnitTest tests[4 * count];
    size_t total = 0;
    for (const test_case *test = cases; test < cases + count; test++)
        for (tla_type type = TLA_F32; type <= TLA_C128; type++) {
            if (!(test->types & 1U << type)) continue;
            instance *self = &instances[total];
            *self = (instance){.test = test, .type = type};
            snprintf(self->name, sizeof self->name, "%s_%s", test->name, suffix_of(type));
            tests[total++] = (struct CMUnitTest){.name = self->name, .test_func = run_instance, .initial_state = self};
        }
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    if (_cmocka_run_group_tests(argv[0], tests, total, open_context, close_context)) return EXIT_FAILURE;
    if (!started) errx(EXIT_FAILURE, "no case matches %s", argv[1]);
    if (!passed) errx(EXIT_SKIPPED, "all cases were skipped");
    return EXIT_SUCCESS;
}
