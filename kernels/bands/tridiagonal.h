// One tridiagonal system with one right-hand side. Each row waits for the division of the one before, so a single
// work-item takes them all, with lane.h's held equation in its registers. The factor's cells hold U's equations.

TLA_INLINE bool TLA(is_one_chain)(const TLA(band_system) *s) {
    return s->how == TLA_AS_DIAGONALS && s->k == 1 && s->n > 1;
}

// Row i of A and B, from 1 on.
TLA_INLINE TLA_P(equation) TLA(given_equation)(const TLA(band_system) *s, int i) {
    TLA_P(equation) row = {tla_splat(0), tla_splat(0), tla_splat(0), tla_splat(0)};
    if (i == s->n) return row;
    row.first = TLA(get)(s->matrix.below, 0, i - 1);
    row.second = TLA(get)(s->matrix.main, 0, i);
    if (i + 1 < s->n) row.third = TLA(get)(s->matrix.above, 0, i);
    row.side = TLA(get)(s->b, i, 0);
    return row;
}

// As take_steps. Between two calls, the held equation waits in the place of the next row.
TLA_INLINE int TLA(follow_chain)(const TLA(band_system) *s, tla_range steps, int info) {
    TLA_SPACE TLA_P(equation) *const u = (TLA_SPACE TLA_P(equation) *)TLA(cell)(s->a, 0, -s->left);
    const int n = s->n, count = tla_stretches(n);
    if (steps.from == 0)
        u[0] = TLA_MAKE(TLA_P(equation)){*s->matrix.main.data, *s->matrix.above.data, tla_splat(0), *s->b.data};
    if (steps.from < count) {
        const int first = steps.from * TLA_STRETCH, end = tla_min(tla_min(steps.to, count) * TLA_STRETCH, n);
        TLA_P(equation) held = u[first];
        for (int i = first; i < end; i++) {
            const TLA_P(equation) row = TLA_P(eliminate_unknown)(&held, TLA(given_equation)(s, i + 1));
            if (!TLA_P(is_divisor)(row.first) && !info) info = i + 1;
            u[i] = row;
        }
        if (end < n) u[end] = held;
    }
    if (steps.to <= count) return info;
    const int end = tla_min((2 * count - tla_max(steps.from, count)) * TLA_STRETCH, n);
    const int rows = end - (2 * count - steps.to) * TLA_STRETCH;
    tla_entry next = end < n ? TLA(get)(s->x, end, 0) : tla_splat(0);
    tla_entry after = end + 1 < n ? TLA(get)(s->x, end + 1, 0) : tla_splat(0);
    for (int done = 1; done <= rows; done++) {
        const tla_entry unknown = TLA_P(unknown_of)(u[end - done], next, after);
        TLA(put)(s->x, end - done, 0, TLA_P(as_result)(unknown, info != 0));
        after = next, next = unknown;
    }
    return info;
}
