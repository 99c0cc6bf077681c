// The command line.
#ifndef BENCH_OPTIONS_H
#define BENCH_OPTIONS_H

#include <teamla/teamla.h>

#include "peer.h"

// The work that can be named: the routines, and these.
enum { LATENCY = WORK_COUNT, START, RAGGED, BACKWARD, FUNCTIONS, SELECTION_COUNT };

enum { MAX_JOBS = 256 };

// The registry's routines for them, or NULL for the library's choice.
typedef struct {
    const char *eigh, *svd;
} methods;

typedef struct {
    bool selected[SELECTION_COUNT];
    bool named;  // the selection is the user's own
    bool f64, f32, is_complex, row_major, column_major, interleaved;
    const char *sizes;        // NULL: the table's
    const char *widths;       // likewise
    bool dominant, pivoting;  // a band solve's matrices; neither: the table's
    int rhs;                  // 0: the table's
    int batch;                // 0: the table's
    int repeats;              // 0: as many as the time for a row holds
    int jobs;                 // 0: compile each kernel when it is first needed
    int scan;                 // the seed; 0: no scan
    int draws;
    int compile_seconds;  // 0: no limit
    int megabytes;        // 0: what is free
    bool small, large;    // which rows are kept
    const char *device, *peer_core, *save, *estimates;
    int64_t team;
    tla_launch_shape launch_shape;
    methods methods;
    peer_kind peer;  // PEER_KIND_COUNT: by the kind of device
    bool one_core, resident, sweep, csv, keep_going;
} options;

// Ends the process after --help, and with status 2 on bad usage.
options parse_options(int argc, char **argv);

bool selects_bands(const options *o);

// Reads one "N" or "MxN" of a list with commas, and moves past it. False at the list's end.
bool next_size(const char **list, shape *size);

#endif
