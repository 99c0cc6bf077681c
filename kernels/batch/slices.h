// Divides columns or rows among the parts that share a matrix.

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

// This part's columns of an operand.
TLA_INLINE tla_matrix tla_sliced(const tla_task *task, int arg) {
    const tla_matrix whole = tla_argument(task, arg);
    const tla_range slice = tla_slice(task, whole.cols);
    return TLA(columns_of)(whole, slice.from, slice.to);
}
