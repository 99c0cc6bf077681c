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

// It takes the next of the scratch.
TLA_INLINE TLA(tall_copy) TLA(place_tall)(tla_matrix a, TLA_SPACE tla_entry **work) {
    const int r = tla_min(a.rows, a.cols);
    const tla_matrix copy = TLA(carve)(work, tla_max(a.rows, a.cols), r);
    TLA_SPACE tla_entry *tau = TLA(carve)(work, 1, r).data;
    const TLA(tall_copy) tall = {{copy, tau, 0, 0}, TLA(carve_reals)(work, 1, r).data, 0, 0, false};
    return tall;
}

TLA_INLINE TLA(tall_copy) TLA(measured)(TLA(tall_copy) tall, tla_real largest) {
    tall.largest = largest;
    tall.unit = TLA_P(normalizing)(largest).up;
    tall.finite = TLA_RP(is_finite)(largest) != 0;
    return tall;
}

// Step 1.
TLA_INLINE TLA(tall_copy) TLA(load_tall)(tla_team team, tla_matrix a, TLA_SPACE tla_entry **work) {
    TLA(tall_copy) tall = TLA(place_tall)(a, work);
    TLA(spell_out)(team, tla_formed(a, a.rows < a.cols ? TLA_ADJOINT : 0), tall.f.a);
    tall = TLA(measured)(tall, TLA(normalize_columns)(team, tall.f.a, tall.scales));
    TLA_WHEN (!tall.finite) TLA(fill)(team, tall.f.a, 0, 0);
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

// Turns each column by its bearing.
TLA_INLINE void TLA(turn_columns)(tla_team team, tla_matrix m, const TLA_SPACE tla_entry *bearings) {
#if TLA_IS_REAL
    TLA(scale_columns)(team, m, bearings);
#else
    const tla_spread s = tla_spread_over(team, m.cols, TLA_WIDTH);
    for (int col = s.col; col < m.cols && s.row < m.rows; col += s.col_step) {
        const TLA_V(orientation) o = TLA_V(orientation_of)(tla_load_lanes(bearings + col, 0, m.cols - col));
        for (int row = s.row; row < m.rows; row += s.row_step) {
            const tla_vector x = tla_load_lanes(tla_at(m, row, col), 0, m.cols - col);
            tla_store_lanes(tla_at(m, row, col), 0, m.cols - col, TLA_V(turned)(o, x));
        }
    }
    tla_sync();
#endif
}

// Makes the leading component in each column of V real and positive, and U's columns follow.
TLA_INLINE void TLA(sign_columns)(tla_team team, bool finite, tla_matrix u, tla_matrix v,
                                  TLA_SPACE tla_entry *bearings) {
    for (int col = tla_rank(team) * TLA_WIDTH; col < v.cols; col += tla_size(team) * TLA_WIDTH) {
        tla_vector leading = tla_splat(0);
        TLA_OVERLAPPED
        for (int row = 0; row < v.rows; row++)
            leading = TLA_V(leading)(leading, tla_load_lanes(tla_at(v, row, col), 0, v.cols - col));
        tla_store_lanes(bearings + col, 0, v.cols - col, TLA_V(bearing)(leading, tla_splat_int(finite) != 0));
    }
    tla_sync();
    TLA(turn_columns)(team, v, bearings);
    TLA(turn_columns)(team, u, bearings);
}

#define TLA_RELATIVE_VALUES 1  // s is in units of A's scale, so it cannot overflow
#define TLA_SMALL_VALUES 2     // those of a graded matrix matter, and not just their errors beside the largest
#define TLA_ANY_SIGNS 4        // only products of U's columns with V's are used

#define TLA_FOR_POLAR (TLA_RELATIVE_VALUES | TLA_SMALL_VALUES | TLA_ANY_SIGNS)

TLA_INLINE void TLA(relate_scales)(tla_team team, const TLA(tall_copy) *tall, int wanted) {
    if (wanted & TLA_RELATIVE_VALUES)
        for (int j = tla_rank(team); j < tall->f.a.cols; j += tla_size(team))
            tall->scales[j] = TLA_P(relative_scale)(tall->scales[j], tall->unit);
    tla_sync();
}

// The square that step 2 leaves. Its left vectors become the top of the tall copy's.
// NOLINTBEGIN(readability-non-const-parameter): the result writes through them
TLA_INLINE TLA(square_svd) TLA(top_of)(tla_matrix a, const TLA(tall_copy) *tall, TLA_SPACE tla_real *values,
                                       tla_matrix left, tla_matrix right, TLA_SPACE tla_entry *work) {
    const tla_operand t = tla_formed(TLA(rows_of)(tall->f.a, 0, tall->f.a.cols), a.rows == a.cols ? 0 : TLA_UPPER);
    const tla_matrix top = TLA(strided_view)(left.data, left.cols, left.cols, left.stride);
    return TLA_MAKE(TLA(square_svd)){t, tall->f.a.rows, false, tall->scales, values, top, right, work};
}
// NOLINTEND(readability-non-const-parameter)

// Step 3. Returns whether it converged.
TLA_INLINE bool TLA(decompose_square)(tla_team team, tla_matrix a, const TLA(tall_copy) *tall, int wanted,
                                      TLA(square_svd) p, int method) {
    const bool by_jacobi = TLA_IS_JACOBI(p.t.cols, method);
    TLA_WHEN ((wanted & TLA_SMALL_VALUES) && !by_jacobi && tall->finite)
        p.graded = TLA(is_graded_source)(team, a, tall);
    bool converged = true;
    if (TLA_HAS_JACOBI) {
        TLA_WHEN (p.t.cols > 0 && by_jacobi) converged = TLA(jacobi_svd)(team, p);
    }
    if (TLA_HAS_REDUCTION) {
        TLA_WHEN (p.t.cols > 0 && !by_jacobi) converged = TLA(bidiagonal_svd)(team, p);
    }
    return converged;
}

// The scales' place, once they have served.
TLA_INLINE TLA_SPACE tla_entry *TLA(bearings_of)(const TLA(tall_copy) *tall) {
    return (TLA_SPACE tla_entry *)tall->scales;
}

// The end of step 4.
TLA_INLINE void TLA(deliver_svd)(tla_team team, const TLA(tall_copy) *tall, int wanted,
                                 const TLA_SPACE tla_real *values, tla_real_matrix s, tla_matrix u, tla_matrix v) {
    for (int j = tla_rank(team); j < s.rows; j += tla_size(team))
        *TLA_R(at)(s, j, 0) = tall->finite ? values[j] : TLA_RP(nan)();
    TLA_WHEN (!(wanted & TLA_ANY_SIGNS) || !tall->finite)
        TLA(sign_columns)(team, tall->finite, u, v, TLA(bearings_of)(tall));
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
    TLA(relate_scales)(team, &tall, wanted);
    TLA_WHEN (a.rows != a.cols) TLA(qr_columns)(team, tall.f, 0, r);

    const tla_matrix left = wide ? v : u;
    const TLA(square_svd) p = TLA(top_of)(a, &tall, values, left, wide ? u : v, work);
    const bool converged = TLA(decompose_square)(team, a, &tall, wanted, p, method);
    TLA_WHEN (left.rows > left.cols) {
        TLA(fill)(team, TLA(rows_of)(left, left.cols, left.rows), 0, 0);
        TLA(times_q)(team, tall.f, false, false, left);
    }
    TLA(deliver_svd)(team, &tall, wanted, values, s, u, v);
    TLA(report)(team, info, !tall.finite || !converged);
    return tall.unit;
}

#include "min_norm.h"
#include "polar.h"

// The public forms of the SVD, and of what rests on it. Each has a size function of its name for `work`.

// s is r x 1, and u and v may be tla_none_f64(). `method` is a tla_svd_method.
TLA_INLINE void TLA(team_svd)(tla_team team, tla_matrix a, tla_real_matrix s, tla_matrix u, tla_matrix v,
                              TLA_SPACE tla_entry *work, TLA_SPACE int *info, int method) {
    TLA_SHAPES(TLA_IS(a, m, n) && TLA_IS(s, r, 1) && TLA_MAY_BE(u, m, r) && TLA_MAY_BE(v, n, r));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&a, &s, &u, &v, &work, &info}}))
        TLA(svd)(team, a, TLA_SMALL_VALUES, s, u, v, work, info, method);
    tla_barrier();
}

// r may be a, and h may be tla_none_f64(). Only reals read `proper`.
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
