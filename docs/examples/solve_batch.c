// Solves a batch of systems that sit in plain C arrays.
#include <stdio.h>
#include <teamla/teamla.h>

int main(void) {
    double a[3][2][2] = {{{2, 1}, {1, 1}}, {{1, 2}, {2, 4}}, {{0, 4}, {2, 0}}};
    double b[3][2] = {{4, 3}, {1, 1}, {8, 6}}, x[3][2];
    int32_t info[3];
    const tla_array as = tla_host_array(a, TLA_F64, 3, 2, 2), bs = tla_host_array(b, TLA_F64, 3, 2, 1);
    const tla_array xs = tla_host_array(x, TLA_F64, 3, 2, 1), infos = tla_host_array(info, TLA_I32, 3, 1, 1);

    tla_context *ctx;
    if (tla_open(&ctx, NULL) != TLA_OK || tla_solve(ctx, &as, &bs, &xs, &infos) != TLA_OK) {
        fprintf(stderr, "%s\n", tla_last_error());
        return 1;
    }
    for (int i = 0; i < 3; i++) printf("x = (%g, %g)%s\n", x[i][0], x[i][1], info[i] ? ", singular" : "");
    tla_close(ctx);
}
