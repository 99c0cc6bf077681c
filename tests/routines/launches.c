// The ways in which the library can run one call.
#include <inttypes.h>

#include "oracle.h"

enum { LARGEST_UNROLLED_LANE = 8 };

const launch tuned_launch = {"the tuned launch", TLA_LAUNCH_AUTO, 0};
const launch team_launch = {"one team a matrix", TLA_LAUNCH_TEAM, 0};
const launch lane_launch = {"one lane a matrix", TLA_LAUNCH_LANE, 0};
const launch shared_launch = {"several teams a matrix", TLA_LAUNCH_SHARED, 0};

bool is_host(tla_context *ctx) { return tla_queue(ctx) == NULL; }

bool use_launch(tla_context *ctx, launch how, int64_t n) {
    const bool own_build = !is_host(ctx) && n <= LARGEST_UNROLLED_LANE;
    if (how.shape == TLA_LAUNCH_LANE && (n > TLA_LANE_MAX_N || (own_build && n != 2 && n != 5))) return false;
    if (how.team > device_of(ctx).max_team_size) return false;
    assert_ok(tla_set_team_size(ctx, how.team));
    assert_ok(tla_set_launch_shape(ctx, how.shape));
    trying("n = %" PRId64 " with %s", n, how.name);
    return true;
}

void start_size(tla_context *ctx, int64_t n) {
    release_arrays();
    use_launch(ctx, tuned_launch, n);
}
