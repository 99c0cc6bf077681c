// Asks the driver about a caller's pointers. A kernel that strays would ruin the context for the whole process.
#include <inttypes.h>

#include "cuda.h"

// All zero for an address that the driver does not know.
typedef struct {
    unsigned memory_type, is_managed, is_mapped;
    int ordinal;
    const void *for_kernels;  // of the current context
    uintptr_t start;
    size_t bytes;  // of the allocation, or of a range of addresses that several allocations are mapped into
} pointer_facts;

static tla_status ask(const void *address, pointer_facts *p) {
    static const int attributes[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,    CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                     CU_POINTER_ATTRIBUTE_MAPPED,         CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                     CU_POINTER_ATTRIBUTE_DEVICE_POINTER, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                     CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    *p = (pointer_facts){0};
    void *values[] = {&p->memory_type, &p->is_managed, &p->is_mapped, &p->ordinal,
                      &p->for_kernels, &p->start,      &p->bytes};
    return CUDA(cuPointerGetAttributes, sizeof values / sizeof *values, attributes, values, address);
}

#define NOT_CUDAS "%p is not memory that CUDA has allocated; host memory needs tla_host_array"

static tla_status inspect(const teamla_gpu *gpu, const char *name, const void *buffer, int64_t bytes,
                          teamla_buffer_facts *facts) {
    pointer_facts first, last;
    TRY(ask(buffer, &first));
    if (!first.memory_type) return REFUSE("%s at " NOT_CUDAS, name, buffer);
    if (first.memory_type == CU_MEMORYTYPE_DEVICE && !first.is_managed && first.ordinal != gpu->ordinal)
        return REFUSE("%s is on cuda:%d, but the context works on cuda:%d", name, first.ordinal, gpu->ordinal);
    if (first.for_kernels != buffer)
        return REFUSE("%s at %p is out of reach of the primary context of cuda:%d", name, buffer, gpu->ordinal);
    // Host memory may have been registered from any byte on.
    const uintptr_t address = (uintptr_t)buffer, root = first.start - first.start % sizeof(double);
    *facts =
        (teamla_buffer_facts){(void *)root, (int64_t)(address - root), (int64_t)(first.start + first.bytes - address)};
    if (bytes > facts->bytes) return TLA_OK;  // the facts tell
    TRY(ask((const char *)buffer + bytes - 1, &last));
    if (last.is_mapped || !first.is_mapped) return TLA_OK;
    return REFUSE("%s needs %" PRId64 " bytes, but the last of them has no memory mapped to it", name, bytes);
}

tla_status teamla_inspect_pointer(const teamla_runner *runner, const char *name, void *buffer, int64_t bytes,
                                  teamla_buffer_facts *facts) {
    return IN_CONTEXT(gpu_of(runner), inspect(gpu_of(runner), name, buffer, bytes, facts));
}

tla_status teamla_find_pointers_device(const void *buffer, teamla_device *device) {
    const char *failure = teamla_start_cuda();
    if (failure) return FAIL(TLA_NO_DEVICE, "%s", failure);
    pointer_facts facts;
    TRY(ask(buffer, &facts));
    return facts.memory_type ? teamla_find_cuda_device(facts.ordinal, device) : REFUSE(NOT_CUDAS, buffer);
}
