// The GPU's two products with a block of reflectors, through the engine.

typedef struct {
    tla_operand v;
    int first;   // the row of the matrix where v starts
    int widest;  // strip of Y that leaves the products enough local memory
} TLA(reflectors);

TLA_INLINE TLA(reflectors) TLA(take_reflectors)(tla_team *team, tla_operand v, int first, int padded) {
    const TLA(reflectors) h = {v, first, TLA_P(room)(*team) / 2 / padded};
    return h;
}

// Y = V'C and, unless it is empty, the lower triangle of V'V.
TLA_INLINE void TLA(project)(tla_team team, const TLA(reflectors) *h, tla_matrix c, TLA_L(matrix) y,
                             TLA_L(matrix) gram) {
    for (int pass = gram.rows > 0 ? 0 : 1; pass < 2; pass++) {
        const TLA_L(matrix) sums = pass ? y : gram;
        const tla_operand right = pass ? tla_plain(c) : h->v;
        TLA_L(fill)(team, sums, 0, 0);
        for (int row = 0, rows = 0; row < c.rows; row += rows) {
            rows = TLA(tile_end)(h->first, row, c.rows) - row;
            TLA_TO_LOCAL(product)(team, sums, TLA(transposed)(tla_part(h->v, row, 0, rows, sums.rows)),
                                  tla_part(right, row, 0, rows, sums.cols),
                                  TLA_ADD | TLA_SEPARATELY | (pass ? 0 : TLA_LOWER));
        }
    }
}

// C -= VY.
TLA_INLINE void TLA(deduct)(tla_team team, const TLA(reflectors) *h, tla_matrix c, TLA_L(matrix) y) {
    TLA_FROM_LOCAL(product)(team, c, h->v, TLA_L(plain)(y), TLA_SUBTRACT);
}
