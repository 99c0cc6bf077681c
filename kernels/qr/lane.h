// One-thread QR and least squares in the team's order, for n <= TLA_LONGEST_LANE and k <= TLA_QR_PANEL.
//
//   1. Balance the columns of A and of B.
//   2. Factor a panel, one reflector at a time.
//   3. Apply its reflectors as one block to the columns on its right, and to B.
//   4. Scale R back; or solve RX = B, and scale X back.

#include "lane_dependence.h"
#include "reflector.h"

// The kernels for the smallest problems are built for one shape, with TLA_M rows, and keep them in registers.
#if defined(TLA_M) || defined(TLA_UNROLL_LANES)
#define TLA_UNROLL_SHAPED TLA_UNROLL_SMALL
#else
#define TLA_UNROLL_SHAPED
#endif

#define TLA_REFLECTED_COLS 12  // columns that products reflect together

// x'c for one row, or c'x if `mirrored`, a constant. Reals need only one of them.
TLA_INLINE tla_vector TLA_V(add_term)(tla_vector x, tla_vector c, const bool mirrored, tla_vector sum) {
    return TLA_IS_REAL || mirrored ? TLA_V(inner_fma)(c, x, sum) : TLA_V(inner_fma)(x, c, sum);
}

// Adds a tile's products of x with `count` neighbouring columns of a to their sums.
TLA_INLINE void TLA_V(sum_tile_lanes)(TLA_V(run) x, TLA_V(run) a, int depth, const int count, const bool mirrored,
                                      tla_vector *sums) {
    tla_vector of_tile[TLA_QR_PANEL] = {0};
    TLA_UNROLL_SHAPED
    for (int row = 0; row < depth; row++) {
        TLA_UNROLL
        for (int i = 0; i < TLA_QR_PANEL; i++)
            if (i < count)
                of_tile[i] = TLA_V(add_term)(x.first[row * x.step], a.first[row * a.step + i], mirrored, of_tile[i]);
    }
    TLA_UNROLL
    for (int i = 0; i < TLA_QR_PANEL; i++)
        if (i < count) sums[i] = tla_vadd(sums[i], of_tile[i]);
}

// For lanes in memory, the loop makes constants of the count and of `mirrored`.
TLA_LANE_FUNCTION void TLA_V(add_tile_lanes)(const tla_vector *x, int x_step, const tla_vector *a, int a_step,
                                             int depth, int count, bool mirrored, tla_vector *sums) {
    const TLA_V(run) column = {x, x_step}, columns = {a, a_step};
    if (!TLA_LANES_IN_MEMORY) TLA_V(sum_tile_lanes)(column, columns, depth, count, mirrored, sums);
    TLA_UNROLL
    for (int known = 1; known <= TLA_QR_PANEL; known++) {
        if (!TLA_LANES_IN_MEMORY || known != count) continue;
        if (TLA_IS_REAL || mirrored)
            TLA_V(sum_tile_lanes)(column, columns, depth, known, true, sums);
        else
            TLA_V(sum_tile_lanes)(column, columns, depth, known, false, sums);
    }
}

// x'A over some rows, for a column x and at most TLA_QR_PANEL neighbouring columns of a; or A'x, if `mirrored`.
TLA_INLINE void TLA_V(inner_sums)(TLA_V(run) column, TLA_V(run) a, tla_range rows, int count, bool mirrored,
                                  tla_vector *sums) {
    tla_vector totals[TLA_QR_PANEL];
    TLA_UNROLL_SHAPED
    for (int i = 0; i < count; i++) sums[i] = tla_splat(0);
    const int carried = TLA_V(has_span)(0, rows.to) ? count : 0;
    for (int i = 0; i < carried; i++) totals[i] = tla_splat(0);
    TLA_UNROLL_SHAPED
    for (int tile = 0; tile < rows.to; tile += TLA_SUM_TILE) {
        if (TLA_V(ends_span)(0, tile))
            for (int i = 0; i < carried; i++) sums[i] = TLA_V(carry)(sums[i], totals + i);
        const int top = tla_max(tile, rows.from), depth = tla_min(tile + TLA_SUM_TILE, rows.to) - top;
        TLA_V(add_tile_lanes)(column.first + top * column.step, column.step, a.first + top * a.step, a.step, depth,
                              count, mirrored, sums);
    }
    for (int i = 0; i < carried; i++) sums[i] = tla_vadd(sums[i], totals[i]);
}

// x'A.
TLA_INLINE void TLA_V(column_sums)(TLA_V(run) x, TLA_V(run) a, tla_range rows, int count, tla_vector *sums) {
    TLA_V(inner_sums)(x, a, rows, count, false, sums);
}

// Balances the columns of a dense matrix, and keeps their largest magnitudes. Returns whether any has changed.
TLA_LANE_FUNCTION bool TLA_V(balance_lanes)(int rows, int cols, tla_vector *a, tla_reals *largest) {
    tla_mask changed = tla_splat_int(0);
    TLA_UNROLL_SHAPED
    for (int col = 0; col < cols; col++) {
        tla_reals most = tla_rsplat(0);
        TLA_UNROLL_SHAPED
        for (int i = 0; i < rows; i++) most = TLA_V(outweigh)(most, a[i * cols + col]);
        largest[col] = most;
        changed |= TLA_V(balancing)(most).down != tla_rsplat(1);
    }
    if (!TLA_V(any)(changed)) return false;
    TLA_UNROLL_SHAPED
    for (int col = 0; col < cols; col++) {
        const tla_reals factor = TLA_V(balancing)(largest[col]).down;
        TLA_UNROLL_SHAPED
        for (int i = 0; i < rows; i++) a[i * cols + col] = tla_vscaled(factor, a[i * cols + col]);
    }
    return true;
}

// Makes v below `head`, and reflects the next `count` - 1 columns in the same pass. `sums` are their products with x.
TLA_INLINE void TLA_V(reflect_row_lanes)(int rows, int pitch, tla_vector *head, const int count, TLA_V(reflector) h,
                                         const tla_vector *sums) {
    tla_vector weights[TLA_QR_PANEL] = {0};
    TLA_UNROLL
    for (int col = 1; col < TLA_QR_PANEL; col++) {
        if (col >= count) continue;
        weights[col] = TLA_V(column_weight)(h.tau, h.ratio, head[col], sums[col]);
        head[col] = tla_vsub(head[col], weights[col]);
    }
    TLA_UNROLL_SHAPED
    for (int i = 1; i < rows; i++) {
        tla_vector *row = head + i * pitch;
        const tla_vector v = *row = tla_vmul(*row, h.ratio);
        TLA_UNROLL
        for (int col = 1; col < TLA_QR_PANEL; col++)
            if (col < count) row[col] = tla_vfnma(v, weights[col], row[col]);
    }
}

// Reflects the columns [j, end) of the m x n matrix a, to clear column j below its diagonal. Returns tau.
TLA_INLINE tla_vector TLA_V(reflect_lanes)(int m, int n, tla_vector *a, int j, int end) {
    const TLA_V(run) column = {a + j, n};
    const tla_range below = {j + 1, m};
    tla_vector *head = a + (j * n + j), sums[TLA_QR_PANEL];
    TLA_V(column_sums)(column, column, below, end - j, sums);
    const tla_mask unsafe = TLA_V(needs_scaling)(*head, TLA_V(real_part)(sums[0]));
    TLA_V(scaling) scaling = {tla_rsplat(1), tla_rsplat(1)};
    tla_mask matters = tla_splat_int(j + 1) < m;
    if (j + 1 < m && TLA_V(any)(unsafe)) {
        tla_bits largest = TLA_V(splat_bits)(0);
        TLA_UNROLL_SHAPED
        for (int i = j + 1; i < m; i++) largest = TLA_V(larger)(largest, TLA_V(magnitude)(a[i * n + j]));
        matters = largest != 0;
        const TLA_V(scaling) needed = TLA_V(column_scaling)(*head, largest, m - j);
        scaling.down = tla_rselect(unsafe, needed.down, scaling.down);
        scaling.up = tla_rselect(unsafe, needed.up, scaling.up);
        TLA_UNROLL_SHAPED
        for (int i = j + 1; i < m; i++) a[i * n + j] = tla_vscaled(scaling.down, a[i * n + j]);
        TLA_V(column_sums)(column, column, below, end - j, sums);
    }
    const TLA_V(reflector) h = TLA_V(reflector_for)(*head, matters, scaling, TLA_V(real_part)(sums[0]));
    *head = TLA_V(from_real)(h.beta);
    if (TLA_LANES_IN_MEMORY) {  // the loop makes the count a constant
        TLA_UNROLL
        for (int count = 1; count <= TLA_QR_PANEL; count++)
            if (count == end - j) TLA_V(reflect_row_lanes)(m - j, n, head, count, h, sums);
    } else {
        TLA_V(reflect_row_lanes)(m - j, n, head, end - j, h, sums);
    }
    return h.tau;
}

// A panel's reflectors, in the columns [first, first + count) of the m x n matrix a.
typedef struct {
    int m, n, first, count;
    tla_vector *a;
    const tla_vector *tau;
    tla_vector *gram;  // V'V, which the first column that they are applied to finds
} TLA_V(lane_block);

// Puts the unit triangle of V in place of the panel's part of R, which `kept` gets; or puts that back.
TLA_INLINE void TLA_V(expose_lanes)(TLA_V(lane_block) h, bool back, tla_vector *kept) {
    TLA_UNROLL_SHAPED
    for (int i = 0; i < h.count; i++) {
        TLA_UNROLL_SHAPED
        for (int j = i; j < h.count; j++) {
            tla_vector *entry = h.a + ((h.first + i) * h.n + h.first + j);
            if (!back) kept[i * h.count + j] = *entry;
            *entry = back ? kept[i * h.count + j] : TLA_V(from_real)(tla_rsplat(i == j ? 1 : 0));
        }
    }
}

// Applies the block, or its adjoint, to a column whose entries are `step` apart, as far as its row `end`. factor.h
// explains y.
TLA_INLINE void TLA_V(apply_lanes)(TLA_V(lane_block) h, bool adjoint, bool with_gram, tla_vector *column, int step,
                                   int end) {
    const TLA_V(run) v = {h.a + h.first, h.n}, rows_of_v = {v.first + h.first * h.n, 1};
    const tla_range rows = {h.first, h.m};
    tla_vector y[TLA_QR_PANEL];
    TLA_V(inner_sums)(TLA_MAKE(TLA_V(run)){column, step}, v, rows, h.count, true, y);
    TLA_UNROLL_SHAPED
    for (int done = 0; done < h.count; done++) {
        const int i = adjoint ? done : h.count - 1 - done;
        // Found this late, V'V takes no registers beyond one row if there is one column.
        if (with_gram) TLA_V(column_sums)(TLA_MAKE(TLA_V(run)){v.first + i, h.n}, v, rows, i, h.gram + i * h.count);
        TLA_UNROLL_SHAPED
        for (int before = 0; before < done; before++) {
            const int j = adjoint ? before : h.count - 1 - before;
            const tla_vector overlap = h.gram[adjoint ? i * h.count + j : j * h.count + i];
            y[i] = tla_vfnma(adjoint ? overlap : tla_vconj(overlap), y[j], y[i]);
        }
        y[i] = tla_vmul(adjoint ? tla_vconj(h.tau[i]) : h.tau[i], y[i]);
    }
    TLA_V(subtract_dots)(column + h.first * step, step, end - h.first, rows_of_v, h.n, TLA_MAKE(TLA_V(run)){y, 1},
                         h.count, 0);
}

// V'C, with a row of `cols` entries for each reflector, for rows that hold no span.
TLA_INLINE void TLA_V(block_sums_lanes)(TLA_V(lane_block) h, const tla_vector *c, int step, int cols,
                                        tla_vector *sums) {
    tla_vector negated[TLA_QR_PANEL * TLA_REFLECTED_COLS];
    for (int top = h.first, end = 0; top < h.m; top = end) {
        end = tla_min(top - top % TLA_SUM_TILE + TLA_SUM_TILE, h.m);
        for (int i = 0; i < h.count * cols; i++) negated[i] = tla_splat(0);
        const TLA_V(grid) v = {h.a + (top * h.n + h.first), 1, h.n}, tile = {c + top * step, step, 1};
        TLA_V(subtract_inner_products)(negated, cols, h.count, cols, &v, &tile, end - top);
        for (int i = 0; i < h.count * cols; i++)
            sums[i] = tla_vsub(top == h.first ? tla_splat(0) : sums[i], negated[i]);
    }
}

// The block's adjoint, applied to whole columns by products, a strip at a time.
TLA_LANE_FUNCTION void TLA_V(apply_to_strips)(TLA_V(lane_block) h, tla_vector *c, int step, int cols) {
    tla_vector y[TLA_QR_PANEL * TLA_REFLECTED_COLS];
    TLA_V(block_sums_lanes)(h, h.a + h.first, h.n, h.count, h.gram);
    for (int breadth = 0; cols > 0; cols -= breadth, c += breadth) {
        breadth = tla_min(cols, TLA_REFLECTED_COLS);
        TLA_V(block_sums_lanes)(h, c, step, breadth, y);
        for (int i = 0; i < h.count; i++) {
            TLA_V(subtract_formed_dots)(y + i * breadth, 1, breadth, TLA_MAKE(TLA_V(run)){y, breadth}, 1,
                                        TLA_MAKE(TLA_V(run)){h.gram + i * h.count, 1}, i, 0, TLA_COMMUTED);
            for (int col = 0; col < breadth; col++)
                y[i * breadth + col] = tla_vmul(tla_vconj(h.tau[i]), y[i * breadth + col]);
        }
        const TLA_V(grid) v = {h.a + h.first * (h.n + 1), h.n, 1}, weights = {y, breadth, 1};
        TLA_V(subtract_products)(c + h.first * step, step, h.m - h.first, breadth, &v, &weights, h.count);
    }
}

// Steps 2 and 3, for the m x n matrix a and the m x k matrix b. Of Q'B it finishes only the top n rows.
TLA_LANE_FUNCTION void TLA_V(factor_lanes)(int m, int n, int k, tla_vector *a, tla_vector *tau, tla_vector *b) {
    tla_vector kept[TLA_QR_PANEL * TLA_QR_PANEL], gram[TLA_QR_PANEL * TLA_QR_PANEL];
    TLA_UNROLL_SHAPED
    for (int first = 0; first < tla_min(m, n); first += TLA_QR_PANEL) {
        const int done = tla_min(first + TLA_QR_PANEL, tla_min(m, n)), right = n - done;
        const TLA_V(lane_block) h = {m, n, first, done - first, a, tau + first, gram};
        TLA_UNROLL_SHAPED
        for (int j = first; j < done; j++) tau[j] = TLA_V(reflect_lanes)(m, n, a, j, done);
        if (right + k == 0) continue;
        TLA_V(expose_lanes)(h, false, kept);
        const int in_strips = TLA_LANES_IN_MEMORY && right > 2 && !TLA_V(has_span)(0, m) ? right : 0;
        if (in_strips) TLA_V(apply_to_strips)(h, a + done, n, right);
        TLA_UNROLL_SHAPED
        for (int col = in_strips; col < right + k; col++) {  // a's columns on the right, and then b's
            const bool in_a = col < right;
            TLA_V(apply_lanes)(h, true, col == 0, in_a ? a + (done + col) : b + (col - right), in_a ? n : k,
                               right ? m : n);
        }
        TLA_V(expose_lanes)(h, true, kept);
    }
}

// Scales R back, and returns the info.
TLA_LANE_FUNCTION tla_mask TLA_V(restore_lanes)(int m, int n, tla_vector *a, const tla_reals *largest) {
    tla_mask info = tla_splat_int(0);
    TLA_UNROLL_SHAPED
    for (int j = 0; j < n; j++) {
        const TLA_V(scaling) scaling = TLA_V(balancing)(largest[j]);
        tla_mask kept = tla_splat_int(0) == 0;
        TLA_UNROLL_SHAPED
        for (int i = 0; i < tla_min(j + 1, m); i++) {
            kept &= (scaling.down == tla_rsplat(1)) | TLA_V(survives)(a[i * n + j], largest[j], scaling);
            a[i * n + j] = tla_vscaled(scaling.up, a[i * n + j]);
        }
        info = TLA_V(first_failure)(info, j < m ? kept & TLA_V(is_divisor)(a[j * n + j]) : kept, j);
    }
    return info;
}

// Overwrites the m x n matrix a with its factor, and returns the info.
TLA_INLINE tla_mask TLA_V(qr_lanes)(int m, int n, tla_vector *a, tla_vector *tau) {
    tla_reals largest[TLA_LONGEST_LANE];
    const bool changed = TLA_V(balance_lanes)(m, n, a, largest);
    TLA_V(factor_lanes)(m, n, 0, a, tau, 0);
    return changed || m < n ? TLA_V(restore_lanes)(m, n, a, largest) : TLA_V(first_bad_divisor)(n, a);
}

// The factor is the triple (qr, tau, info), and qr may be a.
TLA_INLINE void TLA_V(lane_qr)(int m, int n, const tla_vector *a, tla_vector *qr, tla_vector *tau, tla_mask *info) {
    TLA_V(copy_entries)(m * n, a, qr);
    *info = TLA_V(qr_lanes)(m, n, qr, tau);
}

// Overwrites the m x n matrix a and the m x k matrix b, and leaves X at the top of b. Returns the info.
TLA_INLINE tla_mask TLA_V(least_squares_lanes)(int m, int n, int k, tla_vector *a, tla_vector *b) {
    tla_vector tau[TLA_LONGEST_LANE];
    tla_reals of_a[TLA_LONGEST_LANE], of_b[TLA_QR_PANEL];
    const bool a_changed = TLA_V(balance_lanes)(m, n, a, of_a), b_changed = TLA_V(balance_lanes)(m, k, b, of_b);
    TLA_V(factor_lanes)(m, n, k, a, tau, b);
    const tla_mask info = TLA_V(first_dependent_lanes)(m, n, a);
    TLA_V(solve_lanes)(n, k, a, TLA_UPPER, 0, info != 0, b, b);
    if (!a_changed && !b_changed) return info;
    TLA_UNROLL_SHAPED
    for (int i = 0; i < n * k; i++) {
        const tla_vector x = tla_vscaled(TLA_V(balancing)(of_a[i / k]).down, b[i]);
        b[i] = tla_select(info != 0, b[i], tla_vscaled(TLA_V(balancing)(of_b[i % k]).up, x));
    }
    return info;
}

#include "lane_q.h"

#include "lane_gradients.h"
#include "lane_pivoted.h"
