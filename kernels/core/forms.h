// The forms that a matrix is read or written in, and which of its entries they cover.

// How a product reads an operand or writes its output. They combine with each other and with a tla_mode.
enum {
    TLA_MODE_BITS = 3,
    TLA_TRANSPOSED = 4,
    TLA_LOWER = 8,  // only this triangle, as stored
    TLA_UPPER = 16,
    TLA_UNIT = 32,          // with ones for its diagonal
    TLA_SUMMED_APART = 64,  // for the CPU's tile, with TLA_SET: the product is summed from +0, and then added to C
    TLA_TRIANGLE_BITS = TLA_LOWER | TLA_UPPER | TLA_UNIT
};

// TLA_TRANSPOSED only moves entries, as for a column-major operand. The A' of the formulas is the adjoint. Reals have
// no bit for conjugating.
#define TLA_CONJUGATED (TLA_IS_REAL ? 0 : 128)
#define TLA_ADJOINT (TLA_TRANSPOSED | TLA_CONJUGATED)

// With this in its mode, a product's terms are ba and not ab. So C' = B'A' has the bits of C = AB in complex too.
#define TLA_COMMUTED (TLA_IS_REAL ? 0 : 256)

// A triangle's diagonal is known to be real, so that a substitution divides by reals.
#define TLA_REAL_DIAGONAL (TLA_IS_REAL ? 0 : 4096)

// Whether a form's triangle is an upper one as it is read, so that substitution runs backwards.
TLA_INLINE bool tla_is_upper(int form) { return (form & (form & TLA_TRANSPOSED ? TLA_LOWER : TLA_UPPER)) != 0; }

// If asked, the form that reads the same triangle from the matrix's transpose. 0, for no triangle, stays.
TLA_INLINE int tla_mirrored(int form, bool asked) {
    return asked && form ? form ^ (TLA_LOWER | TLA_UPPER | TLA_TRANSPOSED) : form;
}

// Rows, columns or lanes [from, to). Either end may lie outside what there is.
typedef struct {
    int from, to;
} tla_range;

// Which of `cols` columns belong to a form's triangle, in a row whose diagonal is at column `diagonal`.
TLA_INLINE tla_range tla_range_of(int form, int diagonal, int cols) {
    const int unit = (form & TLA_UNIT) != 0;
    const tla_range range = {form & TLA_UPPER ? diagonal + unit : 0,
                             form & TLA_LOWER ? tla_min(cols, diagonal + 1 - unit) : cols};
    return range;
}
