// A = QR by Householder's reflectors.
//
//   1. Balance A's columns.
//   2. Factor a panel of TLA_QR_PANEL columns.
//   3. Apply its reflectors to the columns on its right, and go on with those. While much is left, they reach only as
//      far as their block of TLA_WHOLE_BLOCK columns, and each finished block is applied to the rest.
//   4. Scale R back.

// Step 2 goes one reflector at a time. For each column, with x below its head:
//
//   1. Sum x's products with itself and with each later column c.
//   2. If x is far from 1, scale it and sum again.
//   3. Find the reflector, whose v is (1, ratio x).
//   4. Each later column loses wv, where w is its column_weight.
//
// The passes down the rows are in cpu.h and gpu.h. They may put a change off until the panel is next read:
//
//   factor_as_bundles(team, a, first, tau)  may do all of this in a way of its own, and tells whether it has
//   gains_by_holding(a)               whether a panel is quicker in local memory
//   start_sweep(&team, a, first)      for a panel that starts at row `first` of its matrix
//   sum_column(team, &s, j)           step 1; it brings the panel up to date, and keeps the sums for step 4
//   scale_column(team, &s, j, factor) multiplies x
//   reflect_panel(team, &s, j, h)     step 4, which also puts beta and v in column j
//   finish_sweep(team, &s)            makes all changes that are left

TLA_INLINE TLA_RP(bits) TLA(largest_below)(tla_team team, tla_matrix a, int j) {
    TLA_P(candidate) largest = {0, 0};
    for (int row = j + 1 + tla_rank(team); row < a.rows; row += tla_size(team))
        largest.key = TLA_P(larger)(largest.key, TLA_P(magnitude)(*tla_at(a, row, j)));
    return TLA_P(team_best)(team, largest).key;
}

TLA_INLINE void TLA(factor_panel)(tla_team team, tla_matrix a, int first, TLA_SPACE tla_entry *tau) {
    TLA(panel_sweep) sweep = TLA(start_sweep)(&team, a, first);
    for (int j = 0; j < a.cols; j++) {
        bool matters = j + 1 < a.rows, may_scale = matters;
        TLA_P(scaling) scaling = {1, 1};
        TLA(column_summary) column;
        for (;;) {  // at most twice
            column = TLA(sum_column)(team, &sweep, j);
            if (!may_scale || !TLA_P(needs_scaling)(column.head, column.squares)) break;
            const TLA_RP(bits) largest = TLA(largest_below)(team, a, j);
            scaling = TLA_P(column_scaling)(column.head, largest, a.rows - j);
            TLA(scale_column)(team, &sweep, j, scaling.down);
            matters = largest != 0;
            may_scale = false;
        }
        const TLA_P(reflector) h = TLA_P(reflector_for)(column.head, matters, scaling, column.squares);
        if (tla_rank(team) == 0) tau[j] = h.tau;
        TLA(reflect_panel)(team, &sweep, j, h);
    }
    TLA(finish_sweep)(team, &sweep);
}

// Steps 1 and 4. The size of a column's largest entry stands for its `balancing`. cpu.h and gpu.h find those:
//
//   find_largest(team, a, largest)          for at most TLA_BALANCED_COLS columns, into local memory
//   bring_measured(team, from, a, largest)  the same, as `bring` makes a of `from`

// Multiplies each column by its balancing, or takes that back.
TLA_FUNCTION void TLA(rescale_columns)(tla_team team, tla_matrix a, const TLA_LOCAL tla_real *largest, bool back) {
    const tla_spread s = tla_spread_over(team, a.cols, 1);
    for (int col = s.col; col < a.cols; col += s.col_step) {
        const TLA_P(scaling) scaling = TLA_P(balancing)(largest[col]);
        const tla_real factor = back ? scaling.up : scaling.down;
        if (factor == 1) continue;
        for (int row = s.row; row < a.rows; row += s.row_step)
            *tla_at(a, row, col) = tla_scaled(factor, *tla_at(a, row, col));
    }
    tla_sync();
}

// The columns that are balanced together, from `first` on.
TLA_INLINE tla_matrix TLA(strip_from)(tla_matrix a, int first) {
    return TLA(columns_of)(a, first, tla_min(first + TLA_BALANCED_COLS, a.cols));
}

TLA_INLINE void TLA(balance_strip)(tla_team team, tla_matrix a, TLA_LOCAL tla_real *largest) {
    TLA(find_largest)(team, a, largest);
    TLA(rescale_columns)(team, a, largest, false);
}

// Brings any number of columns to a, balances them there, and keeps their largest magnitudes.
TLA_FUNCTION void TLA(balance)(tla_team team, tla_matrix from, tla_matrix a, TLA_SPACE tla_real *largest) {
    TLA_LOCAL tla_real *found = TLA_RP(take)(&team, tla_min(a.cols, TLA_BALANCED_COLS));
    for (int first = 0; first < a.cols; first += TLA_BALANCED_COLS) {
        const tla_matrix strip = TLA(strip_from)(a, first);
        TLA(bring_measured)(team, TLA(strip_from)(from, first), strip, found);
        TLA(rescale_columns)(team, strip, found, false);
        for (int col = tla_rank(team); col < strip.cols; col += tla_size(team)) largest[first + col] = found[col];
        tla_sync();
    }
}

// Scales a column of R back, down to its diagonal, for one work-item. Returns whether every entry survives.
TLA_INLINE bool TLA(restore_column)(tla_matrix column, tla_real largest) {
    const TLA_P(scaling) scaling = TLA_P(balancing)(largest);
    bool kept = true;
    if (scaling.down != 1) {
        TLA_ROLLED
        for (int row = 0; row < column.rows; row++) {
            kept &= TLA_P(survives)(*tla_at(column, row, 0), largest, scaling) != 0;
            *tla_at(column, row, 0) = tla_scaled(scaling.up, *tla_at(column, row, 0));
        }
    }
    return kept;
}

// Scales R back. Returns its first column, from 1, that does not survive or whose diagonal entry is no divisor; or 0.
TLA_FUNCTION int TLA(restore_columns)(tla_team team, tla_matrix r, const TLA_SPACE tla_real *largest) {
    TLA_P(candidate) failure = {0, 0};
    for (int j = tla_rank(team); j < r.cols; j += tla_size(team)) {
        const bool kept = TLA(restore_column)(tla_block(r, 0, j, tla_min(j + 1, r.rows), 1), largest[j]);
        const bool sound = kept && (j >= r.rows || TLA_P(is_divisor)(*tla_at(r, j, j)));
        if (!sound && !failure.key) failure = TLA_MAKE(TLA_P(candidate)){1, j + 1};
    }
    return TLA_P(team_best)(team, failure).index;
}

// X = DX, which makes a solution for AD one for A.
TLA_INLINE void TLA(rescale_rows)(tla_team team, tla_matrix x, const TLA_SPACE tla_real *largest) {
    for (int row = tla_rank(team); row < x.rows; row += tla_size(team)) {
        const tla_real factor = TLA_P(balancing)(largest[row]).down;
        if (factor == 1) continue;
        for (int col = 0; col < x.cols; col++) *tla_at(x, row, col) = tla_scaled(factor, *tla_at(x, row, col));
    }
    tla_sync();
}

// Step 3 applies a block of reflectors at once, as C -= VY.
//
// Row i of Y is tau_i v_i'C as C stands after the reflectors before i. That is tau_i (v_i'C - sum_j v_i'v_j y_j), so
// V'C and the Gram matrix V'V give all of Y without touching C, and a tau of zero needs no special care.
//
// C goes a strip of columns at a time, as wide as h.y, through cpu_reflect.h or gpu_reflect.h:
//
//   take_reflectors(&team, &block, cols)   h, with local memory for V, V'V and Y
//   1. project(team, &h, strip, with_gram) Y = V'C, and V'V if asked
//   2. weigh(team, &h, cols)               the true Y from that, by substitution
//   3. deduct(team, &h, strip)             C -= VY

// C starts at the same row of its matrix as V.
TLA_FUNCTION void TLA(reflect)(tla_team team, const TLA(reflector_block) *block, tla_matrix c) {
    if (TLA(breadth)(&block->v) == 0 || c.cols == 0) return;
    const TLA(reflectors) h = TLA(take_reflectors)(&team, block, c.cols);
    for (int col = 0; col < c.cols; col += h.y.cols) {
        const tla_matrix strip = TLA(columns_of)(c, col, tla_min(col + h.y.cols, c.cols));
        TLA(project)(team, &h, strip, col == 0);
        TLA(weigh)(team, &h, strip.cols);
        TLA(deduct)(team, &h, strip);
    }
}

// target = Q target or Q' target, where Q is the product of at most TLA_QR_BLOCK reflectors, the first on the left.
// v holds them in its columns, below an implied unit diagonal, or in its rows, right of it. Either way it holds the v_i
// of I - tau_i v_i v_i' themselves, and not their conjugates.
TLA_INLINE void TLA(apply_reflectors)(tla_team team, tla_matrix v, bool in_rows, const TLA_SPACE tla_entry *tau,
                                      bool adjoint, tla_matrix target) {
    const int form = TLA_UNIT | (in_rows ? TLA_UPPER | TLA_TRANSPOSED : TLA_LOWER);
    const int height = in_rows ? v.cols : v.rows, breadth = in_rows ? v.rows : v.cols;
    const int blocks = TLA_IS_REAL ? 1 : tla_ceil_div(breadth, TLA_WHOLE_BLOCK);
    TLA_ROLLED
    for (int done = 0; done < blocks; done++) {
        const int j = (adjoint ? done : blocks - 1 - done) * TLA_WHOLE_BLOCK;
        const int count = tla_min(breadth - j, TLA_WHOLE_BLOCK);
        const tla_matrix own = tla_block(v, j, j, in_rows ? count : height - j, in_rows ? height - j : count);
        const TLA(reflector_block) block = {tla_formed(own, form), tau + j, 0, adjoint, target.rows - j};
        TLA(reflect)(team, &block, TLA(rows_of)(target, j, target.rows));
    }
}

// The factorisation as a whole.

typedef struct {
    tla_matrix a;               // m x n: R, and the reflectors below its diagonal
    TLA_SPACE tla_entry *tau;   // min(m, n)
    TLA_SPACE tla_entry *work;  // qr_work_size(m, max(n, k))
    TLA_SPACE int *info;
} TLA(qr);

// The work starts with the size of the largest entry in each of A's columns.
TLA_INLINE TLA_SPACE tla_real *TLA(column_sizes)(TLA(qr) f) { return (TLA_SPACE tla_real *)f.work; }

#define TLA_PANEL_PITCH (TLA_ROW_VECTORS * TLA_WIDTH)  // of a panel that is held in local memory

TLA_FUNCTION void TLA(factor_in_place)(tla_team team, tla_matrix a, int first, TLA_SPACE tla_entry *tau) {
    TLA(factor_panel)(team, a, first, tau);
}

// The same for a held panel, whose constant stride saves most of the arithmetic on addresses.
TLA_FUNCTION void TLA(factor_held)(tla_team team, tla_matrix a, int first, TLA_SPACE tla_entry *tau) {
    TLA(factor_panel)(team, TLA(strided_view)(a.data, a.rows, a.cols, TLA_PANEL_PITCH), first, tau);
}

// Factors a panel that starts at row `first`: in local memory if it fits, or else in place.
TLA_FUNCTION void TLA(qr_leaf)(tla_team team, tla_matrix panel, int first, TLA_SPACE tla_entry *tau) {
    if (TLA(factor_as_bundles)(team, panel, first, tau)) return;
    const int pitch = TLA_PANEL_PITCH;
    TLA_LOCAL tla_entry *held_tau = TLA_P(take)(&team, TLA_QR_PANEL);
    const bool fits = TLA_IN_GLOBAL && TLA(gains_by_holding)(panel) &&
                      panel.rows < (TLA_P(capacity)(team) - TLA_SWEEP_SCRATCH - TLA_REDUCE_SCRATCH) / pitch;
    TLA_WHEN (!fits) TLA(factor_in_place)(team, panel, first, tau);
    TLA_WHEN (fits) {
        const TLA_L(matrix) held =
            TLA_L(strided_view)(TLA_P(take)(&team, panel.rows * pitch), panel.rows, panel.cols, pitch);
        const tla_operand source = tla_plain(panel);
        TLA(stage)(team, held.data, pitch, &source);
        tla_sync();
        TLA_L(factor_held)(team, held, first, held_tau);
        for (int j = tla_rank(team); j < held.cols; j += tla_size(team)) tau[j] = held_tau[j];
        TLA_FROM_LOCAL(copy)(team, held, panel);
    }
}

// Applies the reflectors [first, last) as one block, or its adjoint. Only the top `wanted` rows need be finished.
TLA_INLINE void TLA(qr_update)(tla_team team, TLA(qr) f, int first, int last, bool adjoint, tla_matrix target,
                               int wanted) {
    const int m = f.a.rows;
    const tla_operand v = tla_formed(tla_block(f.a, first, first, m - first, last - first), TLA_LOWER | TLA_UNIT);
    const TLA(reflector_block) block = {v, f.tau + first, first, adjoint, wanted - first};
    TLA(reflect)(team, &block, TLA(rows_of)(target, first, m));
}

// How many reflectors are applied as one, beyond the TLA_QR_BLOCK columns that hold column j. A whole block takes more
// arithmetic and fewer passes over the rest of the matrix, which pays once that is too large for a cache.
TLA_INLINE int TLA(qr_width)(tla_matrix a, int j) {
    const int first = j - j % TLA_QR_BLOCK, cols = a.cols - first;
    const bool is_large = (tla_long)(a.rows - first) * cols > TLA_QR_SMALL / (TLA_PARTS * TLA_PARTS);
    return cols > TLA_QR_BLOCK && is_large ? TLA_WHOLE_BLOCK : TLA_QR_PANEL;
}

// The top `wanted` rows of target = Q' target, for the reflectors [first, last), where `first` is a multiple of
// TLA_QR_BLOCK.
TLA_FUNCTION void TLA(qr_apply)(tla_team team, TLA(qr) f, int first, int last, tla_matrix target, int wanted) {
    for (int j = first, done = 0; j < last; j = done) {
        done = tla_min(j + TLA(qr_width)(f.a, j), last);
        TLA(qr_update)(team, f, j, done, true, target, done == last ? wanted : target.rows);
    }
}

// Factors the columns [first, last), which all earlier ones have updated. `first` is a multiple of TLA_QR_BLOCK.
TLA_FUNCTION void TLA(qr_columns)(tla_team team, TLA(qr) f, int first, int last) {
    const int reflected = tla_min(last, f.a.rows);
    TLA_ROLLED
    for (int j = first; j < reflected; j += TLA_QR_PANEL) {
        const int done = tla_min(j + TLA_QR_PANEL, reflected), width = TLA(qr_width)(f.a, j);
        TLA(qr_leaf)(team, tla_block(f.a, j, j, f.a.rows - j, done - j), j, f.tau + j);
        // A panel updates the rest of its block, and a finished block all that follows.
        const bool finished = done % width == 0 || done == reflected;
        const int end = finished ? last : tla_min(tla_round_up(done, width), last);
        TLA(qr_update)(team, f, finished ? j - j % width : j, done, true, TLA(columns_of)(f.a, done, end), f.a.rows);
    }
}

// Sets the info. A factor that serves only one solve may stay `balanced`, and then loses nothing to the range. Its info
// names a dependent column too, and its work holds 3n elements.
TLA_INLINE void TLA(qr_finish)(tla_team team, TLA(qr) f, bool balanced) {
    TLA(report)(team, f.info,
                balanced ? TLA(first_dependent)(team, f.a, f.work + f.a.cols)
                         : TLA(restore_columns)(team, f.a, TLA(column_sizes)(f)));
}

TLA_INLINE void TLA(qr_factor)(tla_team team, TLA(qr) f, tla_matrix a, bool balanced) {
    TLA(balance)(team, a, f.a, TLA(column_sizes)(f));
    TLA(qr_columns)(team, f, 0, f.a.cols);
    TLA(qr_finish)(team, f, balanced);
}
