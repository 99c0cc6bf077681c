// The eigensolvers with a launch for each stage. host/routines/eigh.c puts them in order.

// Jacobi's method has one part, and is cut up only to keep its launches short.
TLA_INLINE void entry_jacobi_step(tla_team team, const tla_task *task) {
    const tla_job *job = task->job;
    const int n = tla_cols_in(task, EIGH_A);
    const tla_matrix w = tla_argument(task, EIGH_VALUES), v = jacobi_vectors(task);
    const tla_matrix m = TLA(view)(eigh_work(task), n, n);
    TLA_GLOBAL tla_real *largest = tla_at(m, n, 0), *rotating = largest + 1;
    if (job->mode == JACOBI_BEGIN) {
        const tla_real found = TLA(begin_jacobi)(team, tla_argument(task, EIGH_A), w, v, m);
        if (team.rank == 0) *largest = found;
    } else if (job->mode == JACOBI_CHECK) {
        const bool needed = TLA(needs_sweep)(tla_one_squad(team), m);
        if (team.rank == 0) *rotating = needed;
    } else if (job->mode == JACOBI_SWEEP) {
        TLA(sweep)(team, m, v, TLA_MAKE(tla_range){job->step, job->step + (*rotating != 0 ? job->block : 0)});
    } else {
        TLA(finish_jacobi)(team, *largest, w, v, m, tla_integers(task, EIGH_INFO));
    }
}
TLA_KERNEL(jacobi_step, 1)

// Each part leaves the largest magnitude of its rows in `dots`.
TLA_INLINE void load_stage(tla_team team, const tla_task *task, const TLA(reduction) *r) {
    const tla_range rows = tla_slice_after(task, 0, r->n, 0, true);
    const tla_bits own = TLA(load_symmetric)(team, tla_argument(task, EIGH_A), TLA_UPPER, rows, r->a);
    const TLA_P(bits) largest = TLA_P(team_largest)(team, own);
    if (team.rank == 0) r->dots[task->part] = TLA_P(as_vector)(largest);
}

TLA_INLINE void accept_stage(tla_team team, const tla_task *task, TLA(division) d, const TLA(reduction) *r) {
    TLA_P(bits) largest = 0;
    for (int part = 0; part < task->job->step; part++)
        largest = TLA_P(larger)(largest, TLA_P(magnitude)(r->dots[part]));
    TLA(accept)(team, d, tla_argument(task, EIGH_A), TLA_P(as_vector)(largest), tla_argument(task, EIGH_VALUES),
                tla_integers(task, EIGH_INFO));
}

TLA_INLINE void row_stage(tla_team team, const tla_task *task, const TLA(reduction) *r) {
    const int j = task->job->step;
    const tla_range rows = TLA(panel_rows)(r, task->job->block);
    if (j > rows.from) TLA(make_partner)(team, r, TLA(row_of)(r, j - 1));
    if (j < rows.to) TLA(make_reflector)(team, r, TLA(row_of)(r, j));
}

// Where a part's even share of so many pieces starts.
TLA_INLINE int share_start(int part, int parts, int pieces) { return (int)((tla_long)part * pieces / parts); }

// A part's rows or columns. One matrix has work for all of a GPU only if they come in narrower pieces than slices.
TLA_INLINE tla_range share_of(int part, int parts, int count) {
    const int width = tla_min(DIVIDE_PIECE * TLA_WIDTH, TLA_SLICE), pieces = tla_ceil_div(count, width);
    const tla_range share = {tla_min(share_start(part, parts, pieces) * width, count),
                             tla_min(share_start(part + 1, parts, pieces) * width, count)};
    return share;
}

// The pieces are a block of rows, the same block of columns, and so on. A row shortens as its column grows, so even
// shares are even work.
TLA_INLINE void multiply_stage(tla_team team, const tla_task *task, const TLA(reduction) *r) {
    const TLA(reduction_row) row = TLA(row_of)(r, task->job->step);
    const int parts = task->job->parts, block = TLA_DOT_LANES, pieces = 2 * (r->a.cols - row.first) / block;
    const int from = share_start(task->part, parts, pieces), to = share_start(task->part + 1, parts, pieces);
    const tla_range rows = {row.first + (from + 1) / 2 * block, row.first + (to + 1) / 2 * block};
    const tla_range cols = {row.first + from / 2 * block, row.first + to / 2 * block};
    TLA(multiply_reflector_at)(team, r, row, rows, cols);
}

TLA_INLINE void merge_stage(tla_team team, const tla_task *task, TLA(division) d) {
    const int level = task->job->step, parts = task->job->block, index = task->part / parts;
    const tla_range rows = share_of(task->part % parts, parts, TLA(deflated_merge)(d, level, index).from.rows);
    switch (task->job->mode) {
    case DIVIDE_SOLVE: TLA(solve_merge)(team, d, level, index, rows); break;
    case DIVIDE_REFIT: TLA(refit_merge)(team, d, level, index, rows); break;
    default: TLA(finish_merge)(team, d, level, index, rows);
    }
}

TLA_INLINE void entry_divide_step(tla_team team, const tla_task *task) {
    const int stage = task->job->mode, step = task->job->step;
    const TLA(division) d =
        TLA(division_of)(tla_cols_in(task, EIGH_A), tla_argument(task, EIGH_VECTORS), eigh_work(task));
    const TLA(reduction) r = TLA(reduction_of)(d);
    const tla_range cols = share_of(task->part, task->job->parts, d.n);
    const bool merges = stage >= DIVIDE_DEFLATE && stage <= DIVIDE_COMBINE;
    if (stage > DIVIDE_ACCEPT && (!TLA(is_accepted)(d) || (merges && r.graded))) return;
    switch (stage) {
    case DIVIDE_LOAD: load_stage(team, task, &r); break;
    case DIVIDE_ACCEPT: accept_stage(team, task, d, &r); break;
    case DIVIDE_SCALE:
        TLA(begin_reduction)(team, &r, tla_slice_after(task, 0, r.a.rows, 0, true), TLA(scaling_of_a)(d).down);
        break;
    case DIVIDE_PANEL: TLA(reduce_rows)(team, &r, TLA(panel_rows)(&r, step)); break;
    case DIVIDE_ROW: row_stage(team, task, &r); break;
    case DIVIDE_MULTIPLY: multiply_stage(team, task, &r); break;
    case DIVIDE_UPDATE:
        TLA(update_rest)(team, &r, step, tla_slice_after(task, 0, TLA(rows_after)(&r, step), 0, true));
        break;
    case DIVIDE_LEAVES: TLA(begin_spectrum)(team, d); break;
    case DIVIDE_DEFLATE: TLA(deflate_merge)(team, d, step, task->part); break;
    case DIVIDE_ITERATE: TLA(iterate_tridiagonal)(team, d, r.graded ? step : 0); break;
    case DIVIDE_SORT:
        TLA(sort_spectrum)(team, d, tla_argument(task, EIGH_VALUES), tla_integers(task, EIGH_INFO));
        break;
    case DIVIDE_GATHER: TLA(gather_vectors)(team, d, cols); break;
    case DIVIDE_REFLECT: TLA(reflect_vectors)(team, d, step, cols); break;
    case DIVIDE_DELIVER: TLA(deliver_vectors)(team, d, cols); break;
    default: merge_stage(team, task, d);
    }
}
TLA_KERNEL(divide_step, 1)
