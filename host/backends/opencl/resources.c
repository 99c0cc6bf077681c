// Looks for the address space and the disk that drivers and their compilers need.
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "opencl.h"

// In MiB, with a margin over what PoCL 3.1, PoCL 7 and Intel's runtime took.
enum { TO_START = 512, FOR_EACH_CORE = 16, FOR_FIRST_BUILD = 384, FOR_LATER_BUILD = 128, IN_CACHE = 8 };

static bool has_address_space(size_t mebibytes) {
    void *const trial = mmap(NULL, mebibytes << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return trial != MAP_FAILED && munmap(trial, mebibytes << 20) == 0;
}

bool teamla_can_start_drivers(void) {
    return has_address_space(TO_START + FOR_EACH_CORE * (size_t)sysconf(_SC_NPROCESSORS_ONLN));
}

static tla_status check_pocl_cache(void) {
    const char *own = getenv("POCL_CACHE_DIR"), *shared = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    char folder[PATH_MAX] = "/tmp/pocl";
    if (own)
        snprintf(folder, sizeof folder, "%s", own);
    else if (shared && *shared)
        snprintf(folder, sizeof folder, "%s/pocl", shared);
    else if (home)
        snprintf(folder, sizeof folder, "%s/.cache/pocl", home);
    struct statvfs disk;
    if (statvfs(folder, &disk) != 0 || disk.f_blocks == 0) return TLA_OK;  // the build will tell
    const double free_blocks = (double)(geteuid() == 0 ? disk.f_bfree : disk.f_bavail);
    if (free_blocks * (double)disk.f_frsize >= IN_CACHE << 20) return TLA_OK;
    return FAIL(TLA_BUILD_FAILED, "%s has less than %d MiB free. " POCL_CACHE_ADVICE, folder, IN_CACHE);
}

tla_status teamla_check_build_resources(const teamla_driver *driver, bool first) {
    const size_t needed = first ? FOR_FIRST_BUILD : FOR_LATER_BUILD;
    if (!has_address_space(needed))
        return FAIL(TLA_OUT_OF_MEMORY,
                    "the compiler may need %zu MiB of memory, which the process's limit (ulimit -v) does not leave",
                    needed);
    return driver->is_pocl ? check_pocl_cache() : TLA_OK;
}
