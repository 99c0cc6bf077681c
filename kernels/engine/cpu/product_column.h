// The CPU's product with a single column. It is bound by memory, so it reads A in place; a lane keeps one row's chain.

// Adds `count` terms, which fill whole squares of a dense A from `corner` on, to TLA_COLUMN_VECTORS of sums. The solves
// pass constants for the two flags. `ahead` is how many bytes further A is read next.
TLA_INLINE void TLA_ROUTE(column_squares)(const TLA_SPACE tla_entry *corner, const tla_operand *a,
                                          const TLA_B(operand) *b, int from, int count, size_t ahead,
                                          const bool transposed, const bool subtract, tla_vector *sums) {
    const bool backwards = a->direction < 0;
    const tla_long b_step = TLA_B(row_step)(b), stride = a->stride;
    const tla_long down = TLA_WIDTH * (transposed ? a->direction : stride),
                   across = TLA_WIDTH * (transposed ? stride : a->direction);
    if (backwards) corner -= TLA_WIDTH - 1;
    TLA_UNROLL
    for (int g = 0; g < TLA_COLUMN_VECTORS; g++)
        if (transposed && backwards) sums[g] = TLA_V(reverse)(sums[g]);  // which is cheaper than reversing A
    for (tla_long term = from * b_step; count > 0; count -= TLA_WIDTH, corner += across, term += TLA_WIDTH * b_step) {
        tla_vector factors[TLA_WIDTH];
        TLA_UNROLL
        for (int j = 0; j < TLA_WIDTH; j++) factors[j] = tla_splat(b->data[term + j * b_step]);
        TLA_UNROLL
        for (int g = 0; g < TLA_COLUMN_VECTORS; g++) {
            tla_vector square[TLA_WIDTH];
            TLA(load_square)(corner + g * down, stride, 1, square);
            TLA_UNROLL
            for (int j = 0; j < TLA_WIDTH; j++)
                if (g == 0 || !transposed) TLA_PREFETCH_FAR((size_t)(corner + g * down + j * stride) + ahead);
            if (!transposed) TLA_V(transpose)(square);
            if (!transposed && backwards) {
                TLA_UNROLL
                for (int j = 0; j < TLA_WIDTH; j++)
                    sums[g] = tla_vfma(subtract ? -square[TLA_WIDTH - 1 - j] : square[TLA_WIDTH - 1 - j], factors[j],
                                       sums[g]);
            } else {
                TLA_UNROLL
                for (int j = 0; j < TLA_WIDTH; j++)
                    sums[g] = tla_vfma(subtract ? -square[j] : square[j], factors[j], sums[g]);
            }
        }
    }
    TLA_UNROLL
    for (int g = 0; g < TLA_COLUMN_VECTORS; g++)
        if (transposed && backwards) sums[g] = TLA_V(reverse)(sums[g]);
}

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

// The whole squares of a dense A: its first `rows` rows, and `count` terms from `from` on.
TLA_INLINE void TLA_ROUTE(column_block)(TLA_C(matrix) c, tla_operand a, TLA_B(operand) b, int rows, int from, int count,
                                        size_t ahead, const bool transposed, const bool subtract) {
    const tla_long row_step = transposed ? a.direction : a.stride, term_step = transposed ? a.stride : a.direction;
    for (int row = 0; row < rows; row += TLA_COLUMN_VECTORS * TLA_WIDTH) {
        tla_vector sums[TLA_COLUMN_VECTORS];
        TLA_UNROLL
        for (int g = 0; g < TLA_COLUMN_VECTORS; g++)
            sums[g] = TLA_C(gather)(TLA_C(at)(c, row + g * TLA_WIDTH, 0), c.stride, TLA_WIDTH);
        TLA_ROUTE(column_squares)(a.data + (row * row_step + from * term_step), &a, &b, from, count, ahead, transposed,
                                  subtract, sums);
        TLA_UNROLL
        for (int g = 0; g < TLA_COLUMN_VECTORS; g++)
            TLA_C(scatter)(TLA_C(at)(c, row + g * TLA_WIDTH, 0), c.stride, TLA_WIDTH, sums[g]);
    }
}

TLA_FUNCTION void TLA_ROUTE(product_column)(tla_team team, const TLA_C(matrix) *c, const tla_operand *a,
                                            const TLA_B(operand) *b, int how) {
    const int depth = TLA(breadth)(a), group = TLA_COLUMN_VECTORS * TLA_WIDTH;
    const int grouped = TLA(is_dense)(a) ? c->rows - c->rows % group : 0;
    const bool transposed = (a->form & TLA_TRANSPOSED) != 0, subtract = (how & TLA_MODE_BITS) == TLA_SUBTRACT;
    const int chunk = transposed ? TLA_STREAMS : depth;
    const size_t ahead = tla_distance_ahead(team, (transposed ? chunk : group) * a->stride * (int)sizeof(tla_entry));
    for (int row = 0; row < c->rows && (how & TLA_MODE_BITS) == TLA_SET; row++) *TLA_C(at)(*c, row, 0) = 0;
    for (int from = 0; from < depth; from += chunk) {
        const int to = tla_min(from + chunk, depth), count = (to - from) / TLA_WIDTH * TLA_WIDTH;
        if (!subtract)
            TLA_ROUTE(column_block)(*c, *a, *b, grouped, from, count, ahead, transposed, false);
        else if (transposed)
            TLA_ROUTE(column_block)(*c, *a, *b, grouped, from, count, ahead, true, true);
        else
            TLA_ROUTE(column_block)(*c, *a, *b, grouped, from, count, ahead, false, true);
        for (int row = from + count < to ? 0 : grouped; row < c->rows; row += TLA_WIDTH)
            TLA_ROUTE(column_terms)(c, a, b, subtract ? -1 : 1, row, row < grouped ? from + count : from, to);
    }
}
