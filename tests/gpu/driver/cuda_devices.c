// The stand-in's devices and contexts.
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cuda.h"

enum { MOST_DEVICES = 2, DEEPEST_STACK = 16, UUID_BYTES = 16 };

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static cuda_context contexts[MOST_DEVICES];
static _Thread_local cuda_context *stack[DEEPEST_STACK];
static _Thread_local int depth;

bool enter_driver(void) { return pthread_mutex_lock(&lock) == 0; }
void leave_driver(const bool *is_inside) { pthread_mutex_unlock(&lock); }
cuda_context *current_context(void) { return depth && stack[depth - 1]->retained ? stack[depth - 1] : NULL; }

static int device_count(void) { return (int)least(setting("TEAMLA_SIM_CUDA_DEVICES", 1), MOST_DEVICES); }

static int give(int *place, int value) {
    *place = value;
    return CUDA_SUCCESS;
}

EXPORT(cuInit, unsigned flags) { return device_count() ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE; }

EXPORT(cuDriverGetVersion, int *version) { return give(version, 13000); }

EXPORT(cuGetErrorString, int code, const char **text) {
    *text = code == CUDA_ERROR_OUT_OF_MEMORY ? "out of memory" : "the simulator refuses the call";
    return CUDA_SUCCESS;
}

EXPORT(cuGetErrorName, int code, const char **text) { return cuGetErrorString(code, text); }

// NVRTC looks for the driver's cache this way, and crashes if it cannot even ask.
EXPORT(cuGetExportTable, const void **table, const void *id) {
    *table = NULL;
    return CUDA_ERROR_NOT_SUPPORTED;
}

EXPORT(unsimulated_call, void) { return CUDA_ERROR_NOT_SUPPORTED; }

// NVIDIA's cuda.core refuses a driver that lacks a function, even one that it never calls.
EXPORT(cuGetProcAddress_v2, const char *name, void **found, int version, uint64_t flags, int *is_missing) {
    Dl_info self;
    dladdr(contexts, &self);
    void *library = dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD);
    char *newer = text_of("%s_v2", name);
    *found = dlsym(library, newer);
    if (!*found) *found = dlsym(library, name);
    if (!*found) *found = dlsym(library, "unsimulated_call");
    free(newer);
    if (is_missing) *is_missing = 0;
    return CUDA_SUCCESS;
}

EXPORT(cuDeviceGetCount, int *count) { return give(count, device_count()); }

EXPORT(cuDeviceGet, int *device, int ordinal) {
    return ordinal >= 0 && ordinal < device_count() ? give(device, ordinal) : CUDA_ERROR_INVALID_DEVICE;
}

EXPORT(cuDeviceGetName, char *name, int capacity, int device) {
    snprintf(name, (size_t)capacity, "simulated H100");
    return CUDA_SUCCESS;
}

EXPORT(cuDeviceGetUuid_v2, char *id, int device) {
    memset(id, 1 + device, UUID_BYTES);
    return CUDA_SUCCESS;
}

EXPORT(cuDeviceTotalMem_v2, size_t *bytes, int device) {
    *bytes = 4 * LARGEST_BUFFER;
    return CUDA_SUCCESS;
}

// The machine runs only PTX. A device of capability 9.1 gets that, since no compiler knows its machine code.
EXPORT(cuDeviceGetAttribute, int *value, int attribute, int device) {
    const int capability = (int)setting("TEAMLA_SIM_CUDA_CAPABILITY", 91);
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return give(value, LARGEST_GROUP);
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK: return give(value, MOST_LOCAL_BYTES);
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return give(value, (int)most(setting("TEAMLA_SIM_UNITS", 1), 1));
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return give(value, capability / 10);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return give(value, capability % 10);
    case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED: return give(value, (int)setting("TEAMLA_SIM_CUDA_POOLS", 1));
    default: return give(value, 0);
    }
}

EXPORT(cuDevicePrimaryCtxRetain, void **context, int device) {
    EXCLUSIVE;
    cuda_context *primary = *context = &contexts[device];
    if (!primary->queue) {
        cl_context owner = all_calls()->clCreateContext(NULL, 0, NULL, NULL, NULL, NULL);
        *primary = (cuda_context){device, 0, all_calls()->clCreateCommandQueue(owner, the_device(), 0, NULL)};
    }
    primary->retained++;
    return CUDA_SUCCESS;
}

EXPORT(cuDevicePrimaryCtxRelease_v2, int device) {
    EXCLUSIVE;
    if (!contexts[device].retained) return CUDA_ERROR_INVALID_CONTEXT;
    contexts[device].retained--;
    return CUDA_SUCCESS;
}

EXPORT(cuDevicePrimaryCtxGetState, int device, unsigned *flags, int *is_active) {
    EXCLUSIVE;
    *flags = 0;
    return give(is_active, contexts[device].retained > 0);
}

EXPORT(cuCtxPushCurrent_v2, void *context) {
    if (!context || depth == DEEPEST_STACK) return CUDA_ERROR_INVALID_VALUE;
    stack[depth++] = context;
    return CUDA_SUCCESS;
}

EXPORT(cuCtxPopCurrent_v2, void **context) {
    if (!depth) return CUDA_ERROR_INVALID_CONTEXT;
    depth--;
    if (context) *context = stack[depth];
    return CUDA_SUCCESS;
}

EXPORT(cuCtxSetCurrent, void *context) {
    cuCtxPopCurrent_v2(NULL);
    return context ? cuCtxPushCurrent_v2(context) : CUDA_SUCCESS;
}

EXPORT(cuCtxGetCurrent, void **context) {
    *context = depth ? stack[depth - 1] : NULL;
    return CUDA_SUCCESS;
}

EXPORT(cuCtxGetDevice, int *device) {
    IN_A_CONTEXT;
    return give(device, current_context()->ordinal);
}

EXPORT(cuCtxSynchronize, void) {
    IN_A_CONTEXT;
    finish_all_streams();
    return CUDA_SUCCESS;
}
