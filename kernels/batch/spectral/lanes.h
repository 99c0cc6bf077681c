// The gradients of eigh, the SVD and polar with a lane for each small matrix.

TLA_INLINE void entry_lane_triplets_backward(tla_team team, const tla_task *task) {
    TLA_ROOM(room);
    tla_vector *at[SPECTRAL_WORK];
    TLA_ROLLED
    for (int arg = 0; arg < SPECTRAL_WORK; arg++) {
        const bool given = tla_is_given(task, arg);
        at[arg] = given ? tla_read_into(team, task, arg, &room) : 0;
    }
    const int of = task->job->mode, m = tla_rows_in(task, SPECTRAL_DA), n = tla_cols_in(task, SPECTRAL_DA);
    const int longer = m < n ? SPECTRAL_V : SPECTRAL_U, shorter = m < n ? SPECTRAL_U : SPECTRAL_V;
    TLA_V(lane_triplets) g = {of,
                              tla_max(m, n),
                              tla_min(m, n),
                              m < n,
                              at[SPECTRAL_S],
                              at[longer],
                              at[of == TLA_OF_EIGH ? SPECTRAL_U : shorter],
                              at[SPECTRAL_DS],
                              at[longer + SPECTRAL_DU - SPECTRAL_U],
                              at[shorter + SPECTRAL_DU - SPECTRAL_U]};
    if (of == TLA_OF_POLAR) {
        tla_vector *s = TLA_V(carve_lanes)(&room, n);
        g = TLA_V(polar_triplets_lanes)(n, at[SPECTRAL_U], at[SPECTRAL_V], at[SPECTRAL_DU], at[SPECTRAL_DV], s, room);
    }
    TLA_V(triplets_backward_lanes)(g, at[SPECTRAL_DA], room);
    tla_write_reals(team, task, SPECTRAL_DA, m, n, at[SPECTRAL_DA]);
}
TLA_LANE_KERNEL(lane_triplets_backward)
