#include "system.h"

#include <err.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

double seconds_on(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void *allocate_pages(size_t bytes) {
    void *memory = NULL;
    if (posix_memalign(&memory, 4096, bytes + 1)) errx(1, "out of memory for %zu bytes", bytes);
    return memory;
}

// The number after `label` at the start of a line. Infinity if there is none, as for a limit of "max".
static double number_after(const char *label, const char *path) {
    FILE *file = fopen(path, "re");
    if (!file) return INFINITY;
    double number = 0;
    for (char line[256]; number == 0 && fgets(line, sizeof line, file);)
        if (strncmp(line, label, strlen(label)) == 0) number = strtod(line + strlen(label), NULL);
    fclose(file);
    return number > 0 ? number : INFINITY;
}

double free_host_bytes(void) {
    const double limit = fmin(number_after("", "/sys/fs/cgroup/memory.max"),
                              number_after("", "/sys/fs/cgroup/memory/memory.limit_in_bytes"));
    return fmin(limit, 1024 * number_after("MemAvailable:", "/proc/meminfo"));
}

static cpu_set_t affinity(void) {
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores)) err(1, "sched_getaffinity");
    return cores;
}

int usable_cores(void) {
    const cpu_set_t cores = affinity();
    return CPU_COUNT(&cores);
}

void keep_to_cores(int first, int count) {
    cpu_set_t cores = affinity();
    int place = 0;
    for (size_t core = 0; core < CPU_SETSIZE; core++) {
        if (!CPU_ISSET(core, &cores)) continue;
        if (place < first || place >= first + count) CPU_CLR(core, &cores);
        place++;
    }
    if (sched_setaffinity(0, sizeof cores, &cores)) err(1, "sched_setaffinity");
}

typedef struct {
    pthread_t thread;
    part_function *function;
    const void *data;
    int64_t begin, end, result;
} part;

static void *run_part(void *argument) {
    part *p = argument;
    p->result = p->function(p->data, p->begin, p->end);
    return NULL;
}

int64_t in_parallel(int64_t count, part_function *function, const void *data) {
    const int64_t cores = usable_cores(), threads = cores < count ? cores : count;
    if (threads <= 1) return function(data, 0, count);
    part parts[CPU_SETSIZE];
    for (int64_t t = 1; t < threads; t++) {
        parts[t] =
            (part){.function = function, .data = data, .begin = count * t / threads, .end = count * (t + 1) / threads};
        if (pthread_create(&parts[t].thread, NULL, run_part, &parts[t])) errx(1, "cannot start a thread");
    }
    int64_t sum = function(data, 0, count / threads);
    for (int64_t t = 1; t < threads; t++) {
        pthread_join(parts[t].thread, NULL);
        sum += parts[t].result;
    }
    return sum;
}
