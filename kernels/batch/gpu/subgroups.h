// Gives each subgroup of a team one matrix. The host builds such a kernel for a class of sizes, up to TLA_SUBGROUP.

#define TLA_SUBGROUPS (TLA_FIXED_TEAM / TLA_SUBGROUP)
#define TLA_SUBGROUP_STRIP (TLA_SUBGROUP < 16 ? TLA_SUBGROUP : 16)

TLA_INLINE bool tla_has_matrix(const tla_task *task, tla_subgroup subgroup) { return subgroup.index < task->lanes; }

// The subgroup's matrix of an operand. A subgroup that has none gets one without rows.
TLA_INLINE tla_matrix tla_subgroup_argument(const tla_task *task, tla_subgroup subgroup, int arg) {
    const tla_layout *layout = &task->job->layouts[arg];
    const TLA_GLOBAL tla_entry *data = (const TLA_GLOBAL tla_entry *)task->buffers[arg];
    return TLA(strided_view)(data + tla_offset_of(task, arg, task->item + subgroup.index),
                             tla_has_matrix(task, subgroup) ? layout->rows : 0, layout->cols, layout->row_stride);
}

// Only for a subgroup that has a matrix.
TLA_INLINE TLA_GLOBAL int *tla_subgroup_integers(const tla_task *task, tla_subgroup subgroup, int arg) {
    return (TLA_GLOBAL int *)task->buffers[arg] + tla_offset_of(task, arg, task->item + subgroup.index);
}

// The subgroup's share of all of the team's local memory: TLA_STRIP_SCRATCH(TLA_SUBGROUP, TLA_SUBGROUP_STRIP) entries.
TLA_INLINE TLA_LOCAL tla_entry *tla_subgroup_memory(tla_team team, tla_subgroup subgroup) {
    return TLA_P(take_for_subgroup)(&team, subgroup, TLA_STRIP_SCRATCH(TLA_SUBGROUP, TLA_SUBGROUP_STRIP));
}

// An info for all of the subgroup: the first `place`, from 1, whose work-item has failed, or 0.
TLA_INLINE int tla_first_failure(tla_subgroup subgroup, bool failed, int place, TLA_LOCAL tla_entry *memory) {
    const TLA_P(candidate) own = {0, failed ? place : TLA_SUBGROUP + place};
    const int first = TLA_P(subgroup_best)(subgroup, own, memory);
    tla_subgroup_sync(subgroup);
    return first < TLA_SUBGROUP ? first + 1 : 0;
}
