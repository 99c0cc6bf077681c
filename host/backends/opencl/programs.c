// Builds OpenCL programs from the embedded source.
#include <inttypes.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "opencl.h"

extern const char teamla_kernel_header[];

const char *tla_kernel_source(void) { return teamla_kernel_header; }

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

// Writes the source with kernel.h in place of each line that includes it, or before it if none does. Drivers' caches
// and include paths are not to be trusted, so the compiler gets one text.
static void expand(const regex_t *directive, const char *source, FILE *text) {
    if (regexec(directive, source, 0, NULL, 0) != 0) fprintf(text, "%s\n#line 1\n", tla_kernel_source());
    int line = 1;
    regmatch_t match;
    while (regexec(directive, source, 1, &match, 0) == 0) {
        for (regoff_t i = 0; i < match.rm_so; i++) line += source[i] == '\n';
        fprintf(text, "%.*s%s\n#line %d\n", (int)match.rm_so, source, tla_kernel_source(), line);
        source += match.rm_eo;
    }
    fputs(source, text);
}

tla_status teamla_build_source(const teamla_runner *runner, const char *source, const char *profile, const char *more,
                               cl_program *out) {
    regex_t directive;
    if (regcomp(&directive, "^[ \t]*#[ \t]*include[ \t]*[<\"]teamla/kernel[.]h[>\"]", REG_NEWLINE) != 0)
        return NO_MEMORY_FOR("the source");
    char *expanded = NULL;
    size_t length = 0;
    FILE *text = open_memstream(&expanded, &length);
    if (text) expand(&directive, source, text);
    regfree(&directive);
    const bool complete = text && (ferror(text) | fclose(text)) == 0;
    const tla_status status = complete ? compile(runner, expanded, profile, more, out) : NO_MEMORY_FOR("the source");
    free(expanded);
    return status;
}

typedef struct {
    char text[512];
} own_options;

// Appends an option that sets a number, unless that is 0.
static void add_option(own_options *options, const char *name, int64_t value) {
    const size_t used = strlen(options->text);
    if (value) snprintf(options->text + used, sizeof options->text - used, " %s=%" PRId64, name, value);
}

static own_options options_for(const teamla_driver *driver, const teamla_variant *variant, tla_type type) {
    const bool f64 = type == TLA_F64;
    own_options options;
    snprintf(options.text, sizeof options.text, "-cl-std=CL1.2 -w -DTLA_NO_F%d -DTLA_ENTRY=tla_group_%s_f%d",
             f64 ? 32 : 64, variant->entry->name, f64 ? 64 : 32);
    add_option(&options, "-DTLA_N", variant->n);
    add_option(&options, "-DTLA_M", variant->m);
    add_option(&options, "-DTLA_K", variant->k);
    add_option(&options, "-DTLA_BY_COLUMNS", variant->column_major);
    add_option(&options, "-DTLA_SUBGROUP", variant->subgroup);
    add_option(&options, "-DTLA_SUBGROUP_ROWS", variant->subgroup_rows);
    add_option(&options, "-DTLA_FIXED_MODE", variant->mode);
    add_option(&options, "-DTLA_ONLY_METHOD", variant->method);
    add_option(&options, "-DTLA_TRANSPOSES", variant->transposes);
    add_option(&options, "-DTLA_OWN_LOCAL_BYTES", variant->local_bytes);
    add_option(&options, "-DTLA_FIXED_TEAM", variant->fixed_team);
    add_option(&options, "-DTLA_RAGGED", variant->is_ragged);
    if (driver->nvidia_sm) add_option(&options, "-cl-nv-maxrregcount", variant->most_registers);
    return options;
}

tla_status teamla_build_kernel(const teamla_runner *runner, const teamla_variant *variant, tla_type type,
                               teamla_kernel *kernel) {
    const own_options options = options_for(&opencl_of(runner)->driver, variant, type);
    TRY(teamla_check_build_resources(&opencl_of(runner)->driver, !runner->programs));
    cl_program program = NULL;
    TRY(teamla_build_source(runner, variant->entry->program, opencl_of(runner)->options[is_cooperative(runner)],
                            options.text, &program));
    cl_int code = CL_SUCCESS;
    cl_kernel handle = clCreateKernel(program, "tla_batch", &code);
    clReleaseProgram(program);  // the kernel keeps it
    TRY(teamla_status_of(code, "clCreateKernel"));
    size_t limit = 0;
    const tla_status status = OPENCL(clGetKernelWorkGroupInfo, handle, runner->device.info.id,
                                     CL_KERNEL_WORK_GROUP_SIZE, sizeof limit, &limit, NULL);
    if (status == TLA_OK)
        *kernel = (teamla_kernel){handle, (int64_t)limit};
    else
        clReleaseKernel(handle);
    return status;
}
