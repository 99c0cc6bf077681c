// A = U diag(s) V' for any shape.
//
//   1. Copy A, or a wide one's adjoint, and scale each column by a power of two.
//   2. If that is not square, factor it as QR.
//   3. Decompose the square matrix by either method.
//   4. Apply Q to the left vectors, and sign the columns.

#include "jacobi.h"

#include "reduction.h"
#if TLA_IS_REAL  // as a bidiagonal matrix is, whatever it was reduced from
#include "divide.h"
#endif

#include "bidiagonal.h"

// Brings each column's largest entry near 1, and keeps the scales that undo that. Returns the largest entry of all.
TLA_FUNCTION tla_real TLA(normalize_columns)(tla_team team, tla_matrix a, TLA_SPACE tla_real *scales) {
    TLA_LOCAL tla_real *largest = TLA_RP(take)(&team, tla_min(a.cols, TLA_BALANCED_COLS));
    tla_real of_all = 0;
    for (int first = 0; first < a.cols; first += TLA_BALANCED_COLS) {
        const tla_matrix strip = TLA(strip_from)(a, first);
        TLA(find_largest)(team, strip, largest);
        for (int col = 0; col < strip.cols; col++) of_all = TLA_RP(outweigh)(of_all, largest[col]);
        for (int col = tla_rank(team); col < strip.cols; col += tla_size(team))
            scales[first + col] = TLA_P(normalizing)(largest[col]).down;
        tla_sync();
        TLA(scale_columns)(team, strip, scales + first);
        for (int col = tla_rank(team); col < strip.cols; col += tla_size(team))
            scales[first + col] = TLA_P(normalizing)(largest[col]).up;
        tla_sync();
    }
    return of_all;
}

// A's tall copy, which step 2 factors in place.
typedef struct {
    TLA(qr) f;
    TLA_SPACE tla_real *scales;
    tla_real largest, unit;  // of A's magnitudes, and of those scales
    bool finite;             // if not, the copy is zero
} TLA(tall_copy);

// Step 1, with the next of the scratch.
TLA_INLINE TLA(tall_copy) TLA(load_tall)(tla_team team, tla_matrix a, TLA_SPACE tla_entry **work) {
    const int r = tla_min(a.rows, a.cols);
    const tla_matrix copy = TLA(carve)(work, tla_max(a.rows, a.cols), r);
    TLA_SPACE tla_entry *tau = TLA(carve)(work, 1, r).data;
    TLA_SPACE tla_real *scales = TLA(carve_reals)(work, 1, r).data;
    TLA(spell_out)(team, tla_formed(a, a.rows < a.cols ? TLA_ADJOINT : 0), copy);
    const tla_real largest = TLA(normalize_columns)(team, copy, scales);
    const TLA(tall_copy) tall = {
        {copy, tau, 0, 0}, scales, largest, TLA_P(normalizing)(largest).up, TLA_RP(is_finite)(largest) != 0};
    TLA_WHEN (!tall.finite) TLA(fill)(team, copy, 0, 0);
    return tall;
}

// After step 2. Small rows of a tall matrix matter only if the others are too few to fill R's diagonal.
TLA_INLINE bool TLA(is_graded_source)(tla_team team, tla_matrix a, const TLA(tall_copy) *tall) {
    const bool wide = a.rows < a.cols;
    bool rows_matter = a.rows == a.cols;
    for (int j = 0; j < tla_min(a.rows, a.cols) && !rows_matter; j++)
        rows_matter = tla_rmul(tla_abs(*tla_at(tall->f.a, j, j)), TLA_GRADING) < 1;
    bool graded = TLA(has_small_line)(team, a, wide, tall->largest);
    TLA_WHEN (rows_matter && !graded) graded = TLA(has_small_line)(team, a, !wide, tall->largest);
    return graded;
}

// Signs the columns of V as the eigensolvers do, and those of U alike. `signs` is scratch.
TLA_INLINE void TLA(sign_columns)(tla_team team, bool finite, tla_matrix u, tla_matrix v, TLA_SPACE tla_real *signs) {
    for (int col = tla_rank(team) * TLA_WIDTH; col < v.cols; col += tla_size(team) * TLA_WIDTH) {
        tla_vector leading = tla_splat(0);
        TLA_OVERLAPPED
        for (int row = 0; row < v.rows; row++)
            leading = TLA_V(leading)(leading, tla_load_lanes(tla_at(v, row, col), 0, v.cols - col));
        TLA_R(store_lanes)(signs + col, 0, v.cols - col, finite ? TLA_V(sign_of)(leading) : TLA_RV(nan)());
    }
    tla_sync();
    TLA(scale_columns)(team, v, signs);
    TLA(scale_columns)(team, u, signs);
}

#define TLA_RELATIVE_VALUES 1  // s is in units of A's scale, so it cannot overflow
#define TLA_SMALL_VALUES 2     // those of a graded matrix matter, and not just their errors beside the largest
#define TLA_ANY_SIGNS 4        // only products of U's columns with V's are used

// Step 3. Returns whether it converged.
TLA_INLINE bool TLA(decompose_square)(tla_team team, TLA(square_svd) p, bool by_jacobi) {
    bool converged = true;
    if (TLA_HAS_JACOBI) {
        TLA_WHEN (p.t.cols > 0 && by_jacobi) converged = TLA(jacobi_svd)(team, p);
    }
    if (TLA_HAS_REDUCTION) {
        TLA_WHEN (p.t.cols > 0 && !by_jacobi) converged = TLA(bidiagonal_svd)(team, p);
    }
    return converged;
}

// Step 3 for the top of a tall copy that has been factored, whose left vectors become the top of theirs. `v` is not left
// out unless u is. Returns whether it converged.
TLA_INLINE bool TLA(decompose_top)(tla_team team, tla_matrix a, const TLA(tall_copy) *tall, int wanted,
                                   TLA_SPACE tla_real *values, tla_matrix left, tla_matrix right,
                                   TLA_SPACE tla_entry *work, int method) {
    const int r = tla_min(a.rows, a.cols);
    const bool by_jacobi = TLA_IS_JACOBI(r, method);
    bool graded = false;
    TLA_WHEN ((wanted & TLA_SMALL_VALUES) && !by_jacobi && tall->finite) graded = TLA(is_graded_source)(team, a, tall);
    const tla_operand t = tla_formed(TLA(rows_of)(tall->f.a, 0, r), a.rows == a.cols ? 0 : TLA_UPPER);
    const tla_matrix top = TLA(strided_view)(left.data, left.cols, left.cols, left.stride);
    const TLA(square_svd) p = {t, tall->f.a.rows, graded, tall->scales, values, top, right, work};
    return TLA(decompose_square)(team, p, by_jacobi);
}

// The end of step 4.
TLA_INLINE void TLA(deliver_svd)(tla_team team, const TLA(tall_copy) *tall, int wanted, const TLA_SPACE tla_real *values,
                                 tla_real_matrix s, tla_matrix u, tla_matrix v) {
    for (int j = tla_rank(team); j < s.rows; j += tla_size(team))
        *TLA_R(at)(s, j, 0) = tall->finite ? values[j] : TLA_RP(nan)();
    TLA_WHEN (!(wanted & TLA_ANY_SIGNS) || !tall->finite) TLA(sign_columns)(team, tall->finite, u, v, tall->scales);
}

// `wanted` has any of the bits above. Returns A's scale.
TLA_FUNCTION tla_real TLA(svd)(tla_team team, tla_matrix a, int wanted, tla_real_matrix s, tla_matrix u, tla_matrix v,
                               TLA_SPACE tla_entry *work, TLA_SPACE int *info, int method) {
    const bool wide = a.rows < a.cols;
    const int r = tla_min(a.rows, a.cols);
    const TLA(tall_copy) tall = TLA(load_tall)(team, a, &work);
    const tla_matrix unwanted = TLA(carve)(&work, a.cols, r);
    TLA_SPACE tla_real *values = TLA(carve_reals)(&work, 1, r).data;
    if (u.data && !v.data) v = unwanted;  // for its signs
    if (wanted & TLA_RELATIVE_VALUES)
        for (int j = tla_rank(team); j < r; j += tla_size(team))
            tall.scales[j] = TLA_P(relative_scale)(tall.scales[j], tall.unit);
    tla_sync();
    TLA_WHEN (a.rows != a.cols) TLA(qr_columns)(team, tall.f, 0, r);

    const tla_matrix left = wide ? v : u;
    const bool converged = TLA(decompose_top)(team, a, &tall, wanted, values, left, wide ? u : v, work, method);
    TLA_WHEN (left.rows > left.cols) {
        TLA(fill)(team, TLA(rows_of)(left, left.cols, left.rows), 0, 0);
        TLA(times_q)(team, tall.f, false, false, left);
    }
    TLA(deliver_svd)(team, &tall, wanted, values, s, u, v);
    TLA(report)(team, info, !tall.finite || !converged);
    return tall.unit;
}

#include "min_norm.h"

// The polar decomposition from the SVD: R = UV' and H = V diag(s) V'. The nearest rotation to a matrix whose R is a
// reflection has the last singular value negated, and the last column of U.

// Whether the determinant of the orthogonal r is negative. `spare` is scratch of its size, and `extra` of one more row.
#if TLA_COOPERATIVE

// By QR, which a GPU's kernel holds already. LU would save it little time, and take most of its build.
TLA_INLINE bool TLA(is_reflection)(tla_team team, tla_matrix r, tla_matrix spare, tla_matrix extra) {
    const TLA(qr) f = {spare, extra.data, 0, 0};
    TLA(copy)(team, r, f.a);
    TLA(qr_columns)(team, f, 0, f.a.cols);
    bool negative = false;
    TLA_OVERLAPPED
    for (int j = 0; j < f.a.cols; j++)
        negative ^= TLA_P(is_nonzero)(f.tau[j]) ^ (TLA_P(real_part)(*tla_at(f.a, j, j)) < 0);
    return negative;
}

#else

TLA_INLINE bool TLA(is_reflection)(tla_team team, tla_matrix r, tla_matrix spare, tla_matrix extra) {
    const TLA(lu) f = {spare, (TLA_SPACE int *)extra.data, 0};
    TLA(copy)(team, r, f.a);
    TLA(lu_columns)(team, f, 0, f.a.cols);
    bool negative = false;
    for (int j = 0; j < f.a.cols; j++) negative ^= (f.piv[j] != j) ^ (TLA_P(real_part)(*tla_at(f.a, j, j)) < 0);
    return negative;
}

#endif

// Changes R and s as if the last column of U were negated. No sync.
TLA_INLINE void TLA(negate_last)(tla_team team, tla_matrix u, tla_matrix v, TLA_SPACE tla_real *s, tla_matrix r) {
    const int last = r.cols - 1;
    const tla_spread each = tla_spread_over(team, r.cols, 1);
    for (int row = each.row; row < r.rows; row += each.row_step) {
        const tla_entry change = -*tla_at(u, row, last) - *tla_at(u, row, last);
        for (int col = each.col; col < r.cols; col += each.col_step)
            *tla_at(r, row, col) = tla_fma(change, tla_conj(*tla_at(v, col, last)), *tla_at(r, row, col));
    }
    if (tla_rank(team) == 0) s[last] = -s[last];
}

// Both triangles of h become `unit` times a lower one.
TLA_INLINE void TLA(mirror_scaled)(tla_team team, tla_matrix lower, tla_real unit, tla_matrix h) {
    const tla_spread each = tla_spread_over(team, h.cols, 1);
    for (int top = each.row; top < h.rows; top += TLA_IN_FLIGHT * each.row_step)
        for (int col = each.col; col < h.cols; col += each.col_step) {
            tla_entry x[TLA_IN_FLIGHT];
            TLA_UNROLL
            for (int i = 0, row = top; i < TLA_IN_FLIGHT; i++, row += each.row_step)
                x[i] = row < h.rows ? *tla_at(lower, tla_max(row, col), tla_min(row, col)) : 0;
            TLA_UNROLL
            for (int i = 0, row = top; i < TLA_IN_FLIGHT; i++, row += each.row_step)
                if (row < h.rows) *tla_at(h, row, col) = tla_scaled(unit, col > row ? tla_conj(x[i]) : x[i]);
        }
    tla_sync();
}

TLA_FUNCTION void TLA(polar)(tla_team team, tla_matrix a, tla_matrix r, tla_matrix h, TLA_SPACE tla_entry *work,
                             TLA_SPACE int *info, bool proper) {
    const int n = a.rows;
    const tla_matrix u = TLA(carve)(&work, n, n), v = TLA(carve)(&work, n, n);
    const tla_real_matrix s = TLA(carve_reals)(&work, n, 1);
    const tla_matrix extra = TLA(carve)(&work, 1, n + 1);
    const int wanted = TLA_RELATIVE_VALUES | TLA_SMALL_VALUES | TLA_ANY_SIGNS;
    const tla_real unit = TLA(svd)(team, a, wanted, s, u, v, work, info, TLA_INNER_SVD(n));
    TLA(product)(team, r, tla_plain(u), tla_formed(v, TLA_ADJOINT), TLA_SET);

    const tla_matrix spare = TLA(view)(work, n, n);
    TLA_WHEN (proper) {
        if (TLA(is_reflection)(team, r, spare, extra)) TLA(negate_last)(team, u, v, s.data, r);
        tla_sync();
    }
    TLA_WHEN (h.data != 0) {
        TLA(copy)(team, v, u);
        TLA(scale_columns)(team, u, s.data);
        TLA(product)(team, spare, tla_plain(u), tla_formed(v, TLA_ADJOINT), TLA_SET | TLA_LOWER);
        TLA(mirror_scaled)(team, spare, unit, h);
    }
}

// The public forms of the SVD, and of what rests on it. Each has a size function of its name for `work`.

// s is r x 1, and u and v may be tla_none_f64(). `method` is a tla_svd_method.
TLA_INLINE void TLA(team_svd)(tla_team team, tla_matrix a, tla_real_matrix s, tla_matrix u, tla_matrix v,
                              TLA_SPACE tla_entry *work, TLA_SPACE int *info, int method) {
    TLA_SHAPES(TLA_IS(a, m, n) && TLA_IS(s, r, 1) && TLA_MAY_BE(u, m, r) && TLA_MAY_BE(v, n, r));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&a, &s, &u, &v, &work, &info}}))
        TLA(svd)(team, a, TLA_SMALL_VALUES, s, u, v, work, info, method);
    tla_barrier();
}

// r may be a, and h may be tla_none_f64().
TLA_INLINE void TLA(team_polar)(tla_team team, tla_matrix a, tla_matrix r, tla_matrix h, TLA_SPACE tla_entry *work,
                                TLA_SPACE int *info, int proper) {
    TLA_SHAPES(TLA_IS(a, n, n) && TLA_IS(r, n, n) && TLA_MAY_BE(h, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&a, &r, &h, &work, &info}}))
        TLA(polar)(team, a, r, h, work, info, proper != 0);
    tla_barrier();
}

// x may overlap b.
TLA_INLINE void TLA(team_lstsq_min_norm)(tla_team team, tla_matrix a, tla_matrix b, tla_real cutoff, tla_matrix x,
                                         TLA_SPACE int *rank, TLA_SPACE tla_entry *work, TLA_SPACE int *info) {
    TLA_SHAPES(TLA_IS(a, m, n) && TLA_IS(b, m, k) && TLA_IS(x, n, k));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&a, &b, &x, &rank, &work, &info}}))
        TLA(lstsq_min_norm)(team, a, b, cutoff, x, rank, work, info);
    tla_barrier();
}

#include "gradients.h"
