// The public sums and copies. matmul.h has the plain product. A product's output must not overlap its inputs.

// G = U'V, or U'WV with weights, as an ordered sum over rows. A negative index in the list of rows is padding, and adds
// zeros. One past the end makes G NaN.

// All zero means every row once, unweighted, into a fresh G.
typedef struct {
    const TLA_SPACE tla_entry *weights;  // one for each row of U, or null
    const TLA_SPACE int *rows;           // the rows to add, in this order, or null for all
    int count;                           // of `rows`
    int accumulate;                      // not 0: continue from the G given
} TLA(block_sum_options);

TLA_INLINE tla_operand TLA(sum_left)(tla_matrix u, TLA(block_sum_options) options) {
    tla_operand left = TLA(picked)(tla_formed(u, TLA_ADJOINT), options.rows, options.count);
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

TLA_INLINE void TLA(team_block_sum)(tla_team team, tla_matrix u, tla_matrix v, tla_matrix g,
                                    TLA(block_sum_options) options) {
    TLA_SHAPES(TLA_IS(u, m, n) && TLA_IS(v, m, k) && TLA_IS(g, n, k));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&u, &v, &g, &options}})) TLA(block_sum)(team, u, v, g, options);
    tla_barrier();
}

// d is n x 1, or tla_none_f64() for ones.
TLA_INLINE void TLA(team_diag_add)(tla_team team, tla_matrix a, tla_real scale, tla_matrix d) {
    TLA_SHAPES(TLA_IS(a, n, n) && TLA_MAY_BE(d, n, 1));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&a, &d}})) TLA(diag_add)(team, a, scale, d);
    tla_barrier();
}

TLA_INLINE void TLA(team_copy)(tla_team team, tla_matrix from, tla_matrix to) {
    TLA_SHAPES(TLA_IS(from, m, n) && TLA_IS(to, m, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&from, &to}})) TLA(bring)(team, from, to);
    tla_barrier();
}

// One copy serves all of a kernel's calls.
TLA_FUNCTION void TLA(combine_views)(tla_team team, tla_real alpha, tla_matrix a, tla_real beta, tla_matrix b) {
    TLA(combine_entries)(team, alpha, a, 1, beta, b);
}

// B = alpha A + beta B. a may be b, or tla_none_f64() for ones.
TLA_INLINE void TLA(team_combine)(tla_team team, tla_real alpha, tla_matrix a, tla_real beta, tla_matrix b) {
    TLA_SHAPES(TLA_IS(b, m, n) && TLA_MAY_BE(a, m, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&a, &b}})) TLA(combine_views)(team, alpha, a, beta, b);
    tla_barrier();
}

// `to` has the shape of from's transpose, and does not overlap it.
TLA_INLINE void TLA(team_transpose)(tla_team team, tla_matrix from, tla_matrix to) {
    TLA_SHAPES(TLA_IS(from, m, n) && TLA_IS(to, n, m));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&from, &to}}))
        TLA(spell_out)(team, tla_formed(from, TLA_TRANSPOSED), to);
    tla_barrier();
}

#if TLA_IN_GLOBAL

TLA_INLINE void TLA(team_copy_to_local)(tla_team team, tla_matrix from, TLA_L(matrix) to) {
    TLA_SHAPES(TLA_IS(from, m, n) && TLA_IS(to, m, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&to}})) TLA_TO_LOCAL(copy)(team, from, to);
    tla_barrier();
}

TLA_INLINE void TLA(team_copy_from_local)(tla_team team, TLA_L(matrix) from, tla_matrix to) {
    TLA_SHAPES(TLA_IS(from, m, n) && TLA_IS(to, m, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&from}})) TLA_FROM_LOCAL(copy)(team, from, to);
    tla_barrier();
}

TLA_INLINE void TLA(team_block_sum_to_local)(tla_team team, tla_matrix u, tla_matrix v, TLA_L(matrix) g,
                                             TLA(block_sum_options) options) {
    TLA_SHAPES(TLA_IS(u, m, n) && TLA_IS(v, m, k) && TLA_IS(g, n, k));
    const int mode = options.accumulate ? TLA_ADD : TLA_SET;
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&g}}))
        TLA_TO_LOCAL(product)(team, g, TLA(sum_left)(u, options), TLA(sum_right)(v, options), mode);
    tla_barrier();
}

#endif
