// Substitution for many small matrices, for every family that solves with a triangle. It is bound by memory and by the
// chain of divisions, so it keeps many matrices in flight: each has a subgroup of only TLA_SOLVE_ROWS work-items,
// whatever its n. The triangle passes through local memory once, in square blocks, and each work-item has its own
// right-hand side.
#ifndef TEAMLA_TRIANGULAR_SUBGROUP_SOLVE_H
#define TEAMLA_TRIANGULAR_SUBGROUP_SOLVE_H

// The blocks of a warp's subgroups start in different banks.
TLA_INLINE TLA_LOCAL tla_entry *tla_solve_memory(tla_team team, tla_subgroup subgroup) {
    return TLA_P(take_for_subgroup)(&team, subgroup, TLA_SOLVE_ROWS * TLA_POSTED_PITCH(TLA_SOLVE_ROWS) + 2);
}

// X = T^-1 B, where T is a triangle of `triangle` in the given form. B has at most TLA_SOLVE_ROWS columns, and a
// work-item touches only its own column of B and X.
TLA_INLINE void tla_solve_by_blocks(tla_subgroup subgroup, tla_matrix triangle, const int form, tla_matrix b,
                                    tla_matrix x, TLA_LOCAL tla_entry *posted) {
    const int n = triangle.cols;
    const bool has_matrix = triangle.rows > 0, has_column = has_matrix && subgroup.rank < x.cols;
    tla_operand t = tla_formed(TLA(rows_of)(triangle, 0, n), form);
    if (tla_is_upper(form)) {
        t = TLA(reversed)(t);
        b = TLA(upside_down)(b);
        x = TLA(upside_down)(x);
    }
    for (int first = 0; first < n; first += TLA_SOLVE_ROWS) {
        const int rows = has_matrix ? tla_min(TLA_SOLVE_ROWS, n - first) : 0;
        tla_entry sums[TLA_SOLVE_ROWS];
        TLA(load_strided)(tla_at(b, first, subgroup.rank), b.stride, has_column ? rows : 0, TLA_SOLVE_ROWS, sums);
        for (int k = 0; k < first; k += TLA_SOLVE_ROWS) {
            tla_operand block = tla_part(t, first, k, rows, TLA_SOLVE_ROWS);
            block.form = form & TLA_ADJOINT;  // as a constant, which tla_part's is not
            tla_entry solved[TLA_SOLVE_ROWS];
            TLA(load_strided)(tla_at(x, k, subgroup.rank), x.stride, has_column ? TLA_SOLVE_ROWS : 0, TLA_SOLVE_ROWS,
                              solved);
            TLA(post_column)(&block, subgroup.rank, TLA_SOLVE_ROWS, posted);
            tla_subgroup_sync(subgroup);
            TLA_UNROLL
            for (int j = 0; j < TLA_SOLVE_ROWS; j++)
                TLA_P(subtract_posted_as)(sums, solved[j], posted + j * TLA_POSTED_PITCH(TLA_SOLVE_ROWS), 0,
                                          TLA_SOLVE_ROWS, TLA_COMMUTED);
            tla_subgroup_sync(subgroup);
        }
        tla_operand corner = tla_part(t, first, first, rows, rows);
        corner.form = t.form;
        TLA(post_column)(&corner, subgroup.rank, TLA_SOLVE_ROWS, posted);
        tla_subgroup_sync(subgroup);
        if (has_column) {
            TLA_P(substitute_alone)(posted, rows, TLA_SOLVE_ROWS, form, sums);
            TLA(store_strided)(sums, rows, TLA_SOLVE_ROWS, tla_at(x, first, subgroup.rank), x.stride);
        }
        tla_subgroup_sync(subgroup);
    }
}

// Zeroes the work-item's column of a solution that has failed.
TLA_INLINE void tla_drop_solution(tla_subgroup subgroup, bool failed, tla_matrix x) {
    if (!failed || subgroup.rank >= x.cols) return;
    TLA_ROLLED
    for (int i = 0; i < x.rows; i++) *tla_at(x, i, subgroup.rank) = 0;
}

#endif
