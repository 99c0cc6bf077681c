// The CPU's product with a single column. It is bound by memory, so it reads A in place; a lane keeps one row's chain.

// Adds `count` terms, which fill whole squares of a dense A from `corner` on. The solves pass constants for the
// two flags. `ahead` is how many bytes further A is read next.
TLA_INLINE tla_vector TLA_ROUTE(column_squares)(const TLA_SPACE tla_real *corner, const tla_operand *a,
                                                const TLA_B(operand) *b, int from, int count, size_t ahead,
                                                const bool transposed, const bool subtract, tla_vector sum) {
    const bool mirrored = transposed && a->direction < 0;  // it is cheaper to reverse the sum than A
    const tla_long b_step = TLA_B(row_step)(b);
    if (mirrored) {
        corner -= TLA_WIDTH - 1;
        sum = TLA_V(reverse)(sum);
    }
    for (tla_long term = from * b_step; count > 0; count -= TLA_WIDTH, corner += TLA_WIDTH * TLA(term_step)(a)) {
        tla_vector square[TLA_WIDTH];
        TLA(load_square)(corner, a->stride, transposed ? 1 : a->direction, square);
        TLA_UNROLL
        for (int j = 0; j < TLA_WIDTH; j++) TLA_PREFETCH_FAR((size_t)(corner + j * a->stride) + ahead);
        if (!transposed) TLA_V(transpose)(square);
        TLA_UNROLL
        for (int j = 0; j < TLA_WIDTH; j++, term += b_step)
            sum = tla_vfma(subtract ? -square[j] : square[j], tla_splat(b->data[term]), sum);
    }
    return mirrored ? TLA_V(reverse)(sum) : sum;
}

// Adds terms [from, to) to the chains of the rows from `row` on.
TLA_INLINE tla_vector TLA_ROUTE(column_terms)(tla_operand a, const TLA_B(operand) *b, tla_real sign, int row, int from,
                                              int to, size_t ahead, tla_vector sum) {
    const bool transposed = (a.form & TLA_TRANSPOSED) != 0;
    const tla_long b_step = TLA_B(row_step)(b);
    int k = from;
    if (TLA(is_dense)(&a) && row + TLA_WIDTH <= TLA(height)(&a)) {
        const TLA_SPACE tla_real *corner = a.data + (row * TLA(row_step)(&a) + from * TLA(term_step)(&a));
        const int count = (to - from) / TLA_WIDTH * TLA_WIDTH;
        if (sign > 0)
            sum = TLA_ROUTE(column_squares)(corner, &a, b, from, count, ahead, transposed, false, sum);
        else if (transposed)
            sum = TLA_ROUTE(column_squares)(corner, &a, b, from, count, ahead, true, true, sum);
        else
            sum = TLA_ROUTE(column_squares)(corner, &a, b, from, count, ahead, false, true, sum);
        k += count;
    }
    for (; k < to; k += TLA_WIDTH) {
        tla_vector square[TLA_WIDTH];
        TLA(fetch_square)(&a, transposed ? k : row, transposed ? row : k, square);
        if (!transposed) TLA_V(transpose)(square);
        TLA_UNROLL
        for (int j = 0; j < TLA_WIDTH; j++)
            if (k + j < to) sum = tla_vfma(square[j], tla_splat(tla_mul(sign, b->data[(k + j) * b_step])), sum);
    }
    return sum;
}

TLA_FUNCTION void TLA_ROUTE(product_column)(tla_team team, const TLA_C(matrix) *c, const tla_operand *a,
                                            const TLA_B(operand) *b, int how) {
    const int depth = TLA(breadth)(a), rows = c->rows;
    const bool transposed = (a->form & TLA_TRANSPOSED) != 0;
    const int chunk = transposed ? tla_min(depth, TLA_STREAMS) : depth;
    const tla_real sign = (how & TLA_MODE_BITS) == TLA_SUBTRACT ? -1 : 1;
    const size_t ahead = tla_distance_ahead(team, (transposed ? chunk : TLA_WIDTH) * a->stride * (int)sizeof(tla_real));
    int from = 0;
    do {
        const int to = from + tla_min(chunk, depth - from);
        const bool resume = (how & TLA_MODE_BITS) != TLA_SET || from > 0;
        for (int row = tla_rank(team) * TLA_WIDTH; row < rows; row += tla_size(team) * TLA_WIDTH) {
            const tla_vector start =
                resume ? TLA_C(gather)(TLA_C(at)(*c, row, 0), c->stride, rows - row) : tla_splat(0);
            const tla_vector sum = TLA_ROUTE(column_terms)(*a, b, sign, row, from, to, ahead, start);
            TLA_C(scatter)(TLA_C(at)(*c, row, 0), c->stride, rows - row, sum);
        }
        from = to;
    } while (from < depth);
}
