#include "driver.h"

#include <CL/cl_ext.h>
#include <err.h>
#include <math.h>

#include "system.h"

static void *allocate_buffer(tla_context *context, size_t bytes) { return new_buffer(context, bytes, NULL); }

static void release_buffer(void *memory) { clReleaseMemObject(memory); }

static tla_array array_in_buffer(void *memory, tla_type type, int64_t count, int64_t rows, int64_t cols) {
    return tla_device_array(memory, 0, type, count, rows, cols);
}

static void write_part(tla_context *context, void *memory, size_t bytes, const void *from) {
    must_opencl(clEnqueueWriteBuffer(tla_queue(context), memory, CL_TRUE, 0, bytes, from, 0, NULL, NULL),
                "put the batch on the device");
}

static void read_part(tla_context *context, void *memory, size_t offset, size_t bytes, void *to) {
    must_opencl(clEnqueueReadBuffer(tla_queue(context), memory, CL_TRUE, offset, bytes, to, 0, NULL, NULL),
                "read the results");
}

static void copy_part(tla_context *context, void *from, void *to, size_t to_offset, size_t bytes) {
    must_opencl(clEnqueueCopyBuffer(tla_queue(context), from, to, 0, to_offset, bytes, 0, NULL, NULL), "copy inputs");
}

static struct {
    cl_mem word;
    cl_event start;
} timer;

// A driver need not give a marker the device's time, so the mark is a real command. NULL if it fails.
static cl_event mark(tla_context *context) {
    const cl_int zero = 0;
    cl_event event = NULL;
    clEnqueueFillBuffer(tla_queue(context), timer.word, &zero, sizeof zero, 0, sizeof zero, 0, NULL, &event);
    return event;
}

// Waits for the mark and releases it. 0 if it has no time.
static cl_ulong nanoseconds_at(cl_event event) {
    if (!event) return 0;
    cl_ulong time = 0;
    if (clWaitForEvents(1, &event) == CL_SUCCESS)
        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL);
    clReleaseEvent(event);
    return time;
}

static void start_timer(tla_context *context) {
    timer.word = new_buffer(context, sizeof(cl_int), NULL);
    timer.start = mark(context);
}

static double stop_timer(tla_context *context) {
    const cl_ulong end = nanoseconds_at(mark(context)), start = nanoseconds_at(timer.start);
    clReleaseMemObject(timer.word);
    return start && end > start ? 1e-9 * (double)(end - start) : 0;
}

static tla_device_info device_of(tla_context *context) {
    tla_device_info device = {.size = sizeof device};
    if (tla_describe(context, &device)) errx(1, "%s", tla_last_error());
    return device;
}

// OpenCL does not tell what other programs have taken.
static double free_bytes(tla_context *context) {
    const tla_device_info device = device_of(context);
    cl_bool shares_hosts = CL_FALSE;
    clGetDeviceInfo(device.id, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof shares_hosts, &shares_hosts, NULL);
    return fmin((double)device.global_bytes, shares_hosts ? free_host_bytes() : INFINITY);
}

static uuid identify(tla_context *context) {
    uuid id = {{0}};
    clGetDeviceInfo(device_of(context).id, CL_DEVICE_UUID_KHR, sizeof id.bytes, id.bytes, NULL);
    return id;
}

const driver opencl_driver = {allocate_buffer, release_buffer, array_in_buffer, write_part, read_part,
                              copy_part,       start_timer,    stop_timer,      free_bytes, identify};

tla_context *with_opencl_timers(tla_context *context) {
    cl_context owner = NULL;
    cl_int status = clGetCommandQueueInfo(tla_queue(context), CL_QUEUE_CONTEXT, sizeof(cl_context), &owner, NULL);
    must_opencl(status, "find the queue's context");
    cl_command_queue queue = clCreateCommandQueue(owner, device_of(context).id, CL_QUEUE_PROFILING_ENABLE, &status);
    must_opencl(status, "create a queue with timers");
    tla_context *timed = NULL;
    if (tla_adopt(&timed, queue)) errx(2, "%s", tla_last_error());
    clReleaseCommandQueue(queue);
    tla_close(context);
    return timed;
}
