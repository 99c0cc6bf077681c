// From here to end.h, names are those of complex double, the device's vectors and global operands.

#define TLA_IS_REAL 0
#define TLA_P(name) tla_##name##_c128
#define TLA_WIDE(name) tla_##name##_wide_c128
#if TLA_ONE_SPACE
#define TLA_L TLA_P
#else
#define TLA_L(name) tla_##name##_local_c128
#endif

#include "double.h"

#include "global.h"
#include "wide.h"
