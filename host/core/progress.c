#include "progress.h"

#include <math.h>

#include "../os/process.h"

static const double interval = 0.08;  // seconds; the launch that is under way adds to it

void teamla_begin_progress(teamla_progress *progress, const teamla_visit *visit) {
    if (progress->callback)
        *progress = (teamla_progress){progress->callback, progress->user, visit, .due = teamla_seconds() + interval};
}

void teamla_end_progress(teamla_progress *progress) { progress->visit = NULL; }

// The callback is the caller's code, so it gets the caller's floating-point environment.
static tla_status report(teamla_progress *progress) {
    const double done = fmin(progress->launched / progress->total, 1);
    progress->due = teamla_seconds() + interval;
    fesetenv(&progress->visit->callers);
    const int answer = progress->callback(progress->user, done);
    fesetenv(FE_DFL_ENV);
    return answer ? FAIL(TLA_INTERRUPTED, "the progress callback ended the call at %.0f%%", 100 * done) : TLA_OK;
}

tla_status teamla_advance(const teamla_runner *runner, double work) {
    teamla_progress *progress = runner->progress;
    if (!reports_progress(runner)) return TLA_OK;
    // What is in a queue can be neither counted nor taken back, so the host keeps just ahead of the device.
    if (2 * (progress->launched - progress->awaited) >= PROGRESS_STEP * (double)runner->device.info.compute_units) {
        TRY(teamla_wait(runner));
        progress->awaited = progress->launched;
    }
    if (teamla_seconds() >= progress->due) TRY(report(progress));
    progress->launched += work;
    return TLA_OK;
}
