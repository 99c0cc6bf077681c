#include "sweep.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char variable[] = "TEAMLA_BUILD_OPTIONS";

typedef struct {
    const char *defines;
    int64_t team;
} setting;

// The tuned profile comes first, and then what is most likely to matter, for a sweep that is cut short.
static const setting cooperative_settings[] = {
    {"", 0},
    {"", 256},
    {"", 128},
    {"", 64},
    {"", 32},
    {"-DTLA_BLOCK=64", 0},
    {"-DTLA_BLOCK=256", 0},
    {"-DTLA_TILE_ROWS=4", 0},
    {"-DTLA_TILE_VECTORS=8", 0},
    {"-DTLA_TILE_VECTORS=2", 0},
    {"-DTLA_DEPTH=16", 0},
    {"-DTLA_DEPTH=8", 0},
    {"-DTLA_TEAM_LOCAL_BYTES=16384", 0},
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

static void run_setting(bench b, const setting *s, const char *users_defines, row_list list, report *r) {
    char *defines = NULL, team[32];
    if (asprintf(&defines, "%s %s", users_defines, s->defines) < 0) err(1, "asprintf");
    setenv(variable, defines, 1);
    free(defines);
    snprintf(team, sizeof team, "team %d", (int)s->team);
    const char *name = *s->defines ? s->defines : "tuned";
    report_setting(r, s->team ? team : name);

    b.context = open_device(b.options);
    if (s->team && tla_set_team_size(b.context, s->team) != TLA_OK) {
        warnx("%s", tla_last_error());
        list.count = 0;
    }
    for (size_t i = 0; i < list.count; i++) {
        const measurement m = measure(&b, &list.rows[i].problem);
        report_row(r, &list.rows[i], &m);
    }
    tla_close(b.context);
    r->setting = "";
}

void sweep(const bench *b, row_list list, bool cooperative, report *r) {
    const char *given = getenv(variable);
    char *users_defines = strdup(given ? given : "");
    if (!users_defines) err(1, "strdup");
    for (const setting *s = cooperative ? cooperative_settings : vector_settings; s->defines; s++)
        run_setting(*b, s, users_defines, list, r);
    setenv(variable, users_defines, 1);
    free(users_defines);
}
