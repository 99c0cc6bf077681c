// A block of Householder reflectors, applied at once as C -= VY.
//
// Row i of Y is tau_i v_i'C as C stands after the reflectors before i. That is tau_i (v_i'C - sum_j v_i'v_j y_j), so
// V'C and the Gram matrix V'V give all of Y without touching C, and a tau of zero needs no special care.

// Where the tile that holds `row` ends, among `rows` rows that start at row `first` of their matrix.
TLA_INLINE int TLA(tile_end)(int first, int row, int rows) {
    return row + tla_min(rows - row, TLA_SUM_TILE - (first + row) % TLA_SUM_TILE);
}

#if TLA_COOPERATIVE
#include "reflect_cooperative.h"
#else
#include "reflect_vector.h"
#endif

// Turns V'C into Y. Its rows are padded to whole groups of TLA_CHAINS vectors.
TLA_FUNCTION void TLA(weigh)(tla_team team, TLA_L(matrix) y, TLA_L(matrix) gram, const TLA_SPACE tla_real *tau,
                             bool ascending) {
    const int group = TLA_CHAINS * TLA_WIDTH, start = ascending ? 0 : y.rows - 1, step = ascending ? 1 : -1;
    for (int col = tla_rank(team) * group; col < y.cols; col += tla_size(team) * group)
        for (int i = start; i >= 0 && i < y.rows; i += step) {
            tla_vector sums[TLA_CHAINS];
            TLA_UNROLL
            for (int g = 0; g < TLA_CHAINS; g++) sums[g] = TLA_L(load)(TLA_L(at)(y, i, col + g * TLA_WIDTH));
            for (int j = start; j != i; j += step) {
                const tla_vector overlap = tla_splat(*(ascending ? TLA_L(at)(gram, i, j) : TLA_L(at)(gram, j, i)));
                TLA_UNROLL
                for (int g = 0; g < TLA_CHAINS; g++)
                    sums[g] = tla_vfma(-overlap, TLA_L(load)(TLA_L(at)(y, j, col + g * TLA_WIDTH)), sums[g]);
            }
            TLA_UNROLL
            for (int g = 0; g < TLA_CHAINS; g++)
                TLA_L(store)(TLA_L(at)(y, i, col + g * TLA_WIDTH), tla_vmul(tla_splat(tau[i]), sums[g]));
        }
    tla_sync();
}

// C = QC or Q'C, a strip of columns at a time. V and C start at row `first` of their matrices.
TLA_FUNCTION void TLA(reflect)(tla_team team, const tla_operand *v, const TLA_SPACE tla_real *tau, bool transposed,
                               int first, tla_matrix c) {
    const int count = TLA(breadth)(v), padded = tla_round_up(count, TLA_PANEL), group = TLA_CHAINS * TLA_WIDTH;
    if (count == 0 || c.cols == 0) return;
    const TLA_L(matrix) gram = TLA_L(strided_view)(TLA_P(take)(&team, padded * padded), count, count, padded);
    const TLA(reflectors) h = TLA(take_reflectors)(&team, *v, first, padded);
    const int strips = tla_ceil_div(c.cols, h.widest / group * group);
    const int breadth = tla_round_up(tla_ceil_div(c.cols, strips), group);
    const int pitch = breadth + TLA_WIDTH;  // no power of two, to spread Y's rows over the cache
    TLA_LOCAL tla_real *memory = TLA_P(take)(&team, padded * pitch);
    for (int col = 0; col < c.cols; col += breadth) {
        const tla_matrix strip = tla_block(c, 0, col, c.rows, tla_min(breadth, c.cols - col));
        const TLA_L(matrix) y = TLA_L(strided_view)(memory, count, strip.cols, pitch);
        TLA(project)(team, &h, strip, y, col == 0 ? gram : TLA_L(none)());
        TLA(weigh)(team, y, gram, tau, transposed);
        TLA(deduct)(team, &h, strip, y);
    }
}

// target = Q target or Q' target, where Q is the product of at most TLA_QR_BLOCK reflectors, the first on the left.
// v holds them in its columns, below an implied unit diagonal, or in its rows, right of it.
TLA_INLINE void TLA(apply_reflectors)(tla_team team, tla_matrix v, bool in_rows, const TLA_SPACE tla_real *tau,
                                      bool transposed, tla_matrix target) {
    const tla_operand columns = tla_formed(v, TLA_UNIT | (in_rows ? TLA_UPPER | TLA_TRANSPOSED : TLA_LOWER));
    TLA(reflect)(team, &columns, tau, transposed, 0, target);
}
