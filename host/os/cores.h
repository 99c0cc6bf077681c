// How much of the machine this process may use.
#ifndef TEAMLA_OS_CORES_H
#define TEAMLA_OS_CORES_H

#include <stdint.h>

enum { MOST_THREADS = 1024 };

// The cores that the calling thread's affinity and the control group's quota allow.
int64_t teamla_usable_cores(void);

// The cores' worth of time that the strictest control group allows, rounded up, or MOST_THREADS. `groups` is a file
// like /proc/self/cgroup, and `mounts` a folder like /sys/fs/cgroup.
int64_t teamla_quota_of(const char *groups, const char *mounts);

// The count in an environment variable: 0 if it is unset, empty or 0, and -1 if it is no count.
int64_t teamla_threads_in(const char *variable);

// $TEAMLA_NUM_THREADS, else $OMP_NUM_THREADS, else the usable cores.
int64_t teamla_default_threads(void);

int64_t teamla_physical_bytes(void);

#endif
