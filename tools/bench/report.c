#include "report.h"

#include <inttypes.h>
#include <stdio.h>

static double quotient(double x, double y) { return y > 0 ? x / y : 0; }

void report_heading(const report *r) {
    if (r->csv)
        fputs("work,precision,m,n,k,batch,seconds,peer_seconds,gflops,peer_gflops,ratio,target,limit_seconds,verdict,"
              "peak_share,over_memory,jacobi_seconds,cores,device,peer,peer_routine,setting,layout\n",
              r->csv);
    if (!r->table) return;
    printf("teamla %s on %s", tla_version(), r->device);
    if (r->cores) printf(", %d %s", r->cores, r->cores == 1 ? "core" : "cores");
    if (*r->peer) printf(", against %s", r->peer);
    if (!r->timed) printf("\nThis device is simulated, so results are checked and no time is given.");
    for (int f64 = 1; f64 >= 0; f64--)
        if (r->peak[f64] > 0) printf("\nfma peak in %s: %.1f GFLOP/s", f64 ? "double" : "float", r->peak[f64] / 1e9);
    printf("\n\n%-14s %-6s %-7s %9s %5s %7s %9s %8s %8s %6s %6s %-6s %6s %7s %9s  %s\n", "work", "type", "layout",
           "size", "k", "batch", "ms", "GFLOP/s", "peer's", "ratio", "target", "", "% peak", "/memory", "Jacobi ms",
           "peer's routine");
}

void report_setting(report *r, const char *setting) {
    r->setting = setting;
    if (r->table) printf("%s:\n", setting);
}

static const char *judge(report *r, const measurement *m, bool has_target, bool met) {
    r->failures += m->failed;
    r->targets += has_target && r->timed;
    if (m->failed) return "FAILED";
    if (!r->timed) return "right";
    if (!has_target) return "";
    r->met += met;
    return met ? "met" : "missed";
}

// What a line shows. A figure of 0 is left blank.
typedef struct {
    const char *name, *verdict;
    const problem *problem;
    measurement times;
    double flops, target, limit;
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
    fprintf(r->csv, "%s,%s,%d,%d,%d,%" PRId64, l->name, precision_name(p), p->m, p->n, p->k, p->batch);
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
    fprintf(r->csv, ",%s\n", layout_name(p));
}

static void put_cell(int width, int decimals, double value) {
    value > 0 ? printf(" %*.*f", width, decimals, value) : printf(" %*s", width, "");
}

static void put_table(const report *r, const line *l) {
    const problem *p = l->problem;
    const measurement *m = &l->times;
    const double speed = quotient(l->flops, m->seconds);
    char size[32];
    p->m == p->n ? snprintf(size, sizeof size, "%d", p->n) : snprintf(size, sizeof size, "%dx%d", p->m, p->n);
    printf("%-14s %-6s %-7s %9s", l->name, precision_name(p), layout_name(p), size);
    put_cell(5, 0, p->k);
    put_cell(7, 0, (double)p->batch);
    put_cell(9, 3, m->seconds * 1e3);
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
    printf("  %s\n", m->peer_variant.text);
}

static void put_line(const report *r, line l) {
    if (l.times.failed || !r->timed) l.times = (measurement){0};  // the speed of a wrong answer means nothing either
    if (r->csv) put_csv(r, &l);
    if (r->table) put_table(r, &l);
    fflush(NULL);
}

void report_row(report *r, const row *wanted, const measurement *m) {
    const problem *p = &wanted->problem;
    const double target = m->peer_seconds > 0 ? wanted->target : 0;
    const char *verdict = judge(r, m, target > 0, m->peer_seconds >= target * m->seconds);
    if (target > 0 && !m->failed) add_result(&r->standings, p, m->peer_seconds / m->seconds, target);
    put_line(r, (line){works[p->work].name, verdict, p, *m, .flops = problem_flops(p), .target = target});
}

void report_own_race(report *r, const problem *p, const measurement *m, double flops, double target) {
    const char *verdict = judge(r, m, true, m->peer_seconds >= target * m->seconds);
    put_line(r, (line){works[p->work].name, verdict, p, *m, .flops = flops, .target = target});
}

void report_wait(report *r, const char *name, const problem *p, const measurement *m, double limit) {
    put_line(r, (line){name, judge(r, m, true, m->seconds < limit), p, *m, .limit = limit});
}

void report_backward(report *r, const char *name, const problem *p, const measurement *m, double most_times) {
    const double limit = m->failed || !r->timed ? 0 : most_times * m->peer_seconds;
    put_line(r, (line){name, judge(r, m, true, m->seconds <= limit), p, *m, .limit = limit});
}

void report_summary(const report *r) {
    if (!r->table) return;
    if (r->races_libraries) print_means(&r->standings, r->cores);
    print_worst(&r->standings);
    if (r->targets) printf("\n%d of %d targets met.\n", r->met, r->targets);
    if (r->failures) printf("%d of the rows failed.\n", r->failures);
}
