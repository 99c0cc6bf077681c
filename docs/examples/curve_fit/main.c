// Fits a peak to each of 10,000 noisy spectra, in one launch.
#include <math.h>

#include "fit.h"

enum { CURVES = 10000, POINTS = 64, PARAMETERS = 4 };

int main(void) {
    static double x[POINTS], y[CURVES][POINTS], parameters[CURVES][PARAMETERS], centre[CURVES];
    static int steps[CURVES];
    for (int i = 0; i < POINTS; i++) x[i] = i;
    for (int c = 0; c < CURVES; c++) {
        const double height = 5 + 5 * drand48(), width = 4 + 4 * drand48();
        centre[c] = 26 + 12 * drand48();
        for (int i = 0; i < POINTS; i++)
            y[c][i] = height * exp(-pow((x[i] - centre[c]) / width, 2)) + 1 + 0.2 * (drand48() - 0.5);
        const double start[PARAMETERS] = {5, 32, 10, 0};
        for (int j = 0; j < PARAMETERS; j++) parameters[c][j] = start[j];
    }

    tla_context *ctx = open_for_kernels();
    fit_curves(ctx, EXAMPLES "/curve_fit/peak.cl",
               (fit_problem){CURVES, POINTS, PARAMETERS, x, *y, *parameters, steps});
    tla_close(ctx);

    double mean_steps = 0, worst = 0;
    for (int c = 0; c < CURVES; c++) {
        const double error = fabs(parameters[c][1] - centre[c]);
        require(steps[c] > 0 && error < 0.2, "a fit failed");
        mean_steps += (double)steps[c] / CURVES;
        worst = fmax(worst, error);
    }
    printf("Fitted %d curves in %.1f steps on average; every centre is within %.3f.\n", CURVES, mean_steps, worst);
}
