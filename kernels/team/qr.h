// A = QR by Householder's reflectors, and least squares.

typedef struct {
    tla_matrix a;              // m x n: R, and the reflectors below its diagonal
    TLA_SPACE tla_real *tau;   // n
    TLA_SPACE tla_real *work;  // qr_work_size(m, max(n, k))
    TLA_SPACE int *info;
} TLA(qr);

// A panel in local memory has whole vectors for rows, or an odd pitch against bank conflicts.
#define TLA_QR_PITCH (TLA_COOPERATIVE ? TLA_QR_PANEL + 1 : TLA_ROW_VECTORS * TLA_WIDTH)

TLA_INLINE bool TLA(panel_fits)(tla_team team, int rows) {
    return rows <= (TLA_P(room)(team) - TLA_REDUCE_ROOM - 128) / (8 * TLA_QR_PITCH + 1) * 8;
}

// Factors the columns [first, last), one panel.
TLA_FUNCTION void TLA(qr_leaf)(tla_team team, TLA(qr) f, int first, int last) {
    const tla_matrix a = tla_block(f.a, first, first, f.a.rows - first, last - first);
    if (!TLA_IN_GLOBAL || !TLA(panel_fits)(team, a.rows)) {
        TLA(factor_panel)(team, (TLA(qr_panel)){a, first, f.work}, f.tau + first);
        return;
    }
    TLA_LOCAL tla_real *tau = TLA_P(take)(&team, TLA_QR_PANEL);
    TLA_LOCAL tla_real *partials = TLA_P(take)(&team, TLA(qr_tiles)(first, a.rows) * a.cols);
    const TLA_L(matrix) held =
        TLA_L(strided_view)(TLA_P(take)(&team, a.rows * TLA_QR_PITCH), a.rows, a.cols, TLA_QR_PITCH);
    TLA_TO_LOCAL(copy)(team, a, held);
    TLA_L(factor_panel)(team, (TLA_L(qr_panel)){held, first, partials}, tau);
    for (int j = tla_rank(team); j < a.cols; j += tla_size(team)) f.tau[first + j] = tau[j];
    TLA_FROM_LOCAL(copy)(team, held, a);
}

#define TLA_QR_VECTORS (TLA_TILE_VECTORS == 4 && !TLA_COOPERATIVE ? 3 : 1)

TLA_INLINE tla_vector TLA(strip_load)(tla_matrix c, int row, int g, const int vectors) {
    if (g + 1 < vectors) return tla_load(tla_at(c, row, g * TLA_WIDTH));
    return tla_load_lanes(tla_at(c, row, g * TLA_WIDTH), 0, c.cols - g * TLA_WIDTH);
}

// Q' for one panel and a strip of `vectors` vectors, a constant.
TLA_INLINE void TLA(reflect_strip)(const TLA_LOCAL tla_real *v, const TLA_LOCAL tla_real *gram, int count, int first,
                                   tla_matrix c, const int vectors) {
    tla_vector y[TLA_QR_PANEL][TLA_QR_VECTORS], totals[TLA_QR_PANEL][TLA_QR_VECTORS];
    for (int row = 0; row < c.rows;) {
        const int top = row, end = TLA(tile_end)(first, row, c.rows);
        TLA_UNROLL
        for (int i = 0; i < TLA_QR_PANEL; i++) {
            TLA_UNROLL
            for (int g = 0; g < vectors; g++) y[i][g] = tla_splat(0);
        }
        for (; row < end; row++) {
            TLA_UNROLL
            for (int i = 0; i < TLA_QR_PANEL; i++) {
                TLA_UNROLL
                for (int g = 0; g < vectors; g++)
                    y[i][g] = tla_vfma(tla_splat(v[(tla_long)row * TLA_QR_PITCH + i]), TLA(strip_load)(c, row, g, vectors), y[i][g]);
            }
        }
        TLA_UNROLL
        for (int i = 0; i < TLA_QR_PANEL; i++) {
            TLA_UNROLL
            for (int g = 0; g < vectors; g++) {
                if (top > 0) y[i][g] += totals[i][g];
                totals[i][g] = y[i][g];
            }
        }
    }
    TLA_UNROLL
    for (int i = 0; i < TLA_QR_PANEL; i++) {
        TLA_UNROLL
        for (int g = 0; g < vectors; g++) {
            TLA_UNROLL
            for (int j = 0; j < TLA_QR_PANEL; j++)
                if (j < i) y[i][g] = tla_vfma(-tla_splat(gram[i * TLA_QR_PITCH + j]), y[j][g], y[i][g]);
            y[i][g] = i < count ? tla_vmul(tla_splat(gram[i * TLA_QR_PITCH + i]), y[i][g]) : tla_splat(0);
        }
    }
    for (int row = 0; row < c.rows; row++) {
        tla_vector x[TLA_QR_VECTORS];
        TLA_UNROLL
        for (int g = 0; g < vectors; g++) x[g] = TLA(strip_load)(c, row, g, vectors);
        TLA_UNROLL
        for (int i = 0; i < TLA_QR_PANEL; i++) {
            TLA_UNROLL
            for (int g = 0; g < vectors; g++) x[g] = tla_vfma(-tla_splat(v[(tla_long)row * TLA_QR_PITCH + i]), y[i][g], x[g]);
        }
        TLA_UNROLL
        for (int g = 0; g < vectors; g++)
            if (g + 1 < vectors) tla_store(tla_at(c, row, g * TLA_WIDTH), x[g]);
            else tla_store_lanes(tla_at(c, row, g * TLA_WIDTH), 0, c.cols - g * TLA_WIDTH, x[g]);
    }
}

TLA_FUNCTION void TLA(reflect_panel)(tla_team team, tla_operand v, const TLA_SPACE tla_real *tau, int first, tla_matrix c) {
    TLA_LOCAL tla_real *gram = TLA_P(take)(&team, TLA_QR_PANEL * TLA_QR_PITCH);
    TLA_LOCAL tla_real *held = TLA_P(take)(&team, c.rows * TLA_QR_PITCH);
    for (int row = tla_rank(team); row < c.rows; row += tla_size(team)) {
        const tla_range lanes = tla_range_of(TLA_LOWER | TLA_UNIT, row, v.cols);
        TLA_UNROLL
        for (int col = 0; col < TLA_QR_PANEL; col += TLA_WIDTH) {
            const tla_vector x = row < TLA_QR_PANEL ? TLA(fetch)(&v, row, col) : tla_load_lanes(v.data + row * v.stride + col, 0, v.cols - col);
            TLA_L(store)(held + (row * TLA_QR_PITCH + col), row < v.cols ? x : tla_select(tla_lanes() + col < lanes.to, x, tla_splat(0)));
        }
    }
    tla_sync();
    for (int col = tla_rank(team) * TLA_WIDTH; col < TLA_QR_PANEL; col += tla_size(team) * TLA_WIDTH) {
        for (int row = 0; row < c.rows;) {
            const int top = row, end = TLA(tile_end)(first, row, c.rows);
            tla_vector sums[TLA_QR_PANEL] = {0};
            for (; row < end; row++) {
                const TLA_LOCAL tla_real *entries = held + (tla_long)row * TLA_QR_PITCH;
                TLA_UNROLL
                for (int i = 1; i < TLA_QR_PANEL; i++) sums[i] = tla_vfma(tla_splat(entries[i]), TLA_L(load)(entries + col), sums[i]);
            }
            TLA_UNROLL
            for (int i = 1; i < TLA_QR_PANEL; i++) {
                TLA_LOCAL tla_real *total = gram + (i * TLA_QR_PITCH + col);
                TLA_L(store)(total, top > 0 ? TLA_L(load)(total) + sums[i] : sums[i]);
            }
        }
        for (int i = col; i < tla_min(col + TLA_WIDTH, v.cols); i++) gram[i * TLA_QR_PITCH + i] = tau[i];
    }
    tla_sync();
    const int breadth = TLA_QR_VECTORS * TLA_WIDTH;
    for (int col = tla_rank(team) * breadth; col < c.cols; col += tla_size(team) * breadth) {
        const tla_matrix strip = TLA(columns_of)(c, col, tla_min(col + breadth, c.cols));
        if (TLA_QR_VECTORS == 1 || strip.cols <= TLA_WIDTH)
            TLA(reflect_strip)(held, gram, v.cols, first, strip, 1);
        else if (strip.cols <= 2 * TLA_WIDTH)
            TLA(reflect_strip)(held, gram, v.cols, first, strip, 2);
        else
            TLA(reflect_strip)(held, gram, v.cols, first, strip, TLA_QR_VECTORS);
    }
    tla_sync();
}

// Applies the reflectors [first, last) as one block.
TLA_FUNCTION void TLA(qr_update)(tla_team team, TLA(qr) f, int first, int last, tla_matrix target) {
    if (target.cols == 0) return;
    const int rows = f.a.rows - first;
    const tla_operand v = tla_formed(tla_block(f.a, first, first, rows, last - first), TLA_LOWER | TLA_UNIT);
    const tla_matrix c = TLA(rows_of)(target, first, f.a.rows);
    if (last - first <= TLA_QR_PANEL && TLA(panel_fits)(team, rows))
        TLA(reflect_panel)(team, v, f.tau + first, first, c);
    else
        TLA(reflect)(team, v, f.tau + first, true, first, c);
}

#ifndef TLA_QR_AREA
#define TLA_QR_AREA 65536
#endif
// How many reflectors act as one block on what lies right of the TLA_QR_BLOCK columns that hold column j.
TLA_INLINE int TLA(qr_width)(tla_matrix a, int j) {
    const int first = j - j % TLA_QR_BLOCK;
    return (tla_long)(a.rows - first) * (a.cols - first) > TLA_QR_AREA && a.cols - first > TLA_QR_BLOCK ? TLA_QR_BLOCK : TLA_QR_PANEL;
}

// target = Q' target for the reflectors [first, last), where `first` is a multiple of TLA_QR_BLOCK.
TLA_FUNCTION void TLA(qr_apply)(tla_team team, TLA(qr) f, int first, int last, tla_matrix target) {
    for (int j = first, done = 0; j < last; j = done) {
        done = tla_min(j + TLA(qr_width)(f.a, j), last);
        TLA(qr_update)(team, f, j, done, target);
    }
}

// Factors the columns [first, last), which all earlier ones have updated. `first` is a multiple of TLA_QR_BLOCK.
TLA_FUNCTION void TLA(qr_columns)(tla_team team, TLA(qr) f, int first, int last) {
    for (int j = first; j < last; j += TLA_QR_PANEL) {
        const int done = tla_min(j + TLA_QR_PANEL, last), width = TLA(qr_width)(f.a, j);
        const int end = width == TLA_QR_PANEL ? last : tla_min(tla_round_up(done, width), last);
        TLA(qr_leaf)(team, f, j, done);
        if (done < end)
            TLA(qr_update)(team, f, j, done, TLA(columns_of)(f.a, done, end));
        else
            TLA(qr_update)(team, f, done - width, done, TLA(columns_of)(f.a, done, last));
    }
}

TLA_FUNCTION void TLA(qr_factor)(tla_team team, TLA(qr) f, tla_matrix a) {
    TLA(bring)(team, a, f.a);
    TLA(qr_columns)(team, f, 0, f.a.cols);
    TLA(report)(team, f.info, TLA(first_bad_diagonal)(team, f.a, false));
}

// Minimises |AX - B|, and leaves Q'B in b. x may be the top of b.
TLA_FUNCTION void TLA(qr_solve)(tla_team team, TLA(qr) f, tla_matrix b, tla_matrix x) {
    const int n = f.a.cols;
    TLA(qr_apply)(team, f, 0, n, b);
    TLA(solve_triangles)(team, TLA(rows_of)(f.a, 0, n), TLA_UPPER, 0, *f.info != 0, TLA(rows_of)(b, 0, n), x);
}

// Solves A'AX = B as R'RX = B.
TLA_FUNCTION void TLA(qr_gram_solve)(tla_team team, TLA(qr) f, tla_matrix b, tla_matrix x) {
    const tla_matrix r = TLA(rows_of)(f.a, 0, f.a.cols);
    TLA(solve_triangles)(team, r, TLA_UPPER | TLA_TRANSPOSED, TLA_UPPER, *f.info != 0, b, x);
}
