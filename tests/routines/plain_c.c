// One of the forms' kernels as plain C, for the slab at the start of its arrays. The build defines KERNEL, BITS,
// IN_LOCAL, FORMS_FILE and CALLS_FILE.
#include "slab.h"

#define __kernel
#define __global
#define __local
#define get_group_id(dimension) (size_t)0
#define get_global_id(dimension) (size_t)0

forms_kernel KERNEL;

#define FAMILY (-1)
#include FORMS_FILE
#if __has_include(CALLS_FILE)  // the linters run before it is written
#include CALLS_FILE
#endif
