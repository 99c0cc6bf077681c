// Forgets the names that an instance's file, such as f32.h, defined.

#include "nowhere.h"

#undef TLA_IS_REAL
#undef TLA_BITS
#undef TLA_P
#undef TLA_WIDE
#undef TLA_L
#undef TLA_V
#undef TLA_RP
#undef TLA_RWIDE
#undef TLA_RL
#undef TLA_RV
#undef TLA_WIDTH
#undef TLA_LITERAL
#undef TLA_X86
#undef TLA_LIBM
#undef TLA_REAL
#undef TLA_INTEGER
#undef TLA_EPSILON
#undef TLA_FRACTION_BITS
#undef TLA_BIAS
#undef TLA_LARGEST
