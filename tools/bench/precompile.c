// Fills the driver's cache from several processes.
#include <err.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "modes.h"
#include "ours.h"
#include "system.h"

// Larger sizes and batches than these take the same kernels.
enum { LARGEST_N = 256, MATRICES_A_UNIT = 4, SMALL_MATRICES_A_UNIT = 16 };

static problem cut_down(problem p, const tla_device_info *device) {
    if (is_banded(p.work)) return p;  // their methods go by the length
    if (p.n > LARGEST_N) p.m = p.n = LARGEST_N;
    if (p.k > LARGEST_N) p.k = LARGEST_N;
    const int64_t filling = (p.m <= LARGEST_N / 2 ? SMALL_MATRICES_A_UNIT : MATRICES_A_UNIT) * device->compute_units;
    const int64_t enough = p.m > TLA_LANE_MAX_N ? filling : usual_batch(&p, 1);
    if (p.batch > enough) p.batch = enough;
    return p;
}

static void call_once(tla_context *context, const options *o, const tla_device_info *device, problem whole) {
    const problem p = cut_down(whole, device);
    ours side = prepare_ours(context, &p, device->kind != TLA_DEVICE_HOST);
    choose_methods(&side, o->methods);
    run_ours(&side);
    if (times_jacobi(o, &p)) {
        restore_ours(&side);
        choose_methods(&side, (methods){.eigh = "eigh_jacobi"});
        run_ours(&side);
    }
    tla_finish(context);
    release_ours(&side);
}

static bool is_before(double deadline) { return seconds_on(CLOCK_MONOTONIC) < deadline; }

// The jobs share out the rows, or a sweep's settings.
static void do_job(const options *o, int job) {
    const double deadline = seconds_on(CLOCK_MONOTONIC) + (o->compile_seconds ? (double)o->compile_seconds : INFINITY);
    tla_context *context = open_device(o);
    const tla_device_info device = describe_device(context);
    const row_list list = select_rows(o, &device, device.kind != TLA_DEVICE_GPU);
    for (size_t i = (size_t)job; i < list.count && !o->sweep && is_before(deadline); i += (size_t)o->jobs)
        call_once(context, o, &device, list.rows[i].problem);
    tla_close(context);

    const setting *settings = sweep_settings(o, &device);
    for (int s = 0; o->sweep && settings[s].defines && is_before(deadline); s++) {
        if (s % o->jobs != job) continue;
        context = open_with_setting(o, &settings[s]);
        for (size_t i = 0; context && i < list.count; i++) call_once(context, o, &device, list.rows[i].problem);
        tla_close(context);
    }
    free(list.rows);
}

void precompile(const options *o) {
    pid_t children[MAX_JOBS];  // a shell may have left this process others
    for (int job = 0; job < o->jobs; job++) {
        const pid_t child = children[job] = fork();
        if (child < 0) err(1, "fork");
        if (child > 0) continue;
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        // Whatever fails here fails again, and is reported, when it is measured.
        if (freopen("/dev/null", "w", stderr)) do_job(o, job);
        _exit(0);
    }
    for (int job = 0; job < o->jobs; job++) waitpid(children[job], NULL, 0);
}
