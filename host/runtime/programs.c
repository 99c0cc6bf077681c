#include "programs.h"

#include <inttypes.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "error.h"
#include "options.h"
#include "room.h"

struct teamla_program {
    teamla_program *next;
    teamla_variant variant;
    tla_type type;
    bool cooperative;
    teamla_kernel kernel;
};

extern const char teamla_kernel_header[];

const char *tla_kernel_source(void) { return teamla_kernel_header; }

static tla_status explain_build(const tla_context *ctx, cl_program program, const char *options) {
    cl_device_id device = ctx->device.info.id;
    size_t bytes = 0;
    TRY(OPENCL(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes));
    char *log = calloc(bytes + 1, 1);
    if (!log) return OUT_OF_MEMORY(bytes + 1);
    tla_status status = OPENCL(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
    const bool unexplained = ctx->device.is_pocl && !strstr(log, "error") && !strstr(log, "option");
    if (status == TLA_OK)
        status = FAIL(TLA_BUILD_FAILED, "the build with options \"%s\" failed:\n%s%s", options, log,
                      unexplained ? POCL_CACHE_ADVICE : "");
    free(log);
    return status;
}

static tla_status compile(const tla_context *ctx, const char *source, const char *profile, const char *more,
                          cl_program *out) {
    char *options = NULL;
    if (asprintf(&options, "%s %s", profile, more) < 0) return NO_MEMORY_FOR("the build options");
    cl_int code = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(ctx->opencl, 1, &source, NULL, &code);
    tla_status status = teamla_opencl(code, "clCreateProgramWithSource");
    if (status == TLA_OK) {
        code = clBuildProgram(program, 1, &ctx->device.info.id, options, NULL, NULL);
        status = code == CL_BUILD_PROGRAM_FAILURE || code == CL_INVALID_BUILD_OPTIONS
                     ? explain_build(ctx, program, options)
                     : teamla_opencl(code, "clBuildProgram");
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

static tla_status build(const tla_context *ctx, const char *source, const char *profile, const char *more,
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
    const tla_status status = complete ? compile(ctx, expanded, profile, more, out) : NO_MEMORY_FOR("the source");
    free(expanded);
    return status;
}

typedef struct {
    char text[512];
} own_options;

// Appends an option that sets a number, unless that is 0.
static void add_option(own_options *options, const char *kind, const char *name, int64_t value) {
    const size_t used = strlen(options->text);
    if (value) snprintf(options->text + used, sizeof options->text - used, " %s%s=%" PRId64, kind, name, value);
}

static own_options options_for(const teamla_device *device, const teamla_variant *variant, tla_type type) {
    const bool f64 = type == TLA_F64;
    own_options options;
    snprintf(options.text, sizeof options.text, "-cl-std=CL1.2 -w -DTLA_NO_F%d -DTLA_ENTRY=tla_group_%s_f%d",
             f64 ? 32 : 64, variant->entry->name, f64 ? 64 : 32);
    for (int i = 0; i < MOST_DEFINES; i++)
        add_option(&options, "-D", variant->defines[i].name, variant->defines[i].value);
    add_option(&options, "-D", "TLA_OWN_LOCAL_BYTES", variant->local_bytes);
    add_option(&options, "-D", "TLA_FIXED_TEAM", variant->fixed_team);
    add_option(&options, "-D", "TLA_RAGGED", variant->is_ragged);
    if (device->nvidia_sm) add_option(&options, "-cl-nv-", "maxrregcount", variant->most_registers);
    return options;
}

static tla_status build_kernel(const tla_context *ctx, const teamla_variant *variant, tla_type type,
                               teamla_kernel *kernel) {
    const own_options options = options_for(&ctx->device, variant, type);
    TRY(teamla_check_room_to_build(&ctx->device, !ctx->programs));
    cl_program program = NULL;
    TRY(build(ctx, variant->entry->program, ctx->options[is_cooperative(ctx)], options.text, &program));
    cl_int code = CL_SUCCESS;
    cl_kernel handle = clCreateKernel(program, "tla_batch", &code);
    clReleaseProgram(program);  // the kernel keeps it
    TRY(teamla_opencl(code, "clCreateKernel"));
    size_t limit = 0;
    const tla_status status = OPENCL(clGetKernelWorkGroupInfo, handle, ctx->device.info.id, CL_KERNEL_WORK_GROUP_SIZE,
                                     sizeof limit, &limit, NULL);
    if (status == TLA_OK)
        *kernel = (teamla_kernel){handle, (int64_t)limit};
    else
        clReleaseKernel(handle);
    return status;
}

tla_status teamla_kernel_for(tla_context *ctx, const teamla_variant *variant, tla_type type, teamla_kernel *kernel) {
    for (const teamla_program *known = ctx->programs; known; known = known->next)
        if (known->type == type && known->cooperative == is_cooperative(ctx) &&
            memcmp(&known->variant, variant, sizeof *variant) == 0) {
            *kernel = known->kernel;
            return TLA_OK;
        }
    TRY(build_kernel(ctx, variant, type, kernel));
    teamla_program *program = malloc(sizeof *program);
    if (!program) {
        clReleaseKernel(kernel->handle);
        return OUT_OF_MEMORY(sizeof *program);
    }
    *program = (teamla_program){ctx->programs, *variant, type, is_cooperative(ctx), *kernel};
    ctx->programs = program;
    return TLA_OK;
}

void teamla_release_programs(tla_context *ctx) {
    while (ctx->programs) {
        teamla_program *program = ctx->programs;
        ctx->programs = program->next;
        clReleaseKernel(program->kernel.handle);
        free(program);
    }
}

static tla_status build_users(tla_context *ctx, const char *source, const char *options, cl_program *out) {
    if (!out) return REFUSE("out is NULL");
    *out = NULL;
    TRY(teamla_check_context(ctx));
    if (!source) return REFUSE("source is NULL");
    if (is_twin(ctx))
        return FAIL(TLA_UNSUPPORTED, "the host twin has no OpenCL compiler; include <teamla/kernel.h> from C instead");
    TRY(teamla_refuse_fast_math(options, "options", TLA_BUILD_FAILED));
    TRY(teamla_check_room_to_build(&ctx->device, true));
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    if (strncmp(source, byte_order_mark, 3) == 0) source += 3;
    return build(ctx, source, tla_build_options(ctx), options ? options : "", out);
}

tla_status tla_build_program(tla_context *ctx, const char *source, const char *options, cl_program *out) {
    const teamla_visit visit = teamla_enter(__func__);
    return teamla_leave(&visit, build_users(ctx, source, options, out));
}
