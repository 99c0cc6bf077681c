// How the host tells a launch where the matrices of a ragged batch are. Both sides compile this file.
//
// The operand TLA_SCHEDULE holds placements, lists of offsets and, from its layout's offset on, assignments. Positions
// in it are in bytes. Work-group i works through assignment i and those that follow from it.
#ifndef TEAMLA_BATCH_SCHEDULE_H
#define TEAMLA_BATCH_SCHEDULE_H

#include "job.h"

// Where a kernel finds an operand, if not where the caller has it.
enum {
    TLA_OF_SLOT = 1,  // a temporary
    TLA_STAGED = 2,   // a dense copy in the slot's part of TLA_STAGING
    TLA_MOVES_IN = 4,
    TLA_MOVES_OUT = 8,
    TLA_OF_INTEGERS = 16,
    TLA_OF_REALS = 32  // beside complex entries
};

// One operand of a group of matrices that have the same shapes.
typedef struct {
    tla_layout given, seen;  // by the caller and by the kernel
    tla_count list;          // of the matrices' offsets, or 0 if `given` tells them
    tla_count way;
} tla_placement;

// Matrices [first, end) of a group, which the kernel gets `step` at a time.
typedef struct {
    tla_count placements, first, end, step;
    tla_count operands;  // that have a placement
    tla_count next;      // the work-group's next assignment, or 0
} tla_assignment;

#endif
