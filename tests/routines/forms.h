// What write_forms.c and the tests of its output agree on.
#ifndef TEAMLA_TEST_FORMS_H
#define TEAMLA_TEST_FORMS_H

#include <string.h>

#include "registry.h"

// Whether a team form takes it as a view, and not as a pointer.
static inline bool is_view(const parameter *p) {
    return !(p->role & (INTEGRAL | PACKED)) && strcmp(p->shape, "11") != 0;
}

// In elements, by the routine's registration.
int64_t work_size(int routine, bool one_thread, int64_t m, int64_t n, int64_t k, int64_t width);

#endif
