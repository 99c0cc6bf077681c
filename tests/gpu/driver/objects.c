// What all handles share, and those that hold next to nothing: contexts, queues and events.
#include <stdlib.h>
#include <string.h>

#include "driver.h"

void *new_object(size_t bytes, void (*destroy)(void *self), cl_int *code) {
    object *o = allocate(1, bytes);
    *o = (object){all_calls(), 1, destroy};
    if (code) *code = CL_SUCCESS;
    return o;
}

void *refuse(cl_int why, cl_int *code) {
    if (code) *code = why;
    return NULL;
}

cl_int retain(void *handle) {
    ((object *)handle)->references++;
    return CL_SUCCESS;
}

cl_int release(void *handle) {
    object *o = handle;
    if (--o->references > 0) return CL_SUCCESS;
    if (o->destroy) o->destroy(o);
    free(o);
    return CL_SUCCESS;
}

cl_int answer(query q, const void *value, size_t bytes) {
    if (q.value && q.capacity < bytes) return CL_INVALID_VALUE;
    if (q.value) memcpy(q.value, value, bytes);
    if (q.size) *q.size = bytes;
    return CL_SUCCESS;
}

cl_int answer_text(query q, const char *text) { return answer(q, text, strlen(text) + 1); }

// Contexts

static cl_context create_context(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                                 void (*notify)(const char *, const void *, size_t, void *), void *user, cl_int *code) {
    return new_object(sizeof(object), NULL, code);
}

static cl_int get_context_info(cl_context context, cl_context_info what, size_t capacity, void *value, size_t *size) {
    const query q = {capacity, value, size};
    switch (what) {
    case CL_CONTEXT_NUM_DEVICES: return ANSWER(q, cl_uint, 1);
    case CL_CONTEXT_DEVICES: return ANSWER(q, cl_device_id, the_device());
    case CL_CONTEXT_REFERENCE_COUNT: return ANSWER(q, cl_uint, ((object *)context)->references);
    default: return CL_INVALID_VALUE;
    }
}

static cl_int retain_context(cl_context context) { return retain(context); }
static cl_int release_context(cl_context context) { return release(context); }

// Queues

static void destroy_queue(void *self) { release(((cl_command_queue)self)->context); }

static cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                     cl_int *code) {
    cl_command_queue queue = new_object(sizeof *queue, destroy_queue, code);
    retain(queue->context = context);
    queue->properties = properties;
    return queue;
}

static cl_int get_queue_info(cl_command_queue queue, cl_command_queue_info what, size_t capacity, void *value,
                             size_t *size) {
    const query q = {capacity, value, size};
    switch (what) {
    case CL_QUEUE_CONTEXT: return ANSWER(q, cl_context, queue->context);
    case CL_QUEUE_DEVICE: return ANSWER(q, cl_device_id, the_device());
    case CL_QUEUE_PROPERTIES: return ANSWER(q, cl_command_queue_properties, queue->properties);
    case CL_QUEUE_REFERENCE_COUNT: return ANSWER(q, cl_uint, queue->object.references);
    default: return CL_INVALID_VALUE;
    }
}

static cl_int retain_queue(cl_command_queue queue) { return retain(queue); }
static cl_int release_queue(cl_command_queue queue) { return release(queue); }
static cl_int finish(cl_command_queue queue) { return CL_SUCCESS; }

// Events are complete from the start, so a user's event holds nothing back.

struct _cl_event {
    object object;
    cl_ulong end;  // or 0, from a queue without profiling
};

static cl_event create_event(cl_context context, cl_int *code) {
    return new_object(sizeof(struct _cl_event), NULL, code);
}

cl_int complete(cl_command_queue queue, cl_event *event) {
    if (event) *event = create_event(queue->context, NULL);
    if (event && queue->properties & CL_QUEUE_PROFILING_ENABLE) (*event)->end = read_timer();
    return CL_SUCCESS;
}

static cl_int enqueue_marker(cl_command_queue queue, cl_uint count, const cl_event *after, cl_event *event) {
    return complete(queue, event);
}

static cl_int get_event_info(cl_event event, cl_event_info what, size_t capacity, void *value, size_t *size) {
    const query q = {capacity, value, size};
    return what == CL_EVENT_COMMAND_EXECUTION_STATUS ? ANSWER(q, cl_int, CL_COMPLETE) : CL_INVALID_VALUE;
}

static cl_int get_times(cl_event event, cl_profiling_info what, size_t capacity, void *value, size_t *size) {
    const query q = {capacity, value, size};
    if (!event->end || what != CL_PROFILING_COMMAND_END) return CL_PROFILING_INFO_NOT_AVAILABLE;
    return ANSWER(q, cl_ulong, event->end);
}

static cl_int set_status(cl_event event, cl_int status) { return CL_SUCCESS; }
static cl_int wait_for(cl_uint count, const cl_event *events) { return CL_SUCCESS; }
static cl_int retain_event(cl_event event) { return retain(event); }
static cl_int release_event(cl_event event) { return release(event); }

void add_object_calls(cl_icd_dispatch *calls) {
    calls->clCreateContext = create_context;
    calls->clGetContextInfo = get_context_info;
    calls->clRetainContext = retain_context;
    calls->clReleaseContext = release_context;
    calls->clCreateCommandQueue = create_queue;
    calls->clGetCommandQueueInfo = get_queue_info;
    calls->clRetainCommandQueue = retain_queue;
    calls->clReleaseCommandQueue = release_queue;
    calls->clFlush = calls->clFinish = finish;
    calls->clEnqueueMarkerWithWaitList = calls->clEnqueueBarrierWithWaitList = enqueue_marker;
    calls->clCreateUserEvent = create_event;
    calls->clSetUserEventStatus = set_status;
    calls->clGetEventInfo = get_event_info;
    calls->clGetEventProfilingInfo = get_times;
    calls->clWaitForEvents = wait_for;
    calls->clRetainEvent = retain_event;
    calls->clReleaseEvent = release_event;
}
