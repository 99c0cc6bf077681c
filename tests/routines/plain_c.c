// One of the forms' kernels as plain C, for the slab at the start of its arrays, or if WIDE for all. The build defines
// KERNEL, BITS, IN_LOCAL, WIDE, FORMS_FILE and CALLS_FILE, and may define COMPLEX.
#include "slab.h"

#define __kernel
#define __global
#define __local
#define get_group_id(dimension) (size_t)0
#define get_global_id(dimension) (size_t)0
#define get_global_size(dimension) (size_t)1

forms_kernel KERNEL;

#define SUITE (-1)
#include FORMS_FILE
#if __has_include(CALLS_FILE)  // the linters run before it is written
#include CALLS_FILE
#endif
