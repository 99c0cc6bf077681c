// Gradients that several work-groups share, with a launch for each step of ../../team/gradients/gradients.h. A solve's
// steps take turns between slices of the right-hand sides and slices of the matrix's gradient.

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

TLA_INLINE void entry_triangle_backward_step(tla_team team, const tla_task *task) {
    const tla_matrix t = tla_argument(task, GRADIENT_FACTOR), w = scratch_of(task, 0), own = own_sides(task, w);
    if (TLA(first_bad_diagonal)(team, t, false)) return;
    if (task->job->step == SUBTRACT_OUTER) {
        subtract_share(team, task, w, tla_argument(task, GRADIENT_SOLUTION), form_of(task));
    } else if (own.cols > 0) {
        TLA(copy)(team, tla_sliced(task, GRADIENT_OF_RESULT), own);
        TLA(pull_back)(team, t, form_of(task), own, own_sides(task, tla_argument(task, GRADIENT_OF_SIDES)));
    }
}
TLA_KERNEL(triangle_backward_step, 1)

TLA_INLINE void entry_lu_solve_backward_step(tla_team team, const tla_task *task) {
    const tla_matrix w = scratch_of(task, 0), own = own_sides(task, w);
    if (TLA(lu_failed)(team, lu_of(task))) return;
    if (task->job->step == SUBTRACT_OUTER)
        subtract_share(team, task, w, tla_argument(task, GRADIENT_SOLUTION), 0);
    else if (own.cols > 0)
        TLA(lu_pull_back)(team, lu_of(task), false, tla_sliced(task, GRADIENT_OF_RESULT), own,
                          own_sides(task, tla_argument(task, GRADIENT_OF_SIDES)));
}
TLA_KERNEL(lu_solve_backward_step, 1)

TLA_INLINE void entry_cho_solve_backward_step(tla_team team, const tla_task *task) {
    const TLA(cholesky) f = cholesky_of(task);
    const tla_matrix x = tla_argument(task, GRADIENT_SOLUTION), w = scratch_of(task, 0), y = scratch_of(task, 1);
    const tla_matrix own = own_sides(task, w);
    const int step = task->job->step;
    if (*f.info) return;
    if (step == SUBTRACT_SECOND) {
        subtract_share(team, task, x, w, TLA_LOWER);
    } else if (step == SUBTRACT_FIRST) {
        subtract_share(team, task, w, y, TLA_LOWER);
    } else if (step == PULL_BACK_SECOND && own.cols > 0) {
        TLA(start_two_solves)(team, f.l, TLA_LOWER, own_sides(task, x), tla_sliced(task, GRADIENT_OF_RESULT),
                              tla_is_given(task, GRADIENT_OF_MATRIX), own_sides(task, y), own);
        TLA(pull_back)(team, f.l, TLA_LOWER | TLA_TRANSPOSED, own, TLA(none)());
    } else if (step == PULL_BACK_FIRST && own.cols > 0) {
        TLA(pull_back)(team, f.l, TLA_LOWER, own, own_sides(task, tla_argument(task, GRADIENT_OF_SIDES)));
    }
}
TLA_KERNEL(cho_solve_backward_step, 1)

TLA_INLINE void entry_cholesky_backward_step(tla_team team, const tla_task *task) {
    const TLA(cholesky) f = cholesky_of(task);
    const int n = f.l.rows, step = task->job->step;
    const tla_matrix m = TLA(view)(work_of(task), n, n);
    const tla_range own = tla_slice_after(task, 0, n, 0, step != SOLVE_ONCE);
    if (*f.info || own.from == own.to) return;
    if (step == FORM_M) {
        TLA(start_factor_gradient)(team, f.l, tla_argument(task, GRADIENT_OF_RESULT), m, own);
        return;
    }
    TLA(solve_factor_gradient)(team, f.l, m, step == SOLVE_AND_ADD, own);
    if (step == SOLVE_AND_ADD)
        TLA(add_half)(team, m, task->job->mode == GRADIENT_SYMMETRIC, tla_argument(task, GRADIENT_OF_MATRIX), own);
}
TLA_KERNEL(cholesky_backward_step, 1)
