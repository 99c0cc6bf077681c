// A work-group's part of a job, and its operands as views.

#ifndef TEAMLA_BATCH_TASK_H
#define TEAMLA_BATCH_TASK_H

typedef struct {
    const tla_job *job;
    TLA_GLOBAL void *buffers[TLA_ARG_COUNT];  // null for an operand that is left out
    tla_long group;
    tla_long item;  // the matrix, or the first of `lanes`
    int lanes, part;
} tla_task;

TLA_INLINE tla_long tla_offset_of(const tla_task *task, int arg, tla_long slot) {
    return task->job->layouts[arg].offset + slot * task->job->layouts[arg].batch_stride;
}

TLA_INLINE TLA_GLOBAL int *tla_integers_in(const tla_task *task, int arg, tla_long slot) {
    return task->buffers[arg] ? (TLA_GLOBAL int *)task->buffers[arg] + tla_offset_of(task, arg, slot) : 0;
}

TLA_INLINE TLA_GLOBAL int *tla_integers(const tla_task *task, int arg) {
    return tla_integers_in(task, arg, task->item);
}

// The substitutions that a TLA_TRIANGLE mode stands for, and whether its diagonal is still to be checked.
typedef struct {
    int first, second;
    bool unchecked;
} tla_triangles;

TLA_INLINE tla_triangles tla_triangles_of(int mode) {
    switch (mode) {
    case TLA_TRIANGLE_LOWER: return (tla_triangles){TLA_LOWER, 0, true};
    case TLA_TRIANGLE_UPPER: return (tla_triangles){TLA_UPPER, 0, true};
    case TLA_TRIANGLE_L: return (tla_triangles){TLA_LOWER, 0, false};
    case TLA_TRIANGLE_LT: return (tla_triangles){TLA_LOWER | TLA_TRANSPOSED, 0, false};
    case TLA_TRIANGLE_LLT: return (tla_triangles){TLA_LOWER, TLA_LOWER | TLA_TRANSPOSED, false};
    default: return (tla_triangles){TLA_UPPER | TLA_TRANSPOSED, TLA_UPPER, false};
    }
}

enum { TLA_SLICE = 32 };  // slices start at multiples of this

// Where a part's slice of `count` columns starts. Part 0 has other work too, worth `head_start` columns. With
// `tapering`, each column has one row less than the one before.
TLA_FUNCTION int tla_slice_start(int part, int parts, int count, int head_start, bool tapering) {
    if (part == 0 || part == parts) return part ? count : 0;
    const tla_long height = tapering ? 2 * (tla_long)count : 1, total = tapering ? (tla_long)count * count : count;
    const tla_long other = head_start * height, even = (total + other) / parts, first = even > other ? even - other : 0;
    const tla_long before = first + (total - first) * (part - 1) / (parts - 1);
    int start = tapering ? 0 : (int)before;
    while (tapering && start < count && start * (height - start) < before) start += TLA_SLICE / 4;
    return tla_min((start + TLA_SLICE / 2) / TLA_SLICE * TLA_SLICE, count);
}

TLA_INLINE tla_range tla_slice_after(const tla_task *task, int from, int to, int head_start, bool tapering) {
    const int parts = task->job->parts;
    const tla_range slice = {from + tla_slice_start(task->part, parts, to - from, head_start, tapering),
                             from + tla_slice_start(task->part + 1, parts, to - from, head_start, tapering)};
    return slice;
}

TLA_INLINE tla_range tla_slice(const tla_task *task, int count) { return tla_slice_after(task, 0, count, 0, false); }

#endif

TLA_INLINE tla_matrix TLA(argument_in)(const tla_task *task, int arg, tla_long slot) {
    const tla_layout *layout = &task->job->layouts[arg];
    if (!task->buffers[arg]) return TLA(none)();
    return TLA(strided_view)((TLA_GLOBAL tla_real *)task->buffers[arg] + tla_offset_of(task, arg, slot), layout->rows,
                             layout->cols, layout->row_stride);
}

TLA_INLINE tla_matrix TLA(argument)(const tla_task *task, int arg) { return TLA(argument_in)(task, arg, task->item); }
TLA_INLINE TLA_GLOBAL tla_real *TLA(work)(const tla_task *task) {
    return TLA(argument_in)(task, TLA_ARG_WORK, task->group).data;
}

// Brings a small matrix into a CPU's cache in address order, which is several times faster than a routine's first
// touches down its columns. The next one then arrives while the routine computes.
TLA_FUNCTION void TLA(preload)(tla_team team, const tla_task *task, int arg) {
    if (TLA_COOPERATIVE) return;
    const tla_matrix m = TLA(argument)(task, arg);
    const tla_long span = (m.rows - 1) * m.stride + m.cols, next = task->job->layouts[arg].batch_stride;
    if (m.stride != m.cols || span > TLA_PRELOAD_BYTES / (int)sizeof(tla_real)) return;
    const bool begun = team.ahead->end == (size_t)(m.data + span);
    const tla_long arrived = begun ? (tla_long)((team.ahead->next - (size_t)m.data) / sizeof(tla_real)) : 0;
    for (tla_long i = arrived; i < span; i += 64 / (int)sizeof(tla_real))
        (void)((volatile TLA_GLOBAL tla_real *)m.data)[i];
    const size_t start = (size_t)m.data + (size_t)next * sizeof(tla_real);
    *team.ahead = (tla_stream){start, start + (size_t)span * sizeof(tla_real), 0};
}

// The same for a solve's factor. With one right-hand side, each entry that is read calls up its twin in the next one.
TLA_INLINE void TLA(preload_factor)(tla_team team, const tla_task *task) {
    const size_t distance = (size_t)task->job->layouts[TLA_ARG_FACTOR].batch_stride * sizeof(tla_real);
    if (task->job->layouts[TLA_ARG_X].cols > 1)
        TLA(preload)(team, task, TLA_ARG_FACTOR);
    else if (distance <= TLA_PRELOAD_BYTES)
        team.ahead->distance = distance;
}

// This part's columns of an operand.
TLA_INLINE tla_matrix TLA(sliced)(const tla_task *task, int arg) {
    const tla_matrix whole = TLA(argument)(task, arg);
    const tla_range slice = tla_slice(task, whole.cols);
    return TLA(columns_of)(whole, slice.from, slice.to);
}

// A factor that the caller keeps is in the matrix's slot; one that a fused solve drops is in the work-group's.
TLA_INLINE TLA(lu) TLA(lu_in)(const tla_task *task, tla_long slot) {
    const TLA(lu) f = {TLA(argument_in)(task, TLA_ARG_FACTOR, slot), tla_integers_in(task, TLA_ARG_LIST, slot),
                       tla_integers(task, TLA_ARG_INFO)};
    return f;
}

TLA_INLINE TLA(cholesky) TLA(cholesky_in)(const tla_task *task, tla_long slot) {
    const TLA(cholesky) f = {TLA(argument_in)(task, TLA_ARG_FACTOR, slot), tla_integers(task, TLA_ARG_INFO)};
    return f;
}

TLA_INLINE TLA(qr) TLA(qr_in)(const tla_task *task, tla_long slot) {
    const TLA(qr) f = {TLA(argument_in)(task, TLA_ARG_FACTOR, slot), TLA(argument_in)(task, TLA_ARG_LIST, slot).data,
                       TLA(work)(task), tla_integers(task, TLA_ARG_INFO)};
    return f;
}
