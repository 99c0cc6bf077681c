// Gives each vector lane one matrix, as ../lanes.h describes.

TLA_INLINE int tla_lane_count(tla_team team) {
    (void)team;
    return TLA_WIDTH;
}

// Moves `count` entries of each matrix, from `first` on, which belongs at `place`. Returns the next one's place. Idle
// lanes repeat the last matrix, also when they write.
TLA_INLINE int tla_move_square(tla_matrix flat, int first, int count, int place, int step, const bool write,
                               tla_vector *lanes) {
    tla_vector square[TLA_WIDTH];
    TLA_GLOBAL tla_real *entries = flat.data + first;
    if (write) {
        TLA_UNROLL
        for (int i = 0; i < TLA_WIDTH; i++) {
            square[i] = i < count ? lanes[place] : tla_splat(0);
            place = tla_next_place(place, step, flat.cols);
        }
        TLA_V(transpose)(square);
    }
    TLA_UNROLL
    for (int i = 0; i < TLA_WIDTH; i++) {
        if (write) tla_store_lanes(entries, 0, count, square[i]);
        if (!write)
            TLA_PREFETCH_FAR((size_t)entries +
                             TLA_WIDTH * sizeof(tla_real) * (size_t)flat.stride);  // for the next lanes
        if (!write) square[i] = count == TLA_WIDTH ? tla_load(entries) : tla_load_lanes(entries, 0, count);
        entries += i + 1 < flat.rows ? flat.stride : 0;
    }
    if (!write) {
        TLA_V(transpose)(square);
        TLA_UNROLL
        for (int i = 0; i < TLA_WIDTH; i++) {
            if (i < count) lanes[place] = square[i];
            place = tla_next_place(place, step, flat.cols);
        }
    }
    return place;
}

// The last square overlaps the one before if it can, because a store of part of a vector is slow on some cores.
TLA_INLINE void tla_move_lanes(tla_matrix flat, int step, const bool write, tla_vector *lanes) {
    const int rest = flat.cols % TLA_WIDTH, last = tla_max(flat.cols - TLA_WIDTH, 0);
    int place = 0;
    TLA_UNROLL_SMALL
    for (int first = 0; first < flat.cols - rest; first += TLA_WIDTH)
        place = tla_move_square(flat, first, TLA_WIDTH, place, step, write, lanes);
    if (rest) tla_move_square(flat, last, flat.cols - last, tla_place_of(last, step, flat.cols), step, write, lanes);
}

TLA_INLINE void tla_read_lanes(tla_team team, tla_matrix flat, int step, tla_vector *to) {
    (void)team;
    tla_move_lanes(flat, step, false, to);
}

TLA_INLINE void tla_write_lanes(tla_team team, const tla_vector *from, int step, tla_matrix flat) {
    (void)team;
    tla_move_lanes(flat, step, true, (tla_vector *)from);
}
