// Works on the primary context and the legacy default stream, as a context that tla_open makes does.
#include "driver.h"

#include <err.h>

#include "../../host/backends/cuda/driver.h"
#include "../../host/os/library.h"

// Those that the library itself has no use for.
#define MORE_CALLS(CALL)                                                                   \
    CALL(cuDeviceGetUuid, _v2, (uuid * id, int device))                                    \
    CALL(cuMemGetInfo, _v2, (size_t * unused, size_t * total))                             \
    CALL(cuMemcpyDtoDAsync, _v2, (void *to, const void *from, size_t bytes, void *stream)) \
    CALL(cuEventCreate, , (void **event, unsigned flags))                                  \
    CALL(cuEventRecord, , (void *event, void *stream))                                     \
    CALL(cuEventSynchronize, , (void *event))                                              \
    CALL(cuEventElapsedTime, , (float *milliseconds, void *start, void *end))

typedef struct {
    MORE_CALLS(TEAMLA_CUDA_MEMBER)
} more_calls;

#define IMPORT(name, ending, parameters) {#name #ending, offsetof(more_calls, name)},

static more_calls more;
static int device;
static void *timer_start, *timer_end;

static void must(int code, const char *action) {
    if (code != CUDA_SUCCESS) errx(1, "cannot %s: CUDA error %d (%s)", action, code, teamla_cuda_meaning(code));
}

// A process of the benchmark uses one device, and keeps its context to the end.
void enter_cuda_device(int ordinal) {
    static const teamla_import imports[] = {MORE_CALLS(IMPORT){NULL, 0}};
    if (timer_start) return;
    const char *failure = teamla_start_cuda();
    const teamla_absence absence = teamla_load_library("libcuda.so.1", imports, &more);
    if (failure || *absence.text) errx(1, "%s", failure ? failure : absence.text);
    void *context = NULL;
    must(teamla_cuda.cuDeviceGet(&device, ordinal), "find the device");
    must(teamla_cuda.cuDevicePrimaryCtxRetain(&context, device), "start the device");
    must(teamla_cuda.cuCtxPushCurrent(context), "start the device");
    must(more.cuEventCreate(&timer_start, 0), "create a timer");
    must(more.cuEventCreate(&timer_end, 0), "create a timer");
}

static void *allocate_memory(tla_context *context, size_t bytes) {
    (void)context;
    void *memory = NULL;
    must(teamla_cuda.cuMemAlloc(&memory, bytes), "put the batch on the device");
    return memory;
}

static void release_memory(void *memory) { teamla_cuda.cuMemFree(memory); }

static tla_array array_in_memory(void *memory, tla_type type, int64_t count, int64_t rows, int64_t cols) {
    return tla_cuda_array(memory, type, count, rows, cols);
}

static void write_part(tla_context *context, void *memory, size_t bytes, const void *from) {
    (void)context;
    must(teamla_cuda.cuMemcpyHtoDAsync(memory, from, bytes, NULL), "put the batch on the device");
    must(teamla_cuda.cuStreamSynchronize(NULL), "put the batch on the device");
}

static void read_part(tla_context *context, void *memory, size_t offset, size_t bytes, void *to) {
    (void)context;
    must(teamla_cuda.cuMemcpyDtoHAsync(to, (char *)memory + offset, bytes, NULL), "read the results");
    must(teamla_cuda.cuStreamSynchronize(NULL), "read the results");
}

static void copy_part(tla_context *context, void *from, void *to, size_t to_offset, size_t bytes) {
    (void)context;
    must(more.cuMemcpyDtoDAsync((char *)to + to_offset, from, bytes, NULL), "copy inputs");
}

static void start_timer(tla_context *context) {
    (void)context;
    must(more.cuEventRecord(timer_start, NULL), "start the timer");
}

// A kernel's failure shows here first, but is left for tla_finish to report.
static double stop_timer(tla_context *context) {
    (void)context;
    float milliseconds = 0;
    const bool failed = more.cuEventRecord(timer_end, NULL) || more.cuEventSynchronize(timer_end) ||
                        more.cuEventElapsedTime(&milliseconds, timer_start, timer_end);
    return failed ? 0 : 1e-3 * milliseconds;
}

static double free_bytes(tla_context *context) {
    (void)context;
    size_t unused = 0, total = 0;
    must(more.cuMemGetInfo(&unused, &total), "find the free memory");
    return (double)unused;
}

static uuid identify(tla_context *context) {
    (void)context;
    uuid id = {{0}};
    must(more.cuDeviceGetUuid(&id, device), "identify the device");
    return id;
}

const driver cuda_driver = {allocate_memory, release_memory, array_in_memory, write_part, read_part,
                            copy_part,       start_timer,    stop_timer,      free_bytes, identify};
