#include "programs.h"

#include <stdio.h>
#include <unistd.h>

const char *source_of(const char *file, ...) {
    static char text[1 << 16];
    size_t length = 0;
    va_list files;
    va_start(files, file);
    for (; file; file = va_arg(files, const char *)) {
        char path[4096];
        snprintf(path, sizeof path, "%s%s", *file == '/' ? "" : TEST_SOURCE_DIR "/", file);
        FILE *stream = fopen(path, "r");
        if (!stream) fail_with("cannot open %s", path);
        length += fread(text + length, 1, sizeof text - 1 - length, stream);
        fclose(stream);
    }
    va_end(files);
    text[length] = '\0';
    return text;
}

cl_kernel build_kernel(tla_context *ctx, const char *source, const char *options, const char *name) {
    cl_program program = NULL;
    assert_ok(tla_build_program(ctx, source, options, &program));
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    clReleaseProgram(program);
    assert_non_null(kernel);
    return kernel;
}

static bool fits(tla_context *ctx, cl_kernel kernel, group_shape shape) {
    const tla_device_info device = device_of(ctx);
    size_t most_items = 0;
    cl_ulong bytes = 0;
    assert_int_equal(
        clGetKernelWorkGroupInfo(kernel, device.id, CL_KERNEL_WORK_GROUP_SIZE, sizeof most_items, &most_items, NULL),
        0);
    assert_int_equal(clGetKernelWorkGroupInfo(kernel, device.id, CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes, &bytes, NULL),
                     0);
    return shape.x * shape.y <= most_items && bytes <= (cl_ulong)device.local_bytes;
}

static size_t bytes_of(const tla_array *a) { return (size_t)(a->batch * a->batch_stride) * element_bytes(type_of(*a)); }

bool run_kernel(tla_context *ctx, cl_kernel kernel, int64_t groups, group_shape shape, const argument *arguments,
                size_t count) {
    cl_command_queue queue = tla_queue(ctx);
    cl_context context = NULL;
    assert_int_equal(clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL), 0);
    cl_mem buffers[count];
    for (cl_uint i = 0; i < count; i++) {
        const argument *a = &arguments[i];
        buffers[i] =
            a->array ? clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes_of(a->array), a->array->data, NULL) : NULL;
        if (a->array)
            assert_int_equal(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]), 0);
        else if (a->local_bytes)
            assert_int_equal(clSetKernelArg(kernel, i, a->local_bytes, NULL), 0);
        else
            assert_int_equal(clSetKernelArg(kernel, i, sizeof a->value, &a->value), 0);
    }
    const bool possible = fits(ctx, kernel, shape);
    const size_t global[] = {(size_t)groups * shape.x, shape.y}, local[] = {shape.x, shape.y};
    if (possible) assert_int_equal(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, global, local, 0, NULL, NULL), 0);
    for (size_t i = 0; i < count; i++) {
        const tla_array *a = arguments[i].array;
        if (!a) continue;
        assert_int_equal(clEnqueueReadBuffer(queue, buffers[i], CL_TRUE, 0, bytes_of(a), a->data, 0, NULL, NULL), 0);
        clReleaseMemObject(buffers[i]);
    }
    return possible;
}

static FILE *capture;
static int real_output;

void start_capture(void) {
    capture = tmpfile();
    assert_non_null(capture);
    fflush(stdout);
    real_output = dup(STDOUT_FILENO);
    dup2(fileno(capture), STDOUT_FILENO);
}

const char *end_capture(void) {
    static char text[4096];
    fflush(stdout);
    dup2(real_output, STDOUT_FILENO);
    close(real_output);
    const ssize_t length = pread(fileno(capture), text, sizeof text - 1, 0);
    fclose(capture);
    assert_true(length >= 0);
    text[length] = '\0';
    return text;
}
