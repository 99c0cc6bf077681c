#include "report.h"

#include <err.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static double quotient(double x, double y) { return y > 0 ? x / y : 0; }

void report_heading(const report *r) {
    if (r->csv)
        fputs("work,precision,m,n,k,batch,seconds,peer_seconds,gflops,peer_gflops,ratio,target,limit_seconds,verdict,"
              "peak_share,over_memory,jacobi_seconds,cores,device,peer,peer_routine,setting,layout,"
              "estimated_seconds,width,matrix\n",
              r->csv);
    if (!r->table) return;
    printf("teamla %s on %s", tla_version(), r->device);
    if (r->cores) printf(", %d %s", r->cores, r->cores == 1 ? "core" : "cores");
    if (*r->peer) printf(", against %s", r->peer);
    if (!r->timed) printf("\nThis device is simulated, so results are checked and no time is given.");
    for (int f64 = 1; f64 >= 0; f64--)
        if (r->peak[f64] > 0) printf("\nfma peak in %s: %.1f GFLOP/s", f64 ? "double" : "float", r->peak[f64] / 1e9);
    if (r->estimates.count)
        printf(
            "\nAn estimate is no measurement: it is the ns for each matrix in the simulator's model of a full H100.");
    printf("\n\n%-14s %-6s %-11s %9s", "work", "type", "layout", "size");
    if (r->shows_bands) printf(" %5s %-8s", "width", "matrix");
    printf(" %5s %8s %9s", "k", "batch", "ms");
    if (r->estimates.count) printf(" %10s %10s", "ns each", "estimate");
    printf(" %8s %8s %6s %6s %-6s %6s %7s %9s  %s\n", "GFLOP/s", "peer's", "ratio", "target", "", "% peak", "/memory",
           "Jacobi ms", "peer's routine");
    fflush(NULL);
}

void report_setting(report *r, const char *setting) {
    r->setting = setting;
    if (r->table) printf("%s:\n", setting);
}

static const char *judge(report *r, const measurement *m, bool has_target, bool met) {
    r->tally.failures += m->failed;
    r->tally.peer_failures += m->peer_failed;
    r->tally.targets += has_target && r->timed;
    if (m->failed) return "FAILED";
    if (!r->timed) return "right";
    if (!has_target) return "";
    r->tally.met += met;
    return met ? "met" : "missed";
}

// What a line shows. A figure of 0 is left blank.
typedef struct {
    const char *name, *verdict;
    const problem *problem;
    measurement times;
    double flops, target, limit, estimate;
} line;

static void put_field(FILE *to, double value) { value > 0 ? fprintf(to, ",%.6g", value) : putc(',', to); }

static void put_quoted(FILE *to, const char *text) {
    fputs(",\"", to);
    for (; *text; text++) *text == '"' ? fputs("\"\"", to) : putc(*text, to);
    putc('"', to);
}

static void put_csv(const report *r, const line *l) {
    const problem *p = l->problem;
    const measurement *m = &l->times;
    fprintf(r->csv, "%s,%s,%d,%d,%d,%" PRId64, l->name, precision_name(precision_of(p)), p->m, p->n, p->k, p->batch);
    const double speed = quotient(l->flops, m->seconds);
    const double figures[] = {m->seconds,
                              m->peer_seconds,
                              speed / 1e9,
                              quotient(l->flops, m->peer_seconds) / 1e9,
                              quotient(m->peer_seconds, m->seconds),
                              l->target,
                              l->limit};
    for (size_t i = 0; i < sizeof figures / sizeof *figures; i++) put_field(r->csv, figures[i]);
    fprintf(r->csv, ",%s", l->verdict);
    put_field(r->csv, quotient(speed, r->peak[p->f64]));
    put_field(r->csv, quotient(m->seconds, m->memory_seconds));
    put_field(r->csv, m->jacobi_seconds);
    put_field(r->csv, r->cores);
    put_quoted(r->csv, r->device);
    put_quoted(r->csv, r->peer);
    put_quoted(r->csv, m->peer_variant.text);
    put_quoted(r->csv, r->setting);
    fprintf(r->csv, ",%s", layout_name(p));
    put_field(r->csv, l->estimate);
    put_field(r->csv, p->width);
    fprintf(r->csv, ",%s\n", matrix_name(p));
}

static void put_cell(int width, int decimals, double value) {
    value > 0 ? printf(" %*.*f", width, decimals, value) : printf(" %*s", width, "");
}

static void put_nanoseconds(double seconds) { put_cell(10, seconds < 100e-9 ? 2 : 0, seconds * 1e9); }

static void put_table(const report *r, const line *l) {
    const problem *p = l->problem;
    const measurement *m = &l->times;
    const double speed = quotient(l->flops, m->seconds);
    char size[32];
    p->m == p->n ? snprintf(size, sizeof size, "%d", p->n) : snprintf(size, sizeof size, "%dx%d", p->m, p->n);
    printf("%-14s %-6s %-11s %9s", l->name, p->is_complex ? (p->f64 ? "c128" : "c64") : bare_precision(p),
           layout_name(p), size);
    if (r->shows_bands) {
        put_cell(5, 0, p->width);
        printf(" %-8s", matrix_name(p));
    }
    put_cell(5, 0, p->k);
    put_cell(8, 0, (double)p->batch);
    put_cell(9, 3, m->seconds * 1e3);
    if (r->estimates.count) {
        put_nanoseconds(m->seconds / (double)p->batch);
        put_nanoseconds(l->estimate / (double)p->batch);
    }
    if (l->limit > 0) {
        printf(" %31s %s", "", l->verdict);
        if (m->peer_seconds > 0)
            printf(" (%.2f times the forward call; at most %g)\n", m->seconds / m->peer_seconds,
                   l->limit / m->peer_seconds);
        else
            printf(" (under %g ms)\n", l->limit * 1e3);
        return;
    }
    put_cell(8, 2, speed / 1e9);
    put_cell(8, 2, quotient(l->flops, m->peer_seconds) / 1e9);
    put_cell(6, 2, quotient(m->peer_seconds, m->seconds));
    put_cell(6, 2, l->target);
    printf(" %-6s", l->verdict);
    put_cell(6, 1, 100 * quotient(speed, r->peak[p->f64]));
    put_cell(7, 2, quotient(m->seconds, m->memory_seconds));
    put_cell(9, 3, m->jacobi_seconds * 1e3);
    printf("  %s%s\n", m->peer_variant.text, m->peer_failed ? " (a way of the peer's failed)" : "");
}

static void put_line(const report *r, line l) {
    if (l.times.failed || !r->timed) l.times = (measurement){0};  // the speed of a wrong answer means nothing either
    if (r->csv) put_csv(r, &l);
    if (r->table) put_table(r, &l);
    fflush(NULL);
}

static void add_result(standings *s, const problem *p, double ratio, double target) {
    s->results = reallocarray(s->results, s->count + 1, sizeof *s->results);
    if (!s->results) err(1, "reallocarray");
    result *place = &s->results[s->count++];
    for (; place > s->results && place[-1].ratio / place[-1].target > ratio / target; place--) place[0] = place[-1];
    *place = (result){*p, ratio, target};
}

enum { LISTED = 20 };  // of the worst ratios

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
        if (p->work != kind->work || precision_of(p) != precision_of(kind) || p->column_major != kind->column_major)
            continue;
        if (p->batch < kind->batch || p->m != p->n || p->n < range->least || p->n > range->most) continue;
        logs += log(s->results[i].ratio);
        count++;
    }
    return count < 2 ? 0 : exp(logs / count);
}

// For each factorisation of square matrices in batches that occupy all cores, the geometric means over sizes.
static void print_means(const standings *s, int cores) {
    static const work factorisations[] = {LU, CHOLESKY_LOWER, QR, EIGH};
    static const size_range ranges[] = {
        {"n <= 32", 1, 32, 2}, {"33 to 256", 33, 256, 1.5}, {"n > 256", 257, INT_MAX, 1.15}};
    const char *heading = "\nGeometric means over sizes:\n";
    for (int variety = 0; variety < 4; variety++)
        for (size_t i = 0; i < sizeof factorisations / sizeof *factorisations; i++)
            for (const size_range *range = ranges; range < ranges + sizeof ranges / sizeof *ranges; range++) {
                const problem kind = {factorisations[i], .f64 = variety < 2, .batch = cores,
                                      .column_major = variety % 2};
                const double mean = mean_of(s, &kind, range);
                if (mean == 0) continue;
                printf("%s%-14s %-6s %-11s %9s %6.2f %6.2f %s\n", heading, works[kind.work].name,
                       precision_name(precision_of(&kind)), layout_name(&kind), range->name, mean, range->target,
                       mean >= range->target ? "met" : "missed");
                heading = "";
            }
}

static void print_spread(const standings *s) {
    if (s->count <= LISTED) return;
    double *ratios = calloc(s->count, sizeof *ratios), on_a_par = 0;
    if (!ratios) err(1, "calloc");
    for (size_t i = 0; i < s->count; i++) on_a_par += (ratios[i] = s->results[i].ratio) >= 0.95;
    const double median = sort_for_median(ratios, s->count);
    printf("\nThe median ratio is %.2f, %.0f%% are at least 0.95, and the least is %.2f.\n", median,
           100 * on_a_par / (double)s->count, ratios[0]);
    free(ratios);
}

static void print_worst(const standings *s) {
    if (s->count <= LISTED) return;
    printf("\nThe worst ratios, against their targets:\n");
    for (const result *r = s->results; r < s->results + LISTED; r++) {
        const problem *p = &r->problem;
        printf("%5.2f %5.2f  %s%s --precision %s --layout %s --size %dx%d --batch %" PRId64, r->ratio, r->target,
               works[p->work].name, p->is_complex ? " --complex" : "", bare_precision(p), layout_name(p), p->m, p->n,
               p->batch);
        if (p->width) printf(" --width %d --matrix %s", p->width, matrix_name(p));
        p->k ? printf(" --rhs %d\n", p->k) : putchar('\n');
    }
}

// A smaller lead will do where memory sets the pace, and in complex over MKL's compact routines.
static double target_of(const row *wanted, const measurement *m) {
    const double over_compact = 1.2;
    if (m->peer_seconds <= 0) return 0;
    if (wanted->over_memory > 0)
        return fmin(wanted->target, m->peer_seconds / (wanted->over_memory * m->memory_seconds));
    if (!wanted->problem.is_complex || m->uncompact_seconds <= m->peer_seconds) return wanted->target;
    return fmax(fmin(over_compact, wanted->target), wanted->target * m->peer_seconds / m->uncompact_seconds);
}

void report_row(report *r, const row *wanted, const measurement *m) {
    const problem *p = &wanted->problem;
    const double target = target_of(wanted, m);
    const char *verdict = judge(r, m, target > 0, m->peer_seconds >= target * m->seconds);
    if (target > 0 && !m->failed) add_result(&r->standings, p, m->peer_seconds / m->seconds, target);
    put_line(r, (line){works[p->work].name, verdict, p, *m, .flops = problem_flops(p), .target = target,
                       .estimate = estimated_seconds(&r->estimates, p)});
}

void report_own_race(report *r, const problem *p, const measurement *m, double flops, double target) {
    const char *verdict = judge(r, m, true, m->peer_seconds >= target * m->seconds);
    put_line(r, (line){works[p->work].name, verdict, p, *m, .flops = flops, .target = target});
}

void report_wait(report *r, const char *name, const problem *p, const measurement *m, double limit) {
    put_line(r, (line){name, judge(r, m, true, m->seconds < limit), p, *m, .limit = limit});
}

void report_pass(report *r, const char *name, const problem *p, const measurement *m, double most_times) {
    const double limit = m->failed || !r->timed ? 0 : most_times * m->peer_seconds;
    put_line(r, (line){name, judge(r, m, true, m->seconds <= limit), p, *m, .limit = limit});
}

void report_summary(const report *r) {
    if (!r->table) return;
    if (r->races_libraries) print_means(&r->standings, r->cores);
    print_worst(&r->standings);
    print_spread(&r->standings);
    if (r->tally.targets) printf("\n%d of %d targets met.\n", r->tally.met, r->tally.targets);
    if (r->tally.failures) printf("%d of the rows failed.\n", r->tally.failures);
    if (r->tally.peer_failures)
        printf("A peer failed %d %s.\n", r->tally.peer_failures, r->tally.peer_failures == 1 ? "time" : "times");
}
