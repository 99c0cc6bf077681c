// From here on, names are those of operands in global memory.

#include "nowhere.h"

#define TLA_SPACE TLA_GLOBAL
#define TLA_IN_GLOBAL 1
#define TLA_IN_LOCAL TLA_ONE_SPACE
#define TLA TLA_P
#define TLA_R TLA_RP
#if TLA_ONE_SPACE
#define TLA_TO_LOCAL TLA_P
#define TLA_FROM_LOCAL TLA_P
#else
#define TLA_TO_LOCAL(name) TLA_P(name##_to_local)
#define TLA_FROM_LOCAL(name) TLA_P(name##_from_local)
#endif
