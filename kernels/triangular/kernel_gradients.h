// What the kernels of all solves' gradients share.
#ifndef TEAMLA_TRIANGULAR_KERNEL_GRADIENTS_H
#define TEAMLA_TRIANGULAR_KERNEL_GRADIENTS_H

TLA_INLINE TLA_GLOBAL tla_real *work_of(const tla_task *task) {
    return tla_argument_at(task, GRADIENT_WORK, task->slot).data;
}

// In the shared shape, a solve's steps alternate between slices of the right-hand sides and of the matrix's gradient.

// The first or second n x k matrix of the scratch.
TLA_INLINE tla_matrix scratch_of(const tla_task *task, int which) {
    const tla_matrix x = tla_argument(task, GRADIENT_SOLUTION);
    return TLA(view)(work_of(task) + (tla_long)which * x.rows * x.cols, x.rows, x.cols);
}

// A matrix that is left out stays so.
TLA_INLINE tla_matrix own_sides(const tla_task *task, tla_matrix m) {
    const tla_range own = tla_slice(task, m.cols);
    return m.data ? TLA(columns_of)(m, own.from, own.to) : m;
}

TLA_INLINE void subtract_share(tla_team team, const tla_task *task, tla_matrix w, tla_matrix x, int form) {
    const tla_range own = tla_slice_after(task, 0, w.rows, 0, form != 0);
    TLA(subtract_outer)(team, w, x, form, tla_argument(task, GRADIENT_OF_MATRIX), own);
}

// In the lanes, a gradient's entries come in, take their terms, and go back.

// Reads or writes a square operand, of which only the triangle `form`, if any, matters.
TLA_LANE_FUNCTION void move_part(tla_team team, const tla_task *task, int arg, int n, int form, const bool write,
                                 tla_vector *entries) {
    const int step = tla_lane_is_column_major(task, arg) ? n : 1;
    const bool whole = !form || step > 1 || n <= 3 * TLA_WIDTH || TLA_MOST_N < TLA_LANE_MAX_N;
    for (int i = 0; i < (whole ? 1 : n); i++) {
        const tla_range run = whole ? TLA_MAKE(tla_range){0, n * n} : tla_lane_row(form, i, n);
        const tla_matrix flat = tla_lane_entries(task, arg, i * n + run.from, run.to - run.from);
        if (write)
            tla_write_lanes(team, entries + (i * n + run.from), step, flat);
        else
            tla_read_lanes(team, flat, step, entries + (i * n + run.from));
    }
}

TLA_INLINE void read_part(tla_team team, const tla_task *task, int arg, int n, int form, tla_vector *to) {
    move_part(team, task, arg, n, form, false, to);
}

TLA_INLINE void write_gradient(tla_team team, const tla_task *task, int n, int form, tla_vector *from) {
    move_part(team, task, GRADIENT_OF_MATRIX, n, form, true, from);
}

TLA_INLINE tla_mask has_failed(tla_team team, const tla_task *task) {
    tla_mask info;
    tla_read_integers(team, task, GRADIENT_INFO, 1, &info);
    return info != 0;
}

// dB += W and dA -= WX'. `da` is room for that gradient. Terms that are both zeros leave a failed lane's as it is.
TLA_LANE_FUNCTION void add_solve(tla_team team, const tla_task *task, int n, int k, int form, tla_mask failed,
                                 tla_vector *w, tla_vector *da) {
    TLA_ENTRIES(x, TLA_SIDES);
    tla_add_entries(team, task, GRADIENT_OF_SIDES, n, k, failed, w, x);
    if (!tla_is_given(task, GRADIENT_OF_MATRIX)) return;
    tla_read_entries(team, task, GRADIENT_SOLUTION, n, k, x);
    read_part(team, task, GRADIENT_OF_MATRIX, n, form, da);
    TLA_V(zero_where)(failed, n * k, w);
    TLA_V(zero_where)(failed, n * k, x);
    if (form == TLA_UPPER)  // constant forms keep the indices constant
        TLA_V(subtract_outer_lanes)(n, k, w, x, TLA_UPPER, da);
    else
        TLA_V(subtract_outer_lanes)(n, k, w, x, form ? TLA_LOWER : 0, da);
    write_gradient(team, task, n, form, da);
}

#endif
