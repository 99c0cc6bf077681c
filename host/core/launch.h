// One launch of one kernel, on arrays that the device can reach as they are.
#ifndef TEAMLA_CORE_LAUNCH_H
#define TEAMLA_CORE_LAUNCH_H

#include "runner.h"

// The column-major operands that a kernel transposes, a bit for each.
typedef struct {
    unsigned all, in, back;            // all; before the routine runs; after it
    int64_t places[TLA_MAX_OPERANDS];  // in the staging area, or TLA_WHERE_IT_LIES
    int64_t staging;                   // elements of that area for each slot
} teamla_transposes;

typedef struct teamla_groups teamla_groups;

// A call's arguments once they are checked.
typedef struct {
    tla_type type;
    teamla_sizes sizes;
    tla_array arrays[TLA_MAX_OPERANDS];  // tidy; the type is 0 for one that is left out
    unsigned in_place;                   // a bit for each output that is the input it replaces
    int mode;
    double scale, second_scale;
    const teamla_groups *groups;  // of a ragged batch, whose `sizes` are the largest; or null
    int64_t company;              // for one of those groups: the matrices of all that would share its kernel
} teamla_operands;

// What launches work on: the operands of a piece of the batch, with `chunk` matrices for each slot.
typedef struct {
    teamla_runner *runner;
    const teamla_operands *operands;
    int64_t chunk;
    double nanoseconds;  // roughly, of all these launches on one core
    double share;        // of the call's progress, for each of them
    int64_t *count;      // if not null, a launch only adds itself to this
} teamla_work;

typedef struct {
    teamla_variant kernel;
    int64_t team_size;                    // less if the kernel allows no more; kernel.fixed_team overrides it
    int64_t at_once;                      // matrices that a work-group takes together
    int64_t parts;                        // work-groups that share a matrix
    int64_t wave;                         // the most work-groups that the device gets at once; 0 for all
    int mode, step, block;                // for the kernel
    unsigned either_order;                // a bit for each operand that the kernel takes column-major too
    unsigned interleaved;                 // and for each that it takes interleaved, or with any strides
    const teamla_transposes *transposes;  // or null
} teamla_launch;

// The same work, as a kernel sees it that takes other operands.
static inline teamla_work teamla_work_on(const teamla_work *work, const teamla_operands *operands) {
    teamla_work other = *work;
    other.operands = operands;
    return other;
}

static inline tla_layout layout_of(const tla_array *a) {
    return (tla_layout){a->offset, a->batch_stride, a->row_stride, a->col_stride, (int)a->rows, (int)a->cols};
}

tla_status teamla_enqueue(const teamla_work *work, const teamla_launch *launch);
tla_status teamla_enqueue_each_step(const teamla_work *work, teamla_launch launch, int steps);

#endif
