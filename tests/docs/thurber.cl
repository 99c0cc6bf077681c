// NIST's Thurber: a cubic over a cubic.
double model(double x, __local const double *p, __global double *slopes) {
    const double below = 1 + x * (p[4] + x * (p[5] + x * p[6]));
    const double y = (p[0] + x * (p[1] + x * (p[2] + x * p[3]))) / below;
    slopes[0] = 1 / below;
    for (int j = 1; j < 4; j++) {
        slopes[j] = x * slopes[j - 1];
        slopes[3 + j] = -y * slopes[j];
    }
    return y;
}
