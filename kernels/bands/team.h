// Banded systems for a team. passes.h has the algorithm, and cells.h says how the lanes share it.

// Each profile supplies the following. The first five may leave some or all of their work to the caller.
//
//   subtract_multiple(row, count, l, u, how)                row -= lu, as in subtract_term. Returns the entries done
//   divide_vectors(row, count, form, diagonal)              divides as over_diagonal does, and returns the same
//   copy_vectors(from, to, count)                           copies as_result, likewise
//   clear_vectors(entries, count)                           sets them to zero, likewise
//   transpose_squares(from, stride, rows, cols, to, pitch)  transposes a matrix, and returns whether it has
//   band_cholesky_block(team, data, stride, band, cols)     factors these columns. A failure shows on the diagonal
//   TLA_CHOLESKY_BY_COLUMNS                                 whether that takes L column-major
//   TLA_SOLVED_TOGETHER                                     the unknowns in a block of a wide back substitution
#define TLA_CELL TLA
#if TLA_COOPERATIVE
#include "gpu.h"
#else
#include "cpu.h"
#endif

#include "../instances/scalar.h"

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
