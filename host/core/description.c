#include "description.h"

#include <string.h>

#include "routine.h"

// The build defines TEAMLA_FAMILIES, with a FAMILY(name) for each folder of kernels that has a routines.c.
#define FAMILY(name) extern const teamla_public_routine teamla_##name##_routines[];
TEAMLA_FAMILIES
#undef FAMILY

static const teamla_routine *routine_named(const char *name) {
#define FAMILY(name) teamla_##name##_routines,
    static const teamla_public_routine *const families[] = {TEAMLA_FAMILIES};
    for (size_t i = 0; i < sizeof families / sizeof families[0]; i++)
        for (const teamla_public_routine *known = families[i]; known->name; known++)
            if (strcmp(known->name, name) == 0) return known->routine;
    return NULL;
}

static int count_arguments(const teamla_routine *routine) {
    int count = 0;
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) count += (routine->parameters[arg].role & UPDATES) != 0;
    return count;
}

static double no_flops(const teamla_sizes *sizes) { return (void)sizes, 0; }

teamla_description teamla_describe(const char *name) {
    const teamla_routine *routine = routine_named(name);
    if (!routine) return (teamla_description){0};
    teamla_description description = {count_arguments(routine), .flops = routine->flops ? routine->flops : no_flops,
                                      .conformed = routine->conformed};
    for (int i = 0; i < description.count; i++) {
        const teamla_parameter *own = &routine->parameters[routine->arguments[i]];
        description.arguments[i] = *own;
        description.arguments[i].replaces = 0;  // its bits go by the kernels' numbers, and here by the arguments'
        for (int input = 0; input < description.count; input++)
            if (has_bit(own->replaces, routine->arguments[input])) description.arguments[i].replaces |= 1U << input;
    }
    return description;
}
