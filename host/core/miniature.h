// A small problem like a call's, with made-up entries, from its routine's description alone. All of it lies in one
// piece of memory.
#ifndef TEAMLA_CORE_MINIATURE_H
#define TEAMLA_CORE_MINIATURE_H

#include "routine.h"

typedef struct {
    const teamla_routine *routine;
    teamla_operands operands;  // dense, in the call's orders, with offsets but no memory
    int64_t bytes;
    bool is_whole;  // its matrices are as large as the call's
} teamla_miniature;

// Sizes above `side` come down to about that.
teamla_miniature teamla_miniature_of(const teamla_routine *routine, const teamla_operands *operands, int64_t batch,
                                     int64_t side);
teamla_operands teamla_miniature_in(const teamla_miniature *miniature, teamla_memory memory);

// Every routine takes these entries, whatever an operand means to it. Matrices 0, 2, 4 and so on are well-conditioned,
// and the others make it pivot or fail.
void teamla_fill_miniature(const teamla_miniature *miniature, void *memory);

// Both name an operand that differs in these two memories, or else give null. The second looks only at the
// well-conditioned matrices, and allows for other rounding.
const char *teamla_other_bits(const teamla_miniature *miniature, const void *one, const void *other);
const char *teamla_beyond_the_bound(const teamla_miniature *miniature, const void *one, const void *other);

#endif
