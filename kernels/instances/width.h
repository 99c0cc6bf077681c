// Instantiates what is written over a scalar-or-vector type, for TLA_WIDTH lanes. Each group needs those above it.

#include "../core/vector.h"

#include "../core/numbers.h"
#include "../core/transpose.h"

#include "../core/long_product.h"
#include "../engine/lanes.h"

#define TLA_PART(routines, lane, team) lane
#include "../families.h"
