#include "stopwatch.h"

#include <err.h>

#include "driver.h"
#include "system.h"

// The device's interval lies within the host's. The margin is for two clocks' rates and steps.
static bool is_credible(double by_device, double by_host) { return by_device > 0 && by_device < 1.05 * by_host + 1e-3; }

stopwatch start_stopwatch(tla_context *context, bool resident, clockid_t clock) {
    if (resident && tla_finish(context)) errx(1, "%s", tla_last_error());
    const stopwatch s = {context, resident, resident && clock == CLOCK_MONOTONIC, clock, seconds_on(clock)};
    if (s.by_device) driver_of(context)->start_timer(context);
    return s;
}

double stop_stopwatch(const stopwatch *s, tla_status *status) {
    static bool warned;
    const double by_device = s->by_device ? driver_of(s->context)->stop_timer(s->context) : 0;
    if (s->resident && *status == TLA_OK) *status = tla_finish(s->context);
    const double by_host = seconds_on(s->clock) - s->start;
    if (!s->by_device || *status != TLA_OK) return by_host;
    if (is_credible(by_device, by_host)) return by_device;
    if (!warned)
        warnx("the device's timer gave %g s for a run of %g s, so the host's clock stands in", by_device, by_host);
    warned = true;
    return by_host;
}
