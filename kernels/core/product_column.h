// The product with a single column. It is bound by memory, so it reads A in place; each lane keeps one row's chain.

#define TLA_COLUMN_GROUPS (TLA_CHAINS > 1 ? 2 : 1)

// Adds terms [from, to) to the chains of TLA_COLUMN_GROUPS vectors of rows that start at `row`.
TLA_INLINE void TLA_ROUTE(column_terms)(const tla_operand *a, const TLA_B(operand) * b, tla_real sign, int row,
                                        int from, int to, tla_vector *sums) {
    const tla_long step = TLA_B(row_step)(b);
    for (int k = from; k < to; k += TLA_WIDTH) {
        TLA_UNROLL
        for (int g = 0; g < TLA_COLUMN_GROUPS; g++) {
            if (row + g * TLA_WIDTH >= TLA(height)(a)) continue;
            tla_vector columns[TLA_WIDTH];
            if (a->form & TLA_TRANSPOSED)
                TLA(fetch_square)(a, k, row + g * TLA_WIDTH, columns);
            else
                TLA(fetch_columns)(a, row + g * TLA_WIDTH, k, columns);
            TLA_UNROLL
            for (int j = 0; j < TLA_WIDTH; j++)
                if (k + j < to)
                    sums[g] = tla_vfma(columns[j], tla_splat(tla_mul(sign, b->data[(k + j) * step])), sums[g]);
        }
    }
}

TLA_FUNCTION void TLA_ROUTE(product_column)(tla_team team, const TLA_C(matrix) * c, const tla_operand *a,
                                            const TLA_B(operand) * b, int how) {
    const int depth = TLA(breadth)(a), rows = c->rows, height = TLA_COLUMN_GROUPS * TLA_WIDTH;
    const bool separately = (how & TLA_SEPARATELY) != 0;
    const int chunk = a->form & TLA_TRANSPOSED && !separately ? TLA_STREAMS : depth;
    const tla_real sign = (how & TLA_MODE_BITS) == TLA_SUBTRACT ? -1 : 1;
    int from = 0;
    do {
        const int to = from + tla_min(chunk, depth - from);
        const bool resume = (how & TLA_MODE_BITS) != TLA_SET || from > 0;
        for (int row = tla_rank(team) * height; row < rows; row += tla_size(team) * height) {
            tla_vector start[TLA_COLUMN_GROUPS], sums[TLA_COLUMN_GROUPS];
            TLA_UNROLL
            for (int g = 0; g < TLA_COLUMN_GROUPS; g++) {
                const int i = row + g * TLA_WIDTH;
                start[g] = resume && i < rows ? TLA_C(gather)(TLA_C(at)(*c, i, 0), c->stride, rows - i) : tla_splat(0);
                sums[g] = separately ? tla_splat(0) : start[g];
            }
            TLA_ROUTE(column_terms)(a, b, sign, row, from, to, sums);
            TLA_UNROLL
            for (int g = 0; g < TLA_COLUMN_GROUPS; g++) {
                const int i = row + g * TLA_WIDTH;
                const tla_vector sum = separately ? start[g] + sums[g] : sums[g];
                if (i < rows) TLA_C(scatter)(TLA_C(at)(*c, i, 0), c->stride, rows - i, sum);
            }
        }
        from = to;
    } while (from < depth);
}
