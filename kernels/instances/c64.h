// From here to end.h, names are those of complex float, the device's vectors and global operands.

#define TLA_IS_REAL 0
#define TLA_P(name) tla_##name##_c64
#define TLA_WIDE(name) tla_##name##_wide_c64
#if TLA_ONE_SPACE
#define TLA_L TLA_P
#else
#define TLA_L(name) tla_##name##_local_c64
#endif

#include "float.h"

#include "global.h"
#include "wide.h"
