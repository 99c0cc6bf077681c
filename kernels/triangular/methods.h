// What the descriptions of all solves' gradients share.
#ifndef TEAMLA_TRIANGULAR_METHODS_H
#define TEAMLA_TRIANGULAR_METHODS_H

#include "../../host/core/run.h"
#include "routines.h"

#define OF_FACTOR(matrix) \
    [GRADIENT_FACTOR] = {matrix, "nn", READS}, [GRADIENT_INFO] = {"f->info", "11", READS | INTEGERS}

// A solve's solution and its gradient, then the gradients of its matrix and right-hand sides.
#define OF_SOLVE(x, dx, da, db)                                                            \
    [GRADIENT_SOLUTION] = {x, "nk", READS}, [GRADIENT_OF_RESULT] = {dx, "nk", READS},      \
    [GRADIENT_OF_MATRIX] = {da, "nn", UPDATES | OPTIONAL},                                 \
    [GRADIENT_OF_SIDES] = {db, "nk", UPDATES | OPTIONAL, IN_PLACE_OF(GRADIENT_OF_RESULT)}, \
    [GRADIENT_WORK] = WORK(teamla_solve_backward_work)
#define SOLVE_ARRAYS(x, dx, da, db) \
    [GRADIENT_SOLUTION] = (x), [GRADIENT_OF_RESULT] = (dx), [GRADIENT_OF_MATRIX] = (da), [GRADIENT_OF_SIDES] = (db)

enum { MATRIX_AND_GRADIENT = 1U << GRADIENT_FACTOR | 1U << GRADIENT_OF_MATRIX };

int64_t teamla_solve_backward_work(const teamla_sizes *s);
teamla_fitness teamla_fit_gradient_lanes(const teamla_problem *problem, teamla_launch *launch);
teamla_fitness teamla_fit_gradient_team(const teamla_problem *problem, teamla_launch *launch);
teamla_fitness teamla_fit_gradient_steps(const teamla_problem *problem, teamla_launch *launch);
tla_status teamla_undo_solve(const teamla_work *work, teamla_launch launch);

#endif
