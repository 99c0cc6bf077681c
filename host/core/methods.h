// The kinds of method that most families have. A family's own `fit` or `sequence` may build on these.
#ifndef TEAMLA_CORE_METHODS_H
#define TEAMLA_CORE_METHODS_H

#include "array.h"
#include "routine.h"

// Each takes a kernel's name, and then any more of a teamla_method's fields, from `fit` on.
#define BY_LANES(...) \
    { TLA_LAUNCH_LANE, &teamla_entry_##__VA_ARGS__, .needs_no_temporaries = true }
#define BY_TEAM(...) \
    { TLA_LAUNCH_TEAM, &teamla_entry_##__VA_ARGS__ }
#define BY_SLICES(...) \
    { TLA_LAUNCH_SHARED, &teamla_entry_##__VA_ARGS__ }
#define BY_STEPS BY_SLICES  // with a `sequence`, or `steps`

// For a solve, whose kernel takes the operands of this mask in either order.
#define BY_SLICES_OR_TEAM(kernel, mask) \
    BY_SLICES(kernel, teamla_fit_slices, .either_order = (mask)), BY_TEAM(kernel, .either_order = (mask))

enum { LANES_FROM_BATCH = 128 };  // below this, they do not repay their build

static inline int64_t entry_bytes(const teamla_problem *problem) { return element_bytes(problem->operands->type); }

// A lane for each matrix, as kernels/batch/lanes.h moves them.
teamla_fitness teamla_fit_lanes(const teamla_problem *problem, teamla_launch *launch);

// In the CPU profile, whether those are built for the problem's size.
bool teamla_has_sized_lanes(const teamla_problem *problem, const teamla_launch *launch);

// The same as teamla_fit_lanes where k may be more; and for a solve, whose lanes for one size take any such k.
teamla_fitness teamla_fit_lane_sides(const teamla_problem *problem, teamla_launch *launch);
teamla_fitness teamla_fit_lane_solves(const teamla_problem *problem, teamla_launch *launch);

// How far roomy lanes are quicker than a team: n in float and in double, and k.
typedef struct {
    int64_t n[2], k;
} teamla_reach;

// As teamla_fit_lane_solves, for a kernel whose arrays are TLA_FITTED to the problem.
teamla_fitness teamla_fit_roomy_lanes(const teamla_problem *problem, teamla_launch *launch, teamla_reach reach);

// Lanes in a kernel that is built for no size. They factor matrices of this side, and need so many entries of
// TLA_DECLARE_SCRATCH.
teamla_fitness teamla_fit_lane_scratch(const teamla_problem *problem, int64_t side, int64_t entries,
                                       teamla_launch *launch);

// In the GPU profile, a subgroup of at least `side` work-items for each matrix, as kernels/batch/gpu/subgroups.h
// describes.
teamla_fitness teamla_fit_subgroups_of(const teamla_problem *problem, int64_t side, teamla_launch *launch);
// A work-item for each of n rows, and few right-hand sides.
teamla_fitness teamla_fit_subgroups(const teamla_problem *problem, teamla_launch *launch);
// Gives each subgroup of such a launch that many entries of local memory, if the device has them.
teamla_fitness teamla_fit_subgroup_scratch(const teamla_problem *problem, int64_t entries, teamla_launch *launch);
// The same for a kernel whose work-items hold little more than their row.
teamla_fitness teamla_fit_subgroup_rows(const teamla_problem *problem, teamla_launch *launch);
// A small subgroup for each triangular solve of a large batch, as kernels/triangular/subgroup_solve.h describes.
teamla_fitness teamla_fit_subgroup_solves(const teamla_problem *problem, teamla_launch *launch);

// Halves a team whose size the user did not set, if the batch then still fills the device.
void teamla_halve_team_if_full(const teamla_problem *problem, teamla_launch *launch);

// Several work-groups for each matrix, which divide this many columns or rows among them in one launch.
teamla_fitness teamla_fit_slices_of(const teamla_problem *problem, int64_t columns, teamla_launch *launch);
// The same for a product whose sums have this many terms. launch->block becomes how many one launch may add.
teamla_fitness teamla_fit_product(const teamla_problem *problem, int64_t columns, int64_t terms, teamla_launch *launch);
// The k columns of the right-hand sides, and the m rows.
teamla_fitness teamla_fit_slices(const teamla_problem *problem, teamla_launch *launch);
teamla_fitness teamla_fit_slices_of_rows(const teamla_problem *problem, teamla_launch *launch);

// A factorisation with a launch for each step, as kernels/batch/steps.h describes.
teamla_fitness teamla_fit_steps(const teamla_problem *problem, teamla_launch *launch);
tla_status teamla_enqueue_steps(const teamla_work *work, teamla_launch launch);

// One launch of a sequence whose mode is its stage.
tla_status teamla_enqueue_stage(const teamla_work *work, teamla_launch launch, int stage, int64_t parts, int step,
                                int block);

#endif
