// The public functions that speak of OpenCL's own objects.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../../core/choice.h"
#include "../../core/context.h"
#include "opencl.h"

static bool is_opencl(const teamla_runner *runner) { return backend_of(runner) == &teamla_opencl_backend; }

static tla_status adopt_queue(tla_context **out, cl_command_queue queue) {
    if (!out) return REFUSE("out is NULL");
    *out = NULL;
    if (!queue) return REFUSE("queue is NULL");
    TRY(teamla_claim_drivers());
    cl_command_queue_properties properties = 0;
    TRY(OPENCL(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL));
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return REFUSE("queue is out of order, but a call's launches must run in order");
    cl_device_id id = NULL;
    TRY(OPENCL(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &id, NULL));
    teamla_device device;
    TRY(teamla_examine_device(id, &device, &(teamla_driver){0}));
    return teamla_create_context(&device, queue, out);
}

tla_status tla_adopt(tla_context **out, cl_command_queue queue) {
    const teamla_visit visit = teamla_enter(__func__);
    return teamla_leave(&visit, adopt_queue(out, queue));
}

cl_command_queue tla_queue(tla_context *ctx) {
    teamla_runner *device = NULL;
    if (teamla_blame(__func__, teamla_device_of(ctx, &device)) != TLA_OK) return NULL;
    return is_opencl(device) ? opencl_of(device)->queue : NULL;
}

// The options are those for the present team size.
static tla_status find_compiler(tla_context *ctx, teamla_runner **device, const char **options) {
    TRY(teamla_lock_device(ctx, device));
    static const char *const profiles[] = {"-DTLA_COOPERATIVE=0", "-DTLA_COOPERATIVE=1"};
    const bool cooperative = is_cooperative(*device);
    *options = is_opencl(*device) ? opencl_of(*device)->options[cooperative] : profiles[cooperative];
    teamla_unlock(ctx);
    return TLA_OK;
}

const char *tla_build_options(tla_context *ctx) {
    teamla_runner *device = NULL;
    const char *options = "";
    teamla_blame(__func__, find_compiler(ctx, &device, &options));
    return options;
}

static tla_status build_users(tla_context *ctx, const char *source, const char *options, cl_program *out) {
    if (!out) return REFUSE("out is NULL");
    *out = NULL;
    if (!source) return REFUSE("source is NULL");
    teamla_runner *device = NULL;
    const char *profile = NULL;
    TRY(find_compiler(ctx, &device, &profile));
    if (!is_opencl(device))
        return FAIL(TLA_UNSUPPORTED,
                    "the device \"%s\" has no OpenCL compiler; include <teamla/kernel.h> from C or CUDA instead",
                    device->device.info.name);
    TRY(teamla_refuse_fast_math(options, "options", TLA_BUILD_FAILED));
    TRY(teamla_check_build_resources(&opencl_of(device)->driver, true));
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    if (strncmp(source, byte_order_mark, 3) == 0) source += 3;
    if (!options) options = "";
    // A source that names a complex type gets it, unless it has chosen for itself.
    const bool has_chosen = strstr(source, "TLA_WITH_C") || strstr(options, "TLA_WITH_C");
    const bool c64 = !has_chosen && strstr(source, "_c64"), c128 = !has_chosen && strstr(source, "_c128");
    char *more = NULL;
    if (asprintf(&more, "%s%s%s", options, c64 ? " -DTLA_WITH_C64" : "", c128 ? " -DTLA_WITH_C128" : "") < 0)
        return NO_MEMORY_FOR("the build options");
    const bool with_complex = has_chosen || c64 || c128;
    const tla_status status = teamla_build_source(device, source, with_complex, profile, more, out);
    free(more);
    return status;
}

tla_status tla_build_program(tla_context *ctx, const char *source, const char *options, cl_program *out) {
    const teamla_visit visit = teamla_enter(__func__);
    return teamla_leave(&visit, build_users(ctx, source, options, out));
}
