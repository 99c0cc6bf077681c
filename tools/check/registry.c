#include "registry.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROUTINES = 512 };

static struct {
    const check_routine *routine;
    int suite;
    const char *family;
} places[MOST_ROUTINES + 1];
static int count;

teamla_sizes sizes_in_tests(const check_routine *r, const parameter *p, teamla_sizes s) {
    return (teamla_sizes){s.batch, r->wide ? s.n : s.m, r->wide ? s.m : s.n, p->role & ANY_COLS ? s.n : s.k, s.r};
}

// A dimension is known by its value where all sizes differ.
static char letter_of(const check_routine *r, const parameter *p, const teamla_dimension *d) {
    enum { R = 10, N = 100, M = 200, K = 400 };
    const teamla_sizes sizes = sizes_in_tests(r, p, (teamla_sizes){1, M, N, K, R});
    const int64_t size = d->of(&sizes);
    if (size < 10) return "0123456789"[size];
    return (char)(size == M ? 'm' : size == N ? 'n' : size == K ? 'k' : size == R ? 'r' : '?');
}

static void complete_parameter(const check_routine *r, const teamla_description *d, parameter *p) {
    const teamla_parameter *own = d->arguments, *const end = own + d->count;
    while (own < end && strcmp(own->name, p->name) != 0) own++;
    if (own == end) errx(EXIT_FAILURE, "the library describes no operand %s of %s", p->name, r->function);
    p->role |= own->role | (own->element == INTEGERS ? INTEGRAL : 0) | (strstr(p->name, "info") ? INFO : 0);
    p->rows = own->rows;
    p->cols = own->cols;
    p->element = own->element;
    const teamla_parameter *input = own->replaces ? &d->arguments[__builtin_ctz(own->replaces)] : NULL;
    if (input && (!r->wide || input->rows == own->rows)) p->replaces = input->name;  // a wide system's X outgrows its B
    p->shape[0] = letter_of(r, p, p->rows);
    p->shape[1] = letter_of(r, p, p->cols);
}

static void complete_routine(check_routine *r) {
    const teamla_description d = teamla_describe(r->function);
    r->flops = d.flops;
    for (parameter *p = r->parameters; p->name; p++) {
        complete_parameter(r, &d, p);
        r->tall |= p->role & TALL && p->role & IN;
    }
}

__attribute__((constructor)) static void complete_registry(void) {
    int suite = 0;
    for (const check_family *f = families; f->name; f++)
        for (const check_suite *s = f->suites; s->routines; s++, suite++)
            for (check_routine *r = s->routines; r->name; r++, count++) {
                if (count == MOST_ROUTINES) errx(EXIT_FAILURE, "the registry is full");
                complete_routine(r);
                places[count].routine = r;
                places[count].suite = suite;
                places[count].family = f->name;
            }
}

int routine_count(void) { return count; }
const check_routine *routine_at(int index) { return index < 0 ? NULL : places[index].routine; }
int suite_of(int index) { return places[index].suite; }
const char *family_of(int index) { return places[index].family; }

int routine_named(const char *name) {
    for (int i = 0; routine_at(i); i++)
        if (strcmp(routine_at(i)->name, name) == 0) return i;
    return -1;
}

int parameter_named(const check_routine *r, const char *name) {
    for (int i = 0; name && i < MOST_PARAMETERS && r->parameters[i].name; i++)
        if (strcmp(r->parameters[i].name, name) == 0) return i;
    return -1;
}

const check_routine *maker_of(const char *source) {
    for (int i = 0; source && i < count; i++) {
        const size_t length = strlen(routine_at(i)->name);
        if (strncmp(source, routine_at(i)->name, length) == 0 && source[length] == ':') return routine_at(i);
    }
    return NULL;
}
