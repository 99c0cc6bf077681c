// The stand-in's allocations and copies.
#include <stdlib.h>
#include <string.h>

#include "cuda.h"

#define DEVICE_BIT (UINT64_C(1) << 60)  // which no host address has

typedef struct allocation {
    struct allocation *next;
    uintptr_t address;
    cl_mem buffer;
    int ordinal;
    bool is_managed;
} allocation;

static allocation *allocations;

static allocation **place_of(const void *address) {
    allocation **a = &allocations;
    while (*a && (uintptr_t)address - (*a)->address >= (*a)->buffer->bytes) a = &(*a)->next;
    return a;
}

cl_mem buffer_at(const void *address) {
    const allocation *a = *place_of(address);
    return a ? rest_of_buffer(a->buffer, (uintptr_t)address - a->address) : NULL;
}

static int take(void **address, size_t bytes, bool is_managed) {
    IN_A_CONTEXT;
    cl_mem buffer = all_calls()->clCreateBuffer(current_context()->queue->context, 0, bytes, NULL, NULL);
    if (!buffer) return bytes ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_ERROR_INVALID_VALUE;
    allocation *a = allocate(1, sizeof *a);
    *a = (allocation){allocations, (uintptr_t)buffer->data | (is_managed ? 0 : DEVICE_BIT), buffer,
                      current_context()->ordinal, is_managed};
    allocations = a;
    *address = (void *)a->address;
    return CUDA_SUCCESS;
}

static void give_back(void *what) {
    const void *address = *(void **)what;
    allocation **place = place_of(address), *a = *place;
    if (!a || a->address != (uintptr_t)address) stop("%p is freed, but no allocation starts there", address);
    *place = a->next;
    release(a->buffer);
    free(a);
}

EXPORT(cuMemAlloc_v2, void **address, size_t bytes) { return take(address, bytes, false); }
EXPORT(cuMemAllocManaged, void **address, size_t bytes, unsigned flags) { return take(address, bytes, true); }
EXPORT(cuMemAllocAsync, void **address, size_t bytes, void *stream) { return take(address, bytes, false); }

EXPORT(cuMemAllocFromPoolAsync, void **address, size_t bytes, void *pool, void *stream) {
    return take(address, bytes, false);
}

EXPORT(cuMemFree_v2, void *address) {
    EXCLUSIVE;
    finish_all_streams();
    give_back(&address);
    return CUDA_SUCCESS;
}

EXPORT(cuMemFreeAsync, void *address, void *stream) {
    IN_A_CONTEXT;
    return enqueue(stream, give_back, &address, sizeof address);
}

EXPORT(cuMemGetInfo_v2, size_t *free_bytes, size_t *total) {
    IN_A_CONTEXT;
    *free_bytes = *total = 4 * LARGEST_BUFFER;
    for (const allocation *a = allocations; a; a = a->next) *free_bytes -= a->buffer->bytes;
    return CUDA_SUCCESS;
}

EXPORT(cuMemPoolCreate, void **pool, const teamla_pool_properties *properties) {
    *pool = &allocations;
    return setting("TEAMLA_SIM_CUDA_POOLS", 1) ? CUDA_SUCCESS : CUDA_ERROR_NOT_SUPPORTED;
}

EXPORT(cuMemPoolSetAttribute, void *pool, int attribute, void *value) { return CUDA_SUCCESS; }
EXPORT(cuMemPoolDestroy, void *pool) { return CUDA_SUCCESS; }

EXPORT(cuPointerGetAttributes, unsigned count, const int *attributes, void **values, const void *address) {
    EXCLUSIVE;
    const allocation *a = *place_of(address);
    const bool is_in_reach = a && current_context() && (a->is_managed || a->ordinal == current_context()->ordinal);
    for (unsigned i = 0; i < count; i++) {
        switch (attributes[i]) {
        case CU_POINTER_ATTRIBUTE_MEMORY_TYPE: *(int *)values[i] = a ? CU_MEMORYTYPE_DEVICE : 0; break;
        case CU_POINTER_ATTRIBUTE_IS_MANAGED: *(int *)values[i] = a && a->is_managed; break;
        case CU_POINTER_ATTRIBUTE_MAPPED: *(int *)values[i] = a != NULL; break;
        case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: *(int *)values[i] = a ? a->ordinal : -2; break;
        case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: *(const void **)values[i] = is_in_reach ? address : NULL; break;
        case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: *(uintptr_t *)values[i] = a ? a->address : 0; break;
        case CU_POINTER_ATTRIBUTE_RANGE_SIZE: *(size_t *)values[i] = a ? a->buffer->bytes : 0; break;
        default: return CUDA_ERROR_INVALID_VALUE;
        }
    }
    return CUDA_SUCCESS;
}

typedef struct {
    void *to;
    const void *from;
    size_t bytes;
    void *staged;  // to free afterwards, or NULL
} copying;

static char *on_host(const void *address, size_t bytes) {
    const allocation *a = *place_of(address);
    if (!((uintptr_t)address & DEVICE_BIT)) return (char *)address;
    if (!a || (uintptr_t)address - a->address + bytes > a->buffer->bytes)
        stop("a copy of %zu bytes at %p lies in no allocation", bytes, address);
    return a->buffer->data + ((uintptr_t)address - a->address);
}

static void run_copy(void *what) {
    const copying *c = what;
    memmove(on_host(c->to, c->bytes), on_host(c->from, c->bytes), c->bytes);
    free(c->staged);
}

EXPORT(cuMemcpyDtoDAsync_v2, void *to, const void *from, size_t bytes, void *stream) {
    IN_A_CONTEXT;
    return enqueue(stream, run_copy, &(copying){to, from, bytes}, sizeof(copying));
}

// As with pageable memory, the host's side of a copy is done on return.
EXPORT(cuMemcpyHtoDAsync_v2, void *to, const void *from, size_t bytes, void *stream) {
    IN_A_CONTEXT;
    void *staged = memcpy(allocate(bytes + 1, 1), from, bytes);
    return enqueue(stream, run_copy, &(copying){to, staged, bytes, staged}, sizeof(copying));
}

EXPORT(cuMemcpyDtoHAsync_v2, void *to, const void *from, size_t bytes, void *stream) {
    IN_A_CONTEXT;
    const int code = cuMemcpyDtoDAsync_v2(to, from, bytes, stream);
    finish_stream(stream);
    return code;
}

EXPORT(cuMemcpyDtoH_v2, void *to, const void *from, size_t bytes) {
    return cuMemcpyDtoHAsync_v2(to, from, bytes, NULL);
}

EXPORT(cuMemcpyHtoD_v2, void *to, const void *from, size_t bytes) { return cuMemcpyDtoH_v2(to, from, bytes); }
