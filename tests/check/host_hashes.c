// Usage: host_hashes [--renew] [FAMILY...]
// Compares the host's results with the hashes in hashes/FAMILY.txt, or writes those files anew. A line holds a routine,
// a kind of input, and its hashes in float and in double. Every launch shape must give the same.
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "dense.h"
#include "pinned_inputs.h"
#include "trial.h"

enum { MOST_ROUTINES = 32, LINE = 128 };

static tla_context *host;
static int failures;

static void require(tla_status status) {
    if (status) errx(EXIT_FAILURE, "%s", tla_last_error());
}

static uint64_t hash_in_shape(const check_routine *r, const check_problem *p, tla_launch_shape shape) {
    const trial t = new_trial(r, p);
    require(tla_set_launch_shape(host, shape));
    require(call_routine(host, r, t.at));
    const uint64_t hash = hash_of_bits(&t);
    free_trial(&t);
    return hash;
}

static uint64_t hash_of_routine(const check_routine *r, const check_problem *p, const input_kind *kind) {
    const uint64_t hash = hash_in_shape(r, p, TLA_LAUNCH_TEAM);
    const bool lanes_differ = p->size.n <= TLA_LANE_MAX_N && hash_in_shape(r, p, TLA_LAUNCH_LANE) != hash;
    if (lanes_differ || hash_in_shape(r, p, TLA_LAUNCH_SHARED) != hash) {
        warnx("%s of %s input, %d x %d in %s: the %s shape's bits are not the team's", r->name, kind->name,
              p->size.rows, p->size.n, precision_name(p->type), lanes_differ ? "lane" : "shared");
        failures++;
    }
    return hash;
}

// A hash for each routine, over all sizes.
static void hash_family(const check_family *f, const input_kind *kind, tla_type type, uint64_t *hashes) {
    for (const pinned_size *size = pinned_sizes; size->size.n; size++) {
        if (!size_serves(size, f->name, kind)) continue;
        const check_problem p = pinned_problem(host, type, size->size, kind);
        for (int i = 0; f->routines[i].name; i++)
            hashes[i] = hashes[i] * 31 + hash_of_routine(&f->routines[i], &p, kind);
        free_problem(&p);
    }
}

static void compare_line(FILE *file, const char *line) {
    char pinned[LINE] = "";
    rewind(file);
    while (fgets(pinned, sizeof pinned, file))
        if (strcmp(pinned, line) == 0) return;
    fprintf(stderr, "not the pinned bits: %s", line);
    failures++;
}

static void pin_family(const check_family *f, bool renew) {
    char path[sizeof HASH_FOLDER + LINE], line[LINE];
    snprintf(path, sizeof path, HASH_FOLDER "/%s.txt", f->name);
    FILE *file = fopen(path, renew ? "w" : "r");
    if (!file) err(EXIT_FAILURE, "%s", path);
    for (const input_kind *kind = input_kinds; kind->name; kind++) {
        uint64_t floats[MOST_ROUTINES] = {0}, doubles[MOST_ROUTINES] = {0};
        hash_family(f, kind, TLA_F32, floats);
        hash_family(f, kind, TLA_F64, doubles);
        for (int i = 0; f->routines[i].name; i++) {
            snprintf(line, sizeof line, "%-24s %-10s %016" PRIx64 " %016" PRIx64 "\n", f->routines[i].name, kind->name,
                     floats[i], doubles[i]);
            if (renew)
                fputs(line, file);
            else
                compare_line(file, line);
        }
    }
    if (fclose(file)) err(EXIT_FAILURE, "%s", path);
}

static const check_family *family_named(const char *name) {
    for (const check_family *f = families; f->name; f++)
        if (strcmp(f->name, name) == 0) return f;
    errx(EXIT_FAILURE, "no family is named %s; the names are those of the files in " HASH_FOLDER, name);
}

int main(int argc, char **argv) {
    const bool renew = argc > 1 && strcmp(argv[1], "--renew") == 0;
    char **names = argv + 1 + renew;
    require(tla_open(&host, "host"));
    for (const check_family *f = families; f->name && !*names; f++) pin_family(f, renew);
    for (; *names; names++) pin_family(family_named(*names), renew);
    tla_close(host);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
