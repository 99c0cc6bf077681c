// A huge entry on the diagonal, as a boundary condition's penalty, *pins* its row and column: without their other
// entries, no value or vector changes by more than rounding. Dropping those keeps reflectors from mixing the penalty
// with the rest, however many there are.

#define TLA_PINNING (8 * TLA_EPSILON)

// Each entry must be negligible beside the penalty, and its elimination beside the other diagonal entry. A line that
// is bidiagonal needs no reflector, and the QR iteration's own tests are finer.
TLA_INLINE bool TLA(is_pinned)(tla_matrix a, int i) {
    const tla_real penalty = tla_abs(*tla_at(a, i, i));
    bool negligible = penalty > 0, bidiagonal = true;
    TLA_ROLLED
    for (int j = 0; j < a.rows && negligible; j++) {
        const tla_real across = *tla_at(a, i, j), down = *tla_at(a, j, i);
        if (j == i) continue;
        const tla_real size = TLA_P(outweigh)(tla_abs(across), down), share = size / penalty;
        negligible = share <= TLA_PINNING && tla_mul(share, size) <= tla_mul(TLA_PINNING, tla_abs(*tla_at(a, j, j)));
        bidiagonal &= (across == 0 || j == i + 1) && (down == 0 || j == i - 1);
    }
    return negligible && !bidiagonal;
}

// `pinned` is scratch.
TLA_INLINE void TLA(detach_penalties)(tla_team team, tla_matrix a, TLA_SPACE int *pinned) {
    for (int i = tla_rank(team); i < a.rows; i += tla_size(team)) pinned[i] = TLA(is_pinned)(a, i);
    tla_sync();
    const tla_spread s = tla_spread_over(team, a.rows, 1);
    for (int i = s.row; i < a.rows; i += s.row_step)
        for (int j = s.col; j < a.rows; j += s.col_step)
            if (i != j && (pinned[i] || pinned[j])) *tla_at(a, i, j) = 0;
    tla_sync();
}
