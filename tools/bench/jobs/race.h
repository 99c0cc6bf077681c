// Times teamla and its rivals on one job, and checks what each of them computes.
#ifndef JOBS_RACE_H
#define JOBS_RACE_H

#include <teamla/teamla.h>

enum { MOST_RUNNERS = 4 };

typedef struct {
    const char *name;
    void (*run)(void *job);
    double target;  // the least that this one's time over the first one's should be; or 0
} runner;

typedef struct {
    const char *title;
    const char *unit;  // times are printed for one of these
    double units;
    void *job;
    void (*reset)(void *job);      // restores the inputs and spoils the results, so that no runner inherits another's
    void (*check)(void *job);      // ends the process if they are wrong
    runner runners[MOST_RUNNERS];  // teamla's first
} race;

// Prints each runner's best of `repeats` times. They alternate, so that a slow spell of the machine hits them all.
void run_race(const race *r, int repeats);

// The jobs, each in a file of its name.
typedef void job_function(tla_context *ctx, int repeats);
job_function race_kalman, race_kkt, race_riccati, race_rosenbrock, race_wide_solve;

#endif
