#include "devices.h"

#include <CL/cl_ext.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "array.h"
#include "error.h"
#include "twin.h"

enum { LARGEST_CPU_TEAM = 256 };  // a team's private memory lies on one thread's stack, which larger ones overflow
enum { MOST_PLATFORMS = 32, MOST_DEVICES = 256, CPU_PROFILE_LOCAL_BYTES = 131072, LONGEST_TEXT = 16384 };

typedef struct {
    cl_device_id ids[MOST_DEVICES + 1];  // the last is null, for the host twin
    int64_t count;
} device_list;

static tla_status list_opencl_devices(device_list *list) {
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0;
    const cl_int listed = clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count);
    if (listed == CL_PLATFORM_NOT_FOUND_KHR) return TLA_OK;
    TRY(teamla_opencl(listed, "clGetPlatformIDs"));
    for (int64_t i = 0; i < least(platform_count, MOST_PLATFORMS) && list->count < MOST_DEVICES; i++) {
        const cl_uint room = (cl_uint)(MOST_DEVICES - list->count);
        cl_uint count = 0;
        const cl_int code = clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, room, list->ids + list->count, &count);
        if (code == CL_DEVICE_NOT_FOUND) continue;
        TRY(teamla_opencl(code, "clGetDeviceIDs"));
        list->count += least(count, room);
    }
    return TLA_OK;
}

static tla_status list_devices(device_list *list) {
    // Drivers start up inside these calls, and some show no device to a second thread meanwhile.
    static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
    list->count = 0;
    pthread_mutex_lock(&starting);
    const tla_status status = list_opencl_devices(list);
    pthread_mutex_unlock(&starting);
    list->ids[list->count++] = NULL;
    return status;
}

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

static tla_status ask(cl_device_id id, cl_device_info what, size_t bytes, void *answer) {
    return OPENCL(clGetDeviceInfo, id, what, bytes, answer, NULL);
}

static tla_status examine_texts(teamla_device *device) {
    tla_device_info *info = &device->info;
    char text[LONGEST_TEXT];
    TRY(ask(info->id, CL_DEVICE_NAME, sizeof text, text));
    snprintf(info->name, sizeof info->name, "%.*s", (int)sizeof info->name - 1, text);
    device->cuts_loops = strstr(text, "llvmpipe") != NULL;
    TRY(ask(info->id, CL_DRIVER_VERSION, sizeof text, text));
    snprintf(info->driver, sizeof info->driver, "%.*s", (int)sizeof info->driver - 1, text);
    TRY(ask(info->id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &device->platform));
    TRY(OPENCL(clGetPlatformInfo, device->platform, CL_PLATFORM_NAME, sizeof text, text, NULL));
    snprintf(info->platform, sizeof info->platform, "%.*s", (int)sizeof info->platform - 1, text);
    device->is_mesa = strstr(text, "rusticl") != NULL;
    device->is_pocl = strstr(text, "Portable Computing Language") != NULL;

    TRY(ask(info->id, CL_DEVICE_EXTENSIONS, sizeof text, text));
    info->has_f64 = strstr(text, "cl_khr_fp64") != NULL;
    cl_bool watchdog = CL_FALSE;
    if (strstr(text, "cl_nv_device_attribute_query"))
        TRY(ask(info->id, CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV, sizeof watchdog, &watchdog));
    device->has_watchdog = watchdog != CL_FALSE;
    return TLA_OK;
}

static tla_status examine_limits(teamla_device *device) {
    tla_device_info *info = &device->info;
    cl_device_type type = 0;
    cl_uint units = 0;
    size_t group = 0, items[16] = {0};
    TRY(ask(info->id, CL_DEVICE_TYPE, sizeof type, &type));
    TRY(ask(info->id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units));
    TRY(ask(info->id, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof group, &group));
    TRY(ask(info->id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof items, items));
    TRY(ask(info->id, CL_DEVICE_LOCAL_MEM_SIZE, sizeof(cl_ulong), &info->local_bytes));
    TRY(ask(info->id, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof(cl_ulong), &info->global_bytes));
    TRY(ask(info->id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof(cl_ulong), &info->max_buffer_bytes));
    TRY(ask(info->id, CL_DEVICE_SINGLE_FP_CONFIG, sizeof device->f32, &device->f32));
    if (info->has_f64) TRY(ask(info->id, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof device->f64, &device->f64));

    type &= ~(cl_device_type)CL_DEVICE_TYPE_DEFAULT;  // a simulator claims to be of every type
    info->kind = TLA_DEVICE_OTHER;
    if (type == CL_DEVICE_TYPE_CPU) info->kind = TLA_DEVICE_CPU;
    if (type == CL_DEVICE_TYPE_GPU) info->kind = TLA_DEVICE_GPU;
    info->compute_units = most(units, 1);
    info->max_team_size = least((int64_t)group, (int64_t)items[0]);
    if (info->kind == TLA_DEVICE_CPU) info->max_team_size = least(info->max_team_size, LARGEST_CPU_TEAM);
    device->cpu_profile = info->kind == TLA_DEVICE_CPU && info->local_bytes >= CPU_PROFILE_LOCAL_BYTES;
    return TLA_OK;
}

tla_status teamla_examine_device(cl_device_id id, teamla_device *device) {
    *device = (teamla_device){.info = {.size = sizeof device->info, .id = id}};
    if (!id) {
        examine_twin(device);
        return TLA_OK;
    }
    TRY(examine_texts(device));
    return examine_limits(device);
}

// How well a device suits a name, or no name: the higher the better, and 0 for not at all.
static int suitability(const teamla_device *device, int64_t index, const char *name) {
    const tla_device_info *info = &device->info;
    static const int by_kind[] = {
        [TLA_DEVICE_GPU] = 4, [TLA_DEVICE_CPU] = 3, [TLA_DEVICE_OTHER] = 2, [TLA_DEVICE_HOST] = 1};
    if (!name) return device->cuts_loops ? 0 : by_kind[info->kind];
    if (strcasecmp(name, "cpu") == 0) return info->kind == TLA_DEVICE_CPU && !device->cuts_loops;
    if (strcasecmp(name, "gpu") == 0) return info->kind == TLA_DEVICE_GPU && !device->cuts_loops;
    char *end = NULL;
    const long number = strtol(name, &end, 10);
    if (*end == '\0' && number < MOST_DEVICES) return number == index;  // a larger one is a model's number
    return strcasestr(info->name, name) || strcasestr(info->platform, name) ||
           (device->is_pocl && strcasecmp(name, "pocl") == 0);
}

tla_status teamla_find_device(const char *name, teamla_device *device) {
    if (!name) name = getenv("TEAMLA_DEVICE");
    if (name && *name == '\0') name = NULL;
    if (name && strcasecmp(name, "host") == 0) return teamla_examine_device(NULL, device);
    device_list list;
    TRY(list_devices(&list));
    int best = 0;
    char known[1024] = "";
    for (int64_t i = 0; i < list.count; i++) {
        teamla_device candidate;
        TRY(teamla_examine_device(list.ids[i], &candidate));
        const int score = suitability(&candidate, i, name);
        if (score > best) *device = candidate;
        best = (int)most(best, score);
        const size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%" PRId64 " (%s)", i ? ", " : "", i, candidate.info.name);
    }
    return best ? TLA_OK : FAIL(TLA_NO_DEVICE, "no device matches \"%s\"; the devices are %s", name, known);
}

tla_status teamla_share_info(const teamla_device *device, tla_device_info *info) {
    if (!info) return REFUSE("info is NULL");
    const size_t size = info->size;
    if (size < sizeof *info) return REFUSE("info->size is %zu; set it to sizeof(tla_device_info)", size);
    *info = device->info;
    info->size = size;
    return TLA_OK;
}

static tla_status count_devices(int64_t *count) {
    if (!count) return REFUSE("count is NULL");
    device_list list;
    TRY(list_devices(&list));
    *count = list.count;
    return TLA_OK;
}

static tla_status describe_device(int64_t index, tla_device_info *info) {
    device_list list;
    TRY(list_devices(&list));
    if (index < 0 || index >= list.count)
        return FAIL(TLA_NO_DEVICE, "index is %" PRId64 ", but the devices are 0 to %" PRId64, index, list.count - 1);
    teamla_device device;
    TRY(teamla_examine_device(list.ids[index], &device));
    return teamla_share_info(&device, info);
}

tla_status tla_device_count(int64_t *count) { return teamla_blame(__func__, count_devices(count)); }

tla_status tla_describe_device(int64_t index, tla_device_info *info) {
    return teamla_blame(__func__, describe_device(index, info));
}
