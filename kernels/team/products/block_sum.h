// G = U'V as an ordered sum over rows. A negative index in the list of rows is padding, and adds zeros. One past the
// end makes G NaN.

// All zero means every row once, unweighted, into a fresh G.
typedef struct {
    const TLA_SPACE tla_real *weights;  // one for each row of U, or null
    const TLA_SPACE int *rows;          // the rows to add, in this order, or null for all
    int count;                          // of `rows`
    int accumulate;                     // not 0: continue from the G given
} TLA(block_sum_options);

TLA_INLINE tla_operand TLA(sum_left)(tla_matrix u, TLA(block_sum_options) options) {
    tla_operand left = TLA(picked)(tla_formed(u, TLA_TRANSPOSED), options.rows, options.count);
    left.weights = options.weights;
    return left;
}

TLA_INLINE tla_operand TLA(sum_right)(tla_matrix v, TLA(block_sum_options) options) {
    return TLA(picked)(tla_plain(v), options.rows, options.count);
}

TLA_FUNCTION void TLA(block_sum)(tla_team team, tla_matrix u, tla_matrix v, tla_matrix g,
                                 TLA(block_sum_options) options) {
    TLA(product)(team, g, TLA(sum_left)(u, options), TLA(sum_right)(v, options),
                 options.accumulate ? TLA_ADD : TLA_SET);
}
