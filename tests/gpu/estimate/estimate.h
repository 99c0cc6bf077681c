// Runs one routine on the simulator, checks its bits, and takes its counts.
#ifndef TEAMLA_ESTIMATE_H
#define TEAMLA_ESTIMATE_H

#include <stdbool.h>
#include <teamla/teamla.h>

#include "../machine/counts.h"

// A is m x n, and there are k right-hand sides.
typedef struct {
    const char *routine;
    tla_type type;
    int64_t n, m, k;
    int64_t batch, team;  // 0 to leave the choice
    tla_launch_shape shape;
} request;

typedef struct {
    int64_t batch;
    counts counts;
    double ns;  // an estimate, for each matrix, on the whole device
    double moving_ns, operations;
    bool same_bits;
} measurement;

// routines.c

enum { A, B, FACTOR, PIVOTS, TAU, X, W, V, INFO, OPERANDS };
enum { DEFINITE = 1 << OPERANDS };  // A is symmetric, with a dominant diagonal

typedef struct {
    tla_array at[OPERANDS];
} operands;

typedef tla_status host_call(tla_context *ctx, const operands *p);

typedef struct {
    const char *name;
    host_call *run;
    host_call *prepare;        // makes the factor that it takes, or NULL
    unsigned uses;             // a bit for each operand, and DEFINITE
    double cubic, per_column;  // its operations are cubic * m n^2 + per_column * m n k, for a square A
    const char *statement;     // what a user's kernel does in place of `run`, or NULL
} routine;

extern const routine routines[];  // ends with no name

// measure.c. Any failure ends the program.

request with_defaults(request r);  // for m and k
measurement measure(request r);
__attribute__((format(printf, 1, 2))) _Noreturn void give_up(const char *format, ...);

#endif
