#include "choice.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "../os/process.h"
#include "error.h"

enum { MOST_DEVICES = 256, LONGEST_REMARKS = 2048, NO_INDEX = -1 };

struct teamla_search {
    const char *name;  // of the device that is wanted, or null for the best
    int64_t index;     // of one that is wanted in whatever state, or NO_INDEX
    int64_t count;
    bool found;
    teamla_device device;
    char known[LONGEST_REMARKS], left_out[LONGEST_REMARKS];
};

tla_status teamla_claim_drivers(void) {
    if (teamla_drivers_are_lost())
        return FAIL(TLA_UNSUPPORTED,
                    "this process was forked after a driver had started, and none survives that. Open the device "
                    "\"host\", fork before the first use of OpenCL, or start a new program (in Python's "
                    "multiprocessing, by \"spawn\")");
    teamla_note_drivers();
    return TLA_OK;
}

void teamla_remark(teamla_search *search, const char *format, ...) {
    const size_t used = strlen(search->left_out);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(search->left_out + used, LONGEST_REMARKS - used, format, arguments);  // NOLINT(clang-analyzer-valist.*)
    va_end(arguments);
}

static bool is_named(const char *name, const char *word) { return name && word && strcasecmp(name, word) == 0; }
static bool names_a_kind(const char *name) { return !name || is_named(name, "cpu") || is_named(name, "gpu"); }

static bool matches(const teamla_device *device, int64_t index, const char *name) {
    const tla_device_info *info = &device->info;
    if (names_a_kind(name))
        return !device->only_by_name &&
               (!name || info->kind == (is_named(name, "cpu") ? TLA_DEVICE_CPU : TLA_DEVICE_GPU));
    char *end = NULL;
    const long number = strtol(name, &end, 10);
    if (*end == '\0' && number < MOST_DEVICES) return number == index;  // a larger one is a model's number
    return strcasestr(info->name, name) || strcasestr(info->platform, name) || is_named(name, device->alias);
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

static bool is_wanted(const teamla_search *search, const teamla_device *device) {
    if (search->index != NO_INDEX) return search->count == search->index;
    if (device->defect || !matches(device, search->count, search->name)) return false;
    return !search->found || (names_a_kind(search->name) && is_better(device, &search->device));
}

void teamla_offer_device(teamla_search *search, const teamla_device *device) {
    const size_t used = strlen(search->known);
    snprintf(search->known + used, LONGEST_REMARKS - used, "%s%" PRId64 " (%s%s)", used ? ", " : "", search->count,
             device->info.name, device->defect ? device->defect : "");
    if (is_wanted(search, device)) {
        search->device = *device;
        search->found = true;
    }
    search->count++;
}

static bool is_called_by(const teamla_backend *backend, const char *name) {
    const size_t length = backend->own_name ? strlen(backend->own_name) : 0;
    return name && length && strncasecmp(name, backend->own_name, length) == 0 &&
           (name[length] == '\0' || name[length] == ':');
}

// No driver starts for a search that it cannot serve.
static bool may_serve(const teamla_backend *backend, const teamla_search *search) {
    if (search->index != NO_INDEX) return true;
    for (const teamla_backend *const *other = teamla_backends; *other; other++)
        if (is_called_by(*other, search->name)) return *other == backend;
    return !backend->own_name || (search->name && !search->found && !is_named(search->name, "cpu"));
}

static void list_devices(teamla_search *search, bool with_drivers) {
    with_drivers = with_drivers && !teamla_drivers_are_lost() && teamla_claim_drivers() == TLA_OK;
    for (const teamla_backend *const *backend = teamla_backends; *backend; backend++)
        if ((with_drivers || !(*backend)->has_driver) && may_serve(*backend, search)) (*backend)->list(search);
}

tla_status teamla_find_device(const char *name, teamla_device *device) {
    const bool needs_drivers = !is_named(name, "host");
    if (name && needs_drivers) TRY(teamla_claim_drivers());
    teamla_search search = {name, NO_INDEX};
    list_devices(&search, needs_drivers);
    *device = search.device;
    if (search.found) return TLA_OK;
    return FAIL(TLA_NO_DEVICE, "no device matches \"%s\"%s%s%s", name, search.count ? "; the devices are " : "",
                search.known, search.left_out);
}

tla_status teamla_find_owner(const tla_array *a, teamla_device *device) {
    TRY(teamla_claim_drivers());
    const teamla_backend *const *backend = teamla_backends;
    while (*backend && !(*backend)->find_owner) backend++;
    return *backend ? (*backend)->find_owner(a->buffer, device) : FAIL(TLA_NO_DEVICE, "no back end takes CUDA arrays");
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
    teamla_search search = {NULL, MOST_DEVICES};
    list_devices(&search, true);
    *count = search.count;
    return TLA_OK;
}

static tla_status describe_device(int64_t index, tla_device_info *info) {
    teamla_search search = {NULL, index};
    list_devices(&search, true);
    if (index >= 0 && search.found) return teamla_share_info(&search.device, info);
    return FAIL(TLA_NO_DEVICE, "index is %" PRId64 ", but the devices are 0 to %" PRId64 "%s", index, search.count - 1,
                search.left_out);
}

tla_status tla_device_count(int64_t *count) {
    const teamla_visit visit = teamla_enter(__func__);
    return teamla_leave(&visit, count_devices(count));
}

tla_status tla_describe_device(int64_t index, tla_device_info *info) {
    const teamla_visit visit = teamla_enter(__func__);
    return teamla_leave(&visit, describe_device(index, info));
}
