// The lift of a thousand cambered aerofoils by the discrete vortex method, which gives a dense system for each.
// A circular arc's lift is known in closed form, so the answers can be checked. The CPU back end solves the systems,
// and then the OpenCL device does, with the same bits.
#include <math.h>
#include <string.h>
#include <time.h>

#include "check.h"

enum { BATCH = 1000, N = 128 };

// Half the angle that the arc subtends, and the angle of attack; both in radians.
static double half_arc(int foil) { return 0.016 * (1 + foil % 25); }
static double attack(int foil) { return 0.2 * foil / BATCH; }

// Each of N panels has a vortex at a quarter of its length, and lets no air through at three quarters.
static void build_system(int foil, double a[N][N], double b[N]) {
    const double arc = half_arc(foil), radius = 0.5 / sin(arc), panel = 2 * arc / N;  // the chord is 1
    double upwash[2 * N];  // that of a unit vortex, which on a circle depends only on how many panels away it is
    for (int away = -N; away < N; away++) upwash[N + away] = -1 / (4 * M_PI * radius * tan((away + 0.5) * panel / 2));
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < N; j++) a[i][j] = upwash[N + i - j];
        b[i] = -sin(attack(foil) + (i + 0.75) * panel - arc);
    }
}

static double lift_error(int foil, const double vortices[N]) {
    double lift = 0;
    for (int i = 0; i < N; i++) lift += 2 * vortices[i];
    const double exact = 2 * M_PI * sin(attack(foil) + half_arc(foil) / 2) / cos(half_arc(foil) / 2);
    return fabs(lift / exact - 1);
}

// |Ax - b| / (|A| |x|), by largest row sums.
static double residual(double a[N][N], const double x[N], const double b[N]) {
    double error = 0, norm_a = 0, norm_x = 0;
    for (int i = 0; i < N; i++) {
        double difference = -b[i], row = 0;
        for (int j = 0; j < N; j++) difference += a[i][j] * x[j], row += fabs(a[i][j]);
        error = fmax(error, fabs(difference)), norm_a = fmax(norm_a, row), norm_x = fmax(norm_x, fabs(x[i]));
    }
    return error / (norm_a * norm_x);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double matrices[BATCH][N][N], sides[BATCH][N];

// Solves twice, to show what the first call costs, and closes the context.
static void solve_on(tla_context *ctx, double x[BATCH][N]) {
    static int32_t info[BATCH];
    const tla_array as = tla_host_array(matrices, TLA_F64, BATCH, N, N);
    const tla_array bs = tla_host_array(sides, TLA_F64, BATCH, N, 1);
    const tla_array xs = tla_host_array(x, TLA_F64, BATCH, N, 1), infos = tla_host_array(info, TLA_I32, BATCH, 1, 1);
    double seconds[2];
    for (int call = 0; call < 2; call++) {
        const double start = now();
        check(tla_solve(ctx, &as, &bs, &xs, &infos));
        seconds[call] = now() - start;
    }
    for (int foil = 0; foil < BATCH; foil++) require(info[foil] == 0, "a system is singular");

    tla_device_info device = {.size = sizeof device};
    check(tla_describe_last_call(ctx, &device));
    printf("%-9s %s (%s), compute units: %d\n", device.id ? "OpenCL" : "CPU", device.name, device.driver,
           (int)device.compute_units);
    printf("          %.1f ms, %.1f GFLOP/s; the first call took %.0f ms\n", 1e3 * seconds[1],
           1e-9 * BATCH * N * N * (2.0 * N / 3 + 2) / seconds[1], 1e3 * seconds[0]);
    fflush(stdout);
    tla_close(ctx);
}

// A context that adopts a queue runs all its calls there.
static void compare_with_opencl(double expected[BATCH][N]) {
    static double x[BATCH][N];
    tla_context *best, *ctx;
    tla_device_info device = {.size = sizeof device};
    check(tla_open(&best, NULL));
    check(tla_describe(best, &device));
    if (device.id && device.has_f64) {
        check(tla_adopt(&ctx, tla_queue(best)));
        solve_on(ctx, x);
        // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-*): the bits are the point
        require(memcmp(x, expected, sizeof x) == 0, "the two devices' bits differ");
        printf("Bits      all %d numbers are the same on both\n", BATCH * N);
    } else {
        puts("OpenCL    there is no device with double precision to compare with");
    }
    tla_close(best);
}

int main(void) {
    static double x[BATCH][N];
    for (int foil = 0; foil < BATCH; foil++) build_system(foil, matrices[foil], sides[foil]);
    printf("Problem   the lift of %d aerofoils, a dense %d x %d system each, in double\n", BATCH, N, N);

    tla_context *ctx;
    check(tla_open(&ctx, "host"));
    solve_on(ctx, x);
    compare_with_opencl(x);

    double worst_residual = 0, worst_lift = 0;
    for (int foil = 0; foil < BATCH; foil++) {
        const double error = lift_error(foil, x[foil]);
        require(error < 1e-3, "an aerofoil's lift is wrong");
        worst_lift = fmax(worst_lift, error);
        worst_residual = fmax(worst_residual, residual(matrices[foil], x[foil], sides[foil]));
    }
    printf("Residual  |Ax - b| / (|A| |x|) is at most %.1e\n", worst_residual);
    printf("Lift      within %.1e of the closed form\n", worst_lift);
    require(worst_residual < 1e-14, "the residual is too large");
}
