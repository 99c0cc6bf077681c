// A matrix is *graded* if some of its rows or columns are far smaller than others, as with mixed units or penalties.
// Its small eigenvalues or singular values are then usually well determined, but divide and conquer would lose them,
// since its errors are relative to the largest. So such a matrix
//
//   1. is sorted, the largest rows and columns first, which keeps reflectors from adding those to small ones;
//   2. is scaled far above 1, and has no entry counted as negligible in its reduction;
//   3. goes through the QR iteration, whose tests are relative to an entry's neighbours.

#define TLA_GRADING_BITS 4
#define TLA_GRADING (1 << TLA_GRADING_BITS)  // the largest entry over that of a line that counts as small
#define TLA_GRADED_LIFT (TLA_BIAS / 2 - 24)  // the largest entry's exponent, at which no sum of squares overflows

// Brings a matrix's largest magnitude to where its reduction needs it.
TLA_INLINE TLA_P(scaling) TLA(reduction_scaling)(tla_real largest, bool graded) {
    return TLA_P(scaling_for)(TLA_P(as_bits)(largest) -
                              ((TLA_P(bits))(graded ? TLA_GRADED_LIFT : 0) << TLA_FRACTION_BITS));
}

// The larger of `size` and the magnitudes of some entries, as far as they show that their line is not small.
TLA_INLINE tla_real TLA(line_size)(tla_real size, const TLA_SPACE tla_real *x, tla_long step, int count,
                                   tla_real largest) {
    TLA_ROLLED
    for (int i = 0; i < count && tla_mul(size, TLA_GRADING) < largest; i++) size = TLA_P(outweigh)(size, x[i * step]);
    return size;
}

TLA_INLINE bool TLA(is_small)(tla_real size, tla_real largest) {
    return size > 0 && tla_mul(size, TLA_GRADING) < largest;
}

// Among a's rows, or its columns.
TLA_FUNCTION bool TLA(has_small_line)(tla_team team, tla_matrix a, bool rows, tla_real largest) {
    const int lines = rows ? a.rows : a.cols, length = rows ? a.cols : a.rows;
    const tla_long across = rows ? a.stride : 1, along = rows ? 1 : a.stride;
    bool found = false;
    for (int i = tla_rank(team); i < lines && !found; i += tla_size(team))
        found = TLA(is_small)(TLA(line_size)(0, a.data + i * across, along, length, largest), largest);
    return TLA_P(team_any)(team, found);
}

// The same from the upper triangle of a symmetric matrix, whose diagonal takes a row's scale twice.
TLA_INLINE bool TLA(has_small_row)(tla_team team, tla_matrix a, tla_real largest) {
    bool found = false;
    for (int i = tla_rank(team); i < a.rows && !found; i += tla_size(team)) {
        tla_real size = tla_mul(tla_abs(*tla_at(a, i, i)), TLA_GRADING);
        size = TLA(line_size)(size, tla_at(a, i, i), 1, a.cols - i, largest);
        found = TLA(is_small)(TLA(line_size)(size, tla_at(a, 0, i), a.stride, i, largest), largest);
    }
    return TLA_P(team_any)(team, found);
}

// The reflector for entries whose squares may underflow. They stay lifted if the head is as faint as they are.
TLA_FUNCTION TLA_P(reflector) TLA(faint_reflector)(tla_team team, tla_real head, tla_matrix x) {
    const int lift = 3 * (TLA_BIAS + 1) / 4 - 4, kept = TLA_P(exponent)(head) < -TLA_BIAS / 4 ? lift : 0;
    const tla_real back = TLA_P(power_of_two)(kept - lift);
    TLA(rescale)(team, x, TLA_P(power_of_two)(lift));
    const tla_real squares = TLA(dot)(team, x.data, x.data, 0, x.cols);
    TLA(rescale)(team, x, back);
    const TLA_P(scaling) scaling = {TLA_P(power_of_two)(kept), TLA_P(power_of_two)(-kept)};
    return TLA_P(reflector_for)(head, squares > 0, scaling, tla_mul(tla_mul(squares, back), back));
}

// The reflector that clears x, from `first` to `end`, beside its head. Its v is ratio * x as this leaves it. Unless the
// matrix is graded it is scaled near 1, so squares that could underflow are negligible, and so is their x.
TLA_INLINE TLA_P(reflector)
    TLA(reflector_beside)(tla_team team, tla_real head, TLA_SPACE tla_real *x, int first, int end, bool graded) {
    const tla_real tiny = tla_mul(TLA_EPSILON, TLA_EPSILON), squares = TLA(dot)(team, x, x, first, end);
    TLA_P(reflector) h = TLA_P(unscaled_reflector)(head, squares, graded ? 0 : tla_mul(tiny, tiny));
    // The loop stands for an `if`, after which PoCL would compile the rest of the kernel twice.
    for (bool faint = graded && TLA_P(exponent)(squares) < -TLA_BIAS / 2; faint; faint = false)
        h = TLA(faint_reflector)(team, head, TLA(view)(x + first, 1, end - first));
    return h;
}
