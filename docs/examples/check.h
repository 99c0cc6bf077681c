// How the examples treat failure: they say why, and stop.
#ifndef EXAMPLES_CHECK_H
#define EXAMPLES_CHECK_H

#include <stdio.h>
#include <stdlib.h>
#include <teamla/teamla.h>

static inline void require(int condition, const char *complaint) {
    if (condition) return;
    fprintf(stderr, "%s\n", complaint);
    exit(EXIT_FAILURE);
}

static inline void check(tla_status status) { require(status == TLA_OK, tla_last_error()); }

static inline void check_cl(cl_int code) {
    if (code == CL_SUCCESS) return;
    fprintf(stderr, "OpenCL gave error %d\n", code);
    exit(EXIT_FAILURE);
}

// For an example that cannot run on this machine. CTest counts the status as a skip.
static inline void skip_unless(int condition, const char *need) {
    if (condition) return;
    fprintf(stderr, "This example needs %s.\n", need);
    exit(77);
}

static inline void *zeros(size_t count, size_t size) {
    void *memory = calloc(count, size);
    require(memory != NULL, "out of memory");
    return memory;
}

#endif
