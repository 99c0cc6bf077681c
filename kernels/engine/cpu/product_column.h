// The CPU's product with a single column. It is bound by memory, so it reads A in place; a lane keeps one row's chain.
// `ahead` is how many bytes further A is read next.

// Adds terms [from, to) to the chains of the TLA_WIDTH rows from `row` on, in an A of any form.
TLA_FUNCTION void TLA_ROUTE(column_terms)(const TLA_C(matrix) *c, const tla_operand *a, const TLA_B(operand) *b,
                                          tla_real sign, int row, int from, int to) {
    const bool transposed = (a->form & TLA_TRANSPOSED) != 0;
    const tla_long b_step = TLA_B(row_step)(b);
    tla_vector sum = TLA_C(gather)(TLA_C(at)(*c, row, 0), c->stride, c->rows - row);
    for (int k = from; k < to; k += TLA_WIDTH) {
        tla_vector square[TLA_WIDTH];
        TLA(fetch_square)(a, transposed ? k : row, transposed ? row : k, square);
        if (!transposed) TLA_V(transpose)(square);
        TLA_UNROLL
        for (int j = 0; j < TLA_WIDTH; j++)
            if (k + j < to) sum = tla_vfma(square[j], tla_splat(tla_scaled(sign, b->data[(k + j) * b_step])), sum);
    }
    TLA_C(scatter)(TLA_C(at)(*c, row, 0), c->stride, c->rows - row, sum);
}

// A dense A that lies by rows goes in squares, which are transposed in registers. This takes the whole ones:
// `count` terms of its first `rows` rows. The last two are constants.
TLA_INLINE void TLA_ROUTE(column_squares)(TLA_C(matrix) c, tla_operand a, TLA_B(operand) b, int rows, int count,
                                          size_t ahead, const bool backwards, const bool subtract) {
    const tla_long b_step = TLA_B(row_step)(&b);
    for (int row = 0; row < rows; row += TLA_COLUMN_VECTORS * TLA_WIDTH) {
        tla_vector sums[TLA_COLUMN_VECTORS];
        TLA_UNROLL
        for (int g = 0; g < TLA_COLUMN_VECTORS; g++)
            sums[g] = TLA_C(gather)(TLA_C(at)(c, row + g * TLA_WIDTH, 0), c.stride, TLA_WIDTH);
        for (int k = 0; k < count; k += TLA_WIDTH) {
            TLA_UNROLL
            for (int g = 0; g < TLA_COLUMN_VECTORS; g++) {
                const TLA_SPACE tla_entry *entries =
                    a.data + ((row + g * TLA_WIDTH) * a.stride + (backwards ? 1 - TLA_WIDTH - k : k));
                tla_vector square[TLA_WIDTH];
                TLA(load_transposed)(entries, a.stride, square);
                TLA_UNROLL
                for (int j = 0; j < TLA_WIDTH; j++) {
                    const tla_vector x = square[backwards ? TLA_WIDTH - 1 - j : j];
                    TLA_PREFETCH_FAR((size_t)(entries + j * a.stride) + ahead);
                    sums[g] = tla_vfma(subtract ? tla_vneg(x) : x, tla_splat(b.data[(k + j) * b_step]), sums[g]);
                }
            }
        }
        TLA_UNROLL
        for (int g = 0; g < TLA_COLUMN_VECTORS; g++)
            TLA_C(scatter)(TLA_C(at)(c, row + g * TLA_WIDTH, 0), c.stride, TLA_WIDTH, sums[g]);
    }
}

// One that lies by columns is added a few of those at a time. This takes a constant number of vectors of C, of which
// only a single one may be cut short.
TLA_INLINE void TLA_ROUTE(column_multiples)(TLA_C(matrix) c, tla_matrix columns, const tla_entry *factors, size_t ahead,
                                            const int vectors) {
    const int lanes = vectors > 1 ? TLA_WIDTH : c.rows;
    tla_vector sums[TLA_CHAINS] = {0};
    TLA_UNROLL
    for (int g = 0; g < TLA_CHAINS; g++)
        if (g < vectors) sums[g] = TLA_C(gather)(TLA_C(at)(c, g * TLA_WIDTH, 0), c.stride, lanes);
    for (int k = 0; k < columns.rows; k++) {
        TLA_UNROLL
        for (int g = 0; g < TLA_CHAINS; g++) {
            if (g >= vectors) continue;
            const TLA_SPACE tla_entry *entries = tla_at(columns, k, g * TLA_WIDTH);
            if (g * TLA_WIDTH % TLA_LINE == 0) TLA_PREFETCH_FAR((size_t)entries + ahead);
            sums[g] = tla_vfma(vectors > 1 ? tla_load(entries) : tla_load_lanes(entries, 0, lanes),
                               tla_splat(factors[k]), sums[g]);
        }
    }
    TLA_UNROLL
    for (int g = 0; g < TLA_CHAINS; g++)
        if (g < vectors) TLA_C(scatter)(TLA_C(at)(c, g * TLA_WIDTH, 0), c.stride, lanes, sums[g]);
}

TLA_INLINE void TLA_ROUTE(add_columns)(TLA_C(matrix) c, const tla_operand *a, const TLA_B(operand) *b, tla_real sign,
                                       size_t ahead) {
    const tla_matrix stored =
        TLA(strided_view)(a->data - (a->direction < 0 ? c.rows - 1 : 0), a->rows, c.rows, a->stride);
    if (a->direction < 0) c = TLA_C(upside_down)(c);  // the rows' order makes no difference
    for (int from = 0; from < stored.rows; from += TLA_STREAMS) {
        const int count = tla_min(TLA_STREAMS, stored.rows - from);
        tla_entry factors[TLA_STREAMS];
        for (int k = 0; k < count; k++) factors[k] = tla_scaled(sign, b->data[(from + k) * TLA_B(row_step)(b)]);
        int row = 0;
        for (; row + TLA_CHAINS * TLA_WIDTH <= c.rows; row += TLA_CHAINS * TLA_WIDTH)
            TLA_ROUTE(column_multiples)(TLA_C(rows_of)(c, row, c.rows), tla_block(stored, from, row, count, 0), factors,
                                        ahead, TLA_CHAINS);
        for (; row < c.rows; row += TLA_WIDTH)
            TLA_ROUTE(column_multiples)(TLA_C(rows_of)(c, row, c.rows), tla_block(stored, from, row, count, 0), factors,
                                        ahead, 1);
    }
}

TLA_FUNCTION void TLA_ROUTE(product_column)(tla_team team, const TLA_C(matrix) *c, const tla_operand *a,
                                            const TLA_B(operand) *b, int how) {
    const int depth = TLA(breadth)(a), group = TLA_COLUMN_VECTORS * TLA_WIDTH;
    const bool transposed = (a->form & TLA_TRANSPOSED) != 0, subtract = (how & TLA_MODE_BITS) == TLA_SUBTRACT;
    const size_t ahead =
        tla_distance_ahead(team, (transposed ? TLA_STREAMS : group) * a->stride * (int)sizeof(tla_entry));
    for (int row = 0; row < c->rows && (how & TLA_MODE_BITS) == TLA_SET; row++) *TLA_C(at)(*c, row, 0) = 0;
    if (transposed && TLA(is_dense)(a)) {
        if (c->rows > 0) TLA_ROUTE(add_columns)(*c, a, b, subtract ? -1 : 1, ahead);
        return;
    }
    const bool in_squares = TLA(is_dense)(a) && (subtract || a->direction > 0);
    const int grouped = in_squares ? c->rows - c->rows % group : 0, count = depth - depth % TLA_WIDTH;
    if (!subtract)
        TLA_ROUTE(column_squares)(*c, *a, *b, grouped, count, ahead, false, false);
    else if (a->direction < 0)
        TLA_ROUTE(column_squares)(*c, *a, *b, grouped, count, ahead, true, true);
    else
        TLA_ROUTE(column_squares)(*c, *a, *b, grouped, count, ahead, false, true);
    for (int row = count < depth ? 0 : grouped; row < c->rows; row += TLA_WIDTH)
        TLA_ROUTE(column_terms)(c, a, b, subtract ? -1 : 1, row, row < grouped ? count : 0, depth);
}
