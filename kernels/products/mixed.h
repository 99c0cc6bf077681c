// The public product for a route that mixes address spaces. It is team_matmul in all else.

TLA_INLINE void TLA_ROUTE(team_matmul)(tla_team team, tla_matrix a, TLA_B(matrix) b, TLA_C(matrix) c, int how) {
    TLA_SHAPES((how & TLA_TRANSPOSE_A ? TLA_IS(a, n, m) : TLA_IS(a, m, n)) &&
               (how & TLA_TRANSPOSE_B ? TLA_IS(b, k, n) : TLA_IS(b, n, k)) && TLA_IS(c, m, k));
    const int a_form = how & TLA_TRANSPOSE_A ? TLA_TRANSPOSED : 0, b_form = how & TLA_TRANSPOSE_B ? TLA_TRANSPOSED : 0;
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&a, &b, &c}}))
        TLA_ROUTE(deep_product)(team, c, tla_formed(a, a_form), TLA_B(formed)(b, b_form), how & TLA_MODE_BITS);
    tla_barrier();
}
