// A = QR by Householder's reflectors.
//
//   1. Balance A's columns.
//   2. Factor a panel of TLA_QR_PANEL columns.
//   3. Apply its reflectors to the columns on its right, and go on with those. While much is left, they reach only as
//      far as their block of TLA_QR_BLOCK columns, and each finished block is applied to the rest.
//   4. Scale R back.

typedef struct {
    tla_matrix a;              // m x n: R, and the reflectors below its diagonal
    TLA_SPACE tla_real *tau;   // min(m, n)
    TLA_SPACE tla_real *work;  // qr_work_size(m, max(n, k)); the first n hold the largest magnitudes of A's columns
    TLA_SPACE int *info;
} TLA(qr);

#define TLA_PANEL_PITCH (TLA_ROW_VECTORS * TLA_WIDTH)  // of a panel that is held in local memory

TLA_FUNCTION void TLA(factor_in_place)(tla_team team, tla_matrix a, int first, TLA_SPACE tla_real *tau) {
    TLA(factor_panel)(team, a, first, tau);
}

// The same for a held panel, whose constant stride saves most of the arithmetic on addresses.
TLA_FUNCTION void TLA(factor_held)(tla_team team, tla_matrix a, int first, TLA_SPACE tla_real *tau) {
    TLA(factor_panel)(team, TLA(strided_view)(a.data, a.rows, a.cols, TLA_PANEL_PITCH), first, tau);
}

// Factors the panel of columns [first, last): in local memory if it fits, or else in place. The way not taken gets
// an empty panel, because PoCL compiles all that follows a barrier under an `if` twice.
TLA_FUNCTION void TLA(qr_leaf)(tla_team team, const TLA(qr) *f, int first, int last) {
    const tla_matrix panel = tla_block(f->a, first, first, f->a.rows - first, last - first);
    const int pitch = TLA_PANEL_PITCH;
    TLA_LOCAL tla_real *tau = TLA_P(take)(&team, TLA_QR_PANEL);
    const bool fits = TLA_IN_GLOBAL && TLA(gains_by_holding)(panel) &&
                      panel.rows < (TLA_P(room)(team) - TLA_SWEEP_ROOM - TLA_REDUCE_ROOM) / pitch;
    TLA(factor_in_place)(team, fits ? tla_block(panel, 0, 0, 0, 0) : panel, first, f->tau + first);
    if (!TLA_IN_GLOBAL) return;

    const tla_matrix moved = fits ? panel : tla_block(panel, 0, 0, 0, 0);
    const TLA_L(matrix) held =
        TLA_L(strided_view)(TLA_P(take)(&team, moved.rows * pitch), moved.rows, moved.cols, pitch);
    const tla_operand source = tla_plain(moved);
    TLA(stage)(team, held.data, pitch, &source, 1);
    tla_sync();
    TLA_L(factor_held)(team, held, first, tau);
    for (int j = tla_rank(team); j < held.cols; j += tla_size(team)) f->tau[first + j] = tau[j];
    TLA_FROM_LOCAL(copy)(team, held, moved);
}

// Applies the reflectors [first, last) as one block, of whose result only so many rows are wanted.
TLA_INLINE void TLA(qr_update)(tla_team team, TLA(qr) f, int first, int last, tla_matrix target, int wanted) {
    const int m = f.a.rows;
    const tla_operand v = tla_formed(tla_block(f.a, first, first, m - first, last - first), TLA_LOWER | TLA_UNIT);
    const TLA(reflector_block) block = {v, f.tau + first, first, true, wanted - first};
    TLA(reflect)(team, &block, TLA(rows_of)(target, first, m));
}

// How many reflectors are applied as one, beyond the TLA_QR_BLOCK columns that hold column j. A whole block takes more
// arithmetic and fewer passes over the rest of the matrix, which pays once that is too large for a cache.
TLA_INLINE int TLA(qr_width)(tla_matrix a, int j) {
    const int first = j - j % TLA_QR_BLOCK, cols = a.cols - first;
    return cols > TLA_QR_BLOCK && (tla_long)(a.rows - first) * cols > TLA_QR_SMALL ? TLA_QR_BLOCK : TLA_QR_PANEL;
}

// The top `wanted` rows of target = Q' target, for the reflectors [first, last), where `first` is a multiple of
// TLA_QR_BLOCK.
TLA_FUNCTION void TLA(qr_apply)(tla_team team, TLA(qr) f, int first, int last, tla_matrix target, int wanted) {
    for (int j = first, done = 0; j < last; j = done) {
        done = tla_min(j + TLA(qr_width)(f.a, j), last);
        TLA(qr_update)(team, f, j, done, target, done == last ? wanted : target.rows);
    }
}

// Factors the columns [first, last), which all earlier ones have updated. `first` is a multiple of TLA_QR_BLOCK.
TLA_FUNCTION void TLA(qr_columns)(tla_team team, TLA(qr) f, int first, int last) {
    const int reflected = tla_min(last, f.a.rows);
    for (int j = first; j < reflected; j += TLA_QR_PANEL) {
        const int done = tla_min(j + TLA_QR_PANEL, reflected), width = TLA(qr_width)(f.a, j);
        TLA(qr_leaf)(team, &f, j, done);
        // A panel updates the rest of its block, and a finished block all that follows.
        const bool finished = done % width == 0 || done == reflected;
        const int end = finished ? last : tla_min(tla_round_up(done, width), last);
        TLA(qr_update)(team, f, finished ? j - j % width : j, done, TLA(columns_of)(f.a, done, end), f.a.rows);
    }
}

// Sets the info. A factor that serves only one solve may stay `balanced`, and then loses nothing to the range. Its info
// names a dependent column too, and its work holds 3n elements.
TLA_INLINE void TLA(qr_finish)(tla_team team, TLA(qr) f, bool balanced) {
    TLA(report)(team, f.info,
                balanced ? TLA(first_dependent)(team, f.a, f.work + f.a.cols)
                         : TLA(restore_columns)(team, f.a, f.work));
}

TLA_INLINE void TLA(qr_factor)(tla_team team, TLA(qr) f, tla_matrix a, bool balanced) {
    TLA(bring)(team, a, f.a);
    TLA(balance)(team, f.a, f.work);
    TLA(qr_columns)(team, f, 0, f.a.cols);
    TLA(qr_finish)(team, f, balanced);
}
