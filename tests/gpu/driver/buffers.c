// Buffers, which are plain host memory.
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "driver.h"

enum { SUB_BUFFER_ALIGNMENT = 256, POISON = 0xff };

// PTX does not always say which of a kernel's parameters are pointers, so a buffer is known by being in this tree.
static void *living;
static pthread_mutex_t living_lock = PTHREAD_MUTEX_INITIALIZER;

static int by_address(const void *a, const void *b) { return (a > b) - (a < b); }

bool is_buffer(cl_mem handle) {
    pthread_mutex_lock(&living_lock);
    const bool found = tfind(handle, &living, by_address) != NULL;
    pthread_mutex_unlock(&living_lock);
    return found;
}

static void destroy_buffer(void *self) {
    cl_mem buffer = self;
    pthread_mutex_lock(&living_lock);
    tdelete(buffer, &living, by_address);
    pthread_mutex_unlock(&living_lock);
    if (buffer->parent)
        release(buffer->parent);
    else if (!(buffer->flags & CL_MEM_USE_HOST_PTR))
        free(buffer->data);
    release(buffer->context);
}

static cl_mem new_buffer(cl_context context, cl_mem_flags flags, char *data, size_t bytes, cl_int *code) {
    cl_mem buffer = new_object(sizeof *buffer, destroy_buffer, code);
    retain(buffer->context = context);
    buffer->flags = flags;
    buffer->data = data;
    buffer->bytes = bytes;
    pthread_mutex_lock(&living_lock);
    if (!tsearch(buffer, &living, by_address)) stop("out of memory");
    pthread_mutex_unlock(&living_lock);
    return buffer;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host, cl_int *code) {
    if (bytes == 0 || bytes > LARGEST_BUFFER) return refuse(CL_INVALID_BUFFER_SIZE, code);
    if (!host != !(flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR))) return refuse(CL_INVALID_HOST_PTR, code);
    if (flags & CL_MEM_USE_HOST_PTR) return new_buffer(context, flags, host, bytes, code);
    char *data = malloc(bytes);
    if (!data) return refuse(CL_OUT_OF_HOST_MEMORY, code);
    return new_buffer(context, flags, host ? memcpy(data, host, bytes) : memset(data, POISON, bytes), bytes, code);
}

static bool holds(cl_mem buffer, size_t offset, size_t bytes) {
    return bytes > 0 && offset <= buffer->bytes && bytes <= buffer->bytes - offset;
}

static cl_mem create_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type, const void *info,
                                cl_int *code) {
    const cl_buffer_region *part = info;
    if (parent->parent) return refuse(CL_INVALID_MEM_OBJECT, code);
    if (!holds(parent, part->origin, part->size)) return refuse(CL_INVALID_VALUE, code);
    if (part->origin % SUB_BUFFER_ALIGNMENT) return refuse(CL_MISALIGNED_SUB_BUFFER_OFFSET, code);
    cl_mem buffer =
        new_buffer(parent->context, flags ? flags : parent->flags, parent->data + part->origin, part->size, code);
    retain(buffer->parent = parent);
    return buffer;
}

cl_mem rest_of_buffer(cl_mem parent, size_t offset) {
    cl_mem buffer = new_buffer(parent->context, parent->flags, parent->data + offset, parent->bytes - offset, NULL);
    retain(buffer->parent = parent);
    return buffer;
}

static cl_int get_buffer_info(cl_mem buffer, cl_mem_info what, size_t capacity, void *value, size_t *size) {
    const query q = {capacity, value, size};
    switch (what) {
    case CL_MEM_TYPE: return ANSWER(q, cl_mem_object_type, CL_MEM_OBJECT_BUFFER);
    case CL_MEM_FLAGS: return ANSWER(q, cl_mem_flags, buffer->flags);
    case CL_MEM_SIZE: return ANSWER(q, size_t, buffer->bytes);
    case CL_MEM_CONTEXT: return ANSWER(q, cl_context, buffer->context);
    case CL_MEM_HOST_PTR: return ANSWER(q, void *, buffer->flags &CL_MEM_USE_HOST_PTR ? buffer->data : NULL);
    case CL_MEM_ASSOCIATED_MEMOBJECT: return ANSWER(q, cl_mem, buffer->parent);
    case CL_MEM_OFFSET: return ANSWER(q, size_t, buffer->parent ? (size_t)(buffer->data - buffer->parent->data) : 0);
    case CL_MEM_REFERENCE_COUNT: return ANSWER(q, cl_uint, buffer->object.references);
    default: return CL_INVALID_VALUE;
    }
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t bytes,
                          void *to, cl_uint count, const cl_event *after, cl_event *event) {
    if (!holds(buffer, offset, bytes)) return CL_INVALID_VALUE;
    memmove(to, buffer->data + offset, bytes);
    return complete(queue, event);
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t bytes,
                           const void *from, cl_uint count, const cl_event *after, cl_event *event) {
    if (!holds(buffer, offset, bytes)) return CL_INVALID_VALUE;
    memmove(buffer->data + offset, from, bytes);
    return complete(queue, event);
}

static cl_int copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                          size_t bytes, cl_uint count, const cl_event *after, cl_event *event) {
    if (!holds(from, from_offset, bytes) || !holds(to, to_offset, bytes)) return CL_INVALID_VALUE;
    const char *source = from->data + from_offset;
    char *target = to->data + to_offset;
    if (source < target + bytes && target < source + bytes) return CL_MEM_COPY_OVERLAP;
    memcpy(target, source, bytes);
    return complete(queue, event);
}

static cl_int fill_buffer(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_bytes,
                          size_t offset, size_t bytes, cl_uint count, const cl_event *after, cl_event *event) {
    if (!holds(buffer, offset, bytes) || !pattern_bytes || offset % pattern_bytes || bytes % pattern_bytes)
        return CL_INVALID_VALUE;
    for (size_t at = offset; at < offset + bytes; at += pattern_bytes)
        memcpy(buffer->data + at, pattern, pattern_bytes);
    return complete(queue, event);
}

static void *map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags, size_t offset,
                        size_t bytes, cl_uint count, const cl_event *after, cl_event *event, cl_int *code) {
    if (!holds(buffer, offset, bytes)) return refuse(CL_INVALID_VALUE, code);
    complete(queue, event);
    if (code) *code = CL_SUCCESS;
    return buffer->data + offset;
}

static cl_int unmap_buffer(cl_command_queue queue, cl_mem buffer, void *mapped, cl_uint count, const cl_event *after,
                           cl_event *event) {
    return complete(queue, event);
}

static cl_int retain_buffer(cl_mem buffer) { return retain(buffer); }
static cl_int release_buffer(cl_mem buffer) { return release(buffer); }

void add_buffer_calls(cl_icd_dispatch *calls) {
    calls->clCreateBuffer = create_buffer;
    calls->clCreateSubBuffer = create_sub_buffer;
    calls->clGetMemObjectInfo = get_buffer_info;
    calls->clEnqueueReadBuffer = read_buffer;
    calls->clEnqueueWriteBuffer = write_buffer;
    calls->clEnqueueCopyBuffer = copy_buffer;
    calls->clEnqueueFillBuffer = fill_buffer;
    calls->clEnqueueMapBuffer = map_buffer;
    calls->clEnqueueUnmapMemObject = unmap_buffer;
    calls->clRetainMemObject = retain_buffer;
    calls->clReleaseMemObject = release_buffer;
}
