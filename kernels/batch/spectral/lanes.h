// The gradients of eigh, the SVD and polar with a lane for each small matrix.

// `at` has each operand's entries, or null.
TLA_INLINE TLA_V(lane_triplets) triplets_of(int mode, int m, int n, tla_vector *const *at) {
    const int of = mode & SPECTRAL_OF, invariant = mode & SPECTRAL_INVARIANT;
    const tla_vector *s = at[SPECTRAL_S], *u = at[SPECTRAL_U], *v = of == TLA_OF_EIGH ? u : at[SPECTRAL_V];
    const tla_vector *ds = at[SPECTRAL_DS], *du = at[SPECTRAL_DU], *dv = at[SPECTRAL_DV];
    const TLA_V(lane_triplets) tall = {of, invariant, m, n, false, s, u, v, ds, du, dv};
    const TLA_V(lane_triplets) wide = {of, invariant, n, m, true, s, v, u, ds, dv, du};
    return m < n ? wide : tall;
}

TLA_INLINE void entry_lane_triplets_backward(tla_team team, const tla_task *task) {
    const int mode = task->job->mode, m = tla_rows_in(task, SPECTRAL_DA), n = tla_cols_in(task, SPECTRAL_DA);
    TLA_ROOM(room);
    tla_vector *at[SPECTRAL_WORK];
    TLA_ROLLED
    for (int arg = 0; arg < SPECTRAL_WORK; arg++)
        at[arg] = tla_is_given(task, arg) ? tla_read_into(team, task, arg, &room) : 0;
    if ((mode & SPECTRAL_OF) == TLA_OF_POLAR) {
        at[SPECTRAL_S] = TLA_V(carve_lanes)(&room, n);
        TLA_V(polar_triplets_lanes)(n, at[SPECTRAL_U], at[SPECTRAL_V], at[SPECTRAL_DU], at[SPECTRAL_DV], at[SPECTRAL_S],
                                    room);
    }
    TLA_V(triplets_backward_lanes)(triplets_of(mode, m, n, at), at[SPECTRAL_DA], room);
    tla_write_reals(team, task, SPECTRAL_DA, m, n, at[SPECTRAL_DA]);
}
TLA_LANE_KERNEL(lane_triplets_backward)
