// The files of the products. Each needs those above it.

#include "block_sum.h"

#include "api.h"
