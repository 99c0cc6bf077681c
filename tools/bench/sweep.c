// Varies the device's profile.
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "modes.h"

static const char variable[] = "TEAMLA_BUILD_OPTIONS";

// The tuned profile comes first, and then what is most likely to matter, for a sweep that is cut short.
static const setting cooperative_settings[] = {
    {"", 0},
    {"", 256},
    {"", 128},
    {"", 64},
    {"", 32},
    {"-DTLA_BLOCK=64", 0},
    {"-DTLA_BLOCK=256", 0},
    {"-DTLA_TILE_ROWS=8", 0},
    {"-DTLA_TILE_VECTORS=2", 0},
    {"-DTLA_DEPTH=8", 0},
    {"-DTLA_SHARE=8", 0},
    {"-DTLA_WARPS=0", 0},
    {"-DTLA_TEAM_LOCAL_BYTES=45056", 0},
    {0},
};

static const setting vector_settings[] = {
    {"", 0},
    {"-DTLA_BLOCK=64", 0},
    {"-DTLA_BLOCK=256", 0},
    {"-DTLA_DEPTH=64", 0},
    {"-DTLA_DEPTH=256", 0},
    {"-DTLA_PACKED_BYTES=131072", 0},
    {"-DTLA_SOLVE_LEAF=64", 0},
    {"-DTLA_CHOLESKY_LEAF=64", 0},
    {"-DTLA_PRELOAD_BYTES=0", 0},
    {"-DTLA_VECTOR_BYTES=32", 0},
    {0},
};

const setting *sweep_settings(const options *o, const tla_device_info *device) {
    return device->kind != TLA_DEVICE_CPU || o->team > 1 ? cooperative_settings : vector_settings;
}

// A context reads the variable when it opens.
tla_context *open_with_setting(const options *o, const setting *s) {
    const char *given = getenv(variable);
    char *users_defines = strdup(given ? given : ""), *defines = NULL;
    if (!users_defines || asprintf(&defines, "%s %s", users_defines, s->defines) < 0) err(1, "%s", variable);
    setenv(variable, defines, 1);
    tla_context *context = open_device(o);
    setenv(variable, users_defines, 1);
    free(defines);
    free(users_defines);
    if (!s->team || tla_set_team_size(context, s->team) == TLA_OK) return context;
    warnx("%s", tla_last_error());
    tla_close(context);
    return NULL;
}

static void run_setting(bench b, const setting *s, row_list list, report *r) {
    char team[32];
    snprintf(team, sizeof team, "team %d", (int)s->team);
    const char *name = *s->defines ? s->defines : "tuned";
    report_setting(r, s->team ? team : name);
    b.context = open_with_setting(b.options, s);
    for (size_t i = 0; b.context && i < list.count; i++) {
        const measurement m = measure(&b, &list.rows[i].problem);
        report_row(r, &list.rows[i], &m);
    }
    tla_close(b.context);
    r->setting = "";
}

void sweep(const bench *b, row_list list, report *r) {
    const tla_device_info device = describe_device(b->context);
    for (const setting *s = sweep_settings(b->options, &device); s->defines; s++) run_setting(*b, s, list, r);
}
