// Instantiates what can cross address spaces, for the route that TLA_ROUTE, TLA_B and TLA_C name.

#include "../engine/copy.h"
#if TLA_COOPERATIVE
#include "../engine/gpu/product.h"
#include "../engine/gpu/product_column.h"
#else
#include "../engine/cpu/product.h"
#include "../engine/cpu/product_column.h"
#endif

#include "../engine/product.h"

#include "../engine/deep_product.h"
#ifdef TLA_MIXED
#include "../products/mixed.h"
#endif

#undef TLA_ROUTE
#undef TLA_B
#undef TLA_C
