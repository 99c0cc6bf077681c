// Gives each work-item one matrix, as ../lanes.h describes.

// This many entries of each matrix pass through local memory at once, so that the accesses coalesce.
enum { TLA_LANE_STRIP = TLA_ENTRY_BYTES == 16 ? 8 : 16, TLA_LANE_PITCH = TLA_LANE_STRIP + 1 };

typedef tla_matrix tla_flat;

TLA_INLINE tla_flat tla_flat_of(const tla_layout *layout, TLA_GLOBAL tla_entry *data, tla_long first, int lanes,
                                int count) {
    return TLA(strided_view)(data + first, lanes, count, layout->batch_stride);
}

TLA_INLINE void tla_zero_lanes(tla_team team, tla_flat flat) { TLA(fill)(team, flat, 0, 0); }

TLA_INLINE int tla_lane_count(tla_team team) { return tla_min(team.size, TLA_P(capacity)(team) / TLA_LANE_PITCH); }

TLA_INLINE void tla_read_lanes(tla_team team, tla_matrix flat, int step, tla_vector *to) {
    TLA_LOCAL tla_entry *strips = TLA_P(take)(&team, 0);
    const TLA_LOCAL tla_entry *own = strips + tla_min(team.rank, flat.rows - 1) * TLA_LANE_PITCH;
    TLA_UNROLL_SMALL
    for (int first = 0; first < flat.cols; first += TLA_LANE_STRIP) {
        const int count = tla_min(TLA_LANE_STRIP, flat.cols - first);
        const tla_operand strip = tla_plain(TLA(columns_of)(flat, first, first + count));
        TLA(stage)(team, strips, TLA_LANE_PITCH, &strip);
        tla_sync();
        TLA_UNROLL_SMALL
        for (int i = 0; i < count; i++) to[tla_place_of(first + i, step, flat.cols)] = own[i];
        tla_sync();
    }
}

TLA_INLINE void tla_write_lanes(tla_team team, const tla_vector *from, int step, tla_matrix flat) {
    TLA_LOCAL tla_entry *strips = TLA_P(take)(&team, 0);
    TLA_UNROLL_SMALL
    for (int first = 0; first < flat.cols; first += TLA_LANE_STRIP) {
        const int count = tla_min(TLA_LANE_STRIP, flat.cols - first);
        TLA_UNROLL_SMALL
        for (int i = 0; i < count; i++)
            if (team.rank < flat.rows)
                strips[team.rank * TLA_LANE_PITCH + i] = from[tla_place_of(first + i, step, flat.cols)];
        tla_sync();
        TLA_P(copy_from_local)(team, TLA_L(strided_view)(strips, flat.rows, count, TLA_LANE_PITCH),
                               TLA(columns_of)(flat, first, first + count));
    }
}
