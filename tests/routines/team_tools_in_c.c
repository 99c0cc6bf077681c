// team_tools.cl as plain C, in float.
#include "team_tools.h"

#define __kernel
#define __global
#define __local
#define get_group_id(dimension) 0
#define tools tools_in_c
#define BITS 32

tools_kernel tools_in_c;

#include "team_tools.cl"
