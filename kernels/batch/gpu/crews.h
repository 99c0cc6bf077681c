// Gives each crew of a team one matrix. The host builds such a kernel for a class of sizes, up to TLA_CREW.

#define TLA_CREWS (TLA_FIXED_TEAM / TLA_CREW)
#define TLA_CREW_STRIP (TLA_CREW < 16 ? TLA_CREW : 16)

TLA_INLINE bool tla_has_matrix(const tla_task *task, tla_crew crew) { return crew.index < task->lanes; }

// The crew's matrix of an operand. A crew that has none gets one without rows.
TLA_INLINE tla_matrix tla_crew_argument(const tla_task *task, tla_crew crew, int arg) {
    const tla_layout *layout = &task->job->layouts[arg];
    const TLA_GLOBAL tla_real *data = (const TLA_GLOBAL tla_real *)task->buffers[arg];
    return TLA(strided_view)(data + tla_offset_of(task, arg, task->item + crew.index),
                             tla_has_matrix(task, crew) ? layout->rows : 0, layout->cols, layout->row_stride);
}

// Only for a crew that has a matrix.
TLA_INLINE TLA_GLOBAL int *tla_crew_integers(const tla_task *task, tla_crew crew, int arg) {
    return (TLA_GLOBAL int *)task->buffers[arg] + tla_offset_of(task, arg, task->item + crew.index);
}

// The crew's share of all of the team's local memory: TLA_STRIP_ROOM(TLA_CREW, TLA_CREW_STRIP) reals.
TLA_INLINE TLA_LOCAL tla_real *tla_crew_memory(tla_team team, tla_crew crew) {
    return TLA_P(take_for_crew)(&team, crew, TLA_STRIP_ROOM(TLA_CREW, TLA_CREW_STRIP));
}

// An info for all of the crew: the first `place`, from 1, whose work-item has failed, or 0.
TLA_INLINE int tla_first_failure(tla_crew crew, bool failed, int place, TLA_LOCAL tla_real *memory) {
    const TLA_P(candidate) own = {0, failed ? place : TLA_CREW + place};
    const int first = TLA_P(crew_best)(crew, own, memory);
    tla_crew_sync(crew);
    return first < TLA_CREW ? first + 1 : 0;
}
