#include "race.h"

#include <math.h>
#include <stdio.h>

#include "../system.h"

static double seconds_for(const runner *one, void *job) {
    const double start = seconds_on(CLOCK_MONOTONIC);
    one->run(job);
    return seconds_on(CLOCK_MONOTONIC) - start;
}

void run_race(const race *r, int repeats) {
    printf("%s\n", r->title);
    fflush(stdout);
    double best[MOST_RUNNERS] = {0};
    int count = 0;
    for (; count < MOST_RUNNERS && r->runners[count].name; count++) {  // this run also compiles the kernels
        r->spoil(r->job);
        r->runners[count].run(r->job);
        r->check(r->job);
        best[count] = INFINITY;
    }
    for (int repeat = 0; repeat < repeats; repeat++)
        for (int i = 0; i < count; i++) best[i] = fmin(best[i], seconds_for(&r->runners[i], r->job));
    for (int i = 0; i < count; i++) {
        const double ratio = best[i] / best[0], target = r->runners[i].target;
        printf("  %-34s %9.1f ns a %s", r->runners[i].name, 1e9 * best[i] / r->units, r->unit);
        if (i > 0) printf("   ratio %5.2f", ratio);
        if (target > 0) printf("   target %4.2f   %s", target, ratio >= target ? "met" : "MISSED");
        putchar('\n');
    }
}
