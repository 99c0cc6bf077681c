// The CUDA back end. All but its table is for this folder alone.
#ifndef TEAMLA_BACKENDS_CUDA_H
#define TEAMLA_BACKENDS_CUDA_H

#include <pthread.h>

#include "../../core/error.h"
#include "../../core/runner.h"
#include "../../os/cache.h"
#include "driver.h"

extern const teamla_backend teamla_cuda_backend;

typedef struct teamla_module teamla_module;

// What all runners on one device share, so that a context for each stream costs little.
typedef struct {
    int ordinal, handle;
    int runners;
    void *context;     // the primary one
    void *own_stream;  // which waits for no other
    void *pool;        // or null, on a device that has none
    pthread_mutex_t modules_lock;
    teamla_module *modules;
    teamla_verdicts verdicts;  // on those that were built with no options of the user's
} teamla_gpu;

// A runner's state.
typedef struct {
    teamla_gpu *gpu;
    void *stream;
} teamla_cuda_state;

static inline teamla_gpu *gpu_of(const teamla_runner *runner) { return ((teamla_cuda_state *)runner->state)->gpu; }
static inline void *stream_of(const teamla_runner *runner) { return ((teamla_cuda_state *)runner->state)->stream; }

// A driver's code as a status, with a message for a failure.
static inline tla_status cuda_status(int code, const char *function) {
    if (code == CUDA_SUCCESS) return TLA_OK;
    return FAIL(code == CUDA_ERROR_OUT_OF_MEMORY ? TLA_OUT_OF_MEMORY : TLA_DEVICE_ERROR, "%s failed with error %d (%s)",
                function, code, teamla_cuda_meaning(code));
}
#define CUDA(function, ...) cuda_status(teamla_cuda.function(__VA_ARGS__), #function)

static inline tla_status pop_context(tla_status status) {
    teamla_cuda.cuCtxPopCurrent(&(void *){NULL});
    return status;
}

// The status of `work`, which runs with the device's context current. Then the thread's own is current again.
#define IN_CONTEXT(gpu, work) (CUDA(cuCtxPushCurrent, (gpu)->context) == TLA_OK ? pop_context(work) : TLA_DEVICE_ERROR)

// devices.c
void teamla_list_cuda(teamla_search *search);
tla_status teamla_find_cuda_device(int ordinal, teamla_device *device);

// gpus.c: the first runner on a device sets it up, and the last waits for it and takes all down.
tla_status teamla_join_gpu(const teamla_device *device, teamla_gpu **gpu);
void teamla_leave_gpu(teamla_gpu *gpu);

// memory.c
// A graph would go on using memory that is valid only during the call, and its capture forbids waiting.
tla_status teamla_refuse_capture(const teamla_runner *runner, const char *what);
tla_status teamla_cuda_allocate(const teamla_runner *runner, teamla_contents contents, void *host, int64_t bytes,
                                teamla_memory *memory);
void teamla_cuda_release(const teamla_runner *runner, teamla_memory memory);
tla_status teamla_cuda_transfer(const teamla_runner *runner, void *buffer, int64_t start, void *host, int64_t bytes,
                                bool to_host);

// pointers.c
tla_status teamla_inspect_pointer(const teamla_runner *runner, const char *name, void *buffer, int64_t bytes,
                                  teamla_buffer_facts *facts);
tla_status teamla_find_pointers_device(const void *buffer, teamla_device *device);

// modules.c
// What teamla_run_nvrtc gives, by way of the cache on disk. The Python package uses it too.
TLA_API tla_status teamla_find_image(const char *source, const char *options, int capability, teamla_blob *image);
tla_status teamla_build_module(const teamla_runner *runner, const teamla_variant *variant, tla_type type,
                               teamla_kernel *kernel);
void teamla_unload_modules(teamla_gpu *gpu);

// nvrtc.c
// Loads NVRTC, once, after the driver. Returns null, or a sentence on why that failed.
const char *teamla_start_nvrtc(void);
int teamla_nvrtc_version(void);  // 1000 * major + 10 * minor, as the driver's
// The newest architecture, up to this capability, that NVRTC compiles for; or 0.
int teamla_nvrtc_target(int capability);
// Gives machine code if the capability is a target, and else PTX for the driver to finish. The caller frees it.
// The Python package calls it too.
tla_status teamla_run_nvrtc(const char *source, const char *options, int capability, teamla_blob *image);

#endif
