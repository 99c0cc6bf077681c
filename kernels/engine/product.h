// The engine's entry: the matrix product, where nearly all of a large factorisation's arithmetic is.

#if TLA_COOPERATIVE
#include "gpu/product.h"
#include "gpu/product_column.h"
#else
#include "cpu/product.h"
#include "cpu/product_column.h"
#endif

// C = AB, C += AB or C -= AB, as `how` says; it may also confine C to a triangle. Each entry of C is one fma chain
// that takes its terms in order. C must not overlap A or B.
TLA_INLINE void TLA_ROUTE(product)(tla_team team, TLA_C(matrix) c, tla_operand a, TLA_B(operand) b, int how) {
    if (c.cols == 1 && TLA_B(is_dense)(&b) && !(how & (TLA_TRIANGLE_BITS | TLA_COMMUTED)))
        TLA_ROUTE(product_column)(team, &c, &a, &b, how);
    else
        TLA_ROUTE(product_tiles)(team, &c, &a, &b, how);
    tla_sync();
}

// A product that stays accurate however many terms it has, in the order of spans.h. It needs no scratch: block by
// block, C itself receives each chain, while tallies keep the sums.

// The columns of a block that has `count` tallies. It is near to square, unless C is narrow or flat.
TLA_INLINE int TLA_ROUTE(tallied_cols)(int count, int rows, int cols) {
    int breadth = TLA_WIDTH;
    while (breadth < cols && 2 * breadth / TLA_WIDTH * tla_min(2 * breadth, rows) <= count) breadth *= 2;
    return tla_min(breadth, cols);
}

// Moves a block of C, or its triangle, into the tallies' totals.
TLA_INLINE void TLA_ROUTE(open_tallies)(tla_team team, TLA_P(tallies) *tallies, TLA_C(matrix) c, int form, int mode) {
    const tla_spread s = tla_spread_over(team, c.cols, TLA_WIDTH);
    for (int row = s.row, i = 0; row < c.rows; row += s.row_step) {
        const tla_range own = tla_range_of(form, row, mode == TLA_SET ? 0 : c.cols);
        for (int col = s.col; col < c.cols; col += s.col_step, i++) {
            tallies->at[i].span = tla_splat(0);
            tallies->at[i].total = TLA_C(load_lanes)(TLA_C(at)(c, row, col), own.from - col, own.to - col);
        }
    }
    tla_sync();
}

// Adds the chain that the block holds. If that ends a span, the block gets the totals.
TLA_INLINE void TLA_ROUTE(tally_chain)(tla_team team, TLA_P(tallies) *tallies, TLA_C(matrix) c, int form, int mode,
                                       bool ends_span) {
    const tla_spread s = tla_spread_over(team, c.cols, TLA_WIDTH);
    for (int row = s.row, i = 0; row < c.rows; row += s.row_step) {
        const tla_range own = tla_range_of(form, row, c.cols);
        for (int col = s.col; col < c.cols; col += s.col_step, i++) {
            const tla_vector span =
                tla_vadd(tallies->at[i].span, TLA_C(load_lanes)(TLA_C(at)(c, row, col), own.from - col, own.to - col));
            tallies->at[i].span = ends_span ? tla_splat(0) : span;
            if (!ends_span) continue;
            tallies->at[i].total = tla_vadd(tallies->at[i].total, mode == TLA_SUBTRACT ? tla_vneg(span) : span);
            TLA_C(store_lanes)(TLA_C(at)(c, row, col), own.from - col, own.to - col, tallies->at[i].total);
        }
    }
    tla_sync();
}

// It takes its operands by value, so that those of a short product can stay in registers.
TLA_FUNCTION void TLA_ROUTE(product_spans)(tla_team team, TLA_C(matrix) c, tla_operand a, TLA_B(operand) b, int how,
                                           int span) {
    if (c.rows == 0 || c.cols == 0) return;
    TLA_P(tallies) tallies;
    const int count = TLA_P(take_tallies)(&team, &tallies), depth = TLA(breadth)(&a), mode = how & TLA_MODE_BITS;
    const int triangle = how & TLA_TRIANGLE_BITS;
    const int breadth = TLA_ROUTE(tallied_cols)(count * tla_size(team), triangle ? TLA_MAX_N : c.rows, c.cols);
    const tla_spread s = tla_spread_over(team, breadth, TLA_WIDTH);
    // A triangle's blocks are square, so that the diagonal crosses only their corners.
    const int height = triangle ? breadth : count / tla_ceil_div(breadth, s.col_step) * s.row_step;
    for (int row = 0, rows = 0; row < c.rows; row += rows) {
        rows = tla_min(height, c.rows - row);
        for (int col = 0, cols = 0; col < c.cols; col += cols) {
            cols = tla_min(breadth, c.cols - col);
            if ((triangle & TLA_LOWER && col > row) || (triangle & TLA_UPPER && col < row)) continue;
            const TLA_C(matrix) block = TLA_C(strided_view)(c.data + (row * c.stride + col), rows, cols, c.stride);
            const int form = row == col ? triangle : 0;
            TLA_ROUTE(open_tallies)(team, &tallies, block, form, mode);
            for (int done = 0; done < depth;) {
                const int terms = tla_min(TLA_CHAIN_TERMS, depth - done);
                TLA_ROUTE(product)(team, block, tla_part(a, row, done, rows, terms),
                                   TLA_B(part)(b, done, col, terms, cols), TLA_SET | form | (how & TLA_COMMUTED));
                done += terms;
                TLA_ROUTE(tally_chain)(team, &tallies, block, form, mode, done == depth || done % span == 0);
            }
        }
    }
}

// As `product`, in spans of this many terms, or with 0 as one chain.
TLA_INLINE void TLA_ROUTE(product_in_spans)(tla_team team, TLA_C(matrix) c, tla_operand a, TLA_B(operand) b, int how,
                                            int span) {
    if (span)
        TLA_ROUTE(product_spans)(team, c, a, b, how, span);
    else
        TLA_ROUTE(product)(team, c, a, b, how);
}

// As `product`, for terms whose number has no limit. The caller holds no local memory.
TLA_INLINE void TLA_ROUTE(deep_product)(tla_team team, TLA_C(matrix) c, tla_operand a, TLA_B(operand) b, int how) {
    TLA_ROUTE(product_in_spans)(team, c, a, b, how, tla_span_terms(TLA(breadth)(&a)));
}
