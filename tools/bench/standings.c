#include "standings.h"

#include <err.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

void add_result(standings *s, const problem *p, double ratio, double target) {
    s->results = reallocarray(s->results, s->count + 1, sizeof *s->results);
    if (!s->results) err(1, "reallocarray");
    result *place = &s->results[s->count++];
    for (; place > s->results && place[-1].ratio / place[-1].target > ratio / target; place--) place[0] = place[-1];
    *place = (result){*p, ratio, target};
}

typedef struct {
    const char *name;
    int least, most;
    double target;
} size_range;

// Of the results with kind's work, precision and layout, and at least its batch; 0 if there are fewer than two.
static double mean_of(const standings *s, const problem *kind, const size_range *range) {
    double logs = 0;
    int count = 0;
    for (size_t i = 0; i < s->count; i++) {
        const problem *p = &s->results[i].problem;
        if (p->work != kind->work || p->f64 != kind->f64 || p->column_major != kind->column_major) continue;
        if (p->batch < kind->batch || p->m != p->n || p->n < range->least || p->n > range->most) continue;
        logs += log(s->results[i].ratio);
        count++;
    }
    return count < 2 ? 0 : exp(logs / count);
}

void print_means(const standings *s, int cores) {
    static const work families[] = {LU, CHOLESKY_LOWER, QR, EIGH};
    static const size_range ranges[] = {
        {"n <= 32", 1, 32, 2}, {"33 to 256", 33, 256, 1.5}, {"n > 256", 257, INT_MAX, 1.15}};
    const char *heading = "\nGeometric means over sizes:\n";
    for (int variety = 0; variety < 4; variety++)
        for (size_t i = 0; i < sizeof families / sizeof *families; i++)
            for (const size_range *range = ranges; range < ranges + sizeof ranges / sizeof *ranges; range++) {
                const problem kind = {families[i], .f64 = variety < 2, .batch = cores, .column_major = variety % 2};
                const double mean = mean_of(s, &kind, range);
                if (mean == 0) continue;
                printf("%s%-14s %-6s %-7s %9s %6.2f %6.2f %s\n", heading, works[kind.work].name, precision_name(&kind),
                       layout_name(&kind), range->name, mean, range->target, mean >= range->target ? "met" : "missed");
                heading = "";
            }
}

void print_worst(const standings *s) {
    enum { LISTED = 20 };
    if (s->count <= LISTED) return;
    printf("\nThe worst ratios, against their targets:\n");
    for (const result *r = s->results; r < s->results + LISTED; r++) {
        const problem *p = &r->problem;
        printf("%5.2f %5.2f  %s --precision %s --layout %s --size %dx%d --batch %" PRId64, r->ratio, r->target,
               works[p->work].name, precision_name(p), layout_name(p), p->m, p->n, p->batch);
        p->k ? printf(" --rhs %d\n", p->k) : putchar('\n');
    }
}
