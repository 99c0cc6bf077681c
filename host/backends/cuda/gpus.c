// Sets up what the runners on one device share, and takes it down.
#include "../../core/guard.h"
#include "../../core/memory.h"
#include "cuda.h"

enum { MOST_GPUS = 64 };

static teamla_gpu gpus[MOST_GPUS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

// A pool of our own leaves the settings of the caller's alone. It keeps what one call may take.
static tla_status create_pool(teamla_gpu *gpu, int64_t global_bytes) {
    int has_pools = 0, may_wait = 0;
    TRY(CUDA(cuDeviceGetAttribute, &has_pools, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, gpu->handle));
    if (!has_pools) return TLA_OK;
    const teamla_pool_properties properties = {CU_MEM_ALLOCATION_TYPE_PINNED, 0, CU_MEM_LOCATION_TYPE_DEVICE,
                                               gpu->ordinal};
    uint64_t kept = (uint64_t)global_bytes / LENT_SHARE;
    TRY(CUDA(cuMemPoolCreate, &gpu->pool, &properties));
    TRY(CUDA(cuMemPoolSetAttribute, gpu->pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &kept));
    // Or else it would make one stream wait for another, to reuse its memory.
    return CUDA(cuMemPoolSetAttribute, gpu->pool, CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES, &may_wait);
}

static tla_status set_up(teamla_gpu *gpu, const teamla_device *device) {
    *gpu = (teamla_gpu){device->ordinal, .modules_lock = PTHREAD_MUTEX_INITIALIZER};
    void *context = NULL;
    TRY(CUDA(cuDeviceGet, &gpu->handle, gpu->ordinal));
    TRY(CUDA(cuDevicePrimaryCtxRetain, &context, gpu->handle));
    gpu->context = context;
    TRY(IN_CONTEXT(gpu, CUDA(cuStreamCreate, &gpu->own_stream, CU_STREAM_NON_BLOCKING)));
    return IN_CONTEXT(gpu, create_pool(gpu, device->info.global_bytes));
}

// It sets no message, since it may follow a failure.
static void take_down(teamla_gpu *gpu) {
    if (!gpu->context) return;
    teamla_forget_verdicts(&gpu->verdicts);
    if (teamla_cuda.cuCtxPushCurrent(gpu->context) == CUDA_SUCCESS) {
        if (gpu->modules) teamla_cuda.cuCtxSynchronize();  // they may be running, in a stream that is gone by now
        teamla_unload_modules(gpu);
        if (gpu->pool) teamla_cuda.cuMemPoolDestroy(gpu->pool);
        if (gpu->own_stream) teamla_cuda.cuStreamDestroy(gpu->own_stream);
        pop_context(TLA_OK);
    }
    teamla_cuda.cuDevicePrimaryCtxRelease(gpu->handle);
}

tla_status teamla_join_gpu(const teamla_device *device, teamla_gpu **gpu) {
    if (device->ordinal >= MOST_GPUS) return FAIL(TLA_UNSUPPORTED, "only %d of CUDA's devices can be used", MOST_GPUS);
    teamla_gpu *shared = &gpus[device->ordinal];
    pthread_mutex_lock(&lock);
    const tla_status status = shared->runners ? TLA_OK : set_up(shared, device);
    if (status == TLA_OK)
        (*gpu = shared)->runners++;
    else
        take_down(shared);
    pthread_mutex_unlock(&lock);
    return status;
}

void teamla_leave_gpu(teamla_gpu *gpu) {
    pthread_mutex_lock(&lock);
    if (--gpu->runners == 0) take_down(gpu);
    pthread_mutex_unlock(&lock);
}
