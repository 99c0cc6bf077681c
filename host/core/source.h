// What a device's compiler is given, whichever it is.
#ifndef TEAMLA_CORE_SOURCE_H
#define TEAMLA_CORE_SOURCE_H

#include "backend.h"

// The source with kernel.h in place of each line that includes it, or before it if none does. Drivers' caches and
// include paths are not to be trusted, so a compiler gets one text. The caller frees it.
tla_status teamla_expand_source(const char *source, bool with_complex, char **text);

// Of a kernel's name, such as "c128".
const char *teamla_suffix_of(tla_type type);

typedef struct {
    char text[512];
} teamla_options;

// The options that make one kernel of its family's program.
teamla_options teamla_options_for(const teamla_variant *variant, tla_type type);
// Appends an option that sets a number, unless that is 0.
void teamla_add_option(teamla_options *options, const char *name, int64_t value);

#endif
