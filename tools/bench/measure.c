#include "measure.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>

#include "ours.h"
#include "system.h"
#include "verify.h"

static const double seconds_a_row = 0.3;
static const double contention_margin = 1.25;  // a peer's variant that is this much slower than another drops out
enum { MIN_ROUNDS = 2, MAX_ROUNDS = 50, MEMORY_PASSES = 5, LARGEST_JACOBI = 256, LATENCY_CALLS = 1001 };

tla_context *open_device(const options *o) {
    tla_context *context = NULL;
    if (tla_open(&context, o->device) || tla_set_launch_shape(context, o->launch_shape) ||
        tla_set_team_size(context, o->team))
        errx(2, "%s", tla_last_error());
    return context;
}

tla_device_info describe_device(tla_context *context) {
    tla_device_info device = {.size = sizeof device};
    if (tla_describe(context, &device)) errx(1, "%s", tla_last_error());
    return device;
}

typedef struct {
    int count, fastest, last_run;
    reply best[MAX_VARIANTS];
} contest;

// The first round pays for whatever the peer sets up lazily, so no variant is judged by it alone.
static void run_peer_round(const bench *b, contest *c, int round) {
    for (int v = 0; v < c->count; v++) {
        if (round > 1 && c->best[v].value > contention_margin * c->best[c->fastest].value) continue;
        const reply timing = peer_time(b->peer, v, b->clock);
        if (round == 0 && isinf(timing.value)) warnx("the peer cannot run %s at this size", timing.text);
        if (round == 0 || timing.value < c->best[v].value) c->best[v] = timing;
        if (c->best[v].value < c->best[c->fastest].value) c->fastest = v;
        c->last_run = v;
    }
}

static bool peer_failed(const bench *b, const contest *c, const problem *p) {
    if (c->last_run != c->fastest) peer_time(b->peer, c->fastest, b->clock);
    return report_wrong(p, peer_description(b->peer), peer_count_wrong(b->peer));
}

static bool wants_round(const bench *b, int round, double start) {
    if (b->options->repeats) return round <= b->options->repeats;
    return round <= MIN_ROUNDS || (round <= MAX_ROUNDS && seconds_on(CLOCK_MONOTONIC) - start < seconds_a_row);
}

// Jacobi's method does ten times the arithmetic, so it gets a part of the batch, and its time is scaled up. A GPU
// needs the whole batch to be busy.
static void add_jacobi(const bench *b, const problem *p, measurement *m) {
    problem part = *p;
    const int64_t fewer = (p->batch / b->cores / 16 + 1) * b->cores;
    if (!b->resident && fewer < p->batch) part.batch = fewer;
    ours o = prepare_ours(b->context, &part, b->resident);
    o.method = TLA_EIGH_JACOBI;
    const double first = time_ours(&o, b->clock);
    m->jacobi_seconds = fmin(first, time_ours(&o, b->clock)) * (double)p->batch / (double)part.batch;
    m->failed |= ours_failed(&o);
    release_ours(&o);
}

measurement measure(const bench *b, const problem *p) {
    measurement m = {.seconds = INFINITY};
    ours o = prepare_ours(b->context, p, b->resident);
    o.method = b->options->method;
    contest c = {.count = b->peer ? peer_prepare(b->peer, p) : 0};

    // Round 0 is the warm-up, which compiles our kernels.
    double start = 0;
    for (int round = 0; o.status == TLA_OK && wants_round(b, round, start); round++) {
        m.seconds = fmin(m.seconds, time_ours(&o, b->clock));
        if (round == 0) start = seconds_on(CLOCK_MONOTONIC);
        run_peer_round(b, &c, round);
    }
    m.failed = ours_failed(&o);
    if (!m.failed && c.count && isfinite(c.best[c.fastest].value)) {
        m.failed = peer_failed(b, &c, p);
        m.peer_variant = c.best[c.fastest];
        m.peer_seconds = m.peer_variant.value;
    }
    if (b->peer) peer_release(b->peer);

    if (p->m <= TLA_LANE_MAX_N) {
        m.memory_seconds = INFINITY;
        for (int pass = 0; pass < MEMORY_PASSES; pass++)
            m.memory_seconds = fmin(m.memory_seconds, time_memory_pass(&o, b->clock));
    }
    release_ours(&o);
    if (p->work == EIGH && p->n <= LARGEST_JACOBI && b->options->method == TLA_EIGH_AUTO && !b->options->sweep)
        add_jacobi(b, p, &m);
    return m;
}

static int ascending(const void *left, const void *right) {
    const double x = *(const double *)left, y = *(const double *)right;
    return (x > y) - (x < y);
}

measurement measure_latency(const bench *b, const problem *p) {
    double seconds[LATENCY_CALLS];
    ours o = prepare_ours(b->context, p, false);
    for (int call = 0; call < LATENCY_CALLS; call++) seconds[call] = time_ours(&o, CLOCK_MONOTONIC);
    qsort(seconds, LATENCY_CALLS, sizeof *seconds, ascending);
    const measurement m = {.seconds = seconds[LATENCY_CALLS / 2], .failed = ours_failed(&o)};
    release_ours(&o);
    return m;
}
