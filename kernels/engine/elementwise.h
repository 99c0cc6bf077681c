// Entry-by-entry work that the routines share. Each profile's engine supplies one more:
//
//   fill(team, m, form, value)  sets the entries of a form's triangle, or all of them; TLA_UNIT spares the diagonal

// Copies unless the work is in place, and syncs either way.
TLA_INLINE void TLA(bring)(tla_team team, tla_matrix from, tla_matrix to) {
    TLA(copy)(team, from, TLA(rows_of)(to, 0, from.data == to.data ? 0 : to.rows));
}

TLA_FUNCTION void TLA(accumulate)(tla_team team, tla_matrix from, tla_matrix to) {
    const tla_spread s = tla_spread_over(team, to.cols, 1);
    for (int row = s.row; row < to.rows; row += s.row_step)
        for (int col = s.col; col < to.cols; col += s.col_step) *tla_at(to, row, col) += *tla_at(from, row, col);
    tla_sync();
}

// B = alpha A + beta B, where a beta of 0 does not read B. A's columns are `step` apart, and without data it is all
// ones.
TLA_INLINE void TLA(combine_entries)(tla_team team, tla_real alpha, tla_matrix a, tla_long step, tla_real beta,
                                     tla_matrix b) {
    const tla_spread s = tla_spread_over(team, b.cols, 1);
    const int in_vectors = TLA_WIDTH > 1 && step == 1 && tla_size(team) == 1 ? b.cols - b.cols % TLA_WIDTH : 0;
    for (int row = s.row; row < b.rows; row += s.row_step) {
        TLA_SPACE tla_entry *to = tla_at(b, row, 0);
        for (int col = 0; col < in_vectors; col += TLA_WIDTH) {
            const tla_vector x = a.data ? tla_load(tla_at(a, row, col)) : TLA_V(one)();
            const tla_reals scale = tla_rsplat(alpha);
            tla_store(to + col, beta == 0
                                    ? tla_vscaled(scale, x)
                                    : TLA_V(add_scaled)(scale, x, tla_vscaled(tla_rsplat(beta), tla_load(to + col))));
        }
        TLA_ROLLED
        for (int col = in_vectors + s.col; col < b.cols; col += s.col_step) {
            const tla_entry x = a.data ? tla_at(a, row, 0)[col * step] : TLA_P(one)();
            to[col] = beta == 0 ? tla_scaled(alpha, x) : TLA_P(add_scaled)(alpha, x, tla_scaled(beta, to[col]));
        }
    }
    tla_sync();
}

// A += scale * diag(d), where d is a column; without one, A += scale * I.
TLA_FUNCTION void TLA(diag_add)(tla_team team, tla_matrix a, tla_real scale, tla_matrix d) {
    for (int i = tla_rank(team); i < tla_min(a.rows, a.cols); i += tla_size(team))
        *tla_at(a, i, i) = TLA_P(add_scaled)(scale, d.data ? *tla_at(d, i, 0) : TLA_P(one)(), *tla_at(a, i, i));
    tla_sync();
}

// The first column, from 1, whose diagonal entry is no divisor (or, if asked, not positive); 0 if there is none.
TLA_FUNCTION int TLA(first_bad_diagonal)(tla_team team, tla_matrix a, bool positive) {
    TLA_P(candidate) bad = {0, 0};
    for (int i = tla_rank(team); i < a.cols; i += tla_size(team)) {
        const tla_entry x = *tla_at(a, i, i);
        if (!bad.key && !(positive ? TLA_P(is_positive)(TLA_P(real_part)(x)) : TLA_P(is_divisor)(x)))
            bad = TLA_MAKE(TLA_P(candidate)){1, i + 1};
    }
    return TLA_P(team_best)(team, bad).index;
}

TLA_INLINE void TLA(report)(tla_team team, TLA_SPACE int *info, int value) {
    if (tla_rank(team) == 0) *info = value;
    tla_sync();
}

// The size of a column's largest entry, for one work-item.
TLA_INLINE tla_real TLA(largest_in_column)(tla_matrix m, int col) {
    tla_real largest = 0;
    for (int row = 0; row < m.rows; row++) largest = TLA_P(outweigh)(largest, *tla_at(m, row, col));
    return largest;
}

// The product of the diagonal, for one work-item.
TLA_INLINE TLA_P(long_product) TLA(diagonal_product)(tla_matrix a) {
    TLA_P(long_product) product = TLA_P(empty_product)();
    for (int i = 0; i < a.cols; i++) product = TLA_P(times)(product, *tla_at(a, i, i));
    return product;
}

// Apart from its barrier, so that PoCL does not keep its variables on the stack for each work-item.
TLA_INLINE void TLA(spell_own_share)(tla_team team, tla_operand from, tla_matrix to) {
    const bool transposed = (from.form & TLA_TRANSPOSED) != 0;
    const tla_spread s = tla_spread_over(team, to.cols, TLA_WIDTH);
    const int down = s.row_step * TLA_WIDTH;
    for (int top = s.row * TLA_WIDTH; top < to.rows; top += TLA_IN_FLIGHT * down)
        for (int col = s.col; col < to.cols; col += s.col_step) {
            tla_vector squares[TLA_IN_FLIGHT][TLA_WIDTH];
            TLA_UNROLL
            for (int k = 0, row = top; k < TLA_IN_FLIGHT; k++, row += down) {
                TLA(fetch_square)(&from, transposed ? col : row, transposed ? row : col, squares[k]);
                if (transposed) TLA_V(transpose)(squares[k]);
            }
            TLA_UNROLL
            for (int k = 0, row = top; k < TLA_IN_FLIGHT; k++, row += down) {
                TLA_UNROLL
                for (int i = 0; i < TLA_WIDTH; i++)
                    if (row + i < to.rows) tla_store_lanes(tla_at(to, row + i, col), 0, to.cols - col, squares[k][i]);
            }
        }
}

// Writes an operand out as a product would read it. `to` does not overlap it, and gets zeros where it is larger.
TLA_FUNCTION void TLA(spell_out)(tla_team team, tla_operand from, tla_matrix to) {
    TLA(spell_own_share)(team, from, to);
    tla_sync();
}

// With TLA_SET, copies an operand as a product would read it, and with TLA_ADD adds that times `factor`. `how` may
// confine `to` to a triangle, whose diagonal TLA_UNIT spares. No sync.
TLA_FUNCTION void TLA(deposit)(tla_team team, tla_operand from, tla_real factor, tla_matrix to, int how) {
    const bool transposed = (from.form & TLA_TRANSPOSED) != 0, adds = (how & TLA_MODE_BITS) == TLA_ADD;
    const tla_spread s = tla_spread_over(team, to.cols, TLA_WIDTH);
    for (int row = s.row * TLA_WIDTH; row < to.rows; row += s.row_step * TLA_WIDTH) {
        const int first = tla_range_of(how, row, to.cols).from,
                  end = tla_range_of(how, row + TLA_WIDTH - 1, to.cols).to;
        for (int col = first / TLA_WIDTH * TLA_WIDTH + s.col; col < end; col += s.col_step) {
            tla_vector square[TLA_WIDTH];
            TLA(fetch_square)(&from, transposed ? col : row, transposed ? row : col, square);
            if (transposed) TLA_V(transpose)(square);
            TLA_UNROLL
            for (int i = 0; i < TLA_WIDTH; i++) {
                if (row + i >= to.rows) continue;
                const tla_range own = tla_range_of(how, row + i, to.cols);
                TLA_SPACE tla_entry *entries = tla_at(to, row + i, col);
                if (adds)
                    square[i] = TLA_V(add_scaled)(tla_rsplat(factor), square[i],
                                                  tla_load_lanes(entries, own.from - col, own.to - col));
                tla_store_lanes(entries, own.from - col, own.to - col, square[i]);
            }
        }
    }
}

// Some columns of a square matrix from the diagonal down, and where their mirror image lies.
TLA_INLINE tla_matrix TLA(trapezoid)(tla_matrix m, tla_range cols) {
    return tla_block(m, cols.from, cols.from, m.rows - cols.from, cols.to - cols.from);
}
TLA_INLINE tla_matrix TLA(mirrored_trapezoid)(tla_matrix m, tla_range cols) {
    return tla_block(m, cols.from, cols.from, cols.to - cols.from, m.cols - cols.from);
}

// Adds a symmetric matrix's trapezoid of these columns, times `factor`, to both of its places in `to`. No sync.
TLA_INLINE void TLA(add_symmetric)(tla_team team, tla_matrix trapezoid, tla_real factor, tla_matrix to,
                                   tla_range cols) {
    TLA(deposit)(team, tla_plain(trapezoid), factor, TLA(trapezoid)(to, cols), TLA_ADD | TLA_LOWER);
    TLA(deposit)(team, tla_formed(trapezoid, TLA_ADJOINT), factor, TLA(mirrored_trapezoid)(to, cols),
                 TLA_ADD | TLA_UPPER | TLA_UNIT);
}

// Apart from its barrier, as spell_own_share is.
TLA_INLINE void TLA(scale_own_share)(tla_team team, tla_matrix m, const TLA_SPACE tla_real *factors) {
    const tla_spread s = tla_spread_over(team, m.cols, TLA_WIDTH);
    for (int top = s.row; top < m.rows; top += TLA_IN_FLIGHT * s.row_step)
        for (int col = s.col; col < m.cols; col += s.col_step) {
            tla_vector x[TLA_IN_FLIGHT];
            TLA_UNROLL
            for (int i = 0, row = top; i < TLA_IN_FLIGHT; i++, row += s.row_step)
                x[i] = tla_load_lanes(tla_at(m, row, col), 0, row < m.rows ? m.cols - col : 0);
            const tla_reals factor = TLA_R(load_lanes)(factors + col, 0, m.cols - col);
            TLA_UNROLL
            for (int i = 0, row = top; i < TLA_IN_FLIGHT; i++, row += s.row_step)
                if (row < m.rows) tla_store_lanes(tla_at(m, row, col), 0, m.cols - col, tla_vscaled(factor, x[i]));
        }
}

// Multiplies each column by its factor.
TLA_FUNCTION void TLA(scale_columns)(tla_team team, tla_matrix m, const TLA_SPACE tla_real *factors) {
    TLA(scale_own_share)(team, m, factors);
    tla_sync();
}

// Takes the next rows x cols entries of some scratch.
TLA_INLINE tla_matrix TLA(carve)(TLA_SPACE tla_entry **work, int rows, int cols) {
    const tla_matrix m = TLA(view)(*work, rows, cols);
    *work += (tla_long)rows * cols;
    return m;
}

// The same for reals, each of which takes an entry's place.
TLA_INLINE tla_real_matrix TLA(carve_reals)(TLA_SPACE tla_entry **work, int rows, int cols) {
    return TLA_R(view)((TLA_SPACE tla_real *)TLA(carve)(work, rows, cols).data, rows, cols);
}

// The reverse of staging a transposed matrix, or its lower triangle (`form` is 0 or TLA_LOWER). It syncs.
TLA_FUNCTION void TLA(unstage)(tla_team team, const TLA_LOCAL tla_entry *from, tla_long pitch, tla_matrix to,
                               int form) {
    const tla_spread s = tla_spread_over(team, to.cols, TLA_WIDTH);
    for (int row = s.row * TLA_WIDTH; row < to.rows; row += s.row_step * TLA_WIDTH) {
        const int end = tla_range_of(form, row, to.cols).to;
        for (int col = s.col; col < end; col += s.col_step) {
            tla_vector square[TLA_WIDTH];
            TLA_UNROLL
            for (int j = 0; j < TLA_WIDTH; j++)
                square[j] = TLA_L(load)(from + (tla_min(col + j, to.cols - 1) * pitch + row));
            TLA_V(transpose)(square);
            if (row + TLA_WIDTH <= to.rows && col + TLA_WIDTH <= end) {
                TLA_UNROLL
                for (int i = 0; i < TLA_WIDTH; i++) tla_store(tla_at(to, row + i, col), square[i]);
            } else {
                TLA_UNROLL
                for (int i = 0; i < TLA_WIDTH; i++)
                    if (row + i < to.rows)
                        tla_store_lanes(tla_at(to, row + i, col), 0, tla_range_of(form, row + i, to.cols).to - col,
                                        square[i]);
            }
        }
    }
    tla_sync();
}
