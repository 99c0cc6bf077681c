#include "programs.h"

#include <inttypes.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "array.h"
#include "error.h"

struct teamla_program {
    teamla_program *next;
    teamla_variant variant;
    bool cooperative;
    teamla_kernel kernel;
};

#define NO_MEMORY_FOR(what) FAIL(TLA_OUT_OF_MEMORY, "no host memory for " what)

tla_status teamla_choose_options(tla_context *ctx) {
    const teamla_device *device = &ctx->device;
    const char *extra = getenv("TEAMLA_BUILD_OPTIONS");
    // A driver that does not advertise the rounding must refuse the option.
    const char *rounding =
        device->f32 & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT ? " -cl-fp32-correctly-rounded-divide-sqrt" : "";
    // Half of local memory stays free for a user's own arrays.
    char local_memory[64] = "";
    if (!extra || !strstr(extra, "TLA_TEAM_LOCAL_BYTES"))
        snprintf(local_memory, sizeof local_memory, " -DTLA_TEAM_LOCAL_BYTES=%" PRId64,
                 least(most(device->info.local_bytes / 2, 131072), 524288) / 64 * 64);
    // PoCL's optimiser breaks barriers that can be skipped.
    const char *caution = device->is_pocl && device->info.kind == TLA_DEVICE_CPU ? " -cl-opt-disable" : "";
    if (device->is_mesa) caution = " -DTLA_INLINE_ALL";
    for (int cooperative = 0; cooperative < 2; cooperative++) {
        char *options = NULL;
        if (asprintf(&options, "-DTLA_COOPERATIVE=%d%s%s%s%s", cooperative, rounding,
                     cooperative ? caution : local_memory, extra ? " " : "", extra ? extra : "") < 0)
            return NO_MEMORY_FOR("the build options");
        ctx->options[cooperative] = options;
    }
    return TLA_OK;
}

const char *tla_build_options(tla_context *ctx) {
    if (!ctx) return "";
    pthread_mutex_lock(&ctx->lock);
    const char *options = ctx->options[is_cooperative(ctx)];
    pthread_mutex_unlock(&ctx->lock);
    return options;
}

static tla_status explain_build(const tla_context *ctx, cl_program program, const char *options) {
    cl_device_id device = ctx->device.info.id;
    size_t bytes = 0;
    TRY(OPENCL(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes));
    char *log = calloc(bytes + 1, 1);
    if (!log) return OUT_OF_MEMORY(bytes + 1);
    tla_status status = OPENCL(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
    if (status == TLA_OK) status = FAIL(TLA_BUILD_FAILED, "the build with options \"%s\" failed:\n%s", options, log);
    free(log);
    return status;
}

static tla_status build(const tla_context *ctx, const char *source, const char *profile, const char *more,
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

static tla_status build_kernel(const tla_context *ctx, teamla_variant variant, teamla_kernel *kernel) {
#define ENTRY_NAME(name) [ENTRY_##name] = #name,
    static const char *const names[] = {TLA_ENTRIES(ENTRY_NAME, ENTRY_NAME)};
    const bool f64 = variant.type == TLA_F64;
    char options[160];
    size_t used = (size_t)snprintf(options, sizeof options,
                                   "-cl-std=CL1.2 -w -DTLA_BATCH -DTLA_NO_F%d -DTLA_ENTRY=tla_group_%s_f%d",
                                   f64 ? 32 : 64, names[variant.entry], f64 ? 64 : 32);
    if (variant.n) used += (size_t)snprintf(options + used, sizeof options - used, " -DTLA_N=%d", variant.n);
    if (variant.k) snprintf(options + used, sizeof options - used, " -DTLA_K=%d", variant.k);

    cl_program program = NULL;
    TRY(build(ctx, tla_kernel_source(), ctx->options[is_cooperative(ctx)], options, &program));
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

tla_status teamla_kernel_for(tla_context *ctx, teamla_variant variant, teamla_kernel *kernel) {
    for (const teamla_program *known = ctx->programs; known; known = known->next)
        if (known->cooperative == is_cooperative(ctx) && memcmp(&known->variant, &variant, sizeof variant) == 0) {
            *kernel = known->kernel;
            return TLA_OK;
        }
    TRY(build_kernel(ctx, variant, kernel));
    teamla_program *program = malloc(sizeof *program);
    if (!program) {
        clReleaseKernel(kernel->handle);
        return OUT_OF_MEMORY(sizeof *program);
    }
    *program = (teamla_program){ctx->programs, variant, is_cooperative(ctx), *kernel};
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
    free(ctx->options[0]);
    free(ctx->options[1]);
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

static tla_status build_users(tla_context *ctx, const char *source, const char *options, cl_program *out) {
    if (!out) return REFUSE("out is NULL");
    *out = NULL;
    if (!ctx || !source) return REFUSE("%s is NULL", ctx ? "source" : "ctx");
    if (is_twin(ctx))
        return FAIL(TLA_UNSUPPORTED, "the host twin has no OpenCL compiler; include <teamla/kernel.h> from C instead");
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    if (strncmp(source, byte_order_mark, 3) == 0) source += 3;

    regex_t directive;
    if (regcomp(&directive, "^[ \t]*#[ \t]*include[ \t]*[<\"]teamla/kernel[.]h[>\"]", REG_NEWLINE) != 0)
        return NO_MEMORY_FOR("the source");
    char *expanded = NULL;
    size_t length = 0;
    FILE *text = open_memstream(&expanded, &length);
    if (text) expand(&directive, source, text);
    regfree(&directive);
    const bool complete = text && (ferror(text) | fclose(text)) == 0;
    const tla_status status = complete ? build(ctx, expanded, tla_build_options(ctx), options ? options : "", out)
                                       : NO_MEMORY_FOR("the source");
    free(expanded);
    return status;
}

tla_status tla_build_program(tla_context *ctx, const char *source, const char *options, cl_program *out) {
    return teamla_blame(__func__, build_users(ctx, source, options, out));
}
