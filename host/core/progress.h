// Tells the caller how far a long call has come, and lets the caller end it. That happens between launches.
#ifndef TEAMLA_CORE_PROGRESS_H
#define TEAMLA_CORE_PROGRESS_H

#include "error.h"
#include "runner.h"

// Work is counted as teamla_cost_of estimates it, in nanoseconds. A launch should give each compute unit about this
// much.
#define PROGRESS_STEP 2.5e7

struct teamla_progress {
    tla_progress_callback *callback;  // or null
    void *user;
    const teamla_visit *visit;  // of the call that reports, or null
    double total, launched;
    double awaited;  // what had been launched when the device was last waited for
    double due;      // the clock's time of the next report
};

static inline bool reports_progress(const teamla_runner *runner) { return runner->progress->visit != NULL; }

// A call reports between these two, if there is a callback. It adds to `total` before its first launch.
void teamla_begin_progress(teamla_progress *progress, const teamla_visit *visit);
void teamla_end_progress(teamla_progress *progress);

// Comes before a launch that is this much of the total. Fails with TLA_INTERRUPTED if the caller has had enough.
tla_status teamla_advance(const teamla_runner *runner, double work);

#endif
