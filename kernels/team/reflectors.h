// A block of Householder reflectors, applied at once as C -= VY.
//
// Row i of Y is tau_i v_i'C as C stands after the reflectors before i. That is tau_i (v_i'C - sum_j v_i'v_j y_j), so
// V'C and the Gram matrix V'V give all of Y without touching C, and a tau of zero needs no special care.

// Where the tile of a sum that holds `row` ends, in a block of `rows` rows that starts at row `first` of its matrix.
TLA_INLINE int TLA(tile_end)(int first, int row, int rows) {
    return row + tla_min(rows - row, TLA_SUM_TILE - (first + row) % TLA_SUM_TILE);
}

// sums = V'C, tile by tile; with TLA_LOWER, that triangle of it.
TLA_FUNCTION void TLA(project)(tla_team team, TLA_L(matrix) sums, const tla_operand *v, const tla_operand *c, int first,
                               int triangle) {
    const int rows = TLA(height)(v);
    for (int row = 0, end = 0; row < rows; row = end) {
        end = TLA(tile_end)(first, row, rows);
        TLA_TO_LOCAL(product)(team, sums, TLA(transposed)(tla_part(*v, row, 0, end - row, sums.rows)),
                              tla_part(*c, row, 0, end - row, sums.cols),
                              triangle | (row > 0 ? TLA_ADD | TLA_SEPARATELY : TLA_SET));
    }
}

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
TLA_FUNCTION void TLA(reflect)(tla_team team, tla_operand v, const TLA_SPACE tla_real *tau, bool transposed, int first,
                               tla_matrix c) {
    const int count = TLA(breadth)(&v), group = TLA_CHAINS * TLA_WIDTH;
    if (count == 0 || c.cols == 0) return;
    const TLA_L(matrix) gram = TLA_L(view)(TLA_P(take)(&team, count * count), count, count);
    const int most = TLA_P(room)(team) / TLA_STRIP_SHARE / count / group * group;
    const int breadth = tla_round_up(tla_ceil_div(c.cols, tla_ceil_div(c.cols, most)), group);
    TLA_LOCAL tla_real *memory = TLA_P(take)(&team, count * breadth);
    TLA(project)(team, gram, &v, &v, first, TLA_LOWER);
    for (int col = 0; col < c.cols; col += breadth) {
        const tla_matrix strip = tla_block(c, 0, col, c.rows, tla_min(breadth, c.cols - col));
        const tla_operand source = tla_plain(strip);
        const TLA_L(matrix) y = TLA_L(strided_view)(memory, count, strip.cols, breadth);
        TLA(project)(team, y, &v, &source, first, 0);
        TLA(weigh)(team, y, gram, tau, transposed);
        TLA_FROM_LOCAL(product)(team, strip, v, TLA_L(plain)(y), TLA_SUBTRACT);
    }
}

// target = Q target or Q' target, where Q is the product of at most TLA_QR_BLOCK reflectors, the first on the left.
// v holds them in its columns, below an implied unit diagonal, or in its rows, right of it.
TLA_INLINE void TLA(apply_reflectors)(tla_team team, tla_matrix v, bool in_rows, const TLA_SPACE tla_real *tau,
                                      bool transposed, tla_matrix target) {
    const int form = TLA_UNIT | (in_rows ? TLA_UPPER | TLA_TRANSPOSED : TLA_LOWER);
    TLA(reflect)(team, tla_formed(v, form), tau, transposed, 0, target);
}
