// The kernels that give a team one matrix, or some columns of its result.

TLA_INLINE void TLA(entry_lu)(tla_team team, const tla_task *task) {
    TLA(preload)(team, task, TLA_ARG_A);
    TLA(lu_factor)(team, TLA(lu_in)(task, task->item), TLA(argument)(task, TLA_ARG_A));
}

TLA_INLINE void TLA(entry_lu_solve)(tla_team team, const tla_task *task) {
    const TLA(lu) f = TLA(lu_in)(task, task->item);
    const tla_matrix x = TLA(sliced)(task, TLA_ARG_X);
    if (x.cols == 0) return;
    TLA(preload_factor)(team, task);
    if (task->job->mode == TLA_SOLVE_INVERSE)
        TLA(lu_inverse)(team, f, x, tla_slice(task, x.rows).from);
    else
        TLA(lu_solve)(team, f, task->job->mode == TLA_SOLVE_TRANSPOSED, TLA(sliced)(task, TLA_ARG_B), x);
}

TLA_INLINE void TLA(entry_solve)(tla_team team, const tla_task *task) {
    TLA(preload)(team, task, TLA_ARG_A);
    const TLA(lu) f = TLA(lu_in)(task, task->group);
    TLA(lu_factor)(team, f, TLA(argument)(task, TLA_ARG_A));
    TLA(lu_solve)(team, f, false, TLA(argument)(task, TLA_ARG_B), TLA(argument)(task, TLA_ARG_X));
}

// The value goes to A, the sign to B and the logarithm to X. A factor without pivots is Cholesky's.
TLA_INLINE void TLA(entry_determinant)(tla_team team, const tla_task *task) {
    TLA_GLOBAL tla_real *logarithm = TLA(argument)(task, TLA_ARG_X).data;
    if (task->buffers[TLA_ARG_LIST])
        TLA(lu_determinant)(team, TLA(lu_in)(task, task->item), TLA(argument)(task, TLA_ARG_A).data,
                            TLA(argument)(task, TLA_ARG_B).data, logarithm);
    else
        TLA(cho_logdet)(team, TLA(cholesky_in)(task, task->item), logarithm);
}

TLA_INLINE void TLA(entry_cholesky)(tla_team team, const tla_task *task) {
    const TLA(cholesky) f = TLA(cholesky_in)(task, task->item);
    TLA(preload)(team, task, TLA_ARG_A);
    if (task->job->mode == TLA_CHOLESKY_FROM)
        TLA(cholesky_adopt)(team, f, TLA(argument)(task, TLA_ARG_A));
    else
        TLA(cholesky_factor)(team, f, TLA(argument)(task, TLA_ARG_A), task->job->mode == TLA_CHOLESKY_SYMMETRIC);
}

TLA_INLINE void TLA(entry_triangles)(tla_team team, const tla_task *task) {
    const tla_triangles forms = tla_triangles_of(task->job->mode);
    const tla_matrix whole = TLA(argument)(task, TLA_ARG_FACTOR), t = TLA(rows_of)(whole, 0, whole.cols);
    const tla_matrix x = TLA(sliced)(task, TLA_ARG_X);
    TLA_GLOBAL int *info = tla_integers(task, TLA_ARG_INFO);
    TLA(preload_factor)(team, task);
    TLA(solve_triangles)(team, t, forms.first, forms.second, !forms.unchecked && *info, TLA(sliced)(task, TLA_ARG_B),
                         x);
    if (!forms.unchecked) return;
    const int bad = TLA(check_solution)(team, t, x);
    if (task->part == 0) TLA(report)(team, info, bad);
}

TLA_INLINE void TLA(entry_solve_spd)(tla_team team, const tla_task *task) {
    TLA(preload)(team, task, TLA_ARG_A);
    const TLA(cholesky) f = TLA(cholesky_in)(task, task->group);
    TLA(cholesky_factor)(team, f, TLA(argument)(task, TLA_ARG_A), true);
    TLA(solve_triangles)(team, f.l, TLA_LOWER, TLA_LOWER | TLA_TRANSPOSED, *f.info != 0, TLA(argument)(task, TLA_ARG_B),
                         TLA(argument)(task, TLA_ARG_X));
}

TLA_INLINE void TLA(entry_qr)(tla_team team, const tla_task *task) {
    TLA(preload)(team, task, TLA_ARG_A);
    TLA(qr_factor)(team, TLA(qr_in)(task, task->item), TLA(argument)(task, TLA_ARG_A));
}

// Q' is applied to a copy of B, in EXTRA.
TLA_INLINE void TLA(least_squares)(tla_team team, const tla_task *task, TLA(qr) f) {
    const tla_matrix b = TLA(sliced)(task, TLA_ARG_B);
    if (b.cols == 0) return;
    const tla_range slice = tla_slice(task, task->job->layouts[TLA_ARG_B].cols);
    const tla_matrix whole = TLA(argument_in)(task, TLA_ARG_EXTRA, task->group / task->job->parts);
    const tla_matrix copy = TLA(columns_of)(whole, slice.from, slice.to);
    TLA(copy)(team, b, copy);
    TLA(qr_solve)(team, f, copy, TLA(sliced)(task, TLA_ARG_X));
}

TLA_INLINE void TLA(entry_qr_solve)(tla_team team, const tla_task *task) {
    TLA(least_squares)(team, task, TLA(qr_in)(task, task->item));
}

TLA_INLINE void TLA(entry_lstsq)(tla_team team, const tla_task *task) {
    TLA(preload)(team, task, TLA_ARG_A);
    const TLA(qr) f = TLA(qr_in)(task, task->group);
    TLA(qr_factor)(team, f, TLA(argument)(task, TLA_ARG_A));
    TLA(least_squares)(team, task, f);
}

// Vectors that nobody wants go to EXTRA.
TLA_INLINE void TLA(entry_jacobi)(tla_team team, const tla_task *task) {
    const tla_matrix v =
        task->buffers[TLA_ARG_X] ? TLA(argument)(task, TLA_ARG_X) : TLA(argument_in)(task, TLA_ARG_EXTRA, task->group);
    TLA(eigh_jacobi)(team, TLA(argument)(task, TLA_ARG_A), TLA(argument)(task, TLA_ARG_LIST), v, TLA(work)(task),
                     tla_integers(task, TLA_ARG_INFO));
}

TLA_INLINE void TLA(entry_divide)(tla_team team, const tla_task *task) {
    TLA(eigh_divide)(team, TLA(argument)(task, TLA_ARG_A), TLA(argument)(task, TLA_ARG_LIST),
                     TLA(argument)(task, TLA_ARG_X), TLA(work)(task), tla_integers(task, TLA_ARG_INFO));
}

// This part's share of X = left * right, which is cut across its longer side.
TLA_INLINE void TLA(sliced_product)(tla_team team, const tla_task *task, tla_operand left, tla_operand right) {
    const tla_matrix x = TLA(argument)(task, TLA_ARG_X);
    const tla_range all_rows = {0, x.rows}, all_cols = {0, x.cols};
    const tla_range rows = x.rows > x.cols ? tla_slice(task, x.rows) : all_rows;
    const tla_range cols = x.rows > x.cols ? all_cols : tla_slice(task, x.cols);
    const int height = rows.to - rows.from, breadth = cols.to - cols.from, depth = TLA(breadth)(&left);
    if (height > 0 && breadth > 0)
        TLA(product)(team, tla_block(x, rows.from, cols.from, height, breadth),
                     tla_part(left, rows.from, 0, height, depth), tla_part(right, 0, cols.from, depth, breadth),
                     task->job->mode);
}

// A column-major operand is read as the transpose of a row-major one.
TLA_INLINE tla_operand TLA(either_order)(const tla_task *task, int arg) {
    const tla_matrix m = TLA(argument)(task, arg);
    const tla_long col_stride = task->job->layouts[arg].col_stride;
    if (col_stride == 1) return tla_plain(m);
    return tla_formed(TLA(strided_view)(m.data, m.cols, m.rows, col_stride), TLA_TRANSPOSED);
}

TLA_INLINE void TLA(entry_matmul)(tla_team team, const tla_task *task) {
    TLA(sliced_product)(team, task, TLA(either_order)(task, TLA_ARG_A), TLA(either_order)(task, TLA_ARG_B));
}

TLA_INLINE void TLA(entry_block_sum)(tla_team team, const tla_task *task) {
    const TLA(block_sum_options) options = {TLA(argument)(task, TLA_ARG_EXTRA).data, tla_integers(task, TLA_ARG_LIST),
                                            task->job->layouts[TLA_ARG_LIST].rows, 0};
    TLA(sliced_product)(team, task, TLA(sum_left)(TLA(argument)(task, TLA_ARG_A), options),
                        TLA(sum_right)(TLA(argument)(task, TLA_ARG_B), options));
}

TLA_INLINE void TLA(entry_diag_add)(tla_team team, const tla_task *task) {
    TLA(diag_add)(team, TLA(argument)(task, TLA_ARG_A), TLA_P(as_vector)((TLA_P(bits))task->job->scale_bits),
                  TLA(argument)(task, TLA_ARG_LIST));
}

// In a solve's gradient, X is the solution and EXTRA its gradient; A and B receive those of the matrix and of B.

TLA_INLINE void TLA(entry_triangle_backward)(tla_team team, const tla_task *task) {
    TLA(triangle_backward)(team, TLA(argument)(task, TLA_ARG_FACTOR), tla_triangles_of(task->job->mode).first,
                           TLA(argument)(task, TLA_ARG_X), TLA(argument)(task, TLA_ARG_EXTRA),
                           TLA(argument)(task, TLA_ARG_A), TLA(argument)(task, TLA_ARG_B), TLA(work)(task));
}

TLA_INLINE void TLA(entry_lu_solve_backward)(tla_team team, const tla_task *task) {
    TLA(lu_solve_backward)(team, TLA(lu_in)(task, task->item), TLA(argument)(task, TLA_ARG_X),
                           TLA(argument)(task, TLA_ARG_EXTRA), TLA(argument)(task, TLA_ARG_A),
                           TLA(argument)(task, TLA_ARG_B), TLA(work)(task));
}

TLA_INLINE void TLA(entry_cho_solve_backward)(tla_team team, const tla_task *task) {
    TLA(cho_solve_backward)(team, TLA(cholesky_in)(task, task->item), TLA(argument)(task, TLA_ARG_X),
                            TLA(argument)(task, TLA_ARG_EXTRA), TLA(argument)(task, TLA_ARG_A),
                            TLA(argument)(task, TLA_ARG_B), TLA(work)(task));
}

TLA_INLINE void TLA(entry_cho_logdet_backward)(tla_team team, const tla_task *task) {
    TLA(cho_logdet_backward)(team, TLA(cholesky_in)(task, task->item), *TLA(argument)(task, TLA_ARG_EXTRA).data,
                             TLA(argument)(task, TLA_ARG_A));
}

TLA_INLINE void TLA(entry_cholesky_backward)(tla_team team, const tla_task *task) {
    TLA(cholesky_backward)(team, TLA(cholesky_in)(task, task->item), task->job->mode == TLA_CHOLESKY_SYMMETRIC,
                           TLA(argument)(task, TLA_ARG_EXTRA), TLA(argument)(task, TLA_ARG_A), TLA(work)(task));
}
