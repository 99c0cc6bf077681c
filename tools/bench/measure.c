#include "measure.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver.h"
#include "listing.h"
#include "ours.h"
#include "system.h"

static const double seconds_a_row = 0.3;
static const double contention_margin = 1.25;  // a peer's variant that is this much slower than another drops out
enum { MIN_ROUNDS = 2, MAX_ROUNDS = 50, MEMORY_PASSES = 5, LARGEST_JACOBI = 256, LATENCY_CALLS = 1001 };

static tla_context *open_named(const options *o) {
    const char *name = o->device ? o->device : getenv("TEAMLA_DEVICE");
    const bool needs_driver = o->resident || o->sweep || o->team > 1 || o->peer == NVIDIA || o->peer == HOST;
    tla_context *context = NULL, *best = NULL;
    if (tla_open(&context, (name && *name) || needs_driver ? name : "host")) errx(2, "%s", tla_last_error());
    if ((name && *name) || !tla_queue(context)) return context;
    if (tla_adopt(&best, tla_queue(context))) errx(2, "%s", tla_last_error());  // so that it runs host arrays too
    tla_close(context);
    return best;
}

tla_context *open_device(const options *o) {
    tla_context *context = open_named(o);
    const tla_device_info device = describe_device(context);
    if (is_cuda(&device)) enter_cuda_device(cuda_ordinal(&device, o->device));
    if (device.id && (o->resident || device.kind == TLA_DEVICE_GPU)) context = with_opencl_timers(context);
    if (tla_set_launch_shape(context, o->launch_shape) || tla_set_team_size(context, o->team) ||
        tla_set_threads(context, o->one_core))
        errx(2, "%s", tla_last_error());
    return context;
}

tla_device_info describe_device(tla_context *context) {
    tla_device_info device = {.size = sizeof device};
    if (tla_describe(context, &device)) errx(1, "%s", tla_last_error());
    return device;
}

// One of the peers' ways to do the work.
typedef struct {
    peer *peer;
    int variant;
    reply best;  // infinite once it has dropped out
} contender;

typedef struct {
    const problem *problem;
    contender all[MAX_PEERS * MAX_VARIANTS];
    int count;
    bool failed;  // in part
} contest;

static contest prepare_contest(const bench *b, const problem *p) {
    contest c = {p};
    for (int i = 0; i < b->peer_count; i++) {
        for (int variant = 0, count = peer_prepare(b->peers[i], p); variant < count; variant++)
            c.all[c.count++] = (contender){.peer = b->peers[i], .variant = variant};
        c.failed |= peer_is_lost(b->peers[i]);
    }
    return c;
}

// NULL if none is left.
static contender *fastest(contest *c) {
    contender *found = NULL;
    for (contender *one = c->all; one < c->all + c->count; one++)
        if (one->best.value < (found ? found->best.value : INFINITY)) found = one;
    return found;
}

// A way that ends its peer takes the others with it, so those get a new one.
static reply time_contender(const bench *b, contest *c, const contender *one) {
    if (peer_is_lost(one->peer)) peer_prepare(one->peer, c->problem);
    const reply timing = peer_time(one->peer, one->variant, b->clock);
    c->failed |= peer_is_lost(one->peer);
    if (isinf(timing.value))
        warnx("the peer cannot run %s at this size", *timing.text ? timing.text : "one of its ways");
    return timing;
}

// The first round pays for whatever a peer sets up lazily, so no variant is judged by it alone.
static void run_peer_round(const bench *b, contest *c, int round) {
    for (contender *one = c->all; one < c->all + c->count; one++) {
        if (isinf(one->best.value)) continue;
        if (round > 1 && one->best.value > contention_margin * fastest(c)->best.value) continue;
        const reply timing = time_contender(b, c, one);
        if (round == 0 || timing.value < one->best.value || isinf(timing.value)) one->best = timing;
    }
}

static bool is_right(const bench *b, contest *c, const contender *one) {
    return isfinite(time_contender(b, c, one).value) &&
           !report_wrong(c->problem, peer_description(one->peer), peer_count_wrong(one->peer)) &&
           !peer_is_lost(one->peer);
}

// Enters the time of the fastest contender whose results are right.
static void add_winner(const bench *b, contest *c, measurement *m) {
    contender *winner = fastest(c);
    for (; winner && !is_right(b, c, winner); winner = fastest(c)) {
        winner->best.value = INFINITY;
        c->failed = true;
    }
    if (!winner) return;
    const char *library = peer_description(winner->peer);
    m->peer_seconds = winner->best.value;
    m->uncompact_seconds = INFINITY;
    for (const contender *one = c->all; one < c->all + c->count; one++)
        if (!strstr(one->best.text, "_compact")) m->uncompact_seconds = fmin(m->uncompact_seconds, one->best.value);
    snprintf(m->peer_variant.text, sizeof m->peer_variant.text, "%.*s %.100s", (int)strcspn(library, " "), library,
             winner->best.text);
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
    choose_methods(&o, (methods){.eigh = "eigh_jacobi"});
    const double first = time_ours(&o, b->clock);
    m->jacobi_seconds = fmin(first, time_ours(&o, b->clock)) * (double)p->batch / (double)part.batch;
    m->failed |= ours_failed(&o);
    m->device_failed = o.status == TLA_DEVICE_ERROR;
    release_ours(&o);
}

bool times_jacobi(const options *o, const problem *p) {
    return p->work == EIGH && p->n <= LARGEST_JACOBI && !o->methods.eigh && !o->sweep && !o->scan;
}

measurement measure(const bench *b, const problem *p) {
    measurement m = {.seconds = INFINITY};
    ours o = prepare_ours(b->context, p, b->resident);
    choose_methods(&o, b->options->methods);
    contest c = prepare_contest(b, p);
    ours host = b->host ? prepare_ours(b->host, p, false) : (ours){0};
    if (b->host) {
        choose_methods(&host, b->options->methods);
        m.peer_seconds = INFINITY;
    }

    // Round 0 is the warm-up, which compiles our kernels. After round 1 the slow variants drop out.
    double start = 0;
    for (int round = 0; o.status == TLA_OK && wants_round(b, round, start); round++) {
        m.seconds = fmin(m.seconds, time_ours(&o, b->clock));
        run_peer_round(b, &c, round);
        if (b->host) m.peer_seconds = fmin(m.peer_seconds, time_ours(&host, b->clock));
        if (round <= 1) start = seconds_on(CLOCK_MONOTONIC);
    }
    m.failed = ours_failed(&o);
    m.device_failed = o.status == TLA_DEVICE_ERROR;
    if (!m.failed) add_winner(b, &c, &m);
    m.peer_failed = c.failed;
    for (int i = 0; i < b->peer_count; i++) peer_release(b->peers[i]);
    if (b->host) {
        m.failed |= ours_failed(&host);
        release_ours(&host);
    }

    if ((p->m <= TLA_LANE_MAX_N || is_banded(p->work)) && !m.failed) {
        m.memory_seconds = INFINITY;
        for (int pass = 0; pass < MEMORY_PASSES; pass++)
            m.memory_seconds = fmin(m.memory_seconds, time_memory_pass(&o, b->clock));
    }
    release_ours(&o);
    if (!m.failed && times_jacobi(b->options, p)) add_jacobi(b, p, &m);
    return m;
}

static int ascending(const void *left, const void *right) {
    const double x = *(const double *)left, y = *(const double *)right;
    return (x > y) - (x < y);
}

double sort_for_median(double *values, size_t count) {
    qsort(values, count, sizeof *values, ascending);
    return values[count / 2];
}

measurement measure_latency(const bench *b, const problem *p) {
    double seconds[LATENCY_CALLS];
    ours o = prepare_ours(b->context, p, false);
    for (int call = 0; call < LATENCY_CALLS; call++) seconds[call] = time_ours(&o, CLOCK_MONOTONIC);
    const measurement m = {.seconds = sort_for_median(seconds, LATENCY_CALLS), .failed = ours_failed(&o)};
    release_ours(&o);
    return m;
}
