// Holds routines to the counts in a table, or records them there. Usage: ceilings TABLE [--renew] [ROUTINE...]
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "estimate.h"

enum { NS, INSTRUCTIONS, BYTES, REGISTERS, SPILLED, FIGURES };
static const char *const figure_names[FIGURES] = {"estimated ns", "instructions", "global bytes", "registers",
                                                  "spilled bytes"};
// A change elsewhere can move the compiler's choices a little.
static const double allowances[FIGURES] = {1.05, 1.03, 1.03, 1.03, 1.1};

typedef struct {
    char routine[32];
    request request;
    double figures[FIGURES];
} row;

// A new row may end after its sizes.
static row read_row(const char *line) {
    row r = {.routine = ""};
    char type[5] = "";
    int length = 0;
    sscanf(line, "%31s %4s%n", r.routine, type, &length);
    char *rest = (char *)line + length;
    r.request.type = strncmp(type, "f32", 3) == 0 ? TLA_F32 : TLA_F64;
    r.request.interleaved = type[3] == 'i';
    int64_t *const sizes[] = {&r.request.m, &r.request.n, &r.request.k, &r.request.batch};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) *sizes[i] = strtol(rest, &rest, 10);
    for (int i = 0; i < FIGURES; i++) r.figures[i] = strtod(rest, &rest);
    if (r.request.m < 1 || r.request.n < 1 || r.request.k < 1) give_up("this row lacks its sizes: %s", line);
    return r;
}

static void write_row(FILE *to, const row *r) {
    const request *q = &r->request;
    const double *f = r->figures;
    fprintf(to, "%-21s %s%c%5" PRId64 " %5" PRId64 " %5" PRId64 " %6" PRId64 " %10.3f %12.1f %12.0f %9.0f %7.0f\n",
            r->routine, q->type == TLA_F32 ? "f32" : "f64", q->interleaved ? 'i' : ' ', q->m, q->n, q->k, q->batch,
            f[NS], f[INSTRUCTIONS], f[BYTES], f[REGISTERS], f[SPILLED]);
}

static row measured(row r) {
    r.request.routine = r.routine;
    const measurement m = measure(r.request);
    if (!m.same_bits) give_up("%s with n = %" PRId64 " differs from the host", r.routine, r.request.n);
    r.request.batch = m.batch;
    r.figures[NS] = m.ns;
    r.figures[INSTRUCTIONS] = (double)m.counts.instructions / (double)m.batch;
    r.figures[BYTES] = (double)m.counts.global_bytes / (double)m.batch;
    r.figures[REGISTERS] = (double)m.counts.kernel.registers;
    r.figures[SPILLED] = (double)m.counts.kernel.spilled_bytes;
    write_row(stdout, &r);
    fflush(stdout);
    return r;
}

static bool is_within(const row *now, const row *recorded) {
    bool within = true;
    for (int i = 0; i < FIGURES; i++) {
        if (now->figures[i] <= recorded->figures[i] * allowances[i]) continue;
        printf("  FAILED: %g %s, and the table has %g\n", now->figures[i], figure_names[i], recorded->figures[i]);
        within = false;
    }
    return within;
}

static bool is_chosen(const char *line, char **names) {
    if (strchr("#\n", *line)) return false;
    for (char **name = names; *name; name++)
        if (strncmp(line, *name, strlen(*name)) == 0 && line[strlen(*name)] == ' ') return true;
    return !*names;
}

static void replace_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    if (!file || fputs(text, file) < 0 || fclose(file) != 0) give_up("cannot write %s: %s", path, strerror(errno));
}

int main(int argc, char **argv) {
    if (argc < 2) give_up("usage: simulate ceilings TABLE [--renew] [ROUTINE...]");
    const bool renews = argc > 2 && strcmp(argv[2], "--renew") == 0;
    setenv("TEAMLA_SIM_RACES", "0", 0);
    char *text = NULL, line[256];
    size_t length = 0;
    FILE *table = fopen(argv[1], "r"), *renewed = open_memstream(&text, &length);
    if (!table || !renewed) give_up("cannot read %s: %s", argv[1], strerror(errno));

    int rows = 0, failures = 0;
    while (fgets(line, sizeof line, table)) {
        if (!is_chosen(line, argv + 2 + renews)) {
            fputs(line, renewed);
            continue;
        }
        const row recorded = read_row(line);
        const row now = measured(recorded);
        write_row(renewed, &now);
        rows++;
        failures += !renews && !is_within(&now, &recorded);
    }
    fclose(table);
    fclose(renewed);
    if (rows == 0) give_up("%s has no such row", argv[1]);
    if (renews) replace_file(argv[1], text);
    free(text);
    return failures > 0;
}
