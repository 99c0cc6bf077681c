// Gives each vector lane one matrix, as ../lanes.h describes.

TLA_INLINE int tla_lane_count(tla_team team) {
    (void)team;
    return TLA_WIDTH;
}

// Moves `count` entries of each matrix, from `first` on. Idle lanes repeat the last matrix, also when they write.
TLA_INLINE void tla_move_square(tla_matrix flat, int first, int count, const bool write, tla_vector *lanes) {
    tla_vector square[TLA_WIDTH];
    TLA_GLOBAL tla_real *entries = flat.data + first;
    if (write) {
        TLA_UNROLL
        for (int i = 0; i < TLA_WIDTH; i++) square[i] = lanes[first + tla_min(i, count - 1)];
        TLA_V(transpose)(square);
    }
    TLA_UNROLL
    for (int i = 0; i < TLA_WIDTH; i++) {
        if (write) tla_store_lanes(entries, 0, count, square[i]);
        if (!write) square[i] = tla_load_lanes(entries, 0, count);
        entries += i + 1 < flat.rows ? flat.stride : 0;
    }
    if (!write) {
        TLA_V(transpose)(square);
        TLA_UNROLL
        for (int i = 0; i < TLA_WIDTH; i++)
            if (i < count) lanes[first + i] = square[i];
    }
}

TLA_INLINE void tla_move_lanes(tla_matrix flat, const bool write, tla_vector *lanes) {
    const int rest = flat.cols % TLA_WIDTH;
    TLA_UNROLL_SMALL
    for (int first = 0; first < flat.cols - rest; first += TLA_WIDTH)
        tla_move_square(flat, first, TLA_WIDTH, write, lanes);
    if (rest) tla_move_square(flat, flat.cols - rest, rest, write, lanes);
}

TLA_INLINE void tla_read_lanes(tla_team team, tla_matrix flat, tla_vector *to) {
    (void)team;
    tla_move_lanes(flat, false, to);
}

TLA_INLINE void tla_write_lanes(tla_team team, const tla_vector *from, tla_matrix flat) {
    (void)team;
    tla_move_lanes(flat, true, (tla_vector *)from);
}
