// Householder's reflector, which clears a column below its head, and the powers of two that keep it in range.

// I - tau vv' maps (head, x) to (beta, 0), where v = (1, ratio * down * x) and `down` is the scaling's.
typedef struct {
    tla_vector beta, tau, ratio;
} TLA_V(reflector);

// `largest` is the magnitude of x's largest entry, and `squares` the sum of the squares of down * x.
TLA_INLINE TLA_V(reflector)
    TLA_V(reflector_for)(tla_vector head, tla_bits largest, TLA_V(scaling) scaling, tla_vector squares) {
    const tla_vector zero = tla_splat(0), one = tla_splat(1), scaled = tla_vmul(head, scaling.down);
    const tla_vector norm = tla_vsqrt(tla_vfma(scaled, scaled, squares));
    const tla_vector beta = tla_select(TLA_V(as_bits)(head) < 0, norm, -norm);  // -0 counts as negative, as in LAPACK
    const tla_vector gap = tla_vfma(head, scaling.down, -beta);
    const tla_mask identity = largest == 0;
    const TLA_V(reflector) h = {tla_select(identity, head, tla_vmul(beta, scaling.up)),
                                tla_select(identity, zero, -gap / beta), tla_select(identity, zero, one / gap)};
    return h;
}

// The same for a matrix that is scaled so that an x is negligible if the sum of its squares is at most `tiny`.
TLA_INLINE TLA_V(reflector) TLA_V(unscaled_reflector)(tla_vector head, tla_vector squares, tla_real tiny) {
    const TLA_V(scaling) none = {tla_splat(1), tla_splat(1)};
    const tla_bits matters = TLA_V(select_bits)(squares > tla_splat(tiny), TLA_V(splat_bits)(1), TLA_V(splat_bits)(0));
    return TLA_V(reflector_for)(head, matters, none, squares);
}

// Whether x is too far from 1 for its products with a balanced column, or the head for its square.
TLA_INLINE tla_mask TLA_V(needs_scaling)(tla_vector head, tla_vector squares) {
    const tla_bits exponent = TLA_V(exponent)(squares);
    const tla_mask huge_head = TLA_V(exponent)(head) >= TLA_BIAS / 2;
    return huge_head | (exponent != TLA_V(clamp)(exponent, 2 * TLA_FRACTION_BITS + 8));
}

// Brings the norm of (head, x) to about 1 or less, so that x's product with a column is no larger than that column.
TLA_INLINE TLA_V(scaling) TLA_V(column_scaling)(tla_vector head, tla_bits largest, int length) {
    const tla_vector bound = tla_vmul(TLA_V(from_bits)(largest), tla_splat(tla_sqrt((tla_real)length)));
    return TLA_V(scaling_for)(TLA_V(larger)(TLA_V(magnitude)(head), TLA_V(magnitude)(bound)));
}

// A column is balanced when its largest magnitude is so far from both ends of the range that reflecting it can neither
// overflow nor lose bits to underflow. `down` takes it there by the shortest way, and turns a column that is not finite
// into NaNs. So no infinity ever meets a reflector.
TLA_INLINE TLA_V(scaling) TLA_V(balancing)(tla_vector largest) {
    const tla_bits exponent = TLA_V(exponent)(tla_select(largest == tla_splat(0), tla_splat(1), largest));
    const tla_bits lowest = TLA_V(splat_bits)(-TLA_BIAS / 2);
    const tla_bits highest = TLA_V(splat_bits)(TLA_BIAS - 2 * TLA_FRACTION_BITS);
    const tla_bits excess = exponent - TLA_V(smaller)(TLA_V(larger)(exponent, lowest), highest);
    const TLA_V(scaling) scaling = {tla_select(exponent > TLA_BIAS, TLA_V(nan)(), TLA_V(power_of_two)(-excess)),
                                    TLA_V(power_of_two)(excess)};
    return scaling;
}

// Whether an entry of a balanced column can be scaled back: it neither overflows, nor loses more to underflow than
// rounding costs the column anyway.
TLA_INLINE tla_mask TLA_V(survives)(tla_vector balanced, tla_vector largest, TLA_V(scaling) scaling) {
    const tla_vector tolerance = tla_vmul(tla_splat(TLA_EPSILON), tla_vmul(largest, scaling.down));
    return tla_vabs(tla_vfma(tla_vmul(balanced, scaling.up), scaling.down, -balanced)) <= tolerance;
}

// QR's sums over rows. Each tile is summed from +0, and the tiles are added in order to a running sum. Between two
// *spans* of tiles, that is carried into a total and keeps only the carry's rounding error, as in Kahan's method. So
// the error does not grow with the rows, and a sum needs two reals whatever its length. It ends as total + running sum.

// The kernels for the smallest problems are built for one shape, with TLA_M rows, and keep them in registers.
#if defined(TLA_M) || defined(TLA_UNROLL_LANES)
#define TLA_UNROLL_SHAPED TLA_UNROLL_SMALL
#else
#define TLA_UNROLL_SHAPED
#endif

// These two are for the rows from `first` on. Spans start after the first tile, which holds the reflectors' triangle.
TLA_INLINE bool TLA_V(has_span)(int first, int rows) {
    return rows >= TLA_QR_SPAN + TLA_SUM_TILE - first % TLA_SUM_TILE;
}

TLA_INLINE bool TLA_V(ends_span)(int first, int rows) {
    return TLA_V(has_span)(first, rows) && (rows - TLA_SUM_TILE + first % TLA_SUM_TILE) % TLA_QR_SPAN == 0;
}

// Returns the new running sum.
TLA_INLINE tla_vector TLA_V(carry)(tla_vector running, tla_vector *total) {
    const tla_vector before = *total;
    *total += running;
    return (before - *total) + running;
}

// The products of one column with at most TLA_QR_PANEL neighbouring columns of a, over some rows.
TLA_INLINE void TLA_V(column_sums)(TLA_V(run) column, TLA_V(run) a, tla_range rows, int count, tla_vector *sums) {
    tla_vector totals[TLA_QR_PANEL];
    TLA_UNROLL_SHAPED
    for (int i = 0; i < count; i++) sums[i] = tla_splat(0);
    const int carried = TLA_V(has_span)(0, rows.to) ? count : 0;
    for (int i = 0; i < carried; i++) totals[i] = tla_splat(0);
    TLA_UNROLL_SHAPED
    for (int tile = 0; tile < rows.to; tile += TLA_SUM_TILE) {
        if (TLA_V(ends_span)(0, tile))
            for (int i = 0; i < carried; i++) sums[i] = TLA_V(carry)(sums[i], totals + i);
        const int top = tla_max(tile, rows.from), depth = tla_min(tile + TLA_SUM_TILE, rows.to) - top;
        const TLA_V(run) own = {a.first + top * a.step, a.step},
                         shared = {column.first + top * column.step, column.step};
        tla_vector negated[TLA_QR_PANEL];
        TLA_UNROLL_SHAPED
        for (int i = 0; i < count; i++) negated[i] = tla_splat(0);
        TLA_V(subtract_dots)(negated, 1, count, own, 1, shared, depth, 0);
        TLA_UNROLL_SHAPED
        for (int i = 0; i < count; i++) sums[i] -= negated[i];
    }
    for (int i = 0; i < carried; i++) sums[i] += totals[i];
}
