// A view of a row-major matrix in TLA_SPACE.

typedef struct {
    TLA_SPACE tla_entry *data;
    int rows, cols;
    tla_long stride;  // elements from one row to the next
} tla_matrix;

// Views take const pointers so that inputs need no cast. No routine writes to an input.
TLA_INLINE tla_matrix TLA(strided_view)(const TLA_SPACE tla_entry *data, int rows, int cols, tla_long stride) {
    const tla_matrix view = {(TLA_SPACE tla_entry *)data, rows, cols, stride};
    return view;
}

TLA_INLINE tla_matrix TLA(view)(const TLA_SPACE tla_entry *data, int rows, int cols) {
    return TLA(strided_view)(data, rows, cols, cols);
}

// The same as *m, which NVIDIA's OpenCL compiler copies byte by byte where it cannot see what m points to.
TLA_INLINE tla_matrix TLA(view_from)(const tla_matrix *m) {
    return TLA(strided_view)(m->data, m->rows, m->cols, m->stride);
}

// Stands for an output that is not wanted.
TLA_INLINE tla_matrix TLA(none)(void) { return TLA(view)(0, 0, 0); }

TLA_INLINE TLA_SPACE tla_entry *tla_at(tla_matrix m, int row, int col) { return m.data + (row * m.stride + col); }

TLA_INLINE tla_matrix tla_block(tla_matrix m, int row, int col, int rows, int cols) {
    return TLA(strided_view)(tla_at(m, row, col), rows, cols, m.stride);
}

TLA_INLINE tla_matrix TLA(rows_of)(tla_matrix m, int from, int to) { return tla_block(m, from, 0, to - from, m.cols); }
TLA_INLINE tla_matrix TLA(columns_of)(tla_matrix m, int from, int to) {
    return tla_block(m, 0, from, m.rows, to - from);
}

TLA_INLINE tla_matrix TLA(upside_down)(tla_matrix m) {
    return TLA(strided_view)(tla_at(m, m.rows - 1, 0), m.rows, m.cols, -m.stride);
}

// Stores `columns` as columns [col, col + TLA_WIDTH) of rows [row, row + TLA_WIDTH), as far as m reaches.
TLA_INLINE void TLA(store_columns)(tla_matrix m, int row, int col, tla_vector *columns) {
    TLA_V(transpose_to_raw)(columns);
    TLA_UNROLL
    for (int i = 0; i < TLA_WIDTH; i++)
        if (row + i < m.rows) TLA(store_raw_lanes)(tla_at(m, row + i, col), 0, m.cols - col, columns[i]);
}
