// A matrix's norms, sum and inner products, in the order that lane.h describes. A work-item keeps the totals of its
// columns. Beyond the sizes that a lane takes, those sums go by trees, so that they stay accurate.

// Changing one of these changes results' bits.
#define TLA_NORM_COLS 256   // whose totals local memory holds at once
#define TLA_NORM_FAN_IN 64  // of the trees that add a column's tiles, and the groups of TLA_NORM_COLS columns
#define TLA_NORM_LEVELS 4   // of the latter tree, for any number of columns

// A tree keeps a running sum at each level, from 0. Returns the highest that term `index` of [0, last] reaches: it
// completes the sums below that, and each of those passes into the next.
TLA_INLINE int TLA(level_reached)(int index, int last) {
    int level = 0;
    for (; last >= TLA_NORM_FAN_IN && (index == last || (index + 1) % TLA_NORM_FAN_IN == 0); level++) {
        index /= TLA_NORM_FAN_IN;
        last /= TLA_NORM_FAN_IN;
    }
    return level;
}

// The total of the tile from row `top` on, in the TLA_WIDTH columns from `col` on. The kind is a constant.
TLA_INLINE tla_reals TLA(tile_total)(const tla_operand *a, int top, int col, const int kind, tla_real unit) {
    const bool transposed = (a->form & TLA_TRANSPOSED) != 0;
    tla_reals total = tla_rsplat(0);
    tla_vector square[TLA_WIDTH];
    for (int row = top; row < tla_min(top + TLA_SUM_TILE, TLA(height)(a)); row += TLA_WIDTH) {
        TLA(fetch_square)(a, transposed ? col : row, transposed ? row : col, square);
        if (transposed) TLA_V(transpose)(square);
        TLA_UNROLL
        for (int i = 0; i < TLA_WIDTH; i++) total = TLA_V(add_entry)(kind, total, square[i], tla_rsplat(unit));
    }
    return total;
}

// The same for one part of a's inner product with b, or of its sum if b has no data. Neither is transposed.
TLA_INLINE tla_reals TLA(tile_dot)(const tla_operand *a, const tla_operand *b, int top, int col, int kind) {
    tla_vector total = tla_splat(0);
    for (int row = top; row < tla_min(top + TLA_SUM_TILE, a->rows); row++) {
        const tla_vector x = TLA(fetch)(a, row, col);
        total = b->data ? tla_vfma(tla_vconj(x), TLA(fetch)(b, row, col), total) : tla_vadd(x, total);
    }
    return kind == TLA_NORM_FROBENIUS ? TLA_V(real_part)(total) : TLA_V(imaginary_part)(total);
}

// Either of those, with a copy of the loop for each kind.
TLA_INLINE tla_reals TLA(any_tile_total)(const tla_operand *a, const tla_operand *b, int top, int col, int kind,
                                         tla_real unit) {
    if (b) return TLA(tile_dot)(a, b, top, col, kind);
    if (kind == TLA_LARGEST_SIZE) return TLA(tile_total)(a, top, col, TLA_LARGEST_SIZE, unit);
    if (kind == TLA_NORM_MAX) return TLA(tile_total)(a, top, col, TLA_NORM_MAX, unit);
    if (kind == TLA_NORM_FROBENIUS) return TLA(tile_total)(a, top, col, TLA_NORM_FROBENIUS, unit);
    return TLA(tile_total)(a, top, col, TLA_NORM_ONE, unit);
}

// The total of the columns from `first` on, at most TLA_NORM_COLS. b is null for a norm.
TLA_INLINE tla_real TLA(group_total)(tla_team team, const tla_operand *a, const tla_operand *b, int first, int kind,
                                     tla_real unit) {
    const int start = tla_rank(team) * TLA_WIDTH, step = tla_size(team) * TLA_WIDTH;
    const int cols = tla_min(TLA_NORM_COLS, TLA(breadth)(a) - first), height = TLA(height)(a);
    const int last = (height - 1) / TLA_SUM_TILE, root = TLA(level_reached)(last, last);
    TLA_LOCAL tla_real *sums = TLA_RP(take)(&team, (root + 1) * TLA_NORM_COLS);
    for (int level = 0; level <= root; level++)
        for (int col = start; col < cols; col += step)
            TLA_RL(store)(sums + (level * TLA_NORM_COLS + col), tla_rsplat(0));
    for (int tile = 0; tile <= last && height > 0; tile++) {
        const int top = tile * TLA_SUM_TILE, reached = TLA(level_reached)(tile, last);
        for (int col = start; col < cols; col += step) {
            tla_reals total = TLA(any_tile_total)(a, b, top, first + col, kind, unit);
            for (int level = 0; level <= reached; level++) {
                TLA_LOCAL tla_real *sum = sums + (level * TLA_NORM_COLS + col);
                total = TLA_V(add_tile_total)(kind, TLA_RL(load)(sum), total);
                TLA_RL(store)(sum, level < reached ? tla_rsplat(0) : total);
            }
        }
    }
    tla_sync();
    tla_real total = 0;
    for (int col = 0; col < cols; col++) total = TLA_P(add_total)(kind, total, sums[root * TLA_NORM_COLS + col]);
    tla_sync();
    return total;
}

TLA_INLINE tla_real TLA(norm_pass)(tla_team team, const tla_operand *a, const tla_operand *b, int kind, tla_real unit) {
    const int last = (TLA(breadth)(a) - 1) / TLA_NORM_COLS;
    tla_real sums[TLA_NORM_LEVELS] = {0}, total = 0;
    for (int group = 0; group <= last; group++) {
        const int reached = TLA(level_reached)(group, last);
        total = TLA(group_total)(team, a, b, group * TLA_NORM_COLS, kind, unit);
        for (int level = 0; level <= reached; level++) {
            total = TLA_P(add_total)(kind, sums[level], total);
            sums[level] = level < reached ? 0 : total;
        }
    }
    return total;
}

// For all of the team.
TLA_FUNCTION tla_real TLA(norm)(tla_team team, tla_operand a, int kind) {
    if (kind == TLA_NORM_INF) a = TLA(transposed)(a);
    const int passes = kind == TLA_NORM_FROBENIUS ? 2 : 1;
    TLA_P(scaling) scaling = {1, 1};
    tla_real norm = 0;
    TLA_ROLLED
    for (int pass = 1; pass <= passes; pass++) {
        scaling = TLA_P(scaling_for)(TLA_P(as_bits)(norm));
        norm = TLA(norm_pass)(team, &a, 0, pass < passes ? TLA_LARGEST_SIZE : kind, scaling.down);
    }
    return kind == TLA_NORM_FROBENIUS ? tla_rmul(tla_sqrt(norm), scaling.up) : norm;
}

// The sum of conj(a) b, or of a if b is none. A pass for each part adds them as Frobenius's norm adds its squares.
TLA_FUNCTION void TLA(inner_product)(tla_team team, tla_matrix a, tla_matrix b, TLA_SPACE tla_entry *result) {
    const tla_operand left = tla_plain(a), right = tla_plain(b);
    tla_real parts[2] = {0, 0};
    TLA_ROLLED
    for (int part = 0; part < TLA_PARTS; part++)
        parts[part] = TLA(norm_pass)(team, &left, &right, part == 0 ? TLA_NORM_FROBENIUS : TLA_IMAGINARY_DOT, 1);
    if (tla_rank(team) == 0 && result) *result = TLA_P(from_parts)(parts[0], parts[1]);
    tla_sync();
}
