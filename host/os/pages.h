// Memory for scratch.
#ifndef TEAMLA_OS_PAGES_H
#define TEAMLA_OS_PAGES_H

#include <stdint.h>

// Starts on a cache line, and is for `free`. Null if there is none.
void *teamla_allocate_pages(int64_t bytes);

#endif
