// A matrix as a product reads it: perhaps transposed, conjugated, reversed, cut to a triangle, or with picked and
// weighted rows. All of that is resolved while it is staged into local memory, so the register tiles know none of it.

typedef struct {
    const TLA_SPACE tla_entry *data;
    tla_long stride;
    int rows, cols;  // as stored, like everything below
    int direction;   // from one column to the next: 1 or -1
    int form;        // TLA_TRANSPOSED, TLA_CONJUGATED and the triangle bits
    int diagonal;    // the column where the diagonal crosses row 0
    int pickable;    // a pick from here on reads as a row of NaNs, and a negative one as zeros
    const TLA_SPACE int *picks;
    const TLA_SPACE tla_entry *weights;
} tla_operand;

TLA_INLINE tla_operand tla_formed(tla_matrix m, int form) {
    const tla_operand a = {m.data, m.stride, m.rows, m.cols, 1, form, 0, 0, 0, 0};
    return a;
}

TLA_INLINE tla_operand tla_plain(tla_matrix m) { return tla_formed(m, 0); }

TLA_INLINE tla_operand TLA(transposed)(tla_operand a) {
    a.form ^= TLA_TRANSPOSED;
    return a;
}

// Stored entries as the operand has them.
TLA_ALWAYS_INLINE tla_vector TLA(as_formed)(const tla_operand *a, tla_vector x) {
    return a->form & TLA_CONJUGATED ? tla_vconj(x) : x;
}

// Stored row i becomes row picks[i]. Without a list, a stays as it is.
TLA_INLINE tla_operand TLA(picked)(tla_operand a, const TLA_SPACE int *picks, int count) {
    a.picks = picks;
    a.pickable = a.rows;
    a.rows = picks ? count : a.rows;
    return a;
}

// A square triangle with its rows and columns in reverse order, which turns upper into lower.
TLA_INLINE tla_operand TLA(reversed)(tla_operand a) {
    a.data += (a.rows - 1) * (a.stride + 1);
    a.stride = -a.stride;
    a.direction = -1;
    a.form ^= TLA_LOWER | TLA_UPPER;
    return a;
}

TLA_INLINE int TLA(height)(const tla_operand *a) { return a->form & TLA_TRANSPOSED ? a->cols : a->rows; }
TLA_INLINE int TLA(breadth)(const tla_operand *a) { return a->form & TLA_TRANSPOSED ? a->rows : a->cols; }
TLA_INLINE tla_long TLA(row_step)(const tla_operand *a) { return a->form & TLA_TRANSPOSED ? a->direction : a->stride; }
TLA_INLINE tla_long TLA(term_step)(const tla_operand *a) { return a->form & TLA_TRANSPOSED ? a->stride : a->direction; }

// All of a full operand's entries are stored. A dense one has them as they are, and so can be read in place.
TLA_INLINE bool TLA(is_full)(const tla_operand *a) {
    return !(a->form & TLA_TRIANGLE_BITS) && !a->picks && !a->weights;
}
TLA_INLINE bool TLA(is_dense)(const tla_operand *a) { return !(a->form & TLA_CONJUGATED) && TLA(is_full)(a); }

// A block of the operand, in the coordinates that a product sees.
TLA_INLINE tla_operand tla_part(tla_operand a, int i, int j, int height, int breadth) {
    const bool transposed = (a.form & TLA_TRANSPOSED) != 0;
    const int row = transposed ? j : i, col = transposed ? i : j;
    a.rows = transposed ? breadth : height;
    a.cols = transposed ? height : breadth;
    a.data += (tla_long)col * a.direction + (a.picks ? 0 : row * a.stride);
    if (a.picks)
        a.picks += row;
    else if (a.weights)
        a.weights += row;
    a.diagonal += row - col;
    if (a.form & TLA_LOWER ? a.diagonal >= a.cols : a.diagonal <= -a.rows) a.form &= ~TLA_TRIANGLE_BITS;
    return a;
}

// Stored entries [col, col + TLA_WIDTH) of a row. What lies outside the operand is not read, and is zero.
TLA_INLINE tla_vector TLA(fetch)(const tla_operand *a, int row, int col) {
    if (row >= a->rows) return tla_splat(0);
    const int diagonal = a->diagonal + row - col;
    const tla_range lanes = tla_range_of(a->form, diagonal, a->cols - col);
    if (a->picks) {
        row = a->picks[row];
        if (row < 0 || row >= a->pickable) return row < 0 ? tla_splat(0) : TLA_V(nan)();
    }
    const TLA_SPACE tla_entry *start = a->data + row * a->stride;
    tla_vector x = a->direction > 0 ? tla_load_lanes(start + col, lanes.from, lanes.to)
                                    : TLA(load_backwards)(start - col, lanes.from, lanes.to);
    x = TLA(as_formed)(a, x);
    if (a->weights) x = tla_vmul(tla_splat(a->weights[row]), x);
    return a->form & TLA_UNIT ? tla_select(tla_lanes() == diagonal, TLA_V(one)(), x) : x;
}

// One entry, in the coordinates that a product sees.
TLA_INLINE tla_entry TLA(fetch_entry)(const tla_operand *a, int i, int j) {
    return TLA_V(lane)(a->form & TLA_TRANSPOSED ? TLA(fetch)(a, j, i) : TLA(fetch)(a, i, j), 0);
}

TLA_FUNCTION void TLA(fetch_ragged_square)(const tla_operand *a, int row, int col, tla_vector *rows) {
    if (a->picks || a->weights || a->direction < 0 || a->form & TLA_UNIT) {
        for (int i = 0; i < TLA_WIDTH; i++) rows[i] = TLA(fetch)(a, row + i, col);
        return;
    }
    const TLA_SPACE tla_entry *entries = a->data + (row * a->stride + col);
    const tla_operand own = *a;
    for (int i = 0; i < TLA_WIDTH; i++, entries += own.stride) {
        const tla_range lanes = tla_range_of(own.form, own.diagonal + row + i - col, own.cols - col);
        rows[i] =
            row + i < own.rows ? TLA(as_formed)(&own, tla_load_lanes(entries, lanes.from, lanes.to)) : tla_splat(0);
    }
}

// Whether all of a square of TLA_WIDTH rows and columns is stored.
TLA_INLINE bool TLA(is_whole)(const tla_operand *a, int row, int col) {
    return !a->picks && !a->weights && row + TLA_WIDTH <= a->rows &&
           tla_range_of(a->form, a->diagonal + row + TLA_WIDTH - 1, a->cols).from <= col &&
           tla_range_of(a->form, a->diagonal + row, a->cols).to >= col + TLA_WIDTH;
}

// As fetch, for TLA_WIDTH rows.
TLA_INLINE void TLA(fetch_square)(const tla_operand *a, int row, int col, tla_vector *rows) {
    if (TLA_WIDTH == 1) {
        rows[0] = TLA(fetch)(a, row, col);
    } else if (TLA(is_whole)(a, row, col)) {
        TLA(load_square)(a->data + (row * a->stride + (tla_long)col * a->direction), a->stride, a->direction, rows);
        TLA_UNROLL
        for (int i = 0; i < TLA_WIDTH; i++) rows[i] = TLA(as_formed)(a, rows[i]);
    } else {
        const tla_operand copy = *a;  // both apart from the caller's, which can then stay in registers
        tla_vector ragged[TLA_WIDTH];
        TLA(fetch_ragged_square)(&copy, row, col, ragged);
        TLA_UNROLL
        for (int i = 0; i < TLA_WIDTH; i++) rows[i] = ragged[i];
    }
}

// Columns [col, col + TLA_WIDTH) of stored rows [row, row + TLA_WIDTH).
TLA_INLINE void TLA(fetch_columns)(const tla_operand *a, int row, int col, tla_vector *columns) {
    TLA(fetch_square)(a, row, col, columns);
    TLA_V(transpose)(columns);
}
