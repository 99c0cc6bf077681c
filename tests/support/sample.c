#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "registry.h"
#include "support.h"

static tla_context *sampled;
static int64_t routine_share = 1;

bool is_drawn(tla_context *ctx, int64_t index, int64_t share) {
    const char *seed = getenv("TEAMLA_TEST_SEED");
    if (share == 1 || !tla_queue(ctx) || (seed && strcmp(seed, "all") == 0)) return true;
    return (index + (seed ? strtoll(seed, NULL, 10) : 0)) % share == 0;
}

void sample_routines(tla_context *ctx, int64_t share) {
    sampled = ctx;
    routine_share = share;
}

bool is_drawn_for_teams(tla_context *ctx, tla_type type, int routine) {
    return device_of(ctx).kind != TLA_DEVICE_CPU || (type == TLA_F64 && is_drawn(ctx, routine, COOPERATIVE_SHARE));
}

static bool names_a_family(const char *names) {
    for (const check_family *f = families; f->name; f++)
        if (strstr(names, f->name)) return true;
    return false;
}

bool is_chosen(int routine) {
    const char *names = getenv("TEAMLA_TEST_FAMILIES");
    if (names && !names_a_family(names)) errx(EXIT_FAILURE, "TEAMLA_TEST_FAMILIES names no family: %s", names);
    return (!names || strstr(names, family_of(routine))) && is_drawn(sampled, routine, routine_share);
}
