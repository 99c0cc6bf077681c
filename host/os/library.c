#include "library.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

teamla_absence teamla_load_library(const char *file, const teamla_import *imports, void *functions) {
    void *const library = dlopen(file, RTLD_NOW), *found = library;
    for (; found && imports->name; imports++) {
        found = dlsym(library, imports->name);
        memcpy((char *)functions + imports->offset, &found, sizeof found);
    }
    teamla_absence absence = {""};
    if (!found) snprintf(absence.text, sizeof absence.text, "%s", dlerror());
    return absence;
}
