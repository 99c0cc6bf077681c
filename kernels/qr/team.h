// QR for a team: products with its Q, its solves, and the public forms. factor.h has the factorisation, and the
// contracts of each profile's loops. These first few names are what those loops share with it.

#define TLA_ROW_VECTORS ((TLA_QR_PANEL + TLA_WIDTH - 1) / TLA_WIDTH)  // in a row of a panel
#define TLA_BALANCED_COLS 256                                         // that local memory keeps the scalings of
#define TLA_QR_CHAINS (TLA_CHAINS / TLA_PARTS)  // that a CPU interleaves; a complex one is two already

// A sum over rows goes by tiles, as reflector.h describes. This is where the one that holds `row` ends, among
// `rows` rows that start at row `first` of their matrix.
TLA_INLINE int TLA(tile_end)(int first, int row, int rows) {
    return row + tla_min(rows - row, TLA_SUM_TILE - (first + row) % TLA_SUM_TILE);
}

// What defines a reflector: a column's diagonal entry, and the sum of the squares below it.
typedef struct {
    tla_entry head;
    tla_real squares;
} TLA(column_summary);

// At most TLA_WHOLE_BLOCK reflectors, I - tau_i v_i v_i'.
typedef struct {
    tla_operand v;  // a unit triangle, with the v_i for its columns
    const TLA_SPACE tla_entry *tau;
    int first;     // the row of the matrix where v starts
    bool adjoint;  // of their product, which applies the first reflector first
    int wanted;    // rows of the result; any others may be left as they are
} TLA(reflector_block);

#if TLA_COOPERATIVE
#include "gpu.h"
#include "gpu_reflect.h"
#else
#include "bundles.h"

#include "bundled.h"
#include "cpu.h"
#include "cpu_reflect.h"
#endif

#include "dependence.h"
#include "factor.h"
#include "pivoted.h"

// Products with the Q of a factor. One that has lost its Q gives zeros.

// target = Q target or Q' target. Where that starts as the identity, a block of reflectors skips the columns on its
// left.
TLA_FUNCTION void TLA(times_q)(tla_team team, TLA(qr) f, bool adjoint, bool of_identity, tla_matrix target) {
    const int r = tla_min(f.a.rows, f.a.cols);
    for (int done = 0, count = 0; done < r && target.cols > 0; done += count) {
        const int next = adjoint ? done : r - 1 - done;  // Q' starts with the first reflector, and Q with the last
        const int width = TLA(qr_width)(f.a, next), first = next - next % width;
        const int left = of_identity ? tla_min(first, target.cols) : 0;
        count = tla_min(width, r - first);
        TLA(qr_update)(team, f, first, first + count, adjoint, TLA(columns_of)(target, left, target.cols), f.a.rows);
    }
}

TLA_INLINE void TLA(form_q)(tla_team team, TLA(qr) f, tla_matrix q) {
    TLA(fill)(team, q, 0, 0);
    TLA(diag_add)(team, q, 1, TLA(none)());
    TLA(times_q)(team, f, false, true, q);
}

TLA_INLINE bool TLA(lacks_q)(TLA(qr) f) {
    const int r = tla_min(f.a.rows, f.a.cols), info = *f.info;
    if (info == 0) return false;
    const bool names_column = info > 0 && info <= f.a.cols && r > 0;
    const tla_entry blamed = names_column ? *tla_at(f.a, tla_min(info, r) - 1, info - 1) : TLA_P(nan)();
    return !TLA_P(has_q)(info, blamed, TLA(largest_in_column)(TLA(view)(f.tau, r, 1), 0));
}

TLA_FUNCTION void TLA(qr_q)(tla_team team, TLA(qr) f, tla_matrix q) {
    TLA(form_q)(team, f, q);
    TLA_WHEN (TLA(lacks_q)(f)) TLA(fill)(team, q, 0, 0);
}

// X = QB or Q'B, with B's columns balanced meanwhile.
TLA_FUNCTION void TLA(qr_multiply)(tla_team team, TLA(qr) f, bool adjoint, tla_matrix b, tla_matrix x) {
    TLA_LOCAL tla_real *largest = TLA_RP(take)(&team, tla_min(x.cols, TLA_BALANCED_COLS));
    TLA(bring)(team, b, x);
    for (int first = 0; first < x.cols; first += TLA_BALANCED_COLS) {
        const tla_matrix strip = TLA(strip_from)(x, first);
        TLA(balance_strip)(team, strip, largest);
        TLA(times_q)(team, f, adjoint, false, strip);
        TLA(rescale_columns)(team, strip, largest, true);
    }
    TLA_WHEN (TLA(lacks_q)(f)) TLA(fill)(team, x, 0, 0);
}

// Solves with a QR factor, a strip of right-hand sides at a time. A failed factor gives zeros. One with a dependent
// column gives NaN, since a solve has no info of its own.

// Follows a solve with a factor that is not balanced. `work` is as for first_dependent.
TLA_INLINE void TLA(spoil_if_dependent)(tla_team team, TLA(qr) f, TLA_SPACE tla_entry *work, tla_matrix x) {
    bool dependent = false;
    TLA_WHEN (*f.info == 0 && x.cols > 0) dependent = TLA(first_dependent)(team, f.a, work) != 0;
    TLA_WHEN (dependent) TLA(fill)(team, x, 0, TLA_P(nan)());
}

// The X that minimises |AX - B| solves RX = the top of Q'B.
//
//   1. Balance B's columns.
//   2. B = Q'B.
//   3. Substitute.
//   4. Scale X and B back, and X's rows too if the factor has stayed `balanced`.
//
// x may be the top of b. The rest of b becomes that of Q'B, unless b is a `spare`.
TLA_FUNCTION void TLA(qr_solve)(tla_team team, TLA(qr) f, bool balanced, bool spare, tla_matrix b, tla_matrix x) {
    const int n = f.a.cols;
    const bool failed = *f.info != 0;
    TLA_LOCAL tla_real *largest = TLA_RP(take)(&team, tla_min(b.cols, TLA_BALANCED_COLS));
    for (int first = 0; first < b.cols; first += TLA_BALANCED_COLS) {
        const tla_matrix sides = TLA(strip_from)(b, first), unknowns = TLA(strip_from)(x, first);
        TLA(balance_strip)(team, sides, largest);
        TLA(qr_apply)(team, f, 0, n, sides, spare ? n : b.rows);
        TLA(solve_triangles)(team, TLA(rows_of)(f.a, 0, n), TLA_UPPER, 0, failed, TLA(rows_of)(sides, 0, n), unknowns);
        TLA_WHEN (balanced && !failed) TLA(rescale_rows)(team, TLA(rows_of)(unknowns, 0, n), TLA(column_sizes)(f));
        TLA(rescale_columns)(team, unknowns, largest, true);
        TLA(rescale_columns)(team, TLA(rows_of)(sides, x.data == b.data ? n : 0, b.rows), largest, true);
    }
}

// A'AX = B is R'Z = B and then RX = Z. Each of the two balances its own right-hand sides, since R may move them across
// most of the range.
TLA_FUNCTION void TLA(qr_gram_solve)(tla_team team, TLA(qr) f, tla_matrix b, tla_matrix x) {
    const tla_matrix r = TLA(rows_of)(f.a, 0, f.a.cols);
    TLA_LOCAL tla_real *largest = TLA_RP(take)(&team, tla_min(x.cols, TLA_BALANCED_COLS));
    TLA(bring)(team, b, x);
    for (int first = 0; first < x.cols; first += TLA_BALANCED_COLS) {
        const tla_matrix strip = TLA(strip_from)(x, first);
        TLA_ROLLED
        for (int pass = 0; pass < 2; pass++) {
            const int form = pass == 0 ? TLA_UPPER | TLA_ADJOINT : TLA_UPPER;
            TLA(balance_strip)(team, strip, largest);
            TLA(solve_triangles)(team, r, form, 0, *f.info != 0, strip, strip);
            TLA(rescale_columns)(team, strip, largest, true);
        }
    }
}

// The public forms. The factor's work holds tla_qr_work_size(m, max(n, k)) elements.

TLA_INLINE void TLA(team_qr)(tla_team team, TLA(qr) f, tla_matrix a) {
    TLA_SHAPES(TLA_IS(a, m, n) && TLA_IS(f.a, m, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &a}})) TLA(qr_factor)(team, f, a, false);
    tla_barrier();
}

// Leaves Q'B in b. x may be b's first n rows.
TLA_INLINE void TLA(team_qr_solve)(tla_team team, TLA(qr) f, tla_matrix b, tla_matrix x) {
    TLA_SHAPES(TLA_IS_TALL(f.a, m, n) && TLA_IS(b, m, k) && TLA_IS(x, n, k));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &b, &x}})) {
        TLA(qr_solve)(team, f, false, false, b, x);
        TLA(spoil_if_dependent)(team, f, f.work, x);
    }
    tla_barrier();
}

// This needs no work.
TLA_INLINE void TLA(team_qr_gram_solve)(tla_team team, TLA(qr) f, tla_matrix b, tla_matrix x) {
    TLA_SHAPES(TLA_IS_TALL(f.a, m, n) && TLA_IS(b, n, k) && TLA_IS(x, n, k));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &b, &x}})) {
        bool dependent = false;
        TLA_WHEN (*f.info == 0 && x.cols > 0)
            dependent = TLA(may_be_dependent)(team, f.a, TLA(columns_of)(x, 0, 1), x.data == b.data);
        TLA(qr_gram_solve)(team, f, b, x);
        TLA_WHEN (dependent) TLA(fill)(team, x, 0, TLA_P(nan)());
    }
    tla_barrier();
}

// Here the factor's work holds tla_qr_pivoted_work_size(n) elements.
TLA_INLINE void TLA(team_qr_pivoted)(tla_team team, TLA(qr) f, TLA_SPACE int *order, tla_matrix a) {
    TLA_SHAPES(TLA_IS(a, m, n) && TLA_IS(f.a, m, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &order, &a}})) TLA(qr_pivoted)(team, f, order, a);
    tla_barrier();
}

// These two need no work. x may be b.
TLA_INLINE void TLA(team_qr_apply)(tla_team team, TLA(qr) f, tla_matrix b, tla_matrix x, int transposed) {
    TLA_SHAPES(TLA_IS(f.a, m, n) && TLA_IS(b, m, k) && TLA_IS(x, m, k));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &b, &x}})) TLA(qr_multiply)(team, f, transposed != 0, b, x);
    tla_barrier();
}

TLA_INLINE void TLA(team_qr_q)(tla_team team, TLA(qr) f, tla_matrix q) {
    TLA_SHAPES(TLA_IS(f.a, m, n) && TLA_IS_TALL(q, m, k));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &q}})) TLA(qr_q)(team, f, q);
    tla_barrier();
}

#include "gradients.h"
