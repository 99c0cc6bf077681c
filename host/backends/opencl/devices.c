// Lists the devices of all platforms, and asks each what it can do.
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "../../core/array.h"
#include "opencl.h"

#include <CL/cl_ext.h>  // after teamla.h, which chooses the version

enum { MOST_PLATFORMS = 32, MOST_DEVICES = 64 };  // the second, of one platform
enum { LARGEST_CPU_TEAM = 256 };  // a team's private memory lies on one thread's stack, which larger ones overflow
enum { CPU_PROFILE_LOCAL_BYTES = 131072, LONGEST_TEXT = 16384 };

// What an OpenCL function gave.
typedef struct {
    cl_int code;
    const char *function;
} outcome;

// A run of queries, which stops at the first that fails.
typedef struct {
    cl_device_id id;
    teamla_driver *driver;
    outcome last;
} inquiry;

static void ask(inquiry *q, cl_device_info what, size_t bytes, void *answer) {
    if (q->last.code == CL_SUCCESS)
        q->last = (outcome){clGetDeviceInfo(q->id, what, bytes, answer, NULL), "clGetDeviceInfo"};
}

static void examine_nvidia(inquiry *q, teamla_device *device) {
    cl_bool watchdog = CL_FALSE;
    cl_uint major = 0, minor = 0;
    ask(q, CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV, sizeof watchdog, &watchdog);
    ask(q, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, sizeof major, &major);
    ask(q, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, sizeof minor, &minor);
    device->has_watchdog = watchdog != CL_FALSE;
    device->capability = (int)(10 * major + minor);
}

static void examine_texts(inquiry *q, teamla_device *device) {
    tla_device_info *info = &device->info;
    char text[LONGEST_TEXT] = "";
    ask(q, CL_DEVICE_NAME, sizeof text, text);
    snprintf(info->name, sizeof info->name, "%.*s", (int)sizeof info->name - 1, text);
    device->only_by_name = q->driver->is_llvmpipe = strstr(text, "llvmpipe") != NULL;
    device->prefers_few_groups = info->kind == TLA_DEVICE_CPU && !q->driver->is_llvmpipe;
    ask(q, CL_DRIVER_VERSION, sizeof text, text);
    snprintf(info->driver, sizeof info->driver, "%.*s", (int)sizeof info->driver - 1, text);
    ask(q, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &q->driver->platform);
    if (q->last.code == CL_SUCCESS)
        q->last = (outcome){clGetPlatformInfo(q->driver->platform, CL_PLATFORM_NAME, sizeof text, text, NULL),
                            "clGetPlatformInfo"};
    snprintf(info->platform, sizeof info->platform, "%.*s", (int)sizeof info->platform - 1, text);
    device->lacks_subgroups = q->driver->is_mesa = strstr(text, "rusticl") != NULL;
    q->driver->is_pocl = strstr(text, POCL_PLATFORM) != NULL;
    if (q->driver->is_pocl) strcpy(device->alias, "pocl");

    ask(q, CL_DEVICE_EXTENSIONS, sizeof text, text);
    info->has_f64 = strstr(text, "cl_khr_fp64") != NULL;
    // Only NVIDIA's driver tells whether it has a watchdog. Most others do, on a GPU that could drive a display.
    device->has_watchdog = info->kind == TLA_DEVICE_GPU;
    q->driver->takes_nv_options = strstr(text, "cl_nv_compiler_options") != NULL;
    if (strstr(text, "cl_nv_device_attribute_query")) examine_nvidia(q, device);
}

static void examine_arithmetic(inquiry *q, teamla_device *device) {
    const cl_device_fp_config ieee = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST;
    cl_device_fp_config f64 = 0;
    ask(q, CL_DEVICE_SINGLE_FP_CONFIG, sizeof q->driver->f32, &q->driver->f32);
    if (device->info.has_f64) ask(q, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof f64, &f64);
    device->claims_ieee[0] = (q->driver->f32 & ieee) == ieee;
    device->claims_ieee[1] = (f64 & ieee) == ieee;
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

// A query that fails sets no message, since the device may be merely left out.
static outcome try_device(cl_device_id id, teamla_device *device, teamla_driver *driver) {
    *device = (teamla_device){{.size = sizeof device->info, .id = id}, &teamla_opencl_backend, .compiles = true};
    *driver = (teamla_driver){0};
    inquiry q = {id, driver, {CL_SUCCESS}};
    examine_limits(&q, device);
    examine_texts(&q, device);
    examine_arithmetic(&q, device);
    examine_state(&q, device);
    return q.last;
}

tla_status teamla_examine_device(cl_device_id id, teamla_device *device, teamla_driver *driver) {
    const outcome result = try_device(id, device, driver);
    return teamla_status_of(result.code, result.function);
}

static void list_platform(cl_platform_id platform, teamla_search *search) {
    char name[256] = "A platform";
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL);
    cl_device_id ids[MOST_DEVICES];
    cl_uint count = 0;
    const cl_int code = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MOST_DEVICES, ids, &count);
    if (code != CL_SUCCESS) {
        teamla_remark(search, ". %s shows no device (clGetDeviceIDs gave %d)", name, code);
        if (strstr(name, POCL_PLATFORM)) teamla_remark(search, ". " POCL_CACHE_ADVICE);
        return;
    }
    for (int64_t i = 0; i < least(count, MOST_DEVICES); i++) {
        teamla_device device;
        const outcome result = try_device(ids[i], &device, &(teamla_driver){0});
        if (result.code == CL_SUCCESS)
            teamla_offer_device(search, &device);
        else
            teamla_remark(search, ". A device of %s is left out (%s gave %d)", name, result.function, result.code);
    }
}

static void list_platforms(teamla_search *search) {
    static bool started;
    if (!started && !teamla_can_start_drivers()) {
        teamla_remark(search, ". The limit on this process's memory (ulimit -v) leaves too little to start a driver");
        return;
    }
    started = true;
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    const cl_int code = clGetPlatformIDs(MOST_PLATFORMS, platforms, &count);
    if (code != CL_SUCCESS && code != CL_PLATFORM_NOT_FOUND_KHR)
        teamla_remark(search, ". clGetPlatformIDs gave %d", code);
    for (int64_t i = 0; code == CL_SUCCESS && i < least(count, MOST_PLATFORMS); i++)
        list_platform(platforms[i], search);
}

// Drivers start up inside these calls, and some show no device to a second thread meanwhile.
void teamla_list_opencl(teamla_search *search) {
    static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&starting);
    list_platforms(search);
    pthread_mutex_unlock(&starting);
}
