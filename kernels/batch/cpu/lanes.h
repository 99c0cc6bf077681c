// Gives each vector lane one matrix, as ../lanes.h describes.

typedef struct {
    tla_matrix runs;
    tla_long apart;  // from one entry of a run to the next
} tla_flat;

TLA_INLINE tla_flat tla_flat_of(const tla_layout *layout, TLA_GLOBAL tla_entry *data, tla_long first, int lanes,
                                int count) {
    const tla_long apart = tla_entries_apart(layout);
    return TLA_MAKE(tla_flat){TLA(strided_view)(data + first * apart, lanes, count, layout->batch_stride), apart};
}

TLA_INLINE int tla_lane_count(tla_team team) {
    (void)team;
    return TLA_WIDTH;
}

// Moves `count` entries of each matrix, from `first` on, which belongs at `place`. Returns the next one's place. Idle
// lanes repeat the last matrix, also when they write.
TLA_INLINE int tla_move_square(tla_matrix flat, int first, int count, int place, int step, const bool write,
                               tla_vector *lanes) {
    tla_vector square[TLA_WIDTH];
    TLA_GLOBAL tla_entry *entries = flat.data + first;
    enum { tla_large = 8192, tla_further = 128 };  // entries; in so large a matrix, its own next ones are due first
    const size_t next_lanes =
        sizeof(tla_entry) * (size_t)(flat.stride > tla_large ? tla_further : TLA_WIDTH * flat.stride);
    if (write) {
        TLA_UNROLL
        for (int i = 0; i < TLA_WIDTH; i++) {
            square[i] = i < count ? lanes[place] : tla_splat(0);
            place = tla_next_place(place, step, flat.cols);
        }
        TLA_V(transpose_to_raw)(square);
    }
    TLA_UNROLL
    for (int i = 0; i < TLA_WIDTH; i++) {
        if (write) TLA(store_raw_lanes)(entries, 0, count, square[i]);
        if (!write) TLA_PREFETCH_FAR((size_t)entries + next_lanes);
        if (!write) square[i] = count == TLA_WIDTH ? TLA(load_raw)(entries) : TLA(load_raw_lanes)(entries, 0, count);
        entries += i + 1 < flat.rows ? flat.stride : 0;
    }
    if (!write) {
        TLA_V(transpose_from_raw)(square);
        TLA_UNROLL
        for (int i = 0; i < TLA_WIDTH; i++) {
            if (i < count) lanes[place] = square[i];
            place = tla_next_place(place, step, flat.cols);
        }
    }
    return place;
}

// Each square has `count` entries of each matrix. The last overlaps the one before, because a store of part of a vector
// is slow on some cores.
TLA_INLINE void tla_move_squares(tla_matrix flat, int count, int step, const bool write, tla_vector *lanes) {
    const int last = flat.cols - count;
    for (int next = 0, place = 0; next < flat.cols; next += count) {
        if (next > last) place = tla_place_of(last, step, flat.cols);
        place = tla_move_square(flat, tla_min(next, last), count, place, step, write, lanes);
    }
}

// A constant count spares the tests, and the shuffles of entries that there are not.
TLA_INLINE void tla_move_lanes(tla_matrix flat, int step, const bool write, tla_vector *lanes) {
    enum { tla_few = 4 };
#ifndef TLA_N
    if (flat.cols <= tla_few && tla_few < TLA_WIDTH) {
        tla_move_square(flat, 0, tla_min(flat.cols, tla_few), 0, step, write, lanes);
        return;
    }
    if (flat.cols >= TLA_WIDTH && step == 1) {
        tla_move_squares(flat, TLA_WIDTH, 1, write, lanes);
        return;
    }
#endif
    tla_move_squares(flat, tla_min(flat.cols, TLA_WIDTH), step, write, lanes);
}

// These are slow to compile, so all calls share them. Their arguments are those that registers can pass.
#define TLA_FLAT TLA_GLOBAL tla_entry *data, int rows, tla_long stride

TLA_FUNCTION void tla_read_any(TLA_FLAT, int cols, int step, tla_vector *to) {
    tla_move_lanes(TLA(strided_view)(data, rows, cols, stride), step, false, to);
}
TLA_FUNCTION void tla_write_any(TLA_FLAT, int cols, int step, tla_vector *from) {
    tla_move_lanes(TLA(strided_view)(data, rows, cols, stride), step, true, from);
}

#ifdef TLA_N
TLA_INLINE void tla_move_sized(TLA_FLAT, const int cols, const bool write, tla_vector *lanes) {
    tla_move_squares(TLA(strided_view)(data, rows, cols, stride), tla_min(cols, TLA_WIDTH), 1, write, lanes);
}
TLA_FUNCTION void tla_read_column(TLA_FLAT, tla_vector *to) { tla_move_sized(data, rows, stride, TLA_N, false, to); }
TLA_FUNCTION void tla_write_column(TLA_FLAT, tla_vector *x) { tla_move_sized(data, rows, stride, TLA_N, true, x); }
TLA_FUNCTION void tla_read_matrix(TLA_FLAT, tla_vector *to) {
    tla_move_sized(data, rows, stride, TLA_N * TLA_N, false, to);
}
TLA_FUNCTION void tla_write_matrix(TLA_FLAT, tla_vector *from) {
    tla_move_sized(data, rows, stride, TLA_N * TLA_N, true, from);
}

// A square by columns passes through its transpose.
TLA_INLINE void tla_transpose_entries(const tla_vector *from, tla_vector *to) {
    TLA_ROLLED
    for (int i = 0; i < TLA_N; i++) {
        TLA_UNROLL
        for (int j = 0; j < TLA_N; j++) to[j * TLA_N + i] = from[i * TLA_N + j];
    }
}
TLA_FUNCTION void tla_read_columns(TLA_FLAT, tla_vector *to) {
    tla_vector transposed[TLA_N * TLA_N];
    tla_read_matrix(data, rows, stride, transposed);
    tla_transpose_entries(transposed, to);
}
TLA_FUNCTION void tla_write_columns(TLA_FLAT, const tla_vector *from) {
    tla_vector transposed[TLA_N * TLA_N];
    tla_transpose_entries(from, transposed);
    tla_write_matrix(data, rows, stride, transposed);
}
#endif

// In an interleaved batch, neighbouring matrices' entries are a vector as they lie. Each entry is a stream of its own,
// and too many of those for a processor to follow. Without `lanes`, it writes zeros.
TLA_INLINE void tla_move_interleaved(tla_flat flat, int step, const bool write, tla_vector *lanes) {
    const tla_matrix runs = flat.runs;
    TLA_GLOBAL tla_entry *entries = runs.data;
    for (int i = 0, place = 0; i < runs.cols;
         i++, entries += flat.apart, place = tla_next_place(place, step, runs.cols)) {
        TLA_PREFETCH_FAR(entries + 2 * TLA_LINE);
        if (write) tla_store_lanes(entries, 0, runs.rows, lanes ? lanes[place] : tla_splat(0));
        if (!write && runs.rows == TLA_WIDTH) lanes[place] = tla_load(entries);
        if (!write && runs.rows < TLA_WIDTH)
            lanes[place] = tla_select(tla_lanes() < runs.rows, tla_load_lanes(entries, 0, runs.rows),
                                      tla_splat(entries[runs.rows - 1]));
    }
}

TLA_FUNCTION void tla_read_interleaved(TLA_GLOBAL tla_entry *data, int rows, int cols, tla_long apart, int step,
                                       tla_vector *to) {
    tla_move_interleaved(TLA_MAKE(tla_flat){TLA(view)(data, rows, cols), apart}, step, false, to);
}
TLA_FUNCTION void tla_write_interleaved(TLA_GLOBAL tla_entry *data, int rows, int cols, tla_long apart, int step,
                                        tla_vector *from) {
    tla_move_interleaved(TLA_MAKE(tla_flat){TLA(view)(data, rows, cols), apart}, step, true, from);
}

TLA_INLINE void tla_zero_lanes(tla_team team, tla_flat flat) {
    if (flat.apart == 1)
        TLA(fill)(team, flat.runs, 0, 0);
    else
        tla_write_interleaved(flat.runs.data, flat.runs.rows, flat.runs.cols, flat.apart, 1, 0);
}

TLA_INLINE void tla_read_lanes(tla_team team, tla_flat given, int step, tla_vector *to) {
    const tla_matrix flat = given.runs;
    (void)team;
    if (given.apart != 1)
        tla_read_interleaved(flat.data, flat.rows, flat.cols, given.apart, step, to);
    else if (flat.cols == 1 && flat.stride == 1 && flat.rows == TLA_WIDTH)
        *to = tla_load(flat.data);
#ifdef TLA_N
    else if (flat.cols == TLA_N)
        tla_read_column(flat.data, flat.rows, flat.stride, to);
    else if (flat.cols == TLA_N * TLA_N && step == 1)
        tla_read_matrix(flat.data, flat.rows, flat.stride, to);
    else if (flat.cols == TLA_N * TLA_N && step == TLA_N)
        tla_read_columns(flat.data, flat.rows, flat.stride, to);
#endif
    else
        tla_read_any(flat.data, flat.rows, flat.stride, flat.cols, step, to);
}

TLA_INLINE void tla_write_lanes(tla_team team, const tla_vector *from, int step, tla_flat given) {
    const tla_matrix flat = given.runs;
    (void)team;
    if (given.apart != 1)
        tla_write_interleaved(flat.data, flat.rows, flat.cols, given.apart, step, (tla_vector *)from);
    else if (flat.cols == 1 && flat.stride == 1 && flat.rows == TLA_WIDTH)
        tla_store(flat.data, *from);
#ifdef TLA_N
    else if (flat.cols == TLA_N)
        tla_write_column(flat.data, flat.rows, flat.stride, (tla_vector *)from);
    else if (flat.cols == TLA_N * TLA_N && step == 1)
        tla_write_matrix(flat.data, flat.rows, flat.stride, (tla_vector *)from);
    else if (flat.cols == TLA_N * TLA_N && step == TLA_N)
        tla_write_columns(flat.data, flat.rows, flat.stride, from);
#endif
    else
        tla_write_any(flat.data, flat.rows, flat.stride, flat.cols, step, (tla_vector *)from);
}
