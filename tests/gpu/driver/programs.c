// Programs. As in NVIDIA's driver, a program's binary is its PTX, which is also how CUDA's kernels get in.
#include <stdlib.h>
#include <string.h>

#include "driver.h"

static void destroy_program(void *self) {
    cl_program program = self;
    free_compiled(&program->compiled);
    free_module(program->module);
    free(program->source);
    release(program->context);
}

static cl_program create_from_source(cl_context context, cl_uint count, const char **parts, const size_t *lengths,
                                     cl_int *code) {
    cl_program program = new_object(sizeof *program, destroy_program, code);
    retain(program->context = context);
    for (cl_uint i = 0; i < count; i++) {
        char *before = program->source;
        program->source =
            text_of("%s%.*s", before ? before : "", lengths && lengths[i] ? (int)lengths[i] : -1, parts[i]);
        free(before);
    }
    return program;
}

static cl_program create_from_ptx(cl_context context, cl_uint count, const cl_device_id *devices, const size_t *lengths,
                                  const unsigned char **binaries, cl_int *status, cl_int *code) {
    cl_program program = create_from_source(context, 1, (const char **)binaries, lengths, code);
    program->is_ptx = true;
    if (status) *status = CL_SUCCESS;
    return program;
}

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                            void (*notify)(cl_program, void *), void *user) {
    if (program->module) return CL_INVALID_OPERATION;
    free_compiled(&program->compiled);
    const bool with_lines = setting("TEAMLA_SIM_PROFILE", 0) > 0;
    // A profile quotes lines by their numbers, so nothing may renumber them.
    for (char *at = program->source; with_lines && (at = strstr(at, "\n#line"));) at[1] = at[2] = '/';
    options = options ? options : "";
    program->compiled = program->is_ptx ? adopt_ptx(program->source) : compile(program->source, options, with_lines);
    if (program->compiled.ptx && setting("TEAMLA_SIM_PTXAS", 1)) assemble(&program->compiled, options);
    if (program->compiled.ptx) program->module = parse_ptx(program->compiled.ptx);
    if (notify) notify(program, user);
    return program->module ? CL_SUCCESS : CL_BUILD_PROGRAM_FAILURE;
}

static cl_int get_build_info(cl_program program, cl_device_id device, cl_program_build_info what, size_t capacity,
                             void *value, size_t *size) {
    const query q = {capacity, value, size};
    const char *log = program->compiled.log;
    switch (what) {
    case CL_PROGRAM_BUILD_LOG: return answer_text(q, log ? log : "");
    case CL_PROGRAM_BUILD_STATUS:
        return ANSWER(q, cl_build_status, program->module ? CL_BUILD_SUCCESS : log ? CL_BUILD_ERROR : CL_BUILD_NONE);
    default: return CL_INVALID_VALUE;
    }
}

static cl_int get_program_info(cl_program program, cl_program_info what, size_t capacity, void *value, size_t *size) {
    const query q = {capacity, value, size};
    const char *ptx = program->module ? program->compiled.ptx : "";
    switch (what) {
    case CL_PROGRAM_CONTEXT: return ANSWER(q, cl_context, program->context);
    case CL_PROGRAM_NUM_DEVICES: return ANSWER(q, cl_uint, 1);
    case CL_PROGRAM_DEVICES: return ANSWER(q, cl_device_id, the_device());
    case CL_PROGRAM_SOURCE: return answer_text(q, program->source);
    case CL_PROGRAM_BINARY_SIZES: return ANSWER(q, size_t, strlen(ptx));
    case CL_PROGRAM_BINARIES:
        if (value && capacity < sizeof(char *)) return CL_INVALID_VALUE;
        if (size) *size = sizeof(char *);
        return answer((query){SIZE_MAX, value ? *(char **)value : NULL, NULL}, ptx, strlen(ptx));
    default: return CL_INVALID_VALUE;
    }
}

static cl_int retain_program(cl_program program) { return retain(program); }
static cl_int release_program(cl_program program) { return release(program); }

void add_program_calls(cl_icd_dispatch *calls) {
    calls->clCreateProgramWithSource = create_from_source;
    calls->clCreateProgramWithBinary = create_from_ptx;
    calls->clBuildProgram = build_program;
    calls->clGetProgramBuildInfo = get_build_info;
    calls->clGetProgramInfo = get_program_info;
    calls->clRetainProgram = retain_program;
    calls->clReleaseProgram = release_program;
}
