// A Gaussian peak on a level background. The parameters are its height, centre and width, and the background.
double model(double x, __local const double *p, __global double *slopes) {
    const double u = (x - p[1]) / p[2], bell = exp(-u * u);
    slopes[0] = bell;
    slopes[1] = 2 * p[0] * bell * u / p[2];
    slopes[2] = slopes[1] * u;
    slopes[3] = 1;
    return p[0] * bell + p[3];
}
