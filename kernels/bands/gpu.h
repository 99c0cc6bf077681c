// The GPU's parts of the banded routines, as team.h lists them.

#include "no_vectors.h"

#define TLA_SOLVED_TOGETHER 1  // a block's own rows would take as many barriers

// Cholesky's factor lies by rows. A block of its columns is factored in its window, and then updates the rest of that.

#define TLA_CHOLESKY_BY_COLUMNS false

TLA_FUNCTION void TLA(band_cholesky_block)(tla_team team, TLA_SPACE tla_entry *data, tla_long stride, tla_band band,
                                           tla_range cols) {
    const int count = cols.to - cols.from, side = tla_last_row(band, cols.to - 1) + 1 - cols.from;
    const tla_matrix window =
        tla_block(TLA(strided_view)(data, band.n, band.n, stride), cols.from, cols.from, side, side);
    TLA(cholesky_columns)(team, window, 0, count);
    TLA(cholesky_update)(team, window, 0, count, count, side);
}
