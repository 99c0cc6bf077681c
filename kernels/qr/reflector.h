// The arithmetic that all forms of QR share: Householder's reflector, the powers of two that keep it in range, and the
// order of sums over rows.

// H = I - tau vv', whose adjoint maps a column (head, x) to (beta, 0). v is (1, ratio x), after any scaling of x.
//
// Complex products do not commute bit for bit, so all forms write them alike: v = x ratio, a column c loses v w, and
// x'c sums conj(x) c. Of two reflectors, v_i'v_j is summed only for i > j, and is conjugated for the reverse.
typedef struct {
    tla_reals beta;
    tla_vector tau, ratio;
} TLA_V(reflector);

// 1 / gap, whose real part is the larger one. That spares Smith's division its tests and its scaling.
TLA_INLINE tla_vector TLA_V(invert_gap)(tla_vector gap) {
    const tla_reals re = TLA_V(real_part)(gap), im = TLA_V(imaginary_part)(gap), slope = im / re;
    const tla_reals inverse = tla_rsplat(1) / (TLA_IS_REAL ? re : tla_rvfma(slope, im, re));
    return TLA_V(from_parts)(inverse, tla_rvmul(-slope, inverse));
}

// x has been multiplied by scaling.down, and `squares` is the sum of its squares. An x that does not `matter` counts as
// zero. H then only turns the head to the real axis, at any scale, and is the identity if the head lies there.
TLA_INLINE TLA_V(reflector)
    TLA_V(reflector_for)(tla_vector head, tla_mask matters, TLA_V(scaling) scaling, tla_reals squares) {
    tla_mask reflects = matters;
    if (!TLA_IS_REAL) {
        const TLA_V(scaling) of_head = TLA_V(scaling_for)(TLA_V(magnitude)(head));
        scaling.down = tla_rselect(matters, scaling.down, of_head.down);
        scaling.up = tla_rselect(matters, scaling.up, of_head.up);
        squares = tla_rselect(matters, squares, tla_rsplat(0));
        reflects |= TLA_V(imaginary_part)(head) != tla_rsplat(0);
    }
    const tla_vector zero = tla_splat(0);
    const tla_reals lead = TLA_V(real_part)(head);
    const tla_reals norm = tla_vsqrt(TLA_V(add_squared)(tla_vscaled(scaling.down, head), squares));
    const tla_reals beta = tla_rselect(TLA_V(as_bits)(lead) < 0, norm, -norm);  // -0 counts as negative, as in LAPACK
    const tla_vector gap = TLA_V(add_scaled)(scaling.down, head, TLA_V(from_real)(-beta));
    const TLA_V(reflector) h = {tla_rselect(reflects, tla_rvmul(beta, scaling.up), lead),
                                tla_select(reflects, TLA_V(divide_by_real)(tla_vneg(gap), beta), zero),
                                tla_select(matters, TLA_V(invert_gap)(gap), zero)};
    return h;
}

// The same for a matrix that is scaled so that an x is negligible if the sum of its squares is at most `tiny`.
TLA_INLINE TLA_V(reflector) TLA_V(unscaled_reflector)(tla_vector head, tla_reals squares, tla_real tiny) {
    const TLA_V(scaling) none = {tla_rsplat(1), tla_rsplat(1)};
    return TLA_V(reflector_for)(head, squares > tla_rsplat(tiny), none, squares);
}

// H' takes wv from another column (head, c). This is that *weight* w, where `product` is x'c. `tau` is H's own.
TLA_INLINE tla_vector TLA_V(column_weight)(tla_vector tau, tla_vector ratio, tla_vector head, tla_vector product) {
    return tla_vmul(tla_vconj(tau), tla_vfma(tla_vconj(ratio), product, head));
}

// Whether x is too far from 1 for its products with a balanced column, or the head for its square.
TLA_INLINE tla_mask TLA_V(needs_scaling)(tla_vector head, tla_reals squares) {
    const tla_bits exponent = TLA_V(exponent)(squares);
    const tla_mask huge_head = TLA_V(exponent)(TLA_V(size)(head)) >= TLA_BIAS / 2;
    return huge_head | (exponent != TLA_V(clamp)(exponent, 2 * TLA_FRACTION_BITS + 8));
}

// Brings the norm of (head, x) to about 1 or less, so that x's product with a column is no larger than that column.
// `largest` is the magnitude of x's largest entry.
TLA_INLINE TLA_V(scaling) TLA_V(column_scaling)(tla_vector head, tla_bits largest, int length) {
    const tla_reals bound = tla_rvmul(TLA_V(from_bits)(largest), tla_rsplat(tla_sqrt((tla_real)length)));
    return TLA_V(scaling_for)(TLA_V(larger)(TLA_V(magnitude)(head), TLA_RV(magnitude)(bound)));
}

// A column is *balanced* when its largest entry is so far from both ends of the range that reflecting it can neither
// overflow nor lose bits to underflow. With a diagonal D of powers of two, AD = Q(RD) has the same reflectors as
// A = QR. So each column is balanced first, and its part of the result is scaled back.
//
// `down` takes the shortest way there, and makes NaNs of a column that is not finite. So no infinity meets a reflector.
TLA_INLINE TLA_V(scaling) TLA_V(balancing)(tla_reals largest) {
    const tla_bits exponent = TLA_V(exponent)(tla_rselect(largest == tla_rsplat(0), tla_rsplat(1), largest));
    const tla_bits lowest = TLA_V(splat_bits)(-TLA_BIAS / 2);
    const tla_bits highest = TLA_V(splat_bits)(TLA_BIAS - 2 * TLA_FRACTION_BITS);
    const tla_bits excess = exponent - TLA_V(smaller)(TLA_V(larger)(exponent, lowest), highest);
    const TLA_V(scaling) scaling = {tla_rselect(exponent > TLA_BIAS, TLA_RV(nan)(), TLA_V(power_of_two)(-excess)),
                                    TLA_V(power_of_two)(excess)};
    return scaling;
}

// Whether an entry of a balanced column can be scaled back: it neither overflows, nor loses more to underflow than
// rounding costs the column anyway.
TLA_INLINE tla_mask TLA_V(survives)(tla_vector balanced, tla_reals largest, TLA_V(scaling) scaling) {
    const tla_reals tolerance = tla_rvmul(tla_rsplat(TLA_EPSILON), tla_rvmul(largest, scaling.down));
    const tla_vector restored = tla_vscaled(scaling.up, balanced);
    return TLA_V(size)(TLA_V(add_scaled)(scaling.down, restored, tla_vneg(balanced))) <= tolerance;
}

// Whether a factor still has its Q: it did not fail, or only because R is singular or out of range. A column that is
// not finite has become NaNs. `blamed` is R's last entry in the column that the info names, or NaN if it names none.
TLA_INLINE tla_mask TLA_V(has_q)(tla_mask info, tla_vector blamed, tla_reals largest_tau) {
    return (info == 0) | ((TLA_V(size)(blamed) <= TLA_V(infinity)()) & TLA_RV(is_finite)(largest_tau));
}

// A sum over rows goes by tiles. Each is summed from +0, and the tiles are added in order to a running sum. Between two
// *spans* of tiles, that is carried into a total and keeps only the carry's rounding error, as in Kahan's method. So
// the error does not grow with the rows, and a sum of any length needs two numbers. It ends as total + running sum.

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
    *total = tla_vadd(before, running);
    return tla_vadd(tla_vsub(before, *total), running);
}
