// One-thread C = AB, C += AB or C -= AB, with the team's `how`. After any transposing, A is m x n and B is n x k.

TLA_INLINE void TLA_V(lane_matmul)(int m, int n, int k, const tla_vector *a, const tla_vector *b, tla_vector *c,
                                   int how) {
    const int mode = how & TLA_MODE_BITS;
    TLA_UNROLL_SMALL
    for (int i = 0; i < m; i++) {
        TLA_UNROLL_SMALL
        for (int j = 0; j < k; j++) {
            tla_vector sum = mode == TLA_SET ? tla_splat(0) : c[i * k + j];
            TLA_UNROLL_SMALL
            for (int term = 0; term < n; term++) {
                const tla_vector left = a[how & TLA_TRANSPOSE_A ? term * m + i : i * n + term];
                const tla_vector right = b[how & TLA_TRANSPOSE_B ? j * n + term : term * k + j];
                sum = tla_vfma(mode == TLA_SUBTRACT ? -left : left, right, sum);
            }
            c[i * k + j] = sum;
        }
    }
}
