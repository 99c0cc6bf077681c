// A public routine, as data: its operands, its cost, and the methods that can run it. One path checks, plans and
// launches them all.
#ifndef TEAMLA_CORE_ROUTINE_H
#define TEAMLA_CORE_ROUTINE_H

#include "array.h"
#include "launch.h"

// What a routine does with an operand.
enum {
    READS = 1,
    WRITES = 2,
    UPDATES = READS | WRITES,
    OPTIONAL = 4,
    INTEGERS = 8,
    PACKED = 16,      // a column whose entries the kernel needs side by side
    APART = 32,       // the kernel cannot write it over the input that it replaces
    TALL = 64,        // it has at least as many rows as columns
    TEMPORARY = 128,  // the runtime supplies one for each slot
    INDICES = INTEGERS | PACKED
};

typedef struct {
    const char *name;
    const char *shape;  // rows and columns, each a letter of teamla_sizes, 'd' for min(m, n), '1' or '3'
    unsigned role;
    unsigned replaces;                           // IN_PLACE_OF the input that it may be
    int64_t (*size)(const teamla_sizes *sizes);  // the elements of a temporary that has no shape
} teamla_parameter;

#define IN_PLACE_OF(arg) .replaces = 1U << (arg)
#define WORK(elements) \
    { "the scratch", .role = TEMPORARY, .size = (elements) }

// The most operations in one launch, for one team and for the whole device. They may be infinite.
typedef struct {
    double team, launch;
} teamla_limits;

// What a method is asked to run.
typedef struct {
    const teamla_device *device;
    const teamla_operands *operands;  // the caller's, before any is repacked
    teamla_sizes sizes;
    bool cooperative;       // the GPU profile
    bool shape_is_set;      // by tla_set_launch_shape
    int64_t set_team_size;  // by tla_set_team_size, or 0
    double operations;      // for one matrix
    int64_t most_items;     // matrices in one launch
    teamla_limits limits;
} teamla_problem;

// A method that is only POSSIBLE runs when the caller has set its launch shape.
typedef enum { UNFIT, POSSIBLE, PREFERRED } teamla_fitness;

// One way to run a routine. All give the same bits.
typedef struct {
    tla_launch_shape shape;
    const teamla_entry *entry;
    // Judges the problem, and adapts a launch of `entry` by one tuned team a matrix. Without it, that one is PREFERRED.
    teamla_fitness (*fit)(const teamla_problem *problem, teamla_launch *launch);
    // Enqueues any variations on the fitted launch, in its place.
    tla_status (*sequence)(const teamla_work *work, teamla_launch launch);
    bool needs_no_temporaries;
    unsigned either_order;  // a bit for each operand that the kernel takes column-major too
} teamla_method;

enum { MOST_METHODS = 6, LOOPS_ARE_SHORT = -1 };

typedef struct teamla_routine teamla_routine;

// A routine that is two others in a row, which number their operands as it does. When the whole batch shares the
// first one's input, that runs once, and the second on its results.
typedef struct {
    const teamla_routine *first;
    int first_mode;
    const teamla_routine *second;
    int second_mode;
} teamla_stages;

struct teamla_routine {
    teamla_parameter parameters[TLA_MAX_OPERANDS];
    teamla_method methods[MOST_METHODS];  // the best first; the last is a team that suits every problem
    teamla_stages stages;
    // May restate checked operands as a problem that suits their layout or sizes. Returns its routine. Any choice by
    // shape belongs here, where each group of a ragged batch gets its own.
    const teamla_routine *(*restate)(const teamla_routine *routine, teamla_operands *operands);
    int cubic_cost;             // the work is about m n (cubic_cost n + k + 1) operations
    bool any_size;              // n may exceed TLA_MAX_N
    bool k_is_n;                // it has n right-hand sides, which no operand names
    int cols_if_loops_are_cut;  // the most on such a device; 0 for the usual, or LOOPS_ARE_SHORT for any
};

// For one matrix.
static inline double teamla_operations(const teamla_routine *routine, const teamla_sizes *s) {
    return (double)(s->m > s->r ? s->m : s->r) * (double)s->n * (double)(routine->cubic_cost * s->n + s->k + 1) + 1;
}

static inline bool has_entries_to_write(const teamla_routine *routine, const teamla_operands *operands) {
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++)
        if (routine->parameters[arg].role & WRITES && !is_empty(&operands->arrays[arg])) return true;
    return false;
}

typedef struct {
    const char *name;
    const teamla_routine *routine;
    const tla_array *arrays[TLA_MAX_OPERANDS];
    int mode;
    double scale, second_scale;
} teamla_call;

#endif
