// Launches fit.cl.
#ifndef EXAMPLES_FIT_H
#define EXAMPLES_FIT_H

#include "../launch.h"

typedef struct {
    int curves, m, n;    // m points and n <= 8 parameters a curve
    double *x, *y;       // m, and curves x m
    double *parameters;  // curves x n: the starts, which become the fits
    int *steps;          // curves: how many each took, or 0 if it did not converge
} fit_problem;

// `model` is the path of the OpenCL C file that defines the curve.
static inline void fit_curves(tla_context *ctx, const char *model, fit_problem p) {
    cl_kernel kernel = load_kernel(ctx, "fit", (const char *[]){EXAMPLES "/curve_fit/fit.cl", model, NULL});
    const int scratch_size = p.curves * p.m * (p.n + 1);
    double *scratch = zeros((size_t)scratch_size, sizeof(double));
    argument arguments[] = {BY_VALUE(p.m),
                            BY_VALUE(p.n),
                            BY_BUFFER(p.x, p.m),
                            BY_BUFFER(p.y, p.curves * p.m),
                            BY_BUFFER(p.parameters, p.curves * p.n),
                            BY_BUFFER(scratch, scratch_size),
                            BY_BUFFER(p.steps, p.curves)};
    launch(ctx, kernel, p.curves, p.n, arguments, 7);
    free(scratch);
    clReleaseKernel(kernel);
}

#endif
