#include "same_bits.h"

#include <float.h>
#include <stdlib.h>

#include "run.h"
#include "twins.h"

TEAMLA_ENTRY(batch, self_test);

enum { SAMPLES = 4096, INPUTS = 3 * SAMPLES, OUTPUTS = SELF_TEST_RESULT_ROWS * SAMPLES };

// The inputs, the device's outputs and the host's.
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
        const double x = ldexp((double)(int64_t)next_random(&state), -62);
        const int kind = (int)(state >> 20 & 15);
        put(s, type, i, kind == 0 ? copysign(0, x) : ldexp(x, kind < 4 ? tiny : 0));
    }
    for (int i = 0; i < SAMPLES; i += 2) put(s, type, 2 * SAMPLES + i, -get(s, type, i) * get(s, type, SAMPLES + i));
}

static tla_status evaluate(teamla_runner *runner, samples *s, tla_type type, int first_output) {
    static const teamla_routine routine = {.parameters = {[SELF_TEST_INPUTS] = {"inputs", SHAPE(m, k), READS},
                                                          [SELF_TEST_RESULTS] = {"results", SHAPE(n, k), WRITES}},
                                           .arguments = {SELF_TEST_INPUTS, SELF_TEST_RESULTS},
                                           .methods = {BY_TEAM(self_test)}};
    const tla_array inputs = tla_host_array(s, type, 1, 3, SAMPLES);
    tla_array outputs = tla_host_array(s, type, 1, SELF_TEST_RESULT_ROWS, SAMPLES);
    outputs.offset = first_output;
    return teamla_run_on(runner, &(teamla_call){.routine = &routine, .arrays = {&inputs, &outputs}});
}

static bool agree(const samples *s, tla_type type) {
    for (int i = INPUTS; i < INPUTS + OUTPUTS; i++)
        if (!are_the_same(get(s, type, i), get(s, type, i + OUTPUTS))) return false;
    return true;
}

static tla_status self_test(teamla_twins *twins, tla_type type, teamla_finding *finding) {
    samples *s = malloc(sizeof *s);
    if (!s) return OUT_OF_MEMORY(sizeof *s);
    draw(s, type);
    tla_status status = evaluate(&twins->device, s, type, INPUTS);
    if (status == TLA_OK) status = evaluate(&twins->host, s, type, INPUTS + OUTPUTS);
    if (status == TLA_OK) *finding = agree(s, type) ? YES : NO;
    free(s);
    return teamla_blame("the self-test", status);
}

tla_status teamla_has_same_bits(teamla_runner *runner, tla_type type, bool *has) {
    type = real_type(type);  // complex arithmetic is made of that
    teamla_finding *known = &runner->same_bits[type == TLA_F64];
    // Some exact devices claim neither fma nor correctly rounded division, so the test alone decides on those.
    if (!runner->device.claims_ieee[type == TLA_F64]) *known = NO;
    if (*known == UNKNOWN) {
        teamla_twins twins;
        TRY(teamla_step_aside(runner, &twins));
        const tla_status status = self_test(&twins, type, known);
        teamla_step_back(&twins);
        TRY(status);
    }
    *has = *known == YES;
    return TLA_OK;
}

static tla_status find_out(tla_context *ctx, tla_type type, int *same) {
    if (!same) return REFUSE("same is NULL");
    if (real_type(type) != TLA_F32 && real_type(type) != TLA_F64)
        return REFUSE("type is %d, but must be TLA_F32, TLA_F64, TLA_C64 or TLA_C128", type);
    teamla_runner *device = NULL;
    bool has = false;
    TRY(teamla_lock_device(ctx, &device));
    const tla_status status = teamla_has_same_bits(device, type, &has);
    teamla_unlock(ctx);
    if (status == TLA_OK) *same = has;
    return status;
}

tla_status tla_same_bits(tla_context *ctx, tla_type type, int *same) {
    const teamla_visit visit = teamla_enter(__func__);
    return teamla_leave(&visit, find_out(ctx, type, same));
}
