// The OpenCL chores of the examples that have a kernel of their own.
#ifndef EXAMPLES_LAUNCH_H
#define EXAMPLES_LAUNCH_H

#include "check.h"

static inline tla_context *open_for_kernels(void) {
    tla_context *ctx;
    tla_device_info device = {.size = sizeof device};
    check(tla_open(&ctx, NULL));
    check(tla_describe(ctx, &device));
    skip_unless(device.id && device.has_f64, "an OpenCL device with double precision");
    return ctx;
}

// Builds the text of the files, whose list ends with NULL, and returns the kernel `name`.
static inline cl_kernel load_kernel(tla_context *ctx, const char *name, const char *const *paths) {
    char source[16384] = "";
    for (size_t length = 0; *paths; paths++) {
        FILE *file = fopen(*paths, "r");
        require(file != NULL, "cannot open the kernel's source");
        length += fread(source + length, 1, sizeof source - 1 - length, file);
        require(feof(file), "cannot read all of the kernel's source");
        fclose(file);
    }
    cl_program program;
    check(tla_build_program(ctx, source, NULL, &program));
    cl_int code;
    cl_kernel kernel = clCreateKernel(program, name, &code);
    check_cl(code);
    clReleaseProgram(program);
    return kernel;
}

// A kernel's argument: `bytes` at `data`, passed by value or through a buffer that is copied there and back.
typedef struct {
    enum { VALUE, BUFFER } kind;
    void *data;
    size_t bytes;
    cl_mem buffer;
} argument;
#define BY_VALUE(variable) ((argument){VALUE, &(variable), sizeof(variable), NULL})
#define BY_BUFFER(array, count) ((argument){BUFFER, array, (size_t)(count) * sizeof *(array), NULL})

// Runs `items` work-items, in work-groups of `*group` or, given NULL, of the driver's choice, and waits.
static inline void launch_items(tla_context *ctx, cl_kernel kernel, size_t items, const size_t *group,
                                argument *arguments, cl_uint count) {
    cl_command_queue queue = tla_queue(ctx);
    cl_context context;
    check_cl(clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL));
    for (cl_uint i = 0; i < count; i++) {
        argument *a = &arguments[i];
        cl_int code = CL_SUCCESS;
        if (a->kind == BUFFER) a->buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, a->bytes, a->data, &code);
        check_cl(code);
        check_cl(a->buffer ? clSetKernelArg(kernel, i, sizeof(cl_mem), &a->buffer)
                           : clSetKernelArg(kernel, i, a->bytes, a->data));
    }

    check_cl(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, group, 0, NULL, NULL));

    for (const argument *a = arguments; a < arguments + count; a++) {
        if (a->kind == VALUE) continue;
        check_cl(clEnqueueReadBuffer(queue, a->buffer, CL_TRUE, 0, a->bytes, a->data, 0, NULL, NULL));
        clReleaseMemObject(a->buffer);
    }
}

// Runs one work-group for each of `teams` problems, of the size that suits matrices of n columns, and waits.
static inline void launch(tla_context *ctx, cl_kernel kernel, int teams, int n, argument *arguments, cl_uint count) {
    int64_t team_size;
    check(tla_team_size(ctx, n, teams, &team_size));
    const size_t group = (size_t)team_size;
    launch_items(ctx, kernel, group * (size_t)teams, &group, arguments, count);
}

// Runs a kernel of wide one-thread forms, with about a lane for each of `count` problems, and waits.
static inline void launch_lanes(tla_context *ctx, cl_kernel kernel, int count, argument *arguments, cl_uint given) {
    tla_device_info device = {.size = sizeof device};
    check(tla_describe(ctx, &device));
    cl_uint width;
    check_cl(clGetDeviceInfo(device.id, CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, sizeof width, &width, NULL));
    const size_t group = device.kind == TLA_DEVICE_CPU ? 1 : 64, lanes = group * width;
    launch_items(ctx, kernel, ((size_t)count + lanes - 1) / lanes * group, &group, arguments, given);
}

#endif
