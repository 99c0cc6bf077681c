// Integrates the stiff kinetics of ten species in 1001 cells, in one launch of rosenbrock.cl.
#include "rosenbrock.h"

int main(void) {
    tla_context *ctx = open_for_kernels();
    cl_kernel kernel = load_integrator(ctx);
    const cells c = new_cells(1001);
    integrate_cells(ctx, kernel, c);
    check_cells(c);
    int steps = 0;
    for (int m = 0; m < c.count; m++) steps += c.steps[m];
    printf("Integrated %d cells in %d steps on average. Each agrees with an explicit method.\n", c.count,
           steps / c.count);
    free_cells(c);
    clReleaseKernel(kernel);
    tla_close(ctx);
}
