// Runs one routine on the simulator, checks its bits, and takes its counts.
#ifndef TEAMLA_ESTIMATE_H
#define TEAMLA_ESTIMATE_H

#include <stdbool.h>
#include <teamla/teamla.h>

#include "../machine/counts.h"

// A is m x n, and there are k right-hand sides. A banded one is n x n, and has m bands or blocks of m x m.
typedef struct {
    const char *routine;
    tla_type type;
    int64_t n, m, k;
    int64_t batch, team;  // 0 to leave the choice
    tla_launch_shape shape;
    bool interleaved;
} request;

typedef struct {
    int64_t batch;
    counts counts;
    double ns;  // an estimate, for each matrix, on the whole device
    double moving_ns, operations;
    bool same_bits;
} measurement;

// The routines beside the registry's, and those that differ from its routine of the same name.
typedef struct {
    const char *name, *registered;
    const char *without;    // an optional output that is left out, or NULL
    const char *statement;  // what a user's kernel does in place of the host call, or NULL
} own_routine;

extern const own_routine own_routines[];  // ends with no name

// Any failure in these ends the program.

request with_defaults(request r);  // for m and k
measurement measure(request r);
__attribute__((format(printf, 1, 2))) _Noreturn void give_up(const char *format, ...);

#endif
