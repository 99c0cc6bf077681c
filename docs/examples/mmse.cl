#define TLA_WITH_C64
#define TLA_UNROLL_LANES
#include <teamla/kernel.h>

enum { ANTENNAS = 8, USERS = 4 };

// MMSE detection. Each work-item estimates the symbols x that one array received as y = Hx + noise:
// (H'H + noise_power I) x = H'y.
__kernel void detect(const __global tla_c64 *channels, const __global tla_c64 *signals, float noise_power,
                     __global tla_c64 *estimates, __global int *infos) {
    const size_t array = get_global_id(0);
    tla_c64 h[ANTENNAS * USERS], y[ANTENNAS], gram[USERS * USERS], x[USERS];
    for (int i = 0; i < ANTENNAS * USERS; i++) h[i] = channels[array * ANTENNAS * USERS + i];
    for (int i = 0; i < ANTENNAS; i++) y[i] = signals[array * ANTENNAS + i];

    tla_lane_matmul_c64(USERS, ANTENNAS, USERS, h, h, gram, TLA_SET | TLA_ADJOINT_A);
    tla_lane_matmul_c64(USERS, ANTENNAS, 1, h, y, x, TLA_SET | TLA_ADJOINT_A);
    for (int i = 0; i < USERS; i++) gram[i * USERS + i].x += noise_power;
    int info;
    tla_lane_cholesky_lower_c64(USERS, gram, gram, &info);
    tla_lane_cho_solve_c64(USERS, 1, gram, info, x, x);

    for (int i = 0; i < USERS; i++) estimates[array * USERS + i] = x[i];
    infos[array] = info;
}
