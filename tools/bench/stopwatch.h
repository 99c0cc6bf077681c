// Times teamla's calls: on host arrays by a clock of the host, and on resident ones by the device's own timer.
#ifndef BENCH_STOPWATCH_H
#define BENCH_STOPWATCH_H

#include <stdbool.h>
#include <teamla/teamla.h>
#include <time.h>

typedef struct {
    tla_context *context;
    bool resident, by_device;
    clockid_t clock;
    double start;
} stopwatch;

// Waits for earlier work on the device. A clock other than CLOCK_MONOTONIC serves resident arrays too.
stopwatch start_stopwatch(tla_context *context, bool resident, clockid_t clock);
// Waits for the work since then, and returns its seconds. If that fails and `status` is TLA_OK, it gets the failure.
double stop_stopwatch(const stopwatch *s, tla_status *status);

#endif
