// Instantiates what is written over a scalar-or-vector type, for TLA_WIDTH lanes. Each group needs those above it.

#if TLA_IS_REAL
#include "../core/vector.h"

#include "../core/shuffles.h"
#else
#include "../core/complex_vector.h"
#endif

#include "../core/bits.h"
#if TLA_IS_REAL
#include "../core/entry.h"
#else
#include "../core/complex_entry.h"
#endif

#include "../core/numbers.h"
#include "../core/transpose.h"

#include "../core/long_product.h"
#include "../engine/lane_blocks.h"
#include "../engine/lanes.h"

#define TLA_PART(routines, lane, team) lane
#include "../families.h"
