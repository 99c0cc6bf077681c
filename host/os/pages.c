#include "pages.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "integers.h"

// A first touch of each small page would take longer than a banded solve does with it.
void *teamla_allocate_pages(int64_t bytes) {
    enum { LINE = 64, HUGE_PAGE = 2 << 20 };
    const int64_t unit = bytes >= 2 * HUGE_PAGE ? HUGE_PAGE : LINE;
    void *memory = aligned_alloc((size_t)unit, (size_t)(ceil_div(bytes, unit) * unit));
    if (memory && unit == HUGE_PAGE) madvise(memory, (size_t)bytes, MADV_HUGEPAGE);  // only advice, so it may fail
    return memory;
}
