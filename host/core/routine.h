// A public routine, as data: its operands, its cost, and the methods that can run it. One path checks, plans and
// launches them all.
#ifndef TEAMLA_CORE_ROUTINE_H
#define TEAMLA_CORE_ROUTINE_H

#include "array.h"
#include "description.h"
#include "launch.h"

// An operand's rows and columns, as in SHAPE(n, k) or SHAPE(shorter, 1). A family may define more dimensions.
#define SHAPE(rows, cols) &teamla_dimension_##rows, &teamla_dimension_##cols
extern const teamla_dimension teamla_dimension_m, teamla_dimension_n, teamla_dimension_k, teamla_dimension_r;
extern const teamla_dimension teamla_dimension_1, teamla_dimension_3;
extern const teamla_dimension teamla_dimension_shorter;  // min(m, n)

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
    int steps;  // or else it is repeated for so many steps, if more than one
    struct {
        const teamla_entry *entry;
        int mode;
    } then;  // a last launch of another kernel, such as the solve after a factorisation's steps
    bool needs_no_temporaries;
    // For a routine whose WORK has no size of its own: the elements of a slot's.
    int64_t (*scratch)(const teamla_operands *operands, const teamla_launch *launch);
    unsigned either_order;  // a bit for each operand that the kernel takes column-major too
} teamla_method;

enum { MOST_METHODS = 6 };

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
    teamla_parameter parameters[TLA_MAX_OPERANDS];  // by the numbers that its kernels know them by
    int arguments[MOST_ARGUMENTS];                  // those numbers in the order of the public function's arguments
    teamla_method methods[MOST_METHODS];            // the best first; the last is a team that suits every problem
    teamla_stages stages;
    // May restate checked operands as a problem that suits their layout or sizes. Returns its routine. Any choice by
    // shape belongs here, where each group of a ragged batch gets its own.
    const teamla_routine *(*restate)(const teamla_routine *routine, teamla_operands *operands);
    double (*flops)(const teamla_sizes *sizes);  // for one matrix; null for one that only moves entries
    int slowness;  // how many times longer than a large product's its flops take, if they do. Stages have their own
    int row_operations;    // the time that each of n rows takes beside its flops, in those of a large product
    bool any_size;         // n may exceed TLA_MAX_N
    const char *stated_m;  // if the call states m and r, what its arguments call m
    // For one that does not take all sizes: the nearest that it does, and the rule in words.
    teamla_sizes (*conformed)(teamla_sizes sizes);
    const char *rule;
};

// For counts of flops, which may overflow an integer.
static inline double volume(int64_t a, int64_t b, int64_t c) { return (double)a * (double)b * (double)c; }
static inline double cube(int64_t n) { return volume(n, n, n); }

// What one matrix costs, roughly.
typedef struct {
    double operations;   // as long as so many flops of a large product
    double nanoseconds;  // on one core, with the time to move its entries
} teamla_cost;

enum { OPERATIONS_A_NANOSECOND = 50, ENTRIES_A_NANOSECOND = 2 };

teamla_cost teamla_cost_of(const teamla_routine *routine, const teamla_operands *operands);

// One matrix for this parameter, with no memory yet.
tla_array teamla_matrix_for(const teamla_parameter *parameter, const teamla_operands *operands);

// The same for a temporary, as a method's launch needs it.
tla_array teamla_temporary_for(const teamla_parameter *parameter, const teamla_operands *operands,
                               const teamla_method *method, const teamla_launch *launch);

static inline bool needs_temporary(const teamla_runner *runner, const teamla_parameter *parameter) {
    return parameter->role & TEMPORARY && !(parameter->role & CPU_PROFILE && is_cooperative(runner));
}

static inline bool has_entries_to_write(const teamla_routine *routine, const teamla_operands *operands) {
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++)
        if (routine->parameters[arg].role & WRITES && !is_empty(&operands->arrays[arg])) return true;
    return false;
}

// Each family's routines.c ends with a table of these, teamla_<family>_routines, whose last has no name.
typedef struct {
    const char *name;  // of a function in teamla.h
    const teamla_routine *routine;
} teamla_public_routine;

typedef struct {
    const char *name;
    const teamla_routine *routine;
    const tla_array *arrays[MOST_ARGUMENTS];  // in the order of routine->arguments
    int mode;
    double scale, second_scale;
    teamla_sizes stated;
} teamla_call;

#endif
