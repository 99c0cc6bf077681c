// What the simulator reports about launches.
#ifndef TEAMLA_SIM_COUNTS_H
#define TEAMLA_SIM_COUNTS_H

#include <stdint.h>

// The modelled H100.
#define MULTIPROCESSORS 132
#define CYCLES_PER_NS 1.755

// What a compiled kernel takes, by ptxas's account.
typedef struct {
    int64_t registers, local_bytes, stack_bytes, spilled_bytes;
    double compile_seconds;  // of processor time, when it was first compiled
} resources;

// The bytes of the spills in one function's code.
typedef struct {
    int64_t stored, loaded;
} spills;

typedef struct {
    int64_t launches, groups;
    int64_t cycles;                          // an estimate
    int64_t instructions, f64_instructions;  // of warps, weighted by the machine instructions that each becomes
    int64_t active_lanes;                    // summed over those
    int64_t barriers;                        // of work-groups
    int64_t global_bytes, l2_bytes, dram_bytes;
    int64_t local_accesses, bank_conflicts;  // the latter are passes beyond those that an access's bytes need
    int64_t stack_accesses;

    // Over several launches: the most of each resource, and the shape of the longest launch.
    resources kernel;
    int64_t longest_cycles, longest_groups, group_size, resident_warps;
} counts;

// The driver's extension function of this name gives the sum of all launches since its last call. The first call
// switches the model on.
#define TAKE_COUNTS_NAME "clTakeCountsSIM"
typedef void take_counts_function(counts *sum);

#endif
