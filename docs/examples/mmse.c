// Detects the QPSK symbols of 4 users at 20,000 arrays of 8 antennas, in one launch of mmse.cl.
#include <complex.h>
#include <math.h>

#include "launch.h"

enum { ARRAYS = 20000, ANTENNAS = 8, USERS = 4 };

// Circular, with a mean square of `power`.
static float complex gaussian(double power) {
    return (float complex)(sqrt(-power * log(1 - drand48())) * cexp(2 * M_PI * I * drand48()));
}

static float complex nearest_symbol(float complex z) {
    return (copysignf(1, crealf(z)) + copysignf(1, cimagf(z)) * I) / sqrtf(2);
}

// The same estimate with no factorisation, in double: a Kalman filter takes in one antenna after another.
static void filter(float complex h[ANTENNAS][USERS], const float complex *y, double noise_power, double complex *x) {
    double complex covariance[USERS][USERS] = {{0}};
    for (int i = 0; i < USERS; i++) x[i] = 0, covariance[i][i] = 1;
    for (int a = 0; a < ANTENNAS; a++) {
        double complex gain[USERS] = {0}, surprise = y[a];
        double variance = noise_power;
        for (int i = 0; i < USERS; i++) {
            for (int j = 0; j < USERS; j++) gain[i] += covariance[i][j] * conjf(h[a][j]);
            surprise -= h[a][i] * x[i];
            variance += creal(h[a][i] * gain[i]);
        }
        for (int i = 0; i < USERS; i++) {
            x[i] += gain[i] * surprise / variance;
            for (int j = 0; j < USERS; j++) covariance[i][j] -= gain[i] * conj(gain[j]) / variance;
        }
    }
}

int main(void) {
    static float complex channels[ARRAYS][ANTENNAS][USERS], signals[ARRAYS][ANTENNAS];
    static float complex sent[ARRAYS][USERS], estimates[ARRAYS][USERS];
    static int info[ARRAYS];
    float noise_power = 0.25F;
    for (int s = 0; s < ARRAYS; s++) {
        for (int u = 0; u < USERS; u++) sent[s][u] = nearest_symbol(gaussian(1));
        for (int a = 0; a < ANTENNAS; a++) {
            signals[s][a] = gaussian(noise_power);
            for (int u = 0; u < USERS; u++) signals[s][a] += (channels[s][a][u] = gaussian(1)) * sent[s][u];
        }
    }

    tla_context *ctx = open_for_kernels();
    cl_kernel kernel = load_kernel(ctx, "detect", (const char *[]){EXAMPLES "/mmse.cl", NULL});
    argument arguments[] = {BY_BUFFER(channels, ARRAYS), BY_BUFFER(signals, ARRAYS), BY_VALUE(noise_power),
                            BY_BUFFER(estimates, ARRAYS), BY_BUFFER(info, ARRAYS)};
    launch_items(ctx, kernel, ARRAYS, NULL, arguments, 5);
    clReleaseKernel(kernel);
    tla_close(ctx);

    int errors = 0;
    for (int s = 0; s < ARRAYS; s++) {
        double complex expected[USERS];
        filter(channels[s], signals[s], noise_power, expected);
        require(info[s] == 0, "a factorisation failed");
        for (int u = 0; u < USERS; u++) {
            require(cabs(estimates[s][u] - expected[u]) < 1e-4, "an estimate differs from the filter's");
            errors += nearest_symbol(estimates[s][u]) != sent[s][u];
        }
    }
    printf("Estimated %d symbols as a Kalman filter does, to 4 decimals. Noise turned %d into another.\n",
           ARRAYS * USERS, errors);
}
