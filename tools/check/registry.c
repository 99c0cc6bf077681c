#include "registry.h"

#include <string.h>

typedef struct {
    const check_routine *routine;
    int suite;
    const char *family;
} place;

static place find(int index) {
    int suite = 0;
    for (const check_family *f = families; f->name; f++)
        for (const check_suite *s = f->suites; s->routines; s++, suite++)
            for (const check_routine *r = s->routines; r->name; r++)
                if (index-- == 0) return (place){r, suite, f->name};
    return (place){0};
}

const check_routine *routine_at(int index) { return find(index).routine; }
int suite_of(int index) { return find(index).suite; }
const char *family_of(int index) { return find(index).family; }

int routine_count(void) {
    int count = 0;
    while (routine_at(count)) count++;
    return count;
}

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
