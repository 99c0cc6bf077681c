// Products for lanes whose matrices are in memory, where a block of sums needs far fewer loads than as many dots.

#define TLA_BLOCK_ROWS (4 / TLA_PARTS)
#define TLA_BLOCK_COLS 3  // 12 of 16 registers

// Whether a matrix with this side repays the calls.
TLA_INLINE bool TLA_V(goes_by_blocks)(int side) { return TLA_LANES_IN_MEMORY && side >= 24; }

// A matrix with any steps from row to row and from column to column.
typedef struct {
    const tla_vector *first;
    int down, across;
} TLA_V(grid);

// One block of a constant number of columns. Rows past the last repeat it.
TLA_INLINE void TLA_V(subtract_block)(tla_vector *c, tla_long pitch, int rows, const int cols, TLA_V(grid) a,
                                      TLA_V(grid) b, int depth, const bool conjugated) {
    tla_vector sums[TLA_BLOCK_ROWS][TLA_BLOCK_COLS] = {0};
    TLA_UNROLL
    for (int i = 0; i < TLA_BLOCK_ROWS; i++) {
        TLA_UNROLL
        for (int j = 0; j < TLA_BLOCK_COLS; j++)
            if (j < cols) sums[i][j] = c[tla_min(i, rows - 1) * pitch + j];
    }
    for (; depth > 0; depth--, a.first += a.across, b.first += b.down) {
        TLA_UNROLL
        for (int i = 0; i < TLA_BLOCK_ROWS; i++) {
            TLA_UNROLL
            for (int j = 0; j < TLA_BLOCK_COLS; j++) {
                if (j >= cols) continue;
                const tla_vector x = a.first[tla_min(i, rows - 1) * a.down], y = b.first[j * b.across];
                sums[i][j] = conjugated ? TLA_V(inner_fnma)(x, y, sums[i][j]) : tla_vfnma(x, y, sums[i][j]);
            }
        }
    }
    TLA_UNROLL
    for (int i = 0; i < TLA_BLOCK_ROWS; i++) {
        TLA_UNROLL
        for (int j = 0; j < TLA_BLOCK_COLS; j++)
            if (j < cols) c[tla_min(i, rows - 1) * pitch + j] = sums[i][j];
    }
}

TLA_INLINE void TLA_V(subtract_blocks)(tla_vector *c, int pitch, int rows, int cols, const TLA_V(grid) *a,
                                       const TLA_V(grid) *b, int depth, const bool conjugated) {
    for (int col = 0, breadth = 0; col < cols; col += breadth) {
        breadth = cols - col == TLA_BLOCK_COLS + 1 ? 2 : tla_min(cols - col, TLA_BLOCK_COLS);
        const TLA_V(grid) right = {b->first + col * b->across, b->down, b->across};
        for (int row = 0; row < rows; row += TLA_BLOCK_ROWS) {
            const TLA_V(grid) left = {a->first + row * a->down, a->down, a->across};
            TLA_UNROLL
            for (int count = 1; count <= TLA_BLOCK_COLS; count++)  // which makes it a constant
                if (count == breadth)
                    TLA_V(subtract_block)(c + (row * pitch + col), pitch, rows - row, count, left, right, depth,
                                          conjugated);
        }
    }
}

// C -= AB, where C's rows are `pitch` apart.
TLA_FUNCTION void TLA_V(subtract_products)(tla_vector *c, int pitch, int rows, int cols, const TLA_V(grid) *a,
                                           const TLA_V(grid) *b, int depth) {
    TLA_V(subtract_blocks)(c, pitch, rows, cols, a, b, depth, false);
}

// The same with A's entries conjugated.
TLA_FUNCTION void TLA_V(subtract_inner_products)(tla_vector *c, int pitch, int rows, int cols, const TLA_V(grid) *a,
                                                 const TLA_V(grid) *b, int depth) {
    if (TLA_IS_REAL)
        TLA_V(subtract_products)(c, pitch, rows, cols, a, b, depth);
    else
        TLA_V(subtract_blocks)(c, pitch, rows, cols, a, b, depth, true);
}
