// Lists CUDA's devices, and asks each what it can do.
#include <stdio.h>

#include "../../core/array.h"
#include "cuda.h"

// A run of queries, which stops at the first that fails.
typedef struct {
    int handle, code;
} inquiry;

static int ask(inquiry *q, int attribute) {
    int value = 0;
    if (q->code == CUDA_SUCCESS) q->code = teamla_cuda.cuDeviceGetAttribute(&value, attribute, q->handle);
    return value;
}

static void name_versions(tla_device_info *info) {
    const int nvrtc = teamla_nvrtc_version();
    int driver = 0;
    teamla_cuda.cuDriverGetVersion(&driver);
    snprintf(info->driver, sizeof info->driver, "%d.%d with NVRTC %d.%d", driver / 1000, driver % 1000 / 10,
             nvrtc / 1000, nvrtc % 1000 / 10);
}

// Returns the driver's code.
static int examine(int ordinal, teamla_device *device) {
    *device = (teamla_device){{.size = sizeof device->info, .platform = "CUDA", .kind = TLA_DEVICE_GPU, .has_f64 = 1},
                              &teamla_cuda_backend,
                              .ordinal = ordinal,
                              .compiles = true,
                              .claims_ieee = {true, true},
                              .lends_memory = true};
    tla_device_info *info = &device->info;
    snprintf(device->alias, sizeof device->alias, "cuda:%d", ordinal);
    name_versions(info);
    inquiry q = {0};
    size_t memory = 0;
    q.code = teamla_cuda.cuDeviceGet(&q.handle, ordinal);
    if (q.code == CUDA_SUCCESS) q.code = teamla_cuda.cuDeviceGetName(info->name, sizeof info->name - 1, q.handle);
    if (q.code == CUDA_SUCCESS) q.code = teamla_cuda.cuDeviceTotalMem(&memory, q.handle);
    info->global_bytes = info->max_buffer_bytes = (int64_t)memory;
    info->compute_units = most(ask(&q, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT), 1);
    info->max_team_size = ask(&q, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    info->local_bytes = ask(&q, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
    device->has_watchdog = ask(&q, CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT) != 0;
    device->is_integrated = ask(&q, CU_DEVICE_ATTRIBUTE_INTEGRATED) != 0;
    device->capability = 10 * ask(&q, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    device->capability += ask(&q, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    return q.code;
}

// Null, or why no device can be used.
static const char *start_libraries(int *count) {
    const char *failure = teamla_start_cuda();
    if (failure || teamla_cuda.cuDeviceGetCount(count) != CUDA_SUCCESS) *count = 0;
    return failure ? failure : teamla_start_nvrtc();
}

#define TOO_OLD "is too old for this NVRTC; set TEAMLA_NVRTC to that of CUDA 12"

void teamla_list_cuda(teamla_search *search) {
    int count = 0;
    const char *failure = start_libraries(&count);
    if (failure) teamla_remark(search, ". %s", failure);
    for (int ordinal = 0; ordinal < count && !failure; ordinal++) {
        teamla_device device;
        const int code = examine(ordinal, &device);
        if (code != CUDA_SUCCESS)
            teamla_remark(search, ". %s is left out (%s)", device.alias, teamla_cuda_meaning(code));
        else if (!teamla_nvrtc_target(device.capability))
            teamla_remark(search, ". %s " TOO_OLD, device.alias);
        else
            teamla_offer_device(search, &device);
    }
}

tla_status teamla_find_cuda_device(int ordinal, teamla_device *device) {
    int count = 0;
    const char *failure = start_libraries(&count);
    if (failure) return FAIL(TLA_NO_DEVICE, "%s", failure);
    if (ordinal < 0 || ordinal >= count)
        return FAIL(TLA_NO_DEVICE, "ordinal is %d, but CUDA's devices are 0 to %d", ordinal, count - 1);
    TRY(cuda_status(examine(ordinal, device), "a query of the device"));
    return teamla_nvrtc_target(device->capability) ? TLA_OK : FAIL(TLA_NO_DEVICE, "%s " TOO_OLD, device->alias);
}
