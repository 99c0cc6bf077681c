#include "choice.h"

#include <CL/cl_ext.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "array.h"
#include "error.h"
#include "process.h"
#include "room.h"

enum { MOST_PLATFORMS = 32, MOST_DEVICES = 256 };

typedef struct {
    char text[2048];
} remarks;

__attribute__((format(printf, 2, 3))) static void remark(remarks *to, const char *format, ...) {
    const size_t used = strlen(to->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(to->text + used, sizeof to->text - used, format, arguments);  // NOLINT(clang-analyzer-valist.*)
    va_end(arguments);
}

// Whatever fails is left out, so that one broken driver hides no other.
typedef struct {
    cl_device_id ids[MOST_DEVICES + 1];  // the last is null, for the host twin
    int64_t count;
    remarks left_out;
} device_list;

static void list_platform(cl_platform_id platform, device_list *list) {
    char name[256] = "A platform";
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL);
    const cl_uint room = (cl_uint)(MOST_DEVICES - list->count);
    cl_device_id *const found = list->ids + list->count;
    cl_uint count = 0;
    const cl_int code = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, room, found, &count);
    if (code != CL_SUCCESS) {
        remark(&list->left_out, ". %s shows no device (clGetDeviceIDs gave %d)", name, code);
        if (strstr(name, POCL_PLATFORM)) remark(&list->left_out, ". " POCL_CACHE_ADVICE);
        return;
    }
    for (int64_t i = 0; i < least(count, room); i++) {
        teamla_device device;
        const teamla_outcome outcome = teamla_try_device(found[i], &device);
        if (outcome.code == CL_SUCCESS)
            list->ids[list->count++] = found[i];
        else
            remark(&list->left_out, ". A device of %s is left out (%s gave %d)", name, outcome.function, outcome.code);
    }
}

static void list_platforms(device_list *list) {
    static bool started;
    if (!started && !teamla_has_room_for_drivers()) {
        remark(&list->left_out, ". The limit on this process's memory (ulimit -v) leaves no room to start a driver");
        return;
    }
    started = true;
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    const cl_int code = clGetPlatformIDs(MOST_PLATFORMS, platforms, &count);
    if (code != CL_SUCCESS && code != CL_PLATFORM_NOT_FOUND_KHR)
        remark(&list->left_out, ". clGetPlatformIDs gave %d", code);
    for (int64_t i = 0; code == CL_SUCCESS && i < least(count, MOST_PLATFORMS) && list->count < MOST_DEVICES; i++)
        list_platform(platforms[i], list);
}

static void list_devices(device_list *list) {
    // Drivers start up inside these calls, and some show no device to a second thread meanwhile.
    static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
    *list = (device_list){.count = 0};
    if (!teamla_drivers_are_lost() && teamla_claim_drivers() == TLA_OK) {
        pthread_mutex_lock(&starting);
        list_platforms(list);
        pthread_mutex_unlock(&starting);
    }
    list->ids[list->count++] = NULL;
}

static bool is_named(const char *name, const char *word) { return name && strcasecmp(name, word) == 0; }
static bool names_a_kind(const char *name) { return !name || is_named(name, "cpu") || is_named(name, "gpu"); }

static bool matches(const teamla_device *device, int64_t index, const char *name) {
    const tla_device_info *info = &device->info;
    if (names_a_kind(name))
        return !device->cuts_loops &&
               (!name || info->kind == (is_named(name, "cpu") ? TLA_DEVICE_CPU : TLA_DEVICE_GPU));
    char *end = NULL;
    const long number = strtol(name, &end, 10);
    if (*end == '\0' && number < MOST_DEVICES) return number == index;  // a larger one is a model's number
    return strcasestr(info->name, name) || strcasestr(info->platform, name) ||
           (device->is_pocl && is_named(name, "pocl"));
}

// Vendors count compute units too differently to compare, so the size of its memory stands for a GPU's power.
static bool is_better(const teamla_device *a, const teamla_device *b) {
    static const int merit[] = {[TLA_DEVICE_GPU] = 3, [TLA_DEVICE_CPU] = 2, [TLA_DEVICE_OTHER] = 1};
    if (a->info.kind != b->info.kind) return merit[a->info.kind] > merit[b->info.kind];
    if (a->info.has_f64 != b->info.has_f64) return a->info.has_f64;
    if (a->info.kind != TLA_DEVICE_GPU) return false;
    if (a->is_integrated != b->is_integrated) return b->is_integrated;
    return a->info.global_bytes > b->info.global_bytes;
}

const char *teamla_device_name(const char *given) {
    const char *name = given ? given : getenv("TEAMLA_DEVICE");
    return name && *name ? name : NULL;
}

tla_status teamla_find_device(const char *name, teamla_device *device) {
    if (is_named(name, "host")) return teamla_examine_device(NULL, device);
    if (name) TRY(teamla_claim_drivers());
    device_list list;
    list_devices(&list);
    bool found = false;
    remarks known = {""};
    for (int64_t i = 0; i < list.count; i++) {
        teamla_device candidate;
        if (teamla_try_device(list.ids[i], &candidate).code != CL_SUCCESS) continue;
        remark(&known, "%s%" PRId64 " (%s%s)", i ? ", " : "", i, candidate.info.name,
               candidate.defect ? candidate.defect : "");
        if (candidate.defect || !matches(&candidate, i, name)) continue;
        if (!found || (names_a_kind(name) && is_better(&candidate, device))) *device = candidate;
        found = true;
    }
    if (found) return TLA_OK;
    return FAIL(TLA_NO_DEVICE, "no device matches \"%s\"; the devices are %s%s", name, known.text, list.left_out.text);
}

static tla_status count_devices(int64_t *count) {
    if (!count) return REFUSE("count is NULL");
    device_list list;
    list_devices(&list);
    *count = list.count;
    return TLA_OK;
}

static tla_status describe_device(int64_t index, tla_device_info *info) {
    device_list list;
    list_devices(&list);
    if (index < 0 || index >= list.count)
        return FAIL(TLA_NO_DEVICE, "index is %" PRId64 ", but the devices are 0 to %" PRId64 "%s", index,
                    list.count - 1, list.left_out.text);
    teamla_device device;
    TRY(teamla_examine_device(list.ids[index], &device));
    return teamla_share_info(&device, info);
}

tla_status tla_device_count(int64_t *count) {
    const teamla_visit visit = teamla_enter(__func__);
    return teamla_leave(&visit, count_devices(count));
}

tla_status tla_describe_device(int64_t index, tla_device_info *info) {
    const teamla_visit visit = teamla_enter(__func__);
    return teamla_leave(&visit, describe_device(index, info));
}
