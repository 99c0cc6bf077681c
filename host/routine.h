// A public routine, as data. One path checks, plans and launches them all.
#ifndef TEAMLA_HOST_ROUTINE_H
#define TEAMLA_HOST_ROUTINE_H

#include "context.h"

// What a routine does with an operand.
enum {
    READS = 1,
    WRITES = 2,
    UPDATES = READS | WRITES,
    TEMPORARY = 4,  // the host layer supplies it
    OPTIONAL = 8,
    INTEGERS = 16,
    PACKED = 32,        // a column whose entries the kernel needs side by side
    EITHER_ORDER = 64,  // the kernel also reads it column-major
    APART = 128,        // the kernel cannot write it over the input that it replaces
    INDICES = INTEGERS | PACKED
};

typedef struct {
    const char *name;
    const char *shape;  // rows and columns, each one of the letters below or '1'
    unsigned role;
    unsigned replaces;  // IN_PLACE_OF the inputs that it may be
} teamla_parameter;

#define IN_PLACE_OF(arg) (1U << TLA_ARG_##arg)

// A call's sizes. Where no operand names them, m is n and k is 0.
typedef struct {
    int64_t batch, m, n, k, r;
} teamla_sizes;

typedef struct {
    teamla_parameter parameters[TLA_ARG_COUNT];
    int64_t (*work_size)(const teamla_sizes *sizes);  // elements of TLA_ARG_WORK
    bool tall;                                        // m must be at least n
    bool any_size;                                    // n may exceed TLA_MAX_N
    bool k_is_n;
    int cubic_cost;  // the work is about m n (cubic_cost n + k) operations

    // The kernels for each launch shape. The shared one runs `steps` and then `slices`, where they exist.
    teamla_entry team, lanes, steps, slices;
    int slices_mode;  // where both exist, the mode of the second
} teamla_routine;

typedef struct {
    const char *name;
    const teamla_routine *routine;
    const tla_array *arrays[TLA_ARG_COUNT];
    int mode;
    double scale;
} teamla_call;

// A call's arguments once they are checked.
typedef struct {
    tla_type type;
    teamla_sizes sizes;
    tla_array arrays[TLA_ARG_COUNT];  // tidy; the type is 0 for one that is left out
    unsigned in_place;                // a bit for each output that is the input it replaces
} teamla_operands;

// A factor's array, or NULL without a factor.
#define MEMBER(f, member) ((f) ? &(f)->member : NULL)

// The parameters and arrays that many routines have in common.
#define B_TO_X [TLA_ARG_B] = {"b", "nk", READS, 0}, [TLA_ARG_X] = {"x", "nk", WRITES, IN_PLACE_OF(B)}
#define INFO_OUT [TLA_ARG_INFO] = {"info", "11", WRITES | INTEGERS, 0}
#define FACTOR_INFO(role) [TLA_ARG_INFO] = {"f->info", "11", (role) | INTEGERS, 0}
#define LU_FACTOR(role)                                                                                              \
    [TLA_ARG_FACTOR] = {"f->a", "nn", role, IN_PLACE_OF(A)}, [TLA_ARG_LIST] = {"f->piv", "n1", (role) | INDICES, 0}, \
    FACTOR_INFO(role)
#define CHOLESKY_FACTOR(role) [TLA_ARG_FACTOR] = {"f->l", "nn", role, IN_PLACE_OF(A)}, FACTOR_INFO(role)
#define LU_ARRAYS(f) MEMBER(f, a), MEMBER(f, piv), MEMBER(f, info)
#define CHOLESKY_ARRAYS(f) MEMBER(f, l), NULL, MEMBER(f, info)

tla_status teamla_run(tla_context *ctx, teamla_call call);

#endif
