// Builds OpenCL programs from the embedded source.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../../core/source.h"
#include "../../os/integers.h"
#include "opencl.h"

static tla_status explain_build(const teamla_runner *runner, cl_program program, const char *options) {
    cl_device_id device = runner->device.info.id;
    size_t bytes = 0;
    TRY(OPENCL(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes));
    char *log = calloc(bytes + 1, 1);
    if (!log) return OUT_OF_MEMORY(bytes + 1);
    tla_status status = OPENCL(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
    const bool unexplained = opencl_of(runner)->driver.is_pocl && !strstr(log, "error") && !strstr(log, "option");
    if (status == TLA_OK)
        status = FAIL(TLA_BUILD_FAILED, "the build with options \"%s\" failed:\n%s%s", options, log,
                      unexplained ? POCL_CACHE_ADVICE : "");
    free(log);
    return status;
}

static tla_status compile(const teamla_runner *runner, const char *source, const char *profile, const char *more,
                          cl_program *out) {
    char *options = NULL;
    if (asprintf(&options, "%s %s", profile, more) < 0) return NO_MEMORY_FOR("the build options");
    cl_int code = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(opencl_of(runner)->context, 1, &source, NULL, &code);
    tla_status status = teamla_status_of(code, "clCreateProgramWithSource");
    if (status == TLA_OK) {
        code = clBuildProgram(program, 1, &runner->device.info.id, options, NULL, NULL);
        status = code == CL_BUILD_PROGRAM_FAILURE || code == CL_INVALID_BUILD_OPTIONS
                     ? explain_build(runner, program, options)
                     : teamla_status_of(code, "clBuildProgram");
    }
    free(options);
    if (status == TLA_OK)
        *out = program;
    else if (program)
        clReleaseProgram(program);
    return status;
}

tla_status teamla_build_source(const teamla_runner *runner, const char *source, bool with_complex, const char *profile,
                               const char *more, cl_program *out) {
    char *expanded = NULL;
    TRY(teamla_expand_source(source, with_complex, &expanded));
    const tla_status status = compile(runner, expanded, profile, more, out);
    free(expanded);
    return status;
}

// PoCL keeps a team's private memory on one thread's stack of 8 MiB. These have over 30 KiB for each work-item.
static int64_t team_on_the_stack(const teamla_runner *runner, const teamla_entry *entry) {
    const bool is_pocls_cpu = opencl_of(runner)->driver.is_pocl && is_cpu(&runner->device);
    return is_pocls_cpu && (strcmp(entry->name, "min_norm") == 0 || strcmp(entry->name, "polar") == 0) ? 128
                                                                                                       : INT64_MAX;
}

tla_status teamla_build_kernel(const teamla_runner *runner, const teamla_variant *variant, tla_type type,
                               teamla_kernel *kernel) {
    teamla_options options;
    snprintf(options.text, sizeof options.text, "-cl-std=CL1.2 %.400s", teamla_options_for(variant, type).text);
    if (opencl_of(runner)->driver.takes_nv_options)
        teamla_add_option(&options, "-cl-nv-maxrregcount", variant->most_registers);
    TRY(teamla_check_build_resources(&opencl_of(runner)->driver, !*runner->programs));
    cl_program program = NULL;
    TRY(teamla_build_source(runner, variant->entry->program, is_complex(type),
                            opencl_of(runner)->options[is_cooperative(runner)], options.text, &program));
    cl_int code = CL_SUCCESS;
    cl_kernel handle = clCreateKernel(program, "tla_batch", &code);
    clReleaseProgram(program);  // the kernel keeps it
    TRY(teamla_status_of(code, "clCreateKernel"));
    size_t limit = 0;
    const tla_status status = OPENCL(clGetKernelWorkGroupInfo, handle, runner->device.info.id,
                                     CL_KERNEL_WORK_GROUP_SIZE, sizeof limit, &limit, NULL);
    if (status == TLA_OK)
        *kernel = (teamla_kernel){handle, least((int64_t)limit, team_on_the_stack(runner, variant->entry))};
    else
        clReleaseKernel(handle);
    return status;
}
