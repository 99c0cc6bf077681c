// From here to end.h, names are those of float, the device's vectors and global operands.

#define TLA_IS_REAL 1
#define TLA_P(name) tla_##name##_f32
#define TLA_WIDE(name) tla_##name##_wide_f32
#if TLA_ONE_SPACE
#define TLA_L TLA_P
#else
#define TLA_L(name) tla_##name##_local_f32
#endif

#include "float.h"

#include "global.h"
#include "wide.h"
