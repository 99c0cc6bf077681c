// What a kernel needs around the wide one-thread forms, which hold another matrix in each lane of the device's vectors.
// The forms themselves, and splat, select, fma and the like, are the TLA_WIDE instances of what width.h includes.

typedef tla_vector TLA_WIDE(entry);
typedef tla_reals TLA_WIDE(real);
typedef tla_mask TLA_WIDE(int);

// A batch has a row for each matrix, and lane i has its row first + i. A lane beyond the batch loads the last row, so
// that it fails or iterates no more than that one, and stores nothing.

TLA_INLINE int TLA_P(row_of_lane)(int rows, int first, int lane) { return tla_min(first, rows - 1 - lane) + lane; }

TLA_INLINE void TLA_WIDE(load)(tla_matrix batch, int first, tla_vector *to) {
    TLA_UNROLL_SMALL
    for (int col = 0; col < batch.cols; col += TLA_WIDTH) {
        tla_vector square[TLA_WIDTH];
        TLA_UNROLL
        for (int lane = 0; lane < TLA_WIDTH; lane++) {
            const TLA_GLOBAL tla_entry *entries = tla_at(batch, TLA_P(row_of_lane)(batch.rows, first, lane), col);
#if !TLA_COOPERATIVE
            TLA_PREFETCH_FAR((size_t)entries +
                             TLA_WIDTH * sizeof(tla_entry) * (size_t)batch.stride);  // the next lanes'
#endif
            square[lane] = col + TLA_WIDTH <= batch.cols ? TLA(load_raw)(entries)
                                                         : TLA(load_raw_lanes)(entries, 0, batch.cols - col);
        }
        TLA_V(transpose_from_raw)(square);
        TLA_UNROLL
        for (int i = 0; i < TLA_WIDTH; i++)
            if (col + i < batch.cols) to[col + i] = square[i];
    }
}

TLA_INLINE void TLA_WIDE(store)(tla_matrix batch, int first, const tla_vector *from) {
    TLA_UNROLL_SMALL
    for (int col = 0; col < batch.cols; col += TLA_WIDTH) {
        tla_vector square[TLA_WIDTH];
        TLA_UNROLL
        for (int i = 0; i < TLA_WIDTH; i++) square[i] = from[tla_min(col + i, batch.cols - 1)];
        TLA(store_columns)(batch, first, col, square);
    }
}

// The same for a dense array of integers, such as pivots or infos.
TLA_INLINE void TLA_WIDE(load_int)(const TLA_GLOBAL int *batch, int rows, int cols, int first, tla_mask *to) {
    TLA_UNROLL_SMALL
    for (int col = 0; col < cols; col++) {
        TLA_V(pun) x;
        for (int lane = 0; lane < TLA_WIDTH; lane++)
            x.integers[lane] = batch[(tla_long)TLA_P(row_of_lane)(rows, first, lane) * cols + col];
        to[col] = (tla_mask)x.bits;
    }
}

TLA_INLINE void TLA_WIDE(store_int)(TLA_GLOBAL int *batch, int rows, int cols, int first, const tla_mask *from) {
    for (int lane = 0; lane < tla_min(TLA_WIDTH, rows - first); lane++) {
        TLA_UNROLL_SMALL
        for (int col = 0; col < cols; col++)
            batch[(tla_long)(first + lane) * cols + col] = TLA_V(int_lane_at)(from + col, lane);
    }
}
