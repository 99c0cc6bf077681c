// What a new process waits for its first results.
#include <err.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "measure.h"
#include "ours.h"
#include "system.h"

static measurement first_call(const options *o, const problem *p) {
    const double start = seconds_on(CLOCK_MONOTONIC);
    tla_context *context = open_device(o);
    const double opening = seconds_on(CLOCK_MONOTONIC) - start;
    ours side = prepare_ours(context, p, false);
    measurement m = {.seconds = opening + time_ours(&side, CLOCK_MONOTONIC)};
    m.failed = ours_failed(&side);
    release_ours(&side);
    tla_close(context);
    return m;
}

static measurement first_call_in_child(const options *o, const problem *p, const char *cache) {
    measurement m;
    int ends[2];
    if (pipe(ends)) err(1, "pipe");
    const pid_t child = fork();
    if (child < 0) err(1, "fork");
    if (child == 0) {
        setenv("POCL_CACHE_DIR", cache, 1);
        setenv("CUDA_CACHE_PATH", cache, 1);
        setenv("TEAMLA_CACHE_DIR", cache, 1);
        m = first_call(o, p);
        _exit(write(ends[1], &m, sizeof m) != sizeof m);
    }
    close(ends[1]);
    if (read(ends[0], &m, sizeof m) != sizeof m) m = (measurement){.failed = true};
    close(ends[0]);
    waitpid(child, NULL, 0);
    return m;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void measure_start(const options *o, const problem *p, measurement *cold, measurement *warm) {
    char cache[] = P_tmpdir "/teamla-bench-XXXXXX";
    if (!mkdtemp(cache)) err(1, "%s", cache);
    *cold = first_call_in_child(o, p, cache);
    *warm = cold->failed ? *cold : first_call_in_child(o, p, cache);
    if (nftw(cache, remove_entry, 16, FTW_DEPTH | FTW_PHYS)) warn("%s", cache);
}
