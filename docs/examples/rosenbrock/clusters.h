// Becker and Doering's kinetics, as both OpenCL C and C, over the includer's `real`. y[i] is the concentration of
// clusters of i + 1 molecules. A cluster gains single molecules at `rate`, and loses them much faster if it is small.

static inline double loss_from(int i) { return 4000.0 / (i * i * i * i); }

static inline void find_slope(real rate, const real *y, real *slope) {
    slope[0] = 0;
    for (int i = 1; i < SPECIES; i++) {
        const real growth = rate * y[0] * y[i - 1] - loss_from(i) * y[i];
        slope[i] = growth;
        slope[i - 1] -= growth;
        slope[0] -= growth;
    }
}

// The derivatives of one growth, times `weight`, go into a row of the Jacobian.
static inline void add_growth(real rate, const real *y, int i, real weight, real *row) {
    row[0] += weight * rate * y[i - 1];
    row[i - 1] += weight * rate * y[0];
    row[i] -= weight * loss_from(i);
}

static inline void add_jacobian(real rate, const real *y, real scale, real *a) {
    for (int i = 1; i < SPECIES; i++) {
        add_growth(rate, y, i, scale, &a[i * SPECIES]);
        add_growth(rate, y, i, -scale, &a[(i - 1) * SPECIES]);
        add_growth(rate, y, i, -scale, a);
    }
}
