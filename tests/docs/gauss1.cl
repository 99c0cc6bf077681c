// NIST's Gauss1: two peaks on a decaying background.
double model(double x, __local const double *p, __global double *slopes) {
    slopes[0] = exp(-p[1] * x);
    double y = p[0] * slopes[0];
    slopes[1] = -x * y;
    for (int j = 2; j < 8; j += 3) {
        const double u = (x - p[j + 1]) / p[j + 2];
        slopes[j] = exp(-u * u);
        slopes[j + 1] = 2 * p[j] * slopes[j] * u / p[j + 2];
        slopes[j + 2] = slopes[j + 1] * u;
        y += p[j] * slopes[j];
    }
    return y;
}
