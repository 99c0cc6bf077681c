// Runs 2001 square-root Kalman filters through 100 readings each, in one launch of kalman.cl.
#include "kalman.h"

int main(void) {
    tla_context *ctx = open_for_kernels();
    cl_kernel kernel = load_filter(ctx);
    const filters f = new_filters(2001, 100);
    run_filters(ctx, kernel, f);
    check_filters(f);
    printf("Ran %d filters for %d steps. Each agrees with the textbook's filter to 11 decimals.\n", f.count, f.steps);
    free_filters(f);
    clReleaseKernel(kernel);
    tla_close(ctx);
}
