// Compiled kernels on disk, in $TEAMLA_CACHE_DIR or the user's cache folder. Any number of processes may share it.
// It only saves time, so nothing here fails.
#ifndef TEAMLA_OS_CACHE_H
#define TEAMLA_OS_CACHE_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    char *bytes;
    size_t count;
} teamla_blob;

// Goes on from the hash of what came before, or from 0.
uint64_t teamla_hash(uint64_t hash, const void *bytes, size_t count);

// No bytes for an entry that is missing or damaged. The caller frees them.
teamla_blob teamla_read_cache(uint64_t key);
void teamla_write_cache(uint64_t key, teamla_blob blob);

#endif
