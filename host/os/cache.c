#include "cache.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// FNV-1a, with its high bits folded down so that they reach the low ones.
uint64_t teamla_hash(uint64_t hash, const void *bytes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        hash = (hash ^ ((const unsigned char *)bytes)[i] ^ UINT64_C(0xcbf29ce484222325)) * UINT64_C(0x100000001b3);
        hash ^= hash >> 32;
    }
    return hash;
}

// A file is this, and then the bytes. It goes on from the key, so it is wrong under any other name.
static uint64_t checksum_of(uint64_t key, teamla_blob blob) { return teamla_hash(key, blob.bytes, blob.count); }

static bool find_path(uint64_t key, char path[PATH_MAX]) {
    static const char *const places[][2] = {
        {"TEAMLA_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/teamla"}, {"HOME", "/.cache/teamla"}};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        const char *folder = secure_getenv(places[i][0]);
        if (folder && *folder)
            return snprintf(path, PATH_MAX, "%s%s/%016" PRIx64 ".kernel", folder, places[i][1], key) < PATH_MAX;
    }
    return false;
}

teamla_blob teamla_read_cache(uint64_t key) {
    char path[PATH_MAX];
    FILE *file = find_path(key, path) ? fopen(path, "rbe") : NULL;
    if (!file) return (teamla_blob){0};
    struct stat facts;
    uint64_t checksum = 0;
    teamla_blob blob = {0};
    // An entry is code that will run, so another user's is not believed.
    if (fstat(fileno(file), &facts) == 0 && (facts.st_uid == geteuid() || facts.st_uid == 0) &&
        facts.st_size > (off_t)sizeof checksum) {
        blob.count = (size_t)facts.st_size - sizeof checksum;
        blob.bytes = malloc(blob.count);
    }
    const bool is_sound = blob.bytes && fread(&checksum, sizeof checksum, 1, file) == 1 &&
                          fread(blob.bytes, blob.count, 1, file) == 1 && checksum == checksum_of(key, blob);
    fclose(file);
    if (is_sound) return blob;
    free(blob.bytes);
    return (teamla_blob){0};
}

static void make_folders(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

// The rename lets a reader see all of the file or none.
void teamla_write_cache(uint64_t key, teamla_blob blob) {
    char path[PATH_MAX], temporary[PATH_MAX + 8];
    if (!find_path(key, path)) return;
    make_folders(path);
    snprintf(temporary, sizeof temporary, "%s.XXXXXX", path);
    const int file = mkostemp(temporary, O_CLOEXEC);
    if (file < 0) return;
    const uint64_t checksum = checksum_of(key, blob);
    const bool is_whole = write(file, &checksum, sizeof checksum) == (ssize_t)sizeof checksum &&
                          write(file, blob.bytes, blob.count) == (ssize_t)blob.count;
    if (close(file) != 0 || !is_whole || rename(temporary, path) != 0) unlink(temporary);
}
