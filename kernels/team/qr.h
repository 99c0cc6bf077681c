// A = QR by Householder's reflectors, and least squares.

typedef struct {
    tla_matrix a;              // m x n: R, and the reflectors below its diagonal
    TLA_SPACE tla_real *tau;   // n
    TLA_SPACE tla_real *work;  // qr_work_size(m, max(n, k))
    TLA_SPACE int *info;
} TLA(qr);

// Factors the panel of columns [first, last): in local memory if it fits, or else in place. The way not taken gets
// an empty panel, because PoCL compiles all that follows a barrier under an `if` twice.
TLA_FUNCTION void TLA(qr_leaf)(tla_team team, const TLA(qr) *f, int first, int last) {
    const int rows = f->a.rows - first, cols = last - first, partials = (rows / TLA_SUM_TILE + 2) * TLA_QR_PANEL;
    const int pitch = TLA_COOPERATIVE ? TLA_QR_PANEL + 1 : TLA_ROW_VECTORS * TLA_WIDTH;  // odd, or whole vectors
    TLA_LOCAL tla_real *tau = TLA_P(take)(&team, TLA_QR_PANEL);
    const int fits = TLA_IN_GLOBAL * (rows + 4 <= (TLA_P(room)(team) - TLA_REDUCE_ROOM - partials) / pitch);
    const tla_matrix left = tla_block(f->a, first, first, !fits * rows, !fits * cols);
    TLA(factor_panel)(team, (TLA(qr_panel)){left, first, f->work}, f->tau + first);
    if (!TLA_IN_GLOBAL) return;

    const tla_matrix moved = tla_block(f->a, first, first, fits * rows, fits * cols);
    TLA_LOCAL tla_real *sums = TLA_P(take)(&team, fits * partials), *memory = TLA_P(take)(&team, moved.rows * pitch);
    const TLA_L(matrix) held = TLA_L(strided_view)(memory, moved.rows, moved.cols, pitch);
    TLA_TO_LOCAL(copy)(team, moved, held);
    TLA_L(factor_panel)(team, (TLA_L(qr_panel)){held, first, sums}, tau);
    for (int j = tla_rank(team); j < held.cols; j += tla_size(team)) f->tau[first + j] = tau[j];
    TLA_FROM_LOCAL(copy)(team, held, moved);
}

// Applies the reflectors [first, last) as one block.
TLA_INLINE void TLA(qr_update)(tla_team team, TLA(qr) f, int first, int last, tla_matrix target) {
    const int m = f.a.rows;
    const tla_operand v = tla_formed(tla_block(f.a, first, first, m - first, last - first), TLA_LOWER | TLA_UNIT);
    TLA(reflect)(team, &v, f.tau + first, true, first, TLA(rows_of)(target, first, m));
}

// How many reflectors are applied as one, beyond the TLA_QR_BLOCK columns that hold column j. A whole block takes more
// arithmetic and fewer passes over the rest of the matrix, which pays once that is too large for a cache.
TLA_INLINE int TLA(qr_width)(tla_matrix a, int j) {
    const int first = j - j % TLA_QR_BLOCK, cols = a.cols - first;
    return cols > TLA_QR_BLOCK && (tla_long)(a.rows - first) * cols > TLA_QR_SMALL ? TLA_QR_BLOCK : TLA_QR_PANEL;
}

// target = Q' target for the reflectors [first, last), where `first` is a multiple of TLA_QR_BLOCK.
TLA_FUNCTION void TLA(qr_apply)(tla_team team, TLA(qr) f, int first, int last, tla_matrix target) {
    for (int j = first, done = 0; j < last; j = done) {
        done = tla_min(j + TLA(qr_width)(f.a, j), last);
        TLA(qr_update)(team, f, j, done, target);
    }
}

// Factors the columns [first, last), which all earlier ones have updated. `first` is a multiple of TLA_QR_BLOCK.
TLA_FUNCTION void TLA(qr_columns)(tla_team team, TLA(qr) f, int first, int last) {
    for (int j = first; j < last; j += TLA_QR_PANEL) {
        const int done = tla_min(j + TLA_QR_PANEL, last), width = TLA(qr_width)(f.a, j);
        TLA(qr_leaf)(team, &f, j, done);
        // A panel updates the rest of its block, and a finished block all that follows.
        const bool finished = done % width == 0;
        const int end = finished ? last : tla_min(tla_round_up(done, width), last);
        TLA(qr_update)(team, f, finished ? done - width : j, done, TLA(columns_of)(f.a, done, end));
    }
}

TLA_FUNCTION void TLA(qr_factor)(tla_team team, TLA(qr) f, tla_matrix a) {
    TLA(bring)(team, a, f.a);
    TLA(qr_columns)(team, f, 0, f.a.cols);
    TLA(report)(team, f.info, TLA(first_bad_diagonal)(team, f.a, false));
}

// Minimises |AX - B|, and leaves Q'B in b. x may be the top of b.
TLA_FUNCTION void TLA(qr_solve)(tla_team team, TLA(qr) f, tla_matrix b, tla_matrix x) {
    const int n = f.a.cols;
    TLA(qr_apply)(team, f, 0, n, b);
    TLA(solve_triangles)(team, TLA(rows_of)(f.a, 0, n), TLA_UPPER, 0, *f.info != 0, TLA(rows_of)(b, 0, n), x);
}

// Solves A'AX = B as R'RX = B.
TLA_FUNCTION void TLA(qr_gram_solve)(tla_team team, TLA(qr) f, tla_matrix b, tla_matrix x) {
    const tla_matrix r = TLA(rows_of)(f.a, 0, f.a.cols);
    TLA(solve_triangles)(team, r, TLA_UPPER | TLA_TRANSPOSED, TLA_UPPER, *f.info != 0, b, x);
}
