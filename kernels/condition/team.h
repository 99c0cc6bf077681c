// Condition estimates for a team, by the method that lane.h describes, and the public forms of those and of norms.

#include "norm.h"

// Overwrites a solution with the next right-hand side, and returns its norm. One work-item looks after each search.
TLA_INLINE tla_real TLA(next_probe)(tla_matrix x, bool was_adjoint, tla_real size) {
    TLA_P(candidate) best = {-1, 0};
    tla_real sum = 0;
    for (int i = 0; i < x.rows; i++) {
        const tla_entry y = *tla_at(x, i, 0);
        const tla_real modulus = tla_abs(y);
        sum += modulus;
        best = TLA_P(better)(best, TLA_MAKE(TLA_P(candidate)){TLA_RP(magnitude)(modulus), i});
        *tla_at(x, i, 0) = was_adjoint ? 0 : tla_scaled(size, TLA_P(sign)(y));
    }
    if (was_adjoint && x.rows > 0) *tla_at(x, best.index, 0) = TLA_P(from_real)(size);
    return sum;
}

// For all of the team.
TLA_FUNCTION tla_real TLA(estimate_rcond)(tla_team team, tla_matrix t, TLA_P(triangles) of_a, bool failed,
                                          TLA_P(long_norm) norm, TLA_SPACE tla_entry *work) {
    const int n = t.rows;
    const tla_matrix x = TLA(view)(work, n, 2);
    const tla_real size = TLA_P(power_of_two)(TLA_P(probe_exponent)(norm));
    tla_real growth = 0;
    for (int i = tla_rank(team); i < 2 * n; i += tla_size(team))
        work[i] = TLA_P(from_real)(tla_rmul(TLA_P(first_probe)(n, i / 2, i % 2), size));
    tla_sync();
    TLA_ROLLED
    for (int solve = 0; solve < TLA_ESTIMATE_SOLVES; solve++) {
        const bool adjoint = solve % 2;
        const TLA_P(triangles) forms = adjoint ? TLA_P(adjoint_triangles)(of_a) : of_a;
        TLA(substitute_twice)(team, t, forms.first, forms.second, x);
        for (int search = tla_rank(team); search < 2; search += tla_size(team)) {
            const tla_real sum = TLA(next_probe)(TLA(columns_of)(x, search, search + 1), adjoint, size);
            if (!adjoint) growth = TLA_RP(outweigh)(growth, sum);
        }
        tla_sync();
    }
    const TLA_P(candidate) own = {TLA_RP(magnitude)(growth), 0};
    return TLA_P(rcond_of)(n, failed, norm, TLA_P(from_bits)(TLA_P(team_best)(team, own).key));
}

TLA_INLINE tla_real TLA(lu_rcond)(tla_team team, TLA(lu) f, tla_real norm, TLA_SPACE tla_entry *work) {
    return TLA(estimate_rcond)(team, f.a, TLA_P(lu_triangles)(), TLA(lu_failed)(team, f), TLA_P(given_norm)(norm),
                               work);
}

TLA_INLINE tla_real TLA(cho_rcond)(tla_team team, TLA(cholesky) f, tla_real norm, TLA_SPACE tla_entry *work) {
    return TLA(estimate_rcond)(team, f.l, TLA_P(cholesky_triangles)(), *f.info != 0, TLA_P(given_norm)(norm), work);
}

TLA_INLINE TLA_P(long_norm) TLA(triangle_norm)(tla_team team, tla_matrix upper) {
    const int n = upper.cols;
    const TLA_RP(bits) exponent = TLA_P(unit_of_triangle)(n > 0 ? *upper.data : TLA_P(one)());
    const tla_reals down = tla_rsplat(TLA_P(power_of_two)(-exponent));
    tla_reals largest = tla_rsplat(0);
    for (int col = tla_rank(team) * TLA_WIDTH; col < n; col += tla_size(team) * TLA_WIDTH) {
        tla_reals sum = tla_rsplat(0);
        for (int row = 0; row < tla_min(col + TLA_WIDTH, n); row++)
            sum = tla_rvfma(tla_vabs(tla_load_lanes(tla_at(upper, row, col), row - col, n - col)), down, sum);
        largest = TLA_RV(outweigh)(largest, sum);
    }
    const TLA_P(long_norm) norm = {TLA_P(from_bits)(TLA_P(team_largest)(team, TLA_V(as_bits)(largest))), exponent};
    return norm;
}

TLA_INLINE tla_real TLA(qr_rcond)(tla_team team, TLA(qr) f, TLA_SPACE tla_entry *work) {
    const tla_matrix r = TLA(rows_of)(f.a, 0, f.a.cols);
    return TLA(estimate_rcond)(team, r, TLA_P(qr_triangles)(), *f.info != 0, TLA(triangle_norm)(team, r), work);
}

// The public norms, sums and condition estimates. `work` holds tla_rcond_work_size(n) elements.

TLA_INLINE void TLA(report_real)(tla_team team, TLA_SPACE tla_real *result, tla_real value) {
    if (tla_rank(team) == 0 && result) *result = value;
    tla_sync();
}

TLA_INLINE void TLA(team_norm)(tla_team team, tla_matrix a, TLA_SPACE tla_real *norm, int kind) {
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&a, &norm}}))
        TLA(report_real)(team, norm, TLA(norm)(team, tla_plain(a), kind));
    tla_barrier();
}

// Of conj(a) b. For a b that is none, it is the sum of a.
TLA_INLINE void TLA(team_dot)(tla_team team, tla_matrix a, tla_matrix b, TLA_SPACE tla_entry *result) {
    TLA_SHAPES(TLA_IS(a, m, n) && TLA_MAY_BE(b, m, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&a, &b, &result}})) TLA(inner_product)(team, a, b, result);
    tla_barrier();
}

TLA_INLINE void TLA(team_sum)(tla_team team, tla_matrix a, TLA_SPACE tla_entry *sum) {
    TLA(team_dot)(team, a, TLA(none)(), sum);
}

TLA_INLINE void TLA(team_lu_rcond)(tla_team team, TLA(lu) f, const TLA_SPACE tla_real *norm, TLA_SPACE tla_real *rcond,
                                   TLA_SPACE tla_entry *work) {
    TLA_SHAPES(TLA_IS(f.a, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, (void *)&norm, &rcond, &work}}))
        TLA(report_real)(team, rcond, TLA(lu_rcond)(team, f, *norm, work));
    tla_barrier();
}

TLA_INLINE void TLA(team_cho_rcond)(tla_team team, TLA(cholesky) f, const TLA_SPACE tla_real *norm,
                                    TLA_SPACE tla_real *rcond, TLA_SPACE tla_entry *work) {
    TLA_SHAPES(TLA_IS(f.l, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, (void *)&norm, &rcond, &work}}))
        TLA(report_real)(team, rcond, TLA(cho_rcond)(team, f, *norm, work));
    tla_barrier();
}

TLA_INLINE void TLA(team_qr_rcond)(tla_team team, TLA(qr) f, TLA_SPACE tla_real *rcond, TLA_SPACE tla_entry *work) {
    TLA_SHAPES(TLA_IS_TALL(f.a, m, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &rcond, &work}}))
        TLA(report_real)(team, rcond, TLA(qr_rcond)(team, f, work));
    tla_barrier();
}

#if TLA_IN_GLOBAL
#include "refined.h"
#endif
