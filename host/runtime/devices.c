#include "devices.h"

#include <CL/cl_ext.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "array.h"
#include "entry.h"
#include "error.h"

enum { LARGEST_CPU_TEAM = 256 };  // a team's private memory lies on one thread's stack, which larger ones overflow
enum { CPU_PROFILE_LOCAL_BYTES = 131072, LONGEST_TEXT = 16384 };

static void examine_twin(teamla_device *device) {
    const int64_t memory = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    device->info = (tla_device_info){.size = sizeof device->info,
                                     .name = "host",
                                     .platform = "teamla",
                                     .kind = TLA_DEVICE_HOST,
                                     .has_f64 = 1,
                                     .compute_units = 1,
                                     .max_team_size = 1,
                                     .local_bytes = TWIN_LOCAL_BYTES,
                                     .global_bytes = memory,
                                     .max_buffer_bytes = memory};
    snprintf(device->info.driver, sizeof device->info.driver, "%s", tla_version());
    device->cpu_profile = true;
}

// A run of queries, which stops at the first that fails.
typedef struct {
    cl_device_id id;
    teamla_outcome last;
} inquiry;

static void ask(inquiry *q, cl_device_info what, size_t bytes, void *answer) {
    if (q->last.code == CL_SUCCESS)
        q->last = (teamla_outcome){clGetDeviceInfo(q->id, what, bytes, answer, NULL), "clGetDeviceInfo"};
}

static void examine_nvidia(inquiry *q, teamla_device *device) {
    cl_bool watchdog = CL_FALSE;
    cl_uint major = 0, minor = 0;
    ask(q, CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV, sizeof watchdog, &watchdog);
    ask(q, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, sizeof major, &major);
    ask(q, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, sizeof minor, &minor);
    device->has_watchdog = watchdog != CL_FALSE;
    device->nvidia_sm = (int)(10 * major + minor);
}

static void examine_texts(inquiry *q, teamla_device *device) {
    tla_device_info *info = &device->info;
    char text[LONGEST_TEXT] = "";
    ask(q, CL_DEVICE_NAME, sizeof text, text);
    snprintf(info->name, sizeof info->name, "%.*s", (int)sizeof info->name - 1, text);
    device->cuts_loops = strstr(text, "llvmpipe") != NULL;
    ask(q, CL_DRIVER_VERSION, sizeof text, text);
    snprintf(info->driver, sizeof info->driver, "%.*s", (int)sizeof info->driver - 1, text);
    ask(q, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &device->platform);
    if (q->last.code == CL_SUCCESS)
        q->last = (teamla_outcome){clGetPlatformInfo(device->platform, CL_PLATFORM_NAME, sizeof text, text, NULL),
                                   "clGetPlatformInfo"};
    snprintf(info->platform, sizeof info->platform, "%.*s", (int)sizeof info->platform - 1, text);
    device->is_mesa = strstr(text, "rusticl") != NULL;
    device->is_pocl = strstr(text, POCL_PLATFORM) != NULL;

    ask(q, CL_DEVICE_EXTENSIONS, sizeof text, text);
    info->has_f64 = strstr(text, "cl_khr_fp64") != NULL;
    // Only NVIDIA's driver tells whether it has a watchdog. Most others do, on a GPU that could drive a display.
    device->has_watchdog = info->kind == TLA_DEVICE_GPU;
    if (strstr(text, "cl_nv_device_attribute_query")) examine_nvidia(q, device);
    if (info->has_f64) ask(q, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof device->f64, &device->f64);
}

static void examine_limits(inquiry *q, teamla_device *device) {
    tla_device_info *info = &device->info;
    cl_device_type type = 0;
    cl_uint units = 0;
    size_t group = 0, items[16] = {0};
    ask(q, CL_DEVICE_TYPE, sizeof type, &type);
    ask(q, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units);
    ask(q, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof group, &group);
    ask(q, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof items, items);
    ask(q, CL_DEVICE_LOCAL_MEM_SIZE, sizeof(cl_ulong), &info->local_bytes);
    ask(q, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof(cl_ulong), &info->global_bytes);
    ask(q, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof(cl_ulong), &info->max_buffer_bytes);
    ask(q, CL_DEVICE_SINGLE_FP_CONFIG, sizeof device->f32, &device->f32);

    type &= ~(cl_device_type)CL_DEVICE_TYPE_DEFAULT;  // a simulator claims to be of every type
    info->kind = TLA_DEVICE_OTHER;
    if (type == CL_DEVICE_TYPE_CPU) info->kind = TLA_DEVICE_CPU;
    if (type == CL_DEVICE_TYPE_GPU) info->kind = TLA_DEVICE_GPU;
    info->compute_units = most(units, 1);
    info->max_team_size = least((int64_t)group, (int64_t)items[0]);
    if (info->kind == TLA_DEVICE_CPU) info->max_team_size = least(info->max_team_size, LARGEST_CPU_TEAM);
    device->cpu_profile = info->kind == TLA_DEVICE_CPU && info->local_bytes >= CPU_PROFILE_LOCAL_BYTES;
}

static void examine_state(inquiry *q, teamla_device *device) {
    cl_bool available = CL_FALSE, compiles = CL_FALSE, unified = CL_FALSE;
    ask(q, CL_DEVICE_AVAILABLE, sizeof available, &available);
    ask(q, CL_DEVICE_COMPILER_AVAILABLE, sizeof compiles, &compiles);
    if (!compiles) device->defect = ", which has no compiler";
    if (!available) device->defect = ", which is not available";
    // OpenCL 2.0 deprecated this one, so a driver may refuse it.
    if (device->info.kind == TLA_DEVICE_GPU)
        clGetDeviceInfo(q->id, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof unified, &unified, NULL);
    device->is_integrated = unified != CL_FALSE;
}

teamla_outcome teamla_try_device(cl_device_id id, teamla_device *device) {
    *device = (teamla_device){.info = {.size = sizeof device->info, .id = id}};
    if (!id) {
        examine_twin(device);
        return (teamla_outcome){CL_SUCCESS};
    }
    inquiry q = {id, {CL_SUCCESS}};
    examine_limits(&q, device);
    examine_texts(&q, device);
    examine_state(&q, device);
    return q.last;
}

tla_status teamla_examine_device(cl_device_id id, teamla_device *device) {
    const teamla_outcome outcome = teamla_try_device(id, device);
    return teamla_opencl(outcome.code, outcome.function);
}

tla_status teamla_share_info(const teamla_device *device, tla_device_info *info) {
    if (!info) return REFUSE("info is NULL");
    const size_t size = info->size;
    if (size < sizeof *info) return REFUSE("info->size is %zu; set it to sizeof(tla_device_info)", size);
    *info = device->info;
    info->size = size;
    return TLA_OK;
}
