// The banded algorithms work on *cells*. For a team a cell is an entry. In a CPU's lanes it is a vector, with an entry
// of another system in each lane. They are included once for each, with TLA_CELL for their names.
//
// A GPU's lanes use the team's instance: each work-item is a team of one, whose cells alternate with its neighbours'.

typedef struct {
    TLA_SPACE tla_vector *data;
    tla_long down, across;
} TLA_CELL(cells);

TLA_INLINE TLA_SPACE tla_vector *TLA_CELL(cell)(TLA_CELL(cells) m, int row, int col) {
    return m.data + (row * m.down + col * m.across);
}

TLA_INLINE TLA_CELL(cells) TLA_CELL(cells_from)(TLA_CELL(cells) m, int row, int col) {
    return TLA_MAKE(TLA_CELL(cells)){TLA_CELL(cell)(m, row, col), m.down, m.across};
}

TLA_INLINE TLA_CELL(cells) TLA_CELL(transposed_cells)(TLA_CELL(cells) m) {
    return TLA_MAKE(TLA_CELL(cells)){m.data, m.across, m.down};
}

// C -= lu, where l is the first column of its cells and u the first row of its own. `form` may have TLA_CONJUGATED, for
// l. With TLA_LOWER it is Cholesky's: only that triangle of C changes, and u is conjugated. No sync.
TLA_INLINE void TLA_CELL(subtract_outer_cells)(tla_team team, TLA_CELL(cells) c, int rows, int cols, TLA_CELL(cells) l,
                                               TLA_CELL(cells) u, const int form) {
    const bool by_vectors = !(form & TLA_LOWER) && c.across == 1;
    const tla_spread s = tla_spread_over(team, cols, 1);
    for (int row = s.row; row < rows; row += s.row_step) {
        const tla_vector factor = TLA_V(read_as)(form, *TLA_CELL(cell)(l, row, 0));
        TLA_SPACE tla_vector *own = TLA_CELL(cell)(c, row, 0);
        int col = s.col;
        if (by_vectors) col += TLA_CELL(subtract_multiple)(own, cols, factor, u.data, 0);
        for (; col < (form & TLA_LOWER ? row + 1 : cols); col += s.col_step) {
            const tla_vector term = TLA_V(read_as)(form & TLA_LOWER ? TLA_CONJUGATED : 0, u.data[col * u.across]);
            own[col * c.across] = tla_vfnma(factor, term, own[col * c.across]);
        }
    }
}

// Swaps `cols` cells of row j with those of each lane's row `other`, which is at most `last`. No sync.
TLA_INLINE void TLA_CELL(swap_cells)(tla_team team, TLA_CELL(cells) m, int cols, int j, tla_mask other, int last) {
    if (!TLA_V(any)(other != j)) return;
    tla_range rows = {j + 1, last + 1};
    if (TLA_WIDTH == 1) rows.from = TLA_V(int_lane)(other, 0), rows.to = rows.from + 1;
    for (int i = rows.from; i < rows.to; i++) {
        const tla_mask is_other = other == i;
        if (!TLA_V(any)(is_other)) continue;
        for (int col = tla_rank(team); col < cols; col += tla_size(team)) {
            const tla_vector top = *TLA_CELL(cell)(m, j, col), low = *TLA_CELL(cell)(m, i, col);
            *TLA_CELL(cell)(m, j, col) = tla_select(is_other, low, top);
            *TLA_CELL(cell)(m, i, col) = tla_select(is_other, top, low);
        }
    }
}

// Each rests on those above it.
#include "operands.h"

#include "system.h"

#include "moves.h"

#include "factor.h"
#include "gradients.h"
#include "substitute.h"

#include "blocks.h"

#include "passes.h"
