// What the descriptions of other families take from the eigensolvers'.
#ifndef TEAMLA_EIGH_METHODS_H
#define TEAMLA_EIGH_METHODS_H

#include "../../host/core/run.h"
#include "routines.h"

extern const teamla_entry teamla_entry_jacobi_step, teamla_entry_divide_step;
extern const teamla_entry teamla_entry_triplets_backward, teamla_entry_lane_triplets_backward;

// To reduce, to divide and conquer without deflation, and to transform back.
static inline double eigh_flops(const teamla_sizes *s) { return 14 * cube(s->n) / 3; }

// Some eight sweeps of n^2 / 2 rotations, each on two rows of two matrices.
static inline double jacobi_flops(const teamla_sizes *s) { return 50 * volume(s->m, s->n, least(s->m, s->n)); }

tla_status teamla_check_eigh_method(const char *name, tla_eigh_method method);
bool teamla_goes_by_jacobi(const teamla_operands *operands);
int64_t teamla_jacobi_work(const teamla_sizes *s);
int64_t teamla_tridiagonal_work(const teamla_sizes *s);

teamla_fitness teamla_fit_jacobi_lanes(const teamla_problem *problem, teamla_launch *launch);
teamla_fitness teamla_fit_subteams(const teamla_problem *problem, teamla_launch *launch);
teamla_fitness teamla_fit_jacobi_steps(const teamla_problem *problem, teamla_launch *launch);
tla_status teamla_enqueue_jacobi_steps(const teamla_work *work, teamla_launch launch);
teamla_fitness teamla_fit_divide_steps(const teamla_problem *problem, teamla_launch *launch);
tla_status teamla_enqueue_divide_steps(const teamla_work *work, teamla_launch launch);

// Of the QR iteration: those for one short launch, and those that are cut into such.
typedef struct {
    int each, usual;
} teamla_rounds;
teamla_rounds teamla_rounds_for(const teamla_work *work, int n);

// The gradients of eigh, the SVD and polar are one algorithm.

#define DA(shape) [SPECTRAL_DA] = {"da", shape, UPDATES | OPTIONAL}
// A result of the forward call, and its gradient.
#define RESULT(which, name, shape, element)             \
    [SPECTRAL_##which] = {name, shape, READS, element}, \
    [SPECTRAL_D##which] = {"d" name, shape, READS | OPTIONAL, element}

teamla_fitness teamla_fit_triplet_lanes(const teamla_problem *problem, teamla_launch *launch);
teamla_fitness teamla_fit_triplet_steps(const teamla_problem *problem, teamla_launch *launch);
tla_status teamla_enqueue_triplet_steps(const teamla_work *work, teamla_launch launch);
teamla_fitness teamla_fit_triplet_team(const teamla_problem *problem, teamla_launch *launch);

#define TRIPLET_METHODS                                                                      \
    BY_LANES(lane_triplets_backward, teamla_fit_triplet_lanes),                              \
        BY_STEPS(triplets_backward, teamla_fit_triplet_steps, teamla_enqueue_triplet_steps), \
        BY_TEAM(triplets_backward, teamla_fit_triplet_team)

#endif
