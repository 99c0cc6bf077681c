// The options that a device's compiler gets.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../../core/array.h"
#include "opencl.h"

tla_status teamla_refuse_fast_math(const char *options, const char *origin, tla_status status) {
    static const char *const refused[] = {"-cl-fast-relaxed-math",       "-cl-unsafe-math-optimizations",
                                          "-cl-finite-math-only",        "-ffast-math",
                                          "-funsafe-math-optimizations", "-ffinite-math-only"};
    for (size_t i = 0; options && i < sizeof refused / sizeof *refused; i++)
        if (strstr(options, refused[i]))
            return FAIL(status, "teamla needs IEEE arithmetic: remove %s from %s", refused[i], origin);
    return TLA_OK;
}

tla_status teamla_choose_options(const teamla_runner *runner) {
    const teamla_device *device = &runner->device;
    const teamla_driver *driver = &opencl_of(runner)->driver;
    const char *extra = runner->build_options, *pocls = driver->is_pocl ? getenv("POCL_EXTRA_BUILD_FLAGS") : NULL;
    TRY(teamla_refuse_fast_math(extra, "TEAMLA_BUILD_OPTIONS", TLA_INVALID_ARGUMENT));
    TRY(teamla_refuse_fast_math(pocls, "POCL_EXTRA_BUILD_FLAGS", TLA_INVALID_ARGUMENT));
    // A driver that does not advertise the rounding must refuse the option.
    const char *rounding =
        driver->f32 & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT ? " -cl-fp32-correctly-rounded-divide-sqrt" : "";
    // Half of local memory stays free for a user's own arrays.
    char local_memory[64] = "";
    if (!extra || !strstr(extra, "TLA_TEAM_LOCAL_BYTES"))
        snprintf(local_memory, sizeof local_memory, " -DTLA_TEAM_LOCAL_BYTES=%" PRId64,
                 least(most(device->info.local_bytes / 2, 131072), 524288) / 64 * 64);
    char vendor[64] = "";
    if (driver->is_pocl && device->info.kind == TLA_DEVICE_CPU)  // its optimiser breaks barriers that can be skipped
        snprintf(vendor, sizeof vendor, " -cl-opt-disable");
    if (driver->is_mesa) snprintf(vendor, sizeof vendor, " -DTLA_INLINE_ALL");
    if (device->capability) snprintf(vendor, sizeof vendor, " -DTLA_NVIDIA_SM=%d", device->capability);
    for (int cooperative = 0; cooperative < 2; cooperative++) {
        char *options = NULL;
        if (asprintf(&options, "-DTLA_COOPERATIVE=%d%s%s%s%s", cooperative, rounding,
                     cooperative ? vendor : local_memory, extra ? " " : "", extra ? extra : "") < 0)
            return NO_MEMORY_FOR("the build options");
        opencl_of(runner)->options[cooperative] = options;
    }
    return TLA_OK;
}
