// Moves dense matrices between global memory and the lanes, where each lane holds one of them in row-major order.
//
// Each profile's lanes.h supplies what this rests on. A tla_flat has a row for each matrix.
//
//   tla_flat_of(layout, data, first, lanes, count)  `count` entries of each, from entry `first` on
//   tla_zero_lanes(team, flat)               fills it with zeros
//   tla_lane_count(team)                     how many matrices a team takes at once
//   tla_read_lanes(team, flat, step, to)     entry i of each lane's row goes to its tla_place_of in `to`; idle lanes
//                                            repeat the last row
//   tla_write_lanes(team, from, step, flat)  the reverse

// The host defines TLA_N for the smallest matrices. On a GPU, TLA_K comes with it. A CPU's kernel for one size has the
// code for one right-hand side, which a solve repeats for each.
#if defined(TLA_N) && !TLA_COOPERATIVE
#define TLA_BY_SIDE 1
#else
#define TLA_BY_SIDE 0
#endif

#ifdef TLA_N
#define TLA_MOST_N TLA_N
#else
#define TLA_MOST_N TLA_LANE_MAX_N
#endif
#ifdef TLA_K
#define TLA_MOST_K TLA_K
#else
#define TLA_MOST_K (TLA_BY_SIDE ? 1 : TLA_LANE_MAX_K)
#endif

#define TLA_LONGEST TLA_FITTED(TLA_ROOMY_N, TLA_MOST_N)
#define TLA_SQUARE (TLA_MOST_N * TLA_MOST_N)
#define TLA_SIDES (TLA_COOPERATIVE || TLA_BY_SIDE ? TLA_MOST_N * TLA_MOST_K : TLA_LANE_SIDES)
#define TLA_SOLVED_SIDES (TLA_BY_SIDE ? TLA_LANE_SIDES : TLA_SIDES)

// Declares the scratch of a kernel that is built for no size.
#if TLA_COOPERATIVE
#define TLA_DECLARE_SCRATCH(name) tla_vector name##_entries[TLA_PRIVATE_LANE_SCRATCH], *(name) = name##_entries
#else
#define TLA_DECLARE_SCRATCH(name) tla_vector *name = (tla_vector *)(size_t)TLA_P(take)(&team, 0)
#endif

// A factorisation that several kernels call. Where those are compiled together, they share it even for one size.
#if TLA_ONE_SPACE && !defined(TLA_ENTRY)
#define TLA_LANE_FACTOR TLA_FUNCTION
#else
#define TLA_LANE_FACTOR TLA_LANE_FUNCTION
#endif

// Declares an array of a lane's entries. The CPU back end keeps large ones off its caller's stack.
#if TLA_COOPERATIVE || defined(TLA_ENTRY) || defined(TLA_N)
#define TLA_ENTRIES(name, count) tla_vector name[count]
#else
#define TLA_ENTRIES(name, count) tla_vector *const name = (tla_vector *)TLA_P(take)(&team, (count)*TLA_WIDTH)
#endif

// An operand's columns, as a constant where the kernel is built for its size.
TLA_INLINE int tla_lane_n(const tla_task *task, int arg) {
    return TLA_MOST_N < TLA_LANE_MAX_N ? TLA_MOST_N : tla_cols_in(task, arg);
}

TLA_INLINE int tla_lane_k(const tla_task *task, int arg) {
    // NOLINTNEXTLINE(misc-redundant-expression): the two differ where TLA_K is defined
    return TLA_MOST_K < TLA_LANE_MAX_K ? TLA_MOST_K : tla_cols_in(task, arg);
}

// A run of entries from each of the task's matrices, one run in each row.
TLA_INLINE tla_flat tla_lane_entries(const tla_task *task, int arg, tla_long first, int count) {
    return tla_flat_of(&task->job->layouts[arg], tla_argument(task, arg).data, first, task->lanes, count);
}

// A GPU's kernel is built for its layout, with a bit of TLA_BY_COLUMNS for each such operand. A CPU's looks.
#ifndef TLA_BY_COLUMNS
#define TLA_BY_COLUMNS 0
#endif
TLA_INLINE bool tla_lane_is_column_major(const tla_task *task, int arg) {
#if TLA_COOPERATIVE && defined(TLA_ENTRY)
    return (void)task, (TLA_BY_COLUMNS >> arg & 1) != 0;
#else
    const tla_layout *layout = &task->job->layouts[arg];
    return layout->rows > 1 && layout->col_stride > layout->row_stride;  // which holds for an interleaved one too
#endif
}

TLA_INLINE void tla_read_entries(tla_team team, const tla_task *task, int arg, int rows, int cols, tla_vector *to) {
    tla_read_lanes(team, tla_lane_entries(task, arg, 0, rows * cols), tla_lane_is_column_major(task, arg) ? cols : 1,
                   to);
}

// Reads a whole operand into the next of the scratch.
TLA_INLINE tla_vector *tla_read_into(tla_team team, const tla_task *task, int arg, tla_vector **scratch) {
    const int rows = tla_rows_in(task, arg), cols = tla_cols_in(task, arg);
    tla_vector *entries = TLA_V(carve_lanes)(scratch, rows * cols);
    tla_read_entries(team, task, arg, rows, cols, entries);
    return entries;
}

// An operand that is left out is skipped.
TLA_INLINE void tla_write_entries(tla_team team, const tla_task *task, int arg, int rows, int cols,
                                  const tla_vector *from) {
    if (tla_is_given(task, arg))
        tla_write_lanes(team, from, tla_lane_is_column_major(task, arg) ? cols : 1,
                        tla_lane_entries(task, arg, 0, rows * cols));
}

// The same two for an operand that is real whatever the entries are.
#if TLA_IS_REAL
#define tla_read_reals tla_read_entries
#define tla_write_reals tla_write_entries
#else
// The place of a lane's entry (row, col). Idle lanes have the last one's.
TLA_INLINE TLA_GLOBAL tla_real *tla_real_of_lane(tla_team team, const tla_task *task, int arg, int lane, int row,
                                                 int col) {
    const tla_layout *layout = &task->job->layouts[arg];
    const tla_long item = task->item + tla_min(tla_rank(team) * TLA_WIDTH + lane, task->lanes - 1);
    return (TLA_GLOBAL tla_real *)task->buffers[arg] + tla_offset_of(task, arg, item) + row * layout->row_stride +
           col * layout->col_stride;
}

TLA_LANE_FUNCTION void tla_read_reals(tla_team team, const tla_task *task, int arg, int rows, int cols, tla_reals *to) {
    TLA_UNROLL_SMALL
    for (int i = 0; i < rows * cols; i++) {
        TLA_V(pun) x;
        TLA_ROLLED
        for (int lane = 0; lane < TLA_WIDTH; lane++)
            x.reals[lane] = *tla_real_of_lane(team, task, arg, lane, i / cols, i % cols);
        to[i] = x.vector;
    }
}

TLA_LANE_FUNCTION void tla_write_reals(tla_team team, const tla_task *task, int arg, int rows, int cols,
                                       const tla_reals *from) {
    const int lanes = tla_is_given(task, arg) ? tla_min(TLA_WIDTH, task->lanes - tla_rank(team) * TLA_WIDTH) : 0;
    const tla_layout *layout = &task->job->layouts[arg];
    for (int lane = 0; lane < lanes; lane++) {
        TLA_GLOBAL tla_real *to = tla_real_of_lane(team, task, arg, lane, 0, 0);
        TLA_UNROLL_SMALL
        for (int row = 0; row < rows; row++) {
            TLA_UNROLL_SMALL
            for (int col = 0; col < cols; col++)
                to[row * layout->row_stride + col * layout->col_stride] =
                    ((const tla_real *)(from + (row * cols + col)))[lane];
        }
    }
}
#endif

// A solve's n x k right-hand sides, in runs of `together` columns. Each run is a row-major matrix.
typedef struct {
    int n, k, runs, together;
} tla_sides;

TLA_INLINE int tla_step_of_sides(const tla_task *task, int arg, tla_sides sides) {
    if (TLA_BY_SIDE) return tla_lane_is_column_major(task, arg) ? 1 : sides.n;
    return tla_lane_is_column_major(task, arg) ? sides.k : 1;
}

TLA_INLINE tla_sides tla_read_sides(tla_team team, const tla_task *task, int arg, int n, tla_vector *to) {
    const int together = tla_lane_k(task, arg), runs = TLA_BY_SIDE ? tla_cols_in(task, arg) : 1;
    const tla_sides sides = {n, runs * together, runs, together};
    tla_read_lanes(team, tla_lane_entries(task, arg, 0, n * sides.k), tla_step_of_sides(task, arg, sides), to);
    return sides;
}

TLA_INLINE void tla_write_sides(tla_team team, const tla_task *task, int arg, tla_sides sides, const tla_vector *from) {
    tla_write_lanes(team, from, tla_step_of_sides(task, arg, sides), tla_lane_entries(task, arg, 0, sides.n * sides.k));
}

// Adds to an operand, if it is given, in the lanes that have not failed. It passes through `scratch`.
TLA_LANE_FUNCTION void tla_add_entries(tla_team team, const tla_task *task, int arg, int rows, int cols,
                                       tla_mask failed, const tla_vector *terms, tla_vector *scratch) {
    if (!tla_is_given(task, arg)) return;
    tla_read_entries(team, task, arg, rows, cols, scratch);
    TLA_UNROLL_SMALL
    for (int i = 0; i < rows * cols; i++) scratch[i] = tla_select(failed, scratch[i], tla_vadd(scratch[i], terms[i]));
    tla_write_entries(team, task, arg, rows, cols, scratch);
}

// The entries of a stored triangle's row, in whole vectors as far as the row reaches.
TLA_INLINE tla_range tla_lane_row(int form, int i, int n) {
    const tla_range own = tla_range_of(form, i, n);
    const int length = tla_min(n, tla_round_up(own.to - own.from, TLA_WIDTH));
    return form & TLA_UPPER ? TLA_MAKE(tla_range){n - length, n} : TLA_MAKE(tla_range){0, length};
}

// Whether tla_read_triangle gives the transpose. It does not where the indices must be constants, whatever the layout.
TLA_INLINE bool tla_lane_is_mirrored(const tla_task *task, int arg) {
    return !TLA_BY_SIDE && tla_lane_is_column_major(task, arg);
}

// Reads or writes a square operand, of which only the triangle `form`, if any, matters. With `mirrored`, a column-major
// one lies in the lanes as it is stored.
TLA_LANE_FUNCTION void tla_move_triangle(tla_team team, const tla_task *task, int arg, int n, int form, bool mirrored,
                                         const bool write, tla_vector *entries) {
    const int step = tla_lane_is_column_major(task, arg) && !mirrored ? n : 1, stored = tla_mirrored(form, mirrored);
    const bool is_short = TLA_MOST_N < TLA_LANE_MAX_N || n <= 3 * TLA_WIDTH;  // then moving rows would save nothing
    const bool whole = !form || step > 1 || is_short;
    for (int i = 0; i < (whole ? 1 : n); i++) {
        const tla_range run = whole ? TLA_MAKE(tla_range){0, n * n} : tla_lane_row(stored, i, n);
        const tla_flat flat = tla_lane_entries(task, arg, i * n + run.from, run.to - run.from);
        if (write)
            tla_write_lanes(team, entries + (i * n + run.from), step, flat);
        else
            tla_read_lanes(team, flat, step, entries + (i * n + run.from));
    }
}

TLA_INLINE void tla_read_triangle(tla_team team, const tla_task *task, int arg, int n, int form, tla_vector *to) {
    tla_move_triangle(team, task, arg, n, form, tla_lane_is_mirrored(task, arg), false, to);
}

// Writes a lower triangle to a row-major operand. In `from`, each tla_lane_row must be zero above the diagonal.
TLA_INLINE void tla_write_lower(tla_team team, const tla_task *task, int arg, int n, const tla_vector *from) {
    for (int i = 0; i < n; i++) {
        const int end = tla_lane_row(TLA_LOWER, i, n).to;
        tla_write_lanes(team, from + i * n, 1, tla_lane_entries(task, arg, i * n, end));
        if (end < n) tla_zero_lanes(team, tla_lane_entries(task, arg, i * n + end, n - end));
    }
}

TLA_LANE_FUNCTION void tla_read_integers(tla_team team, const tla_task *task, int arg, int count, tla_mask *to) {
    const int first = tla_min(tla_rank(team) * TLA_WIDTH, task->lanes - 1);
    const tla_long stride = task->job->layouts[arg].batch_stride;
    const tla_long apart = TLA_COOPERATIVE ? 1 : tla_entries_apart(&task->job->layouts[arg]);
    const TLA_GLOBAL int *from = tla_integers_at(task, arg, task->item + first);
    TLA_ROLLED
    for (int lane = 0; lane < TLA_WIDTH; lane++, from += lane < task->lanes ? stride : 0) {
        TLA_UNROLL_SMALL
        for (int i = 0; i < count; i++) TLA_V(set_int_lane_at)(to + i, lane, from[i * apart]);
    }
}

TLA_LANE_FUNCTION void tla_write_integers(tla_team team, const tla_task *task, int arg, int count,
                                          const tla_mask *from) {
    const int first = tla_rank(team) * TLA_WIDTH, lanes = tla_min(TLA_WIDTH, task->lanes - first);
    const tla_long stride = task->job->layouts[arg].batch_stride;
    const tla_long apart = TLA_COOPERATIVE ? 1 : tla_entries_apart(&task->job->layouts[arg]);
    TLA_GLOBAL int *to = tla_integers(task, arg) + first * stride;
#if TLA_WIDTH > 1 && TLA_CPU_TARGET
    typedef int tla_infos __attribute__((vector_size(4 * TLA_WIDTH), aligned(4), may_alias));
    if (stride == 1 && lanes == TLA_WIDTH) {
        for (int i = 0; i < count; i++)
            *(TLA_GLOBAL tla_infos *)(to + i * apart) = __builtin_convertvector(from[i], tla_infos);
        return;
    }
#endif
    for (int lane = 0; lane < lanes; lane++, to += stride) {
        TLA_UNROLL_SMALL
        for (int i = 0; i < count; i++) to[i * apart] = TLA_V(int_lane_at)(from + i, lane);
    }
}
