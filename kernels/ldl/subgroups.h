// LDL' with a subgroup for each matrix, which is read once, factored in local memory and registers, and written once.

#include "subgroup_factor.h"

TLA_INLINE TLA_P(posted_ldl) posted_ldl(tla_team team, const tla_task *task, tla_subgroup subgroup) {
    TLA_P(posted_ldl) f;
    f.n = tla_cols_in(task, LDL_A);
    f.triangle = TLA_P(take_for_subgroup)(&team, subgroup, LDL_SUBGROUP_SCRATCH(TLA_SUBGROUP));
    f.above = f.triangle + TLA_P(row_start)(TLA_SUBGROUP);
    f.column = f.above + TLA_SUBGROUP;
    f.rivals_diagonal = f.column + TLA_SUBGROUP;
    f.ballot = f.rivals_diagonal + 2;
    return f;
}

// Each work-item reads a column, so that the loads coalesce.
TLA_INLINE void post_triangle(tla_subgroup subgroup, tla_matrix a, TLA_P(posted_ldl) f) {
    const TLA_GLOBAL tla_entry *entry = a.data + subgroup.rank;
    TLA_ROLLED
    for (int top = 0; top < f.n; top += TLA_SUBGROUP_STRIP) {
        tla_entry column[TLA_SUBGROUP_STRIP];
        TLA_UNROLL
        for (int i = 0; i < TLA_SUBGROUP_STRIP; i++, entry += a.stride)
            column[i] = top + i >= subgroup.rank && top + i < a.rows ? *entry : 0;
        TLA_LOCAL tla_entry *posted = f.triangle + (TLA_P(row_start)(top) + subgroup.rank);
        TLA_UNROLL
        for (int i = 0; i < TLA_SUBGROUP_STRIP; i++, posted += top + i)
            if (top + i >= subgroup.rank) *posted = column[i];
    }
    f.above[subgroup.rank] = 0;
    tla_subgroup_sync(subgroup);
}

TLA_INLINE TLA_P(row_of_d) posted_row_of_d(TLA_P(posted_ldl) f, int j) {
    const tla_real diagonal = TLA_P(real_part)(*TLA_P(symmetric_entry)(f, j, j));
    return TLA_MAKE(TLA_P(row_of_d)){f.above[j], diagonal, j + 1 < f.n ? f.above[j + 1] : 0};
}

// Writes the info, and returns it.
TLA_INLINE int report_by_subgroup(const tla_task *task, tla_subgroup subgroup, TLA_P(posted_ldl) f) {
    const bool failed = subgroup.rank < f.n && !TLA_P(is_regular_row)(posted_row_of_d(f, subgroup.rank));
    const int info = tla_first_failure(subgroup, failed, subgroup.rank, f.ballot);
    if (subgroup.rank == 0 && tla_has_matrix(task, subgroup)) *tla_subgroup_integers(task, subgroup, LDL_INFO) = info;
    return info;
}

TLA_INLINE void entry_subgroup_ldl(tla_team team, const tla_task *task) {
    const tla_subgroup subgroup = tla_subgroup_of(team, TLA_SUBGROUP);
    const TLA_P(posted_ldl) f = posted_ldl(team, task, subgroup);
    post_triangle(subgroup, tla_subgroup_argument(task, subgroup, LDL_A), f);
    const TLA_P(ldl_row) own = TLA_P(ldl_by_subgroup)(subgroup, f);
    report_by_subgroup(task, subgroup, f);

    const tla_matrix to = tla_subgroup_argument(task, subgroup, LDL_FACTOR);
    const int col = subgroup.rank, rows = col < to.cols ? to.rows : 0;
    const tla_entry above = f.above[col];
    const TLA_LOCAL tla_entry *posted = f.triangle + col;
    TLA_GLOBAL tla_entry *entry = to.data + col;
    TLA_OVERLAPPED
    for (int i = 0; i < rows; i++, posted += i, entry += to.stride)
        *entry = i >= col ? *posted : i + 1 == col ? above : 0;
    if (own.place < to.rows) tla_subgroup_integers(task, subgroup, LDL_PIVOTS)[own.place] = own.pivot;
}
TLA_KERNEL(subgroup_ldl, TLA_SUBGROUPS)
