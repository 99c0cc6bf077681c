#include "listing.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static tla_device_info listed(int64_t index) {
    tla_device_info device = {.size = sizeof device};
    if (tla_describe_device(index, &device)) errx(EXIT_FAILURE, "%s", tla_last_error());
    return device;
}

static int64_t first_cuda_index(void) {
    int64_t index = 0;
    while (listed(index).id) index++;
    return index;
}

// The index that the name gives, or 0. A number beyond the list is a model's, and so part of a name.
static int64_t index_in(const char *name) {
    int64_t count = 0;
    if (tla_device_count(&count)) errx(EXIT_FAILURE, "%s", tla_last_error());
    const bool is_ordinal = strncasecmp(name, "cuda:", 5) == 0;
    char *end = NULL;
    const int64_t index = strtol(name + (is_ordinal ? 5 : 0), &end, 10) + (is_ordinal ? first_cuda_index() : 0);
    return *end || index >= count ? 0 : index;
}

static bool are_alike(const tla_device_info *a, const tla_device_info *b) {
    return a->id == b->id && a->kind == b->kind && a->global_bytes == b->global_bytes && strcmp(a->name, b->name) == 0;
}

// Of devices that are alike, a name that gives no index chooses the first.
int64_t listed_index(const tla_device_info *opened, const char *name) {
    if (!name) name = getenv("TEAMLA_DEVICE");
    for (int64_t index = name && is_cuda(opened) ? index_in(name) : 0;; index++) {
        const tla_device_info device = listed(index);
        if (are_alike(&device, opened)) return index;
    }
}

int cuda_ordinal(const tla_device_info *opened, const char *name) {
    return (int)(listed_index(opened, name) - first_cuda_index());
}
