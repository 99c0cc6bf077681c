// What the kernels of all solves' gradients share.
#ifndef TEAMLA_TRIANGULAR_KERNEL_GRADIENTS_H
#define TEAMLA_TRIANGULAR_KERNEL_GRADIENTS_H

TLA_INLINE TLA_GLOBAL tla_entry *work_of(const tla_task *task) {
    return tla_argument_at(task, GRADIENT_WORK, task->slot).data;
}

// In the shared shape, a solve's steps alternate between slices of the right-hand sides and of the matrix's gradient.

// The first or second n x k matrix of the scratch.
TLA_INLINE tla_matrix scratch_of(const tla_task *task, int which) {
    const tla_matrix x = tla_argument(task, GRADIENT_SOLUTION);
    return TLA(view)(work_of(task) + (tla_long)which * x.rows * x.cols, x.rows, x.cols);
}

// This part's columns of an n x k matrix. One that is left out stays so.
TLA_INLINE tla_matrix own_sides(const tla_task *task, tla_matrix m) {
    const tla_range own = tla_slice(task, m.cols);
    return m.data ? TLA(columns_of)(m, own.from, own.to) : m;
}

// This part's share of dA -= WX'.
TLA_INLINE void subtract_share(tla_team team, const tla_task *task, tla_matrix w, tla_matrix x, int form) {
    const tla_range own = tla_slice_after(task, 0, w.rows, 0, form != 0);
    TLA(subtract_outer)(team, w, x, form, tla_argument(task, GRADIENT_OF_MATRIX), own);
}

// In the lanes, a gradient's entries come in, take their terms, and go back.

// As tla_read_triangle, but never mirrored. Without a `form` it reads all.
TLA_INLINE void read_part(tla_team team, const tla_task *task, int arg, int n, int form, tla_vector *to) {
    tla_move_triangle(team, task, arg, n, form, false, false, to);
}

TLA_INLINE void write_gradient(tla_team team, const tla_task *task, int n, int form, tla_vector *from) {
    tla_move_triangle(team, task, GRADIENT_OF_MATRIX, n, form, false, true, from);
}

TLA_INLINE tla_mask has_failed(tla_team team, const tla_task *task) {
    tla_mask info;
    tla_read_integers(team, task, GRADIENT_INFO, 1, &info);
    return info != 0;
}

// dB += W and dA -= WX'. `da` is a buffer for that gradient.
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
        TLA_V(subtract_outer_lanes)(n, k, w, x, TLA_UPPER, failed, da);
    else
        TLA_V(subtract_outer_lanes)(n, k, w, x, form ? TLA_LOWER : 0, failed, da);
    write_gradient(team, task, n, form, da);
}

#endif
