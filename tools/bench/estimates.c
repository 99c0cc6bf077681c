// The rows of ceilings.txt count, and two kinds of Markdown table, whose rows start with a routine in backquotes:
//   | n | 8 | 16 |                                         ns for each matrix
//   | Large matrices | TFLOP/s at n = 512 | At n = 1024 |   rates
#include "estimates.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_COLUMNS = 16 };

typedef struct {
    char *cells[MOST_COLUMNS];
    int count;
} table_row;

typedef struct {
    int n[MOST_COLUMNS];  // 0 for a column of anything else
    bool has_rates;
} heading;

// `line` starts with a bar, and so does each cell.
static table_row split(char *line) {
    table_row r = {0};
    for (char *rest = line + 1; rest && r.count < MOST_COLUMNS;) r.cells[r.count++] = strsep(&rest, "|");
    return r;
}

// The cell's one number, without the commas between its thousands; or 0.
static double number_in(const char *cell) {
    char digits[32] = "", *end = NULL;
    for (size_t used = 0; *cell && used < sizeof digits - 1; cell++)
        if (*cell != ',' && *cell != ' ') digits[used++] = *cell;
    const double value = strtod(digits, &end);
    return *end ? 0 : value;
}

static heading read_heading(const table_row *r) {
    heading h = {.has_rates = r->count > 1 && strstr(r->cells[1], "TFLOP/s")};
    for (int i = 1; i < r->count; i++) {
        const char *size = strstr(r->cells[i], "t n = ");
        if (h.has_rates && size) h.n[i] = (int)number_in(strchr(size, '=') + 1);
        if (strcmp(r->cells[0], " n ") == 0) h.n[i] = (int)number_in(r->cells[i]);
    }
    return h;
}

static work work_named(const char *name) {
    work w = 0;
    while (w < WORK_COUNT && strcmp(works[w].name, name) != 0) w++;
    return w;
}

static void add(estimates *known, problem one, double seconds) {
    known->all = reallocarray(known->all, known->count + 1, sizeof *known->all);
    if (!known->all) err(1, "reallocarray");
    known->all[known->count++] = (estimate){one, seconds};
}

// A comma may follow the routine, as in "`svd`, with vectors". Other words make it another figure, such as a ratio.
static void add_table_row(estimates *known, const heading *h, const table_row *r) {
    char name[32] = "", next = ',';
    sscanf(r->cells[0], " `%31[^`]` %c", name, &next);
    const work w = next == ',' ? work_named(name) : WORK_COUNT;
    for (int i = 1; i < r->count && w < WORK_COUNT; i++) {
        const double figure = number_in(r->cells[i]);
        const problem one = {w, true, h->n[i], h->n[i], works[w].solves, 1};
        if (one.n > 0 && figure > 0) add(known, one, h->has_rates ? problem_flops(&one) / figure / 1e12 : figure / 1e9);
    }
}

// The routine, its type, m, n, k, the batch and the ns. Only a solve has a k here.
static void add_ceiling(estimates *known, const char *line) {
    char name[32] = "", bits[3] = "";
    int length = 0;
    if (sscanf(line, "%31s f%2[2346]%n", name, bits, &length) != 2 || work_named(name) == WORK_COUNT) return;
    double numbers[5];
    char *rest = (char *)line + length;
    for (int i = 0; i < 5; i++) numbers[i] = strtod(rest, &rest);
    const work w = work_named(name);
    const problem one = {w, *bits == '6', (int)numbers[0], (int)numbers[1], works[w].solves ? (int)numbers[2] : 0, 1};
    if (numbers[4] > 0) add(known, one, numbers[4] / 1e9);
}

estimates read_estimates(const char *path) {
    FILE *file = fopen(path, "re");
    if (!file) err(2, "%s", path);
    estimates known = {0};
    heading h = {0};
    char *line = NULL;
    size_t capacity = 0;
    for (bool in_table = false; getline(&line, &capacity, file) > 0; in_table = *line == '|') {
        if (*line != '|') {
            add_ceiling(&known, line);
            continue;
        }
        const table_row r = split(line);
        if (in_table)
            add_table_row(&known, &h, &r);
        else
            h = read_heading(&r);
    }
    free(line);
    fclose(file);
    if (!known.count) errx(2, "%s has no estimates, as docs/gpu.md and tests/gpu/ceilings.txt have", path);
    return known;
}

double estimated_seconds(const estimates *known, const problem *p) {
    for (size_t i = 0; i < known->count; i++) {
        const problem *one = &known->all[i].problem;
        if (one->work == p->work && precision_of(one) == precision_of(p) && one->m == p->m && one->n == p->n &&
            one->k == p->k && !p->column_major)
            return known->all[i].seconds * (double)p->batch;
    }
    return 0;
}
