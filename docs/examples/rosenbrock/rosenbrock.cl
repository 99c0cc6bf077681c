#define TLA_UNROLL_LANES
#include <teamla/kernel.h>

enum { SPECIES = 10, MOST_STEPS = 100000 };
typedef tla_real_wide_f64 real;
typedef tla_int_wide_f64 integer;

// The model, which follows this file. add_jacobian adds `scale` times the Jacobian to a.
// NOLINTBEGIN(clang-diagnostic-undefined-internal)
static void find_slope(real rate, const real *y, real *slope);
static void add_jacobian(real rate, const real *y, real scale, real *a);
// NOLINTEND(clang-diagnostic-undefined-internal)

// One step of Verwer's ROS2, which is L-stable and of order 2. Returns the error's estimate over the tolerance.
static real try_step(real rate, const real *y, real h, double tolerance, real *next) {
    real a[SPECIES * SPECIES] = {0}, k1[SPECIES], k2[SPECIES], squares = 0;
    integer piv[SPECIES], info;
    for (int i = 0; i < SPECIES; i++) a[i * SPECIES + i] = 1;
    add_jacobian(rate, y, -(1 + M_SQRT1_2) * h, a);
    tla_lane_lu_wide_f64(SPECIES, a, a, piv, &info);

    find_slope(rate, y, k1);
    tla_lane_lu_solve_wide_f64(SPECIES, 1, a, piv, info, k1, k1);
    for (int i = 0; i < SPECIES; i++) next[i] = y[i] + h * k1[i];
    find_slope(rate, next, k2);
    for (int i = 0; i < SPECIES; i++) k2[i] -= 2 * k1[i];
    tla_lane_lu_solve_wide_f64(SPECIES, 1, a, piv, info, k2, k2);
    for (int i = 0; i < SPECIES; i++) {
        const real correction = 0.5 * h * (k1[i] + k2[i]);
        next[i] += correction;
        squares += correction * correction;
    }
    return tla_select_wide_f64(info == 0, sqrt(squares) / tolerance, INFINITY);
}

// Each lane takes one cell through `duration`, with steps of its own size. A lane that has arrived takes steps of 0.
__kernel void integrate(int cells, double duration, double tolerance, const __global double *rates,
                        const __global double *starts, __global double *ends, __global int *steps) {
    const int lanes = (int)get_global_size(0) * TLA_WIDTH_F64;
    for (int first = (int)get_global_id(0) * TLA_WIDTH_F64; first < cells; first += lanes) {
        real rate, y[SPECIES], next[SPECIES], left = duration, h = 1e-6 * duration;
        integer tried = 0;
        tla_load_wide_f64(tla_view_f64(rates, cells, 1), first, &rate);
        tla_load_wide_f64(tla_view_f64(starts, cells, SPECIES), first, y);
        for (int step = 1; step <= MOST_STEPS && tla_any_wide_f64(left > 0); step++) {
            tried = tla_select_int_wide_f64(left > 0, step, tried);
            const real error = try_step(rate, y, h, tolerance, next);
            for (int i = 0; i < SPECIES; i++) y[i] = tla_select_wide_f64(error <= 1, next[i], y[i]);
            left = tla_select_wide_f64(error <= 1, left - h, left);
            h = fmin(left, h * fmin(fmax(0.9 / sqrt(error), 0.2), 5.0));
        }
        tried = tla_select_int_wide_f64(left > 0, 0, tried);
        tla_store_wide_f64(tla_view_f64(ends, cells, SPECIES), first, y);
        tla_store_int_wide_f64(steps, cells, 1, first, &tried);
    }
}
