// Instantiates what can cross address spaces. A product's left operand is in TLA_SPACE; TLA_B names things in the
// space of its right operand (a copy's source), TLA_C in that of its output, and TLA_ROUTE the instance itself.

#include "core/copy.h"
#include "core/product_column.h"
#if TLA_COOPERATIVE
#include "core/product_cooperative.h"
#else
#include "core/product_vector.h"
#endif

// C = AB, C += AB or C -= AB, as `how` says; it may also confine C to a triangle. Each entry of C is one fma chain
// that takes its terms in order. C must not overlap A or B.
TLA_INLINE void TLA_ROUTE(product)(tla_team team, TLA_C(matrix) c, tla_operand a, TLA_B(operand) b, int how) {
    if (c.cols == 1 && TLA_B(is_dense)(&b) && !(how & TLA_TRIANGLE_BITS))
        TLA_ROUTE(product_column)(team, &c, &a, &b, how);
    else
        TLA_ROUTE(product_tiles)(team, &c, &a, &b, how);
    tla_sync();
}

#undef TLA_ROUTE
#undef TLA_B
#undef TLA_C
