// Instantiates what can cross address spaces, for the route that TLA_ROUTE, TLA_B and TLA_C name.

#include "../engine/copy.h"
#include "../engine/product.h"
#ifdef TLA_PUBLIC_ROUTE
#include "../products/matmul.h"
#endif

#undef TLA_ROUTE
#undef TLA_B
#undef TLA_C
