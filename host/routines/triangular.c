// Solves with any triangle.
#include <teamla/kernels/batch/triangular/job.h>

#include "../core/run.h"

TEAMLA_ENTRY(triangular, triangular);
TEAMLA_LANE_ENTRY(triangular, lane_triangular, 8);
TEAMLA_GPU_ENTRY(triangular, crew_triangular);

#define SOLVE_WITH(triangle)                                                             \
    {                                                                                    \
        .parameters = {[TRIANGULAR_T] = {triangle, "nn", READS},                         \
                       [TRIANGULAR_INFO] = {"info", "11", WRITES | INTEGERS},            \
                       [TRIANGULAR_Y] = {"y", "nk", READS},                              \
                       [TRIANGULAR_Z] = {"z", "nk", WRITES, IN_PLACE_OF(TRIANGULAR_Y)}}, \
        .methods = {BY_LANES(&lane_triangular_entry, teamla_fit_lane_solves),            \
                    BY_LANES(&crew_triangular_entry, teamla_fit_bands),                  \
                    BY_SLICES_OR_TEAM(&triangular_entry, 1U << TRIANGULAR_T)},           \
    }

static const teamla_routine solves[] = {[TRIANGULAR_LOWER] = SOLVE_WITH("l"), [TRIANGULAR_UPPER] = SOLVE_WITH("u")};

static tla_status solve(const char *name, tla_context *ctx, int mode, const tla_array *t, const tla_array *y,
                        const tla_array *z, const tla_array *info) {
    return teamla_run(
        ctx, (teamla_call){name,
                           &solves[mode],
                           {[TRIANGULAR_T] = t, [TRIANGULAR_INFO] = info, [TRIANGULAR_Y] = y, [TRIANGULAR_Z] = z},
                           mode});
}

tla_status tla_lower_solve(tla_context *ctx, const tla_array *l, const tla_array *y, const tla_array *z,
                           const tla_array *info) {
    return solve(__func__, ctx, TRIANGULAR_LOWER, l, y, z, info);
}

tla_status tla_upper_solve(tla_context *ctx, const tla_array *u, const tla_array *y, const tla_array *z,
                           const tla_array *info) {
    return solve(__func__, ctx, TRIANGULAR_UPPER, u, y, z, info);
}
