// Banded systems for a team. passes.h has the algorithm, and cells.h says how the lanes share it.

// row -= lu, as far as whole vectors reach. Returns how far that is.
TLA_INLINE int TLA(subtract_multiple)(TLA_SPACE tla_entry *row, int count, tla_entry l, const TLA_SPACE tla_entry *u) {
    int col = 0;
    for (; col + TLA_WIDTH <= count; col += TLA_WIDTH)
        TLA(store_shuffled)(row + col,
                            tla_vfnma(tla_splat(l), TLA(load_shuffled)(u + col), TLA(load_shuffled)(row + col)));
    return col;
}

#include "../instances/scalar.h"

#define TLA_CELL TLA
#include "cells.h"
#undef TLA_CELL

#include "logdet.h"
#include "tridiagonal.h"

#include "../instances/wide.h"

// A team solves in X itself, and reads a caller's factor where it lies. It may go by blocks of this many columns.
TLA_INLINE void TLA(place_for_team)(TLA(band_system) *s, TLA_SPACE tla_entry *work, int block) {
    const TLA(strided) factor = TLA(strided_from)(s->matrix.main, s->matrix.top, 0);
    if (TLA(storage_of)(s) == TLA_AS_FACTOR)
        s->a = TLA_MAKE(TLA(cells)){factor.data, factor.down, factor.across - factor.down};
    else
        work = TLA(place_factor)(s, work, 1, block);
    if (s->how & TLA_GRADIENT)
        TLA(place_unknowns)(s, work, 1);
    else
        s->w = TLA_MAKE(TLA(cells)){s->x.data, s->x.down, s->x.across};
}

// As take_steps, but only the first work-item's info counts.
TLA_INLINE int TLA(take_team_steps)(tla_team team, const TLA(band_system) *s, tla_range steps, int info) {
    const bool is_one_chain = TLA(is_one_chain)(s);
    if (is_one_chain && tla_rank(team) == 0) info = TLA(follow_chain)(s, steps, info);
    return TLA(take_steps)(team, s, is_one_chain ? TLA_MAKE(tla_range){0, 0} : steps, info);
}

#include "forms.h"
