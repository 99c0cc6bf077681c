// The part of CUDA's driver API that teamla uses, so that its build needs none of CUDA. Names and numbers are cuda.h's.
// Handles are void pointers here, and so are device addresses, which have the same 64 bits.
#ifndef TEAMLA_BACKENDS_CUDA_DRIVER_H
#define TEAMLA_BACKENDS_CUDA_DRIVER_H

#include <stddef.h>

enum { CUDA_SUCCESS = 0, CUDA_ERROR_OUT_OF_MEMORY = 2 };

enum {
    CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 1,
    CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK = 8,
    CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = 16,
    CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT = 17,
    CU_DEVICE_ATTRIBUTE_INTEGRATED = 18,
    CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75,
    CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76,
    CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED = 115
};

enum {
    CU_POINTER_ATTRIBUTE_MEMORY_TYPE = 2,
    CU_POINTER_ATTRIBUTE_DEVICE_POINTER = 3,
    CU_POINTER_ATTRIBUTE_IS_MANAGED = 8,
    CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL = 9,
    CU_POINTER_ATTRIBUTE_RANGE_START_ADDR = 11,
    CU_POINTER_ATTRIBUTE_RANGE_SIZE = 12,
    CU_POINTER_ATTRIBUTE_MAPPED = 13
};

enum { CU_MEMORYTYPE_HOST = 1, CU_MEMORYTYPE_DEVICE = 2 };
enum { CU_MEM_ALLOCATION_TYPE_PINNED = 1, CU_MEM_LOCATION_TYPE_DEVICE = 1 };
enum { CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES = 3, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD = 4 };
enum { CU_STREAM_NON_BLOCKING = 1, CU_JIT_MAX_REGISTERS = 0, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 0 };

// CUmemPoolProps.
typedef struct {
    int allocation_type, handle_types, location_type, location;
    void *security;
    unsigned char reserved[64];
} teamla_pool_properties;

// Each has its name, the ending of its symbol, and its parameters. All return a CUresult.
#define TEAMLA_CUDA_CALLS(CALL)                                                                                      \
    CALL(cuInit, , (unsigned flags))                                                                                 \
    CALL(cuDriverGetVersion, , (int *version))                                                                       \
    CALL(cuGetErrorString, , (int code, const char **text))                                                          \
    CALL(cuDeviceGetCount, , (int *count))                                                                           \
    CALL(cuDeviceGet, , (int *device, int ordinal))                                                                  \
    CALL(cuDeviceGetName, , (char *name, int capacity, int device))                                                  \
    CALL(cuDeviceGetAttribute, , (int *value, int attribute, int device))                                            \
    CALL(cuDeviceTotalMem, _v2, (size_t * bytes, int device))                                                        \
    CALL(cuDevicePrimaryCtxRetain, , (void **context, int device))                                                   \
    CALL(cuDevicePrimaryCtxRelease, _v2, (int device))                                                               \
    CALL(cuCtxPushCurrent, _v2, (void *context))                                                                     \
    CALL(cuCtxPopCurrent, _v2, (void **context))                                                                     \
    CALL(cuCtxSynchronize, , (void))                                                                                 \
    CALL(cuStreamCreate, , (void **stream, unsigned flags))                                                          \
    CALL(cuStreamDestroy, _v2, (void *stream))                                                                       \
    CALL(cuStreamGetCtx, , (void *stream, void **context))                                                           \
    CALL(cuStreamIsCapturing, , (void *stream, int *status))                                                         \
    CALL(cuStreamSynchronize, , (void *stream))                                                                      \
    CALL(cuMemAlloc, _v2, (void **address, size_t bytes))                                                            \
    CALL(cuMemFree, _v2, (void *address))                                                                            \
    CALL(cuMemPoolCreate, , (void **pool, const teamla_pool_properties *properties))                                 \
    CALL(cuMemPoolSetAttribute, , (void *pool, int attribute, void *value))                                          \
    CALL(cuMemPoolDestroy, , (void *pool))                                                                           \
    CALL(cuMemAllocFromPoolAsync, , (void **address, size_t bytes, void *pool, void *stream))                        \
    CALL(cuMemFreeAsync, , (void *address, void *stream))                                                            \
    CALL(cuMemcpyHtoDAsync, _v2, (void *to, const void *from, size_t bytes, void *stream))                           \
    CALL(cuMemcpyDtoHAsync, _v2, (void *to, const void *from, size_t bytes, void *stream))                           \
    CALL(cuPointerGetAttributes, , (unsigned count, const int *attributes, void **values, const void *address))      \
    CALL(cuModuleLoadDataEx, , (void **module, const void *image, unsigned count, int *options, void **values))      \
    CALL(cuModuleGetFunction, , (void **function, void *module, const char *name))                                   \
    CALL(cuModuleUnload, , (void *module))                                                                           \
    CALL(cuFuncGetAttribute, , (int *value, int attribute, void *function))                                          \
    CALL(cuLaunchKernel, ,                                                                                           \
         (void *function, unsigned groups_x, unsigned groups_y, unsigned groups_z, unsigned team_x, unsigned team_y, \
          unsigned team_z, unsigned shared_bytes, void *stream, void **parameters, void **extra))

#define TEAMLA_CUDA_MEMBER(name, ending, parameters) int(*name) parameters;  // NOLINT(bugprone-macro-parentheses)

typedef struct {
    TEAMLA_CUDA_CALLS(TEAMLA_CUDA_MEMBER)
} teamla_cuda_calls;

extern teamla_cuda_calls teamla_cuda;

// Loads and starts the driver, once, and so fills teamla_cuda. Returns null, or a sentence on why that failed.
const char *teamla_start_cuda(void);
// The driver's words for a CUresult.
const char *teamla_cuda_meaning(int code);

#endif
