// Norms: the arithmetic that both forms share, and the one for one thread. Each column's entries make a total, by QR's
// tiles of rows, and the totals in order make the norm. TLA_NORM_INF is TLA_NORM_ONE of the transpose.

// Frobenius's norm is found in two passes. The first, for TLA_NORM_MAX, gives the power of two that is its `unit`.
TLA_INLINE tla_vector TLA_V(add_entry)(int kind, tla_vector total, tla_vector x, tla_vector unit) {
    if (kind == TLA_NORM_MAX) return TLA_V(outweigh)(total, x);
    if (kind == TLA_NORM_FROBENIUS) return tla_vfma(tla_vmul(x, unit), tla_vmul(x, unit), total);
    return total + tla_vabs(x);
}

TLA_INLINE tla_vector TLA_V(add_tile_total)(int kind, tla_vector total, tla_vector tile) {
    return kind == TLA_NORM_MAX ? TLA_V(outweigh)(total, tile) : total + tile;
}

TLA_INLINE tla_vector TLA_V(add_total)(int kind, tla_vector norm, tla_vector total) {
    return kind == TLA_NORM_FROBENIUS ? norm + total : TLA_V(outweigh)(norm, total);
}

// Of a dense m x n matrix.
TLA_LANE_FUNCTION tla_vector TLA_V(norm_lanes)(int m, int n, const tla_vector *a, int kind) {
    const bool transposed = kind == TLA_NORM_INF;
    const int rows = transposed ? n : m, cols = transposed ? m : n, down = transposed ? 1 : n,
              across = transposed ? n : 1;
    const tla_vector largest =
        TLA_V(largest_of_run)(TLA_MAKE(TLA_V(run)){a, 1}, kind >= TLA_NORM_FROBENIUS ? m * n : 0);
    if (kind == TLA_NORM_MAX) return largest;
    const TLA_V(scaling) scaling = TLA_V(scaling_for)(TLA_V(as_bits)(largest));
    tla_vector norm = tla_splat(0);
    for (int col = 0; col < cols; col++) {
        tla_vector total = tla_splat(0);
        for (int top = 0; top < rows; top += TLA_SUM_TILE) {
            tla_vector tile = tla_splat(0);
            for (int row = top; row < tla_min(top + TLA_SUM_TILE, rows); row++)
                tile = TLA_V(add_entry)(kind, tile, a[row * down + col * across], scaling.down);
            total = TLA_V(add_tile_total)(kind, total, tile);
        }
        norm = TLA_V(add_total)(kind, norm, total);
    }
    return kind == TLA_NORM_FROBENIUS ? tla_vmul(tla_vsqrt(norm), scaling.up) : norm;
}
