// Shared libraries that are loaded when they are needed, and stay.
#ifndef TEAMLA_OS_LIBRARY_H
#define TEAMLA_OS_LIBRARY_H

#include <stddef.h>

// One pointer in a struct of a library's functions.
typedef struct {
    const char *name;
    size_t offset;
} teamla_import;

// Why a library cannot be used, in the loader's words; or empty.
typedef struct {
    char text[256];
} teamla_absence;

// Fills the struct `functions`. The imports end with one that has no name.
teamla_absence teamla_load_library(const char *file, const teamla_import *imports, void *functions);

#endif
