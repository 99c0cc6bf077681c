// The state of a running launch, and the parts of the machine that work on it.
#ifndef TEAMLA_SIM_MACHINE_H
#define TEAMLA_SIM_MACHINE_H

#include <string.h>

#include "launch.h"

typedef uint32_t lane_set;
#define ALL_LANES UINT32_MAX

// The first loop becomes vector instructions, so its body must not depend on another lane's.
#define EVERY_LANE(i) _Pragma("omp simd") for (int i = 0; i < WARP_SIZE; i++)
#define EACH_LANE(i, set) \
    for (lane_set i##_on = (set), i = 0; i##_on && (i = first_lane(i##_on), true); i##_on &= i##_on - 1)

static inline unsigned first_lane(lane_set set) { return (unsigned)__builtin_ctz(set); }

// Compilers vectorise a look-up here, but not a shift by the lane's number.
#define FOUR_BITS(from) 1U << (from), 2U << (from), 4U << (from), 8U << (from)
static const lanes lane_bits = {{FOUR_BITS(0), FOUR_BITS(4), FOUR_BITS(8), FOUR_BITS(12), FOUR_BITS(16), FOUR_BITS(20),
                                 FOUR_BITS(24), FOUR_BITS(28)}};

static inline uint64_t all_if(bool condition) { return -(uint64_t)condition; }

// A variable or a buffer.
typedef struct {
    const char *name;
    char *data;
    int64_t bytes;
    int64_t place;  // in local or private memory
    bool read_only, is_parameter;
    struct history *histories;  // for races.c: one for each 2^granule bytes
    int granule;
} region;

// Lanes that run together until they reach `join`.
typedef struct {
    int pc, join;
    lane_set lanes;
    const call *call;  // that began it, or NULL
} path;

enum { MOST_PATHS = 256 };

typedef struct {
    int64_t now, last_issue, stores_done;
    int64_t *ready;  // for each register
    int scheduler;
} warp_clock;

typedef enum { RUNNING, AT_BARRIER, FINISHED } warp_state;

typedef struct {
    struct machine *machine;
    struct group *group;
    int index, slot;  // in the group, and on the multiprocessor
    warp_state state;
    lane_set live;
    lanes *registers;
    const lanes *constants;
    char *private_memory;

    path paths[MOST_PATHS];
    int depth;
    // Lanes that wait at an instruction for others, which are still in paths above `meeting_depth`.
    lane_set waiting;
    int meeting_pc, meeting_depth;
    const instruction *barrier;

    uint32_t synchronised[WARP_SIZE][WARP_SIZE], all_synchronised;  // the last epoch at which lanes met
    warp_clock clock;
} warp;

typedef struct group {
    int64_t index;
    warp *warps;
    int finished, at_barrier;
    region *regions;
    char *local_memory;
    uint32_t synchronised;
} group;

typedef struct machine {
    const launch *launch;
    const instruction *code;
    region *regions[SPACES];  // each group has its own copy of the local ones
    int region_counts[SPACES];
    int64_t local_bytes, private_stride;
    lanes private_offsets;  // where each lane's part of a warp's private memory starts
    uint32_t epoch;         // counts synchronisations
    struct timing *timing;  // or NULL
    counts counts;
} machine;

// One instruction's access to one region.
typedef struct {
    const instruction *instruction;
    space space;
    region *region;
    lane_set lanes;
    int bytes;      // for each lane
    lanes offsets;  // in the region
} access;

static inline const lanes *operand_of(const warp *w, const instruction *in, int k) {
    const int number = in->operands[k];
    return number < 0 ? &w->constants[~number] : &w->registers[number];
}

static inline void set_result(warp *w, const instruction *in, int k, lane_set active, const lanes *value) {
    lanes *result = &w->registers[in->results[k]];
    EVERY_LANE (i) {
        const uint64_t kept = all_if(!(active & lane_bits.of[i]));
        result->of[i] = (result->of[i] & kept) | (value->of[i] & ~kept);
    }
}

static inline lane_set true_lanes(const lanes *predicate) {
    uint64_t set = 0;
#pragma omp simd reduction(| : set)
    for (int i = 0; i < WARP_SIZE; i++) set |= -(predicate->of[i] & 1) & lane_bits.of[i];
    return (lane_set)set;
}

// Integers of every width and sign share one code: these two masks tell them apart.
typedef struct {
    uint64_t bits, sign;
} integer_form;

static inline integer_form form_of(value_type type) {
    const uint64_t top = UINT64_C(1) << ((type.bits - 1) & 63);
    return (integer_form){top | (top - 1), type.kind == 's' ? top : 0};
}
static inline uint64_t ordered(integer_form form, uint64_t x) { return (x & form.bits) ^ form.sign; }
static inline uint64_t extended(integer_form form, uint64_t x) { return ordered(form, x) - form.sign; }

// execute.c: runs a warp until it finishes, reaches a barrier or, if it is timed, ends a basic block.
void run_warp(warp *w);
__attribute__((format(printf, 3, 4))) _Noreturn void fault(const warp *w, const instruction *in, const char *format,
                                                           ...);

// integers.c, reals.c: these compute every lane, and `result` may be an operand.
void compute_integer(const warp *w, const instruction *in, lanes *result);
void compute_real(const warp *w, const instruction *in, lanes *result);
void convert_real(const warp *w, const instruction *in, lanes *result);

// collectives.c
lane_set members_of(const warp *w, const instruction *in, lane_set active);
int partial_masks(const warp *w, const instruction *in, lane_set active);  // how many differ, or 0 for a full mask
void run_collective(warp *w, const instruction *in, lane_set active);

// memory.c: returns the cycle at which an access that starts at `start` is done.
int64_t access_memory(warp *w, const instruction *in, lane_set active, int64_t start);

// races.c
void check_races(const warp *w, const access *a);
void synchronise_group(machine *m, group *g);
void synchronise_lanes(warp *w, lane_set active, const lanes *members);

// cost.c. An instruction is issued, and later retired with the cycle at which its memory answered.
struct timing *new_timing(const launch *l, int resident);
void free_timing(struct timing *t);
int64_t issue(warp *w, const instruction *in, lane_set active);
int64_t time_access(warp *w, const access *a, int64_t start);
bool retire(warp *w, const instruction *in, lane_set active, int64_t start, int64_t answered);  // ends a block?
void restart_clock(warp *w, int64_t cycle);
void pass_barrier(warp *w, int64_t last_arrival);
int64_t start_after(int64_t last_finish);  // of the group that takes a finished one's place
int64_t total_cycles(const struct timing *t, int64_t last_finish);

#endif
