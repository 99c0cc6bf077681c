// The one-thread products.

// The form that TLA_CONJUGATE_A or TLA_CONJUGATE_B stands for, if `how` has that flag.
TLA_INLINE int TLA_V(conjugation)(int how, int flag) { return how & flag ? TLA_CONJUGATED : 0; }

TLA_INLINE tla_vector TLA_V(as_flagged)(int how, int flag, tla_vector x) {
    return TLA_V(conjugation)(how, flag) ? tla_vconj(x) : x;
}

// C = AB, C += AB or C -= AB, with the team's `how`. After any transposing, A is m x n and B is n x k.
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
                const tla_vector left =
                    TLA_V(as_flagged)(how, TLA_CONJUGATE_A, a[how & TLA_TRANSPOSE_A ? term * m + i : i * n + term]);
                const tla_vector right =
                    TLA_V(as_flagged)(how, TLA_CONJUGATE_B, b[how & TLA_TRANSPOSE_B ? j * n + term : term * k + j]);
                sum = tla_vfma(mode == TLA_SUBTRACT ? tla_vneg(left) : left, right, sum);
            }
            c[i * k + j] = sum;
        }
    }
}

// G = U'V, or U'WV with weights. u is count x p, v is count x q, and g is p x q. A negative index in the list of rows
// is padding, and adds zeros. One past the end makes G NaN.

// All zero means every row once, unweighted, into a fresh G.
typedef struct {
    const tla_vector *weights;  // one for each row of U, or null
    const int *rows;            // the rows to add, in this order, or null for all
    int count;                  // of `rows`
    int accumulate;             // not 0: continue from the G given
} TLA_V(lane_block_sum_options);

TLA_INLINE void TLA_V(lane_block_sum)(int count, int p, int q, const tla_vector *u, const tla_vector *v, tla_vector *g,
                                      TLA_V(lane_block_sum_options) options) {
    if (!options.accumulate)
        for (int i = 0; i < p * q; i++) g[i] = tla_splat(0);
    for (int term = 0; term < (options.rows ? options.count : count); term++) {
        const int row = options.rows ? options.rows[term] : term;
        const bool inside = row >= 0 && row < count;
        const tla_vector missing = row < 0 ? tla_splat(0) : TLA_V(nan)();
        for (int i = 0; i < p; i++) {
            tla_vector left = inside ? tla_vconj(u[row * p + i]) : missing;
            if (inside && options.weights) left = tla_vmul(options.weights[row], left);
            for (int j = 0; j < q; j++)
                g[i * q + j] = tla_vfma(left, inside ? v[row * q + j] : tla_splat(0), g[i * q + j]);
        }
    }
}
