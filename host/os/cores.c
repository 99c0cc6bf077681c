#include "cores.h"

#include <limits.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "integers.h"

enum { MOST_PROCESSORS = 8192 };  // Linux's

// The number at this place in a short file, or 0. "max" and -1, which mean no limit, give no positive one.
static int64_t number_in(const char *folder, const char *name, int place) {
    char path[PATH_MAX], text[64] = "";
    FILE *file = snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX ? fopen(path, "re") : NULL;
    if (!file) return 0;
    char *at = fgets(text, sizeof text, file);
    fclose(file);
    int64_t number = 0;
    for (int i = 0; at && i <= place; i++) number = strtoll(at, &at, 10);
    return number;
}

// Version 2 of control groups has both numbers in one file.
static int64_t quota_in(const char *folder, int version) {
    const int64_t quota = number_in(folder, version == 2 ? "cpu.max" : "cpu.cfs_quota_us", 0);
    const int64_t period = version == 2 ? number_in(folder, "cpu.max", 1) : number_in(folder, "cpu.cfs_period_us", 0);
    return quota > 0 && period > 0 ? (quota + period - 1) / period : MOST_THREADS;
}

// Any group above ours may have a quota too. In a container, only the topmost of the folders may be there.
static int64_t quota_along(const char *mounts, const char *group, int version) {
    char folder[PATH_MAX];
    const size_t top = (size_t)snprintf(folder, sizeof folder, "%s%s", mounts, version == 2 ? "" : "/cpu");
    snprintf(folder + top, sizeof folder - top, "%s", group);
    int64_t cores = quota_in(folder, version);
    for (char *slash = strrchr(folder + top, '/'); slash; slash = strrchr(folder + top, '/')) {
        *slash = '\0';
        cores = least(cores, quota_in(folder, version));
    }
    return cores;
}

// A line is "ID:CONTROLLERS:GROUP", and version 2 names no controllers.
int64_t teamla_quota_of(const char *groups, const char *mounts) {
    FILE *file = fopen(groups, "re");
    if (!file) return MOST_THREADS;
    int64_t cores = MOST_THREADS;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        const char *group = strsep(&rest, "\n");
        if (group && !*controllers) cores = least(cores, quota_along(mounts, group, 2));
        while (group && controllers)
            if (strcmp(strsep(&controllers, ","), "cpu") == 0) cores = least(cores, quota_along(mounts, group, 1));
    }
    fclose(file);
    return cores;
}

int64_t teamla_usable_cores(void) {
    static _Atomic int64_t quota;
    if (!quota) quota = teamla_quota_of("/proc/self/cgroup", "/sys/fs/cgroup");
    cpu_set_t allowed[MOST_PROCESSORS / CPU_SETSIZE];
    return sched_getaffinity(0, sizeof allowed, allowed) == 0 ? least(CPU_COUNT_S(sizeof allowed, allowed), quota) : 1;
}

// OpenMP allows a list, whose first count is for the outermost level.
int64_t teamla_threads_in(const char *variable) {
    const char *text = getenv(variable);
    if (!text) return 0;
    char *end = NULL;
    const int64_t count = strtoll(text, &end, 10);
    end += strspn(end, " \t\r");
    return count < 0 || (*end && *end != ',') ? -1 : least(count, MOST_THREADS);
}

int64_t teamla_default_threads(void) {
    const int64_t own = teamla_threads_in("TEAMLA_NUM_THREADS"), openmps = teamla_threads_in("OMP_NUM_THREADS");
    return own > 0 ? own : openmps > 0 ? openmps : teamla_usable_cores();
}

int64_t teamla_physical_bytes(void) { return (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE); }
