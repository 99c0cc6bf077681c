// One of the forms' kernels as plain C, for the slab at the start of its arrays. The build defines KERNEL, FORMS_FILE,
// BITS and IN_LOCAL.
#include "operands.h"

#define __kernel
#define __global
#define __local
#define get_group_id(dimension) (size_t)0
#define get_global_id(dimension) (size_t)0

forms_kernel KERNEL;

#include FORMS_FILE
