// The order of a deep product's terms. Both the host and the kernels compile this file.
//
// One chain loses accuracy with its length. So a deep product's terms go in *chains*, each from +0. The chains of a
// *span* are added in order, and so are the spans into C. Between two spans C holds all there is to know, so a launch
// may end there.
#ifndef TEAMLA_ENGINE_SPANS_H
#define TEAMLA_ENGINE_SPANS_H

#include "../core/platform.h"

// Changing one of these changes results' bits.
enum { TLA_LONGEST_CHAIN = 4096, TLA_CHAIN_TERMS = 1024, TLA_MOST_SPANS = 1024 };

// The terms in each span of a product that has `depth` in all, or 0 if it is one chain.
TLA_INLINE int tla_span_terms(int depth) {
    return depth <= TLA_LONGEST_CHAIN ? 0 : ((depth - 1) / (TLA_MOST_SPANS * TLA_CHAIN_TERMS) + 1) * TLA_CHAIN_TERMS;
}

#endif
