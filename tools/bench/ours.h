// teamla's side of the comparison, through its public API alone.
#ifndef BENCH_OURS_H
#define BENCH_OURS_H

#include <teamla/teamla.h>
#include <time.h>

#include "batch.h"
#include "options.h"

typedef struct {
    tla_context *context;
    bool resident;  // the operands are in the device's memory
    batch batch;
    void *buffers[OPERAND_COUNT], *saved[B + 1];
    void *interleaved[OPERAND_COUNT];  // if the problem asks for that
    tla_array arrays[OPERAND_COUNT];
    check_routine routine;
    teamla_sizes sizes;
    tla_array operands[MOST_PARAMETERS];  // of those, for its parameters
    tla_status status;                    // the first failure; tla_last_error has its message

    // For a ragged batch, of which `batch` holds each operand as a single matrix.
    int64_t ragged_batch;
    const tla_extent *extents[OPERAND_COUNT];
} ours;

ours prepare_ours(tla_context *context, const problem *p, bool resident);
void release_ours(ours *o);
// The two halves of prepare_ours. The first makes the inputs, and here the host holds all of them.
ours new_ours(tla_context *context, const problem *p, bool resident);
void make_ready(ours *o);
void choose_methods(ours *o, methods m);  // after that

void restore_ours(const ours *o);
void run_ours(ours *o);  // on resident operands it does not wait

// Each restores the inputs and returns the seconds of one run: of the work, or of only reading and writing its data.
double time_ours(ours *o, clockid_t clock);
double time_memory_pass(ours *o, clockid_t clock);

// Brings the results to the host, or says on standard error why a call failed.
bool fetch_results(const ours *o);
// Whether a call failed or the last run left a wrong result. It says which on standard error.
bool ours_failed(const ours *o);

// The registry's routine, with the options that match the peers' calls.
check_routine timed_routine(const char *name);

#endif
