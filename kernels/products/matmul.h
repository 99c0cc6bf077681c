// The public product, which is instantiated for each choice of its operands' address spaces.

// `how` is a tla_mode, plus TLA_TRANSPOSE_A, TLA_ADJOINT_B and the like. C must not overlap A or B.
TLA_INLINE void TLA_ROUTE(team_matmul)(tla_team team, tla_matrix a, TLA_B(matrix) b, TLA_C(matrix) c, int how) {
    TLA_SHAPES((how & TLA_TRANSPOSE_A ? TLA_IS(a, n, m) : TLA_IS(a, m, n)) &&
               (how & TLA_TRANSPOSE_B ? TLA_IS(b, k, n) : TLA_IS(b, n, k)) && TLA_IS(c, m, k));
    const int a_form = (how & TLA_TRANSPOSE_A ? TLA_TRANSPOSED : 0) | TLA_P(conjugation)(how, TLA_CONJUGATE_A);
    const int b_form = (how & TLA_TRANSPOSE_B ? TLA_TRANSPOSED : 0) | TLA_P(conjugation)(how, TLA_CONJUGATE_B);
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&a, &b, &c}}))
        TLA_ROUTE(deep_product)(team, c, tla_formed(a, a_form), TLA_B(formed)(b, b_form), how & TLA_MODE_BITS);
    tla_barrier();
}
