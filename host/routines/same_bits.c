// Whether a device keeps the same-bits promise: it must claim IEEE arithmetic, and then show it against the host twin.
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <teamla/kernels/batch/service/job.h>

#include "../runtime/run.h"

TEAMLA_ENTRY(service, self_test);

enum { SAMPLES = 4096, INPUTS = 3 * SAMPLES, OUTPUTS = SELF_TEST_RESULT_ROWS * SAMPLES };

// The inputs, the device's outputs and the twin's.
typedef union {
    float f32[INPUTS + 2 * OUTPUTS];
    double f64[INPUTS + 2 * OUTPUTS];
} samples;

static double get(const samples *s, tla_type type, int i) { return type == TLA_F64 ? s->f64[i] : s->f32[i]; }

static void put(samples *s, tla_type type, int i, double x) {
    if (type == TLA_F64)
        s->f64[i] = x;
    else
        s->f32[i] = (float)x;
}

// Most samples are near 1; some are subnormal, or zeros of either sign. In every second one c is -ab rounded, so a
// fused multiply-add shows its rounding error and a separate one does not.
static void draw(samples *s, tla_type type) {
    const int tiny = (type == TLA_F64 ? DBL_MIN_EXP : FLT_MIN_EXP) - 4;
    uint64_t state = 1;
    for (int i = 0; i < INPUTS; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        const double x = ldexp((double)(int64_t)state, -62);
        const int kind = (int)(state >> 20 & 15);
        put(s, type, i, kind == 0 ? copysign(0, x) : ldexp(x, kind < 4 ? tiny : 0));
    }
    for (int i = 0; i < SAMPLES; i += 2) put(s, type, 2 * SAMPLES + i, -get(s, type, i) * get(s, type, SAMPLES + i));
}

static tla_status evaluate(tla_context *ctx, samples *s, tla_type type, int first_output) {
    static const teamla_routine routine = {
        .parameters = {[SELF_TEST_INPUTS] = {"inputs", "mk", READS}, [SELF_TEST_RESULTS] = {"results", "nk", WRITES}},
        .methods = {BY_TEAM(&self_test_entry)},
        .tests_the_device = true,
        .cols_if_loops_are_cut = LOOPS_ARE_SHORT};
    const tla_array inputs = tla_host_array(s, type, 1, 3, SAMPLES);
    tla_array outputs = tla_host_array(s, type, 1, SELF_TEST_RESULT_ROWS, SAMPLES);
    outputs.offset = first_output;
    return teamla_run(ctx, (teamla_call){"the self-test", &routine,
                                         .arrays = {[SELF_TEST_INPUTS] = &inputs, [SELF_TEST_RESULTS] = &outputs}});
}

static tla_status self_test(tla_context *ctx, tla_type type, teamla_finding *finding) {
    samples *s = malloc(sizeof *s);
    if (!s) return OUT_OF_MEMORY(sizeof *s);
    draw(s, type);
    tla_context *twin = NULL;
    tla_status status = tla_open(&twin, "host");
    if (status == TLA_OK) status = evaluate(ctx, s, type, INPUTS);
    if (status == TLA_OK) status = evaluate(twin, s, type, INPUTS + OUTPUTS);
    *finding = YES;
    for (int i = INPUTS; i < INPUTS + OUTPUTS && status == TLA_OK; i++) {
        const double own = get(s, type, i), twins = get(s, type, i + OUTPUTS);
        if (isnan(own) ? !isnan(twins) : own != twins || !signbit(own) != !signbit(twins)) *finding = NO;
    }
    tla_close(twin);
    free(s);
    return status;
}

static tla_status find_out(tla_context *ctx, tla_type type, int *same) {
    if (!ctx || !same) return REFUSE("%s is NULL", ctx ? "same" : "ctx");
    if (type != TLA_F32 && type != TLA_F64) return REFUSE("type is %d, but must be TLA_F32 or TLA_F64", type);
    // Some exact devices claim neither fma nor correctly rounded division, so the test alone decides on those.
    const cl_device_fp_config needed = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST;
    const cl_device_fp_config claimed = type == TLA_F64 ? ctx->device.f64 : ctx->device.f32;
    teamla_finding *known = &ctx->same_bits[type == TLA_F64];
    TRY(teamla_lock(ctx));
    teamla_finding finding = *known;
    teamla_unlock(ctx);
    if (is_twin(ctx)) finding = YES;
    if (finding == UNKNOWN && (claimed & needed) != needed) finding = NO;
    if (finding == UNKNOWN) TRY(self_test(ctx, type, &finding));
    TRY(teamla_lock(ctx));
    *known = finding;
    teamla_unlock(ctx);
    *same = finding == YES;
    return TLA_OK;
}

tla_status tla_same_bits(tla_context *ctx, tla_type type, int *same) {
    const teamla_visit visit = teamla_enter(__func__);
    return teamla_leave(&visit, find_out(ctx, type, same));
}
