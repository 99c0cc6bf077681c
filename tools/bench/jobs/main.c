// teamla-jobs races whole jobs, as docs/examples has them, against what a user would otherwise write.
#include <err.h>
#include <limits.h>
#include <stdbool.h>
#include <string.h>

#include "../system.h"
#include "launch.h"
#include "race.h"

static const struct {
    const char *name;
    job_function *run;
} jobs[] = {{"kalman", race_kalman},
            {"kkt", race_kkt},
            {"riccati", race_riccati},
            {"rosenbrock", race_rosenbrock},
            {"wide_solve", race_wide_solve}};
enum { JOBS = sizeof jobs / sizeof *jobs };

static int job_named(const char *name) {
    for (int i = 0; i < JOBS; i++)
        if (strcmp(name, jobs[i].name) == 0) return i;
    fprintf(stderr, "teamla-jobs: there is no job \"%s\"\nUsage: teamla-jobs [--repeats COUNT]", name);
    for (int i = 0; i < JOBS; i++) fprintf(stderr, " [%s]", jobs[i].name);
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}

static int repeats_in(const char *text) {
    char *end = NULL;
    const long count = text ? strtol(text, &end, 10) : 0;
    if (count < 1 || count > INT_MAX || *end) errx(EXIT_FAILURE, "--repeats needs a positive whole number");
    return (int)count;
}

int main(int argc, char **argv) {
    bool chosen[JOBS] = {false}, all = true;
    int repeats = 9;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--repeats") == 0)
            repeats = repeats_in(argv[++i]);
        else
            chosen[job_named(argv[i])] = true, all = false;
    }

    tla_context *ctx = open_for_kernels();
    tla_device_info device = {.size = sizeof device};
    check(tla_describe(ctx, &device));
    printf("teamla on %s, and its rivals on %d cores. A ratio is a rival's time over teamla's.\n", device.name,
           usable_cores());
    for (int i = 0; i < JOBS; i++)
        if (all || chosen[i]) jobs[i].run(ctx, repeats);
    tla_close(ctx);
}
