// The engine's entry: the matrix product, where nearly all of a large factorisation's arithmetic is.

// C = AB, C += AB or C -= AB, as `how` says; it may also confine C to a triangle. Each entry of C is one fma chain
// that takes its terms in order. C must not overlap A or B.
TLA_INLINE void TLA_ROUTE(product)(tla_team team, TLA_C(matrix) c, tla_operand a, TLA_B(operand) b, int how) {
    if (c.cols == 1 && TLA_B(is_dense)(&b) && !(how & TLA_TRIANGLE_BITS))
        TLA_ROUTE(product_column)(team, &c, &a, &b, how);
    else
        TLA_ROUTE(product_tiles)(team, &c, &a, &b, how);
    tla_sync();
}
