// Moves dense row-major matrices between global memory and the lanes, where each lane holds one of them.

#ifndef TEAMLA_BATCH_LANE_IO_H
#define TEAMLA_BATCH_LANE_IO_H

// The host defines TLA_N for the smallest matrices, and TLA_K with it for a single right-hand side.
#ifdef TLA_N
#define TLA_MOST_N TLA_N
#else
#define TLA_MOST_N TLA_LANE_MAX_N
#endif
#ifdef TLA_K
#define TLA_MOST_K TLA_K
#else
#define TLA_MOST_K TLA_LANE_MAX_K
#endif

TLA_INLINE int tla_lane_n(const tla_task *task, int arg) {
    return TLA_MOST_N < TLA_LANE_MAX_N ? TLA_MOST_N : task->job->layouts[arg].cols;
}

TLA_INLINE int tla_lane_k(const tla_task *task) {
    // NOLINTNEXTLINE(misc-redundant-expression): the two differ where TLA_K is defined
    return TLA_MOST_K < TLA_LANE_MAX_K ? TLA_MOST_K : task->job->layouts[TLA_ARG_X].cols;
}

// A cooperative team passes this many entries of each matrix through local memory at once, so its accesses coalesce.
enum { TLA_LANE_STRIP = 16, TLA_LANE_PITCH = TLA_LANE_STRIP + 1 };

#endif

// How many matrices a team takes at once.
TLA_INLINE int TLA(lane_count)(tla_team team) {
    return TLA_COOPERATIVE ? tla_min(team.size, TLA_P(room)(team) / TLA_LANE_PITCH) : TLA_WIDTH;
}

// A run of entries from each of the task's matrices, one run in each row.
TLA_INLINE tla_matrix TLA(lane_entries)(const tla_task *task, int arg, tla_long first, int count) {
    return TLA(strided_view)(TLA(argument)(task, arg).data + first, task->lanes, count,
                             task->job->layouts[arg].batch_stride);
}

#if TLA_COOPERATIVE

TLA_INLINE void TLA(read_lanes)(tla_team team, tla_matrix flat, tla_vector *to) {
    TLA_LOCAL tla_real *strips = TLA_P(take)(&team, 0);
    const TLA_LOCAL tla_real *own = strips + tla_min(team.rank, flat.rows - 1) * TLA_LANE_PITCH;
    TLA_UNROLL_SMALL
    for (int first = 0; first < flat.cols; first += TLA_LANE_STRIP) {
        const int count = tla_min(TLA_LANE_STRIP, flat.cols - first);
        const tla_operand strip = tla_plain(TLA(columns_of)(flat, first, first + count));
        TLA(stage)(team, strips, TLA_LANE_PITCH, &strip, 1);
        tla_sync();
        TLA_UNROLL_SMALL
        for (int i = 0; i < count; i++) to[first + i] = own[i];
        tla_sync();
    }
}

TLA_INLINE void TLA(write_lanes)(tla_team team, const tla_vector *from, tla_matrix flat) {
    TLA_LOCAL tla_real *strips = TLA_P(take)(&team, 0);
    TLA_UNROLL_SMALL
    for (int first = 0; first < flat.cols; first += TLA_LANE_STRIP) {
        const int count = tla_min(TLA_LANE_STRIP, flat.cols - first);
        TLA_UNROLL_SMALL
        for (int i = 0; i < count; i++)
            if (team.rank < flat.rows) strips[team.rank * TLA_LANE_PITCH + i] = from[first + i];
        tla_sync();
        TLA_P(copy_from_local)(team, TLA_L(strided_view)(strips, flat.rows, count, TLA_LANE_PITCH),
                               TLA(columns_of)(flat, first, first + count));
    }
}

#else

// Moves `count` entries of each matrix, from `first` on. Idle lanes repeat the last matrix, also when they write.
TLA_INLINE void TLA(move_square)(tla_matrix flat, int first, int count, const bool write, tla_vector *lanes) {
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

TLA_INLINE void TLA(move_lanes)(tla_matrix flat, const bool write, tla_vector *lanes) {
    const int rest = flat.cols % TLA_WIDTH;
    TLA_UNROLL_SMALL
    for (int first = 0; first < flat.cols - rest; first += TLA_WIDTH)
        TLA(move_square)(flat, first, TLA_WIDTH, write, lanes);
    if (rest) TLA(move_square)(flat, flat.cols - rest, rest, write, lanes);
}

TLA_INLINE void TLA(read_lanes)(tla_team team, tla_matrix flat, tla_vector *to) {
    (void)team;
    TLA(move_lanes)(flat, false, to);
}

TLA_INLINE void TLA(write_lanes)(tla_team team, const tla_vector *from, tla_matrix flat) {
    (void)team;
    TLA(move_lanes)(flat, true, (tla_vector *)from);
}

#endif

// Has a CPU fetch the next matrices while it factors these.
TLA_INLINE void TLA(aim_ahead)(tla_team team, const tla_task *task, int arg) {
    const size_t bytes = (size_t)task->job->layouts[arg].batch_stride * sizeof(tla_real) * TLA_WIDTH;
    const size_t next = (size_t)TLA(argument)(task, arg).data + bytes;
    *team.ahead = (tla_stream){next, next + bytes, 0};
}

TLA_INLINE void TLA(read_reals)(tla_team team, const tla_task *task, int arg, int count, tla_vector *to) {
    TLA(read_lanes)(team, TLA(lane_entries)(task, arg, 0, count), to);
}

// An operand that is left out is skipped.
TLA_INLINE void TLA(write_reals)(tla_team team, const tla_task *task, int arg, int count, const tla_vector *from) {
    if (task->buffers[arg]) TLA(write_lanes)(team, from, TLA(lane_entries)(task, arg, 0, count));
}

// These two move each row of a lower triangle as far as the vector that holds its diagonal.
TLA_INLINE void TLA(read_lower)(tla_team team, const tla_task *task, int arg, int n, tla_vector *to) {
    for (int i = 0; i < n; i++) {
        const int end = tla_min(n, tla_round_up(i + 1, TLA_WIDTH));
        TLA(read_lanes)(team, TLA(lane_entries)(task, arg, i * n, end), to + i * n);
        for (int j = i + 1; j < end; j++) to[i * n + j] = tla_splat(0);
    }
}

TLA_INLINE void TLA(write_lower)(tla_team team, const tla_task *task, int arg, int n, const tla_vector *from) {
    for (int i = 0; i < n; i++) {
        const int end = tla_min(n, tla_round_up(i + 1, TLA_WIDTH));
        TLA(write_lanes)(team, from + i * n, TLA(lane_entries)(task, arg, i * n, end));
        if (end < n) TLA(fill)(team, TLA(lane_entries)(task, arg, i * n + end, n - end), 0, 0);
    }
}

TLA_INLINE void TLA(read_integers)(tla_team team, const tla_task *task, int arg, int count, tla_mask *to) {
    TLA_UNROLL_SMALL
    for (int i = 0; i < count; i++) {
        TLA_V(pun) x;
        for (int lane = 0; lane < TLA_WIDTH; lane++) {
            const int own = tla_min(tla_rank(team) * TLA_WIDTH + lane, task->lanes - 1);
            x.integers[lane] = tla_integers_in(task, arg, task->item + own)[i];
        }
        to[i] = (tla_mask)x.bits;
    }
}

TLA_INLINE void TLA(write_integers)(tla_team team, const tla_task *task, int arg, int count, const tla_mask *from) {
    const int first = tla_rank(team) * TLA_WIDTH;
    const tla_long stride = task->job->layouts[arg].batch_stride;
    TLA_GLOBAL int *to = tla_integers(task, arg) + first * stride;
    for (int lane = 0; lane < tla_min(TLA_WIDTH, task->lanes - first); lane++, to += stride) {
        TLA_UNROLL_SMALL
        for (int i = 0; i < count; i++) to[i] = TLA_V(int_lane_at)(from + i, lane);
    }
}
