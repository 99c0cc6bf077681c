// Where a launch's instructions and its warps' cycles went, by function and by source line.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver.h"

typedef struct {
    int function, line, inlined_at;
    expense spent;
} place;

static int by_position(const void *a, const void *b) { return memcmp(a, b, offsetof(place, inlined_at) + sizeof(int)); }

static int costliest_first(const void *a, const void *b) {
    const int64_t x = ((const place *)a)->spent.cycles, y = ((const place *)b)->spent.cycles;
    return (x < y) - (x > y);
}

static void add_expense(expense *to, expense more) {
    to->instructions += more.instructions;
    to->cycles += more.cycles;
}

// Adds up the equal places, and returns how many are left.
static size_t merge(place *places, size_t count) {
    qsort(places, count, sizeof *places, by_position);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (kept && by_position(&places[kept - 1], &places[i]) == 0)
            add_expense(&places[kept - 1].spent, places[i].spent);
        else
            places[kept++] = places[i];
    qsort(places, kept, sizeof *places, costliest_first);
    return kept;
}

static void quote(const char *before, const char *source, int line) {
    if (!line) return;
    while (--line > 0 && strchr(source, '\n')) source = strchr(source, '\n') + 1;
    source += strspn(source, " ");
    fprintf(stderr, "%s%.*s", before, (int)least((int64_t)strcspn(source, "\n"), 100), source);
}

static void print_places(const module *m, const char *source, const place *places, int64_t count, expense total) {
    fprintf(stderr, "  cycles  instructions\n");
    for (const place *p = places; p < places + count && p->spent.cycles; p++) {
        fprintf(stderr, "  %5.1f%%  %5.1f%%  %s", 100.0 * (double)p->spent.cycles / (double)total.cycles,
                100.0 * (double)p->spent.instructions / (double)total.instructions, m->functions[p->function].name);
        quote(": ", source, p->line);
        quote("\n                      inlined at: ", source, p->inlined_at);
        fputc('\n', stderr);
    }
}

void print_profile(const module *m, const char *source, const expense *expenses, int64_t rows) {
    place *places = allocate((size_t)m->length, sizeof *places);
    for (int by_line = 0; by_line < 2; by_line++) {
        expense total = {0, 0};
        for (int i = 0; i < m->length; i++) {
            const origin *at = &m->origins[i];
            places[i] = (place){at->function, by_line ? at->line : 0, by_line ? at->inlined_at : 0, expenses[i]};
            add_expense(&total, expenses[i]);
        }
        print_places(m, source, places, least((int64_t)merge(places, (size_t)m->length), rows), total);
    }
    free(places);
}
