// Makes the cells, launches rosenbrock.cl, and checks it against an explicit method.
#ifndef EXAMPLES_ROSENBROCK_H
#define EXAMPLES_ROSENBROCK_H

#include <math.h>

#include "../launch.h"
#include "cells.h"

// Each cell has its own rate, and starts with single molecules alone.
static inline cells new_cells(int count) {
    const size_t n = (size_t)count;
    const cells c = {count,
                     0.5,
                     1e-4,
                     zeros(n, sizeof *c.rates),
                     zeros(n, sizeof *c.starts),
                     zeros(n, sizeof *c.ends),
                     zeros(n, sizeof *c.steps)};
    for (int m = 0; m < count; m++) c.rates[m] = 200 + 200 * drand48(), c.starts[m][0] = 1 + drand48();
    return c;
}

static inline void free_cells(cells c) { free(c.rates), free(c.starts), free(c.ends), free(c.steps); }

static inline cl_kernel load_integrator(tla_context *ctx) {
    const char *const files[] = {EXAMPLES "/rosenbrock/rosenbrock.cl", EXAMPLES "/rosenbrock/clusters.h", NULL};
    return load_kernel(ctx, "integrate", files);
}

static inline void integrate_cells(tla_context *ctx, cl_kernel kernel, cells c) {
    argument arguments[] = {BY_VALUE(c.count),           BY_VALUE(c.duration),         BY_VALUE(c.tolerance),
                            BY_BUFFER(c.rates, c.count), BY_BUFFER(c.starts, c.count), BY_BUFFER(c.ends, c.count),
                            BY_BUFFER(c.steps, c.count)};
    launch_lanes(ctx, kernel, c.count, arguments, 7);
}

// The midpoint rule needs steps shorter than the fastest reaction, and is then much the more accurate.
static inline void check_cells(cells c) {
    enum { STEPS = 5000 };
    const double h = c.duration / STEPS;
    for (int m = 0; m < c.count; m++) {
        double y[SPECIES], middle[SPECIES], slope[SPECIES];
        for (int i = 0; i < SPECIES; i++) y[i] = c.starts[m][i];
        for (int step = 0; step < STEPS; step++) {
            find_slope(c.rates[m], y, slope);
            for (int i = 0; i < SPECIES; i++) middle[i] = y[i] + h / 2 * slope[i];
            find_slope(c.rates[m], middle, slope);
            for (int i = 0; i < SPECIES; i++) y[i] += h * slope[i];
        }
        require(c.steps[m] > 0, "a cell did not arrive");
        for (int i = 0; i < SPECIES; i++)
            require(fabs(c.ends[m][i] - y[i]) < 3 * c.tolerance, "a cell's state is wrong");
    }
}

#endif
