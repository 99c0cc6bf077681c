// Makes the filters, launches kalman.cl, and checks it against the textbook's filter.
#ifndef EXAMPLES_KALMAN_H
#define EXAMPLES_KALMAN_H

#include <math.h>

#include "../launch.h"
#include "filters.h"

// Each filter tracks a body's position and velocity with its own time step, drag, noises and slightly skewed sensors.
static inline filters new_filters(int count, int steps) {
    const size_t n = (size_t)count;
    const filters f = {count,
                       steps,
                       zeros(n, sizeof *f.models),
                       zeros(n, sizeof *f.noises),
                       zeros(n * (size_t)steps, sizeof *f.readings),
                       zeros(n, sizeof *f.states),
                       zeros(n, sizeof *f.roots),
                       zeros(n, sizeof *f.failures)};
    for (int m = 0; m < count; m++) {
        const double dt = 0.05 + 0.1 * drand48(), kept = 1 - 0.01 * drand48();
        for (int i = 0; i < BOTH; i++) f.noises[m][i][i] = (i < SENSORS ? 0.3 : 0.02) * (1 + drand48());
        for (int axis = 0; axis < SENSORS; axis++) {
            double *position = f.models[m][SENSORS + axis], *velocity = f.models[m][2 * SENSORS + axis];
            for (int j = 0; j < STATES; j++) f.models[m][axis][j] = (j == axis) + 0.05 * drand48();
            position[axis] = 1, position[SENSORS + axis] = dt, velocity[SENSORS + axis] = kept;
            const double speed = 2 * drand48() - 1;
            for (int t = 0; t < steps; t++) f.readings[m * steps + t][axis] = speed * dt * t + drand48() - 0.5;
        }
    }
    return f;
}

static inline void free_filters(filters f) {
    free(f.models), free(f.noises), free(f.readings), free(f.states), free(f.roots), free(f.failures);
}

static inline cl_kernel load_filter(tla_context *ctx) {
    return load_kernel(ctx, "filter", (const char *[]){EXAMPLES "/kalman/kalman.cl", NULL});
}

static inline void run_filters(tla_context *ctx, cl_kernel kernel, filters f) {
    argument arguments[] = {BY_VALUE(f.count),
                            BY_VALUE(f.steps),
                            BY_BUFFER(f.models, f.count),
                            BY_BUFFER(f.noises, f.count),
                            BY_BUFFER(f.readings, f.count * f.steps),
                            BY_BUFFER(f.states, f.count),
                            BY_BUFFER(f.roots, f.count),
                            BY_BUFFER(f.failures, f.count)};
    launch_lanes(ctx, kernel, f.count, arguments, 8);
}

// The same step on the covariance P itself: the joint Gaussian of z and the next x is conditioned on each reading.
static inline void textbook_step(filters f, int m, const double *z, double x[STATES], double p[STATES][STATES]) {
    double mean[BOTH] = {0}, gp[BOTH][STATES] = {{0}}, joint[BOTH][BOTH] = {{0}};
    for (int i = 0; i < BOTH; i++)
        for (int k = 0; k < STATES; k++) {
            mean[i] += f.models[m][i][k] * x[k];
            for (int j = 0; j < STATES; j++) gp[i][j] += f.models[m][i][k] * p[k][j];
        }
    for (int i = 0; i < BOTH; i++)
        for (int j = 0; j < BOTH; j++) {
            for (int k = 0; k < STATES; k++) joint[i][j] += gp[i][k] * f.models[m][j][k];
            for (int k = 0; k < BOTH; k++) joint[i][j] += f.noises[m][k][i] * f.noises[m][k][j];
        }
    for (int k = 0; k < SENSORS; k++)
        for (int i = k + 1; i < BOTH; i++) {
            const double gain = joint[i][k] / joint[k][k];
            mean[i] += gain * (z[k] - mean[k]);
            for (int j = k + 1; j < BOTH; j++) joint[i][j] -= gain * joint[k][j];
        }
    for (int i = 0; i < STATES; i++) {
        x[i] = mean[SENSORS + i];
        for (int j = 0; j < STATES; j++) p[i][j] = joint[SENSORS + i][SENSORS + j];
    }
}

static inline void check_filters(filters f) {
    for (int m = 0; m < f.count; m++) {
        double x[STATES] = {0}, p[STATES][STATES] = {{0}};
        for (int i = 0; i < STATES; i++) p[i][i] = 1;
        for (int t = 0; t < f.steps; t++) textbook_step(f, m, f.readings[m * f.steps + t], x, p);
        require(f.failures[m] == 0, "a filter failed");
        for (int i = 0; i < STATES; i++) {
            require(fabs(f.states[m][i] - x[i]) < 1e-11, "a filter's state is wrong");
            for (int j = 0; j < STATES; j++) {
                for (int k = 0; k < STATES; k++) p[i][j] -= f.roots[m][k][i] * f.roots[m][k][j];
                require(fabs(p[i][j]) < 1e-11, "a filter's covariance is wrong");
            }
        }
    }
}

#endif
