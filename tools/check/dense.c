#include "dense.h"

#include <err.h>
#include <stdlib.h>

void *allocate(int64_t count, size_t size) {
    void *memory = calloc(count > 0 ? (size_t)count : 1, size);
    if (!memory) errx(EXIT_FAILURE, "out of memory: %.3g bytes were needed", (double)count * (double)size);
    return memory;
}

tla_array dense_zeros(tla_type type, int64_t batch, int64_t rows, int64_t cols) {
    int64_t count;
    if (__builtin_mul_overflow(rows, cols, &count) || __builtin_mul_overflow(count, batch, &count)) count = INT64_MAX;
    return tla_host_array(allocate(count, element_bytes(type)), type, batch, rows, cols);
}

tla_array dense_copy(const tla_array *from, tla_type type) {
    const tla_array to = dense_zeros(type, from->batch, from->rows, from->cols);
    FOR_ENTRIES (to, m, i, j) dense_set_complex(&to, m, i, j, dense_get_complex(from, m, i, j));
    return to;
}

tla_array dense_slice(tla_array array, int64_t first, int64_t count) {
    if (array.batch == 1) return array;
    array.offset += first * array.batch_stride;
    array.batch = count;
    return array;
}

void must_opencl(cl_int status, const char *action) {
    if (status != CL_SUCCESS) errx(EXIT_FAILURE, "cannot %s: OpenCL error %d", action, status);
}

cl_mem new_buffer(tla_context *ctx, size_t bytes, void *contents) {
    if (bytes == 0) return NULL;
    cl_context context = NULL;
    cl_int status = clGetCommandQueueInfo(tla_queue(ctx), CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
    must_opencl(status, "find the queue's context");
    const cl_mem_flags flags = CL_MEM_READ_WRITE | (contents ? CL_MEM_COPY_HOST_PTR : 0);
    cl_mem buffer = clCreateBuffer(context, flags, bytes, contents, &status);
    must_opencl(status, "put the batch on the device");
    return buffer;
}

void read_buffer(tla_context *ctx, cl_mem buffer, size_t bytes, void *to) {
    if (!buffer) return;
    must_opencl(clEnqueueReadBuffer(tla_queue(ctx), buffer, CL_TRUE, 0, bytes, to, 0, NULL, NULL), "read the results");
}
