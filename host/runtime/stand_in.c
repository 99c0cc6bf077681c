#include "stand_in.h"

#include <stdlib.h>

#include "groups.h"
#include "plan.h"

static const double most_nanoseconds = 1e5;  // a launch takes some tens of microseconds

// Build options could change the device's bits, and whoever sets them wants to see their effect.
bool teamla_admits_stand_in(const teamla_device *device) {
    return device->info.id && teamla_twin_has_fma() && !getenv("TEAMLA_BUILD_OPTIONS") &&
           !(device->is_pocl && getenv("POCL_EXTRA_BUILD_FLAGS"));
}

// A self-test would cost the build that the stand-in spares. Without one, it takes a device that claims all that the
// same bits rest on. OpenCL requires that of division and roots in double.
static bool has_twins_bits(const tla_context *ctx, tla_type type) {
    const teamla_finding tested = ctx->same_bits[type == TLA_F64];
    if (tested != UNKNOWN) return tested == YES;
    const cl_device_fp_config needed = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_FMA |
                                       (type == TLA_F32 ? CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT : 0);
    return ((type == TLA_F64 ? ctx->device.f64 : ctx->device.f32) & needed) == needed;
}

static bool is_brief(const teamla_routine *routine, const teamla_operands *operands) {
    const teamla_groups *groups = operands->groups;
    if (!groups) return teamla_nanoseconds(routine, operands) * (double)operands->sizes.batch <= most_nanoseconds;
    double total = 0;
    for (int64_t i = 0; i < groups->count && total <= most_nanoseconds; i++) {
        teamla_operands own;
        const teamla_routine *restated = teamla_problem_of(routine, operands, &groups->groups[i], &own);
        total += teamla_nanoseconds(restated, &own) * (double)own.sizes.batch;
    }
    return total <= most_nanoseconds;
}

tla_context *teamla_runner_for(tla_context *ctx, const teamla_routine *routine, const teamla_operands *operands) {
    if (!ctx->stand_in || ctx->is_pinned || routine->tests_the_device || !has_twins_bits(ctx, operands->type))
        return ctx;
    for (const tla_array *a = operands->arrays; a < operands->arrays + TLA_MAX_OPERANDS; a++)
        if (a->buffer) return ctx;
    return is_brief(routine, operands) ? ctx->stand_in : ctx;
}
