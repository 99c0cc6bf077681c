// What the families' sizes are written in. Scratch counts elements, and each size has a macro for where a constant is
// needed, as for a __local array.
#ifndef TEAMLA_CORE_SIZES_H
#define TEAMLA_CORE_SIZES_H

#include "platform.h"

typedef tla_long tla_count;

#define TLA_LESSER(m, n) ((m) < (n) ? (m) : (n))  // NOLINT(bugprone-branch-clone): m may be n

enum { TLA_DOT_LANES = 16 };  // interleaved partial sums of a dot product. Changing it changes results' bits

// The CPU back end's lanes are *roomy*: they lie in its large local memory, so some take an n beyond TLA_LANE_MAX_N.
enum { TLA_ROOMY_N = 64 };
#if TLA_LANES_IN_MEMORY && !defined(TLA_ENTRY)
#define TLA_FITTED(roomy, otherwise) (roomy)
#else
#define TLA_FITTED(roomy, otherwise) (otherwise)
#endif
#define TLA_LONGEST_LANE TLA_FITTED(TLA_ROOMY_N, TLA_LANE_MAX_N)

// Of rows in scratch: an odd multiple of TLA_DOT_LANES, so that a column spreads over the cache.
#define TLA_ODD_PITCH(n) ((((n) + 15) / 16 | 1) * 16)

#endif
