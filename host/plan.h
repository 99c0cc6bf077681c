// Chooses how a batch is launched. Every choice gives the same bits, so all of this is tuning.
#ifndef TEAMLA_HOST_PLAN_H
#define TEAMLA_HOST_PLAN_H

#include "routine.h"

typedef struct {
    tla_launch_shape shape;
    int64_t team_size;
    int64_t parts;       // work-groups that share a matrix
    int64_t block;       // columns for each step of a shared factorisation
    int64_t most_items;  // matrices in one launch
    int64_t most_slots;  // work-groups, or sets of `parts`, in one launch
} teamla_plan;

// `slot_bytes` is the memory that each work-group needs of its own.
teamla_plan teamla_plan_for(const tla_context *ctx, const teamla_routine *routine, const teamla_operands *operands,
                            int64_t slot_bytes);

// Matrices for each slot in a launch of `items`.
int64_t teamla_chunk_for(const teamla_plan *plan, int64_t items);

// The memory that one call should take for copies and scratch.
int64_t teamla_memory_budget(const tla_context *ctx);

#endif
