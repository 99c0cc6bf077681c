// Solves a small system, and prints the device that did and the solution.
#include <stdio.h>
#include <teamla/teamla.h>

int main(void) {
    float a[] = {0, 2, 0, 0, 0, 4, 5, 0, 0}, x[] = {4, 12, 5};
    int32_t info = -1;
    const tla_array as = tla_host_array(a, TLA_F32, 1, 3, 3), xs = tla_host_array(x, TLA_F32, 1, 3, 1);
    const tla_array infos = tla_host_array(&info, TLA_I32, 1, 1, 1);
    tla_device_info device = {.size = sizeof device};
    tla_context *ctx = NULL;
    if (tla_open(&ctx, NULL) || tla_solve(ctx, &as, &xs, &xs, &infos) || tla_describe_last_call(ctx, &device))
        puts(tla_last_error());
    else
        printf("%s: %g %g %g\n", device.name, x[0], x[1], x[2]);
    tla_close(ctx);
    return info;
}
