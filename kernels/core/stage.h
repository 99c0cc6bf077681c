// Moves operands to local memory and back.

// One work-item's share of a dense operand. Its loads go in batches, so that they wait for memory together.
TLA_INLINE void TLA(stage_scalars)(tla_spread s, TLA_LOCAL tla_real *to, int pitch, const tla_operand *a,
                                   tla_real sign) {
    const int down = a->form & TLA_TRANSPOSED ? 1 : pitch, across = a->form & TLA_TRANSPOSED ? pitch : 1;
    const tla_long step = s.row_step * a->stride;
    for (int col = s.col; col < a->cols; col += s.col_step) {
        const TLA_SPACE tla_real *source = a->data + (s.row * a->stride + (tla_long)col * a->direction);
        for (int row = s.row; row < a->rows; row += TLA_IN_FLIGHT * s.row_step) {
            tla_real x[TLA_IN_FLIGHT];
            TLA_UNROLL
            for (int i = 0; i < TLA_IN_FLIGHT; i++, source += step) x[i] = row + i * s.row_step < a->rows ? *source : 0;
            TLA_UNROLL
            for (int i = 0; i < TLA_IN_FLIGHT; i++)
                if (row + i * s.row_step < a->rows)
                    to[(row + i * s.row_step) * down + col * across] = tla_mul(sign, x[i]);
        }
    }
}

// Writes sign * a to local memory, with its rows `pitch` apart and padded with zeros to whole vectors. No sync.
TLA_FUNCTION void TLA(stage)(tla_team team, TLA_LOCAL tla_real *to, tla_long pitch, const tla_operand *from,
                             tla_real sign) {
    const tla_operand a = *from;
    const tla_vector signs = tla_splat(sign);
    const tla_spread s = tla_spread_over(team, a.cols, TLA_WIDTH);
    if (TLA_COOPERATIVE && TLA(is_dense)(&a)) {
        TLA(stage_scalars)(s, to, (int)pitch, &a, sign);
    } else if (a.form & TLA_TRANSPOSED) {
        for (int row = s.row * TLA_WIDTH; row < a.rows; row += s.row_step * TLA_WIDTH)
            for (int col = s.col; col < a.cols; col += s.col_step) {
                tla_vector columns[TLA_WIDTH] = {0};
                const bool above = a.form & TLA_LOWER && col >= a.diagonal + row + TLA_WIDTH;
                if (!above) TLA(fetch_columns)(&a, row, col, columns);
                TLA_UNROLL
                for (int j = 0; j < TLA_WIDTH; j++)
                    if (col + j < a.cols) TLA_L(store)(to + ((col + j) * pitch + row), tla_vmul(signs, columns[j]));
            }
    } else if (!TLA_COOPERATIVE && TLA(is_dense)(&a) && a.direction > 0) {
        for (int row = s.row; row < a.rows; row += s.row_step) {
            const TLA_SPACE tla_real *source = a.data + row * a.stride;
            TLA_LOCAL tla_real *target = to + row * pitch;
            int col = s.col;
            for (; col + TLA_WIDTH <= a.cols; col += s.col_step)
                TLA_L(store)(target + col, tla_vmul(signs, tla_load(source + col)));
            if (col < a.cols)
                TLA_L(store)(target + col, tla_vmul(signs, tla_load_lanes(source + col, 0, a.cols - col)));
        }
    } else {
        for (int row = s.row; row < a.rows; row += s.row_step)
            for (int col = s.col; col < a.cols; col += s.col_step)
                TLA_L(store)(to + (row * pitch + col), tla_vmul(signs, TLA(fetch)(&a, row, col)));
    }
}

// The reverse of staging a transposed matrix, or its lower triangle (`form` is 0 or TLA_LOWER). It syncs.
TLA_FUNCTION void TLA(unstage)(tla_team team, const TLA_LOCAL tla_real *from, tla_long pitch, tla_matrix to, int form) {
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
