// What the descriptions of all solves and their gradients share.
#ifndef TEAMLA_TRIANGULAR_METHODS_H
#define TEAMLA_TRIANGULAR_METHODS_H

#include "../../host/core/run.h"
#include "routines.h"

// The flops of a solve with one triangle and with two, and of the latter's gradient.
static inline double one_triangle_flops(const teamla_sizes *s) { return volume(s->n, s->n, s->k); }
static inline double two_triangles_flops(const teamla_sizes *s) { return 2 * one_triangle_flops(s); }
static inline double solve_gradient_flops(const teamla_sizes *s) { return 2 * two_triangles_flops(s); }

// And of what looks only at a diagonal.
static inline double diagonal_flops(const teamla_sizes *s) { return (double)s->n; }

#define OF_FACTOR(matrix) \
    [GRADIENT_FACTOR] = {matrix, SHAPE(n, n), READS}, [GRADIENT_INFO] = {"f->info", SHAPE(1, 1), READS, INTEGERS}

// A solve's solution and its gradient, then the gradients of its matrix and right-hand sides.
#define OF_SOLVE(x, dx, da, db)                                                                     \
    [GRADIENT_SOLUTION] = {x, SHAPE(n, k), READS}, [GRADIENT_OF_RESULT] = {dx, SHAPE(n, k), READS}, \
    [GRADIENT_OF_MATRIX] = {da, SHAPE(n, n), UPDATES | OPTIONAL},                                   \
    [GRADIENT_OF_SIDES] = {db, SHAPE(n, k), UPDATES | OPTIONAL, IN_PLACE_OF(GRADIENT_OF_RESULT)},   \
    [GRADIENT_WORK] = WORK(teamla_solve_backward_work)
#define SOLVE_ARGUMENTS GRADIENT_SOLUTION, GRADIENT_OF_RESULT, GRADIENT_OF_MATRIX, GRADIENT_OF_SIDES

enum { MATRIX_AND_GRADIENT = 1U << GRADIENT_FACTOR | 1U << GRADIENT_OF_MATRIX };

teamla_fitness teamla_fit_substituting_lanes(const teamla_problem *problem, teamla_launch *launch);

int64_t teamla_solve_backward_work(const teamla_sizes *s);
teamla_fitness teamla_fit_gradient_lanes(const teamla_problem *problem, teamla_launch *launch);
teamla_fitness teamla_fit_gradient_team(const teamla_problem *problem, teamla_launch *launch);
teamla_fitness teamla_fit_gradient_steps(const teamla_problem *problem, teamla_launch *launch);

#endif
