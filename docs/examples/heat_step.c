// Cools 12 plates by steps of heat_step.cl. Each starts as a wave that keeps its shape, and decays at a known rate.
#include <math.h>
#include <teamla/kernel.h>

#include "launch.h"

enum { PLATES = 12, ROWS = 90, COLS = 64, STEPS = 10 };

// An eigenvector of the second difference on n points, with this many half waves.
static double wave(int half_waves, int n, int point) { return sin(M_PI * half_waves * (point + 1) / (n + 1)); }

// What a step along that axis leaves of it.
static double decay(int half_waves, int n, double r) {
    const double eigenvalue = 2 * cos(M_PI * half_waves / (n + 1)) - 2;
    return (1 + r * eigenvalue) / (1 - r * eigenvalue);
}

static double exact(int plate, int i, int j, double r, int steps) {
    const int down = 1 + plate / 3, across = 1 + plate % 3;
    return pow(decay(down, ROWS, r) * decay(across, COLS, r), steps) * wave(down, ROWS, i) * wave(across, COLS, j);
}

int main(void) {
    static double plates[PLATES][ROWS][COLS], halves[PLATES][ROWS][COLS], work[PLATES][TLA_TRIDIAGONAL_WORK_SIZE(ROWS)];
    static int info[PLATES];
    const double r = 2.5;  // a step 20 times as long as the longest stable explicit one
    double stencil[] = {-r, 1 + 2 * r};
    for (int p = 0; p < PLATES; p++)
        for (int i = 0; i < ROWS; i++)
            for (int j = 0; j < COLS; j++) plates[p][i][j] = exact(p, i, j, r, 0);

    tla_context *ctx = open_for_kernels();
    cl_kernel kernel = load_kernel(ctx, "heat_step", (const char *[]){EXAMPLES "/heat_step.cl", NULL});
    argument arguments[] = {BY_BUFFER(plates, PLATES), BY_BUFFER(stencil, 2), BY_BUFFER(halves, PLATES),
                            BY_BUFFER(work, PLATES), BY_BUFFER(info, PLATES)};
    for (int step = 0; step < STEPS; step++) launch(ctx, kernel, PLATES, COLS, arguments, 5);
    clReleaseKernel(kernel);
    tla_close(ctx);

    for (int p = 0; p < PLATES; p++) {
        require(info[p] == 0, "a solve failed");
        for (int i = 0; i < ROWS; i++)
            for (int j = 0; j < COLS; j++)
                require(fabs(plates[p][i][j] - exact(p, i, j, r, STEPS)) < 1e-12, "a temperature is wrong");
    }
    printf("After %d steps, %d plates of %d x %d points have the exact temperatures to 12 decimals.\n", STEPS, PLATES,
           ROWS, COLS);
}
