// The SVD of a square matrix for one work-item whose registers hold X, but not V as well. The arithmetic is that of
// lane_svd. V lies in a square of local memory, through which A and U pass too.
//
// Few such work-items fit on a compute unit. So each makes a step's rotations together, to overlap their long chains.

#define TLA_HELD_LANES (TLA_FIXED_TEAM + 1)  // an odd pitch, against bank conflicts

// Entry (i, j) of a work-item's square. It is volatile, or the compiler would keep a copy in registers after all.
TLA_INLINE volatile TLA_LOCAL tla_real *held_entry(TLA_LOCAL tla_real *own, int i, int j) {
    return own + (i * TLA_N + j) * TLA_HELD_LANES;
}

// Moves an operand, if it is given, to or from the team's squares. Idle work-items get zeros.
TLA_INLINE void move_squares(tla_team team, const tla_task *task, int arg, const bool write, TLA_LOCAL tla_real *all) {
    const tla_matrix flat = tla_lane_entries(task, arg, 0, TLA_SQUARE);
    const int step = tla_lane_is_column_major(task, arg) ? TLA_N : 1;
    tla_sync();
    for (int i = team.rank; i < TLA_SQUARE && tla_is_given(task, arg); i += TLA_FIXED_TEAM) {
        TLA_LOCAL tla_real *lanes = all + tla_place_of(i, step, TLA_SQUARE) * TLA_HELD_LANES;
        TLA_GLOBAL tla_real *entry = flat.data + i;
        tla_real x[TLA_FIXED_TEAM];
        TLA_UNROLL
        for (int lane = 0; lane < TLA_FIXED_TEAM; lane++, entry += flat.stride) {
            if (!write) x[lane] = lane < flat.rows ? *entry : 0;
            if (write && lane < flat.rows) *entry = lanes[lane];
        }
        TLA_UNROLL
        for (int lane = 0; lane < TLA_FIXED_TEAM && !write; lane++) lanes[lane] = x[lane];
    }
    tla_sync();
}

TLA_INLINE void mix_held_columns(TLA_LOCAL tla_real *v, int p, int q, TLA_V(mixing) mixing) {
    tla_real x[TLA_N], y[TLA_N];
    TLA_UNROLL
    for (int i = 0; i < TLA_N; i++) x[i] = *held_entry(v, i, p), y[i] = *held_entry(v, i, q);
    TLA_UNROLL
    for (int i = 0; i < TLA_N; i++) {
        TLA_V(mix)(mixing, x + i, y + i);
        *held_entry(v, i, p) = x[i], *held_entry(v, i, q) = y[i];
    }
}

// Returns whether any of the step's pairs needed a rotation. The others then take the identity.
TLA_INLINE bool step_with_held_v(TLA_V(lane_columns) c, int step, tla_real strictness, TLA_LOCAL tla_real *v) {
    TLA_V(gram) g[TLA_N];
    tla_mask oblique[TLA_N], any = 0;
    TLA_UNROLL
    for (int p = 0; p < TLA_N; p++) {
        const int q = (step + TLA_N - p) % TLA_N;
        if (p >= q) continue;
        g[p] = TLA_V(gram_of_columns)(c, p, q);
        any |= oblique[p] = TLA_V(are_oblique)(g[p], strictness);
    }
    if (!any) return false;
    TLA_V(column_rotation) r[TLA_N];
    TLA_UNROLL
    for (int p = 0; p < TLA_N; p++) {
        const int q = (step + TLA_N - p) % TLA_N;
        if (p < q) r[p] = TLA_V(orthogonalize)(g[p], oblique[p], c.scales + p, c.scales + q);
    }
    TLA_UNROLL
    for (int p = 0; p < TLA_N; p++) {
        const int q = (step + TLA_N - p) % TLA_N;
        if (p >= q) continue;
        TLA_UNROLL
        for (int i = 0; i < TLA_N; i++)
            TLA_V(mix)(r[p].of_x, c.columns + (p * 2 * TLA_N + i), c.columns + (q * 2 * TLA_N + i));
        mix_held_columns(v, p, q, r[p].of_v);
    }
    return true;
}

// Puts V's columns in the order of the sorted x's, and signs them.
TLA_INLINE void arrange_held_v(TLA_V(lane_columns) c, bool finite, TLA_LOCAL tla_real *v, tla_real *signs) {
    int order[TLA_N];
    TLA_UNROLL
    for (int j = 0; j < TLA_N; j++) {
        order[j] = (int)c.columns[j * 2 * TLA_N + TLA_N];
        tla_real leading = 0;
        TLA_UNROLL
        for (int i = 0; i < TLA_N; i++) leading = TLA_V(leading)(leading, *held_entry(v, i, order[j]));
        signs[j] = finite ? TLA_V(sign_of)(leading) : TLA_V(nan)();
    }
    TLA_UNROLL
    for (int i = 0; i < TLA_N; i++) {
        tla_real row[TLA_N];
        TLA_UNROLL
        for (int j = 0; j < TLA_N; j++) row[j] = TLA_V(positive_zero)(*held_entry(v, i, order[j]));
        TLA_UNROLL
        for (int j = 0; j < TLA_N; j++) *held_entry(v, i, j) = tla_mul(signs[j], row[j]);
    }
}

TLA_INLINE void entry_lane_svd_held(tla_team team, const tla_task *task) {
    const int n = TLA_N;
    TLA_LOCAL tla_real *all = TLA_P(take)(&team, TLA_HELD_LANES * TLA_SQUARE), *own = all + team.rank;
    tla_real a[TLA_SQUARE], w[TLA_SQUARE], columns[2 * TLA_SQUARE], scales[TLA_N], s[TLA_N], signs[TLA_N], tau[TLA_N];
    move_squares(team, task, SVD_A, false, all);
    TLA_UNROLL
    for (int i = 0; i < TLA_SQUARE; i++) a[i] = *held_entry(own, i / n, i % n);
    const bool finite = TLA_V(is_finite)(TLA_V(load_tall_lanes)(n, n, a, w, scales));

    // Below each x is only its number, which the sort carries along.
    const TLA_V(lane_columns) c = {n, n + 1, columns, scales};
    const tla_real lift = TLA_V(jacobi_lift)(n), strictness = TLA_V(strictness)(n);
    TLA_UNROLL
    for (int j = 0; j < n; j++) {
        TLA_UNROLL
        for (int i = 0; i < n; i++) {
            columns[j * 2 * n + i] = tla_mul(lift, w[i * n + j]);
            *held_entry(own, i, j) = i == j ? 1 : 0;
        }
        columns[j * 2 * n + n] = j;
    }
    bool rotating;
    int sweeps = 0;
    do {
        rotating = false;
        TLA_UNROLL
        for (int step = 1; step <= n; step++) rotating |= step_with_held_v(c, step, strictness, own);
    } while (rotating && ++sweeps < TLA_JACOBI_SWEEPS);
    const tla_mask info = !finite || rotating;
    tla_write_integers(team, task, SVD_INFO, 1, &info);

    TLA_V(rank_columns_lanes)(c, lift, s);
    TLA_UNROLL
    for (int j = 0; j < n && team.rank < task->lanes; j++)
        *TLA_R(at)(tla_real_argument_at(task, SVD_VALUES, task->item + team.rank), j, 0) = finite ? s[j] : TLA_V(nan)();
    arrange_held_v(c, finite, own, signs);
    move_squares(team, task, SVD_V, true, all);
    if (!tla_is_given(task, SVD_U)) return;

    TLA_V(deliver_columns_lanes)(c, 0, w);
    TLA_V(left_basis_lanes)(n, w, tau, a);
    TLA_UNROLL
    for (int j = 0; j < n; j++) {
        TLA_UNROLL
        for (int i = 0; i < n; i++) *held_entry(own, i, j) = tla_mul(signs[j], a[i * n + j]);
    }
    move_squares(team, task, SVD_U, true, all);
}
TLA_KERNEL(lane_svd_held, TLA_FIXED_TEAM)
