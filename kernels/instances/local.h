// From here on, names are those of operands in local memory.

#include "nowhere.h"

#define TLA_SPACE TLA_LOCAL
#define TLA_IN_GLOBAL 0
#define TLA_IN_LOCAL 1
#define TLA TLA_L
#define TLA_R TLA_RL
#define TLA_TO_LOCAL(name) TLA_L(name)
#define TLA_FROM_LOCAL(name) TLA_L(name)
