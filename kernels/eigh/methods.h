// What the descriptions of other families take from the eigensolvers'.
#ifndef TEAMLA_EIGH_METHODS_H
#define TEAMLA_EIGH_METHODS_H

#include "../../host/core/run.h"
#include "routines.h"

tla_status teamla_check_eigh_method(const char *name, tla_eigh_method method);
bool teamla_goes_by_jacobi(const teamla_operands *operands);
int64_t teamla_jacobi_work(const teamla_sizes *s);
int64_t teamla_tridiagonal_work(const teamla_sizes *s);

tla_status teamla_enqueue_stage(const teamla_work *work, teamla_launch launch, int stage, int64_t parts, int step,
                                int block);
teamla_fitness teamla_fit_jacobi_steps(const teamla_problem *problem, teamla_launch *launch);
tla_status teamla_enqueue_jacobi_steps(const teamla_work *work, teamla_launch launch);
teamla_fitness teamla_fit_divide_steps(const teamla_problem *problem, teamla_launch *launch);
tla_status teamla_enqueue_divide_steps(const teamla_work *work, teamla_launch launch);

// The gradients of eigh, the SVD and polar are one algorithm.

#define DA(shape) [SPECTRAL_DA] = {"da", shape, UPDATES | OPTIONAL}
// A result of the forward call, and its gradient.
#define RESULT(which, name, shape) \
    [SPECTRAL_##which] = {name, shape, READS}, [SPECTRAL_D##which] = {"d" name, shape, READS | OPTIONAL}

teamla_fitness teamla_fit_triplet_lanes(const teamla_problem *problem, teamla_launch *launch);
teamla_fitness teamla_fit_triplet_steps(const teamla_problem *problem, teamla_launch *launch);
tla_status teamla_enqueue_triplet_steps(const teamla_work *work, teamla_launch launch);
teamla_fitness teamla_fit_triplet_team(const teamla_problem *problem, teamla_launch *launch);

#define BY_STEPS_OR_TEAM                                                                          \
    BY_STEPS(&triplets_backward_entry, teamla_fit_triplet_steps, teamla_enqueue_triplet_steps), { \
        TLA_LAUNCH_TEAM, &triplets_backward_entry, teamla_fit_triplet_team                        \
    }

#endif
