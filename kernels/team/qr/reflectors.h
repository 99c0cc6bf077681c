// A block of Householder reflectors, applied at once as C -= VY.
//
// Row i of Y is tau_i v_i'C as C stands after the reflectors before i. That is tau_i (v_i'C - sum_j v_i'v_j y_j), so
// V'C and the Gram matrix V'V give all of Y without touching C, and a tau of zero needs no special care.
//
// C goes a strip of columns at a time, as wide as h.y, through each profile's reflect.h:
//
//   take_reflectors(&team, &block, cols)   h, with local memory for V, V'V and Y
//   1. project(team, &h, strip, with_gram) Y = V'C, and V'V if asked
//   2. weigh(team, &h, cols)               turns that into Y, by substitution
//   3. deduct(team, &h, strip)             C -= VY

// C starts at the same row of its matrix as V.
TLA_FUNCTION void TLA(reflect)(tla_team team, const TLA(reflector_block) *block, tla_matrix c) {
    if (TLA(breadth)(&block->v) == 0 || c.cols == 0) return;
    const TLA(reflectors) h = TLA(take_reflectors)(&team, block, c.cols);
    for (int col = 0; col < c.cols; col += h.y.cols) {
        const tla_matrix strip = TLA(columns_of)(c, col, tla_min(col + h.y.cols, c.cols));
        TLA(project)(team, &h, strip, col == 0);
        TLA(weigh)(team, &h, strip.cols);
        TLA(deduct)(team, &h, strip);
    }
}

// target = Q target or Q' target, where Q is the product of at most TLA_QR_BLOCK reflectors, the first on the left.
// v holds them in its columns, below an implied unit diagonal, or in its rows, right of it.
TLA_INLINE void TLA(apply_reflectors)(tla_team team, tla_matrix v, bool in_rows, const TLA_SPACE tla_real *tau,
                                      bool transposed, tla_matrix target) {
    const int form = TLA_UNIT | (in_rows ? TLA_UPPER | TLA_TRANSPOSED : TLA_LOWER);
    const TLA(reflector_block) block = {tla_formed(v, form), tau, 0, transposed, target.rows};
    TLA(reflect)(team, &block, target);
}
