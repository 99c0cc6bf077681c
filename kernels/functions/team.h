// F = V diag(f(w)) V', where A's Hermitian part is V diag(w) V':
//
//   1. Find w and V, by the method of TLA_EIGH_AUTO.
//   2. Evaluate f at each eigenvalue. One NaN there spreads to all of F.
//   3. Form F's lower triangle, and mirror it.

typedef struct {
    tla_matrix v;
    TLA_SPACE tla_real *w, *values;
    TLA_SPACE int *info;
    TLA_SPACE tla_entry *work;  // the eigensolver's, and then that of the later steps
} TLA(eigenpairs);

TLA_INLINE TLA(eigenpairs) TLA(eigenpairs_in)(int n, TLA_SPACE tla_entry *work) {
    const tla_matrix v = TLA(carve)(&work, n, n);
    TLA_SPACE tla_real *w = TLA(carve_reals)(&work, n, 1).data, *values = TLA(carve_reals)(&work, n, 1).data;
    TLA_SPACE int *info = (TLA_SPACE int *)TLA(carve)(&work, 1, 1).data;
    const TLA(eigenpairs) p = {v, w, values, info, work};
    return p;
}

TLA_INLINE tla_matrix TLA(work_square)(TLA(eigenpairs) p, int which) {
    return TLA(view)(p.work + (tla_long)which * p.v.rows * p.v.rows, p.v.rows, p.v.rows);
}

// Step 1.
TLA_INLINE void TLA(find_eigenpairs)(tla_team team, tla_matrix a, TLA(eigenpairs) p) {
    TLA(eigh_by)(team, a.rows <= TLA_EIGH_JACOBI_MAX_N, a, TLA_R(view)(p.w, a.rows, 1), p.v, p.work, p.info);
}

// Step 2, which replaces the eigensolver's info.
TLA_FUNCTION void TLA(evaluate)(tla_team team, TLA(eigenpairs) p, TLA_RV(function) function, bool for_gradient) {
    const int n = p.v.rows;
    const bool converged = !(*p.info & TLA_EIGH_NOT_CONVERGED);
    const tla_reals ends = tla_rsplat(n > 0 ? TLA_RP(outweigh)(tla_rabs(p.w[0]), p.w[n - 1]) : 0);
    tla_sync();
    for (int i = tla_rank(team) * TLA_WIDTH; i < n; i += tla_size(team) * TLA_WIDTH) {
        const tla_reals found = converged ? TLA_R(load_lanes)(p.w + i, 0, n - i) : TLA_RV(nan)();
        const tla_reals w = TLA_RV(into_domain)(function, found, n, ends);
        TLA_R(store_lanes)(p.w + i, 0, n - i, w);
        TLA_R(store_lanes)(p.values + i, 0, n - i, TLA_RV(value_at)(function, w, for_gradient));
    }
    tla_sync();
    bool failed = false;
    for (int i = 0; i < n && tla_rank(team) == 0; i++) failed |= !TLA_RP(is_finite)(p.values[i]);
    TLA(report)(team, p.info, failed);
}

// Step 3, in these columns and in their mirror image.
TLA_FUNCTION void TLA(assemble_function)(tla_team team, TLA(eigenpairs) p, tla_matrix f, tla_range own) {
    const tla_matrix scaled = TLA(rows_of)(TLA(work_square)(p, 0), own.from, own.to), lower = TLA(trapezoid)(f, own);
    TLA(copy)(team, TLA(rows_of)(p.v, own.from, own.to), scaled);
    TLA(scale_columns)(team, scaled, p.values);
    TLA(product)(team, lower, tla_plain(TLA(rows_of)(p.v, own.from, p.v.rows)), tla_formed(scaled, TLA_ADJOINT),
                 TLA_SET | TLA_LOWER);
    TLA(make_diagonal_real)(team, lower);
    TLA(deposit)(team, tla_formed(lower, TLA_LOWER | TLA_ADJOINT), 1, TLA(mirrored_trapezoid)(f, own),
                 TLA_SET | TLA_UPPER | TLA_UNIT);
    tla_sync();
}

TLA_FUNCTION void TLA(symmetric_function)(tla_team team, tla_matrix a, TLA_RV(function) function, tla_matrix f,
                                          TLA(eigenpairs) p) {
    TLA(find_eigenpairs)(team, a, p);
    TLA(evaluate)(team, p, function, false);
    TLA(assemble_function)(team, p, f, TLA(all_rows)(a));
}

// The public form. f may be a, and `work` holds tla_symmetric_function_work_size(n) elements.
TLA_INLINE void TLA(team_symmetric_function)(tla_team team, tla_matrix a, int function, tla_real power, tla_matrix f,
                                             TLA_SPACE tla_entry *work, TLA_SPACE int *info) {
    TLA_SHAPES(TLA_IS(a, n, n) && TLA_IS(f, n, n));
    const TLA_RV(function) chosen = {function, power};
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&a, &f, &work, &info}})) {
        TLA(eigenpairs) p = TLA(eigenpairs_in)(a.rows, work);
        p.info = info;
        TLA(symmetric_function)(team, a, chosen, f, p);
    }
    tla_barrier();
}

#include "gradients.h"
