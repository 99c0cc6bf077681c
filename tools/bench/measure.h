// The measurements. A figure that does not apply is 0.
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "options.h"

enum { MAX_PEERS = 3 };

typedef struct {
    const options *options;
    tla_context *context;
    peer *peers[MAX_PEERS];  // the fastest counts
    int peer_count;
    tla_context *host;  // in their place, or NULL
    clockid_t clock;
    int cores;
    bool resident;
} bench;

// Times are the best of the runs, for the whole batch.
typedef struct {
    double seconds, peer_seconds, memory_seconds, jacobi_seconds;
    double uncompact_seconds;  // of the peers' fastest way besides MKL's compact routines
    reply peer_variant;
    bool failed;         // a call of teamla's failed or its result was wrong, and standard error says which
    bool device_failed;  // that call may have left the driver unusable
    bool peer_failed;    // one of the peers' ways ended, hung or was wrong; the others count
} measurement;

measurement measure(const bench *b, const problem *p);

// Whether `measure` also times Jacobi's method.
bool times_jacobi(const options *o, const problem *p);

// The median time of a warm call on host arrays.
measurement measure_latency(const bench *b, const problem *p);

// From opening the device to the first results, in a new process with empty driver caches and in one that follows it.
// The calling process must not have used a driver yet.
void measure_start(const options *o, const problem *p, measurement *cold, measurement *warm);

// Flops a second of nothing but independent fma chains. It is an OpenCL kernel, so the other back ends get 0.
double measure_peak(const bench *b, bool f64);

// Opens the device with the options' settings, or ends the process. Without a name it is the CPU back end, unless an
// option needs OpenCL.
tla_context *open_device(const options *o);
tla_device_info describe_device(tla_context *context);

double sort_for_median(double *values, size_t count);

#endif
