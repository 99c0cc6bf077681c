// What QR's algorithms and the profiles' loops have in common.

#define TLA_ROW_VECTORS ((TLA_QR_PANEL + TLA_WIDTH - 1) / TLA_WIDTH)  // in a row of a panel
#define TLA_BALANCED_COLS 256                                         // that local memory keeps the scalings of

// A sum over rows goes by tiles, as lane/qr/sums.h describes. This is where the one that holds `row` ends, among `rows`
// rows that start at row `first` of their matrix.
TLA_INLINE int TLA(tile_end)(int first, int row, int rows) {
    return row + tla_min(rows - row, TLA_SUM_TILE - (first + row) % TLA_SUM_TILE);
}

// What defines a reflector: a column's diagonal entry, and the sum of the squares below it.
typedef struct {
    tla_real head, squares;
} TLA(column_summary);

// At most TLA_QR_BLOCK reflectors, I - tau_i v_i v_i'.
typedef struct {
    tla_operand v;  // a unit triangle, with the v_i for its columns
    const TLA_SPACE tla_real *tau;
    int first;       // the row of the matrix where v starts
    bool ascending;  // the order in which they are applied
    int wanted;      // rows of the result; any others may be left as they are
} TLA(reflector_block);
