// Moves an operand to local memory, a vector or a square of them at a time.

// Writes sign * a to local memory, with its rows `pitch` apart and padded with zeros to whole vectors.
TLA_FUNCTION void TLA(stage)(tla_team team, TLA_LOCAL tla_real *to, tla_long pitch, const tla_operand *from,
                             tla_real sign) {
    const tla_operand a = *from;
    const tla_vector signs = tla_splat(sign);
    (void)team;
    if (a.form & TLA_TRANSPOSED) {
        for (int row = 0; row < a.rows; row += TLA_WIDTH) {
            int col = 0;
            for (; a.direction > 0 && TLA(is_whole)(&a, row, col); col += TLA_WIDTH) {
                tla_vector columns[TLA_WIDTH];
                TLA(load_transposed)(a.data + (row * a.stride + col), a.stride, columns);
                TLA_UNROLL
                for (int j = 0; j < TLA_WIDTH; j++)
                    TLA_L(store)(to + ((col + j) * pitch + row), tla_vmul(signs, columns[j]));
            }
            for (; col < a.cols; col += TLA_WIDTH) {
                tla_vector columns[TLA_WIDTH] = {0};
                const bool above = a.form & TLA_LOWER && col >= a.diagonal + row + TLA_WIDTH;
                if (!above) TLA(fetch_columns)(&a, row, col, columns);
                TLA_UNROLL
                for (int j = 0; j < TLA_WIDTH; j++)
                    if (col + j < a.cols) TLA_L(store)(to + ((col + j) * pitch + row), tla_vmul(signs, columns[j]));
            }
        }
    } else if (TLA(is_dense)(&a) && a.direction > 0) {
        for (int row = 0; row < a.rows; row++) {
            const TLA_SPACE tla_real *source = a.data + row * a.stride;
            TLA_LOCAL tla_real *target = to + row * pitch;
            int col = 0;
            for (; col + TLA_WIDTH <= a.cols; col += TLA_WIDTH)
                TLA_L(store)(target + col, tla_vmul(signs, tla_load(source + col)));
            if (col < a.cols)
                TLA_L(store)(target + col, tla_vmul(signs, tla_load_lanes(source + col, 0, a.cols - col)));
        }
    } else {
        for (int row = 0; row < a.rows; row++)
            for (int col = 0; col < a.cols; col += TLA_WIDTH)
                TLA_L(store)(to + (row * pitch + col), tla_vmul(signs, TLA(fetch)(&a, row, col)));
    }
}
