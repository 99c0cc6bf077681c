// A Gaussian process's log likelihood for several length scales at once, and its gradient by the backward routines.
// With K = LL' and Lz = y, the log likelihood is -(z'z + log det K + N log 2 pi) / 2.
#include <math.h>

#include "check.h"

enum { N = 60, SCALES = 5 };

static double position(int i) { return 0.1 * i; }
static double correlation(int i, int j, double scale) { return exp(-pow((position(i) - position(j)) / scale, 2) / 2); }
static tla_array batch_of(void *data, int rows, int cols) { return tla_host_array(data, TLA_F64, SCALES, rows, cols); }

static void evaluate(tla_context *ctx, double *y, const double *scale, double *likelihood, double *slope) {
    double k[SCALES][N][N], z[SCALES][N], logdet[SCALES], half = 0.5;
    double dl[SCALES][N][N] = {0}, dk[SCALES][N][N] = {0};  // gradients are added to
    int32_t info[SCALES];
    for (int s = 0; s < SCALES; s++)
        for (int i = 0; i < N; i++)
            for (int j = 0; j < N; j++) k[s][i][j] = correlation(i, j, scale[s]);

    const tla_array ks = batch_of(k, N, N), zs = batch_of(z, N, 1), logdets = batch_of(logdet, 1, 1);
    const tla_array ys = tla_host_array(y, TLA_F64, 1, N, 1);  // a batch of 1 serves all
    const tla_cholesky_factor f = {ks, tla_host_array(info, TLA_I32, SCALES, 1, 1)};
    check(tla_diag_add(ctx, &ks, 0.01, NULL));  // the noise's variance
    check(tla_cholesky(ctx, &f, &ks));
    check(tla_tri_lower(ctx, &f, &ys, &zs));
    check(tla_cho_logdet(ctx, &f, &logdets));

    // The same steps in reverse, for (z'z + log det K) / 2, whose gradients are z and 1/2.
    const tla_array dls = batch_of(dl, N, N), dks = batch_of(dk, N, N);
    const tla_array dlogdets = tla_host_array(&half, TLA_F64, 1, 1, 1);
    check(tla_cho_logdet_backward(ctx, &f, &dlogdets, &dls));
    check(tla_lower_solve_backward(ctx, &f.l, &zs, &zs, &dls, NULL));
    check(tla_cholesky_backward(ctx, &f, &dls, &dks));

    for (int s = 0; s < SCALES; s++) {
        require(info[s] == 0, "K is not positive definite");
        likelihood[s] = -(logdet[s] + N * log(2 * M_PI)) / 2;
        slope[s] = 0;
        for (int i = 0; i < N; i++) {
            likelihood[s] -= z[s][i] * z[s][i] / 2;
            for (int j = 0; j < N; j++)
                slope[s] -= dk[s][i][j] * correlation(i, j, scale[s]) * pow(position(i) - position(j), 2);
        }
        slope[s] /= pow(scale[s], 3);
    }
}

int main(void) {
    double y[N];
    for (int i = 0; i < N; i++) y[i] = sin(2 * position(i)) + 0.35 * (drand48() - 0.5);

    // At each scale, and a little to either side of it.
    const double step = 1e-5;
    double scale[3][SCALES], likelihood[3][SCALES], slope[3][SCALES];
    tla_context *ctx;
    check(tla_open(&ctx, NULL));
    for (int side = 0; side < 3; side++) {
        for (int s = 0; s < SCALES; s++) scale[side][s] = 0.3 * (s + 1) + (side - 1) * step;
        evaluate(ctx, y, scale[side], likelihood[side], slope[side]);
    }
    tla_close(ctx);

    printf("scale  log likelihood     gradient  by differences\n");
    for (int s = 0; s < SCALES; s++) {
        const double difference = (likelihood[2][s] - likelihood[0][s]) / (2 * step);
        printf("%5.1f %15.6f %12.6f %15.6f\n", scale[1][s], likelihood[1][s], slope[1][s], difference);
        require(fabs(slope[1][s] - difference) < 1e-5, "the gradient is wrong");
    }
}
