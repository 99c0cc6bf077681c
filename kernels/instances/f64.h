// From here to end.h, names are those of double, the device's vectors and global operands.

#define TLA_IS_REAL 1
#define TLA_P(name) tla_##name##_f64
#define TLA_WIDE(name) tla_##name##_wide_f64
#if TLA_ONE_SPACE
#define TLA_L TLA_P
#else
#define TLA_L(name) tla_##name##_local_f64
#endif

#include "double.h"

#include "global.h"
#include "wide.h"
