#include <teamla/kernel.h>

enum { STATES = 6, SENSORS = 3, BOTH = SENSORS + STATES };
typedef tla_real_wide_f64 real;

// One step of a square-root Kalman filter, from a prediction x with covariance U'U and a reading z to the next one.
// The model G is H above F, and the first rows of `stack` are a root of the noises' covariance. QR makes
//
//   [ noise ]  =  Q [ E  K    ]     and then  next x = Fx + K' inverse(E') (z - Hx).
//   [  UG'  ]       [ 0 next U]
static tla_int_wide_f64 advance(const real *model, real *stack, const real *z, real *x, real *u) {
    real r[(BOTH + STATES) * BOTH], tau[BOTH], predicted[BOTH];
    tla_int_wide_f64 failed, singular;
    tla_lane_matmul_wide_f64(STATES, STATES, BOTH, u, model, stack + BOTH * BOTH, TLA_SET | TLA_TRANSPOSE_B);
    tla_lane_qr_wide_f64(BOTH + STATES, BOTH, stack, r, tau, &failed);
    tla_lane_matmul_wide_f64(BOTH, STATES, 1, model, x, predicted, TLA_SET);

    real e[SENSORS * SENSORS], surprise[SENSORS];
    for (int i = 0; i < SENSORS; i++) {
        surprise[i] = z[i] - predicted[i];
        for (int j = 0; j < SENSORS; j++) e[i * SENSORS + j] = r[j * BOTH + i];
    }
    tla_lane_lower_solve_wide_f64(SENSORS, 1, e, surprise, surprise, &singular);
    tla_lane_matmul_wide_f64(BOTH, SENSORS, 1, r, surprise, predicted, TLA_ADD | TLA_TRANSPOSE_A);
    for (int i = 0; i < STATES; i++) {
        x[i] = predicted[SENSORS + i];
        for (int j = i; j < STATES; j++) u[i * STATES + j] = r[(SENSORS + i) * BOTH + SENSORS + j];
    }
    return failed | singular;
}

// Each lane takes one filter through all of its readings. It starts from x = 0 and U = I.
__kernel void filter(int filters, int steps, const __global double *models, const __global double *noises,
                     const __global double *readings, __global double *states, __global double *roots,
                     __global int *failures) {
    const int lanes = (int)get_global_size(0) * TLA_WIDTH_F64;
    for (int first = (int)get_global_id(0) * TLA_WIDTH_F64; first < filters; first += lanes) {
        real model[BOTH * STATES], stack[(BOTH + STATES) * BOTH], z[SENSORS], x[STATES] = {0}, u[STATES * STATES] = {0};
        tla_int_wide_f64 failed = 0;
        for (int i = 0; i < STATES; i++) u[i * STATES + i] = 1;
        tla_load_wide_f64(tla_view_f64(models, filters, BOTH * STATES), first, model);
        tla_load_wide_f64(tla_view_f64(noises, filters, BOTH * BOTH), first, stack);
        for (int step = 0; step < steps; step++) {
            tla_load_wide_f64(tla_strided_view_f64(readings + step * SENSORS, filters, SENSORS, steps * SENSORS), first,
                              z);
            failed |= advance(model, stack, z, x, u);
        }
        tla_store_wide_f64(tla_view_f64(states, filters, STATES), first, x);
        tla_store_wide_f64(tla_view_f64(roots, filters, STATES * STATES), first, u);
        tla_store_int_wide_f64(failures, filters, 1, first, &failed);
    }
}
