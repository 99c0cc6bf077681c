#include <teamla/kernel.h>

static double3 centre_of(__global const double *set, int points) {
    double3 sum = 0;
    for (int p = 0; p < points; p++) sum += vload3(p, set);
    return sum / points;
}

// Kabsch's method. Each work-item finds the rotation and translation that bring one set of points closest to another.
__kernel void align(__global const double *sources, __global const double *targets, int points,
                    __global double *rotations, __global double *translations, __global int *infos) {
    const size_t i = get_global_id(0);
    __global const double *source = sources + i * points * 3, *target = targets + i * points * 3;
    const double3 source_centre = centre_of(source, points), target_centre = centre_of(target, points);

    double covariance[3 * 3] = {0};
    for (int p = 0; p < points; p++) {
        double x[3], y[3];
        vstore3(vload3(p, source) - source_centre, 0, x);
        vstore3(vload3(p, target) - target_centre, 0, y);
        for (int e = 0; e < 3 * 3; e++) covariance[e] += y[e / 3] * x[e % 3];
    }

    // The nearest orthogonal matrix may be a reflection if the set is planar or mirrored. `proper` rules that out.
    const int proper = 1;
    double r[3 * 3], work[TLA_POLAR_WORK_SIZE(3)];
    int info;
    tla_lane_polar_f64(3, covariance, r, 0, work, &info, proper);

    const double3 rotated_centre = {dot(vload3(0, r), source_centre), dot(vload3(1, r), source_centre),
                                    dot(vload3(2, r), source_centre)};
    for (int e = 0; e < 3 * 3; e++) rotations[i * 3 * 3 + e] = r[e];
    vstore3(target_centre - rotated_centre, i, translations);
    infos[i] = info;
}
