// Sorts the matrices of a ragged batch into groups, within which each operand has one shape and row stride.
#ifndef TEAMLA_CORE_GROUPS_H
#define TEAMLA_CORE_GROUPS_H

#include "routine.h"

typedef struct {
    int64_t *indices;  // of its matrices in the batch, ascending
    int64_t count;
    teamla_sizes sizes;  // once they are checked
} teamla_group;

struct teamla_groups {
    teamla_group *groups;  // in the order of their first matrices
    int64_t count;
    int64_t *indices;  // of all
};

// In time that grows as the batch does. Free the groups even after a failure.
tla_status teamla_find_groups(const teamla_operands *operands, teamla_groups *groups);
// The same for matrices [first, first + count) of a batch whose groups are known.
tla_status teamla_narrow_groups(const teamla_groups *all, int64_t first, int64_t count, teamla_groups *groups);
void teamla_free_groups(const teamla_groups *groups);

// A group's problem, restated, and its routine. The arrays have the group's shapes, and offset_of finds its matrices.
const teamla_routine *teamla_problem_of(const teamla_routine *routine, const teamla_operands *operands,
                                        const teamla_group *group, teamla_operands *problem);

#endif
