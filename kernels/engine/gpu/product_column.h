// The GPU's product with a single column. It is bound by memory, so it reads A in place; each work-item keeps one
// row's chain.

// Adds `count` terms, at most TLA_COLUMN_TERMS, whose loads wait for memory together.
TLA_INLINE tla_entry TLA_ROUTE(column_terms)(const TLA_SPACE tla_entry *a, tla_long a_step, const TLA_B(operand) *b,
                                             int first, int count, tla_real sign, tla_entry sum) {
    const tla_long b_step = TLA_B(row_step)(b);
    tla_entry left[TLA_COLUMN_TERMS], right[TLA_COLUMN_TERMS];
    TLA_UNROLL
    for (int k = 0; k < TLA_COLUMN_TERMS; k++, a += a_step) {
        left[k] = k < count ? *a : 0;
        right[k] = k < count ? b->data[(first + k) * b_step] : 0;
    }
    TLA_UNROLL
    for (int k = 0; k < TLA_COLUMN_TERMS; k++)
        if (k < count) sum = tla_fma(left[k], tla_scaled(sign, right[k]), sum);
    return sum;
}

TLA_FUNCTION void TLA_ROUTE(product_column)(tla_team team, const TLA_C(matrix) *given_c, const tla_operand *given_a,
                                            const TLA_B(operand) *given_b, int how) {
    const TLA_C(matrix) c = TLA_C(view_from)(given_c);
    const tla_operand a = *given_a;
    const TLA_B(operand) b = *given_b;
    const tla_real sign = (how & TLA_MODE_BITS) == TLA_SUBTRACT ? -1 : 1;
    const bool resume = (how & TLA_MODE_BITS) != TLA_SET;
    const int depth = TLA(breadth)(&a), whole = TLA(is_dense)(&a) ? depth - depth % TLA_COLUMN_TERMS : 0;
    const tla_long step = TLA(term_step)(&a);
    for (int row = team.rank; row < c.rows; row += team.size) {
        const TLA_SPACE tla_entry *line = a.data + row * TLA(row_step)(&a);
        tla_entry sum = resume ? *TLA_C(at)(c, row, 0) : 0;
        TLA_ROLLED
        for (int k = 0; k < whole; k += TLA_COLUMN_TERMS)
            sum = TLA_ROUTE(column_terms)(line + k * step, step, &b, k, TLA_COLUMN_TERMS, sign, sum);
        if (!TLA(is_dense)(&a)) {
            for (int k = 0; k < depth; k++)
                sum = tla_fma(TLA(fetch_entry)(&a, row, k), tla_scaled(sign, b.data[k * TLA_B(row_step)(&b)]), sum);
        } else if (whole < depth) {
            sum = TLA_ROUTE(column_terms)(line + whole * step, step, &b, whole, depth - whole, sign, sum);
        }
        *TLA_C(at)(c, row, 0) = sum;
    }
}
