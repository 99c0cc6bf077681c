// The gradients with a lane for each small matrix. A gradient's entries come in, take their terms, and go back.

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
    tla_add_reals(team, task, GRADIENT_OF_SIDES, n, k, failed, w, x);
    if (!tla_is_given(task, GRADIENT_OF_MATRIX)) return;
    tla_read_reals(team, task, GRADIENT_SOLUTION, n, k, x);
    read_part(team, task, GRADIENT_OF_MATRIX, n, form, da);
    TLA_V(zero_where)(failed, n * k, w);
    TLA_V(zero_where)(failed, n * k, x);
    if (form == TLA_UPPER)  // constant forms keep the indices constant
        TLA_V(subtract_outer_lanes)(n, k, w, x, TLA_UPPER, da);
    else
        TLA_V(subtract_outer_lanes)(n, k, w, x, form ? TLA_LOWER : 0, da);
    write_gradient(team, task, n, form, da);
}

TLA_INLINE void entry_lane_triangle_backward(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, GRADIENT_FACTOR), k = tla_lane_k(task, GRADIENT_SOLUTION), form = form_of(task);
    TLA_ENTRIES(t, TLA_SQUARE);
    TLA_ENTRIES(w, TLA_SIDES);
    read_part(team, task, GRADIENT_FACTOR, n, form, t);
    tla_read_reals(team, task, GRADIENT_OF_RESULT, n, k, w);
    if (form == TLA_UPPER)
        TLA_V(substitute_lanes)(n, k, t, TLA_UPPER | TLA_TRANSPOSED, w);
    else
        TLA_V(substitute_lanes)(n, k, t, TLA_LOWER | TLA_TRANSPOSED, w);
    add_solve(team, task, n, k, form, TLA_V(first_bad_divisor)(n, t) != 0, w, t);
}
TLA_LANE_KERNEL(lane_triangle_backward)

// Returns the lanes that have failed.
TLA_LANE_FUNCTION tla_mask read_lu(tla_team team, const tla_task *task, int n, tla_vector *lu, tla_mask *piv) {
    tla_read_reals(team, task, GRADIENT_FACTOR, n, n, lu);
    tla_read_integers(team, task, GRADIENT_PIVOTS, n, piv);
    return TLA_V(failed_lanes)(n, piv, has_failed(team, task));
}

TLA_INLINE void entry_lane_lu_solve_backward(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, GRADIENT_FACTOR), k = tla_lane_k(task, GRADIENT_SOLUTION);
    TLA_ENTRIES(lu, TLA_SQUARE);
    TLA_ENTRIES(w, TLA_SIDES);
    tla_mask piv[TLA_MOST_N];
    const tla_mask failed = read_lu(team, task, n, lu, piv);
    tla_read_reals(team, task, GRADIENT_OF_RESULT, n, k, w);
    TLA_V(lane_lu_solve_t)(n, k, lu, piv, failed, w, w);
    add_solve(team, task, n, k, 0, failed, w, lu);
}
TLA_LANE_KERNEL(lane_lu_solve_backward)

TLA_INLINE void entry_lane_lu_logdet_backward(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, GRADIENT_FACTOR);
    TLA_ENTRIES(lu, TLA_SQUARE);
    TLA_ENTRIES(inverse, TLA_SQUARE);
    tla_vector dlog, *da = lu;
    tla_mask piv[TLA_MOST_N];
    const tla_mask failed = read_lu(team, task, n, lu, piv);
    TLA_V(lane_lu_inverse)(n, lu, piv, failed, inverse);
    tla_read_reals(team, task, GRADIENT_OF_RESULT, 1, 1, &dlog);
    tla_read_reals(team, task, GRADIENT_OF_MATRIX, n, n, da);
    TLA_UNROLL_SMALL
    for (int i = 0; i < n; i++) {
        TLA_UNROLL_SMALL
        for (int j = 0; j < n; j++) TLA_V(add_unless)(failed, dlog, inverse[j * n + i], da + (i * n + j));
    }
    write_gradient(team, task, n, 0, da);
}
TLA_LANE_KERNEL(lane_lu_logdet_backward)

// The forward call's solves were Y = L \ B and X = L' \ Y. `dy` is the gradient of Y, and `w` that of B.
TLA_INLINE void entry_lane_cho_solve_backward(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, GRADIENT_FACTOR), k = tla_lane_k(task, GRADIENT_SOLUTION);
    TLA_ENTRIES(l, TLA_SQUARE);
    TLA_ENTRIES(x, TLA_SIDES);
    TLA_ENTRIES(y, TLA_SIDES);
    TLA_ENTRIES(dy, TLA_SIDES);
    TLA_ENTRIES(w, TLA_SIDES);
    tla_vector *dl = l;
    const tla_mask failed = has_failed(team, task);
    read_part(team, task, GRADIENT_FACTOR, n, TLA_LOWER, l);
    tla_read_reals(team, task, GRADIENT_OF_RESULT, n, k, dy);
    TLA_V(solve_lanes)(n, k, l, TLA_LOWER, 0, failed, dy, dy);
    TLA_V(solve_lanes)(n, k, l, TLA_LOWER | TLA_TRANSPOSED, 0, failed, dy, w);
    tla_add_reals(team, task, GRADIENT_OF_SIDES, n, k, failed, w, x);
    if (!tla_is_given(task, GRADIENT_OF_MATRIX)) return;
    tla_read_reals(team, task, GRADIENT_SOLUTION, n, k, x);
    TLA_V(times_factor_lanes)(n, k, l, x, 0, y);
    TLA_V(zero_where)(failed, n * k, x);
    TLA_V(zero_where)(failed, n * k, y);
    read_part(team, task, GRADIENT_OF_MATRIX, n, TLA_LOWER, dl);
    TLA_V(subtract_outer_lanes)(n, k, x, dy, TLA_LOWER, dl);
    TLA_V(subtract_outer_lanes)(n, k, w, y, TLA_LOWER, dl);
    write_gradient(team, task, n, TLA_LOWER, dl);
}
TLA_LANE_KERNEL(lane_cho_solve_backward)

// Only diagonals take part, so each stays where it is: a work-item takes whole matrices, one after the other.
TLA_INLINE void entry_lane_cho_logdet_backward(tla_team team, const tla_task *task) {
    for (tla_long item = task->item + tla_rank(team); item < task->item + task->lanes; item += tla_size(team))
        TLA(add_to_diagonal)(tla_as_stored_at(task, GRADIENT_FACTOR, item), *tla_integers_at(task, GRADIENT_INFO, item),
                             *tla_argument_at(task, GRADIENT_OF_RESULT, item).data,
                             tla_as_stored_at(task, GRADIENT_OF_MATRIX, item), 0, 1);
}
TLA_KERNEL(lane_cho_logdet_backward, tla_max(GRADIENT_DIAGONALS, tla_size(team)))

TLA_INLINE void entry_lane_cholesky_backward(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, GRADIENT_FACTOR), form = task->job->mode == GRADIENT_SYMMETRIC ? 0 : TLA_LOWER;
    TLA_ENTRIES(l, TLA_SQUARE);
    TLA_ENTRIES(dl, TLA_SQUARE);
    TLA_ENTRIES(s, TLA_SQUARE);
    tla_vector *da = dl;
    read_part(team, task, GRADIENT_FACTOR, n, TLA_LOWER, l);
    read_part(team, task, GRADIENT_OF_RESULT, n, TLA_LOWER, dl);
    TLA_V(factor_gradient_lanes)(n, l, dl, s);
    read_part(team, task, GRADIENT_OF_MATRIX, n, form, da);
    TLA_V(add_half_lanes)(n, s, !form, has_failed(team, task), da);
    write_gradient(team, task, n, form, da);
}
TLA_LANE_KERNEL(lane_cholesky_backward)
